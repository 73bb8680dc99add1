"""One module for each format whose conversations are records. A new one is added to `known`."""

from collections.abc import Iterable
from functools import cache
from typing import Protocol, cast

from studio.core import study_parts
from studio.core.conversation import Conversation
from studio.datasets.reading import Reading
from studio.datasets.record import Record

NOT_A_CONVERSATION = "Entries that are no conversation, skipped"


class Format(Protocol):
    NAME: str
    TITLE: str

    def matches(self, record: Record) -> bool: ...

    def read(self, record: Record, reading: Reading) -> Iterable[Conversation]: ...


@cache
def known() -> tuple[Format, ...]:
    """The more particular ones first."""
    from studio.datasets.formats import (
        alpaca,
        chatgpt,
        ifeval,
        messages,
        mt_bench,
        multi_if,
        transcript_field,
    )

    of_studies = cast("tuple[Format, ...]", study_parts.modules("file_format"))
    particular = (chatgpt, *of_studies, multi_if, ifeval)
    return (*particular, messages, mt_bench, transcript_field, alpaca)


def matching(record: Record) -> Format | None:
    return next((each for each in known() if each.matches(record)), None)
