from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twentyfold_core.effects import net_effects
from twentyfold_core.errors import DomainBug
from twentyfold_core.session import Change
from twentyfold_servers.kit.forks import PooledFork
from twentyfold_servers.sqlite.copies import Copy
from twentyfold_servers.sqlite.pool import Pool

# SQLAlchemy warns of a tool that closes its connection.
pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
KEYS, NAMES = st.integers(1, 3), st.sampled_from("abc")
FLOATS = st.floats(allow_nan=False, allow_infinity=False)


def shaped(text, *parts):
    return st.builds(text.format, *parts)


STATEMENTS = st.one_of(
    shaped(
        "INSERT OR {} INTO owners VALUES ({}, '{}', NULL, NULL)", st.sampled_from(["REPLACE", "IGNORE"]), KEYS, NAMES
    ),
    shaped("INSERT OR ROLLBACK INTO owners (name) VALUES ('{}')", NAMES),
    shaped(
        "UPDATE owners SET score = {!r}, photo = x'{}' WHERE id = {}",
        FLOATS,
        st.binary(max_size=3).map(bytes.hex),
        KEYS,
    ),
    shaped("UPDATE OR REPLACE owners SET name = '{}' WHERE id = {}", NAMES, KEYS),
    shaped("UPDATE owners SET name = NULL WHERE id = {}", KEYS),
    shaped("UPDATE OR IGNORE owners SET id = {} WHERE id = {}", KEYS, KEYS),
    shaped("DELETE FROM owners WHERE id = {}", KEYS),
    shaped("INSERT OR REPLACE INTO pets SELECT id, {}, '{}' FROM owners WHERE id = {}", KEYS, NAMES, KEYS),
    shaped("UPDATE OR IGNORE pets SET owner = {} WHERE owner = {}", KEYS, KEYS),
    shaped("UPDATE pets SET name = '{}' WHERE number = {}", NAMES, KEYS),
    shaped("INSERT INTO visits (owner) VALUES ({})", KEYS),
    shaped("INSERT INTO marks VALUES ({})", KEYS),
    shaped("UPDATE marks SET mark = {} WHERE mark = {}", KEYS, KEYS),
    shaped("DELETE FROM marks WHERE rowid = (SELECT max(rowid) FROM marks WHERE mark = {})", KEYS),
    st.sampled_from(["commit", "refuse"]),
)
MISDEEDS = [
    *("COMMIT", "END", "ROLLBACK", "BEGIN", "VACUUM", "ANALYZE", "ATTACH ':memory:' AS other"),
    *("SAVEPOINT call", "RELEASE call", "ROLLBACK TO call", "INSERT OR ROLLBACK INTO ledger VALUES (1, 'again')"),
    *("CREATE TABLE extra (a)", "DROP TABLE marks", "ALTER TABLE marks ADD b", "DROP TRIGGER noted"),
    *("CREATE UNIQUE INDEX once ON pets (name)", "INSERT INTO hidden VALUES (1)", "UPDATE sqlite_sequence SET seq = 9"),
    *("CREATE TEMP TABLE scratch (a UNIQUE)", "CREATE TEMP TABLE Marks (mark)", "CREATE TABLE temp.marks (mark)"),
    "CREATE TEMP VIEW owners AS SELECT 1",
    "CREATE TEMP TRIGGER quiet AFTER INSERT ON marks BEGIN SELECT RAISE(IGNORE); END",
    *(f"PRAGMA {name} = ON" for name in ("query_only", "writable_schema", "case_sensitive_like", "defer_foreign_keys")),
    *("PRAGMA recursive_triggers = OFF", "PRAGMA foreign_keys = OFF", "PRAGMA user_version = 7"),
    *("rollback", "close", "invalidate", "autocommit", "executescript", "cursor script", "function", "collation"),
    *("row factory", "no authorizer", "blob", "listener", "with", "drop triggers", "write at commit"),
]
STATEMENTS |= st.sampled_from(["INSERT INTO tickets VALUES (NULL)", "SELECT * FROM json_each('[1]')"])
MISBEHAVING = shaped("{}{}", st.sampled_from(["", "try "]), st.sampled_from(MISDEEDS))
# What a session could notice of an earlier one, beside its rows.
SURROUNDINGS = """
SELECT upper('a'), 'a' LIKE 'A', (SELECT group_concat(sql) FROM sqlite_master),
    (SELECT count(*) FROM sqlite_temp_master), (SELECT count(*) FROM pragma_database_list), *
FROM pragma_query_only, pragma_recursive_triggers, pragma_foreign_keys, pragma_defer_foreign_keys, pragma_user_version
"""
HIDDEN = "SELECT * FROM hidden"
CALLS = st.lists(
    st.lists(st.integers(0, 3).flatmap(lambda n: STATEMENTS if n else MISBEHAVING), min_size=1, max_size=5),
    min_size=1,
    max_size=5,
)


