import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from studio.store.address import address_of


def test_a_drive_and_a_share_are_spelt_as_sqlite_wants_them():
    assert address_of(PureWindowsPath(r"C:\a b\w.db")) == "file:///C:/a%20b/w.db"
    assert address_of(PureWindowsPath(r"\\nas\team\w?.db")) == "file:////nas/team/w%3F.db"


def test_sqlite_opens_the_address_of_a_share(tmp_path):
    if tmp_path.drive:
        pytest.skip("only where //a/b is another name for /a/b")
    share = PureWindowsPath(f"/{tmp_path}/w.db")
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(share.as_uri(), uri=True)
    with closing(sqlite3.connect(address_of(share), uri=True)) as connection:
        connection.execute("CREATE TABLE t (a)")
    assert (tmp_path / "w.db").stat().st_size
