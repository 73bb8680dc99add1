"""Which theme is on, and dressing the application in it."""

from dataclasses import asdict
from functools import cache
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from studio.core.colors import DARK, LIGHT, Colors
from studio.core.system.paths import shipped
from studio.gui.theme.tokens import Type

Mode = Literal["system", "light", "dark"]
_AT_A_TIME = 60


class Appearance(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode: Mode = "system"
        self.colors = LIGHT
        self._dressed = False
        self._stale: list[QWidget] = []
        self._in_sight = 0
        """How many of the stale, which come first."""
        self._held: set[QWidget] = set()
        self._later = QTimer(self, singleShot=True, interval=1)
        self._later.timeout.connect(self._restyle)

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        hints = QApplication.styleHints()
        # This takes the title bar and the native dialogs along.
        schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        hints.setColorScheme(schemes.get(mode, Qt.ColorScheme.Unknown))
        self._dress()

    def _dress(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.mode == "system" else self.mode == "dark"
        if self._dressed and dark == self.colors.dark:
            return
        if not self._dressed:
            self._dressed = True
            app.setStyle("Fusion")
            app.setFont(_body_font(app.font()))
            app.styleHints().colorSchemeChanged.connect(self._dress)
        self.colors = DARK if dark else LIGHT
        app.setPalette(_palette(self.colors))
        # Qt restyles each widget that it remembers once for every ancestor, which takes most of a
        # second. So it is made to forget them, and they are done a few in each turn of the loop.
        app.style().unpolish(app)
        app.setStyleSheet(_stylesheet(self.colors))
        styled = Qt.WidgetAttribute.WA_WState_Polished
        widgets = [each for each in app.allWidgets() if each.testAttribute(styled)]
        self._stale = sorted(widgets, key=lambda each: not each.isVisible())
        self._in_sight = sum(each.isVisible() for each in widgets)
        # No window is painted half in one theme and half in the other.
        self._held |= {each for each in app.topLevelWidgets() if each.isVisible()}
        for window in filter(isValid, self._held):
            window.setUpdatesEnabled(False)
        self._later.start()
        self.changed.emit()

    @property
    def switching(self) -> bool:
        return self._later.isActive()

    def _restyle(self) -> None:
        if self._held and self._in_sight <= 0:
            for window in filter(isValid, self._held):
                window.setUpdatesEnabled(True)
            self._held.clear()
        else:
            now, self._stale = self._stale[:_AT_A_TIME], self._stale[_AT_A_TIME:]
            self._in_sight -= len(now)
            for widget in filter(isValid, now):
                widget.style().unpolish(widget)
                widget.style().polish(widget)
                QWidget.update(widget)
        if self._stale or self._held:
            self._later.start()


@cache
def appearance() -> Appearance:
    """There is one, as there is one application to dress."""
    return Appearance()


def colors() -> Colors:
    """The current theme's colours. Read them when painting, so that a switch takes hold."""
    return appearance().colors


def series_color(index: int) -> str:
    """The colour of the setup at this place in its run."""
    return colors().of_series(index)


def font(size: int = Type.BODY, *, bold: bool = False, mono: bool = False) -> QFont:
    fixed = QFontDatabase.SystemFont.FixedFont
    made = QFontDatabase.systemFont(fixed) if mono else QApplication.font()
    made.setPixelSize(size)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def _body_font(system: QFont) -> QFont:
    body = QFont(system)
    if system.family() in ("Sans Serif", "DejaVu Sans"):
        # No desktop has chosen a font, and the last resort is too wide for dense screens.
        body.setFamilies(["Inter", "Noto Sans", "Liberation Sans", system.family()])
    # Points, because pyqtgraph and Qt's own styles do arithmetic on them.
    body.setPointSizeF(Type.BODY * 72 / QApplication.primaryScreen().logicalDotsPerInch())
    return body


def _stylesheet(chosen: Colors) -> str:
    folder = shipped("resources") / "theme"
    return Template((folder / "window.qss").read_text(encoding="utf-8")).substitute(
        asdict(chosen),
        images=folder.as_posix(),
        caption=f"{Type.CAPTION}px",
        heading=f"{Type.HEADING}px",
        title=f"{Type.TITLE}px",
    )


def _palette(chosen: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, color in (
        (inks, chosen.text),
        ((role.Base, role.ToolTipBase), chosen.surface),
        ((role.AlternateBase,), chosen.window),
        ((role.Highlight, role.Accent), chosen.accent),
        ((role.HighlightedText,), chosen.on_accent),
        ((role.Link, role.LinkVisited), chosen.accent_text),
        ((role.PlaceholderText,), chosen.faint),
        ((role.Mid, role.Dark), chosen.outline),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette
