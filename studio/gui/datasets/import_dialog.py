"""Importing: choose a source, check the preview, change any guess, and save."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from studio.core.language.text import counted
from studio.core.progress import Progress
from studio.core.rule import Rule
from studio.datasets.files.source import Pasted
from studio.datasets.layout import Layout, Misread, NoConversations, Unclear, UnmatchedReplies
from studio.datasets.paths import children
from studio.datasets.preview import ImportPreview
from studio.gui.datasets.entry_list import EntryList, entry_of
from studio.gui.datasets.field_picker import FieldPicker
from studio.gui.datasets.layout_form import LayoutForm
from studio.gui.datasets.notes_view import NotesView, tell_notes
from studio.gui.datasets.raw_rows import RawRows
from studio.gui.datasets.source_page import KINDS, SourcePage
from studio.gui.dialogs import Dialog, choose_file, with_progress
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, boxed, column, row, scrolling
from studio.gui.widgets.panels import Banner, Header
from studio.gui.widgets.text import Label
from studio.gui.widgets.transcript import TranscriptView

if TYPE_CHECKING:
    from studio.workspace import Workspace


class ImportDialog(Dialog):
    """Once accepted, `dataset_name` names what was saved, with the prompt and rules if given."""

    def __init__(
        self,
        workspace: "Workspace",
        parent: QWidget | None = None,
        *,
        file: Path | None = None,
        start: Literal["file", "paste"] = "file",
        prompt: str = "",
        rules: Sequence[Rule] | None = None,
        name: str = "",
    ) -> None:
        super().__init__(parent.window() if parent else None)
        self.dataset_name = ""
        self._datasets, self._prompt, self._rules, self._wanted = (
            workspace.datasets,
            prompt,
            rules,
            name,
        )
        self._source: Path | Pasted | None = None
        self._replies: Path | None = None
        self._layout: Layout | None = None
        self._preview: ImportPreview | None = None
        self._reading = Progress()
        self._loader = Loader(self)
        self._loader.busy.connect(
            lambda busy: self._header.subtitle.setText("Reading…") if busy else None
        )
        self._build()
        self.finished.connect(self._stop_reading)
        if file:
            self.take(file)
        else:
            self._start_over()
            if start == "paste":
                self._sources.text.setFocus()

    def _build(self) -> None:
        self.setWindowTitle("Import conversations")
        self.setAcceptDrops(True)
        self.resize(1080, 660)
        self._sources, self._form = SourcePage(), LayoutForm()
        choose = self._form.choose
        self._answers = {
            Button("Keep it as read", lambda: choose(as_is=True)): Misread,
            Button("Match by place", lambda: choose(unmatched="position")): UnmatchedReplies,
            Button("Leave them out", lambda: choose(unmatched="skip")): UnmatchedReplies,
        }
        self._header, self._problem = Header(""), Banner("", "warning", *self._answers)
        self._sources.given.connect(self.take)
        self._form.changed.connect(self._read)
        self._list, self._transcript = EntryList("Conversations found"), TranscriptView()
        self._list.chosen.connect(self._show)
        self._list.setFixedWidth(240)
        self._notes, self._name = NotesView(), QLineEdit()
        self._name.setAccessibleName("Name")
        self._name.setFixedWidth(240)
        self._import = Button("Import", self._save, kind="primary")
        self._name.returnPressed.connect(self._import.click)
        self._replies_button = Button(
            "Add replies…",
            self._choose_replies,
            kind="quiet",
            tooltip="Attach recorded replies from a second file.",
        )
        self._prompt_button = Button(
            "Add a prompt…",
            self._choose_prompt,
            kind="quiet",
            tooltip="A file with the system prompt, which also gives the rules.",
        )
        extras = (
            [self._replies_button] if self._prompt else [self._replies_button, self._prompt_button]
        )
        back = Button("Back", self._start_over)
        self._details = boxed(row(back, Space.S, Label("Name", "muted"), self._name, *extras))
        self._raw, self._views = RawRows(), QStackedWidget()
        self._views.addWidget(boxed(row(self._list, (self._transcript, 1), spacing=Space.M)))
        self._views.addWidget(self._raw)
        self._picker = FieldPicker()
        self._picker.picked.connect(self._form.choose_fields)
        self._views.addWidget(self._picker)
        self._pick = Button(
            "",
            lambda: self._show_fields(self._views.currentWidget() is not self._picker),
            tooltip="If it was misread, click the user's text and the reply in the file itself.",
        )
        guesses = boxed(column((scrolling(self._form), 1), self._pick))
        guesses.setFixedWidth(290)
        found = column(self._problem, (self._views, 1), self._notes)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._sources)
        self._pages.addWidget(boxed(row(guesses, (found, 1), spacing=Space.M)))
        buttons = row(self._details, STRETCH, Button("Cancel", self.reject), self._import)
        self.setLayout(
            column(self._header, (self._pages, 1), buttons, spacing=Space.M, margin=Space.XL)
        )

    def take(self, source: Path | Pasted) -> None:
        self._source, self._replies = source, None
        self._replies_button.setText("Add replies…")
        self._pages.setCurrentIndex(1)
        self._details.show()
        self._header.say(f"Import {source.name}", "Reading…")
        self._list.show_entries(())
        self._transcript.show_conversation(None)
        self._notes.show_notes(())
        self._problem.say("")
        self._pick.hide()
        self._read(None)

    def _stop_reading(self) -> None:
        self._loader.cancel()
        self._reading.cancel()

    def _start_over(self) -> None:
        self._stop_reading()
        self._pages.setCurrentIndex(0)
        self._details.hide()
        self._import.setEnabled(False)
        self._header.say("Import conversations")

    def _read(self, layout: Layout | None) -> None:
        """With None, start from what is remembered. After that the form holds every choice."""
        source, replies, datasets = self._source, self._replies, self._datasets
        if source is None:
            return
        self._layout = layout
        self._reading.cancel()
        progress = self._reading = Progress()
        self._import.setEnabled(False)

        def work() -> tuple[ImportPreview, str]:
            seen = datasets.importing.preview(
                source,
                layout=layout or Layout(),
                fresh=layout is not None,
                replies=replies,
                progress=progress,
            )
            return seen, datasets.unused_name(self._wanted or seen.title)

        self._loader.load(work, lambda found: self._previewed(*found))

    def _previewed(self, preview: ImportPreview, name: str) -> None:
        self._preview, found = preview, preview.conversations
        if not self._name.isModified():
            self._name.setText(name)
        self._form.show_preview(preview)
        self._problem.say(preview.problem)
        self._notes.show_notes(preview.notes)
        self._list.show_rows(len(found), lambda at: entry_of(found[at]))
        self._transcript.show_conversation(None)
        self._list.choose(0)
        self._raw.show_rows(preview.columns, preview.rows if preview.problem else ())
        for button, kind in self._answers.items():
            button.setVisible(isinstance(preview.question, kind))
        # The drop-downs can name a table's columns, but nothing inside them.
        nested = any(children(value) for each in preview.records for value in each.values())
        lost = isinstance(preview.question, NoConversations) and (nested or not preview.rows)
        self._show_fields(lost or isinstance(preview.question, Misread))
        turns = sum(len(each.turns) for each in found)
        size = f"{counted(len(found), 'conversation')}, {counted(turns, 'turn')}"
        line = f"{size}. Check that they look right." if preview.complete else f"The first {size}."
        self._header.subtitle.setText("Not ready to import yet." if preview.problem else line)
        self._import.setEnabled(not preview.problem)

    def _show_fields(self, wanted: bool) -> None:
        if (preview := self._preview) is None:
            return
        self._pick.setVisible(bool(preview.records))
        if wanted := wanted and bool(preview.records):
            self._picker.show_records(preview.records)
        raw = bool(preview.problem and preview.rows and not preview.conversations)
        self._views.setCurrentIndex(2 if wanted else int(raw))
        self._pick.setText("Show what was read" if wanted else "Choose the fields…")

    def _show(self, at: int) -> None:
        if self._preview and at >= 0:
            shown = self._preview.conversations[at]
            self._transcript.show_conversation(replace(shown, system=self._prompt or shown.system))

    async def _choose_replies(self) -> None:
        if self._replies:
            self._replies = None
        else:
            self._replies = await choose_file(self, "Attach recorded replies", KINDS)
        self._replies_button.setText("Remove the replies" if self._replies else "Add replies…")
        self._read(self._layout)

    async def _choose_prompt(self) -> None:
        if self._prompt:
            self._prompt = ""
        elif path := await choose_file(self, "Choose the system prompt"):
            self._prompt = await with_progress(
                self, "Reading", lambda _: self._datasets.importing.read_prompt(path)
            )
        self._prompt_button.setText("Remove the prompt" if self._prompt else "Add a prompt…")
        self._show(self._list.row())

    async def _save(self) -> None:
        source, seen, name = self._source, self._preview, self._name.text()
        if source is None or seen is None:
            return
        work = partial(
            self._datasets.import_file,
            source,
            name,
            prompt=self._prompt or None,
            rules=self._rules,
            replies=self._replies,
            layout=self._layout or Layout(),
            fresh=self._layout is not None,
        )
        self._import.setEnabled(False)
        try:
            made = await with_progress(self, "Importing", lambda progress: work(progress=progress))
        except Unclear as question:
            # It lay beyond the preview, so the form has yet to offer the answer.
            speakers = {**seen.speakers, **question.speakers}
            self._previewed(
                replace(seen, problem=str(question), question=question, speakers=speakers), name
            )
            return
        except BaseException:
            self._import.setEnabled(True)
            raise
        if news := [note for note in made.notes if note not in seen.notes]:
            await tell_notes(self, f"Imported “{made.dataset.name}”, with these notes", news)
        self.dataset_name = made.dataset.name
        self.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.take(Path(files[0]))
