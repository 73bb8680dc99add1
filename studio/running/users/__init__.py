"""The Users. A `USERS` tuple in a module here adds to them."""

import importlib
import pkgutil
from functools import cache

from studio.core.conversation import Conversation
from studio.core.user import User


@cache
def _every() -> list[User]:
    modules = sorted((m.name for m in pkgutil.iter_modules(__path__)), key=lambda n: n == "script")
    found = (importlib.import_module(f"{__name__}.{module}") for module in modules)
    return [user for module in found for user in getattr(module, "USERS", ())]


def of(script: Conversation) -> User:
    """The script itself, where no other User plays it."""
    return next(user for user in _every() if user.plays(script))
