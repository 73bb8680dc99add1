"""How a person adds an item of their own to a Study: a form, of which a model may draft a part."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from studio.core.dataset import About, Content
from studio.core.engine import Request
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.scorer import Params

Form = TypeVar("Form", bound=Params)
Given = TypeVar("Given", bound=Params)
Written = TypeVar("Written", bound=Params)


@dataclass(frozen=True, slots=True)
class Contribution(Generic[Given, Written]):
    noun: str
    """What one item is called, such as "scenario"."""
    given: type[Given]
    """What only the person can say."""
    written: type[Written]
    """What a model may draft from that. No field has the name of one in `given`."""
    request: Callable[[Given], Request]
    read: Callable[[str], dict[str, Any]]
    """The fields of `written` that a model's reply fills."""
    build: Callable[[Given, Written], Content]
    """The item's conversations, all in one group, with their own rules and the study's About."""
    fits: Callable[[About], bool]
    """Whether a dataset is one of this study's."""

    def part(self, form: type[Form], values: Mapping[str, Any]) -> Form:
        """`given` or `written`, from the values of both."""
        known = [*self.given.model_fields, *self.written.model_fields]
        if stray := [name for name in values if name not in known]:
            raise names.unknown(stray[0], f"{self.noun} field", known)
        try:
            return form.model_validate({k: v for k, v in values.items() if k in form.model_fields})
        except ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
            if not fault["loc"]:
                raise HoldfastError(f"{reason[:1].upper()}{reason[1:]}.") from error
            name = str(fault["loc"][0])
            field = f"“{form.model_fields[name].title}” ({name})"
            if fault["type"] in ("missing", "string_too_short"):
                raise HoldfastError(f"Fill in {field}.") from error
            raise HoldfastError(f"{field}: {reason}.") from error
