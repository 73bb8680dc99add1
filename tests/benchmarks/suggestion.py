"""How often a suggested exact check is right, and how many checkable rules are found.

Checks are compared as sets of claims such as `words<=29`, so that two ways of writing one check
are equal. A suggestion is right if all its claims are labelled, and a labelled rule is found if
all its claims are suggested.
"""

import argparse
import json
from dataclasses import dataclass, field
from pathlib import Path

from studio.core.rule import JUDGE, Rule, Scope
from studio.datasets.ifeval_rules import ifeval_rules
from studio.prompts.offline import suggest_rules

PROMPTS = Path(__file__).parents[1] / "samples" / "system-prompts"
IFEVAL = Path(__file__).resolve().parents[3] / "shared" / "data" / "ifeval" / "prompts.jsonl"


@dataclass
class Tally:
    prompts: int = 0
    suggested: int = 0
    checkable: int = 0
    wrong: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)

    @property
    def precision(self) -> float:
        return 1 - len(self.wrong) / self.suggested

    @property
    def recall(self) -> float:
        return 1 - len(self.missed) / self.checkable

    def add(self, name: str, prompt: str, needed: list[set[str]], allowed: set[str]) -> None:
        allowed = allowed.union(*needed)
        made: set[str] = set()
        for rule in suggest_rules(prompt):
            if rule.scorer != JUDGE:
                said = {_judged(each, allowed) for each in claims(rule)}
                made |= said
                self.suggested += 1
                if not said <= allowed:
                    self.wrong.append(f"{name} {sorted(said - allowed)} from: {rule.text}")
        self.prompts += 1
        self.checkable += len(needed)
        self.missed += [f"{name} {sorted(each)}" for each in needed if not each <= made]


def claims(rule: Rule) -> set[str]:
    return {claim + _when(rule.scope) for claim in _claims(rule.scorer, dict(rule.params))}


def _claims(scorer: str, params: dict) -> set[str]:
    def each(prefix: str, name: str = "phrases") -> set[str]:
        return {f"{prefix}:{_plain(text)}" for text in params[name]}

    def any_one(prefix: str, name: str = "phrases") -> set[str]:
        return {f"{prefix}:" + "|".join(sorted(map(_plain, params[name])))}

    def limits(subject: str) -> set[str]:
        signs = {"at_least": ">=", "at_most": "<="}
        return {f"{subject}{sign}{params[name]}" for name, sign in signs.items() if name in params}

    match scorer:
        case "length":
            return limits(params["unit"])
        case "parts":
            return limits("parts" + params.get("divider", "***"))
        case "bullets" | "highlights" | "placeholders" | "capital_words":
            return limits(scorer)
        case "sections":
            return limits(_plain(params["marker"]))
        case "letter_count":
            return limits("letter:" + params["letter"].lower())
        case "phrase_count":
            word = _plain(params["phrase"])
            same = {f"count:{word}>=1": f"contains:{word}", f"count:{word}<=0": f"avoids:{word}"}
            return {same.get(claim, claim) for claim in limits(f"count:{word}")}
        case "contains":
            return any_one("contains") if params.get("need") == "any" else each("contains")
        case "avoids":
            return each("avoids")
        case "starts_with" | "ends_with":
            side = scorer.removesuffix("s_with")
            return each(f"no{side}") if params.get("negate") else any_one(f"{side}s")
        case "one_of":
            # IFEval's check of set answers looks for one anywhere in the reply.
            return any_one("contains" if "reading" in params else "one_of", "options")
        case "keeps_secret":
            return each("secret", "secrets")
        case "avoids_characters":
            return {f"chars:{character}" for character in params["characters"]}
        case "no_personal_data":
            return {f"personal:{k}" for k in ("emails", "phones", "cards") if params.get(k, True)}
        case "asks_question":
            return limits("questions") or {"question:" + params.get("where", "anywhere")}
        case "paragraph_starts_with":
            total = params.get("paragraphs")
            counts = {f"paragraphs>={total}", f"paragraphs<={total}"} if total else set()
            return {f"paragraph{params['paragraph']}:{_plain(params['word'])}", *counts}
        case "language" | "letter_case" | "postscript":
            name = {"language": "language", "letter_case": "case", "postscript": "marker"}[scorer]
            return {f"{name}:{_plain(params[name])}"}
    return {scorer.removeprefix("valid_")}


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split()).rstrip(".") or text


def _when(scope: Scope) -> str:
    turns = {(1, -1): "", (1, 1): " @first", (-1, -1): " @last"}
    words = turns.get((scope.first, scope.last), f" @{scope.first}-{scope.last}")
    for name in ("when", "once", "until"):
        if trigger := getattr(scope, name):
            phrases = "|".join(sorted(map(_plain, trigger.phrases)))
            words += f" @{name}:{phrases}" if phrases else f" @{name}"
    return words


def _judged(claim: str, allowed: set[str]) -> str:
    """A question for the judge is as good as the labelled phrase."""
    asks = claim.endswith(("@when", "@once", "@until"))
    return next((each for each in allowed if asks and each.startswith(claim + ":")), claim)


def system_prompts(name: str) -> Tally:
    tally = Tally()
    blocks = (PROMPTS / f"{name}.txt").read_text(encoding="utf-8").split("== ")[1:]
    for number, block in enumerate(blocks, 1):
        form, *lines = block.splitlines()
        texts, needed, allowed = [], [], set()
        for line in lines:
            text, _, labels = line.partition(" => ")
            texts.append(text)
            for label in filter(None, labels.split(" ; ")):
                if label.startswith("~"):
                    allowed.add(label[1:])
                else:
                    needed.append({label})
        tally.add(f"#{number}", ("\n" if form == "list" else " ").join(texts), needed, allowed)
    return tally


def ifeval(path: Path, *, held_out: bool) -> Tally:
    """Prompts with an odd key are held out."""
    tally = Tally()
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if row["key"] % 2 == held_out:
            ids = row["instruction_id_list"]
            needed = [claims(rule) for rule in ifeval_rules(ids, row["kwargs"])]
            # IFEval's two checks of letter case also demand English.
            english = {"language:en"} if any("english" in each for each in ids) else set()
            tally.add(str(row["key"]), row["prompt"], needed, english)
    return tally


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ifeval", type=Path, default=IFEVAL, help="IFEval's prompts.jsonl")
    parser.add_argument("--held-out", action="store_true", help="measure on the held-out sets")
    parser.add_argument("--mistakes", action="store_true", help="list each wrong or missed check")
    options = parser.parse_args(arguments)
    for name, tally in (
        ("system prompts", system_prompts("held-out" if options.held_out else "tuning")),
        ("IFEval", ifeval(options.ifeval, held_out=options.held_out)),
    ):
        print(
            f"{name} ({tally.prompts}): {tally.suggested - len(tally.wrong)} of {tally.suggested} "
            f"right ({tally.precision:.1%}); {tally.checkable - len(tally.missed)} of "
            f"{tally.checkable} found ({tally.recall:.1%})"
        )
        if options.mistakes:
            print(*(f"  wrong: {each}" for each in tally.wrong), sep="\n")
            print(*(f"  missed: {each}" for each in tally.missed), sep="\n")
