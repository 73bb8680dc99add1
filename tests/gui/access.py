"""What is amiss in a window or dialog as it stands, for a keyboard, a screen reader or the eye."""

from itertools import combinations, pairwise
from types import BuiltinMethodType

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAction, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QScrollArea,
    QSlider,
    QTabBar,
    QWidget,
)

from studio.gui.widgets.panels import ClickableCard
from tests.walk.moves import name_of

_FIELDS = QAbstractSpinBox | QComboBox | QLineEdit | QTabBar
_CONTROLS = _FIELDS | QAbstractButton | QAbstractScrollArea | QSlider | ClickableCard


def _shown(top):
    return [each for each in top.findChildren(QWidget) if each.isVisible() and each.window() is top]


def _controls(top):
    return [
        each
        for each in _shown(top)
        if isinstance(each, _CONTROLS)
        and not isinstance(each, QScrollArea | QHeaderView)
        and not isinstance(each.parentWidget(), _FIELDS)
        and not each.inherits("QTableCornerButton")
    ]


def unnamed(top):
    labelled = [label.buddy() for label in top.findChildren(QLabel) if label.text()]
    for each in _controls(top):
        worded = isinstance(each, QAbstractButton) and each.text()
        if not (each.accessibleName() or worded or each in labelled or isinstance(each, QTabBar)):
            yield f"{name_of(each)} in {type(each.parentWidget()).__name__} has no name"


def clashing_keys(top):
    """Where two shortcuts are in reach of one key, Qt carries out neither."""
    shown = [top, *_shown(top)]
    claims = [(each.shortcut(), top) for each in shown if isinstance(each, QAbstractButton)]
    for action in top.findChildren(QAction):
        claims += [(key, top) for key in action.shortcuts() if _owner(action) is top]
    for each in top.findChildren(QShortcut):
        if each.parent() in shown:
            everywhere = each.context() == Qt.ShortcutContext.WindowShortcut
            claims.append((each.key(), top if everywhere else each.parent()))
    claims = [(key, reach) for key, reach in claims if not key.isEmpty()]
    for (key, one), (same, other) in combinations(claims, 2):
        if key == same and (one is other or one.isAncestorOf(other) or other.isAncestorOf(one)):
            yield f"{key.toString()} has two meanings"


def _owner(action):
    """The window, which a menu is not."""
    owner = action.parent()
    while isinstance(owner, QMenu) or not isinstance(owner, QWidget):
        owner = owner.parent()
    return owner.window()


def tab_round(top):
    """The widgets that Tab stops at, until it comes to one for the second time."""
    top.activateWindow()
    assert QTest.qWaitForWindowActive(top)
    stops = []
    while True:
        QTest.keyClick(QApplication.focusWidget() or top, Qt.Key.Key_Tab)
        if (now := QApplication.focusWidget()) in stops:
            return stops[stops.index(now) :]
        stops.append(now)


def _box(widget, top, beside):
    """Seen from outside a scrolling area, all that it holds is where the area is."""
    above = widget
    while (above := above.parentWidget()) not in (top, None):
        if isinstance(above, QScrollArea) and not above.isAncestorOf(beside):
            widget = above
    return QRect(widget.mapTo(top, QPoint()), widget.size())


def keyboard_faults(top):
    stops = tab_round(top)
    for each in _controls(top):
        # Arrow keys move within a group of which only one can be chosen.
        mates = [each]
        if isinstance(each, QAbstractButton) and each.group():
            mates = each.group().buttons()
        elif isinstance(each, QAbstractButton) and each.autoExclusive():
            mates = each.parentWidget().findChildren(type(each))
        if each.isEnabled() and not set(mates) & set(stops):
            yield f"Tab never comes to {name_of(each)}"
    backward = []
    for one, other in pairwise([*stops, stops[0]]):
        a, b = _box(one, top, other), _box(other, top, one)
        if b.left() < a.right() and b.top() < a.bottom() and not a.intersects(b):
            backward.append(f"{name_of(one)} to {name_of(other)}")
    # One leads from the last to the first.
    if len(backward) > 1:
        yield f"Tab goes backward from {', '.join(backward)}"


def unmarked_focus(top, known):
    """`known` holds the kinds of control already looked at, as a picture of each is costly."""
    stops = tab_round(top)
    for _ in stops if len(stops) > 1 else ():
        each = QApplication.focusWidget()
        kind = (type(each), each.property("kind"), each.property("flat"), each.objectName())
        before = None if kind in known else each.grab().toImage()
        QTest.keyClick(each, Qt.Key.Key_Tab)
        known.add(kind)
        if before is not None and _changed(before, each.grab().toImage()) < 40:
            yield f"Nothing shows that {name_of(each)} has the focus"


def _changed(one, other):
    """How many pixels differ enough to be seen."""
    import numpy as np

    a, b = (np.frombuffer(x.constBits(), np.uint8).reshape(-1, 4).astype(int) for x in (one, other))
    return int((abs(a - b).max(axis=1) > 60).sum()) if a.shape == b.shape else len(a)


def misfits(top, width, height):
    if top.width() > width or top.height() > height:
        yield f"It takes {top.width()}x{top.height()}"
    for each in _shown(top):
        parent = each.parentWidget()
        if isinstance(each, QScrollArea):
            # A form may scroll down, but nothing sideways, and a whole screen not at all.
            whole = each.isAncestorOf(getattr(top, "navigator", top))
            bars = [each.horizontalScrollBar(), *[each.verticalScrollBar()] * whole]
            if any(bar.maximum() for bar in bars):
                yield f"What {type(parent).__name__} holds has to be scrolled"
        if isinstance(each, QLabel | QAbstractButton) and not isinstance(parent, _FIELDS):
            wraps = isinstance(each, QLabel) and each.wordWrap()
            least = each.minimumSizeHint()
            if wraps and each.maximumHeight() > each.height():
                cut = each.heightForWidth(each.width()) > each.height()
            else:
                cut = not wraps and max((least - each.size()).toTuple()) > 2
            # One that paints itself gives way with "…".
            if cut and each.text() and isinstance(each.paintEvent, BuiltinMethodType):
                yield f"{type(each).__name__} “{each.text()[:40]}” is cut off"
        if parent.layout() and not parent.rect().contains(each.geometry()) and each.height():
            yield f"{name_of(each)} sticks out of {type(parent).__name__}"
    for layout in top.findChildren(QLayout):
        items = [layout.itemAt(at).widget() for at in range(layout.count())]
        for a, b in combinations([each for each in items if each and each.isVisible()], 2):
            if a.geometry().intersects(b.geometry()):
                yield f"{name_of(a)} overlaps {name_of(b)}"
