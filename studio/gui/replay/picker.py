"""Choosing the run, the conversation, the setup and what goes beside it."""

from dataclasses import replace

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QListView, QWidget

from studio.gui.replay.scene import Scene, Wanted
from studio.gui.theme import Space
from studio.gui.widgets.controls import ElidedComboBox, IconButton
from studio.gui.widgets.layout import boxed, column, row
from studio.gui.widgets.text import Label, tip


class _Choice(ElidedComboBox):
    """Stays quick with a hundred thousand entries."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._names: list[str] = []
        self._list = QStringListModel(self)
        self.setModel(self._list)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setMaxVisibleItems(16)
        view = QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched)
        self.setView(view)

    def offer(self, names: list[str], current: int) -> None:
        if names is not self._names and names != self._names:
            self._names = names
            self._list.setStringList(names)
            widest = max(map(self.fontMetrics().horizontalAdvance, names[:200]))
            self.view().setMinimumWidth(min(widest + 48, 560))
        self.setToolTip(tip(names[current]))
        # Only on a change, or a live run would keep wiping what is being typed.
        if current != self.currentIndex():
            self.setCurrentIndex(current)
            if edit := self.lineEdit():
                edit.setCursorPosition(0)


class Picker(QWidget):
    chosen = Signal(Wanted)

    def __init__(self) -> None:
        super().__init__()
        self._scene: Scene | None = None
        self._run, self._setup = _Choice("Run"), _Choice("Model")
        self._repeat, self._beside = _Choice("Repeat"), _Choice("Side by side with")
        self._chat = _Choice("Conversation")
        self._chat.setEditable(True)
        self._chat.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        if search := self._chat.completer():
            search.setFilterMode(Qt.MatchFlag.MatchContains)
            search.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self._earlier = IconButton("caret-up", "Previous conversation", lambda: self._step(-1))
        self._later = IconButton("caret-down", "Next conversation", lambda: self._step(1))
        for button in (self._earlier, self._later):
            button.setFixedSize(30, 30)
        self._count = Label("Conversation", "overline")
        self._repeats = _titled(self._repeat)
        steps = row((self._chat, 1), self._earlier, self._later, spacing=2)
        chat = column(self._count, steps, spacing=2)
        self.setLayout(
            row(
                *((_titled(self._run), 3), (chat, 4), (_titled(self._setup), 3)),
                *((self._repeats, 1), (_titled(self._beside), 3)),
                spacing=Space.M,
            )
        )
        self._run.textActivated.connect(lambda name: self.chosen.emit(Wanted(name)))
        for box in (self._chat, self._setup, self._repeat):
            box.activated.connect(self._move)
        self._beside.activated.connect(self._put_beside)

    def show_scene(self, scene: Scene) -> None:
        self._scene = scene
        run, thread, beside = scene.sides[0].run, scene.wanted.thread, scene.wanted.beside
        setups = [setup.name for setup in run.plan.setups]
        at, total = scene.conversations.index(thread.conversation), len(scene.conversations)
        self._run.offer(scene.runs, scene.runs.index(run.name))
        self._chat.offer(scene.conversations, at)
        self._setup.offer(setups, setups.index(thread.setup))
        self._repeat.offer([str(n + 1) for n in range(run.plan.repeats)], thread.repeat - 1)
        alone = "Its whole group" if scene.wanted.together else "Nothing"
        self._beside.offer([alone, *scene.others.values()], [None, *scene.others].index(beside))
        self._beside.setEnabled(bool(scene.others))
        self._repeats.setVisible(run.plan.repeats > 1)
        self._count.setText(f"Conversation {at + 1:,} of {total:,}")
        self._earlier.setEnabled(at > 0)
        self._later.setEnabled(at + 1 < total)

    def _step(self, by: int) -> None:
        at, scene = self._chat.currentIndex() + by, self._scene
        if scene and scene.wanted.together:
            shown = {side.thread.conversation for side in scene.sides}
            while 0 <= at < len(scene.conversations) and scene.conversations[at] in shown:
                at += by
        self._chat.setCurrentIndex(min(max(at, 0), self._chat.count() - 1))
        self._move()

    def _move(self) -> None:
        if self._scene:
            thread = replace(
                self._scene.wanted.thread,
                conversation=self._scene.conversations[self._chat.currentIndex()],
                setup=self._setup.currentText(),
                repeat=self._repeat.currentIndex() + 1,
            )
            self.chosen.emit(self._scene.wanted.moved(thread))

    def _put_beside(self, index: int) -> None:
        if self._scene and (index or not self._scene.wanted.together):
            beside = [None, *self._scene.others][index]
            self.chosen.emit(replace(self._scene.wanted, beside=beside, together=False))


def _titled(box: QComboBox) -> QWidget:
    return boxed(column(Label(box.accessibleName(), "overline"), box, spacing=2))
