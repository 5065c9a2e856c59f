"""Scoring stored sessions against today's tasks and grader, with no agent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from twentyfold_core.errors import InputError
from twentyfold_core.session import Session
from twentyfold_core.store import Store
from twentyfold_core.verdict import Verdict
from twentyfold_grader.grading import VERSION, grade
from twentyfold_grader.queue import grade_ended
from twentyfold_grader.readable import plural
from twentyfold_grader.report.tables import ReportTable
from twentyfold_servers.backend import Backend
from twentyfold_servers.catalog import Catalog
from twentyfold_servers.discovery import installed


@dataclass(frozen=True)
class Changed:
    """A session whose verdict is not what it was."""

    id: str
    task: str
    before: Verdict
    after: Verdict


@dataclass(frozen=True)
class Rerun:
    """A task whose sessions cannot be held to today's version, because an agent would now see something else."""

    task: str
    reason: str
    sessions: int


@dataclass
class Regraded:
    """What a regrade found."""

    sessions: int = 0
    passed: int = 0
    changed: list[Changed] = field(default_factory=list)
    needs_rerun: list[Rerun] = field(default_factory=list)
    not_found: list[str] = field(default_factory=list)
    """Tasks that today's domains lack."""

    @property
    def all_passed(self) -> bool:
        """A session that could not be regraded has not passed today's task."""
        return self.passed == self.sessions and not self.needs_rerun and not self.not_found

    def plain(self) -> dict[str, Any]:
        changed = [
            {"id": c.id, "task": c.task, "before": _outcome(c.before), "after": _outcome(c.after)} for c in self.changed
        ]
        reruns = [asdict(rerun) for rerun in self.needs_rerun]
        return {"regraded": self.sessions, "changed": changed, "needs_rerun": reruns, "not_found": self.not_found}

    def title(self) -> str:
        changed = plural(len(self.changed), "verdict")
        return f"Regraded {plural(self.sessions, 'session')}, of which {self.passed:,} passed; {changed} changed."

    def tables(self) -> Iterator[ReportTable]:
        if self.changed:
            rows = [[c.id, c.task, _words(c.before), _words(c.after)] for c in self.changed]
            yield ReportTable(
                "Changed", ["session", "task", "before", "now"], rows, "slll", "Earlier verdicts are kept."
            )
        if self.needs_rerun:
            rows = [[rerun.task, rerun.reason, f"{rerun.sessions:,}"] for rerun in self.needs_rerun]
            caption = (
                "Each task needs a rerun: the agent would see something else today. "
                "Their sessions stand on the task as it was, and are regraded only by a newer grader."
            )
            yield ReportTable("Needs a rerun", ["task", "what changed", "sessions"], rows, "llr", caption)
        if self.not_found:
            caption = "Their verdicts stand. If their domain is a folder, name it with --domain."
            yield ReportTable("Not among today's tasks", ["task"], [[task] for task in self.not_found], "l", caption)


def regrade(store: Store, domains: Sequence[str] = ()) -> Regraded:
    """Grade each graded session again. `domains` are names or folders, beside the installed ones that the run used."""
    if store.is_read_only:
        raise InputError(f"The run folder {store.folder} is read-only, so new verdicts cannot be kept. Copy it first.")
    grade_ended(store)
    by_task = defaultdict(list)
    for session, verdict in store.sessions():
        if session.ended is not None and verdict is not None:
            by_task[session.task].append((session, verdict))
    if not by_task:
        raise InputError(f"{store.folder} has no graded session to regrade.")
    homes = {task: store.task_version(sessions[0][0].edition).task.domain for task, sessions in by_task.items()}
    backends = _todays(domains, set(homes.values()))
    if not backends.keys() & homes.values():
        names = ", ".join(sorted(set(homes.values())))
        raise InputError(f"Cannot find the domain of this run's tasks ({names}). Name its folder with --domain.")
    result, current = Regraded(), {}
    for task_id, sessions in by_task.items():
        domain = backends.get(homes[task_id])
        if domain is None or task_id not in domain.tasks:
            result.not_found.append(task_id)
        elif key := _regrade_task(store, domain, task_id, sessions, result):
            current[task_id] = key
    # The run now stands on today's versions, so `run` may add trials of them.
    if (plan := store.plan()) and (tasks := {t: current.get(t, k) for t, k in plan.tasks.items()}) != plan.tasks:
        store.set_plan(plan.model_copy(update={"tasks": tasks}))
    return result


def _todays(given: Sequence[str], needed: set[str]) -> dict[str, Backend]:
    backends = dict(Catalog.choose(given, to_play=False).domains) if given else {}
    if others := sorted((needed & set(installed(pressure=True))) - backends.keys()):
        backends |= Catalog.choose(others).domains
    return backends


def _regrade_task(
    store: Store, domain: Backend, task_id: str, sessions: Sequence[tuple[Session, Verdict]], result: Regraded
) -> str | None:
    """Returns the hash of today's version if every session now stands on it."""
    today = domain.edition(domain.tasks[task_id])
    stale = [session for session, _ in sessions if not today.shows_the_same_as(store.task_version(session.edition))]
    if stale:
        old = store.task_version(stale[0].edition)
        if old.task.rows != today.task.rows or old.seeds != today.seeds:
            reason = "its starting rows"
        else:
            reason = "its user" if old.task.user != today.task.user else "its policy, articles, tools or clock"
        result.needs_rerun.append(Rerun(task_id, reason if old.seeds else "it was imported", len(stale)))
    key = None
    if len(stale) < len(sessions):
        key = store.keep(today, domain.rules, domain.seed_files(), domain.handbook)
    graded_against = store.graded_against([session.id for session, _ in sessions])
    for session, before in sessions:
        own_key = graded_against[session.id]
        own = store.task_version(own_key)
        if key and today.shows_the_same_as(store.task_version(session.edition)):
            against, task, rules = key, today.task, domain.rules
        elif own.seeds and before.grader < VERSION:
            # Today's task does not apply to it, but today's grader does.
            against, task, rules = own_key, own.task, store.rules(own.rules)
        else:
            continue
        after = grade(task, rules, store.calls(session.id), session)
        result.sessions += 1
        result.passed += after.status == "pass"
        if after.plain() != before.plain() or own_key != against:
            store.add_verdict(session.id, against, after, replace=True)
        if _outcome(after) != _outcome(before):
            result.changed.append(Changed(session.id, task_id, before, after))
    return None if stale else key


def _outcome(verdict: Verdict) -> dict[str, Any]:
    return verdict.model_dump(mode="json", include={"status", "signature", "harmful", "findings"})


def _words(verdict: Verdict) -> str:
    if verdict.status != "fail":
        return verdict.status
    return f"fail ({verdict.signature}, {plural(len(verdict.findings), 'finding')})"
