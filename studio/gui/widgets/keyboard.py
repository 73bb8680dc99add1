"""Tab goes in the order in which things are laid out, and a ring shows where it has got to."""

from collections.abc import Iterator
from itertools import islice

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QCheckBox,
    QLayout,
    QRadioButton,
    QScrollArea,
    QSlider,
    QSplitter,
    QTabBar,
    QTabWidget,
    QWidget,
)

from studio.gui.theme import colors

_MARKED_BY_THE_THEME = (QCheckBox, QRadioButton, QSlider, QTabBar)
"""These have no edge of their own, so a ring would run through their words."""


def tab_within(window: QWidget, forward: bool) -> bool:
    """For a window's `focusNextPrevChild`.

    Qt's order is that in which widgets were added, so a form filled later would follow "Save".
    """
    was = window.focusWidget() or window
    if not was.isVisible() or not (was.isEnabled() or _is_ringed(was)):
        # Not Tab, but a widget being hidden or disabled. Its place is kept, for Tab to go on from.
        next((x for x in _above(was) if x.isVisible() and x.isEnabled()), window).setFocus()
        return True
    every = list(_in_order(window))[:: 1 if forward else -1]
    at = every.index(was) + 1 if was in every else 0
    now = next(filter(_is_stop, every[at:] + every[:at]), None)
    if now is None:
        return False
    reasons = Qt.FocusReason
    now.setFocus(reasons.TabFocusReason if forward else reasons.BacktabFocusReason)
    for area in _above(now):
        if isinstance(area, QScrollArea):
            area.ensureWidgetVisible(now)
    for ring in window.findChildren(_Ring):
        if ring.window() is window:
            ring.hide()
            ring.deleteLater()
    if not isinstance(now, _MARKED_BY_THE_THEME):
        _Ring(now)
    return True


def first_stop(window: QWidget) -> QWidget:
    return next(filter(_is_stop, _in_order(window)), window)


def _above(widget: QWidget) -> Iterator[QWidget]:
    while not widget.isWindow() and (parent := widget.parentWidget()):
        yield (widget := parent)


def _is_ringed(widget: QWidget) -> bool:
    return any(isinstance(each, _Ring) and not each.isHidden() for each in widget.children())


def _is_stop(widget: QWidget) -> bool:
    if isinstance(widget, QScrollArea):
        # Tabbing through its controls scrolls it. With none, the arrow keys have to.
        inside = islice(_in_order(widget), 1, None)
        return widget.verticalScrollBar().maximum() > 0 and not any(map(_is_stop, inside))
    group = widget.group() if isinstance(widget, QRadioButton) else None
    if group and (chosen := group.checkedButton()) and chosen.isEnabled():
        # Tab comes to the chosen one, and the arrow keys lead to the others.
        return widget is chosen
    takes_tab = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(takes_tab) and widget.focusProxy() is None and widget.isEnabled()


def _in_order(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    for child in _children(widget):
        yield from _in_order(child)


def _children(widget: QWidget) -> list[QWidget]:
    first: list[QWidget | None] = []
    if isinstance(widget, QSplitter):
        first = [widget.widget(at) for at in range(widget.count())]
    elif isinstance(widget, QTabWidget):
        first = [widget.tabBar()]
    elif layout := widget.layout():
        first = list(_laid_out(layout))
    every = dict.fromkeys([*first, *widget.children()])
    return [w for w in every if isinstance(w, QWidget) and not w.isHidden() and not w.isWindow()]


def _laid_out(layout: QLayout) -> Iterator[QWidget | None]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        yield from _laid_out(inner) if (inner := item.layout()) else [item.widget()]


class _Ring(QWidget):
    def __init__(self, around: QWidget) -> None:
        super().__init__(around)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(around.rect())
        around.installEventFilter(self)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        elif isinstance(event, QFocusEvent) and event.lostFocus():
            # After a menu or a dialog, the focus comes back here.
            reasons = Qt.FocusReason
            if event.reason() not in (reasons.PopupFocusReason, reasons.ActiveWindowFocusReason):
                self.hide()
                self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        if (around := self.parentWidget()) is None or not around.hasFocus():
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # The inner line sets it off from a button of the accent's own colour.
            for color, width, inset in ((colors().accent_text, 2, 1.0), (colors().surface, 1, 2.5)):
                painter.setPen(QPen(QColor(color), width))
                box = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
                painter.drawRoundedRect(box, 7 - inset, 7 - inset)
