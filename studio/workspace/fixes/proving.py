"""Testing a candidate once on held-back conversations, and adopting it as the next version."""

from dataclasses import dataclass, replace

from studio.analysis.summary import RunVerdict, Tone
from studio.core.errors import HoldfastError
from studio.core.language.text import counted
from studio.core.progress import Progress
from studio.core.prompt import PromptVersion, SystemPrompt
from studio.core.run import Plan, Run, State
from studio.core.strategy import Strategy
from studio.improving import proof, split
from studio.improving.proof import FixVerdict, Ruled
from studio.improving.saying_less import says_less
from studio.improving.split import SplitGroup
from studio.prompts.revision import RuleProposal, passages_of
from studio.running import strategies
from studio.running.estimate import Estimate
from studio.scoring.judge.cost import BYTES_PER_TOKEN
from studio.store import proofs
from studio.store.content import prompts
from studio.store.execution import runs
from studio.workspace.fixes.cases import FixCase, FixCases
from studio.workspace.prompts.rerunning import automatic_cap
from studio.workspace.prompts.versions import tidied

MOST_HELD_BACK = 200
"""Groups in one proof unless more are asked for. Any others stay unseen for the next."""
_FEWEST = 6
"""With fewer groups, not even a gain in every one is clear."""
_FIXED = "With the fix"
_TONES: dict[Ruled, Tone] = {"better": "good", "unproven": "caution", "worse": "bad"}
_REMEDIES = ("reminder", "step-by-step", "verify-retry")


class AlreadyUsed(HoldfastError):
    """Every held-back conversation has tested a fix before."""


@dataclass(frozen=True, slots=True)
class Proof:
    run: Run
    text: str
    strategy: str
    """Set where a way of answering was tested, and not a wording."""
    found: FixVerdict
    caution: str
    """What an earlier try means for this one."""


@dataclass(frozen=True, slots=True)
class Remedy:
    strategy: Strategy
    cost: str
    """Beside answering plainly, in words."""


