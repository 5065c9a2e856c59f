"""Several servers in one task, and a REST service behind a bridge."""

import json
import os
import shutil

import pytest

from support import outside
from support.authoring import write
from support.desks import DESK, RENAME, SEED, played
from support.proxy import LIBRARY
from support.waiting import until
from twentyfold_core.errors import InputError
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.discovery import load

SETTINGS = f"""
now = 2026-03-10
spares = 0
[env]
DESK_DB = "{{database}}"

[[prerequisites]]
step = "verification"
rule = "R1"
by = "read"
before = "crm_sql"

[servers.front]
command = {json.dumps(DESK)}
seed = "front.sql"
tools = ["sql", "about"]
ignore = ["audit"]

[servers.crm]
command = {json.dumps(DESK)}
seed = "crm.sql"
tools = ["sql", "open_ticket"]
ignore = ["*.opened"]

[servers.reports]
command = {json.dumps(DESK)}
seed = "./front.sql"
tools = ["read"]

[servers.books]
domain = {json.dumps(str(LIBRARY))}
"""
TASK = """
rows: {crm.people: [{id: 7, name: Cy}]}
user: {opening: Hello.}
expect:
  effects:
    - {update: people, database: front, key: 2, values: {name: Bea}}
    - {delete: people, database: crm, key: 7}
"""


def company(folder, settings=SETTINGS):
    for name in ("front.sql", "crm.sql"):
        write(folder / name, SEED)
    write(folder / "policy.md", "Do as asked.")
    write(folder / "tasks/both.yaml", TASK)
    return str(write(folder / "domain.toml", settings))


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    (found,) = load(company(tmp_path_factory.mktemp("company")))
    yield found
    found.close()


READ = ("read", {"query": "SELECT name FROM people WHERE id = 2"})
FRONT, CRM = ("front_sql", {"script": RENAME}), ("crm_sql", {"script": "DELETE FROM people WHERE id = 7"})


def test_tools_keep_their_names_unless_two_clash(stack):
    (library,) = load(str(LIBRARY))
    assert [*stack.tools] == ["front_sql", "about", "read", "crm_sql", "open_ticket", *library.tools]
    assert [*stack.rules.databases] == ["front", "crm", "books"]


def test_one_verdict_covers_every_database_and_a_shared_one_is_one(stack):
    verdict, calls = played(stack, "both", [FRONT, READ, CRM], respawn=True)
    assert (verdict.status, calls[1].result) == ("pass", [["Bea"]])
    verdict, _ = played(stack, "both", [CRM, READ, ("open_ticket", {"ticket": {"title": "Leak"}})])
    found = {(finding.kind, finding.database, finding.call) for finding in verdict.findings if finding.table}
    assert found >= {("missing", "front", None), ("extra", "crm", 3)}
    assert "R1" in [finding.rule for finding in verdict.findings]


def test_a_late_write_is_not_put_down_to_another_servers_call(stack):
    with LiveSession(stack, stack.tasks["both"]) as live:
        live.call("crm_sql", {"script": "SELECT 1"})  # So that the next one has no process to start.
        live.call("front_sql", {"script": RENAME, "after": 0.2})
        live.call(*CRM)
        until((stack.data / "written-late").exists)
        live.add_landed_writes()
    assert [{change.database for change in call.changes} for call in live.calls] == [set(), {"front"}, {"crm"}]


def test_a_kit_domain_writes_under_its_servers_name(stack):
    member = stack.fork(stack.tasks["both"]).rows("members", database="books")[0]["id"]
    case = ("open_case", {"person_id": member, "summary": "A question."})
    verdict, _ = played(stack, "both", [FRONT, READ, CRM, case], respawn=True)
    assert {(finding.kind, finding.database) for finding in verdict.findings} == {("extra", "books")}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('seed = "crm.sql"\n', "", "line 18: `seed` is missing. Add it under [servers.crm]"),
        ("spares = 0", 'tools = ["sql"]', "line 2: `tools` belongs under the [servers.NAME]"),
        ("[servers.books]", "[servers.books]\ntimeout = 1", "line 30: a server with `domain` takes no other key"),
        ('"crm_sql"', '"sql"', "Unknown tool 'sql'"),
        ('seed = "crm.sql"', 'seed = "crm.sql"\nenv = {DESK_DB = "{databse}"}', "line 21: Unknown placeholder"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, said):
    with pytest.raises(InputError) as refused:
        load(company(tmp_path, SETTINGS.replace(old, new)))
    assert said in str(refused.value)


def test_one_postgresql_database_under_two_urls_is_refused(tmp_path):
    settings = SETTINGS.replace('"front.sql"', '"postgresql://shop@127.0.0.1:1/shop"')
    with pytest.raises(InputError, match="line 26: seed: this is the database of front, under another URL"):
        load(company(tmp_path, settings.replace("./front.sql", "postgres://reader@localhost:1/shop?sslmode=disable")))


def test_a_server_that_is_never_called_runs_beside_the_one_that_it_shares_with(opened, tmp_path):
    starts = json.dumps(["sh", "-c", 'echo >> started; exec "$@"', "sh", *DESK])
    settings = SETTINGS.replace(f"reports]\ncommand = {json.dumps(DESK)}", f"reports]\ncommand = {starts}")
    domain = opened(folder=company(tmp_path, settings.partition("[servers.books]")[0]))
    played(domain, "both", [FRONT])
    before = (tmp_path / "started").read_text()
    played(domain, "both", [FRONT])
    assert (tmp_path / "started").read_text() == f"{before}\n"


@pytest.mark.outside
def test_a_rest_service_is_served_through_the_bridge(opened, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{outside.python().parent}{os.pathsep}{os.environ['PATH']}")
    domain = opened(folder=shutil.copytree(outside.EXAMPLES / "rest", tmp_path / "rest"))
    assert {name: tool.read_only for name, tool in domain.tools.items()} == {"find_member": True, "book_class": False}
    book = {"member_id": 11, "class_code": "yoga"}
    steps = [("find_member", {"email": "maren@example.com"}), ("book_class", book | {"member_id": 9})]
    verdict, calls = played(domain, "book", [*steps, ("book_class", book)])
    assert (verdict.status, calls[0].result["id"], calls[1].error) == ("pass", 11, "refusal")
