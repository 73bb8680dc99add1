"""`Workspace.models`: saved Models, their keys and prices, and asking one outside a run."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, TypeVar

from studio.core.codec import digest, to_json
from studio.core.engine import Outcome, Request
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.model import Model, Price, Setup
from studio.core.progress import Progress
from studio.engines.api.address import base_url
from studio.engines.api.providers import PROVIDERS, Provider
from studio.engines.bot.definition import BotDefinition
from studio.engines.bot.registration import separated
from studio.engines.check import ConnectionCheck
from studio.engines.engine_type import ModelStatus
from studio.engines.keys import Keys, checked_key
from studio.engines.prices import price_of
from studio.engines.registry import abilities, engine_type, require_any_prompt
from studio.engines.spec import FORMS, is_spec, parse_spec, validated
from studio.running.blocking import run_blocking
from studio.running.session import Session
from studio.store import models
from studio.store.execution import errands
from studio.workspace.chat import Chat, cancellable
from studio.workspace.services import Services

if TYPE_CHECKING:
    from studio.engines.bot.answers import AnswerField

T = TypeVar("T")


class ModelsApi:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self._keys = services.keys

    def all(self) -> list[Model]:
        return models.every(self._db)

    def get(self, name: str) -> Model:
        saved = {model.name: model for model in self.all()}
        if name not in saved:
            raise names.unknown(name, "model", saved)
        return saved[name]

    def resolve(self, spec: str) -> Model:
        """A saved model by its name, or the model that a spec describes."""
        if is_spec(spec) or "://" in spec:
            return parse_spec(spec)
        try:
            return self.get(spec)
        except HoldfastError as error:
            raise HoldfastError(f"{error} Any other model is written as {FORMS}.") from None

    def add(self, model: Model, key: str = "") -> Model:
        """Save a model under a name that no other has, and its key apart from it."""
        return self._save(None, model, key)

    def update(self, name: str, model: Model, key: str = "") -> Model:
        """Change or rename a saved model. Runs keep the model as it was when they were made."""
        return self._save(name, model, key)

    def delete(self, name: str) -> Model:
        """Its runs, its files and its key, which other models may share, all stay."""
        model = self.get(name)
        models.delete(self._db, name)
        return model

    def helper(self) -> Model | None:
        """The one capable model that reads prompts and judges, unless a job is given another."""
        return models.helper(self._db)

    def set_helper(self, name: str | None) -> Model | None:
        """Make a saved model the helper, or with None go without one."""
        if name is not None:
            require_any_prompt(self.get(name), "be the helper model")
        models.set_helper(self._db, "" if name is None else self.get(name).name)
        return self.helper()

    def providers(self) -> tuple[Provider, ...]:
        return PROVIDERS

    def price(self, model: Model) -> Price | None:
        """The model's own price, else the listed one. None is unknown."""
        return price_of(model)

    def status(self, model: Model) -> ModelStatus:
        return engine_type(model).status(model, self._keys)

    def cautions(self, model: Model, setups: Sequence[Setup], tokens: int) -> list[str]:
        """Before a run whose longest turn has so many tokens. May ask a local server's context."""
        return run_blocking(engine_type(model).cautions(model, setups, tokens, self._keys))

    def set_key(self, model: Model, key: str) -> str:
        """Keep the key for the model's addresses, and say where."""
        return [self._keys.keep(address, key) for address in _addresses(model)][-1]

    def forget_key(self, model: Model) -> None:
        """For every model at these addresses."""
        engine_type(model).forget_key(model, self._keys)

    def served(
        self, model: Model, key: str = "", progress: Progress | None = None
    ) -> tuple[str, ...]:
        """The names of the models at this model's address. A `key` is tried, and not saved."""
        from studio.engines.api.connection import served_models

        model = replace(model, base_urls=_addresses(model))
        return run_blocking(cancellable(served_models(model, self._trial(model, key)), progress))

    def test(
        self, model: Model, key: str = "", progress: Progress | None = None
    ) -> ConnectionCheck:
        """Ask the model for a few tokens, and say what is wrong. A `key` is tried, not saved."""
        model, progress = validated(model), progress or Progress()
        check = engine_type(model).check(model, self._trial(model, key), progress)
        return run_blocking(cancellable(check, progress))

    def try_bot(self, bot: BotDefinition, progress: Progress | None = None) -> "list[AnswerField]":
        """Send one message to a bot that need not be saved, and list what its answer holds."""
        from studio.engines.bot.trial import answer_fields

        return run_blocking(cancellable(answer_fields(*separated(bot, self._keys)), progress))

    def chat(self, model: Model) -> Chat:
        """The model, kept open from one message to the next. Close it when done."""
        return Chat(self._services, model)

    def ask(
        self, model: Model, requests: Sequence[Request], progress: Progress | None = None
    ) -> list[Outcome]:
        """The outcomes, in the requests' order. After a stop, asking again repeats no call."""
        if model.live:
            require_any_prompt(model, "read or write for you")
        told, done = progress or Progress(), count(1)
        keys = [digest(to_json(replace(model, price=None)), to_json(each)) for each in requests]

        async def one(session: Session, request: Request, key: str) -> Outcome:
            outcome = await session.ask(request, key=key)
            told.report("Asking the model", next(done), len(requests))
            return outcome

        async def work(session: Session) -> list[Outcome]:
            told.report("Asking the model", 0, len(requests))
            return await session.work.stop.all_of(*map(partial(one, session), requests, keys))

        outcomes = self.use(model, work, told)
        errands.drop_answers(self._db, keys)
        return outcomes

    def use(self, model: Model, work: Callable[[Session], Awaitable[T]], progress: Progress) -> T:
        """Do one job with the model open, under the cap for work outside a run."""
        sessions = self._services.sessions([model], progress)

        async def job() -> T:
            async with sessions.watched() as stop:
                await stop.all_of(sessions.of(model).open())
                return (await stop.all_of(work(sessions.of(model))))[0]

        return run_blocking(job())

    def _save(self, old_name: str | None, model: Model, key: str) -> Model:
        model = validated(replace(model, name=names.checked(model.name, "model")))
        if not model.live:
            raise HoldfastError("Recorded replies are always on offer, so they need no saving.")
        if is_spec(model.name) or "://" in model.name:
            raise HoldfastError(f"A model's name cannot look like one of {FORMS}.")
        if key:
            checked_key(key)
        model = engine_type(model).saving(model, self._keys)
        with self._db.transaction():
            if model.name != old_name and any(each.name == model.name for each in self.all()):
                raise names.taken(model.name, "model")
            if old_name is not None:
                models.rename(self._db, self.get(old_name).name, model.name)
            models.save(self._db, model)
        if key:
            self.set_key(model, key)
        return model

    def _trial(self, model: Model, key: str) -> Keys:
        return self._keys.trying(model.base_urls, key) if key else self._keys


def _addresses(model: Model) -> tuple[str, ...]:
    if not abilities(model).api_key:
        why = "runs on this computer, so it has no address or key"
        raise HoldfastError(f"“{model.name}” {why if model.local else 'takes no API key'}.")
    return tuple(map(base_url, model.base_urls or ("",)))
