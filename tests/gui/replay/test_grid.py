from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from studio.gui.replay.grid import VerdictGrid
from tests.fakes.replay import make_run


def test_each_of_three_marks_in_a_cell_is_reached_by_a_click_and_by_space(drive, workspace):
    make_run(workspace)
    grid, picked = drive.show(VerdictGrid()), []
    grid.fill([workspace.replay.playback(workspace.runs.all()[0].name, "calm")] * 3)
    grid.picked.connect(lambda side, *_: picked.append(side))
    grid.mark(0, 0, 1)
    cell = grid.visualRect(grid.table.index(0, 0))
    for sixths in (1, 3, 5):
        at = QPoint(cell.left() + cell.width() * sixths // 6, cell.center().y())
        QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=at)
    for side in range(3):
        grid.mark(side, 0, 1)
        QTest.keyClick(grid, Qt.Key.Key_Space)
    assert picked == [0, 1, 2, 1, 2, 0]
