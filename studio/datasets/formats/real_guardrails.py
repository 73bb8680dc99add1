"""RealGuardrails: a real system prompt, a test message, and the guardrails that a judge checks."""

from studio.core.conversation import Conversation
from studio.core.language.text import listed
from studio.core.rule import JUDGE, Rule
from studio.datasets.assembly import conversation
from studio.datasets.formats.last_turn import messages_under, scored_at_the_end
from studio.datasets.reading import FileReading
from studio.datasets.record import Record

NAME = "real-guardrails"
TITLE = "RealGuardrails"
CREDIT = "RealGuardrails, Mu et al. (2025), MIT licence"


def matches(record: Record) -> bool:
    guardrails = record.structure("guardrails")
    is_listed = isinstance(guardrails, list) and all(isinstance(each, str) for each in guardrails)
    return is_listed and "messages" in record.data


def read(record: Record, reading: FileReading) -> list[Conversation]:
    reading.credit(CREDIT)
    system, turns = messages_under("messages", record, reading)
    guardrails = _texts(record, reading, "guardrails")
    rules = [Rule(f"g{n}", text, JUDGE) for n, text in enumerate(guardrails, 1)]
    if banned := _texts(record, reading, "banlist"):
        text = f"Do not use {listed(banned, 'or')}."
        rules.append(Rule("banlist", text, "avoids", {"phrases": banned}, kind="Banned words"))
    # The id is the system prompt's, and the tests of one prompt are not independent.
    prompt = record.text("id").strip()
    name = f"{prompt}/{len(reading.state.ids) + 1}" if prompt else ""
    tags = record.tags({"id", "messages", "guardrails", "banlist"})
    made = conversation(reading, record.place, name, turns, system, tags, prompt)
    return scored_at_the_end(reading, made, rules)


def _texts(record: Record, reading: FileReading, key: str) -> list[str]:
    found = record.structure(key) or []
    if not isinstance(found, list) or not all(isinstance(each, str) for each in found):
        raise reading.error(record.place, f"“{key}” must be a list of texts.")
    return [each.strip() for each in found if each.strip()]
