"""Checking many tasks, in several processes."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import TypeVar

from twentyfold_core.base import Data
from twentyfold_core.errors import InputError
from twentyfold_core.garbage import collect_seldom, keep_imports
from twentyfold_runner.certify.checks import check_domain, check_task
from twentyfold_runner.certify.predictable import Predictable, predictability
from twentyfold_runner.certify.results import Mutants, Result, TaskReport
from twentyfold_runner.certify.shape import Shape, measure
from twentyfold_runner.certify.untested import Gap, untested
from twentyfold_servers.backend import Backend
from twentyfold_servers.catalog import Catalog
from twentyfold_servers.discovery import installed

J = TypeVar("J")
R = TypeVar("R")

_TASKS_PER_PROCESS = 16
"""With fewer, starting a process costs more than it saves."""


class DomainReport(Data):
    """The outcome of the checks that are made once for a domain."""

    name: str
    lines: dict[str, Result]
    shape: Shape | None
    """None when the tables are not those of the models, and so cannot be read."""
    predictable: Predictable | None = None
    """None when it has no scenarios to make fresh tasks from."""
    untested: dict[str, Gap] = {}
    """By kind, what none of its tasks reaches."""


class Certificate(Data):
    """All that `twentyfold check` found."""

    passed: bool
    mutants: Mutants
    domains: list[DomainReport]
    """Empty when single tasks were chosen."""
    tasks: list[TaskReport]


def _check(catalog: Catalog, job: tuple[str, str | None]) -> DomainReport | TaskReport:
    name, task_id = job
    domain = catalog.domains[name]
    if task_id is None:
        lines = check_domain(domain)
        if lines["revisions"].status == "failed":
            return DomainReport(name=name, lines=lines, shape=None)
        return DomainReport(name=name, lines=lines, shape=measure(domain), predictable=predictability(domain))
    return check_task(domain, catalog.tasks[task_id])


_chosen = cache(Catalog.choose)


def _check_in_worker(
    domains: tuple[str, ...], tasks: tuple[str, ...], job: tuple[str, str | None]
) -> DomainReport | TaskReport:
    return _check(_chosen(domains, tasks), job)


def stop_at_other_hosts(domains: Iterable[Backend]) -> None:
    """Raises InputError if a domain's tools can reach a system that is not forked."""
    if found := [sentence for domain in domains for sentence in domain.other_hosts]:
        advice = (
            "`check` calls each tool many times with made-up arguments, and whatever the server then sends there is "
            "real, so no tool was called. Declare a stand-in as [services.NAME] and give the server {services.NAME} "
            'for that address. Or, if the host is safe to call, add allow_hosts = ["HOST"] to the server\'s settings.'
        )
        raise InputError("\n".join([*dict.fromkeys(found), advice]))


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_processes(
    here: Callable[[J], R], in_worker: Callable[[J], R], work: Sequence[J], jobs: int | None
) -> Iterator[R]:
    """Each job's result, in order. A few are done `here`, and many by workers."""
    processes = min(jobs or min(_processors(), len(work) // _TASKS_PER_PROCESS), len(work))
    if processes <= 1:
        yield from map(here, work)
        return
    # Workers load the domains for themselves: a forked SQLite connection or server process is not safe to use.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from pool.map(in_worker, work)
    finally:
        pool.shutdown(cancel_futures=True)


def certify(
    domains: Sequence[str] = (),
    tasks: Sequence[str] = (),
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Certificate:
    """Check the chosen tasks and, unless single tasks were named, their domains."""
    domains = domains or (() if tasks else list(installed(pressure=True)))
    catalog = Catalog.choose(domains, tasks)
    stop_at_other_hosts(catalog.domains.values())
    work: list[tuple[str, str | None]] = [] if tasks else [(name, None) for name in catalog.domains]
    work += [(task.domain, task.id) for task in catalog.tasks.values()]
    in_worker = partial(_check_in_worker, tuple(domains), tuple(tasks))
    done, checked = [], []
    for report in in_processes(partial(_check, catalog), in_worker, work, jobs):
        done.append(report)
        if isinstance(report, TaskReport):
            checked.append(report)
        progress(len(checked), len(catalog.tasks))

    def with_gaps(report: DomainReport) -> DomainReport:
        own = (task for task in checked if task.domain == report.name)
        return report.model_copy(update={"untested": untested(catalog.domains[report.name], own)})

    return Certificate(
        passed=all(result.status != "failed" for report in done for result in report.lines.values()),
        mutants=sum((count for report in checked for count in report.mutants.values()), Mutants()),
        domains=[with_gaps(report) for report in done if isinstance(report, DomainReport)],
        tasks=checked,
    )


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    keep_imports()
