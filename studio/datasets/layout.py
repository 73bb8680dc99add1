"""A Layout: every choice that decides how a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Literal

from studio.core.errors import HoldfastError

Shape = Literal["messages", "turns", "conversations"]
"""What one row of a table holds."""
Side = Literal["user", "assistant", "system", "tool", "staff", "skip"]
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
    user_field: str | None = None
    """With `reply_field`, a path at any depth, such as `request.turns[].text`."""
    reply_field: str | None = None
    opener: Side | None = None
    """Who mostly spoke first in the file for which `roles` were remembered."""
    as_is: bool | None = None
    """Import although what was read looks unlike what the file holds."""
    unmatched: Literal["position", "skip"] | None = None
    """What becomes of replies in a second file that name another prompt."""

    @property
    def names_the_text(self) -> bool:
        fields = (self.text_column, self.user_columns, self.reply_columns, self.messages_key)
        return any((*fields, self.user_field, self.reply_field))

    def over(self, other: "Layout") -> "Layout":
        """These choices, and the other's wherever none is made here."""
        made = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) is not None}
        return replace(other, **{**made, "roles": {**other.roles, **self.roles}})

    @property
    def mapping(self) -> "Layout":
        """The part that holds for any file with the same columns, however it was saved."""
        saved = replace(self, encoding=None, separator=None, sheet=None, header_row=None)
        return replace(saved, as_is=None, unmatched=None)


GUESSED = Layout()


class Unclear(HoldfastError):
    """A choice in the Layout would settle it. `hint` says how, on the command line."""

    def __init__(self, message: str, hint: str = "", speaker: str | None = None) -> None:
        super().__init__(message)
        self.hint = hint
        self.speakers: dict[str, Side | None] = {} if speaker is None else {speaker: None}


class Misread(Unclear):
    """What was read looks unlike what the file holds."""


class UnmatchedReplies(Unclear):
    """Replies in a second file name other prompts than those that are left for them."""


class NoConversations(Unclear):
    """Nothing in the file or sheet looks like a conversation."""
