"""A Layout: every choice that decides how a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Literal

from studio.core.errors import HoldfastError

Shape = Literal["messages", "turns", "conversations"]
"""What one row of a table holds."""
Side = Literal["user", "assistant", "system", "tool", "skip"]
ANY_OTHER = "*"
"""In `Layout.roles`, stands for every speaker that is not otherwise known."""


@dataclass(frozen=True, slots=True)
class Layout:
    """A field left at None is guessed. A column of "" means that there is none."""

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    """From 1. With 0 there is no header, and the columns are "Column 1", "Column 2", ..."""
    shape: Shape | None = None
    id_column: str | None = None
    role_column: str | None = None
    text_column: str | None = None
    order_column: str | None = None
    system_column: str | None = None
    group_column: str | None = None
    user_columns: tuple[str, ...] | None = None
    reply_columns: tuple[str, ...] | None = None
    messages_key: str | None = None
    """In JSON, the field that holds the messages, with dots between nested names."""
    roles: Mapping[str, Side] = field(default_factory=dict)
    """Who each speaker is, by the file's own word for them."""

    def over(self, other: "Layout") -> "Layout":
        """These choices, and the other's wherever none is made here."""
        made = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) is not None}
        return replace(other, **{**made, "roles": {**other.roles, **self.roles}})

    @property
    def mapping(self) -> "Layout":
        """The part that holds for any file with the same columns, however it was saved."""
        return replace(self, encoding=None, separator=None, sheet=None, header_row=None)


GUESSED = Layout()


class Unclear(HoldfastError):
    """A choice in the Layout would settle it. `hint` says how, on the command line."""

    def __init__(self, message: str, hint: str = "", speaker: str | None = None) -> None:
        super().__init__(message)
        self.hint = hint
        self.speakers: dict[str, Side | None] = {} if speaker is None else {speaker: None}


class NoConversations(Unclear):
    """Nothing in the file or sheet looks like a conversation."""
