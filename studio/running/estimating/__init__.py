"""Working out an Estimate from a plan and a sample of its conversations."""

from dataclasses import replace

from studio.core.dataset import Dataset
from studio.core.language.text import counted, duration
from studio.core.model import Model
from studio.core.run import Plan, Run
from studio.running import strategies
from studio.running.estimate import CUSTOMERS, Estimate, Share
from studio.running.estimating.judge import (
    JudgeWorkload,
    add_conditions,
    add_follow_ups,
    add_judging,
)
from studio.running.estimating.replies import (
    add_conversation,
    add_customer,
    as_it_may_go,
    reply_length,
)
from studio.running.estimating.sizes import Workload, in_words
from studio.store.content import conversations, rules
from studio.store.database import Database
from studio.store.execution import calls

_SAMPLE = 400
_USUAL_CONCURRENCY = 16
_API_WAIT_SECONDS = 1.0
_API_TOKENS_PER_SECOND = 60


def estimate(db: Database, plan: Plan, of: Dataset | Run, replies: int) -> Estimate:
    """From an even sample of the conversations."""
    conversations_version = of.conversations_version
    sample, size = conversations.spread(db, conversations_version, plan.limit, _SAMPLE)
    sample = [as_it_may_go(each) for each in sample]
    rule_set = rules.load(db, of.rules_version).rules
    scale = plan.repeats * size / max(1, len(sample))
    width = min(plan.concurrency or _USUAL_CONCURRENCY, _USUAL_CONCURRENCY, size * plan.repeats)
    judged = judge_pace = None
    if plan.judge:
        judge_pace = calls.pace(db, plan.judge.source, conversations_version, judging=True)
        judged = JudgeWorkload(plan.judge, judge_pace.reply_tokens if judge_pace else None)
    shares, assumed, helped, played = [], [], Workload(), Workload()
    # An answer key is far shorter than what a model writes.
    typical = () if of.about.advice.answer_key else sample
    for setup in plan.setups:
        pace = calls.pace(db, setup.model.source, conversations_version)
        length, asked = reply_length(setup, pace, typical), Workload()
        for conversation in sample:
            add_conversation(asked, helped, setup, conversation, rule_set, length)
            if conversation.scenario and setup.model.live:
                add_customer(played, conversation.scenario, conversation, length)
            if judged:
                add_judging(judged, setup, conversation, rule_set, length)
        share = _share(setup.name, setup.model, asked, scale, pace, width)
        shares.append(replace(share, token_limit=setup.sampling.max_tokens))
        if asked.possible.calls:
            assumed.append(f"Replies of about {in_words(length.charged)}, {length.basis}.")
        if setup.tools:
            assumed.append("As many tool calls as the imported chats have, or else one a turn.")
        elif asked.sure.calls < asked.possible.calls:
            title = strategies.named(setup.strategy).title
            assumed.append(f"{title} costs least if first replies pass, and most if none ever do.")
    if plan.helper and played.possible.calls:
        shares.append(_share(CUSTOMERS, plan.helper, played, scale, None, width))
        assumed.append(
            f"“{plan.helper.name}” plays the customers, and each stays for all its turns. "
            "Those who leave early cost less."
        )
    if plan.helper and helped.possible.calls:
        shares.append(_share("Tool results", plan.helper, helped, scale, None, width))
    if judged:
        add_conditions(judged, sample, rule_set, 1 / plan.repeats)
        assumed += add_follow_ups(judged, judge_pace, scale)
        shares.append(_share("Judge", judged.model, judged.work, scale, judge_pace, width))
        if judged.work.sure.calls < judged.work.possible.calls:
            assumed.append("The judge costs more the more often a rule's condition is met.")
        if judged.work.possible.calls and not (judge_pace or judged.model.local):
            assumed.append("A judge that answers briefly. One that reasons first costs more.")
    if any(share.time_is_guessed for share in shares):
        assumed.append(
            f"The time is a guess: {counted(width, 'call')} at once, each waiting "
            f"{duration(_API_WAIT_SECONDS)} and then writing {in_words(_API_TOKENS_PER_SECOND)} "
            "a second. A trial measures it."
        )
    every = (*rule_set.shared, *(rule for own in rule_set.own.values() for rule in own))
    waiting = {rule.label for rule in every if rule.needs_judge and not plan.judge}
    counting = [rule.needs_judge and not plan.judge for rule in every if rule.counts]
    mostly = 2 * sum(counting) > len(counting)
    differ = len({conversation.system for conversation in sample}) > 1
    assumptions = tuple(dict.fromkeys(assumed))
    return Estimate(replies, tuple(shares), bool(every), len(waiting), mostly, differ, assumptions)


def _share(
    name: str, model: Model, work: Workload, scale: float, pace: calls.Pace | None, width: int
) -> Share:
    sure, most = work.sure, work.possible
    count, completion = round(most.calls * scale), round(most.completion * scale)
    seconds: float | None
    if not count:
        seconds = 0.0
    elif model.local:
        # Machines differ a hundredfold, so there is no guess to make.
        seconds = pace.run_seconds_per_call * count if pace else None
    else:
        guess = count * _API_WAIT_SECONDS + completion / _API_TOKENS_PER_SECOND
        seconds = (pace.call_seconds * count if pace else guess) / width
    prompt, fewest = round(most.prompt * scale), round(sure.calls * scale)
    price = model.price
    least = price.of(round(sure.prompt * scale), round(sure.completion * scale)) if price else None
    longest, guessed = round(most.longest), bool(seconds) and pace is None
    return Share(name, model, count, prompt, completion, longest, seconds, fewest, least, guessed)
