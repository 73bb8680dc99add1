"""The sizes past which a file is refused. docs/reference/dataset-formats.md states them."""

FILE_BYTES = 4_000_000_000
FOLDER_FILES = 10_000
ARCHIVE_FILES = 100_000
CELL_CHARACTERS = 10_000_000
LINE_CHARACTERS = 32_000_000
"""Of one line of a table or a transcript, and of one conversation in JSON."""
PYTHON_CHARACTERS = 1_000_000
"""Of a list in a cell that is spelled as Python prints it."""
COLUMNS = 2_000
TURNS = 10_000
NESTING = 64
WORKBOOK_BYTES = 1_000_000_000
"""Unpacked."""
UNPACKED_RATIO = 200
"""Unpacked to packed. Real workbooks stay under about 30."""
UNPACKED_FREELY = 100_000_000
"""Up to this, an archive or a Parquet file may have any ratio: logs repeat their prompts."""
SHEET_CELLS = 10_000_000
"""Of the rectangle around a sheet's cells, since the whole of that is held in memory."""
