"""A run of tau-bench's retail references, tau2's recorded episodes, and a session on a large seed and a small one.

It needs tau-bench's data in ../shared/tau, and measures nothing without it.
"""

import json
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from figures import Figure, sized
from runs import whole_suite

from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.backend import Backend
from twentyfold_servers.discovery import load
from twentyfold_tau.importer import import_domain

SHARED = Path(__file__).resolve().parents[2] / "shared" / "tau"
EXCEPTED = ("malformed_", "whole_float_for_integer", "certificate_listed_twice")
# It cancels one reservation and books another, so it writes to every table that can change.
TASK = "14"
ROUNDS, SESSIONS, TRIALS = 5, sized(60, 5), 40
TAU2 = 4.0
"""Trials a second of the same references in tau2, measured once on the two cores that docs/performance.md names."""


def measure() -> list[Figure]:
    if not SHARED.is_dir():
        print("  skipped: tau-bench's data is not in ../shared/tau")
        return []
    with TemporaryDirectory() as temporary:
        home = Path(temporary)
        domains = {name: _imported(SHARED / name, home / name) for name in ("retail", "airline")}
        run = whole_suite(TRIALS, "--domain", str(home / "retail"), "--in-process")
        name = f"{run.trials:,} trials of retail's references in process, graded, beside tau2"
        figures = [Figure(name, run.trials / run.seconds, "a second", TAU2, "at least 200")]
        figures += [figure for name, domain in domains.items() for figure in _oracle(name, domain)]
        return [*figures, *_by_seed(domains["airline"], _imported(_cut_down(home / "cut"), home / "small"))]


def _imported(source: Path, folder: Path) -> Backend:
    import_domain(source, folder)
    domain = load(str(folder))[0]
    _ = domain.tasks
    return domain


def _passes(domain: Backend, task_id: str, calls: list[dict[str, Any]]) -> bool:
    """Fork, play and grade. Whether the state is as expected."""
    task = domain.tasks[f"{domain.name}-{task_id}"]
    with LiveSession(domain, task) as play:
        journal = [play.call(call["tool"], call["arguments"]) for call in calls]
    return grade(task, domain.rules, journal).state == "pass"


def _oracle(name: str, domain: Backend) -> list[Figure]:
    lines = (SHARED / "oracle" / f"{name}_episodes.jsonl").read_bytes().splitlines()
    episodes = [episode for episode in map(json.loads, lines) if not episode["kind"].startswith(EXCEPTED)]
    episodes = episodes[:: sized(1, 20)]
    began = time.process_time()
    agreed = sum(_passes(domain, one["task_id"], one["calls"]) == one["db_match"] for one in episodes)
    each = (time.process_time() - began) / len(episodes)
    began = time.process_time()
    for _ in range(ROUNDS):
        json.loads((SHARED / name / "db.json").read_bytes())
    parsing = (time.process_time() - began) / ROUNDS
    return [
        Figure(f"{name}: verdicts that are tau2's", agreed, "episodes", len(episodes), target="all"),
        Figure(f"{name}: replaying and grading one, beside parsing db.json", each * 1000, "CPU ms", parsing * 1000),
    ]


def _cut_down(folder: Path) -> Path:
    """The airline with one task, and only the records that its gold actions name."""
    shutil.copytree(SHARED / "airline", folder, copy_function=shutil.copyfile)
    tasks = [task for task in json.loads((folder / "tasks.json").read_bytes()) if task["id"] == TASK]
    named = json.dumps(tasks[0]["evaluation_criteria"]["actions"])
    tables = json.loads((folder / "db.json").read_bytes())
    kept = {name: {key: row for key, row in rows.items() if key in named} for name, rows in tables.items()}
    (folder / "db.json").write_text(json.dumps(kept))
    (folder / "tasks.json").write_text(json.dumps(tasks))
    return folder


def _by_seed(full: Backend, small: Backend) -> list[Figure]:
    calls = [step.model_dump() for step in full.tasks[f"{full.name}-{TASK}"].reference]

    def timed(domain: Backend) -> float:
        began = time.process_time()
        if not all(_passes(domain, TASK, calls) for _ in range(SESSIONS)):
            raise AssertionError("The reference does not pass.")
        return (time.process_time() - began) / SESSIONS * 1000

    on_full, on_small = map(min, zip(*((timed(full), timed(small)) for _ in range(ROUNDS)), strict=True))
    sizes = [domain.seeds[domain.name].path.stat().st_size / 1000 for domain in (full, small)]
    return [
        Figure("the airline's seed in SQLite, beside a cut-down one", sizes[0], "kB", sizes[1]),
        Figure("a session on the first, beside one on the second", on_full, "CPU ms", on_small, target="about 1x"),
    ]
