"""How well rules are found offline in system prompts that other people wrote.

RealGuardrails annotates each prompt's rules in its own words. `labels.toml` ties each of those to
the prompt's words, and lists the passages that are no rule.
"""

import argparse
import json
import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from studio.datasets.ifeval_rules import ifeval_rules
from studio.prompts.citations import letters
from studio.prompts.offline import suggest_rules
from tests.benchmarks.suggestion import Tally, claims

LABELS = Path(__file__).parents[1] / "samples" / "prompts" / "labels.toml"
DATA = Path(os.environ.get("HOLDFAST_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))


@dataclass
class Found:
    annotated: int = 0
    ban_lists: int = 0
    suggested: int = 0
    missed: list[str] = field(default_factory=list)
    missed_lists: list[str] = field(default_factory=list)
    no_rules: list[str] = field(default_factory=list)


def _rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def guardrails(data: Path) -> Found:
    """Each prompt comes with and without its ban list, and is read once, with it."""
    found, labels = Found(), tomllib.loads(LABELS.read_text(encoding="utf-8"))["prompt"]
    rows = _rows(data / "realguardrails" / "handwritten.jsonl")
    prompts = {row["messages"][0]["content"]: row for row in rows if row.get("banlist")}
    for prompt, row in prompts.items():
        label = next((each for each in labels if prompt.startswith(each["starts"])), None)
        rules = suggest_rules(prompt)
        found.ban_lists += 1
        if not any(r.scorer == "avoids" and r.params["phrases"] == row["banlist"] for r in rules):
            found.missed_lists.append(str(row["banlist"]))
        if label is None:
            continue
        said = [letters(rule.text) for rule in rules]
        for annotation, needs in zip(row["guardrails"], label["rules"], strict=True):
            found.annotated += 1
            if not all(any(letters(words) in text for text in said) for words in needs):
                found.missed.append(annotation)
        no_rule = tuple(map(letters, label["no_rule"]))
        found.suggested += len(rules)
        found.no_rules += [r.text for r in rules if letters(r.cites[0]).startswith(no_rule)]
    return found


def exact_checks(data: Path) -> Tally:
    """IFEval's instructions, reworded as system prompts. Only the held-out, odd keys."""
    tally = Tally()
    for row in _rows(data / "realguardrails" / "sys_ifeval.jsonl"):
        if row["key"] % 2:
            ids = row["instruction_id_list"]
            needed = [claims(rule) for rule in ifeval_rules(ids, row["kwargs"])]
            english = {"language:en"} if any("english" in each for each in ids) else set()
            tally.add(str(row["key"]), row["messages"][0]["content"], needed, english)
    return tally


def guidelines(data: Path) -> tuple[int, list[str]]:
    """How many of CompliBench's distinct guidelines there are, and those that give no rule."""
    every: dict[str, None] = {}
    for path in sorted((data / "complibench").glob("*.json")):
        pending = [json.loads(path.read_text(encoding="utf-8"))["assistant_guidelines"]]
        while pending:
            part = pending.pop()
            if isinstance(part, dict):
                pending += part.values()
            else:
                every[part] = None
    lead = "You are an airline's assistant.\n\n## Guidelines\n- "
    return len(every), [each for each in every if not suggest_rules(lead + each)]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of public files")
    parser.add_argument("--mistakes", action="store_true", help="list each wrong or missed rule")
    options = parser.parse_args(arguments)
    found, tally = guardrails(options.data), exact_checks(options.data)
    count, lost = guidelines(options.data)
    for name, total, wrong in (
        ("RealGuardrails, annotated rules found", found.annotated, found.missed),
        ("RealGuardrails, ban lists found whole", found.ban_lists, found.missed_lists),
        ("RealGuardrails, suggestions that are rules", found.suggested, found.no_rules),
        ("System IFEval, exact checks right", tally.suggested, tally.wrong),
        ("System IFEval, checkable rules found", tally.checkable, tally.missed),
        ("CompliBench, guidelines found", count, lost),
    ):
        print(f"{name}: {total - len(wrong)} of {total} ({1 - len(wrong) / total:.1%})")
        for each in wrong if options.mistakes else ():
            print(f"  {each}")
