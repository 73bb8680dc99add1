"""The Share dialog: a format, how much of the text, and what will then leave."""

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QLineEdit, QRadioButton, QWidget

from studio.core.errors import HoldfastError
from studio.core.run import Wording
from studio.gui.context import Screen, WindowContext
from studio.gui.dialogs import (
    PromptDialog,
    ask,
    choose_save_path,
    explain,
    fitting_height,
    with_progress,
)
from studio.gui.results.showing import Showing
from studio.gui.sharing.handover import hand_to_desktop
from studio.gui.sharing.saving import save_as
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, ElidedComboBox, named
from studio.gui.widgets.layout import STRETCH, Item, boxed, clear, column, row, scrolling
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import Glyph, Label
from studio.sharing.formats import FORMATS, ExportFormat
from studio.sharing.outgoing import Terms
from studio.sharing.preview import ExportPreview

if TYPE_CHECKING:
    from studio.workspace import Workspace

_WORDINGS = {
    Wording.MASKED: "Mask secrets and personal details",
    Wording.WHOLE: "Include all of it",
    Wording.OMITTED: "Leave it out",
}
_READABLE = (".html", ".pdf", ".xlsx", ".csv")


class ShareDialog(PromptDialog):
    def __init__(
        self,
        workspace: "Workspace",
        parent: QWidget,
        runs: tuple[str, ...],
        others: list[str],
        pair: tuple[str, str] | None = None,
    ) -> None:
        """`others` may be chosen in place of `runs`, of which `pair` are being compared."""
        self._workspace, self._pair = workspace, pair
        self._choices = [runs, *((name,) for name in others if (name,) != runs)]
        self._run = named(ElidedComboBox(), "Run")
        self._run.addItems([" + ".join(each) for each in self._choices])
        self._formats, self._wordings = QButtonGroup(), QButtonGroup()
        self._secrets = named(QLineEdit(), "Also mask")
        self._secrets.setPlaceholderText("More words to mask, comma-separated")
        self._sender = named(QLineEdit(), "Your name")
        self._sender.setPlaceholderText("Your name, to sign it and your labels (optional)")
        self._note = named(QLineEdit(), "Your note")
        self._note.setPlaceholderText("A note for the top of the report (optional)")
        self._summary = column()
        self._tags: dict[str, QCheckBox] = {}
        self._tag_list = column(spacing=6)
        self.text_chosen = False
        """Until someone chooses, each format has its usual treatment of the text."""
        self.personal: tuple[str, ...] = ()
        formats = (
            row(_radio(self._formats, each.title), STRETCH, Label(each.purpose, "caption"))
            for each in FORMATS
        )
        choices = boxed(
            column(
                *(self._run, Space.XS, Label("Format", "strong")),
                *formats,
                *(Space.XS, Label("The conversations' text", "strong")),
                *(_radio(self._wordings, text) for text in _WORDINGS.values()),
                *(self._secrets, STRETCH, self._note, self._sender),
            )
        )
        choices.setFixedWidth(350)
        summary = Card(scrolling(column(self._summary, self._tag_list, STRETCH)))
        summary.setFixedSize(400, fitting_height(parent, 470))
        body = row(choices, summary, spacing=Space.XL)
        super().__init__(parent, "Share a result", body, accept="Save…")
        self._formats.setParent(self)
        self._wordings.setParent(self)
        self._loader = Loader(self)
        self._typing = QTimer(self, singleShot=True, interval=300)
        self._typing.timeout.connect(self._look)
        self._secrets.textChanged.connect(self._typed)
        self._formats.idToggled.connect(self._follow_format)
        self._wordings.idClicked.connect(self._chose_text)
        self._run.activated.connect(self._forget_tags)
        for changed in (self._run.activated, self._formats.idToggled, self._wordings.idToggled):
            changed.connect(lambda *_: self._look())
        self._loader.busy.connect(self._waiting)
        self._look()

    @property
    def runs(self) -> tuple[str, ...]:
        return self._choices[self._run.currentIndex()]

    @property
    def format(self) -> ExportFormat:
        return FORMATS[self._formats.checkedId()]

    @property
    def terms(self) -> Terms:
        wording = list(_WORDINGS)[self._wordings.checkedId()]
        words = self._secrets.text().split(",") if wording is not Wording.WHOLE else ()
        tags = tuple(tag for tag, box in self._tags.items() if box.isChecked())
        secrets = tuple(each.strip() for each in words)
        pair = None if self._run.currentIndex() else self._pair
        return Terms(wording, secrets, self._sender.text(), tags, self._note.text(), pair)

    def _chose_text(self) -> None:
        self.text_chosen = True

    def _follow_format(self) -> None:
        if not self.text_chosen:
            self._wordings.button(list(_WORDINGS).index(self.format.usual_text)).setChecked(True)

    def _forget_tags(self) -> None:
        self._tags = {}
        clear(self._tag_list)

    def _offer_tags(self, tags: tuple[str, ...]) -> None:
        if tags and not self._tags:
            self._tag_list.addSpacing(Space.XS)
            self._tag_list.addWidget(Label("Tick a personal tag to send it too", "heading"))
            for tag in tags:
                box = self._tags[tag] = QCheckBox(tag[:40].replace("&", "&&"))
                box.toggled.connect(self._look)
                self._tag_list.addWidget(box)

    def _typed(self) -> None:
        self._chose_text()
        self.accept_button.setEnabled(False)
        self._typing.start()

    def _look(self) -> None:
        # Nothing is saved on the strength of a summary of other choices.
        self.accept_button.setEnabled(False)
        self._secrets.setEnabled(self.terms.text is not Wording.WHOLE)
        self._note.setEnabled(self.format.holds in ("conversations", "figures"))
        work = partial(self._workspace.sharing.preview, self.runs, self.format.suffix, self.terms)
        self._loader.load(work, self._show, lambda error: self._say(explain(error)[0]))

    def _waiting(self, busy: bool) -> None:
        if busy:
            self._say("Looking at what would leave…")

    def _say(self, text: str) -> None:
        clear(self._summary)
        self._summary.addWidget(Label(text, "muted", wrap=True))

    def _show(self, found: ExportPreview) -> None:
        self.personal = found.personal
        self._offer_tags(found.tags)
        items: list[Item] = [
            Label("What will leave", "heading"),
            *(_line("arrow-up-right", "accent_text", text) for text in found.leaves),
            *(Space.XS, Label("What stays here", "heading")),
            *(_line("lock-simple", "good", text) for text in found.stays),
        ]
        if found.excerpt:
            quoted = Label(found.excerpt, "muted", wrap=True)
            items += [Space.XS, Label("A reply as it will leave", "heading"), quoted]
        clear(self._summary)
        self._summary.addLayout(column(*items, spacing=6))
        self.accept_button.setEnabled(not self._typing.isActive())


