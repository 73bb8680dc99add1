"""What an export would let go and keep back, said before anything is written."""

from dataclasses import dataclass
from itertools import islice

from studio.core.run import Wording
from studio.core.text import counted, listed
from studio.sharing.formats import Format
from studio.sharing.outgoing import Outgoing
from studio.store import outgoing, scored

_SEARCHED = 300
_EXCERPT = 280


@dataclass(frozen=True, slots=True)
class Preview:
    leaves: tuple[str, ...]
    stays: tuple[str, ...]
    excerpt: str
    """A reply as it would leave: one that is masked, if one is found soon. It may be empty."""


def preview(leaving: Outgoing, kind: Format) -> Preview:
    released, table = leaving.released, leaving.table()
    everything = kind.holds == "everything"
    omitted = all(run.wording is Wording.OMITTED for run in released)
    size = len(table.cases)
    if everything:
        size = sum({run.conversations_version: run.conversation_count for run in released}.values())
    chats, replies = counted(size, "conversation"), int(table.calls.final.sum())
    answers = counted(replies, "reply", "replies")
    leaves = [
        f"The figures of {listed([run.name for run in released])}, from "
        f"{counted(len(table.scores.call), 'score')}",
        "The wording of the rules",
    ]
    stays = ["API keys, paths on this computer and plugin code"]
    if kind.holds in ("conversations", "figures"):
        stays.append("Filters and switches set in Results. Save the view to send its chart")
    if kind.holds == "figures" or omitted:
        stays.append("All that was said: prompts, messages, replies and reasons for verdicts")
    elif kind.holds == "replies":
        leaves.append(f"{answers}, with the reasons for their verdicts")
        stays.append("System prompts and the user's messages, unless a reply repeats them")
    elif everything:
        leaves.append(f"System prompts, all {chats} of the dataset, and {answers}")
        leaves.append("Each rule's check, with any secret or answer that it names")
    else:
        leaves.append(f"System prompts and {chats} with their replies, as many as fit")
    if kind.holds != "figures":
        leaves.append("Conversations' ids" + ("" if kind.holds == "replies" else " and tags"))
        if labels := sum(outgoing.people_labels(leaving.db, run.id) for run in leaving.runs):
            leaves.append(f"{counted(labels, 'label')} given by people")
    if kind.holds != "replies" or kind.suffix == ".xlsx":
        models = [m for r in released for m in (*(s.model for s in r.plan.setups), r.plan.judge)]
        addresses = list(dict.fromkeys(url for m in models if m for url in m.base_urls))
        where = f", and their addresses: {listed(addresses, most=3)}" if addresses else ""
        leaves.append(f"The models' names and settings{where}")
    if leaving.wording is not Wording.WHOLE:
        stays.append("E-mail addresses, and phone, card and other long numbers")
        stays += [f"The words {listed(leaving.secrets)}"] if leaving.secrets else []
        if not omitted and kind.holds != "figures":
            leaves.append("Names and street addresses in the text, unless you list them to mask")
    quiet = omitted or kind.holds == "figures"
    return Preview(tuple(leaves), tuple(stays), "" if quiet else _excerpt(leaving))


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
