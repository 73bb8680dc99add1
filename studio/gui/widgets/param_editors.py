"""An editor for each kind of value in a JSON schema.

An editor hands on what was typed even when it is wrong: the model behind the schema says why.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from studio.gui.theme import Space
from studio.gui.widgets.controls import TextBox
from studio.gui.widgets.layout import boxed, column
from studio.gui.widgets.text import literal

Schema = Mapping[str, Any]
Notify = Callable[[], None]


@dataclass(frozen=True, slots=True)
class Editor:
    widget: QWidget
    read: Callable[[], Any]
    """None where it is left blank."""
    short: bool = False
    """Whether two fit side by side."""


def resolved(schema: Schema, definitions: Schema) -> dict[str, Any]:
    """Without its reference and its "or null", which leaves the mark `optional`."""
    plain = dict(schema)
    others = [each for each in plain.get("anyOf", ()) if each.get("type") != "null"]
    if len(others) == 1:
        del plain["anyOf"]
        plain = {**others[0], **plain, "optional": True}
    if "$ref" in plain:
        target = definitions.get(plain.pop("$ref").rpartition("/")[2], {})
        plain = {**{key: value for key, value in target.items() if key != "title"}, **plain}
    if "const" in plain:
        plain["enum"] = [plain["const"]]
    return plain


def editor(schema: Schema, items: Schema, value: Any, changed: Notify) -> Editor:
    """`items` is the schema of an array's members."""
    kind = schema.get("type")
    if "enum" in schema:
        return _choice(schema, value, changed)
    if kind == "boolean" and not schema.get("optional"):
        box = QCheckBox(literal(schema["title"]))
        box.setChecked(bool(value))
        box.toggled.connect(lambda _: changed())
        return Editor(box, box.isChecked)
    if kind in ("integer", "number"):
        return _number(schema, value, changed)
    if kind == "string" and isinstance(value, str | None):
        return _text(schema, value or "", changed)
    if kind == "array" and isinstance(value, list | None):
        if "enum" in items:
            return _ticks({**schema, **items}, value or [], changed)
        one_line_each = all(isinstance(each, str) and "\n" not in each for each in value or ())
        if items.get("type") == "string" and one_line_each:
            return _lines(value or [], changed)
    area = _area("" if value is None else json.dumps(value, ensure_ascii=False), 3, changed)
    area.setPlaceholderText("As JSON")
    return Editor(area, lambda: _from_json(area.toPlainText()))


def _options(schema: Schema) -> list[tuple[str, Any]]:
    values = schema["enum"]
    labels = schema.get("labels", ())
    if len(labels) != len(values):
        spaced = [str(value).replace("_", " ") for value in values]
        labels = [text[:1].upper() + text[1:] for text in spaced]
    return list(zip(map(str, labels), values, strict=True))


def _choice(schema: Schema, value: Any, changed: Notify) -> Editor:
    options = [("Not set", None)] * bool(schema.get("optional")) + _options(schema)
    if all(value != each for _, each in options):
        options.insert(0, ("Choose…" if value is None else str(value), value))
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems([label for label, _ in options])
    box.setCurrentIndex([each for _, each in options].index(value))
    box.currentIndexChanged.connect(lambda _: changed())
    return Editor(box, lambda: options[box.currentIndex()][1])


def _ticks(schema: Schema, chosen: list[Any], changed: Notify) -> Editor:
    boxes = [(QCheckBox(literal(label)), value) for label, value in _options(schema)]
    for box, value in boxes:
        box.setChecked(value in chosen)
        box.toggled.connect(lambda _: changed())
    widget = boxed(column(*(box for box, _ in boxes), spacing=Space.XS))
    return Editor(widget, lambda: [value for box, value in boxes if box.isChecked()])


def _number(schema: Schema, value: Any, changed: Notify) -> Editor:
    line = _line("" if value is None else str(value), changed)
    if schema.get("default") is not None and not schema.get("optional"):
        line.setPlaceholderText(str(schema["default"]))
    elif "minimum" in schema and "maximum" in schema:
        line.setPlaceholderText(f"{schema['minimum']} to {schema['maximum']}")
    elif schema.get("optional"):
        line.setPlaceholderText("Not set")

    def read() -> object:
        text = line.text().strip()
        try:
            number = float(text) if "." in text or schema["type"] == "number" else int(text)
            return number if math.isfinite(number) else text
        except (ValueError, OverflowError):
            return text or None

    return Editor(line, read, short=True)


def _text(schema: Schema, value: str, changed: Notify) -> Editor:
    blank = None if schema.get("optional") else ""
    if schema.get("multiline") or "\n" in value or len(value) > 500:
        area = _area(value, 3, changed)
        return Editor(area, lambda: area.toPlainText() or blank)
    line = _line(value, changed)
    return Editor(line, lambda: line.text() or blank)


def _lines(values: list[str], changed: Notify) -> Editor:
    area = _area("\n".join(values), min(max(len(values), 2), 6), changed)
    area.setPlaceholderText("One on each line")
    return Editor(area, lambda: list(filter(None, map(str.strip, area.toPlainText().split("\n")))))


def _line(text: str, changed: Notify) -> QLineEdit:
    line = QLineEdit(text)
    line.textChanged.connect(lambda _: changed())
    return line


def _area(text: str, lines: int, changed: Notify) -> TextBox:
    area = TextBox()
    area.setPlainText(text)
    area.setFixedHeight(lines * area.fontMetrics().lineSpacing() + Space.XL)
    area.textChanged.connect(changed)
    return area


def _from_json(text: str) -> object:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text.strip() or None
