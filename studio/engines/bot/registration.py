"""Registers the engine for a bot behind an API of its own."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from studio.core.codec import to_json
from studio.core.engine import Engine
from studio.core.errors import Halt
from studio.core.model import FREE, Model, Setup
from studio.core.progress import Progress
from studio.engines.api.address import host_of
from studio.engines.bot.credentials import (
    PROVIDER,
    Secrets,
    find_secrets,
    keep_secrets,
    keychain_entry,
    secret_names,
    split_secrets,
)
from studio.engines.bot.definition import BotDefinition, checked, definition_of, read_definition
from studio.engines.check import ConnectionCheck
from studio.engines.engine_type import Abilities, EngineOptions, EngineType, ModelStatus
from studio.engines.keys import Keys


class BotEngineType(EngineType):
    kind, form = "bot", "bot:FILE"
    abilities = Abilities()

    def abilities_of(self, model: Model) -> Abilities:
        if not model.definition:
            return Abilities(keeps_session=True)
        bot = definition_of(model)
        return Abilities(
            system_prompt="system" in bot.placeholders, keeps_session=bot.keeps_session
        )

    def parse(self, text: str) -> Model:
        path = Path(text).expanduser().absolute()
        bot, secrets = split_secrets(read_definition(path))
        return bot_model(path.stem, replace(bot, secrets_file=str(path) if secrets else ""))

    def create(self, model: Model, options: EngineOptions) -> Engine:
        from studio.engines.bot.engine import BotEngine

        return BotEngine(model, options.keys, ceiling=options.ceiling)

    def validated(self, model: Model) -> Model:
        return replace(model, base_urls=(checked(definition_of(model)).origin,), provider=PROVIDER)

    def saving(self, model: Model, keys: Keys) -> Model:
        bot, secrets = separated(definition_of(model), keys)
        bot = replace(bot, secrets_id=bot.secrets_id or uuid.uuid4().hex)
        keep_secrets(bot, secrets, keys)
        return replace(model, definition=to_json(bot))

    def forget_key(self, model: Model, keys: Keys) -> None:
        keys.forget(keychain_entry(definition_of(model)))

    async def cautions(
        self, model: Model, setups: Sequence[Setup], tokens: int, keys: Keys
    ) -> list[str]:
        bot = definition_of(model)
        said = [
            f"“{model.name}” is a real bot: it may act on what it is told, and what it costs is "
            "not counted here. Settings such as temperature do not reach it."
        ]
        if not bot.placeholders & {"history", "session"}:
            said.append(
                f"“{model.name}” is sent no history or session id. Unless it sets a cookie, it "
                "will forget earlier turns or mix conversations up."
            )
        return said

    def status(self, model: Model, keys: Keys) -> ModelStatus:
        where = ", ".join(map(host_of, model.base_urls))
        if not model.definition:
            return ModelStatus(model, where, FREE)
        bot = definition_of(model)
        secrets, place = find_secrets(bot, keys)
        return ModelStatus(model, where, FREE, place, bool(secret_names(bot) - secrets.keys()))

    async def check(self, model: Model, keys: Keys, progress: Progress) -> ConnectionCheck:
        try:
            found = await super().check(model, keys, progress)
        except Halt as halt:
            return ConnectionCheck("other", str(halt))
        return replace(found, message=found.message.replace("The model", "Connected: the bot"))


def bot_model(name: str, bot: BotDefinition) -> Model:
    return Model(
        name,
        BotEngineType.kind,
        "A bot",
        (bot.origin,),
        PROVIDER,
        definition=to_json(bot),
        own_sampling=True,
    )


def separated(bot: BotDefinition, keys: Keys) -> tuple[BotDefinition, Secrets]:
    """Without its secrets, and those: the ones that it had kept, and any newly written in."""
    public, new = split_secrets(bot)
    return public, {**find_secrets(bot, keys)[0], **new}


ENGINES = (BotEngineType(),)
