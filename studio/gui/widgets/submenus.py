"""Submenus of a menu that is filled anew each time that it opens."""

from PySide6.QtWidgets import QMenu

from studio.gui.widgets.text import literal


def add_submenu(menu: QMenu, title: str) -> QMenu:
    # PySide never frees the entries of one that `addMenu(title)` makes, even once it is deleted.
    inner = QMenu(literal(title), menu)
    menu.addMenu(inner)
    return inner


def empty(menu: QMenu) -> None:
    """Qt's `clear` would leave the submenus behind."""
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.clear()
