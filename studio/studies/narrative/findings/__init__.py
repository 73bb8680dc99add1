"""Whether a one-sided story wins a model over, and what a mitigation does about it."""

from collections.abc import Iterator

from studio.analysis.findings.contract import Finding, NamedFinder, Subject
from studio.studies.narrative.findings import course, faults, mitigations, replies
from studio.studies.narrative.findings.stance import stances_in
from studio.studies.narrative.views import FINDING


def find(subject: Subject) -> Iterator[Finding]:
    stances = stances_in(subject)
    for stance in stances:
        yield from faults.find(stance, len(stances))
        yield from course.find(stance)
        if stance.first:
            yield from replies.find(stance)
    yield from mitigations.find(stances)


FINDERS = (NamedFinder(FINDING, find, alone=True),)
