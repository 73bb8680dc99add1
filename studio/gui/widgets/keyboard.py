"""Tab goes in the order in which things are laid out, and a ring shows where it has got to."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QLayout,
    QRadioButton,
    QScrollArea,
    QSlider,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QTabWidget,
    QWidget,
)

from studio.gui.theme import colors

_MARKED_BY_THE_THEME = (QCheckBox, QRadioButton, QSlider, QTabBar)
"""These have no edge of their own, so a ring would run through their words."""
_HEEDED = (
    QEvent.Type.Resize,
    QEvent.Type.FocusOut,
    QEvent.Type.KeyPress,
    QEvent.Type.Hide,
    QEvent.Type.WindowActivate,
)
_COMES_BACK = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)
"""The focus returns after a menu or a dialog."""
_SETTLE_MS, _TRIES = 40, 50


@dataclass(frozen=True, slots=True)
class _Gone:
    """What is known of a control that the focus has left."""

    name: str = ""
    card: str = ""
    """The name of the card that it was on, if that has been taken out of its list."""
    top: int = 0
    """Where that card stood."""


def tab_within(window: QWidget, forward: bool) -> bool:
    """For a window's `focusNextPrevChild`.

    Qt's order is that in which widgets were added, so a form filled later would follow "Save".
    """
    was = window.focusWidget() or window
    if _is_usable(was):
        return _step(was, forward)
    # Not Tab, but a widget being hidden or disabled. One with the ring that is only disabled keeps
    # the focus, or a second Enter meant for "Move down" would press "Delete".
    if not (was.isVisible() and _is_ringed(was)):
        _park(was)
    return True


def first_stop(window: QWidget) -> QWidget:
    return next(filter(_is_stop, _in_order(window)), window)


def bring_ring(dialog: QWidget) -> None:
    """Into a dialog that is opened from a window where it is on show."""
    above = dialog.parentWidget()
    if above and (opener := above.window().focusWidget()) and _is_ringed(opener):
        _follow_soon(dialog, _Gone(), 1)


def _step(was: QWidget, forward: bool) -> bool:
    every = list(_in_order(was.window()))[:: 1 if forward else -1]
    at = every.index(was) + 1 if was in every else 0
    now = next(filter(_is_stop, every[at:] + every[:at]), None)
    if now is not None:
        reasons = Qt.FocusReason
        # First, or the old ring would set out to follow the focus, and might arrive late.
        _mark(now)
        now.setFocus(reasons.TabFocusReason if forward else reasons.BacktabFocusReason)
    return now is not None


def _mark(widget: QWidget) -> None:
    for area in _above(widget):
        if isinstance(area, QScrollArea):
            area.ensureWidgetVisible(widget)
    for ring in widget.window().findChildren(_Ring):
        if ring.window() is widget.window():
            ring.retire()
    _Ring(widget)


def _park(gone: QWidget) -> None:
    """Keep the place of a widget that cannot keep the focus, for Tab to go on from."""
    next(filter(_is_usable, _above(gone)), gone.window()).setFocus()


def _follow_soon(window: QWidget, gone: _Gone, tries: int) -> None:
    if tries:
        follow = partial(_follow, window, gone, tries - 1)
        # Counted from the loop's next turn, or a slow step would use up the time for laying out.
        QTimer.singleShot(0, window, lambda: QTimer.singleShot(_SETTLE_MS, window, follow))


def _follow(window: QWidget, gone: _Gone, tries: int) -> None:
    """Ring what has the focus now. Where that is only a kept place, find a control in it."""
    now = window.focusWidget()
    if now is None or not now.isVisible() or _is_ringed(now):
        return
    if _is_stop(now):
        _mark(now)
        return
    for place in (now, *_above(now)):
        if stops := list(filter(_is_stop, _in_order(place))):
            heir = _heir(gone, place, stops)
            heir.setFocus()
            _mark(heir)
            return
        if isinstance(place, QStackedWidget):
            # The screen is still reading what it will show.
            _follow_soon(window, gone, tries)
            return


def _heir(gone: _Gone, place: QWidget, stops: list[QWidget]) -> QWidget:
    cards = [c for c in _children(place) if c.accessibleName() and any(map(c.isAncestorOf, stops))]
    if gone.card and cards:
        card = min(cards, key=lambda c: (c.accessibleName() != gone.card, abs(c.y() - gone.top)))
        stops = list(filter(card.isAncestorOf, stops))
        if card.accessibleName() != gone.card:
            # On the neighbour's "Remove", a second Enter would remove that too.
            return stops[0]
    # A row that was built anew has the same button again.
    return next((each for each in stops if gone.name and _name(each) == gone.name), stops[0])


def _gone(widget: QWidget) -> _Gone:
    for card in _above(widget):
        if card.isHidden() and card.accessibleName() and not card.isWindow():
            return _Gone(_name(widget), card.accessibleName(), card.y())
    return _Gone(_name(widget))


def _name(widget: QWidget) -> str:
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")


def _above(widget: QWidget) -> Iterator[QWidget]:
    while not widget.isWindow() and (parent := widget.parentWidget()):
        yield (widget := parent)


def _is_usable(widget: QWidget) -> bool:
    return widget.isVisible() and widget.isEnabled()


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
    """It goes with the focus, wherever that is sent, until the person takes up the mouse."""

    def __init__(self, around: QWidget) -> None:
        super().__init__(around)
        self._pointer = QCursor.pos()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(around.rect())
        around.installEventFilter(self)
        self.show()

    def retire(self) -> None:
        self.hide()
        self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind, kinds = event.type(), QEvent.Type
        if kind not in _HEEDED or not isinstance(watched, QWidget) or self.isHidden():
            return False
        window = watched.window()
        if kind == kinds.Resize:
            self.setGeometry(watched.rect())
        elif isinstance(event, QFocusEvent):
            if event.reason() not in _COMES_BACK:
                self._leave(watched)
        elif isinstance(event, QKeyEvent):
            return not watched.isEnabled() and _pressed_in_vain(watched, event)
        elif window.isVisible() and window.focusWidget() is watched and not _is_usable(watched):
            # Qt gives the focus back to nothing that was hidden or disabled behind a dialog.
            self._recover(watched)
        return False

    def _recover(self, around: QWidget) -> None:
        parent = around.parentWidget()
        if around.isVisible() and around.isActiveWindow() and parent and parent.isEnabled():
            # It keeps the focus, as it would have with no dialog in between.
            around.setEnabled(True)
            around.setFocus()
            around.setEnabled(False)
        else:
            self._leave(around)
            _park(around)

    def _leave(self, around: QWidget) -> None:
        self.retire()
        if QCursor.pos() == self._pointer:
            _follow_soon(around.window(), _gone(around), _TRIES)

    def paintEvent(self, event: QPaintEvent) -> None:
        around = self.parentWidget()
        if around is None or not around.hasFocus() or isinstance(around, _MARKED_BY_THE_THEME):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # The inner line sets it off from a button of the accent's own colour.
            for color, width, inset in ((colors().accent_text, 2, 1.0), (colors().surface, 1, 2.5)):
                painter.setPen(QPen(QColor(color), width))
                box = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
                painter.drawRoundedRect(box, 7 - inset, 7 - inset)


def _pressed_in_vain(disabled: QWidget, event: QKeyEvent) -> bool:
    """Qt would hand its keys to the window, where Enter presses a dialog's main button."""
    if event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
        shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        return _step(disabled, event.key() == Qt.Key.Key_Tab and not shift)
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
