"""`Workspace.review`: blind labelling by a person, overrides with their history, and agreement."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from pydantic import ValidationError

from studio.core.call import ASIDE, Call
from studio.core.codec import digest
from studio.core.conversation import Message, Step
from studio.core.engine import Finish
from studio.core.errors import HoldfastError
from studio.core.language.text import listed, well_formed
from studio.core.results.review import (
    BROKEN,
    DID_NOT_COME_UP,
    DOES_NOT_APPLY,
    KEPT,
    LABELS_FOR_AGREEMENT,
    Agreement,
    Disagreement,
    HistoryEntry,
    LabelChoice,
    ReviewCase,
    verdict_name,
)
from studio.core.rule import JUDGE, Rule
from studio.core.run import Run, Wording
from studio.core.score import Author, Score, Status
from studio.core.transcript import Transcript
from studio.scoring.judge.rubric import Rubric, label_key
from studio.scoring.scopes import describe_scope
from studio.store.content import conversations, rules
from studio.store.execution import calls, runs
from studio.store.verdicts import review, scored, scores
from studio.workspace.label_file import read_labels
from studio.workspace.services import Services

_ONE_IN = 4
"""Of the replies in the queue, where the judge said that the rule did not come up."""
_SPELLINGS: dict[str, float | None] = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "pass", KEPT), 1.0),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no", "fail", BROKEN), 0.0),
    **dict.fromkeys((DID_NOT_COME_UP, "not applicable", "n/a", "na")),
}


class ReviewApi:
    """Where a method takes `rule`, it is a rule's id, wording or kind.

    Left out, it means the judge's rules, or all rules in a run that has none for a judge.
    """

    def __init__(self, services: Services) -> None:
        self._db = services.db

    def queue(self, run: str, rule: str | None = None, limit: int = 50) -> list[ReviewCase]:
        """The next replies to label: a fixed random sample, level across the setups."""
        found = runs.get(self._db, run)
        if found.wording is Wording.OMITTED:
            raise HoldfastError(f"“{run}” was shared without its text, so it cannot be labelled.")
        chosen = self._chosen(found, rule)
        done = Counter(row[2] for row in review.labelled(self._db, found.id, list(chosen)))
        # Each round takes one reply from every setup, in an order that gives none of them away.
        rounds = sorted(
            (done[setup] + index, digest(str(call_id), str(row)), call_id, row)
            for setup in runs.setup_rows(self._db, found.id).values()
            for index, (call_id, row) in enumerate(
                self._sample(setup, [*chosen], done[setup], limit)
            )
        )
        return [self._case(found, call_id, chosen[row]) for _, _, call_id, row in rounds[:limit]]

    def label(self, run: str, call_id: int, rule_id: str, choice: str, note: str = "") -> None:
        """Answer a Case with the name of one of its choices. It counts in place of the judge's."""
        found, call, rule, row = self._find(run, call_id, rule_id)
        self._append(found, call, row, review.BLIND, *_picked(rule, choice), note)

    def import_labels(self, run: str, path: str | PathLike[str]) -> int:
        """Take blind labels from a table, all of them or none. Returns how many there were."""
        found = runs.get(self._db, run)
        given: dict[tuple[int, str], tuple[str, tuple[float | None, str]]] = {}
        labels = list(read_labels(Path(path), scored.of_run(self._db, found)))
        with self._db.transaction():
            for each in labels:
                try:
                    picked = _picked(each.rule, each.value)
                    earlier = given.setdefault((each.call.id, each.rule.id), (each.place, picked))
                    if earlier[1] != picked:
                        raise HoldfastError(f"It contradicts {earlier[0]}.")
                    self.label(run, each.call.id, each.rule.id, each.value, each.note)
                except HoldfastError as error:
                    raise HoldfastError(f"{each.place}: {error} No label was taken.") from None
        return len(given)

    def case(self, run: str, call_id: int, rule_id: str) -> tuple[ReviewCase, str]:
        """One reply as the queue would show it, and the id of its conversation."""
        found, call, rule, _ = self._find(run, call_id, rule_id)
        return self._case(found, call_id, rule), call.key.thread.conversation

    def override(self, run: str, call_id: int, rule_id: str, kept: bool, note: str = "") -> None:
        """Correct a verdict that was seen. It counts in the figures, but never toward agreement."""
        found, call, _, row = self._find(run, call_id, rule_id)
        self._append(found, call, row, review.INFORMED, float(kept), "", note)

    def withdraw(self, run: str, call_id: int, rule_id: str) -> None:
        """Let the scorer's or the judge's verdict count again. The history keeps everything."""
        found, _, _, row = self._find(run, call_id, rule_id)
        review.withdraw(self._db, found.id, call_id, row)

    def history(self, run: str, call_id: int, rule_id: str) -> tuple[HistoryEntry, ...]:
        """Every score of the reply under the rule as it now stands, the oldest first."""
        row = self._find(run, call_id, rule_id)[3]
        past = scores.history(self._db, call_id, row)
        effective = scores.effective(self._db, [call_id]).get(call_id, ())
        counting = next((score for _, at, score in effective if at == row), None)
        current = max((i for i, each in enumerate(past) if each.score == counting), default=-1)
        return tuple(
            HistoryEntry(each.score, each.created, i == current) for i, each in enumerate(past)
        )

    def agreement(self, run: str, rule: str | None = None) -> Agreement:
        """Of the blind labels with the judge: on kept or broken, or on one rubric's labels."""
        from studio.analysis.statistics.agreement import kappa
        from studio.analysis.statistics.correction import Labelled, corrected_rates

        found = runs.get(self._db, run)
        chosen = self._chosen(found, rule)
        labelled = review.labelled(self._db, found.id, list(chosen))
        machine = scores.last_by_machine(self._db, [each[0] for each in labelled], list(chosen))
        pairs: list[tuple[int, Rule, str, Score, Score]] = []
        sample: list[Labelled] = []
        for call_id, row, setup, group in labelled:
            past = (each.score for each in reversed(scores.history(self._db, call_id, row)))
            mine = next(score for score in past if review.is_blind(score.author))
            theirs = machine.get((call_id, row))
            by_judge = theirs is not None and theirs.author.kind == "judge"
            verdicts = (Status.SCORED, Status.NOT_APPLICABLE) if by_judge else (Status.SCORED,)
            if theirs and mine.status in verdicts and theirs.status in verdicts:
                pairs.append((call_id, chosen[row], group, mine, theirs))
                sample += [(setup, group, theirs, mine)] * by_judge
        judged = any(each.scorer == JUDGE for each in chosen.values())
        result = Agreement(len(labelled), len(pairs), "the judge" if judged else "the exact checks")
        if len(pairs) < LABELS_FOR_AGREEMENT:
            return result
        # Labels of different rubrics are no common scale, and pooling them would inflate kappa.
        common = len({_rubric(pair[1]).labels for pair in pairs}) == 1
        person, judge = (
            [verdict_name(score if common else replace(score, label="")) for score in side]
            for side in ([pair[3] for pair in pairs], [pair[4] for pair in pairs])
        )
        differing = tuple(
            self._disagreement(found, call_id, about, mine, theirs)
            for (call_id, about, _, mine, theirs), a, b in zip(pairs, person, judge, strict=True)
            if a != b
        )
        result = replace(result, agreed=len(pairs) - len(differing), disagreements=differing)
        counts = review.verdict_counts(self._db, found.id, list(chosen)) if sample else []
        names = {row: name for name, row in runs.setup_rows(self._db, found.id).items()}
        result = replace(result, corrected=corrected_rates(counts, sample, names))
        if figure := kappa(person, judge, [pair[2] for pair in pairs]):
            return replace(result, kappa=figure.value, low=figure.low, high=figure.high)
        return result

    def _sample(
        self, setup: int, rule_rows: list[int], done: int, limit: int
    ) -> Iterator[tuple[int, int]]:
        """Some are those that the judge passed over, since a break that it missed lies there."""
        came_up, passed_over = (
            deque(review.unlabelled(self._db, setup, rule_rows, limit, not_up=not_up))
            for not_up in (False, True)
        )
        for place in range(done, done + min(limit, len(came_up) + len(passed_over))):
            # At no steady beat, which would give the judge's answer away.
            other = int(digest(str(place))[:4], 16) % _ONE_IN == 0
            yield (passed_over if passed_over and (other or not came_up) else came_up).popleft()

    def _chosen(self, run: Run, rule: str | None) -> dict[int, Rule]:
        every = dict(rules.load(self._db, run.rules_version).by_row)
        if rule is None:
            return {row: each for row, each in every.items() if each.scorer == JUDGE} or every
        chosen = {row: each for row, each in every.items() if rule in (each.id, each.label)}
        if not chosen:
            raise HoldfastError(f"The run “{run.name}” has no rule “{rule}”.")
        return chosen

    def _find(self, run: str, call_id: int, rule_id: str) -> tuple[Run, Call, Rule, int]:
        found = runs.get(self._db, run)
        call = review.call(self._db, found, call_id)
        stored = rules.load(self._db, found.rules_version, call.key.thread.conversation)
        for row, rule in stored.by_row.items():
            if rule.id == rule_id and scores.history(self._db, call_id, row):
                return found, call, rule, row
        raise HoldfastError(f"Reply {call_id} has no score under a rule with the id “{rule_id}”.")

    def _append(
        self, run: Run, call: Call, row: int, by: Author, value: float | None, label: str, note: str
    ) -> None:
        if not call.outcome.answered:
            raise HoldfastError("The model gave no reply here, so there is nothing to assess.")
        # Counting only those cut-off replies that a person happened to look at would be biased.
        machine = scores.last_by_machine(self._db, [call.id], [row]).get((call.id, row))
        counted = machine is not None and machine.status is Status.SCORED
        waits = call.outcome.finish is Finish.CUT_OFF and not counted
        status = Status.CUT_OFF if waits else Status.SCORED
        status = Status.NOT_APPLICABLE if value is None else status
        score = Score(status, by, value, value, label, well_formed(note.strip()))
        scores.append(self._db, run.id, [(call.id, row, score)])

    def _case(self, run: Run, call_id: int, rule: Rule) -> ReviewCase:
        call = review.call(self._db, run, call_id)
        key = call.key
        stored = conversations.find(self._db, run.conversations_version, key.thread.conversation)
        conversation = stored.conversation
        setup = next(each for each in run.plan.setups if each.name == key.thread.setup)
        place = calls.ThreadRows(run.id, runs.setup_rows(self._db, run.id)[setup.name], stored.row)
        said = Transcript.of(
            conversation, setup, calls.of_thread(self._db, place, key.thread.repeat)
        )
        # The dataset's own system prompt: a setup's replacement would give the setup away.
        context = [(Message("system", conversation.system or ""), tuple[Step, ...]())]
        last, reply, steps = key.turn, call.outcome.text, call.outcome.steps
        if rule.scope.whole:
            last = max((at for at, each in enumerate(said.turns, 1) if each.reply), default=last)
            reply, steps = said.turns[last - 1].reply or "", said.turns[last - 1].steps
        for number, turn in enumerate(said.turns[:last], 1):
            context.append((Message("user", turn.user or ""), ()))
            if number < last or key.purpose == ASIDE:
                context.append((Message("assistant", turn.reply or ""), turn.steps))
        asides = conversation.turns[key.turn - 1].asides
        context += [(Message("user", each.text), ()) for each in asides if each.name == key.slot]
        context = [(message, taken) for message, taken in context if message.text or taken]
        shown, behind = tuple(each for each, _ in context), (*(s for _, s in context), steps)
        scope, question = describe_scope(rule.scope), _rubric(rule).question
        return ReviewCase(call_id, rule, scope, question, shown, reply, _choices(rule), behind)

    def _disagreement(
        self, run: Run, call_id: int, rule: Rule, person: Score, machine: Score
    ) -> Disagreement:
        call = review.call(self._db, run, call_id)
        thread = call.key.thread
        where = (thread.setup, thread.conversation, thread.repeat, call.key.turn)
        return Disagreement(call_id, rule, *where, call.outcome.text, person, machine)


