"""The guesses behind an import, each as a drop-down that can be changed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QWidget

from studio.datasets.detection import format_titles
from studio.datasets.formats import chosen_fields
from studio.datasets.layout import ANY_OTHER, Layout, Side
from studio.datasets.preview import ImportPreview
from studio.gui.datasets.choice import ValuePicker
from studio.gui.theme import Space
from studio.gui.widgets.layout import clear, column, row
from studio.gui.widgets.text import ElidedLabel, Label

Options = Iterable[tuple[str, object]]
_SHAPES = (("A message", "messages"), ("A turn", "turns"), ("A conversation", "conversations"))
_SIDES = (
    ("The user", "user"),
    ("The assistant", "assistant"),
    ("System prompt", "system"),
    ("A tool", "tool"),
    ("Staff, not the bot", "staff"),
    ("Skip", "skip"),
)
_OPPOSITE: dict[Side, Side] = {"user": "assistant", "assistant": "user"}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows)",
    "mac_roman": "Western (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_SPEAKERS_SHOWN = 12
_OF_A_SHAPE = dict.fromkeys(("role_column", "text_column", "user_columns", "reply_columns"))


class _ColumnRow(QWidget):
    """Kept from one preview to the next, since making twenty lists anew stalls the window."""

    def __init__(self, parent: QWidget) -> None:
        # A list is styled anew each time that it or its row gets a parent.
        super().__init__(parent)
        self.picked: Callable[[Any], object] = lambda _: None
        self.choice = ValuePicker("", (), None, lambda value: self.picked(value), self)
        self.choice.setPlaceholderText("Choose…")
        self.label = ElidedLabel("", "muted")
        self.label.setFixedWidth(104)
        self.setLayout(row(self.label, (self.choice, 1)))


class LayoutForm(QWidget):
    changed = Signal(Layout)
    """The choices made so far. What they leave open is to be guessed again."""

    def __init__(self) -> None:
        super().__init__()
        self._body = column(spacing=Space.XS)
        self._body.setContentsMargins(0, 0, Space.S, 0)
        self.setLayout(self._body)
        self._chosen = Layout()
        self._choices: dict[str, ValuePicker] = {}
        self._rows: list[_ColumnRow] = []
        self._used = 0
        self._sides: dict[str, Side | None] = {}
        self._column_names: tuple[str, ...] = ()

    def show_preview(self, preview: ImportPreview) -> None:
        focused = QApplication.focusWidget()
        had_focus = focused.accessibleName() if focused and self.isAncestorOf(focused) else ""
        for each in self._rows:
            self._body.removeWidget(each)
        clear(self._body)
        self._chosen, self._choices, self._used = preview.chosen, {}, 0
        self._column_names = preview.columns
        if preview.layout.user_field:
            self._fields(preview.layout)
        elif preview.columns and preview.layout.format == "table":
            self._columns(preview)
        if preview.speakers and not preview.layout.user_field:
            self._speakers(preview)
        self._file(preview)
        self._body.addStretch(1)
        for spare in self._rows[self._used :]:
            spare.hide()
        if had_focus in self._choices:
            self._choices[had_focus].setFocus()

    def choose_fields(self, user: str, reply: str) -> None:
        """Two plain columns are chosen as the drop-downs would choose them."""
        chosen = self._chosen
        saved = Layout(None, chosen.encoding, chosen.separator, chosen.sheet, chosen.header_row)
        if {user, reply or user} <= set(self._column_names):
            columns = replace(saved, user_columns=(user,), reply_columns=(reply,) if reply else ())
            self.changed.emit(columns)
        else:
            self.changed.emit(replace(saved, user_field=user, reply_field=reply or None))

    def _fields(self, layout: Layout) -> None:
        self._section("Fields")
        for title, path in (("User", layout.user_field), ("Reply", layout.reply_field)):
            options = [(path or "None", path), ("Guess again", "")]
            self._row(title, options, path, self._keep_fields)

    def _keep_fields(self, path: str | None) -> None:
        if path == "":
            self.choose(user_field=None, reply_field=None)

    def _columns(self, preview: ImportPreview) -> None:
        layout = preview.layout
        named = [("None", ""), *((name, name) for name in preview.columns)]
        self._section("Columns")
        self._row(
            "Each row is",
            _SHAPES,
            layout.shape,
            lambda shape: self.choose(shape=shape, **_OF_A_SHAPE),
        )
        fields = [("Conversation id", "id_column")]
        if layout.shape == "messages":
            fields += [("Speaker", "role_column"), ("Message", "text_column")]
        for title, field in fields:
            self._field(title, named, layout, field)
        if layout.shape != "messages":
            wide = layout.shape == "conversations"
            for title, field in (("User", "user_columns"), ("Reply", "reply_columns")):
                now = getattr(layout, field) or ()
                for at, name in enumerate((*now, "") if wide or not now else now):
                    picked = partial(self._set_nth, field, now, at)
                    self._row(f"{title} {at + 1}" if wide else title, named, name, picked)
        if layout.shape != "conversations":
            self._field("Order by", named, layout, "order_column")
        self._field("System prompt", named, layout, "system_column")
        self._field("Group", named, layout, "group_column")

    def _speakers(self, preview: ImportPreview) -> None:
        self._section("Who is who")
        self._sides = dict(preview.speakers)
        unknown_first = sorted(preview.speakers.items(), key=lambda each: each[1] is not None)
        shown = dict(unknown_first[:_SPEAKERS_SHOWN])
        for speaker, side in preview.speakers.items():
            if speaker in shown:
                self._row(
                    speaker.strip() or "No name", _SIDES, side, partial(self._set_side, speaker)
                )
        others = preview.chosen.roles.get(ANY_OTHER)
        if others or sum(side is None for side in shown.values()) > 1:
            self._row("Anyone else", _SIDES, others, partial(self._set_side, ANY_OTHER))

    def _file(self, preview: ImportPreview) -> None:
        layout = preview.layout
        self._section("File")
        titles = [
            (title, name)
            for name, title in format_titles().items()
            if name != chosen_fields.NAME or layout.user_field
        ]
        self._field("Format", titles, layout, "format")
        if len(preview.message_keys) > 1:
            self._field(
                "Messages", [(key, key) for key in preview.message_keys], layout, "messages_key"
            )
        if len(preview.sheets) > 1:
            sheets = [("All with chats", None), *((name, name) for name in preview.sheets)]
            self._row(
                "Sheet",
                sheets,
                preview.chosen.sheet,
                lambda name: self.changed.emit(Layout(sheet=name)),
            )
        for title, field, known in (
            ("Encoding", "encoding", _ENCODINGS),
            ("Separator", "separator", _SEPARATORS),
        ):
            if now := getattr(layout, field):
                self._field(
                    title,
                    [(text, key) for key, text in ({now: now} | known).items()],
                    layout,
                    field,
                )
        if layout.header_row is not None:
            rows = [
                ("None", 0),
                *((f"Row {n}", n) for n in range(1, max(51, layout.header_row + 1))),
            ]
            self._field("Header", rows, layout, "header_row")

    def _section(self, title: str) -> None:
        if self._used:
            self._body.addSpacing(Space.S)
        self._body.addWidget(Label(title, "strong"))
        self._body.addSpacing(Space.XS)

    def _field(self, title: str, options: Options, layout: Layout, field: str) -> None:
        self._row(
            title, options, getattr(layout, field), lambda value: self.choose(**{field: value})
        )

    def _row(
        self, title: str, options: Options, value: object, picked: Callable[[Any], object]
    ) -> None:
        if self._used == len(self._rows):
            self._rows.append(_ColumnRow(self))
        line = self._rows[self._used]
        self._used += 1
        line.picked, self._choices[title] = picked, line.choice
        line.label.setText(title)
        line.choice.setAccessibleName(title)
        line.choice.offer(options, value)
        self._body.addWidget(line)
        line.show()

    def _set_nth(self, field: str, now: tuple[str, ...], at: int, name: str) -> None:
        self.choose(**{field: tuple(filter(None, (*now[:at], name, *now[at + 1 :])))})

    def _set_side(self, speaker: str, side: Any) -> None:
        roles = {**self._chosen.roles, speaker: side}
        others = [each for each in self._sides if each != speaker]
        # Of two speakers, naming one names the other, unless that is known already.
        paired = speaker in self._sides and len(others) == 1 and side in _OPPOSITE
        if paired and self._sides[others[0]] is None:
            roles[others[0]] = _OPPOSITE[side]
        self.choose(roles=roles)

    def choose(self, **choices: Any) -> None:
        chosen = self._chosen
        # Another header or separator gives other columns, so earlier choices of them lapse.
        if choices.keys() & {"header_row", "separator", "format"}:
            chosen = Layout(
                None, chosen.encoding, chosen.separator, chosen.sheet, roles=chosen.roles
            )
        self.changed.emit(replace(chosen, **choices))