async def _ask_about_details(parent: QWidget, kinds: tuple[str, ...]) -> Wording | None:
    text = (
        f"Holdfast found these in the text: {', '.join(kinds)}. Masking them changes no figure, "
        "but whoever receives a masked result cannot score or run it again."
    )
    said, chosen = Label(text, "muted", wrap=True), Wording.MASKED
    question = PromptDialog(
        parent, "This file would hold personal details", said, accept="Mask them"
    )

    def include() -> None:
        nonlocal chosen
        chosen = Wording.WHOLE
        question.accept()

    question.button_row.insertWidget(2, Button("Include them", include))
    return chosen if await ask(question) else None


def _radio(group: QButtonGroup, text: str) -> QRadioButton:
    button = QRadioButton(text)
    group.addButton(button, len(group.buttons()))
    button.setChecked(len(group.buttons()) == 1)
    return button


def _line(icon: str, ink: str, text: str) -> Item:
    return row(column(Glyph(icon, ink, 16), STRETCH), (Label(text, wrap=True), 1))


async def share(context: WindowContext, parent: QWidget, runs: tuple[str, ...] = ()) -> None:
    """With no runs, it offers those on show, or else the newest."""
    workspace = context.workspace
    every = await with_progress(parent, "Reading", lambda _: [r.name for r in workspace.runs.all()])
    if not every:
        context.toast("There is no result to share yet.")
        return
    showing = _on_show(parent, every)
    runs = runs or showing.runs
    pair = showing.pair if runs == showing.runs else None
    dialog = ShareDialog(workspace, parent, runs, every, pair)
    if not await ask(dialog):
        return
    runs, kind, terms = dialog.runs, dialog.format, dialog.terms
    if dialog.personal and not dialog.text_chosen:
        if not (wording := await _ask_about_details(parent, dialog.personal)):
            return
        terms = replace(terms, text=wording)
    name = re.sub(r'[\\/:*?"<>|]', "-", runs[0])[:80] + kind.suffix
    path = await choose_save_path(parent, "Save", name, f"{kind.title} (*{kind.suffix})")
    if path is None:
        return
    if path.suffix.lower() != kind.suffix:
        # Another suffix would name another format, which lets go of other things than were shown.
        raise HoldfastError(f"The name of this file must end in {kind.suffix}. Nothing was saved.")
    done = await save_as(parent, path, partial(workspace.sharing.export, runs, path, terms))
    if done.notes:
        notes = Label(" ".join(done.notes), "muted", wrap=True)
        await ask(PromptDialog(parent, f"Saved {path.name}", notes, reject=""))
    opens = kind.suffix in _READABLE
    action = "Open" if opens else "Show the folder"
    context.toast(
        f"Saved {path.name}.", action, partial(hand_to_desktop, path if opens else path.parent)
    )


def _on_show(parent: QWidget, every: list[str]) -> Showing:
    screens = (each for each in parent.window().findChildren(Screen) if each.isVisible())
    for place in filter(None, (screen.place() for screen in screens)):
        alone = Showing((getattr(place, "run", ""),))
        showing = place.state if isinstance(place.state, Showing) else alone
        if showing.runs and {*showing.runs} <= {*every}:
            return showing
    return Showing((every[0],))