class Proving(FixCases):
    def estimate_proof(self, case: FixCase) -> tuple[int, Estimate]:
        """How many conversations it would take, and what that comes to."""
        dataset, groups = self._held_back(case, MOST_HELD_BACK, reuse=True)
        plan = replace(case.plan, setups=(case.current, case.setup(_FIXED)))
        return len(split.ids_of(groups)), self._estimate(dataset, plan, groups)

    def remedies(self, case: FixCase) -> list[Remedy]:
        """The strategies that may help with no change to the prompt."""
        offered = [strategies.named(n) for n in _REMEDIES if n != case.plan.setups[0].strategy]
        setups = (case.current, *(case.setup(s.name, strategy=s.name) for s in offered))
        plan = replace(case.plan, setups=setups, judge=None)
        plain, *shares = self._runs.estimate(case.dataset, plan).shares
        found = []
        for strategy, share in zip(offered, shares, strict=False):
            calls = share.calls / max(plain.calls, 1)
            tokens = [each.prompt_tokens + each.completion_tokens for each in (plain, share)]
            if strategy.name == "reminder":
                tokens[1] += share.calls * sum(len(r.text) for r in case.rules) // BYTES_PER_TOKEN
            most = "Up to " if share.fewest_calls < share.calls else "About "
            cost = f"{most}{tokens[1] / max(tokens[0], 1):.1f} times the text to pay for"
            found.append(
                Remedy(strategy, cost + f", in {calls:.0f} requests" * (calls > 1.5) + ".")
            )
        return found

    def prove(
        self,
        case: FixCase,
        text: str | None = None,
        strategy: str = "",
        *,
        reuse: bool = False,
        most: int = MOST_HELD_BACK,
        spend_cap: float | None = None,
        progress: Progress | None = None,
    ) -> Proof:
        """Have both prompts answer the held-back conversations, under the original rules.

        Asking again about the same candidate resumes its proof, or gives its verdict again.
        Raises AlreadyUsed for another candidate, unless there are new conversations or `reuse`.
        """
        text = case.text if text is None else tidied(text)
        if faults := self.faults(case, text):
            raise HoldfastError(f"That cannot be tested as a fix. {' '.join(faults)}")
        if self._prompts.get(case.prompt.name).current.number != case.prompt.current.number:
            raise HoldfastError(f"“{case.prompt.name}” has a newer version now. Run that first.")
        if most < 1:
            raise HoldfastError(f"A test needs at least one conversation, not {most}.")
        title = strategies.named(strategy).title if strategy else _FIXED
        plan = replace(case.plan, setups=(case.current, case.setup(title, text, strategy)))
        run = self._earlier(case, plan)
        if run is None or (run.state is State.FINISHED and self._has_unused(case)):
            dataset, groups = self._held_back(case, most, reuse=reuse)
            cap = spend_cap or automatic_cap(self._estimate(dataset, plan, groups))
            run = self._create(case, dataset, replace(plan, spend_cap=cap), groups, "testing a fix")
            with self._db.transaction():
                rule = case.rule.id if case.rule else ""
                proofs.add(self._db, case.prompt, run.id, rule, (each.hash for each in groups))
        elif run.state is not State.FINISHED and (more := spend_cap or run.plan.spend_cap):
            cap = self._runs.tally(run.name).spend + more
            run = self._runs.extend(run.name, replace(run.plan, spend_cap=cap))
        if run.state is not State.FINISHED:
            self._finish(run, progress)
        return self.proof(run.name)

    def proof(self, run: str) -> Proof:
        """From the scores as they stand, so a verdict that a person overrides is counted."""
        found = self._runs.get(run)
        tested, of = proofs.of_run(self._db, found.id), prompts.of_run(self._db, found.id)
        if not (tested and of) or len(found.plan.setups) != 2:
            raise HoldfastError(f"“{run}” is not the test of a fix.")
        if found.state is not State.FINISHED:
            raise HoldfastError(f"“{run}” has not finished. Resume it first.")
        (rule_id, attempt, reused), (before, after) = tested, found.plan.setups
        label = next((r.label for r in self._runs.rules(run).shared if r.id == rule_id), "")
        replies = self._replies(found)
        less = says_less(replies[before.name], replies[after.name])
        verdict = proof.judged(self._results.table(run), label, attempt, less)
        caution = f"This was try {attempt}, so it had a higher bar to clear." * (attempt > 1)
        caution += " Its conversations had tested another fix before." * reused
        text = after.system or of[0].version(of[1]).text
        return Proof(
            found, text, after.strategy * (after.strategy != before.strategy), verdict, caution
        )

    def verdict(self, run: str) -> RunVerdict | None:
        """As `results.verdict`, but for the test of a fix it is whether the fix helped."""
        found, usual = self._runs.get(run), self._results.verdict(run)
        is_proof = proofs.of_run(self._db, found.id) and prompts.of_run(self._db, found.id)
        if not (
            usual and is_proof and found.state is State.FINISHED and len(found.plan.setups) == 2
        ):
            return usual
        # The usual one is the same object for as long as no score has changed.
        if (known := self._verdicts.get(found.id)) is None or known[0] is not usual:
            ruled = self.proof(run).found
            known = usual, RunVerdict(ruled.sentence, _TONES[ruled.verdict])
            self._verdicts[found.id] = known
        return known[1]

    def last_tested(self, case: FixCase) -> tuple[str, Proof | None]:
        """The wording last tested for this rule of this version, and its proof if that finished."""
        for run in self._proofs_of(case):
            if text := run.plan.setups[-1].system:
                return text, self.proof(run.name) if run.state is State.FINISHED else None
        return "", None

    def new_rules(self, case: FixCase, text: str) -> list[str]:
        """What a fix says that no rule checks yet."""
        proposed = self._prompts.proposals(case.prompt.name, text)
        return [each.after.text for each in proposed if each.after and not each.before]

    def adopt(
        self, run: str, note: str = "", progress: Progress | None = None, *, new_rules: bool = True
    ) -> PromptVersion:
        """Make the wording that this run tested the next version, with its verdict in the note."""
        tested, of = self.proof(run), prompts.of_run(self._db, self._runs.get(run).id)
        assert of is not None
        prompt, number = of
        if tested.text == prompt.version(number).text:
            raise HoldfastError("That test changed no wording, so there is nothing to adopt.")
        if number != prompt.current.number:
            raise HoldfastError(
                f"That fix was for version {number}, and “{prompt.name}” is at version "
                f"{prompt.current.number} now."
            )
        note = f"{note.strip()} {tested.found.sentence}".strip()
        accepted = [e for e in self._cited_anew(prompt, tested.text) if e.before or new_rules]
        return self._prompts.save(prompt.name, tested.text, note, accepted, progress)

    def _cited_anew(self, prompt: SystemPrompt, text: str) -> list[RuleProposal]:
        """The rules stay as they were proven, but follow their passages. New ones are added."""
        proposed = self._prompts.proposals(prompt.name, text)
        rules = self._prompts.rules(prompt.name)
        still = passages_of(text, rules)
        kept = [
            RuleProposal(each.before, replace(each.before, cites=each.after.cites))
            for each in proposed
            if each.before and each.after and not still[each.id]
        ]
        return kept + [each for each in proposed if each.before is None]

    def _proofs_of(self, case: FixCase) -> list[Run]:
        """The newest first."""
        ids = proofs.of_current(self._db, case.prompt, case.rule.id if case.rule else "")
        return [run for run in runs.every(self._db) if run.id in ids and len(run.plan.setups) == 2]

    def _earlier(self, case: FixCase, plan: Plan) -> Run | None:
        def gist(of: Plan) -> list[object]:
            return [(s.model.source, s.model.base_urls, s.system, s.strategy) for s in of.setups]

        return next((r for r in self._proofs_of(case) if gist(r.plan) == gist(plan)), None)

    def _has_unused(self, case: FixCase) -> bool:
        return any(len(unused) >= _FEWEST for _, unused, _ in self._pools(case))

    def _pools(self, case: FixCase) -> list[tuple[str, list[SplitGroup], list[SplitGroup]]]:
        """For each dataset with this prompt, its held-back groups: the unused, and the used."""
        prompt, found = self._prompts.get(case.prompt.name), []
        shown, uses = proofs.shown(self._db, prompt.id), proofs.uses(self._db, prompt.id)
        for name, number in prompt.datasets.items():
            same = prompt.version(number).text == case.text and name != prompt.regressions
            if same and self._datasets.rules(name).shared == case.rules:
                every = split.groups_of(self._datasets.conversations(name))
                held = [each for each in every if each.hash not in shown]
                used = [each for each in held if each.hash in uses]
                found.append((name, [each for each in held if each.hash not in uses], used))
        return found

    def _held_back(self, case: FixCase, most: int, *, reuse: bool) -> tuple[str, list[SplitGroup]]:
        pools = [pool for pool in self._pools(case) if pool[1] or pool[2]]
        if not pools:
            raise HoldfastError(
                f"“{case.prompt.name}” has no conversations left to test on. Add some."
            )
        dataset, unused, used = max(pools, key=lambda pool: (len(pool[1]), len(pool[2])))
        if len(unused) >= _FEWEST or not used:
            return dataset, unused[:most]
        if not reuse:
            size = counted(len(split.ids_of(used)), "held-back conversation")
            raise AlreadyUsed(
                f"The {size} tested a fix already, and trying fixes until one passes would prove "
                "nothing. Add new conversations, or use these again with a higher bar to clear."
            )
        return dataset, [*unused, *used][:most]
