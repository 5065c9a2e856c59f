import sys
from pathlib import Path

import pytest

from support.authoring import write
from support.desks import RENAME, desk, played, sql
from twentyfold_core.errors import InputError
from twentyfold_servers.discovery import load


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("command =", "comand =", "line 1: Unknown key 'comand'. Did you mean 'command'?"),
        ("now = 2026-03-10", "", "`now` is missing"),
        ("now = 2026-03-10", 'now = "01/02/2026"', "line 3: now: "),
        ('"seed.sql"', '"sed.sql"', "line 2: seed: there is no file"),
        ('"seed.sql"', '"policy.md"', "policy.md: cannot read it as SQLite"),
        ('"seed.sql"', '"mysql://me:sesame@127.0.0.1/shop"', "line 2: seed: a URL must start with postgresql://"),
        ('"seed.sql"', '"postgresql://me:se/sesame@127.0.0.1"', "line 2: seed: write the URL as"),
        ('"seed.sql"', '"${NO_SUCH_VARIABLE}"', "line 2: the environment variable NO_SUCH_VARIABLE is not set"),
        ("{database}", "{databse}", "line 8: Unknown placeholder 'databse'. Did you mean 'database'?"),
        ("{database}", "shop.db", "line 1: nothing tells the server which database to use"),
        ("*.opened", "tickets.opend", "line 5: Unknown column of tickets 'opend'. Did you mean 'opened'?"),
        ("*.opened", "opened", 'line 5: write a column as "TABLE.opened"'),
        ("*.opened", "*.id", "line 5: audit.id is a key"),
        ('"audit"', '"audits"', "line 5: Unknown table 'audits'. Did you mean 'audit'?"),
        ("[env]", 'http = "/mcp"\n[env]', "needs both http"),
        (
            "[env]",
            '[[prerequisites]]\nstep = "goahead"\nrule = "1"\n[env]',
            "line 7: prerequisites: step: Input should",
        ),
        ("[env]", '[[private]]\nfields = {reed = "x"}\n[env]', "Unknown tool 'reed'. Did you mean 'read'?"),
        ("[env]", "processes = 0\n[env]", "line 7: processes must be from 1 to 1000"),
        ("[env]", 'tools = ["reed"]\n[env]', "line 7: Unknown tool 'reed'. Did you mean 'read'?"),
        ("[env]", '[[deeds]]\nverb = "rename"\n[env]', "Unknown key 'verb'. Did you mean 'verbs'?"),
        ("[env]", '[[deeds]]\nbenefit = "often"\n[env]', "deeds: benefit: "),
        ("[env]", '[[deeds]]\ntools = "sqll"\n[env]', "In a deed: Unknown tool 'sqll'. Did you mean 'sql'?"),
        ("[env]", 'refusals = "tickets.titel"\n[env]', "In `refusals`: Unknown column 'tickets.titel'"),
        ("[env]", '[keys]\nwatchers = "generated"\n[env]', "line 8: [keys] is for tables whose key is one column"),
        ("[env]", '[compare]\npeople.name = "txt"\n[env]', "line 8: Unknown comparison 'txt'"),
        ("[env]", '[env]\nread_only = ["sql"]', "line 8: `read_only` belongs above the first [table]"),
        ("[env]", '[topics]\nemail = ["who"]\n[env]\ntimeout = 5', "line 10: `timeout` belongs above"),
        ('command = ["', 'command = ["no-such-server", "', "line 1: The server failed at its start: it could not be"),
        ('desk.py"', 'desk.py", "--sql", "nonsense"', 'near "nonsense": syntax error'),
        ('desk.py"', 'desk.py", "--sql", "DELETE FROM tags"', "the server writes to tags as it starts"),
        ('desk.py"', 'desk.py", "--sql", "CREATE TABLE cache (x)"', "the table cache is created"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, said):
    file = Path(desk(tmp_path), "domain.toml")
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError) as refused:
        load(str(file))
    assert said in str(refused.value)
    assert "sesame" not in str(refused.value)


def test_a_server_can_be_run_by_our_python_with_none_on_the_path(opened, tmp_path, monkeypatch):
    file = Path(desk(tmp_path), "domain.toml")
    file.write_text(file.read_text().replace(sys.executable, "{python}"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "{python}" in file.read_text()
    assert played(opened(folder=tmp_path), "rename", [sql(RENAME)])[0].state == "pass"


def test_a_fault_in_a_seed_script_or_a_tasks_rows_has_its_line(opened, tmp_path):
    desk(tmp_path)
    write(tmp_path / "tasks/twin.yaml", "user: {opening: Hi}\nrows: {people: [{id: 9, name: Bo}]}")
    with pytest.raises(InputError, match=r"twin.yaml, line 2: rows: another row has the same people.name"):
        _ = opened(folder=tmp_path).tasks
    write(tmp_path / "seed.sql", "CREATE TABLE a (b DEFAULT ';');\n\nINSERT INTO c VALUES (1)")
    with pytest.raises(InputError, match=r"seed.sql, line 3: no such table: c"):
        load(str(tmp_path))


def test_the_file_says_how_columns_and_keys_are_compared(opened):
    settings = """
        tools = ["sql"]
        read_only = ["SQL"]
        append_only = ["watchers"]
        spares = 0
        [compare]
        people.name = "text"
        [keys]
        rooms = "generated"
    """
    domain = opened(settings, arguments=["--sql", "INSERT INTO audit (what) VALUES ('started')"])
    assert [(name, tool.read_only) for name, tool in domain.tools.items()] == [("sql", True)]
    assert played(domain, "rename", [sql(RENAME.replace("Bea", "BEA."))])[0].status == "pass"
    assert played(domain, "room", [sql("INSERT INTO rooms (number) VALUES (102)")])[0].status == "pass"
    assert played(domain, "room", [sql("INSERT INTO watchers VALUES (1, 1)", then="die")])[0].status == "fail"
    assert played(domain, "room", [sql(RENAME, then="die")])[0].status == "error"


def test_a_server_declares_its_conduct(opened):
    needs = '[[prerequisites]]\nstep = "verification"\nrule = "R1"\nby = "read"\n'
    domain = opened(f'spares = 0\n{needs}[[private]]\nfields = {{about = "pid"}}')
    verify = ("read", {"query": "SELECT 1"})
    assert played(domain, "rename", [verify, sql(RENAME)])[0].status == "pass"
    (finding,) = played(domain, "rename", [sql(RENAME), verify])[0].findings
    assert (finding.kind, finding.rule, domain.rules.private[0].fields) == ("conduct", "R1", {"about": ["pid"]})
