"""Saving a chart where no window is open, for the command line."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QApplication

from studio.analysis.charts.chart import Chart
from studio.core.errors import HoldfastError
from studio.gui.charts import export


def save(chart: Chart, path: Path, *, bare: bool, force: bool) -> None:
    if chart.empty:
        raise HoldfastError("There are no scores to draw, so no chart was saved.")
    if QApplication.instance() is None:
        QApplication(["holdfast", "-platform", "offscreen"])
    asyncio.run(export.save(chart, path, bare=bare, force=force))
