"""The menu bar and its shortcuts."""

from functools import partial

from PySide6.QtCore import QSettings, QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from studio import __version__
from studio.core.system.paths import data_folder
from studio.gui.context import WindowContext
from studio.gui.dialogs import PromptDialog, ask
from studio.gui.parts import COMMANDS, SECTIONS
from studio.gui.tasks import perform
from studio.gui.theme import Mode, appearance, colors
from studio.gui.widgets.controls import Action, SearchBox
from studio.gui.widgets.text import Label
from studio.gui.window.navigator import Navigator

_Key = QKeySequence.StandardKey
_MODES: dict[Mode, str] = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


def saved_mode(settings: QSettings) -> Mode:
    mode = str(settings.value("theme"))
    return mode if mode in _MODES else "system"


class Menus:
    def __init__(
        self, window: QMainWindow, context: WindowContext, navigator: Navigator, settings: QSettings
    ) -> None:
        self._window, self._navigator, self._settings = window, navigator, settings
        titles = ("File", "Edit", "View", "Go", "Tools", "Help")
        menus = {title: window.menuBar().addMenu(f"&{title}") for title in titles}
        for command in COMMANDS:
            start = partial(command.start, context, window)
            self._add(menus[command.menu], command.text, start, command.shortcut)

        menus["File"].addSeparator()
        self._add(menus["File"], "Show the &data folder", _show_data_folder)
        self._add(menus["File"], "&Quit", window.close, "Ctrl+Q")

        for name, key in (("undo", _Key.Undo), ("redo", _Key.Redo), ("cut", _Key.Cut)):
            self._add(menus["Edit"], name.title(), partial(self._edit, name), key)
        self._add(menus["Edit"], "Copy", partial(self._edit, "copy"), _Key.Copy)
        self._add(menus["Edit"], "Paste", partial(self._edit, "paste"), _Key.Paste)
        menus["Edit"].addSeparator()
        self._add(menus["Edit"], "&Find", self._find, _Key.Find)

        group = QActionGroup(window)
        self._modes: dict[Mode, QAction] = {}
        for mode, text in _MODES.items():
            action = self._modes[mode] = self._add(menus["View"], text, partial(self._wear, mode))
            action.setCheckable(True)
            action.setChecked(mode == appearance().mode)
            group.addAction(action)
        menus["View"].addSeparator()
        self.switch_theme = self._add(
            menus["View"],
            "Switch &theme",
            lambda: self._wear("light" if colors().dark else "dark"),
            "Ctrl+Shift+L",
        )

        self.back = self._add(menus["Go"], "&Back", navigator.back, _Key.Back)
        self.forward = self._add(menus["Go"], "&Forward", navigator.forward, _Key.Forward)
        menus["Go"].addSeparator()
        for number, section in enumerate(SECTIONS, 1):
            go = partial(context.go, next(iter(section.screens))())
            self._add(menus["Go"], section.title, go, f"Ctrl+{number}")

        self._add(menus["Help"], "&About Holdfast", self._about)

    def _add(self, menu: QMenu, text: str, act: Action, shortcut: str | _Key = "") -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(shortcut))
        action.triggered.connect(lambda: perform(self._window, act))
        return action

    def _wear(self, mode: Mode) -> None:
        self._settings.setValue("theme", mode)
        self._modes[mode].setChecked(True)
        appearance().set_mode(mode)

    def _edit(self, method: str) -> object:
        """The field in focus has the first say, then what it lies in, and then the screen."""
        targets = [QApplication.focusWidget()]
        while inner := targets[-1]:
            targets.append(inner.parentWidget())
        for target in (*targets, self._navigator.current):
            if callable(act := getattr(target, method, None)):
                return act()
        return None

    def _find(self) -> None:
        for box in self._navigator.current.findChildren(SearchBox):
            if box.isVisible():
                box.setFocus()
                box.selectAll()
                return

    async def _about(self) -> None:
        text = Label(
            "Shows whether a language model keeps to its instructions, and where it lets go. "
            "Your work stays on this computer, apart from what a run sends to a model you chose."
            "\n\nHoldfast is under the MIT licence. It uses Qt and PySide6, © The Qt Company Ltd. "
            "and others, under the GNU LGPL version 3. The app’s “licences” folder has the texts.",
            "muted",
            wrap=True,
        )
        await ask(PromptDialog(self._window, f"Holdfast {__version__}", text, reject=""))


def _show_data_folder() -> None:
    data_folder().mkdir(parents=True, exist_ok=True)
    QDesktopServices.openUrl(QUrl.fromLocalFile(data_folder()))
