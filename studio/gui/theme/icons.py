"""Icons from the Phosphor set that change colour with the theme."""

from functools import cache
from typing import NamedTuple, cast

from PySide6.QtGui import QColor, QIcon

from studio.core.system.paths import shipped
from studio.gui.theme.appearance import appearance, colors


class _Ink(NamedTuple):
    """qtawesome reads (colour, alpha) at each paint, so changing it in place recolours icons."""

    color: QColor
    alpha: int = 255

    def __repr__(self) -> str:
        # qtawesome keys its cache on this, and two tokens may for now be the same colour.
        return str(id(self))


@cache
def _ink(token: str) -> _Ink:
    color = QColor(getattr(colors(), token))
    appearance().changed.connect(lambda: color.setRgb(QColor(getattr(colors(), token)).rgb()))
    return _Ink(color)


def icon(name: str, color: str = "muted", checked: str = "accent_text") -> QIcon:
    """`name` is Phosphor's, such as "play". `color` and `checked` are fields of Colors."""
    import qtawesome

    usual, on, off = _ink(color), _ink(checked), _ink("faint")
    made = qtawesome.icon(
        f"ph.{name}",
        color=usual,
        color_active=usual,
        color_on=on,
        color_on_active=on,
        color_disabled=off,
    )
    return cast(QIcon, made)


def app_icon() -> QIcon:
    return QIcon(str(shipped("resources") / "icon.svg"))
