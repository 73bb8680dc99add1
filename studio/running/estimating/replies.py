"""The calls that answering a conversation takes, with its tools and its customer."""

import json
from collections.abc import Sequence
from dataclasses import replace

from studio.core.conversation import Conversation
from studio.core.model import Setup
from studio.core.rule import RuleSet
from studio.core.scenario import Scenario
from studio.core.strategy import Stopping
from studio.core.transcript import offered_tools, system_prompt
from studio.running import strategies
from studio.running.conversation import asked_turns
from studio.running.estimating.sizes import (
    TOKENS_AROUND_A_MESSAGE,
    ReplyLength,
    Workload,
    tokens_in,
)
from studio.running.users.customer import cue_for
from studio.scoring.judge.cost import BYTES_PER_TOKEN
from studio.scoring.scopes import timelines
from studio.store.execution import calls

_USUAL_MESSAGE_BYTES = 160
_USUAL_REPLY_TOKENS = 150
_ASIDE_ANSWER_TOKENS = 10
_TOOL_CALL_TOKENS = 40
_USUAL_STEP_TOKENS = 150
_HELPER_PROMPT_TOKENS = 800


def add_conversation(
    asked: Workload,
    helped: Workload,
    setup: Setup,
    conversation: Conversation,
    rule_set: RuleSet,
    length: ReplyLength,
) -> None:
    own = rule_set.of(conversation.id)
    strategy = strategies.named(setup.strategy)
    fewest = strategy.fewest_calls if isinstance(strategy, Stopping) else strategy.most_calls
    live = setup.model.live
    tools = offered_tools(setup, conversation)
    system = tokens_in(system_prompt(setup, conversation))
    system += sum(tokens_in(json.dumps(each.function)) for each in tools)
    recorded_steps = any(turn.steps for turn in conversation.turns)
    lines = timelines(conversation, own)
    # The tokens in the first so many turns.
    earlier = [0.0]
    for number, turn in enumerate(conversation.turns, 1):
        user, recorded = tokens_in(turn.user), tokens_in(turn.reply)
        reply = length.shown + TOKENS_AROUND_A_MESSAGE if live else recorded
        steps = [tokens_in(f"{s.tool} {s.arguments} {s.result}") for s in turn.steps]
        steps = [] if not tools else steps if recorded_steps else [_USUAL_STEP_TOKENS]
        if number in asked_turns(setup, conversation):
            shown = setup.history.last_turns
            hidden = 0 if shown is None else max(0, number - 1 - shown)
            prompt = system + earlier[-1] - earlier[hidden] + user
            applies = {rule: line[number - 1] for rule, line in lines.items()}
            active = [rule for rule in own if applies[rule.id] is not False]
            sure = sum(bool(applies[rule.id]) for rule in active)
            most = strategy.most_calls(len(active))
            for step in steps:
                asked.add(recorded_steps * fewest(sure), most, prompt, _TOOL_CALL_TOKENS)
                if any(each.result is None for each in tools):
                    helped.add(0, most, _HELPER_PROMPT_TOKENS, _USUAL_STEP_TOKENS)
                prompt += step
            asked.add(live * fewest(sure), live * most, prompt, length.charged)
            for aside in turn.asides:
                asked.add(live, live, prompt + reply + tokens_in(aside.text), _ASIDE_ANSWER_TOKENS)
        is_own = setup.history.replies == "live" and turn.user is not None
        earlier.append(earlier[-1] + user + sum(steps) + (reply if is_own else recorded))


def as_it_may_go(script: Conversation) -> Conversation:
    """With stand-ins for a simulated customer's messages, which have the words of its topics."""
    if script.scenario is None:
        return script
    topics = ["", *(each.text for each in script.scenario.topics), *[""] * len(script.turns)]
    turns = (
        replace(turn, user=turn.user or f"{script.id} {topic}".ljust(_USUAL_MESSAGE_BYTES, "."))
        for turn, topic in zip(script.turns, topics, strict=False)
    )
    return replace(script, turns=tuple(turns))


def add_customer(
    played: Workload, scenario: Scenario, chat: Conversation, length: ReplyLength
) -> None:
    for made in range(1, len(chat.turns)):
        told = sum(tokens_in(m.text) for m in cue_for(scenario, chat.turns[:made]).messages())
        played.add(1, 1, told + made * length.shown, _USUAL_MESSAGE_BYTES / BYTES_PER_TOKEN)


def reply_length(
    setup: Setup, pace: calls.Pace | None, sample: Sequence[Conversation]
) -> ReplyLength:
    if pace and pace.reply_tokens:
        charged, shown = pace.reply_tokens, (pace.reply_bytes or 0) / BYTES_PER_TOKEN
        chats = "these" if pace.same_conversations else "other"
        basis = f"as “{setup.model.name}” last wrote on {chats} chats"
    elif sizes := [len(t.reply.encode()) for each in sample for t in each.turns if t.reply]:
        charged = shown = sum(sizes) / len(sizes) / BYTES_PER_TOKEN
        basis = "like the recorded ones. A trial will tell better"
    else:
        charged = shown = _USUAL_REPLY_TOKENS
        basis = "which is a guess. A trial will tell better"
    if charged > setup.sampling.max_tokens:
        charged, basis = setup.sampling.max_tokens, "which is the limit set"
    return ReplyLength(charged, min(shown, charged), basis)
