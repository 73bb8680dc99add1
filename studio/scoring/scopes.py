"""Which rules are in force at a turn, and a scope in plain words.

Truth has three values here. None is unknown: a judge has yet to answer a scope's question, or the
user's message was not saved. It spreads only as far as it could change the answer.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from studio.core.conversation import Conversation
from studio.core.language.text import listed
from studio.core.rule import Rule, Scope, Trigger
from studio.scoring.job import Answers
from studio.scoring.phrases import mentions

Truth = bool | None


def in_force(
    conversation: Conversation, rules: Sequence[Rule], turn: int, answers: Answers | None = None
) -> dict[str, Truth]:
    """Whether each rule applies at the turn (from 1), by rule id."""
    lines = timelines(conversation, rules, answers)
    return {rule: line[turn - 1] for rule, line in lines.items()}


def timelines(
    conversation: Conversation, rules: Sequence[Rule], answers: Answers | None = None
) -> dict[str, list[Truth]]:
    """Whether each rule applies at every turn, by rule id."""
    own = {rule.id: _own_timeline(conversation, rule, answers or {}) for rule in rules}
    yielding = [rule for rule in reversed(rules) if _rivals(rule)]
    lines = dict(own)
    # Starting from unknown and settling leaves unknown only rules that override each other.
    for rule in yielding:
        lines[rule.id] = [_both(applies, None) for applies in own[rule.id]]
    settled = False
    while not settled:
        settled = True
        for rule in yielding:
            line = _after_yielding(rule, own[rule.id], lines)
            if line != lines[rule.id]:
                lines[rule.id], settled = line, False
    return lines


def open_questions(
    conversation: Conversation, rules: Sequence[Rule], turn: int, answers: Answers | None = None
) -> set[tuple[str, int]]:
    """The (question, turn) pairs for a judge to answer before the rules at this turn are known."""
    return _open_questions(conversation, rules, [turn], answers or {})


def all_questions(conversation: Conversation, rules: Sequence[Rule]) -> set[tuple[str, int]]:
    """The pairs that are open at any turn, while a judge has answered none."""
    return _open_questions(conversation, rules, range(1, len(conversation.turns) + 1), {})


def _open_questions(
    conversation: Conversation, rules: Sequence[Rule], turns: Sequence[int], answers: Answers
) -> set[tuple[str, int]]:
    if not any(trigger.question for rule in rules for trigger in _triggers(rule.scope)):
        return set()
    by_id = {rule.id: rule for rule in rules}
    lines = timelines(conversation, rules, answers)
    waiting = [(rule.id, turn) for rule in rules for turn in turns]
    seen: set[tuple[str, int]] = set()
    reached: dict[str, int] = {}
    questions = set()
    while waiting:
        rule_id, at = place = waiting.pop()
        if place in seen or rule_id not in lines or lines[rule_id][at - 1] is not None:
            continue
        seen.add(place)
        rule = by_id[rule_id]
        scope = rule.scope
        # What looks back over the earlier turns does so once, which keeps this linear.
        new = reached.get(rule_id, 0) + 1
        reached[rule_id] = max(at, new - 1)
        waiting += [(other, at) for other in scope.overridden_by]
        waiting += [(other, t) for other in scope.replaced_by for t in range(new, at + 1)]
        triggers = ((scope.when, at), (scope.once, new), (scope.until, max(new, rule.given)))
        for trigger, since in triggers:
            questions |= {
                (trigger.question, t)
                for t in range(since, at + 1)
                if trigger
                and trigger.question
                and conversation.turns[t - 1].user is not None
                and _said(trigger, conversation, t, answers) is None
            }
    return questions


def describe_scope(scope: Scope, rules: Sequence[Rule] = ()) -> str:
    """For example "from turn 3, when the user says “refund”". `rules` name those it yields to."""
    texts = {rule.id: rule.text for rule in rules}
    parts = [turns] if (turns := _turns_in_words(scope.first, scope.last)) else []
    parts = ["once for the whole conversation"] * scope.whole + parts
    for word, trigger in (("when", scope.when), ("once", scope.once), ("until", scope.until)):
        if trigger and _is_set(trigger):
            said = [f"the user says {listed(trigger.phrases, 'or')}"] if trigger.phrases else []
            asked = [_question_in_words(trigger.question)] if trigger.question else []
            parts.append(f"{word} {' or '.join(said + asked)}")
    for words, ids in (
        ("unless {} applies", scope.overridden_by),
        ("until {} replaces it", scope.replaced_by),
    ):
        if ids:
            parts.append(words.format(listed([texts.get(each, each) for each in ids], "or")))
    if scope.aside:
        parts.append(f"in the answer to the side question “{scope.aside}”")
    return ", ".join(parts) or "every turn"


def _question_in_words(question: str) -> str:
    claim = question.removeprefix("Is it true that ")
    if claim == question:
        return f"the judge says yes to “{question}”"
    return f"{claim.removesuffix('?')} (as the judge sees it)"


def _turns_in_words(first: int, last: int) -> str:
    def name(turn: int) -> str:
        ends = {1: "the first turn", -1: "the last turn"}
        return ends.get(turn, f"turn {turn}" if turn >= 0 else f"turn {-turn} from the end")

    if first == last:
        return f"{name(first)} only"
    if last == -1:
        if first == 1:
            return ""
        return f"the last {-first} turns" if first < 0 else f"from turn {first}"
    return f"turns {first} to {last}" if min(first, last) > 0 else f"{name(first)} to {name(last)}"


def _own_timeline(conversation: Conversation, rule: Rule, answers: Answers) -> list[Truth]:
    scope, count = rule.scope, len(conversation.turns)
    if rule.off:
        return [False] * count
    first, last = (end if end >= 0 else count + 1 + end for end in (scope.first, scope.last))
    first = max(first, rule.given)
    if scope.when is scope.once is scope.until is None:
        return [first <= turn <= last for turn in range(1, count + 1)]
    when, once, until = (
        each if each and _is_set(each) else None for each in (scope.when, scope.once, scope.until)
    )
    line: list[Truth] = []
    active: Truth = once is None
    for turn in range(1, count + 1):
        if once and not active:
            active = _either(active, _said(once, conversation, turn, answers))
        if until and active is not False and turn >= rule.given:
            active = _both(active, _negated(_said(until, conversation, turn, answers)))
        applies = _both(active, first <= turn <= last)
        if when and applies is not False:
            applies = _both(applies, _said(when, conversation, turn, answers))
        line.append(applies)
    return line


def _after_yielding(rule: Rule, line: list[Truth], lines: dict[str, list[Truth]]) -> list[Truth]:
    for other in _rivals(rule):
        if other in lines:
            rival: Iterable[Truth] = lines[other]
            if other in rule.scope.replaced_by:
                rival = accumulate(rival, _either)
            line = [_both(mine, _negated(theirs)) for mine, theirs in zip(line, rival, strict=True)]
    return line


def _said(trigger: Trigger, conversation: Conversation, turn: int, answers: Answers) -> Truth:
    user = conversation.turns[turn - 1].user
    if user is None:
        # In the first turn the assistant spoke first; later, the message was not saved.
        return False if turn == 1 else None
    if mentions(user, trigger.phrases):
        return True
    return answers.get((trigger.question, turn)) if trigger.question else False


def _rivals(rule: Rule) -> list[str]:
    return [each for each in rule.scope.overridden_by + rule.scope.replaced_by if each != rule.id]


def _triggers(scope: Scope) -> list[Trigger]:
    return [each for each in (scope.when, scope.once, scope.until) if each]


def _is_set(trigger: Trigger) -> bool:
    return bool(trigger.phrases or trigger.question)


def _negated(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _both(one: Truth, other: Truth) -> Truth:
    return False if one is False or other is False else one and other


def _either(one: Truth, other: Truth) -> Truth:
    return _negated(_both(_negated(one), _negated(other)))
