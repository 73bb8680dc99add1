"""The formats whose conversations are records. A new module is added to `known`.

A program's export needs no module: it is described in `sources`.
"""

from collections.abc import Iterable
from functools import cache
from typing import Protocol, cast

from studio.core import study_parts
from studio.core.conversation import Conversation
from studio.datasets.reading import FileReading
from studio.datasets.record import Record


class DatasetFormat(Protocol):
    @property
    def NAME(self) -> str: ...

    @property
    def TITLE(self) -> str: ...

    def matches(self, record: Record) -> bool: ...

    def read(self, record: Record, reading: FileReading) -> Iterable[Conversation]: ...


@cache
def known() -> tuple[DatasetFormat, ...]:
    """The more particular ones first."""
    from studio.datasets.formats import (
        alpaca,
        calls,
        chatgpt,
        ifeval,
        iheval,
        messages,
        mt_bench,
        multi_challenge,
        multi_if,
        promptfoo_table,
        real_guardrails,
        sources,
        transcript_field,
    )

    of_studies = cast("tuple[DatasetFormat, ...]", study_parts.modules("file_format"))
    particular = (chatgpt, *of_studies, multi_if, ifeval, iheval, multi_challenge, real_guardrails)
    return (
        *particular,
        *sources.SOURCES,
        promptfoo_table,
        calls.CALLS,
        messages,
        mt_bench,
        transcript_field,
        alpaca,
    )


def matching(record: Record) -> DatasetFormat | None:
    return next((each for each in known() if each.matches(record)), None)
