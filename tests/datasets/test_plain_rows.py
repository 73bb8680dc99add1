import json

import pytest

from studio.core.errors import HoldfastError
from studio.datasets.plain_rows import read_rows
from tests.fakes.chat_files import delimited, json_lines, workbook

NAMES = ("conversation", "turn", "value", "setup")
GRID = [["Labels"], [], ["Conversation", "TURN", "Note", "value"], ["007", 2, "café", " held "]]
RECORD = dict(zip(*GRID[2:], strict=True))


@pytest.mark.parametrize(
    ("name", "data", "place"),
    [
        ("a.csv", delimited(GRID, ";").encode("utf-8-sig"), "row 4"),
        ("a.tsv", delimited(GRID, "\t").encode("utf-16"), "row 4"),
        ("a.json", json.dumps({"labels": [RECORD]}).encode(), "item 1"),
        ("a.jsonl", b"\n" + json_lines([RECORD]).encode(), "line 2"),
        ("a.xlsx", None, "row 4"),
    ],
)
def test_named_columns_read_the_same_from_each_kind_of_file(tmp_path, name, data, place):
    path = tmp_path / name
    path.write_bytes(data) if data else workbook(path, Labels=GRID)
    assert read_rows(path, NAMES) == [
        (place, {"conversation": "007", "turn": "2", "value": "held"})
    ]


def test_a_file_with_none_of_the_columns_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b\n1,2\n")
    with pytest.raises(HoldfastError, match="no rows under the columns conversation, turn"):
        read_rows(path, NAMES)
