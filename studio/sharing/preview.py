"""What an export would let go and keep back, said before anything is written."""

from dataclasses import dataclass
from itertools import islice

from studio.core.language.text import counted, listed
from studio.core.run import Wording
from studio.sharing.formats import ExportFormat
from studio.sharing.outgoing import Outgoing
from studio.store.transfer import outgoing
from studio.store.verdicts import scored

_SEARCHED = 300
_EXCERPT = 280


@dataclass(frozen=True, slots=True)
class ExportPreview:
    leaves: tuple[str, ...]
    stays: tuple[str, ...]
    excerpt: str
    """A reply as it would leave: one that is masked, if one is found soon. It may be empty."""
    tags: tuple[str, ...] = ()
    """Those that identify people, and so leave only where the terms name them."""
    personal: tuple[str, ...] = ()
    """The kinds of personal detail that would leave unmasked."""


def preview(leaving: Outgoing, kind: ExportFormat) -> ExportPreview:
    released, table = leaving.released, leaving.table()
    everything = kind.holds == "everything"
    omitted = all(run.wording is Wording.OMITTED for run in released)
    size = len(table.cases)
    if everything:
        size = max(size, *(min(r.conversation_count, r.plan.limit or 1 << 62) for r in released))
    chats, replies = counted(size, "conversation"), int(table.calls.final.sum())
    answers = counted(replies, "reply", "replies")
    leaves = [
        f"The figures of {listed([run.name for run in released])}, from "
        f"{counted(len(table.scores.call), 'score')}",
        "The wording of the rules",
    ]
    stays = ["API keys, paths on this computer and plugin code"]
    if kind.holds in ("conversations", "figures"):
        if leaving.pair:
            leaves.append(f"On page one, the comparison of {listed(leaving.pair)}")
        stays.append("Filters and switches set in Results. Save the view to send its chart")
    if omitted:
        stays.append("All that was said: prompts, messages, replies and reasons for verdicts")
    elif kind.holds == "figures":
        leaves.append("The system prompt, and a few lines of a reply for each of the worst rules")
        leaves.append("The ids of those replies' conversations, and the names of the tools used")
        stays.append("The user's messages and all other replies")
    elif kind.holds == "replies":
        leaves.append(f"{answers}, with the reasons for their verdicts")
        stays.append("System prompts and the user's messages, unless a reply repeats them")
    elif everything:
        leaves.append(f"System prompts, the run's {chats}, and {answers}")
        leaves.append("Each rule's check, with any secret or answer that it names")
    else:
        leaves.append(f"System prompts and {chats} with their replies, as many as fit")
    if kind.holds != "figures":
        leaves.append("Conversations' ids" + ("" if kind.holds == "replies" else " and tags"))
        if labels := sum(outgoing.people_labels(leaving.db, run.id) for run in leaving.runs):
            leaves.append(f"{counted(labels, 'label')} given by people")
    if kind.holds != "replies" or kind.suffix == ".xlsx":
        models = [m for r in released for m in r.plan.models]
        addresses = list(dict.fromkeys(url for m in models for url in m.base_urls))
        where = f", and their addresses: {listed(addresses, most=3)}" if addresses else ""
        leaves.append(f"The models' names and settings{where}")
    people, personal = leaving.people, _unmasked(leaving, kind)
    if personal:
        leaves.insert(0, f"Personal details, unmasked: {', '.join(personal)}")
    if people.ticked:
        leaves.insert(0, f"Tags that identify people: {listed(people.ticked, most=20)}")
    if people.withheld:
        stays.append(f"Tags that identify people: {listed(people.withheld, most=20)}")
    if leaving.wording is not Wording.WHOLE:
        stays.append("E-mail addresses, passwords and keys, and phone, card and other long numbers")
        stays.append("Names and addresses that a tag, a tool or an introduction gives")
        stays += [f"The words {listed(leaving.secrets)}"] if leaving.secrets else []
        if not omitted:
            leaves.append("Any other names in the text, unless you list them to mask")
    quiet = omitted or kind.holds == "figures"
    excerpt = "" if quiet else _excerpt(leaving)
    return ExportPreview(tuple(leaves), tuple(stays), excerpt, tuple(people.tags), personal)


def privacy_notes(leaving: Outgoing, kind: ExportFormat) -> tuple[str, ...]:
    """For a sender who has seen no preview."""
    people, said = leaving.people, []
    if personal := _unmasked(leaving, kind):
        said.append(f"It holds personal details, unmasked: {', '.join(personal)}.")
    if leaving.wording is Wording.MASKED:
        said.append("Secrets and personal details are masked.")
    if people.ticked:
        said.append(f"These tags identify people, and left: {listed(people.ticked, most=20)}.")
    if people.withheld and kind.holds != "replies":
        said.append(f"These tags identify people, and stayed: {listed(people.withheld, most=20)}.")
    return tuple(said)


def _unmasked(leaving: Outgoing, kind: ExportFormat) -> tuple[str, ...]:
    if leaving.wording is not Wording.WHOLE:
        return ()
    return leaving.people.kinds_in_text(replies_only=kind.holds == "replies")


def _excerpt(leaving: Outgoing) -> str:
    found = islice(scored.of_run(leaving.db, leaving.runs[0]), _SEARCHED)
    texts = [each.call.outcome.text for each in found if each.call.outcome.text.strip()]
    for whole in texts:
        if (masked := leaving.said(whole)) != whole:
            at = next(n for n, (a, b) in enumerate(zip(whole, masked, strict=False)) if a != b)
            return _around(masked, at)
    return _around(texts[0], 0) if texts else ""


def _around(text: str, at: int) -> str:
    start = max(0, at - _EXCERPT // 2)
    words = " ".join(text[start : start + _EXCERPT].split())
    return "…" * (start > 0) + words + "…" * (len(text) > start + _EXCERPT)
