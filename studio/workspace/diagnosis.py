"""`Workspace.diagnosis`: why a rule broke, by further questions and by attention."""

from collections.abc import Sequence
from dataclasses import replace

from studio.analysis.charts.chart import Chart
from studio.core.call import REPLY, Thread
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.language.text import counted
from studio.core.model import Model, Setup
from studio.core.progress import Progress
from studio.core.results.attention import Attention
from studio.core.run import Run
from studio.diagnosis import cases, charts
from studio.diagnosis.asking import Asking
from studio.diagnosis.cases import DiagnosisCase
from studio.diagnosis.examination import Examination
from studio.diagnosis.recall import locate
from studio.diagnosis.report import SAMPLE, Probing, Report
from studio.engines.registry import abilities, require_any_prompt
from studio.running.blocking import run_blocking
from studio.store.execution import runs
from studio.store.verdicts import checks
from studio.store.verdicts.checks import ScoredCheck
from studio.workspace.replay import ReplayApi
from studio.workspace.services import Services

_USUAL = Probing()
_THOROUGH = Probing(leave_one_out=True)


class DiagnosisApi:
    """With `ask=False` no model is contacted: the Report has what is stored, and the price of the
    rest. Answers are stored as they come, so a diagnosis that was stopped carries on."""

    def __init__(self, services: Services, replay: ReplayApi) -> None:
        self._services = services
        self._db = services.db
        self._replay = replay

    def of_break(
        self,
        run: str,
        thread: Thread,
        turn: int | None = None,
        rule: str = "",
        probing: Probing = _THOROUGH,
        *,
        ask: bool = True,
        progress: Progress | None = None,
    ) -> Report:
        """By default, the first rule that broke in the first turn where one did."""
        found, case = self._case(run, thread, turn, rule)
        if not case.broken:
            raise HoldfastError(
                f"“{case.rule.text}” did not break in turn {case.turn} of "
                f"“{case.conversation.id}”, so there is nothing to diagnose."
            )
        return self._report(found, [case], 1, probing, ask, progress or Progress())

    def of_run(
        self,
        run: str,
        probing: Probing = _USUAL,
        *,
        setup: str = "",
        limit: int = SAMPLE,
        ask: bool = True,
        progress: Progress | None = None,
    ) -> Report:
        """A random sample of at most `limit` breaks of each setup, or of the one named."""
        found, progress = self._run(run), progress or Progress()
        rows, breaks = runs.setup_rows(self._db, found.id), 0
        sample: list[DiagnosisCase] = []
        for each in _setups(found, setup):
            progress.report("Finding the breaks")
            broken = checks.of_setup(self._db, rows[each.name], only_broken=True)
            breaks += len(broken)
            sample += (cases.load(self._db, found, each, c) for c in cases.drawn(broken, limit))
        return self._report(found, sample, breaks, probing, ask, progress)

    def attention(
        self,
        run: str,
        thread: Thread,
        turn: int | None = None,
        rule: str = "",
        *,
        model: Model | None = None,
        progress: Progress | None = None,
    ) -> Attention:
        """Of one reply. `model` reads it in place of the setup's own, and must run on torch."""
        from studio.diagnosis.attending import attend

        found, case = self._case(run, thread, turn, rule)
        reader, seen = _reader(found, case.setup, model), list[Attention]()
        sessions = self._services.sessions([reader], progress)
        work = attend(sessions, reader, [case], lambda _, each: seen.append(each))
        if faults := run_blocking(work):
            raise faults[0]
        return replace(seen[0], notes=_notes([case.setup], model))

    def attention_by_turn(
        self,
        run: str,
        *,
        setup: str = "",
        limit: int = SAMPLE,
        model: Model | None = None,
        progress: Progress | None = None,
    ) -> Chart:
        """The share on the rule's wording, for at most `limit` checks: half kept, half broken."""
        from studio.diagnosis.attending import attend

        found = self._run(run)
        chosen = _setups(found, setup)[0]
        reader = _reader(found, chosen, model)
        row = runs.setup_rows(self._db, found.id)[chosen.name]
        every = checks.of_setup(self._db, row, only_broken=False)
        if not every:
            raise HoldfastError(
                f"No reply of “{chosen.name}” is scored, so none can be called kept or broken. "
                "Name a conversation to see the attention of one reply."
            )
        halves = ([each for each in every if each.broken == broken] for broken in (False, True))
        drawn = sorted(each for half in halves for each in cases.drawn(half, (limit + 1) // 2))
        loaded = [cases.load(self._db, found, chosen, each) for each in drawn]
        told = [case for case in loaded if locate(case.rule.text, case.shown())]
        if not told:
            raise HoldfastError(
                "No scored rule was found, word for word or nearly, in what the model was sent."
            )
        samples: list[charts.Sample] = []

        def take(case: DiagnosisCase, seen: Attention) -> None:
            series, share = charts.BROKEN if case.broken else charts.KEPT, seen.share_of(seen.rule)
            samples.append(charts.Sample(series, case.turn, case.conversation.group, share))

        faults = run_blocking(
            attend(self._services.sessions([reader], progress), reader, told, take)
        )
        notes = list(_notes([chosen], model))
        if len(samples) < len(loaded):
            why = [str(each) for each in faults[:1]]
            why += ["The rule's wording was not in what was sent."] * (len(told) < len(loaded))
            notes += [f"{counted(len(loaded) - len(samples), 'check')} left out.", *why]
        return charts.attention_by_turn(samples, notes)

    def _run(self, name: str) -> Run:
        run = runs.get(self._db, name)
        run.check_whole()
        return run

    def _case(
        self, run: str, thread: Thread, turn: int | None, rule: str
    ) -> tuple[Run, DiagnosisCase]:
        found = self._run(run)
        if thread.branch:
            raise HoldfastError("Only the run's own replies can be diagnosed, not a what-if's.")
        played = self._replay.playback(run, thread.conversation, thread.setup, thread.repeat)
        chat = played.conversation.id
        if rule and not any(rule in (each.id, each.label) for each in played.rules):
            raise names.unknown(rule, "rule", [each.id for each in played.rules])
        scored = [
            ScoredCheck(chat, thread.repeat, call.key.turn, own.id, score.broken)
            for each in played.turns
            if turn in (None, each.number)
            for call, own, score in each.verdicts
            if call.key.purpose == REPLY and score.value is not None
            if rule in ("", own.id, own.label)
        ]
        if not scored:
            where = f"“{chat}”" if turn is None else f"Turn {turn} of “{chat}”"
            raise HoldfastError(
                f"{where} has no reply scored under {'that' if rule else 'any'} rule."
            )
        check = next((each for each in scored if each.broken), scored[0])
        return found, cases.load(self._db, found, played.setup, check)

    def _report(
        self,
        run: Run,
        sample: Sequence[DiagnosisCase],
        breaks: int,
        probing: Probing,
        ask: bool,
        progress: Progress,
    ) -> Report:
        setups = list({case.setup.name: case.setup for case in sample}.values())
        judge = probing.judge or run.plan.judge
        if ask and run.foreign and not probing.judge:
            judge = None
        services, models = self._services, [probing.model, probing.judge]

        def examine(total: int) -> Report:
            sessions = services.sessions(models, progress, run, probing.spend_cap)
            asking = Asking(sessions, run.plan.concurrency, total)
            found = run_blocking(Examination(asking, services.grader, probing, judge).of(sample))
            notes = _notes(setups, probing.model)
            return Report(tuple(found), breaks, asking.to_ask, asking.asked, notes)

        stored = examine(0)
        if not ask or not stored.to_ask.calls:
            return stored
        for setup in setups:
            require_any_prompt(
                _model(run, setup, probing.model), "be asked anything", "to stand in"
            )
        with runs.held_for_diagnosis(self._db, run):
            return examine(stored.to_ask.calls)


def _setups(run: Run, name: str) -> list[Setup]:
    found = [setup for setup in run.plan.setups if name in ("", setup.name)]
    if not found:
        raise names.unknown(name, "setup", [setup.name for setup in run.plan.setups])
    return found


def _model(run: Run, setup: Setup, stand_in: Model | None) -> Model:
    if run.foreign and stand_in is None:
        raise HoldfastError(
            f"“{run.name}” came in a bundle, and its model is its sender's choice. "
            "Choose a model of your own for the diagnosis."
        )
    return stand_in or setup.model


def _reader(run: Run, setup: Setup, stand_in: Model | None) -> Model:
    model = _model(run, setup, stand_in)
    if not abilities(model).attention:
        raise HoldfastError(
            f"Attention can be read only from a Hugging Face model on the torch engine, which "
            f"“{model.name}” is not. Choose one to read the reply."
        )
    return model


def _notes(setups: Sequence[Setup], stand_in: Model | None) -> tuple[str, ...]:
    notes = []
    if stand_in and any(setup.model != stand_in for setup in setups):
        notes.append(f"This describes {stand_in.name}, standing in for the model that replied.")
    if any(setup.strategy != "plain" for setup in setups):
        notes.append("This uses the plain conversation, without the strategy's extra steps.")
    return tuple(notes)
