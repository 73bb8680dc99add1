import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from studio.gui.diagnosis.heads import HeadMap


def test_every_share_can_be_read_with_the_arrow_keys_or_a_click(drive):
    heads, said = drive.show(HeadMap(), 358, 218), []
    heads.read.connect(said.append)
    heads.show_shares(np.array([[0.1, 0.2, 0.3], [0.4, 0.6, 0.5]]))
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Up):
        QTest.keyClick(heads, key)
    drive.click(heads, QPoint(100, 200))
    assert said == [
        "Layer 2, head 2: 60.0%, the strongest",
        "Layer 2, head 3: 50.0%",
        "Layer 1, head 3: 30.0%",
        "Layer 2, head 1: 40.0%",
    ]
