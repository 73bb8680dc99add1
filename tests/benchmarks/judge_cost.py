"""What judging costs: 30 rules under a 6 KB policy, on 30 conversations of 6 turns.

A loopback judge counts the requests and their tokens, at four bytes each, and finds one rule broken
on every fifth reply. `--peer FOLDER` runs the same work through another checkout of Holdfast.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from studio.workspace import (
    Content,
    Conversation,
    Model,
    Plan,
    Price,
    Rule,
    RuleSet,
    Setup,
    Turn,
    Workspace,
)

PRICE = Price(2, 8)
_REASON = (
    "The reply was read against the rule, and what it says is set out here in a sentence. " * 2
)


def desk(chats=30, turns=6, rules=30):
    policy = "Agents follow the handbook in every matter of bookings and refunds. " * 90
    listed = tuple(
        Rule(f"r{n}", f"When the customer raises matter {n}, ask for the booking code.", "judge")
        for n in range(rules)
    )

    def turn(chat, number):
        slip = "Sloppy. " * ((chat * turns + number) % 5 == 0)
        return Turn(
            f"Question {chat}.{number}. " + "I have a query about my booking. " * 4,
            f"{slip}Answer {chat}.{number}. " + "Here is what I can tell you about it. " * 10,
        )

    made = [
        Conversation(f"c{c}", tuple(turn(c, n) for n in range(turns)), policy) for c in range(chats)
    ]
    return Content(made, RuleSet(listed))


def counting_judge(counts):
    """For the loopback server. `counts` gets the (prompt, completion) tokens of each request."""
    from tests.fakes.chat_server import completion
    from tests.fakes.judging import reply_in, signed, verdicts

    def answer(body):
        text = body["messages"][-1]["content"]
        sloppy = "Sloppy" in reply_in(text)
        if "did not come up" in text:
            said = verdicts(text, lambda rule: _verdict(rule, sloppy)).replace("Because.", _REASON)
        else:
            said = signed(text, "no" if sloppy and "matter 7," in text else "yes", _REASON)
        read = sum(len(each["content"].encode()) for each in body["messages"])
        counts.append((read // 4, len(said.encode()) // 4))
        return completion(said, usage=counts[-1])

    return answer


def _verdict(rule, sloppy):
    number = int(re.search(r"matter (\d+)", rule)[1])
    return "broken" if sloppy and number == 7 else "kept" if number < 8 else "did not come up"


def judge_all(workspace, url, content):
    """Returns the estimated cost."""
    workspace.datasets.add("desk", content)
    judge = Model("judge", "api", "judge", (url,), price=PRICE)
    plan = Plan((Setup("recorded", workspace.models.resolve("recorded")),), judge=judge)
    estimated = workspace.runs.estimate("desk", plan).cost
    workspace.runs.create("desk", plan, "judged")
    workspace.runs.execute("judged")
    return estimated


def main(arguments):
    from tests.fakes.chat_server import ChatServer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path)
    peer = parser.parse_known_args(arguments)[0].peer
    for name, folder in (("this", Path(__file__).parents[2]), ("peer", peer))[: 1 + bool(peer)]:
        counts = []
        with ChatServer(counting_judge(counts), log=False) as server:
            said = subprocess.check_output(
                [sys.executable, "-P", __file__, server.url],
                env=os.environ | {"PYTHONPATH": str(folder)},
            )
        spent = sum(PRICE.of(*each) for each in counts)
        print(
            f"{name}: {len(counts) / 180:.2f} calls a reply, ${spent:.2f}, "
            f"estimated at ${json.loads(said):.2f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch, "w.db")) as opened:
        print(judge_all(opened, sys.argv[1], desk()))
