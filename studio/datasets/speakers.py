"""Telling from a speaker's label which side of the conversation they are."""

import re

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
    "representative staff advisor adviser outbound outgoing answer response reply a",
    tool="tool function function_call function_response tool_call tool_result tool_response "
    "observation ipython action",
)
_WORD = re.compile(r"[^\W\d_]+")


def known_side(speaker: str) -> Side | None:
    label = plain(speaker)
    if side := SURE.get(label) or _LIKELY.get(label):
        return side
    # "Agent (Maria)" or "Visitor 1024". "Customer support" names both sides, so it is asked about.
    parts = [plain(word) for word in _WORD.findall(speaker)]
    if len(parts) > 3 or not any(part in SURE for part in parts) or "service" in parts:
        return None
    sides = {
        side for part in parts if len(part) > 1 and (side := SURE.get(part) or _LIKELY.get(part))
    }
    return sides.pop() if len(sides) == 1 else None