def new_pool(domain, size=1):
    return Pool(domain.name, domain.tables, domain.seeds[domain.name].path.read_bytes(), size)


def fork_of(domain, pool=None, start=()):
    return PooledFork(pool or new_pool(domain), domain.functions, [], start)


def state(domain, fork):
    return {name: sorted(fork.rows(name), key=repr) for name in domain.tables}


def run(domain, fork, *statements):
    return fork.call("sql", {"statements": list(statements)}, domain.now)


def play(domain, fork, calls):
    """The journal, as it reads after a trip through the store."""
    journal = []
    for statements in calls:
        with suppress(DomainBug):
            journal.append([Change.model_validate_json(c.stored()) for c in run(domain, fork, *statements).changes])
    return journal


@settings(max_examples=150)
@given(calls=CALLS)
def test_the_state_rebuilt_from_the_journal_equals_the_live_database(vet, calls):
    live, rebuilt = fork_of(vet), fork_of(vet)
    folded = state(vet, rebuilt)
    journal = play(vet, live, calls)
    for changes in journal:
        rebuilt.restore(changes)
    assert state(vet, rebuilt) == state(vet, live)
    for effect in net_effects(enumerate(journal)):
        if effect.before is not None:
            folded[effect.table].remove(effect.before)
        if effect.after is not None:
            folded[effect.table].append(effect.after)
    assert {name: sorted(rows, key=repr) for name, rows in folded.items()} == state(vet, live)


@settings(max_examples=60)
@given(earlier=CALLS, calls=CALLS)
def test_a_reused_fork_equals_a_new_one(vet, earlier, calls):
    pool = new_pool(vet)
    other, reused, new = fork_of(vet, pool), fork_of(vet, pool), fork_of(vet)
    play(vet, other, earlier)
    left = state(vet, other)
    for statements in calls:
        assert net(play(vet, reused, [statements])) == net(play(vet, new, [statements]))
        # The pool has one copy, so this takes it away between calls.
        assert state(vet, other) == left
    assert state(vet, reused) == state(vet, new)
    assert peek(vet, reused, SURROUNDINGS) == peek(vet, fork_of(vet), SURROUNDINGS)
    reused.close()
    other.close()
    assert peek(vet, fork_of(vet, pool), HIDDEN) == []


def test_a_copy_keeps_a_tasks_rows_for_that_task_alone(vet):
    pool, seed = new_pool(vet), fork_of(vet).rows("marks")
    starts = {mark: [Change(database=vet.name, table="marks", key=None, after={"mark": mark})] for mark in (71, 72)}
    for mark in (71, 71, 72, 71):
        fork = fork_of(vet, pool, starts[mark])
        assert fork.rows("marks") == [*seed, {"mark": mark}]
        run(vet, fork, "DELETE FROM marks", "INSERT INTO marks VALUES (9)")
        fork.close()


def peek(domain, fork, statement):
    return fork.call("peek", {"statement": statement}, domain.now).result


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_no_tool_reaches_another_session_or_hides_a_write(vet, misdeed):
    fresh = fork_of(vet)
    seed, surroundings = state(vet, fresh), peek(vet, fresh, SURROUNDINGS)
    after = ["try SAVEPOINT again", "INSERT INTO marks VALUES (4)", "INSERT OR REPLACE INTO owners (name) VALUES ('b')"]
    for statements in ([misdeed], [f"try {misdeed}", *after], [f"try {misdeed}", *after, "refuse"]):
        pool, rebuilt = new_pool(vet), fork_of(vet)
        first = fork_of(vet, pool)
        for changes in play(vet, first, [["UPDATE owners SET score = 30"], statements]):
            rebuilt.restore(changes)
        assert rebuilt.rows("owners", {"id": 1})[0]["score"] == 30
        assert state(vet, first) == state(vet, rebuilt)
        first.close()
        second = fork_of(vet, pool)
        assert (state(vet, second), peek(vet, second, SURROUNDINGS)) == (seed, surroundings)
        assert peek(vet, second, HIDDEN) == []


