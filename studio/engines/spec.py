"""A Model from the way that it is written on the command line."""

from dataclasses import replace

from studio.core.errors import HoldfastError
from studio.core.language.text import well_formed
from studio.core.model import Model
from studio.engines.registry import engine_type, engine_types

_DEAREST = 10_000
_LONGEST = 1000

FORMS = " or ".join(", ".join(each.form for each in engine_types().values()).rsplit(", ", 1))


def is_spec(text: str) -> bool:
    """Whether the text is meant as a SPEC, and not as a saved model's name."""
    kind, colon, _ = text.partition(":")
    found = engine_types().get(kind)
    return found is not None and bool(colon) == (":" in found.form)


def parse_spec(text: str) -> Model:
    """Touches no network."""
    kind, colon, rest = text.partition(":")
    if not is_spec(text) or (colon and not rest.strip()):
        raise HoldfastError(f"A model is written as {FORMS}, or by its saved name.")
    return validated(engine_types()[kind].parse(rest))


def validated(model: Model) -> Model:
    """The model as it is saved. Raises where a field makes no sense."""
    amounts = (model.price.prompt, model.price.completion) if model.price else ()
    if not all(0 <= amount <= _DEAREST for amount in amounts):
        raise HoldfastError(f"A price must be from $0 to ${_DEAREST:,} for a million tokens.")
    model = replace(model, family=" ".join(well_formed(model.family).split())[:_LONGEST])
    return engine_type(model).validated(model)
