"""Handing a paper's published files, once read, to the Study that follows that paper."""

from collections.abc import Iterator
from itertools import chain

from studio import studies
from studio.core.conversation import Conversation
from studio.core.dataset import Content
from studio.datasets.reader import DatasetReader


def adopted(reader: DatasetReader, stream: Iterator[Conversation]) -> Iterator[Conversation]:
    """The reader's conversations. What a study adds to the rules and About goes into its state."""
    first = next(stream, None)
    if first is None:
        return
    found = reader.reading.layout.format if reader.reading else None
    study = next((each for each in studies.every() if found in each.adopts), None)
    if study is None or study.adopt is None:
        yield from chain((first,), stream)
        return
    # A reader's rules are whole only once it has read everything.
    conversations, state = [first, *stream], reader.state
    content = study.adopt(Content(conversations, reader.rules(), state.about))
    yield from content.conversations
    state.shared, state.own = content.rules.shared, dict(content.rules.own)
    state.about = content.about
    state.notes.remark(f"Taken into the study “{study.name}”, with its charts.")