def test_a_temporary_table_and_a_savepoint_work_within_a_call(vet):
    fork = fork_of(vet)
    scratch = ["CREATE TEMP TABLE t (a UNIQUE)", "INSERT INTO t VALUES (5)", "INSERT INTO marks SELECT a FROM t"]
    undone = ["SAVEPOINT call", "DELETE FROM marks", "ROLLBACK TO call"]
    for _ in range(2):
        assert [change.after for change in run(vet, fork, *scratch, *undone).changes] == [{"mark": 5}]


def test_a_connection_that_a_tool_kept_cannot_change_its_session_later(vet):
    pool = new_pool(vet)
    with pool.lease() as lease:
        kept = lease.copy.db
    fork = fork_of(vet, pool)
    before = state(vet, fork)
    kept.execute("DELETE FROM marks")
    assert state(vet, fork) == before


def test_a_restored_copy_keeps_its_search_index_and_its_used_keys(vet):
    live, rebuilt = fork_of(vet), fork_of(vet)
    calls = [
        ["INSERT INTO owners (name) VALUES ('zed')"],
        ["INSERT INTO tickets VALUES (NULL)"],
        ["DELETE FROM tickets"],
    ]
    for changes in play(vet, live, calls):
        rebuilt.restore(changes)
    for fork in (live, rebuilt):
        assert peek(vet, fork, "SELECT name FROM owners_fts('zed')") == [["zed"]]
        assert run(vet, fork, "INSERT INTO tickets VALUES (NULL)").changes[0].key == {"id": 2}


@pytest.mark.parametrize(("sessions", "writes", "copies", "rows_a_call"), [(17, 60, None, 0), (200, 4, 16, 1)])
def test_sessions_that_take_turns_are_restored_by_net_effects(vet, monkeypatch, sessions, writes, copies, rows_a_call):
    replayed, replay = [], Copy.replay

    def counted(copy, batches, *more):
        replayed.extend(change for batch in batches for change in batch)
        replay(copy, batches, *more)

    monkeypatch.setattr(Copy, "replay", counted)
    pool = new_pool(vet, copies)
    forks = [fork_of(vet, pool) for _ in range(sessions)]
    for _ in range(writes):
        for number, fork in enumerate(forks):
            run(vet, fork, f"UPDATE owners SET score = coalesce(score, 0) + {number} WHERE id = 1")
    assert len(replayed) <= sessions * writes * rows_a_call
    assert [fork.rows("owners")[0]["score"] for fork in forks] == [number * writes for number in range(sessions)]


def net(journal):
    return sorted(repr((effect.table, effect.before, effect.after)) for effect in net_effects(enumerate(journal)))


def changed(outcome):
    return [
        (change.table, change.key, change.before is not None, change.after is not None) for change in outcome.changes
    ]


def test_floats_and_bytes_are_captured_exactly(vet):
    (change,) = run(vet, fork_of(vet), "UPDATE owners SET score = 0.1 + 0.2, photo = x'00ff' WHERE id = 1").changes
    assert (change.after["score"], change.after["photo"]) == (0.30000000000000004, "00ff")


def test_a_row_that_replace_displaces_is_seen_with_its_cascade(vet):
    outcome = run(vet, fork_of(vet), "INSERT OR REPLACE INTO owners (id, name) VALUES (3, 'a')")
    assert changed(outcome) == [
        ("owners", {"id": 1}, True, False),
        ("pets", {"owner": 1, "number": 1}, True, False),
        ("owners", {"id": 3}, False, True),
    ]


def test_a_triggers_write_is_journalled_and_replayed_once(vet):
    rebuilt = fork_of(vet)
    rebuilt.restore(run(vet, fork_of(vet), "UPDATE pets SET name = 'z' WHERE owner = 1").changes)
    assert rebuilt.rows("marks", {"mark": 9}) == [{"mark": 9}]
    run(vet, rebuilt, "UPDATE pets SET name = 'y' WHERE owner = 1")
    assert len(rebuilt.rows("marks", {"mark": 9})) == 2


def test_two_rows_that_swap_a_unique_value_are_replayed(vet):
    swap = [f"UPDATE owners SET name = '{name}' WHERE id = {key}" for name, key in (("x", 1), ("a", 2), ("b", 1))]
    live, rebuilt = fork_of(vet), fork_of(vet)
    rebuilt.restore(run(vet, live, *swap).changes)
    assert state(vet, rebuilt) == state(vet, live)
    assert [row["name"] for row in rebuilt.rows("owners")] == ["b", "a"]


