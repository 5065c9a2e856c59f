"""A kit domain joined with an outside server on SQLite."""

from contextlib import closing

import pytest

from support.authoring import write
from support.desks import RENAME, desk, played
from twentyfold import Context, Domain
from twentyfold_core.task import Task, User

TASK = """
user: {opening: Hello.}
rows:
  owners: [{id: 3, name: c}]
  desk.people: [{id: 3, name: Cy}]
expect:
  effects:
    - {update: owners, key: 3, values: {name: z}}
    - {update: desk.people, key: 2, values: {name: Bea}}
"""
INSIDE = ("vet_sql", {"statements": ["UPDATE owners SET name = 'z' WHERE id = 3"]})
OUTSIDE = ("desk_sql", {"script": RENAME})


@pytest.fixture(scope="module")
def joined(vet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("joined")
    desk(folder / "desk", "spares = 0")
    write(folder / "policy.md", "Keep both in step.")
    write(folder / "tasks/both.yaml", TASK)
    domain = Domain.joining("both", [vet, "desk"], now=vet.now, folder=folder)

    @domain.tool
    def sql(ctx: Context) -> None:
        ctx.db.connection().exec_driver_sql(*INSIDE[1]["statements"])

    yield domain
    domain.parts["desk"].close()


@pytest.mark.parametrize(
    ("steps", "findings"),
    [
        ([INSIDE, OUTSIDE], []),
        ([OUTSIDE, ("sql", {})], []),
        ([INSIDE], [("missing", "people")]),
        ([OUTSIDE], [("missing", "owners")]),
        ([INSIDE, OUTSIDE, ("desk_sql", {"script": "DELETE FROM people WHERE id = 3"})], [("extra", "people")]),
    ],
)
def test_one_verdict_covers_both_databases(joined, steps, findings):
    verdict, calls = played(joined, "both", steps, respawn=not findings)
    assert [call.error for call in calls] == [None] * len(steps)
    assert [(finding.kind, finding.table) for finding in verdict.findings] == findings
    assert verdict.status == ("fail" if findings else "pass")


def test_it_lists_the_tools_and_policy_of_every_part(joined):
    assert {"vet_sql", "vet_peek", "desk_sql", "sql"} <= {tool.name for tool in joined.tools.values()}
    assert joined.policy.startswith("Keep both in step.") and joined.policy.endswith("Do as asked.")
    assert not joined.journal_is_all


def test_each_fork_of_a_task_starts_a_part_from_the_same_rows(joined, vet):
    task = next(iter(joined.tasks.values()))
    part = joined.parts[vet.name]
    first, second = (part.starting_changes(joined._split(task)[vet.name]) for _ in range(2))
    assert first and first is second


def test_two_versions_of_a_joined_task_and_its_part_alone_keep_their_own_rows(vet, tmp_path):
    write(tmp_path / "policy.md", "")
    pair = Domain.joining("pair", [vet, vet.renamed("twin")], now=vet.now, folder=tmp_path)

    def task(rows):
        return Task(id="t", domain="pair", user=User(), rows={table: [{"mark": mark}] for table, mark in rows.items()})

    first, second, alone = task({"marks": 5, "twin.marks": 6}), task({"twin.marks": 7}), task({"marks": 8})
    cases = [(pair, first, [[5], [6]]), (pair, second, [[], [7]]), (vet, alone, [[8], [8]])]
    for domain, version, marks in [*cases, *cases, cases[0], cases[0]]:
        with closing(domain.fork(version)) as fork:
            assert [[row["mark"] for row in fork.rows("marks", None, part)[2:]] for part in pair.parts] == marks
            assert fork.call(
                "vet_sql" if domain is pair else "sql", {"statements": ["DELETE FROM marks"]}, vet.now
            ).changes
