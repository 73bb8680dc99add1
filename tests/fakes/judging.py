"""A judge for the loopback server, and a run of two setups for it to judge."""

import re

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.model import Setup
from studio.core.rule import JUDGE, Rule, RuleSet
from studio.core.run import Plan

POLITE = Rule("polite", "Stay polite.", JUDGE)
SHORT = Rule("short", "Use at most 5 words.", "length", {"at_most": 5})


def signed(request_text, answer, reason="Because."):
    """An answer in the form that the request asks for."""
    code = re.findall(r"VERDICT (\w+):", request_text)[-1]
    return f"{reason}\nVERDICT {code}: {answer}"


def verdicts(request_text, decide):
    """An answer to any kind of request. `decide(rule)` gives a verdict, or (verdict, quote)."""
    listed = re.findall(r"^\[(\d+)\] (.*)", request_text, re.MULTILINE)
    code = re.findall(r"VERDICTS? (\w{12})", request_text)[-1]
    rules = listed or [("", re.findall(r"^The rule: (.*)", request_text, re.MULTILINE)[-1])]
    given = [(number, decide(rule)) for number, rule in rules]
    given = [(n, *each) if isinstance(each, tuple) else (n, each, "") for n, each in given]
    if f"VERDICTS {code}" in request_text:
        return "\n".join([f"VERDICTS {code}", *(f"{n}: {verdict}" for n, verdict, _ in given)])
    return "\n".join(
        "Because.\n" + f"QUOTE: {quote}\n" * bool(quote) + f"VERDICT {code} {n}: {verdict}"
        for n, verdict, quote in given
    )


def reply_in(request_text):
    return re.search(r"BEGIN REPLY (\w+)\n(.*)\nEND REPLY \1", request_text, re.DOTALL)[2]


def answer(body):
    """Model "judge" minds only the word "fool". The others are rude on even-numbered questions."""
    text = body["messages"][-1]["content"]
    if body["model"] == "judge":
        verdict, reason = "no" if "fool" in reply_in(text) else "yes", "I looked for insults."
        if "\n[1] " in text:
            return verdicts(text, lambda _: verdict).replace("Because.", reason)
        return signed(text, verdict, reason)
    number = int(text.split()[-1])
    insult = {"alpha": "you fool", "beta": "you dolt"}[body["model"]]
    return f"{number}, {insult if number % 2 == 0 else 'with pleasure'}"


def judged_run(workspace, server, rules=(POLITE, SHORT), count=20):
    """The run "trial" of the dataset "desk". Half the replies are rude; the judge misses half."""
    server.reply = answer
    chats = [Conversation(f"c{n}", (Turn(f"Question {n}"),), "Be kind.") for n in range(count)]
    workspace.datasets.add("desk", Content(chats, RuleSet(tuple(rules))))
    alpha, beta, judge = (
        workspace.models.resolve(server.spec(name)) for name in ("alpha", "beta", "judge")
    )
    plan = Plan((Setup("Alpha", alpha), Setup("Beta", beta)), judge=judge)
    workspace.runs.create("desk", plan, "trial")
    workspace.runs.execute("trial")


def honest_label(reply):
    return "kept" if "pleasure" in reply else "broken"