def test_a_tools_own_commit_survives_neither_its_refusal_nor_its_session(vet):
    pool = new_pool(vet)
    fork, seed = fork_of(vet, pool), state(vet, fork_of(vet))
    assert run(vet, fork, "DELETE FROM marks", "commit", "refuse").error == "refusal"
    assert state(vet, fork) == seed
    assert len(run(vet, fork, "DELETE FROM marks", "commit").changes) == 2
    fork.close()
    assert state(vet, fork_of(vet, pool)) == seed


@pytest.mark.parametrize("undo", ["rollback", "close session"])
def test_a_rollback_goes_back_to_the_tools_last_commit(vet, undo):
    insert = "INSERT INTO marks VALUES ({})".format
    outcome = run(vet, fork_of(vet), insert(5), "commit", insert(6), "commit", insert(7), undo)
    assert [change.after for change in outcome.changes] == [{"mark": 5}, {"mark": 6}]


@pytest.mark.parametrize(
    ("write", "read"),
    [
        ("INSERT INTO hidden VALUES ('zed')", HIDDEN),
        ("INSERT INTO owners_fts VALUES ('zed')", "SELECT name FROM owners_fts('zed')"),
        ("INSERT INTO ledger (line) VALUES ('zed')", HIDDEN),
    ],
)
def test_rows_that_no_model_declares_stay_with_their_session(vet, write, read):
    pool = new_pool(vet)
    first, second = fork_of(vet, pool), fork_of(vet, pool)
    assert not run(vet, first, write).error
    assert (peek(vet, second, read), peek(vet, first, read)) == ([], [["zed"]])
    first.close()
    assert peek(vet, fork_of(vet, pool), read) == []
    assert not vet.journal_is_all


def test_a_row_that_was_deleted_and_made_again_keeps_its_place_in_a_restored_copy(vet):
    live, rebuilt = fork_of(vet), fork_of(vet)
    calls = [["DELETE FROM pets WHERE owner = 1"], ["INSERT INTO pets VALUES (1, 1, 'a')"]]
    for changes in play(vet, live, calls):
        rebuilt.restore(changes)
    assert [[row["owner"] for row in fork.rows("pets")] for fork in (live, rebuilt)] == [[2, 1], [2, 1]]


def test_a_deferred_key_may_be_broken_within_a_call_but_not_by_it(vet):
    fork = fork_of(vet)
    assert not run(vet, fork, "INSERT INTO visits VALUES (1, 7)", "INSERT INTO owners (id) VALUES (7)").error
    with pytest.raises(DomainBug, match="pointing at no row of owners"):
        run(vet, fork, "INSERT INTO visits VALUES (2, 8)")
    assert fork.rows("visits") == [{"id": 1, "owner": 7}]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("sql", {"statements": ["DELETE FROM pets", "INSERT OR ROLLBACK INTO owners (name) VALUES ('a')"]}, "UNIQUE"),
        ("sql", {"statements": ["DELETE FROM pets", "UPDATE ledger SET line = 'other'"]}, "append-only"),
        ("sql", {"statements": ["DELETE FROM pets", "no such SQL"]}, "OperationalError"),
        ("peek", {"statement": "DELETE FROM pets"}, "read-only"),
    ],
)
def test_a_bug_loses_its_own_call_and_no_earlier_one(vet, tool, arguments, message):
    fork = fork_of(vet)
    run(vet, fork, "INSERT INTO marks VALUES (5)")
    before = state(vet, fork)
    with pytest.raises(DomainBug, match=message):
        fork.call(tool, arguments, vet.now)
    assert state(vet, fork) == before


def test_a_change_that_is_undone_within_a_call_is_none(vet):
    there_and_back = [f"UPDATE owners SET name = '{name}' WHERE id = 1" for name in "xa"]
    assert run(vet, fork_of(vet), *there_and_back).changes == []


def test_many_forks_on_few_copies_see_only_their_own_writes(vet):
    pool, seed = new_pool(vet, 2), vet.seeds[vet.name].path.read_bytes()

    def session(number):
        fork = fork_of(vet, pool)
        for _ in range(3):
            run(vet, fork, f"UPDATE owners SET score = coalesce(score, 0) + {number} WHERE id = 1")
        return fork.rows("owners", {"id": 1})[0]["score"]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(session, range(50))) == [3 * number for number in range(50)]
    assert vet.seeds[vet.name].path.read_bytes() == seed
