import weakref

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QMenu

from studio.gui.widgets.submenus import add_submenu, empty


def test_an_emptied_menu_lets_go_of_its_submenus_entries(qapp):
    menu = QMenu()
    entry = weakref.ref(add_submenu(menu, "Q&A").addAction("One"))
    assert [each.text() for each in menu.actions()] == ["Q&&A"] and entry() is not None
    empty(menu)
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert menu.isEmpty() and not menu.findChildren(QMenu) and entry() is None
