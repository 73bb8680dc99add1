"""The Replay screen: which conversation, turn and rule are on show."""

import asyncio
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QStackedLayout

from studio.core.call import Thread
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.dialogs import explain
from studio.gui.replay.branching import WhatIfControl
from studio.gui.replay.grid import RuleKey, VerdictGrid
from studio.gui.replay.inspector import Focus, Inspector
from studio.gui.replay.pane import Pane
from studio.gui.replay.picker import Picker
from studio.gui.replay.scene import Scene, Wanted, digest, read
from studio.gui.replay.transport import Transport
from studio.gui.tasks import Loader, spawn
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import boxed, column, row
from studio.gui.widgets.panels import Banner, Card, Divider, EmptyState, Header

_FIRST_BREAK, _LAST_BREAK = 0, -1


class ReplayScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.scene: Scene | None = None
        self._wanted = Wanted()
        self._due: tuple[int, str] | None = (_FIRST_BREAK, "")
        """The turn and rule to go to once the scene has been read."""
        self._side = 0
        self._rule: RuleKey | None = None
        self._loader = Loader(self)

        self._branching = WhatIfControl(context, self)
        self.panes = (Pane(), Pane(*self._branching.buttons), Pane())
        self.grid, self.inspector = VerdictGrid(), Inspector(context)
        self._picker = Picker()
        raw = QCheckBox("Raw text")
        self.transport = Transport(raw)
        self._held_back = Banner(tone="neutral")
        self._bar = self._branching.bar
        self._what_if = Button("What if…", self._ask_what_if, kind="primary", icon="git-branch")
        results = Button("Results", self._to_results, icon="chart-line")
        self._together = Button("", self._toggle_together, icon="columns")
        self._header = Header("Replay", "", self._together, results, self._what_if)

        self._card = Card((self.grid, 3), Divider(), (self.inspector, 2), margin=Space.M)
        self._card.setFixedWidth(400)
        talk = column(self._held_back, self._bar, (row(*((pane, 1) for pane in self.panes)), 1))
        middle = row((talk, 1), self._card, spacing=Space.XS)
        page = column(self._header, self._picker, (middle, 1), self.transport, spacing=Space.M)
        page.setContentsMargins(Space.XL, Space.XL, Space.XL, Space.M)
        self._page = boxed(page)
        self._latest = Button("Open the latest run", lambda: self._load(Wanted()))
        start = Button("Start a run", lambda: context.go(places.NewRun()), kind="primary")
        self._empty = EmptyState("film-strip", "", "", self._latest, start)
        self._waiting = EmptyState("film-strip", "", "")
        self._stack = QStackedLayout(self)
        for widget in (self._waiting, self._empty, self._page):
            self._stack.addWidget(widget)

        self._picker.chosen.connect(self._choose)
        self.transport.turn_changed.connect(self._go_to)
        self.transport.break_wanted.connect(lambda back: spawn(self, self._seek_break(back)))
        self.grid.picked.connect(self._pick)
        self._branching.began.connect(self._load)
        self._branching.busy.connect(self._show_branching)
        self._branching.deleted.connect(self._choose)
        self._bar.streamed.connect(self._stream)
        self._loader.busy.connect(self._show_busy)
        for side, pane in enumerate(self.panes):
            raw.toggled.connect(pane.transcript.set_raw)
            pane.transcript.turn_clicked.connect(partial(self._touch, side))

    def visit(self, place: places.Place) -> None:
        if isinstance(place.state, Wanted) and isinstance(place, places.Replay):
            self._load(place.state, place.turn, place.rule)
        elif isinstance(place, places.Replay) and place.run:
            thread = Thread(place.setup, place.conversation, place.repeat)
            beside = replace(thread, setup=place.beside) if place.beside else None
            self._load(Wanted(place.run, thread, beside), place.turn, place.rule)
        elif self.scene is None:
            self._load(Wanted())
        else:
            self.refresh()

    def refresh(self) -> None:
        self._loader.reload()

    def place(self) -> places.Place | None:
        if self.scene is None:
            return None
        at, rule = self._wanted.thread, self._rule[0] if self._rule else ""
        where = (self._wanted.run, at.setup, at.conversation, at.repeat)
        return places.Replay(*where, self.transport.turn, rule, state=self._wanted)

    def _load(self, wanted: Wanted, turn: int = _FIRST_BREAK, rule: str = "") -> None:
        self._wanted, self._due = wanted, (turn, rule)
        self._loader.load(
            lambda: read(self.workspace, self._wanted, self.scene), self._show, self._show_failure
        )

    def _choose(self, wanted: Wanted) -> None:
        self.transport.pause()
        was = self._wanted
        same = (wanted.run, wanted.thread.conversation) == (was.run, was.thread.conversation)
        self._load(wanted, self.transport.turn if same else _FIRST_BREAK)

    def _show_busy(self, busy: bool) -> None:
        self._header.title.setText("Replay · loading…" if busy else "Replay")
        self._waiting.say("Loading…" if busy else "")

    def _show_failure(self, error: Exception) -> None:
        self._show_nothing("This conversation cannot be shown", explain(error)[0], latest=True)

    def _show_nothing(self, title: str, text: str, *, latest: bool) -> None:
        self.scene = None
        self._empty.say(title, text)
        self._latest.setVisible(latest)
        self._stack.setCurrentWidget(self._empty)

    def _show(self, scene: Scene | None) -> None:
        if scene is None:
            text = "Once a run has replies, step through them here and see where each rule broke."
            self._show_nothing("Nothing to replay yet", text, latest=False)
            return
        if scene == self.scene and self._due is None:
            return
        self.scene, self._wanted = scene, scene.wanted
        self._stack.setCurrentWidget(self._page)
        self._picker.show_scene(scene)
        self._held_back.say(scene.sides[0].held_back)
        self._what_if.setHidden(bool(scene.sides[0].held_back))
        for side, pane in enumerate(self.panes):
            pane.setVisible(side < len(scene.sides))
        together = bool(scene.wanted.together)
        self._card.setHidden(together)
        self._together.setVisible(scene.group > 0)
        self._together.setText("One, with verdicts" if together else f"All {scene.group} together")
        self._branching.show_scene(scene)
        self._show_sides()
        self.grid.fill(scene.sides)
        self.transport.set_turns(self.grid.table.turns, self._breaks())
        due, self._due = self._due, None
        if due is None:
            self._inspect()
        else:
            self._side = int(scene.sides[-1].branch is not None)
            if together:
                self._side = [side.thread for side in scene.sides].index(scene.wanted.thread)
            self._arrive(*due)

    def _toggle_together(self) -> None:
        assert self.scene is not None
        # What is on show, since `_wanted` may still be loading and have other sides.
        wanted = self.scene.wanted
        thread = self.scene.sides[self._side].thread if wanted.together else wanted.thread
        self._load(Wanted(wanted.run, thread, None, not wanted.together), self.transport.turn)

    def _show_sides(self) -> None:
        assert self.scene is not None
        for side, played in enumerate(self.scene.sides):
            shown = self.scene.digests[side]
            if played.branch and played.branch == self._bar.branch:
                shown = digest(played, self._bar.texts, brief=bool(self.scene.wanted.together))
            self.panes[side].show_playback(played, self.scene.title(side), shown)

    def _breaks(self) -> list[int]:
        digests = self.scene.digests if self.scene else ()
        return sorted({turn for each in digests for turn in each.breaks})

    def _arrive(self, turn: int, rule: str) -> None:
        assert self.scene is not None
        main, breaks = self.scene.sides[0], self._breaks()
        if self.scene.wanted.together:
            # The longest is the one in which there is a turn to go to.
            main = max(self.scene.sides, key=lambda side: len(side.turns))
            breaks = main.breaks or breaks
        named = [each for each in main.rules if rule in (each.id, each.label)]
        broke = [t.number for t in main.turns if any(each in t.broken for each in named)]
        if turn <= 0:
            start = len(main.turns) if main.setup.history.only_last else 1
            turn = (broke or breaks or [start])[turn]
        here = main.turns[min(turn, len(main.turns)) - 1].broken
        first = next((each for each in named if each in here), named[0] if named else None)
        self._rule = (first.id, first.text) if first else None
        self._go_to(turn, keep_rule=first is not None)

    def _go_to(self, turn: int, *, keep_rule: bool = False, scroll: bool = True) -> None:
        """Unless the rule is to be kept, a rule that broke in this turn comes forward."""
        assert self.scene is not None
        self.transport.set_turn(turn)
        turn, sides = self.transport.turn, self.scene.sides
        order = sorted(range(len(sides)), key=lambda side: side != self._side)
        broken = [
            (side, (rule.id, rule.text))
            for side in (order if scroll else order[:1])
            for played in sides[side].turns[turn - 1 : turn]
            for rule in played.broken
        ]
        if broken and not keep_rule and (self._side, self._rule) not in broken:
            self._side, self._rule = broken[0]
        for side, pane in enumerate(self.panes[: len(sides)]):
            pane.transcript.set_current_turn(turn)
            if scroll or side != self._side:
                pane.transcript.scroll_to_turn(turn)
        self._inspect()

    def _touch(self, side: int, turn: int) -> None:
        self.transport.pause()
        self._side = side
        self._go_to(turn, scroll=False)

    def _pick(self, side: int, rule_row: int, turn: int) -> None:
        self.transport.pause()
        self._side, self._rule = side, self.grid.table.rules[rule_row]
        self._go_to(turn, keep_rule=True)

    def _inspect(self) -> None:
        assert self.scene is not None
        table, turn, sides = self.grid.table, self.transport.turn, self.scene.sides
        side = self._side = min(self._side, len(sides) - 1)
        if turn > len(sides[side].turns):
            side = self._side = max(range(len(sides)), key=lambda at: len(sides[at].turns))
        first = table.rules[0] if table.rules else None
        self._rule = table.row_of.get(self._rule, first) if self._rule else first
        self.grid.setVisible(self._rule is not None)
        cell = None
        if self._rule is not None:
            self.grid.mark(side, table.rules.index(self._rule), turn)
            cell = table.sides[side].get((self._rule, turn))
        focus = Focus(sides[side], sides[side].turns[turn - 1], cell)
        self.inspector.show_focus(focus, self.scene.title(side))

    async def _seek_break(self, backwards: bool) -> None:
        now, wanted = self.transport.turn, self._wanted
        near = [turn for turn in self._breaks() if (turn < now if backwards else turn > now)]
        if near:
            self._go_to(near[-1 if backwards else 0])
            return
        start = wanted.thread
        if self.scene and wanted.together and wanted == self.scene.wanted:
            start = self.scene.sides[0 if backwards else -1].thread
        find = partial(self.workspace.replay.next_broken, wanted.run, start)
        found = await asyncio.to_thread(find, backwards=backwards)
        if found is None:
            self.context.toast(f"No rule broke {'before' if backwards else 'after'} this point.")
        elif wanted == self._wanted:
            moved = wanted.moved(replace(wanted.thread, conversation=found))
            self._load(moved, _LAST_BREAK if backwards else _FIRST_BREAK)

    def _to_results(self) -> None:
        self.context.go(places.Results(self._wanted.run))

    async def _ask_what_if(self) -> None:
        assert self.scene is not None
        self.transport.pause()
        sides = self.scene.sides
        played = sides[0] if sides[self._side].branch else sides[self._side]
        await self._branching.start(played, self.transport.turn)

    def _show_branching(self, busy: bool) -> None:
        self._what_if.setEnabled(not busy)
        if not busy:
            rule = self._rule[0] if self._rule else ""
            self._load(self._wanted, *(self._due or (self.transport.turn, rule)))

    def _stream(self) -> None:
        if self.scene and self.scene.sides[-1].branch == self._bar.branch:
            transcript = self.panes[1].transcript
            bar = transcript.verticalScrollBar()
            following = bar.value() == bar.maximum()
            self._show_sides()
            if following:
                transcript.scroll_to_end()
