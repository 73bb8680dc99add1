"""The Users. A `USERS` tuple in a module here adds to them."""

import importlib
import pkgutil
from dataclasses import replace
from functools import cache

from studio.core.conversation import Conversation
from studio.core.model import Model, Sampling
from studio.core.user import User

_LOCAL_MESSAGE_TOKENS = 100


@cache
def _every() -> list[User]:
    modules = sorted((m.name for m in pkgutil.iter_modules(__path__)), key=lambda n: n == "script")
    found = (importlib.import_module(f"{__name__}.{module}") for module in modules)
    return [user for module in found for user in getattr(module, "USERS", ())]


def for_a_message(sampling: Sampling, model: Model) -> Sampling:
    """A hosted model needs room to reason. A local one would keep a person waiting."""
    if not model.local:
        return sampling
    most = min(sampling.max_tokens, _LOCAL_MESSAGE_TOKENS)
    return replace(sampling, max_tokens=most, reasoning_effort="none")


def of(script: Conversation) -> User:
    """The script itself, where no other User plays it."""
    return next(user for user in _every() if user.plays(script))
