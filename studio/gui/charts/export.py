"""A chart as a figure on white: with its title and caption, or bare for a paper to caption."""

import asyncio
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from studio.analysis.charts import framing, records
from studio.analysis.charts.chart import Chart
from studio.core.errors import HoldfastError
from studio.core.system.files import OutputKind, head, writing
from studio.gui.charts import decorations, drawing
from studio.gui.charts.sheet import Sheet
from studio.gui.theme import LIGHT

_MARK = "A Holdfast chart"
_DPI = 96
_ZOOM = 4
"""A PNG has 384 dots an inch, as journals ask for 300 or more."""


def size_of(chart: Chart, *, bare: bool = False) -> QSize:
    """A bare one is 6.5 inches wide, a page's text width, at which its lettering is 9 points."""
    least = drawing.least_height(framing.trimmed(chart))
    return QSize(624, max(340, least + 30)) if bare else QSize(800, max(480, least + 130))


def caption(chart: Chart) -> str:
    """What a bare figure leaves to the paper."""
    return f"{chart.title.rstrip('.')}. {framing.caption(framing.trimmed(chart))}".strip()


def paint(chart: Chart, painter: QPainter, zoom: float = 1.0, *, bare: bool = False) -> None:
    """From the painter's origin, `zoom` times as large as `size_of` says."""
    size = size_of(chart, bare=bare)
    chart, page = framing.trimmed(chart), QRectF(QPointF(0, 0), QSizeF(size))
    # pyqtgraph's items measure themselves against a view, though it is never shown.
    view = pg.GraphicsView()
    view.resize(size)
    view.setRange(page, padding=0)
    scene = view.sceneObj
    scene.setBackgroundBrush(QColor(LIGHT.surface))
    sheet = Sheet(scene, page.size(), LIGHT, zoom)
    try:
        if bare:
            sheet.free.adjust(4, 4, -4, -4)
        else:
            decorations.title_and_caption(sheet, chart)
        drawing.draw(sheet, chart)
        for item in sheet.plotted:
            if isinstance(item, pg.GraphicsObject):
                item.setExportMode(True, {"antialias": True, "resolutionScale": zoom})
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        scene.render(painter, QRectF(page.topLeft(), page.size() * zoom), page)
    finally:
        sheet.erase()
        view.deleteLater()


async def image(chart: Chart, *, bare: bool = False) -> QImage:
    made = await asyncio.to_thread(_blank, size_of(chart, bare=bare) * _ZOOM)
    with QPainter(made) as painter:
        paint(chart, painter, _ZOOM, bare=bare)
    made.setDotsPerMeterX(round(_DPI * _ZOOM / 0.0254))
    made.setDotsPerMeterY(made.dotsPerMeterX())
    return made


async def save(chart: Chart, path: Path, *, bare: bool = False, force: bool = True) -> None:
    """In the format that the path's suffix names. Only the drawing is done on the UI thread.

    Without `force` it replaces only an earlier chart. A Save dialog has asked already.
    """
    suffix = path.suffix.lower()
    if suffix == ".csv":
        # The mark at the start tells Excel that it is UTF-8.
        content = (await asyncio.to_thread(records.as_csv, chart)).encode("utf-8-sig")
    elif suffix == ".png":
        content = await asyncio.to_thread(_png, await image(chart, bare=bare))
    else:
        content = _vector(chart, suffix, bare=bare)
    await asyncio.to_thread(_write, content, path, force)


def _blank(size: QSize) -> QImage:
    """The first touch of so much fresh memory can take longer than drawing a chart on it."""
    made = QImage(size, QImage.Format.Format_RGB32)
    # QImage.fill would hold the GIL.
    np.frombuffer(made.bits(), np.uint8).fill(255)
    return made


def _png(picture: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    picture.setText("Software", _MARK)
    picture.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _vector(chart: Chart, suffix: str, *, bare: bool) -> bytes:
    size, buffer = size_of(chart, bare=bare), QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    device: QSvgGenerator | QPdfWriter
    if suffix == ".svg":
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setSize(size)
        device.setViewBox(QRectF(QPointF(0, 0), QSizeF(size)))
        device.setDescription(_MARK)
    elif suffix == ".pdf":
        device = QPdfWriter(buffer)
        device.setPageSize(QPageSize(QSizeF(size) / _DPI, QPageSize.Unit.Inch))
        device.setCreator(_MARK)
        device.setPageMargins(QMarginsF())
    else:
        raise HoldfastError(f"A chart is saved as .png, .svg, .pdf or .csv, not as “{suffix}”.")
    device.setResolution(_DPI)
    device.setTitle("".join(each for each in chart.title if each.isprintable()))
    with QPainter(device) as painter:
        paint(chart, painter, bare=bare)
    return bytes(buffer.data().data())


def _is_chart(path: Path) -> bool:
    marks = (_MARK.encode(), _MARK.encode("utf-16-be"), ",".join(records.FIELDS).encode())
    return any(mark in head(path) for mark in marks)


def _write(content: bytes, path: Path, force: bool) -> None:
    with writing(path, OutputKind("chart", _is_chart), force=force) as draft:
        draft.write_bytes(content)
