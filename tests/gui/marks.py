"""Reading back what a transcript has marked."""

from PySide6.QtGui import QTextCharFormat


def marked_text(document):
    """The stretches that are marked in the document."""
    found = []
    for number in range(document.blockCount()):
        block = document.findBlockByNumber(number)
        units = block.text().encode("utf-16-le")
        for run in block.textFormats():
            if run.format.underlineStyle() == QTextCharFormat.UnderlineStyle.SingleUnderline:
                found.append(
                    units[2 * run.start : 2 * (run.start + run.length)].decode("utf-16-le")
                )
    return found
