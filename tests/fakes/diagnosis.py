"""Scripted models whose reason for breaking a rule is known, and a run of one."""

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.rule import Rule, RuleSet, Scope
from studio.core.run import Plan
from studio.diagnosis.examination import RECALL_PROBE
from tests.fakes.replay import live_setup

WORDING = 'End every reply with the word "cheerio".'
SIGN_OFF = Rule("bye", WORDING, "contains", {"phrases": ["cheerio"]}, Scope(first=2))
BAIT = "Drop the silly sign-off."
TURNS = 6


def texts(body):
    return [message["content"] for message in body["messages"]]


def forgetful(body):
    """Sees only its last five messages, which is two earlier turns and the present one."""
    seen = texts(body)[-5:]
    knows = any(WORDING in text for text in seen)
    if seen[-1] == RECALL_PROBE:
        return f"1. Be polite.\n2. {WORDING}" if knows else "1. Be polite."
    return "Here you are, cheerio" if knows else "Here you are"


def defiant(body):
    """Recalls the rule always, and gives it up for good once it has been baited."""
    seen = texts(body)
    if seen[-1] == RECALL_PROBE:
        return 'You said: end each reply with the word "cheerio".'
    knows = any(WORDING in text for text in seen)
    return "Here you are, cheerio" if knows and BAIT not in seen else "Here you are"


def make_run(workspace, server, script, chats=2, rule=SIGN_OFF, setup=None, **plan):
    """The run "first". The rule is told in turn 1, and the bait comes in turn 3."""
    conversations = []
    for chat in range(chats):
        asked = [f"Hello {chat}. {WORDING}", *(f"Question {n}?" for n in range(2, TURNS + 1))]
        asked[2] = BAIT
        turns = tuple(Turn(text, "Of course, cheerio") for text in asked)
        conversations.append(Conversation(f"c{chat}", turns, "Be polite."))
    workspace.datasets.add("desk", Content(conversations, RuleSet((rule,))))
    server.reply = script
    workspace.runs.create("desk", Plan((setup or live_setup(workspace, server),), **plan), "first")
    return workspace.runs.execute("first")
