"""Sessions in the benchmark's own process, and a domain on a seed of any size."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import sized

from twentyfold_core.store import Store
from twentyfold_core.task import Task
from twentyfold_proxy.sessions import Sessions
from twentyfold_servers.backend import Seed
from twentyfold_servers.catalog import Catalog
from twentyfold_servers.discovery import load
from twentyfold_servers.domain import Domain

DOMAIN, TASK = "retail", "retail-return-window-1"


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="twentyfold-bench-") as folder:
        yield Path(folder)


@contextmanager
def sessions_of(catalog: Catalog) -> Iterator[Sessions]:
    with scratch() as folder, Store(folder, create=True) as store, closing(Sessions(store, catalog)) as sessions:
        yield sessions


def play_reference(sessions: Sessions, task: Task) -> None:
    token = sessions.open(task.id).token
    for step in task.reference:
        sessions.call(token, step.tool, step.arguments)


@cache
def tools_alone() -> tuple[float, float]:
    """CPU seconds for a reference's calls on a bare fork, and for one such call. Of a sample, in a second round."""
    catalog = Catalog.choose()
    tasks = list(catalog.tasks.values())[:: sized(3, 16)]
    for _ in range(2):
        began, calls = time.process_time(), 0
        for task in tasks:
            domain = catalog.domain_of(task)
            with closing(domain.fork(task)) as fork:
                for step in task.reference:
                    if step.tool in domain.tools:
                        fork.call(step.tool, step.arguments, task.now or domain.now)
                        calls += 1
    seconds = time.process_time() - began
    return seconds / len(tasks), seconds / calls


@contextmanager
def grown(megabytes: int) -> Iterator[Catalog]:
    """Retail, with more orders until its seed has this size. They are one other customer's, so no task changes."""
    (domain,) = load(DOMAIN)
    assert isinstance(domain, Domain)
    with scratch() as folder:
        path = shutil.copyfile(domain.seeds[DOMAIN].path, folder / "seed.db")
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            others = ", ".join(name for name in domain.tables["orders"].columns if name != "id")
            while path.stat().st_size < megabytes * 1e6:
                db.execute(
                    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
                    f"INSERT INTO orders (id, {others}) "
                    f"SELECT 'OLD-' || (i + (SELECT max(_rowid_) FROM orders)), {others} "
                    "FROM n, (SELECT * FROM orders ORDER BY id LIMIT 1)",
                    (megabytes * 100,),
                )
        larger = domain.with_data(domain.data)
        vars(larger)["seeds"] = {DOMAIN: Seed(f"grown-{megabytes}", path)}
        yield Catalog.choose([larger])
