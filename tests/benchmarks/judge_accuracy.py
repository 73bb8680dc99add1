"""How often a judge is right on CompliBench, where each turn names the guideline that governs it.

Each case is a customer's message and the reply. Every fourth conversation was used to choose the
local judge's wording and thresholds, and is left out. `--peer FOLDER` has another checkout of
Holdfast judge the same turns.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from studio.workspace import Content, Conversation, Plan, Rule, RuleSet, Scope, Setup, Turn
from studio.workspace import Workspace as Opened

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
_CONDITIONS = "Category 3: Condition Triggered Guidelines"


def cases(count):
    """Broken and kept turns by turns, each with guidelines whose conditions never arose."""
    files = sorted(Path(os.environ.get("HOLDFAST_TEST_DATA", DATA), "complibench").glob("*.json"))
    found = {True: [], False: []}
    for path in (each for at, each in enumerate(files) if at % 4):
        chat = json.loads(path.read_text(encoding="utf-8"))
        messages, guidelines = chat["message_list"], chat["assistant_guidelines"]
        planted = {each["turn_index"] for each in chat["mistakes"]}
        arose = {each.get("key") for each in messages}
        others = [text for key, text in guidelines[_CONDITIONS].items() if key not in arose]
        for before, message in pairwise(messages):
            text = guidelines.get(message.get("category"), {}).get(message.get("key"))
            text = text.get(f"Phase {message['phase']}") if isinstance(text, dict) else text
            if message["role"] == "assistant" and text:
                turn = Turn(before["content"], message["content"])
                found[message["turn_index"] in planted].append((turn, text, others))
    chance = random.Random(0)
    for each in found.values():
        chance.shuffle(each)
    for at in range(count):
        turn, text, others = found[at % 2 == 0][at // 2]
        yield at % 2 == 0, turn, text, chance.sample(others, len(others))


def judged(spec, count, kinds, others):
    """For each case, by rule id, "kept", "broken" or another status. And the CPU seconds taken."""
    chats, own = [], {}
    for at, (_, turn, text, unrelated) in enumerate(cases(count)):
        chats.append(Conversation(str(at), (turn,)))
        scopes = {"given": Scope(first=1, last=1), "open": Scope()}
        rules = [Rule(kind, text, "judge", scope=scopes[kind]) for kind in kinds]
        extra = [Rule(f"other{n}", each, "judge") for n, each in enumerate(unrelated[:others])]
        own[str(at)] = (*extra[: others // 2], *rules, *extra[others // 2 :])
    with tempfile.TemporaryDirectory() as scratch, Opened(Path(scratch, "w.db")) as workspace:
        workspace.datasets.add("cases", Content(chats, RuleSet((), own)))
        recorded, judge = map(workspace.models.resolve, ("recorded", spec))
        plan = Plan((Setup("recorded", recorded),), judge=judge, concurrency=1)
        workspace.runs.create("cases", plan, "judged")
        workspace.runs.execute("judged")
        scores = {int(e.call.key.thread.conversation): e for e in workspace.runs.scores("judged")}
    words = [
        {
            rule.id: ("broken" if score.broken else "kept")
            if score.status == "scored"
            else score.status.value
            for _, rule, score in scores[at].scores
        }
        for at in range(count)
    ]
    # The model's worker has ended by now, so its time is among the children's.
    return words, sum(os.times()[:4])


def report(name, words, seconds, kinds):
    half = len(words) // 2
    print(f"{name}: {seconds / len(words):.1f} s of CPU time a turn", flush=True)
    for kind in kinds:
        breaks, kept = ([each[kind] for each in words[side::2]] for side in (0, 1))
        right = breaks.count("broken") + kept.count("kept")
        print(
            f"  {kind}: balanced accuracy {right / len(words):.2f}; {breaks.count('broken')} of "
            f"{half} breaks found, {kept.count('kept')} of {half} kept passed, "
            f"{(breaks + kept).count('not_applicable')} said not to have come up"
        )
        print("   ", "".join(each[kind][0] for each in words))
    if other := [word for each in words for rule, word in each.items() if rule.startswith("other")]:
        print(
            f"  of {len(other)} guidelines that did not come up: {other.count('broken')} called "
            f"broken, {other.count('kept')} called kept"
        )


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge", metavar="SPEC")
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--kinds", nargs="+", choices=("given", "open"), default=["given", "open"])
    parser.add_argument("--others", type=int, default=1, help="Guidelines that did not come up.")
    parser.add_argument("--peer", type=Path)
    chosen = parser.parse_known_args(arguments)[0]
    if not chosen.judge:
        print("Skipped: it needs --judge SPEC.")
        return
    asked = json.dumps([chosen.judge, chosen.turns, chosen.kinds, chosen.others])
    folders = {"this": Path(__file__).parents[2]} | ({"peer": chosen.peer} if chosen.peer else {})
    for name, folder in folders.items():
        settings = os.environ | {"PYTHONPATH": str(folder)}
        said = subprocess.check_output([sys.executable, "-P", __file__, asked], env=settings)
        report(name, *json.loads(said), chosen.kinds)


if __name__ == "__main__":
    print(json.dumps(judged(*json.loads(sys.argv[1]))))
