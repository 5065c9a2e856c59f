import shutil
import sqlite3
from contextlib import closing

import pytest


def query(file, sql):
    with closing(sqlite3.connect(file)) as db:
        return db.execute(sql).fetchall()


@pytest.fixture
def export(command, run):
    return lambda *arguments: command("export", *arguments, "--run", run.folder)


def test_the_file_holds_the_seed_the_tasks_rows_and_only_this_sessions_changes(play, export, library, tmp_path):
    session, _ = play("9.99"), play("1.05")
    shutil.rmtree(library)
    file = tmp_path / "state.db"
    said = export(session[:8], file)
    assert (said.code, said.out.strip()) == (0, str(file))
    assert query(file, "SELECT count(*) FROM loans") == [(12,)]
    assert query(file, "SELECT id FROM loans WHERE status = 'returned'") == [("LN-626519",)]
    assert query(file, "SELECT loan_id, amount FROM fines") == [("LN-626519", 999)]
    assert query(file, "PRAGMA integrity_check") == [("ok",)]
    assert query(file, "UPDATE loans SET title = 'x' WHERE id = 'LN-626519' RETURNING title") == [("x",)]


def test_a_file_is_replaced_only_by_force_and_a_run_never(play, export, run, tmp_path):
    session, file = play("1.05"), tmp_path / "mine.db"
    file.write_text("mine")
    assert (export(session, file).code, file.read_text()) == (2, "mine")
    assert export(session, file, "--force").code == 0
    assert query(file, "SELECT count(*) FROM fines") == [(1,)]
    for part in (run.folder / "run.db", *(run.folder / "seeds").iterdir()):
        said = export(session, part, "--force")
        assert (said.code, "part of a run" in said.err) == (2, True)


def test_what_cannot_be_exported_is_bad_input(play, export, run, tmp_path):
    (imported,) = run.task("a", "P", imported=True)
    session = play("1.05")
    for arguments, words in [
        (["nobody"], "Unknown session"),
        ([imported], "imported result"),
        ([session, tmp_path], "is a folder"),
        ([session, tmp_path / "absent" / "x.db"], "Cannot write"),
    ]:
        said = export(*arguments)
        assert (said.code, words in said.err) == (2, True), said.err
