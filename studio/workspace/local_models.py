"""`Workspace.local_models`: finding, describing and downloading models to run here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.local import discovery, fetching, installing, machine, ollama_store, sources
from studio.engines.local.discovery import FoundModel
from studio.engines.local.fit import Fit, judge_fit
from studio.engines.local.installing import Installation
from studio.engines.local.profile import Profile, read_profile
from studio.engines.local.shortlist import STARTER, STARTER_PROFILE, SUGGESTIONS, Suggestion
from studio.running.blocking import run_blocking
from studio.store import models
from studio.workspace.services import Services

if TYPE_CHECKING:
    from studio.engines.local.hub import Offer

_USUAL_TOKENS = 4096


@dataclass(frozen=True, slots=True)
class LocalModelStatus:
    downloaded: bool
    problem: str
    """Why it cannot run, other than that it has yet to be downloaded."""
    profile: Profile | None
    device: str
    """Where the installed engine should put it. A run records where it really went."""
    warning: str
    """Of a GPU that the installed engine cannot use, with the remedy."""
    needs_setup: bool = False
    """Whether `LocalModels.set_up` would mend the problem or the warning."""

    @property
    def ready(self) -> bool:
        return self.downloaded and not self.problem

    @property
    def download_bytes(self) -> int | None:
        return self.profile.size if self.profile and not self.downloaded else None


class LocalModelsApi:
    """The network is used only to look a model up on the hub, download it, or install an engine."""

    def __init__(self, services: Services) -> None:
        self._db = services.db

    def offered(self) -> tuple[Model, ...]:
        """The starter model, unless it is saved already. A run downloads it if need be."""
        saved = {model.source for model in models.every(self._db) if model.local}
        return () if STARTER.source in saved else (STARTER,)

    def suggestions(self) -> tuple[Suggestion, ...]:
        return SUGGESTIONS

    def gpu(self) -> str:
        """The name of this computer's GPU. Empty where none is found."""
        return found.name if (found := machine.gpu()) else ""

    def engines(self) -> list[Installation]:
        return [installing.installation(kind) for kind in installing.REQUIREMENTS]

    def set_up(self, kind: str, progress: Progress | None = None, build: str = "") -> list[str]:
        """Install the engine for "gguf" or "torch" models, and say in sentences how it went."""
        return installing.install(kind, progress or Progress(), build)

    def find(
        self, folder: str | PathLike[str] | None = None, progress: Progress | None = None
    ) -> list[FoundModel]:
        """In a folder, or else in Hugging Face's, LM Studio's, Ollama's and the saved models'."""
        if folder is None:
            return discovery.discover(progress or Progress(), models.every(self._db))
        return discovery.search(Path(folder).expanduser(), progress or Progress())

    def read(self, path: str | PathLike[str]) -> FoundModel:
        """The model in this GGUF file or Hugging Face folder."""
        model = discovery.model_at(Path(path).expanduser().absolute())
        located = sources.locate(model)
        assert located
        if stored := ollama_store.owner_of(located):
            return discovery.through_ollama(stored)
        profile = read_profile(located)
        if not profile.writes:
            raise HoldfastError(f"{path} is not a model that Holdfast can have write text.")
        return FoundModel(discovery.described(model, profile), str(located.parent), profile)

    def status(self, model: Model) -> LocalModelStatus:
        _check_local(model)
        problem, path, profile = machine.missing_engine(model.kind), None, None
        try:
            path = sources.locate(model)
            known = STARTER_PROFILE if model.source == STARTER.source else None
            profile = read_profile(path) if path else known
            if path and profile:
                problem = ollama_store.misread(path, profile.template) or problem
        except HoldfastError as error:
            problem = str(error)
        gpu = machine.usable_gpu(model.kind)
        device = gpu.name if gpu else "CPU"
        warning = "" if problem else machine.unused_gpu(model.kind, device)
        mendable = bool(warning or machine.missing_engine(model.kind)) and not machine.frozen()
        return LocalModelStatus(path is not None, problem, profile, device, warning, mendable)

    def fit(self, model: Model, tokens: int | None = None) -> Fit:
        """`tokens` is the longest turn's prompt and reply together; by default, a usual length."""
        status = self.status(model)
        if status.problem or status.profile is None:
            return Fit(
                "unknown", status.problem or "Whether it fits is known once it is downloaded."
            )
        context = min(
            filter(None, (status.profile.context_length, model.context_length)), default=0
        )
        tokens = tokens or min(_USUAL_TOKENS, context or _USUAL_TOKENS)
        free, gpu = machine.free_memory(), machine.usable_gpu(model.kind)
        return judge_fit(model.kind, status.profile, tokens, context, free, gpu)

    def facts(self, model: Model, progress: Progress | None = None) -> Mapping[str, str]:
        """Load it, and return what a run would record: the real device, the prompt's form."""
        from studio.engines.local.engine import LocalEngine

        async def load() -> Mapping[str, str]:
            engine = LocalEngine(model)
            try:
                return await engine.open(progress or Progress())
            finally:
                await engine.close()

        _check_local(model)
        return run_blocking(load())

    def offers(self, repository: str) -> "list[Offer]":
        """The forms in which the hub has a model, given its id or the address of its page."""
        from studio.engines.local import hub

        page = re.match(r"(?:https?://)?(?:huggingface|hf)\.co/([^/]+/[^/?#]+)", repository.strip())
        return hub.offers(page[1] if page else repository.strip())

    def download(self, model: Model, progress: Progress | None = None) -> Model:
        """Fetch whatever it lacks. Returns it with what its files say filled in, unsaved."""
        _check_local(model)
        path = fetching.obtain(model, progress or Progress())
        return discovery.described(model, read_profile(path))


def _check_local(model: Model) -> None:
    if not model.local:
        raise HoldfastError(f"{model.name} is not a model that runs on this computer.")
