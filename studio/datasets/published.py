"""The published sets that can be fetched from Hugging Face."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from studio.core import study_parts
from studio.core.errors import HoldfastError
from studio.core.progress import Progress
from studio.core.system.hub import endpoint

_LARGEST = 500_000_000


@dataclass(frozen=True, slots=True)
class Published:
    name: str
    title: str
    description: str
    repository: str
    authors: str
    licence: str

    @property
    def credit(self) -> str:
        return f"{self.title}, {self.authors}, {self.licence} licence"


_USUAL = (
    Published(
        "ifeval",
        "IFEval",
        "541 prompts, each with instructions that can be checked exactly.",
        "google/IFEval",
        "Zhou et al. (2023), Google Research",
        "Apache-2.0",
    ),
)


def every() -> tuple[Published, ...]:
    formats = study_parts.modules("file_format")
    return (*_USUAL, *(each for module in formats for each in getattr(module, "PUBLISHED", ())))


def published(name: str) -> Published:
    for each in every():
        if name.lower() in (each.name, each.title.lower()):
            return each
    known = ", ".join(each.name for each in every())
    raise HoldfastError(f"“{name}” is not a set that can be fetched. Choose from: {known}.")


def data_files(wanted: Published) -> list[str]:
    """The repository's JSON files, the largest first. Asking outlasts a change of their names."""
    from huggingface_hub import HfApi

    with _explained(wanted):
        info = HfApi(endpoint(), token=False).dataset_info(
            wanted.repository, files_metadata=True, timeout=20
        )
    files = sorted(info.siblings or (), key=lambda each: -(each.size or 0))
    return [each.rfilename for each in files if each.rfilename.endswith((".json", ".jsonl"))]


def download(wanted: Published, file: str, folder: Path, progress: Progress) -> Path:
    """Streamed here, since the hub's own downloader cannot be cancelled."""
    from huggingface_hub import get_session, hf_hub_url

    url = hf_hub_url(wanted.repository, file, repo_type="dataset", endpoint=endpoint())
    path, done = folder / f"{wanted.name}{PurePosixPath(file).suffix}", 0
    with (
        _explained(wanted),
        get_session().stream("GET", url, follow_redirects=True, timeout=20) as response,
        path.open("wb") as written,
    ):
        response.raise_for_status()
        total = int(response.headers.get("content-length", 0)) or None
        for chunk in response.iter_bytes(1 << 16):
            done += written.write(chunk)
            if done > _LARGEST:
                raise HoldfastError(f"{file} is far larger than {wanted.title} should be.")
            progress.report(
                f"Fetching {wanted.title}", done, total and max(total, done), in_bytes=True
            )
    return path


@contextmanager
def _explained(wanted: Published) -> Iterator[None]:
    try:
        yield
    except HoldfastError:
        raise
    # The hub's client raises its own errors and its transport's, which share no other base.
    except Exception as error:
        raise HoldfastError(
            f"{wanted.title} could not be fetched from Hugging Face. Check the connection, or get "
            f"the file from huggingface.co/datasets/{wanted.repository} on another computer and "
            "import the file.",
            f"{type(error).__name__}: {error}",
        ) from None
