"""The dialog that shows every setting of some runs, as text that can be copied into a paper."""

import asyncio
from collections.abc import Sequence

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from studio.gui.context import WindowContext
from studio.gui.dialogs import PromptDialog, ask
from studio.gui.widgets.controls import Button


async def show_record(context: WindowContext, parent: QWidget, runs: Sequence[str]) -> None:
    describe = context.workspace.runs.describe
    box = QPlainTextEdit(readOnly=True)
    box.setAccessibleName("Settings and notes")
    box.setPlainText(await asyncio.to_thread(lambda: "\n\n\n".join(map(describe, runs))))
    box.setMinimumHeight(380)
    dialog = PromptDialog(parent, "Settings and notes", box, accept="Close", reject="", width=680)
    copy = Button("Copy", lambda: QApplication.clipboard().setText(box.toPlainText()), icon="copy")
    dialog.button_row.insertWidget(0, copy)
    await ask(dialog)
