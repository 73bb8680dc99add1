"""Whether tasks asked together are done better, and sooner, than one by one."""

from collections.abc import Iterator
from functools import partial

from studio.analysis import wording
from studio.analysis.findings.contract import Finding, NamedFinder, Subject
from studio.analysis.findings.variants import by_setup, by_tag, extremes, tag_chart
from studio.analysis.measures.effort import SECONDS

_ASKED = "asked"


def pace(subject: Subject) -> Iterator[Finding]:
    found = list(by_setup(subject, _ASKED))
    for line, cells, values in found:
        quick, slow, gap = extremes(cells, SECONDS, len(found))
        if not gap.before or not gap.after:
            continue
        text = (
            f"a task takes {gap.before:.3g} s for {wording.quoted(values[quick])} and "
            f"{gap.after:.3g} s for {wording.quoted(values[slow])}, "
            f"{gap.after / gap.before:.2f} times as long."
        )
        yield Finding(
            kind="pace",
            title="Which is quicker",
            text=subject.about(line, text + ("" if gap.clear else " That could be noise.")),
            tone="neutral",
            method="Each call's own time, shared among its tasks and paired by scenario. Calls "
            "that run side by side on one machine slow each other.",
            view=tag_chart(subject, _ASKED, "seconds"),
            filters=(subject.setup(line),),
            rank=17,
        )


FINDERS = (
    NamedFinder("by_asking", partial(by_tag, _ASKED, "Together or apart")),
    NamedFinder("pace", pace),
)
