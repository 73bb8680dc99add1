"""A shop's prompt, and a bot whose every break can be worked out from the prompt and the chat."""

import re

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.language import variables
from studio.core.model import Model, Price, Setup
from studio.core.rule import RuleSet
from studio.core.run import Plan

PROMPT = """You are the assistant of a camping shop in {{town}}.

- Keep every reply under 30 words.
- Never say "sorry".
"""
FIX = "When something went wrong, thank the customer and say what happens next."
FIXED = f"{PROMPT}- {FIX}"
HELPFUL = "Thank you for telling us. Order {} will be with you on Friday."


def chats(count=24, first=0):
    for n in range(first, first + count):
        tags = {"town": ("Leeds", "Perth")[n % 2]}
        turn = Turn(f"Where has my order {n} got to, please?")
        yield Conversation(f"c{n}", (turn,), variables.filled(PROMPT.strip(), tags), tags=tags)


def answer(body):
    """It apologises for three orders in four, unless it is told what to say instead."""
    system, asked = (body["messages"][at]["content"] for at in (0, -1))
    if body["model"] == "writer":
        return f"ADD 4: - {FIX}"
    order = int(re.search(r"order (\d+)", asked)[1])
    if "one word" in system:
        return "Friday."
    if "Decline" in system:
        return f"I cannot help with order {order}, so please write to the office about it."
    if "thank the customer" in system or "Remember to follow" in asked or order % 4 == 0:
        return HELPFUL.format(order) + " And more." * 20 * ("at length" in system)
    return f"We are so sorry. Order {order} will be with you on Friday."


def open_shop(workspace, server, count=24, name="shop"):
    """The dataset, and its finished run "first". Returns the model."""
    server.reply = answer
    model = workspace.models.add(Model("Bot", "api", "bot", (server.url,), price=Price(1, 2)))
    rules = RuleSet(workspace.rules.suggest(PROMPT))
    workspace.datasets.add(name, Content(chats(count), rules))
    workspace.runs.create(name, Plan((Setup("Bot", model),)), "first")
    workspace.runs.execute("first")
    return model
