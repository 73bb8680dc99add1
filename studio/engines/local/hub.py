"""Lists and downloads models from the Hugging Face hub, into the cache that other tools share.

huggingface_hub throws away a download that is interrupted, so the bytes are fetched here.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import huggingface_hub as hf
from huggingface_hub import errors
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.system.hub import endpoint
from studio.engines.local import fingerprint, sources
from studio.engines.local.wording import in_bytes

_TIMEOUT_SECONDS = 15
_CHUNK = 2**17
_SPARE_DISK = 200_000_000
_WEIGHTS = re.compile(r"model[\w.-]*\.safetensors")
_SETTINGS = (
    *("config.json", "generation_config.json", "model.safetensors.index.json"),
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "merges.txt"),
    *("chat_template.jinja", "chat_template.json", *sources.TOKENIZERS),
)
"""With the weights, all that is ever fetched from a repository: no code and no pickles."""
_QUANTISATION = re.compile(r"(?<![a-z\d])(I?Q\d(?:_[A-Z\d]+)*|BF16|FP?16|FP?32|MXFP4)", re.I)


@dataclass(frozen=True, slots=True)
class Offer:
    """One form in which a repository has its model."""

    model: Model
    quantisation: str
    size: int | None


@dataclass(frozen=True, slots=True)
class _Remote:
    name: str
    url: str
    size: int
    blob: Path

    @property
    def partial(self) -> Path:
        return self.blob.with_name(f"{self.blob.name}.partial")

    def had(self) -> int:
        return next((f.stat().st_size for f in (self.blob, self.partial) if f.exists()), 0)


def offers(repository: str) -> list[Offer]:
    """Its GGUF files from the smallest, then its safetensors."""
    _, sizes = _listing(repository)

    def total(names: list[str]) -> int | None:
        return sum(sizes[name] or 0 for name in names) if all(map(sizes.get, names)) else None

    found = []
    for name in sizes:
        model = Model(sources.gguf_name(name), "gguf", f"{repository}/{name}")
        parts = sources.shards(name)
        if sources.hub_address(model) and parts[0] == name and "mmproj" not in name.lower():
            kinds = _QUANTISATION.findall(name)
            found.append(Offer(model, kinds[-1].upper() if kinds else model.name, total(parts)))
    found.sort(key=lambda offer: offer.size or 0)
    if not found or any(map(_WEIGHTS.fullmatch, sizes)):
        model = Model(repository.rpartition("/")[2], "torch", repository)
        found.append(Offer(model, "safetensors", total(_folder_files(repository, sizes))))
    return found


def download(repository: str, file: str, progress: Progress) -> Path:
    """One GGUF file, or with `file` empty, the folder. Goes on from where it last stopped."""
    label = f"Downloading {sources.gguf_name(file) if file else repository.rpartition('/')[2]}"
    progress.report(label)
    revision, sizes = _listing(repository)
    names = sources.shards(file) if file else _folder_files(repository, sizes)
    folder = sources.repository_folder(repository)
    snapshot = folder / "snapshots" / revision
    with _explained(repository):
        remotes = []
        for name in names:
            progress.check()
            if not (snapshot / name).exists():
                remotes.append(_remote(repository, revision, name))
        (folder / "blobs").mkdir(parents=True, exist_ok=True)
        with _alone(folder, progress):
            total = sum(remote.size for remote in remotes)
            _check_disk(folder, total - sum(remote.had() for remote in remotes))
            before = 0
            for remote in remotes:
                if not (snapshot / remote.name).exists():
                    for had in _fetch(remote):
                        progress.report(label, before + had, total, in_bytes=True)
                    _place(remote, snapshot / remote.name, progress)
                before += remote.size
            (folder / "refs").mkdir(exist_ok=True)
            (folder / "refs" / "main").write_text(revision)
    return snapshot / (names[0] if file else "")


def _listing(repository: str) -> tuple[str, dict[str, int | None]]:
    with _explained(repository):
        info = hf.HfApi(endpoint()).model_info(
            repository, files_metadata=True, timeout=_TIMEOUT_SECONDS
        )
    return _hash(info.sha), {file.rfilename: file.size for file in info.siblings or ()}


def _hash(given: str | None) -> str:
    """Hashes become the names of files, so nothing else is taken for one."""
    if not given or not re.fullmatch(r"[\w-]{1,128}", given, re.ASCII):
        raise HoldfastError(
            "The hub gave an answer that Holdfast does not understand.", repr(given)
        )
    return given


def _folder_files(repository: str, sizes: dict[str, int | None]) -> list[str]:
    weights = sorted(filter(_WEIGHTS.fullmatch, sizes))
    if not weights and any(name.endswith(".gguf") for name in sizes):
        raise HoldfastError(
            f"{repository} holds GGUF files. Choose one in Models, or with "
            f"“holdfast models download {repository}”."
        )
    if not weights and any(name.endswith((".bin", ".pt", ".pth", ".ckpt")) for name in sizes):
        raise HoldfastError(sources.pickled(repository))
    if not weights or "config.json" not in sizes:
        raise HoldfastError(f"{repository} holds no model in safetensors or GGUF form.")
    # The weights come last, so a folder that has them has everything.
    return [name for name in _SETTINGS if name in sizes] + weights


def _remote(repository: str, revision: str, name: str) -> _Remote:
    url = hf.hf_hub_url(repository, name, revision=revision, endpoint=endpoint())
    about = hf.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS)
    blob = sources.repository_folder(repository) / "blobs" / _hash(about.etag)
    if about.size is None:
        raise HoldfastError(f"The hub did not say how large {name} is.")
    return _Remote(name, url, about.size, blob)


@contextmanager
def _alone(folder: Path, progress: Progress) -> Iterator[None]:
    lock = filelock.FileLock(folder / "blobs" / ".holdfast.lock")
    while True:
        try:
            held = lock.acquire(timeout=0.2)
            break
        except filelock.Timeout:
            progress.report("Waiting for another download of this model")
    with held:
        yield


def _check_disk(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if needed and needed + _SPARE_DISK > free:
        raise HoldfastError(
            f"The download needs {in_bytes(needed + _SPARE_DISK)}, and the disk of "
            f"{sources.hub_cache()} has {in_bytes(free)} free. Make room, or set HF_HOME to a "
            "folder on another disk."
        )


def _fetch(remote: _Remote) -> Iterator[int]:
    """Yields how many of its bytes are on disk."""
    had = remote.had()
    if remote.blob.exists() or 0 < had == remote.size:
        return
    headers = {**build_hf_headers(), "Accept-Encoding": "identity"}
    if 0 < had < remote.size:
        headers["Range"] = f"bytes={had}-"
    with hf.get_session().stream(
        "GET", remote.url, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True
    ) as response:
        hf.hf_raise_for_status(response)
        resumed = response.status_code == 206
        with remote.partial.open("ab" if resumed else "wb") as stream:
            for chunk in response.iter_bytes(_CHUNK):
                stream.write(chunk)
                yield stream.tell()


def _place(remote: _Remote, target: Path, progress: Progress) -> None:
    if not remote.blob.exists():
        whole = remote.partial.stat().st_size == remote.size
        # The hub names a large file by its SHA-256.
        if whole and re.fullmatch(r"[\da-f]{64}", remote.blob.name):
            whole = fingerprint.sha256(remote.partial, progress) == remote.blob.name
        if not whole:
            remote.partial.unlink()
            raise HoldfastError(f"{remote.name} was damaged on its way here. Download it again.")
        remote.partial.replace(remote.blob)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        target.symlink_to(os.path.relpath(remote.blob, target.parent))
    except OSError:  # Windows allows links only in developer mode.
        remote.blob.replace(target)


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    except HoldfastError:
        raise
    except Exception as error:
        # Kept to its type: the text of an HTTP error can hold a signed address.
        raise HoldfastError(_cause(repository, error), type(error).__name__) from error


def _cause(repository: str, error: Any) -> str:
    if isinstance(error, errors.GatedRepoError):
        return (
            f"{repository} is gated: its makers ask you to accept their terms first. Sign in at "
            f"https://huggingface.co/{repository} and accept them, then run “hf auth login” or "
            "set HF_TOKEN, and try again."
        )
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
        return (
            f"“{repository}” is not a folder on this computer, and the Hugging Face hub has no "
            "such model or file that you may read. Check the spelling; for a private model, set "
            "HF_TOKEN."
        )
    if status:
        return f"The Hugging Face hub answered with error {status}. Try again later."
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return f"The download cannot be saved in {sources.hub_cache()}: {error.strerror}."
    return (
        f"The Hugging Face hub cannot be reached to fetch {repository}. Connect and try again, "
        "or choose a model that is on this computer. A download goes on from where it stopped."
    )