def _rubric(rule: Rule) -> Rubric:
    with suppress(ValidationError):
        if rule.scorer == JUDGE:
            return Rubric.model_validate(rule.params)
    return Rubric()


def _choices(rule: Rule) -> tuple[LabelChoice, ...]:
    rubric = _rubric(rule)
    own = tuple(LabelChoice(each.name, each.value, each.meaning) for each in rubric.labels)
    answers = {each.value: f"The answer is {each.name}." for each in rubric.options}
    plain = (
        LabelChoice(name, value, answers[value] if rubric.question else "")
        for name, value in ((KEPT, 1.0), (BROKEN, 0.0))
    )
    return (*(own or plain), LabelChoice(DOES_NOT_APPLY, None, "The rule did not come up here."))


def _picked(rule: Rule, given: str) -> tuple[float | None, str]:
    """The value and the label of a choice, given by its name or as a table would spell it."""
    choices, key = _choices(rule), label_key(given)
    named = next((each for each in choices if label_key(each.name) == key), None)
    if named:
        return named.value, named.name if _rubric(rule).labels and named.value is not None else ""
    # Under a question of the rule's own, "yes" may mean broken.
    if key not in _SPELLINGS or (key in ("yes", "no") and _rubric(rule).question):
        names = listed([each.name for each in choices], "or")
        raise HoldfastError(f"The label must be {names}, not “{given}”.")
    return _SPELLINGS[key], ""
