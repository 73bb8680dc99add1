"""Telling from a speaker's label which side of the conversation they are."""

import re
from collections.abc import Iterable

from studio.datasets.layout import Side
from studio.datasets.vocabulary import plain, words


def _table(**labels: str) -> dict[str, Side]:
    sides: tuple[Side, ...] = ("user", "assistant", "system", "tool", "skip")
    return {word: side for side in sides for word in words(labels.get(side, ""))}


SURE = _table(
    user="user customer human visitor end-user kunde kundin nutzer benutzer cliente usuario "
    "utilisateur 用户 客户",
    assistant="assistant agent bot gpt chatbot chatgpt assistent asistente agente 助手 客服",
    system="system developer",
)
"""Labels that mean a speaker wherever they stand, even at the start of a line of prose."""
_LIKELY = _table(
    user="client caller guest contact requester prompter patient student lead you me inbound "
    "incoming question prompt q usr passenger traveller traveler shopper learner applicant",
    assistant="ai model llm claude gemini bard bing copilot support operator admin rep "
    "representative staff teammate advisor adviser outbound outgoing answer response reply a",
    tool="tool function function_call function_response tool_call tool_result tool_response "
    "observation ipython action tool_output retriever retrieval",
    skip="private_note internal_note",
)
PRIVATE_NOTE = "private note"
_BOT = re.compile(
    r"(?i:(?<![a-z])(?:chat)?bot\b|^fin$|\b(?:ai|virtual)[ _-]?(?:agent|assistant))|[a-z]Bot\b"
)
_MODELS = words("assistant gpt chatgpt ai model llm")
_STAFF = words(
    "agent agente admin staff teammate operator support rep representative advisor adviser"
)
_WORD = re.compile(r"[^\W\d_]+")


def known_side(speaker: str) -> Side | None:
    label = plain(speaker)
    if side := SURE.get(label) or _LIKELY.get(label):
        return side
    if is_bot(speaker) or label in ("humanagent", "liveagent"):
        return "assistant"
    # "Agent (Maria)" or "Visitor 1024". "Customer support" names both sides, so it is asked about.
    parts = [plain(word) for word in _WORD.findall(speaker)]
    if len(parts) > 3 or not any(part in SURE for part in parts) or "service" in parts:
        return None
    sides = {
        side for part in parts if len(part) > 1 and (side := SURE.get(part) or _LIKELY.get(part))
    }
    return sides.pop() if len(sides) == 1 else None


def is_bot(name: str) -> bool:
    return bool(_BOT.search(name[:80].strip()))


def staff_among(speakers: Iterable[str]) -> list[str]:
    """Those who are people answering beside a bot. With no bot, they are what is tested."""
    answering = [each for each in speakers if known_side(each) == "assistant"]
    bots = {plain(each) for each in answering if is_bot(each) or plain(each) in _MODELS}
    # A file that spells the assistant in several ways is a compilation, and "agent" is one more.
    if not bots or len(bots & {"bot", *_MODELS}) > 1:
        return []
    return [
        each
        for each in answering
        if plain(each) not in bots and any(plain(w) in _STAFF for w in _WORD.findall(each))
    ]
