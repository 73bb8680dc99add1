"""Writing runs into a bundle."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from studio.core.progress import Progress
from studio.sharing.bundle.archive import writing
from studio.sharing.outgoing import Outgoing
from studio.store.transfer import outgoing
from studio.store.transfer.records import CallRecord


def pack(leaving: Outgoing, path: Path, progress: Progress) -> tuple[str, ...]:
    db, runs = leaving.db, leaving.runs
    total = sum(outgoing.size(db, run.id)[0] for run in runs)
    done = 0

    def counted(calls: Iterable[CallRecord]) -> Iterator[CallRecord]:
        nonlocal done
        for done, call in enumerate(calls, done + 1):  # noqa: B020
            if done % 500 == 0:
                progress.report("Packing the replies", done, total)
            yield call

    with writing(path) as writer:
        for number, run in enumerate(runs, 1):
            progress.report("Packing the conversations")
            with leaving.package(run) as package:
                writer.add(f"{number}/run.jsonl", [package.run])
                writer.add(f"{number}/rules.jsonl", package.rules)
                writer.add(f"{number}/conversations.jsonl", package.conversations)
                writer.add(f"{number}/messages.jsonl", package.messages)
                writer.add(f"{number}/calls.jsonl", counted(package.calls))
        writer.finish(len(runs), leaving.sender)
    return ()
