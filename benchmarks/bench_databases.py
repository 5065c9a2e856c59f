"""An outside server's session on two million rows beside two thousand, on SQLite and PostgreSQL."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from figures import Figure, sized
from playing import scratch
from processes import COMMAND, Server, mebibytes, proxy

TESTS = Path(__file__).parent.parent / "tests"
sys.path.append(str(TESTS))
from support.postgres import find_initdb, own_cluster  # noqa: E402

SIZES, SESSIONS = (2000, sized(2_000_000, 20_000)), sized(40, 10)
SEED = """
CREATE TABLE customers (id {key}, name text);
CREATE TABLE orders (id {key}, customer int, state text, total int);
CREATE TABLE audit (what text);
INSERT INTO customers (name) {numbers} SELECT 'Customer ' || i FROM n WHERE i % 10 = 0;
INSERT INTO orders (customer, state, total) {numbers} SELECT 1 + i % 100, 'open', i % 997 FROM n WHERE i % 10 > 1;
INSERT INTO audit {numbers} SELECT 'opened' FROM n WHERE i % 10 = 1;
CREATE INDEX by_customer ON orders (customer);
"""
NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})"
TASK = """
rows: {customers: [{id: 9000000, name: Ada}]}
user: {opening: Replace my order 700.}
expect:
  effects:
    - {update: orders, key: 700, values: {state: replaced}}
    - {insert: audit, values: {what: replaced}}
    - {insert: orders, values: {customer: 9000000, state: open, total: 5}}
"""
STEPS = [
    ("read", {"query": "SELECT * FROM orders WHERE id = 700"}),
    ("sql", {"script": "UPDATE orders SET state = 'replaced' WHERE id = 700; INSERT INTO audit VALUES ('replaced')"}),
    ("sql", {"script": "INSERT INTO orders (customer, state, total) VALUES (9000000, 'open', 5)"}),
    ("finish_task", {"message": "It is replaced."}),
]


def measure() -> Iterator[Figure]:
    with scratch() as folder, ExitStack() as stack:
        # The seeds' files for runs are cached, and these are too large to leave behind.
        stack.callback(os.environ.update, os.environ.copy())
        stack.callback(os.environ.pop, "XDG_CACHE_HOME")
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        yield from _compared("SQLite", folder, [_sqlite(folder, rows) for rows in SIZES])
        if find_initdb() and find_spec("psycopg"):
            cluster = stack.enter_context(own_cluster("bench"))
            yield from _compared("PostgreSQL", folder, [_postgres(cluster.url, rows) for rows in SIZES])


def _sqlite(folder: Path, rows: int) -> str:
    with closing(sqlite3.connect(folder / f"{rows}.db")) as db:
        db.executescript(SEED.format(key="INTEGER PRIMARY KEY", numbers=NUMBERS.format(rows)))
    return str(folder / f"{rows}.db")


def _postgres(url: str, rows: int) -> str:
    import psycopg

    with psycopg.connect(url, autocommit=True) as db:
        db.execute(f"CREATE DATABASE shop{rows}")
    with psycopg.connect(f"{url}{rows}", autocommit=True) as db:
        db.execute(SEED.format(key="serial PRIMARY KEY", numbers=NUMBERS.format(rows)))
        db.execute("ALTER TABLE orders ADD FOREIGN KEY (customer) REFERENCES customers")
        db.execute("VACUUM ANALYZE customers, orders, audit")
    return f"{url}{rows}"


def _domain(folder: Path, seed: str) -> Path:
    (folder / "tasks").mkdir(parents=True)
    (folder / "tasks/replace.yaml").write_text(TASK)
    (folder / "policy.md").write_text("Do as asked.")
    # A process's start and the wait for late writes are the same at any size, and would hide the rest.
    (folder / "domain.toml").write_text(
        f"command = {json.dumps([sys.executable, str(TESTS / 'support/desk.py')])}\nseed = {json.dumps(seed)}\n"
        'now = 2026-03-10\ntools = ["read", "sql"]\nreuse = true\nprocesses = 1\nlate_writes = 0\n'
        '[env]\nDESK_DB = "{database}"\n'
    )
    return folder


def _session(server: Server) -> float:
    """Milliseconds for a session. With one copy, the next cannot begin until this one is undone, so that counts too."""
    began = time.perf_counter()
    path = server.open("replace")
    for tool, arguments in STEPS:
        server.call(path, tool, arguments)
    return (time.perf_counter() - began) * 1000


def _compared(engine: str, folder: Path, seeds: list[str]) -> Iterator[Figure]:
    domains = [_domain(folder / f"{engine}{rows}", seed) for rows, seed in zip(SIZES, seeds, strict=True)]
    first = []
    with ExitStack() as stack:
        servers = []
        for domain in domains:
            began = time.perf_counter()
            servers.append(stack.enter_context(proxy(domain / "run", "--domain", str(domain))))
            _session(servers[-1])
            first.append(time.perf_counter() - began)
        # Five at a time and in turn, so that each size meets the same machine.
        rounds = [[[_session(server) for _ in range(6)][1:] for server in servers] for _ in range(SESSIONS // 5)]
        times = [median(one for some in size for one in some) for size in zip(*rounds, strict=True)]
        peaks = [mebibytes(server.pid, "VmHWM") for server in servers]
    for domain in domains:
        subprocess.run([*COMMAND, "grade", "--run", str(domain / "run")], check=True, capture_output=True)
    sizes = f"{engine}, {SIZES[1]:,} rows beside {SIZES[0]:,}"
    yield Figure(f"{sizes}: a warm session", times[1], "ms", times[0], "at most 2x")
    yield Figure(f"{sizes}: the proxy's peak memory", peaks[1], "MiB", peaks[0], "about 1x")
    yield Figure(f"{sizes}: from the start to the end of the first session", first[1], "s", first[0])
