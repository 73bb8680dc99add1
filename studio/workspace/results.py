"""`Workspace.results`: charts, findings, comparisons, and the conversations behind them."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from studio.analysis import findings
from studio.analysis.charts import axes, evidence, offers, query
from studio.analysis.charts.chart import Chart
from studio.analysis.charts.evidence import Evidence, Exhibit
from studio.analysis.charts.offers import Offers
from studio.analysis.comparing import comparison
from studio.analysis.comparing.comparison import Comparison
from studio.analysis.findings.contract import Finding
from studio.analysis.gate import Gate, Ruling, drops, levels, must_never
from studio.analysis.summary import RunVerdict, Summary, Tone, summarise
from studio.analysis.tables import texts
from studio.analysis.tables.merging import merge
from studio.analysis.tables.selection import narrow, select
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.progress import Progress
from studio.core.results.table import ScoreTable
from studio.core.results.view import BY_TURN, Filter, View
from studio.core.run import Run, State
from studio.core.run_views import about_of
from studio.core.score import Score
from studio.store.arrays.columns import stamp
from studio.store.arrays.score_table import TableReader
from studio.store.content import conversations
from studio.store.execution import calls, runs, views
from studio.store.execution.views import ListedView
from studio.store.verdicts import scores
from studio.workspace.services import Services

RunNames = str | Sequence[str]

_RUNS_KEPT = 4
_EXCERPT = 160
_RULES_QUOTED = 200
_FINDINGS_IN_A_VERDICT = 3


def _drawing(view: View) -> View:
    """Without what leaves its points as they are."""
    return replace(view, title="", description="", findings=(), overlays=())


def _leading(found: Sequence[Finding]) -> tuple[str, Tone]:
    """A finding is about one setup, so the first goes with its like for the others."""
    alike = [each for each in found if each.kind == found[0].kind][:_FINDINGS_IN_A_VERDICT]
    tones = {each.tone for each in alike}
    return " ".join(each.text for each in alike), tones.pop() if len(tones) == 1 else "neutral"


class ResultsApi:
    """Each method takes a run's name, or several. docs/reference/results.md explains a View."""

    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._lock = threading.Lock()
        self._readers: dict[int, TableReader] = {}
        self._outlines = lru_cache(_RUNS_KEPT)(self._read_outlines)
        self._informed = WeakKeyDictionary[ScoreTable, ScoreTable]()
        self._joined = lru_cache(2)(self._join)
        self._offers = lru_cache(1)(offers.offers)
        self._verdicts: dict[int, tuple[object, RunVerdict | None]] = {}

    def chart(self, run: RunNames, view: View = BY_TURN, progress: Progress | None = None) -> Chart:
        return query.chart(self.table(run, view, progress), view)

    def summary(
        self, run: RunNames, view: View = BY_TURN, progress: Progress | None = None
    ) -> Summary:
        """A verdict in one sentence, and how often each rule broke, the worst first."""
        found = summarise(self.table(run, view, progress), view)
        rules = list(found.rules)
        for at, rule in enumerate(rules[:_RULES_QUOTED]):
            if example := (worst := rule.worst).example:
                quoted = replace(worst, example=self._quoting([example])[0])
                setups = tuple(quoted if each is worst else each for each in rule.setups)
                rules[at] = replace(rule, setups=setups)
        return replace(found, rules=tuple(rules))

    def verdict(self, run: str) -> RunVerdict | None:
        """In a sentence, for a list of runs. None where nothing has been scored."""
        [found] = self._runs(run)
        state = found, stamp(self._db, found.id)
        if (known := self._verdicts.get(found.id)) is None or known[0] != state:
            known = self._verdicts[found.id] = state, self._verdict(found)
        return known[1]

    def _verdict(self, run: Run) -> RunVerdict | None:
        if not len((table := self.table(run.name)).scores.call):
            return None
        # A study has findings of its own, and a verdict that pools its rules could mislead.
        if run.about.views and (found := self.findings(run.name)):
            text, tone = _leading(found)
        else:
            summary = summarise(table)
            text, tone = summary.verdict, summary.tone
        if run.state is State.FINISHED:
            return RunVerdict(text, tone)
        return RunVerdict(f"So far: {text}", "neutral" if tone == "good" else tone)

    def findings(
        self, run: RunNames, view: View = BY_TURN, progress: Progress | None = None
    ) -> tuple[Finding, ...]:
        """The most important first. A view that asks for no further ones gets the dataset's."""
        own = (name for each in self._runs(run)[0].about.views for name in each.findings)
        view = replace(view, findings=view.findings or tuple(dict.fromkeys(own)))
        return findings.find(self.table(run, view, progress), view)

    def compare(
        self,
        run: RunNames,
        before: str,
        after: str,
        view: View | None = None,
        progress: Progress | None = None,
    ) -> Comparison:
        """Two setups, by their names in a chart, under the view or the dataset's headline."""
        view = view or about_of(self._runs(run)).headline
        return comparison.compare(self.table(run, view, progress), before, after, view)

    def evidence(
        self, run: RunNames, view: View = BY_TURN, filters: Sequence[Filter] = (), limit: int = 200
    ) -> Evidence:
        """The conversations behind a view, or behind the `filters` of a Point or a Finding."""
        found = evidence.evidence(narrow(select(self.table(run, view), view), filters), limit)
        return replace(found, exhibits=self._quoting(found.exhibits))

    def check(self, run: str, gate: Gate) -> tuple[Ruling, ...]:
        """Hold a run to a threshold, or to an earlier run. It passes if every ruling does."""
        view = gate.view(about_of(self._runs(run)))
        table = self.table(run, view)
        rulings = (*must_never(table, gate), *levels(table, gate, view))
        if gate.baseline is None:
            return rulings
        if gate.baseline == run:
            raise HoldfastError("A run cannot be its own baseline.")
        baseline, found = self._runs([gate.baseline, run])
        return (*rulings, *drops(self.table([gate.baseline, run], view), found, baseline, view))

    def check_filters(self, run: RunNames, filters: Sequence[Filter]) -> None:
        """Refuse a filter on a value that these runs do not have, which is likely a slip."""
        for each in filters:
            view = View(x=each.axis)
            table = self.table(run, view)
            known = axes.find(table, each.axis).code(select(table, view)).labels
            for value in each.values:
                if value not in known:
                    raise names.unknown(value, f"value of {each.axis}", known)

    def offers(self, run: RunNames, progress: Progress | None = None) -> Offers:
        """The setups, axes and filter values that these runs have."""
        return self._offers(self.table(run, progress=progress))

    def views(self, run: RunNames, progress: Progress | None = None) -> tuple[ListedView, ...]:
        """The first run's dataset's views, then the usual ones that suit, then the saved ones."""
        found = self._runs(run)
        first, about = found[0], about_of(found)
        saved = views.of_run(self._db, first.id)
        titles = {each.view.title for each in saved}
        listed = []
        # The usual charts pool every rule, and a dataset has a headline because that misleads.
        usual = () if about.headline.headline else self.offers(run, progress).views
        own = offers.of_dataset(about.views)
        drawn = {_drawing(view) for view in own}
        for view in (*own, *(v for v in usual if _drawing(v) not in drawn)):
            if not view.title or view.title not in titles:
                titles.add(view.title)
                listed.append(ListedView(view))
        return (*listed, *saved)

    def save_view(self, run: RunNames, view: View) -> View:
        """Keep it with the first run, in place of any saved view with the same title."""
        first, *others = self._runs(run)
        view = replace(view, title=names.checked(view.title, "view"), headline=False)
        self.chart(run, view)
        views.save(self._db, first.id, view, [each.uid for each in others])
        return view

    def delete_view(self, run: str, title: str) -> None:
        run_id = runs.get(self._db, run).id
        if not views.delete(self._db, run_id, title):
            saved = [each.view.title for each in views.of_run(self._db, run_id)]
            raise names.unknown(title, "saved view", saved)

    def table(
        self, run: RunNames, view: View = BY_TURN, progress: Progress | None = None
    ) -> ScoreTable:
        """The effective scores as columns, with whatever the view needs. Do not change them."""
        found = self._runs(run)
        with self._lock:
            mine = {each.id: self._readers.get(each.id) or TableReader(self._db) for each in found}
            others = [each for each in self._readers.items() if each[0] not in mine]
            self._readers = dict(others[-_RUNS_KEPT:]) | mine
        tables = tuple(mine[each.id].read(each, progress or Progress()) for each in found)
        versions = tuple(each.conversations_version for each in found)
        used = {view.x, view.series, *(each.axis for each in view.filters)}
        by_context = not used.isdisjoint(("context", "axis:context"))
        if by_context or len(set(versions)) > 1:
            return self._joined(tables, versions)
        return tables[0] if len(tables) == 1 else self._joined(tables, ())

    def _runs(self, run: RunNames) -> list[Run]:
        wanted = [run] if isinstance(run, str) else list(dict.fromkeys(run))
        if not wanted:
            raise HoldfastError("Name a run to show the results of.")
        return [runs.get(self._db, name) for name in wanted]

    def _join(self, tables: tuple[ScoreTable, ...], versions: tuple[str, ...]) -> ScoreTable:
        if versions:
            tables = tuple(map(self._inform, tables, versions))
        return merge(tables)

    def _inform(self, table: ScoreTable, version: str) -> ScoreTable:
        """Once for each table, since a finished run may be joined to a live one many times."""
        if (found := self._informed.get(table)) is None:
            found = self._informed[table] = texts.informed(table, self._outlines(version))
        return found

    def _read_outlines(self, version: str) -> dict[str, texts.Outline]:
        return texts.outlines(each.conversation for each in conversations.read(self._db, version))

    def _quoting(self, exhibits: Sequence[Exhibit]) -> tuple[Exhibit, ...]:
        verdicts = scores.effective(self._db, [each.call for each in exhibits])
        return tuple(
            self._quoted(
                each, [s for at, _, s in verdicts.get(each.call, ()) if at == each.position]
            )
            for each in exhibits
        )

    def _quoted(self, exhibit: Exhibit, verdicts: list[Score]) -> Exhibit:
        call = calls.get(self._db, exhibit.call)
        if call is None or not verdicts:
            return exhibit
        text, [score] = call.outcome.text, verdicts
        start = max(score.spans[0][0] - 30, 0) if score.spans else 0
        if start:
            # Not mid-word, where the script has spaces.
            start = max(text.find(" ", start, score.spans[0][0]) + 1, start)
        words = " ".join(text[start : start + _EXCERPT].split())
        words = "…" * (start > 0) + words + "…" * (len(text) > start + _EXCERPT)
        return replace(exhibit, reason=score.reason or call.outcome.cause, excerpt=words)
