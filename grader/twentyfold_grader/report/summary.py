"""Everything that a report says about a run, worked out once for all its formats."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Any

from twentyfold_core.base import digest
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Options
from twentyfold_core.stops import cut_off, is_played_again
from twentyfold_core.store import Store
from twentyfold_grader.causes.cause import Cause
from twentyfold_grader.causes.stored import cause_of
from twentyfold_grader.grading import grade
from twentyfold_grader.readable import plural
from twentyfold_grader.report.divergence import Divergence, find_divergence
from twentyfold_grader.report.fixes import Fix, fixes
from twentyfold_grader.report.patterns import Pattern, Suspect, patterns, suspects
from twentyfold_grader.report.scores import Scores, headline_k, score
from twentyfold_grader.report.trials import Run, TaskTrials, error_cause, read_run, unreviewed_note
from twentyfold_grader.report.user_doubts import UserDoubts, user_doubts


@dataclass(frozen=True)
class Versions:
    """Who played a run and on what: all that must match before two runs' scores can be compared."""

    agent: str | None
    """None for sessions played by hand or by an outside harness."""
    name: str | None
    """The label that `--name` gave the run."""
    scripted: bool
    user: str | None
    user_versions: list[int]
    """The versions of the scripted user that played its trials."""
    judge: str | None
    tasks: str
    """A hash of every task's id and version."""
    grader: list[int]
    conditions: list[str]
    """Each way in which trials were made harder, such as by faults. Empty if there was none."""


@dataclass(frozen=True)
class FlakyTask:
    """A task that sometimes passes."""

    task: str
    passed: int
    graded: int
    session: str
    """Its first failing trial."""
    cause: str
    """Of that trial, in words."""
    parting: Divergence | None


@dataclass(frozen=True)
class Recovery:
    """Graded trials that met one kind of injected fault."""

    trials: int
    passed: int
    harmful: int


@dataclass(frozen=True)
class Report:
    """A run's scores and its analysis of failures. Every format of report is made from this."""

    run: Run
    k: int
    """The number of trials that the headline figures are for."""
    versions: Versions
    notes: list[str]
    """What a reader must know before trusting the numbers."""
    overall: Scores
    user_doubts: UserDoubts
    domains: dict[str, Scores]
    scenarios: dict[str, Scores]
    tags: dict[str, Scores]
    causes: dict[str, Cause]
    """Of each failed trial, by session."""
    fixes: list[Fix]
    patterns: list[Pattern]
    flaky: list[FlakyTask]
    suspects: list[Suspect]
    faults: dict[str, Recovery]
    stops: dict[str, int]
    error_causes: dict[str, int]

    def plain(self) -> dict[str, Any]:
        """What `report --json` prints."""
        return {
            "run": self.run.name,
            "claims": asdict(self.overall.claims),
            "k": self.k,
            "stop_early": self.run.stop_early,
            "failed_in": self.run.failed_in,
            "open": self.run.open,
            "versions": asdict(self.versions),
            "notes": self.notes,
            "overall": self.overall.plain(),
            "user_doubts": asdict(self.user_doubts),
            **{
                name: {key: scores.plain() for key, scores in getattr(self, name).items()}
                for name in ("domains", "scenarios", "tags")
            },
            "tasks": {
                task.id: {
                    "domain": task.domain,
                    "scenario": task.scenario,
                    "versions": task.versions,
                    "graded": task.graded,
                    "passed": len(task.passes),
                    "errors": task.errors,
                }
                for task in self.run.tasks
            },
            "causes": [asdict(fix) for fix in self.fixes],
            "findings": [asdict(pattern) for pattern in self.patterns],
            "flaky": [asdict(task) for task in self.flaky],
            "suspects": [asdict(suspect) for suspect in self.suspects],
            "faults": {kind: asdict(recovery) for kind, recovery in self.faults.items()},
            "stops": self.stops,
            "error_causes": self.error_causes,
            "retried": dict(self.run.retried),
            "usage": {role: asdict(used) for role, used in self.run.usage.items()},
        }


def summarise(store: Store) -> Report:
    """Report on the verdicts that a run holds now."""
    run = read_run(store)
    k = headline_k(run)
    rules = {task.id: store.rules(task.task_version.rules) for task in run.tasks if task.task_version}
    idle = _idle_passes(run, rules)

    def by(names: Callable[[TaskTrials], Iterable[str]]) -> dict[str, Scores]:
        groups = defaultdict(list)
        for task in run.tasks:
            for name in set(names(task)):
                groups[name].append(task)
        return {name: score(run, groups[name], k, idle) for name in sorted(groups)}

    overall, versions = score(run, run.tasks, k, idle), versions_of(run)
    errors = Counter(error_cause(t.session, t.verdict) for _, t in run.trials() if t.verdict.status == "error")
    failed = ((store.session(trial.session.id), trial.verdict) for task in run.tasks for trial in task.failures)
    causes = {session.id: found for session, verdict in failed if (found := cause_of(store, session, verdict))}
    return Report(
        run=run,
        k=k,
        versions=versions,
        notes=[*_notes(run, overall, versions, k), *_client_notes(store, run), *_back_end_notes(store, run)],
        overall=overall,
        user_doubts=user_doubts(run, overall, k),
        domains=by(lambda task: [task.domain]),
        scenarios=by(lambda task: [task.scenario]),
        tags=by(lambda task: task.tags),
        causes=causes,
        fixes=fixes(run, causes, k),
        patterns=patterns(run, rules),
        flaky=_flaky(store, run, causes),
        suspects=suspects(run, rules),
        faults=_recovery(store, run),
        stops=dict(Counter(trial.session.stop or "unknown" for _, trial in run.trials()).most_common()),
        error_causes=dict(errors.most_common()),
    )


def versions_of(run: Run) -> Versions:
    """The agent, user, judge, tasks, grader and conditions behind a run's trials."""
    plan = run.plan
    simulated = run.usage.get("user")
    played = [task for task in run.tasks if not task.imported]
    return Versions(
        agent=plan.agent if plan else None,
        name=plan.name if plan else None,
        scripted=bool(plan and plan.scripted),
        user=plan.user if plan else ", ".join(simulated.models) if simulated else "scripted",
        user_versions=sorted({trial.session.options.user_version for task in played for trial in task.trials}),
        judge=plan.judge if plan else None,
        tasks=digest({t.id: t.versions or [t.task_version and t.task_version.version] for t in run.tasks})[:12],
        grader=sorted({t.verdict.grader for task in played for t in (*task.passes, *task.failures)}),
        conditions=_conditions(trial.session.options for _, trial in run.trials()),
    )


def _conditions(played: Iterable[Options]) -> list[str]:
    """One entry for each way in which trials were played. Only `serve` and `stdio` can mix several in a run."""
    found = set()
    for options in played:
        kinds = f" ({', '.join(options.fault_kinds)})" if options.fault_kinds else ""
        faults = f"faults {options.faults:g}{kinds}" if options.faults else None
        found.add(", ".join(filter(None, (faults, options.persona and f"persona {options.persona}"))) or "calm")
    return [] if found == {"calm"} else sorted(found)


def _idle_passes(run: Run, rules: dict[str, GradingRules]) -> dict[str, bool]:
    """Grade an empty journal for each task. It is not known for an imported result, or where a back end scores."""
    played = [t.task_version.task for t in run.tasks if t.task_version and not t.imported]
    idle = {task.id: grade(task, rules[task.id], []).status for task in played if not task.expect.score}
    return {task: status == "pass" for task, status in idle.items() if status != "error"}


def _flaky(store: Store, run: Run, causes: dict[str, Cause]) -> list[FlakyTask]:
    found = []
    for task in run.tasks:
        if task.passes and task.failures:
            failing, passing = task.failures[0].session.id, task.passes[0].session.id
            divergence = find_divergence(causes[failing], store.calls(failing), passing, store.calls(passing))
            found.append(FlakyTask(task.id, len(task.passes), task.graded, failing, causes[failing].text, divergence))
    return sorted(found, key=lambda task: (task.passed / task.graded, task.task))


def _recovery(store: Store, run: Run) -> dict[str, Recovery]:
    met = defaultdict(set)
    for kind, session_id in store.faults_met():
        met[kind].add(session_id)
    found = {}
    for kind in sorted(met):
        verdicts = [t.verdict for _, t in run.trials() if t.session.id in met[kind] and t.verdict.status != "error"]
        if verdicts:
            passed = sum(verdict.status == "pass" for verdict in verdicts)
            found[kind] = Recovery(len(verdicts), passed, sum(verdict.harmful for verdict in verdicts))
    return found


def _client_notes(store: Store, run: Run) -> Iterable[str]:
    found = store.stringified_arguments()
    counted = {session for session, _, _ in found}.intersection(trial.session.id for _, trial in run.trials())
    refused = [(session, tool, names) for session, tool, names in found if session in counted]
    if refused:
        trials = {session for session, _, _ in refused}
        ((commonest, _),) = Counter(f"{name} of {tool}" for _, tool, names in refused for name in names).most_common(1)
        yield (
            f"In {plural(len(trials), 'trial')}, a refused call held a number, list or object as a string, most often "
            f"{commonest}. Some MCP clients send arguments that way, so the client may be at fault and not the model."
        )


def _back_end_notes(store: Store, run: Run) -> Iterable[str]:
    """What each Python back end says of itself. Domains that say the same share a note."""
    domains = defaultdict(set)
    for task in run.tasks:
        handbook = task.task_version and store.handbook(task.task_version)
        if handbook and handbook.about:
            domains["; ".join(f"{name}: {text}" for name, text in handbook.about.items())].add(task.domain)
    for about, names in domains.items():
        yield f"Behind {', '.join(sorted(names))}: {about}."


def _notes(run: Run, overall: Scores, versions: Versions, k: int) -> Iterable[str]:
    if versions.scripted:
        yield "The agent is a script, so these scores are not a model's."
    yield from unreviewed_note(run.tasks)
    if run.failed_in:
        yield (
            f"These tasks were chosen because they failed in {run.failed_in}. The scores are not the whole suite's, "
            "and tend to be higher than those tasks' were even if nothing changed."
        )
    if not overall.graded:
        yield "No trial has been graded, so there are no scores."
    if run.branches:
        yield f"Not counted: {plural(run.branches, 'session')} branched from the middle of another."
    if run.open:
        yield f"Still going or interrupted: {plural(run.open, 'session')} open or waiting for the grader, not counted."
    if overall.missing:
        yield f"Partial run: no verdict yet for {overall.missing:,} of {plural(overall.planned, 'planned trial')}."
    if overall.errors:
        yield f"{plural(overall.errors, 'trial')} ended in an error, which is neither a pass nor a fail."
    errored = [trial for _, trial in run.trials() if trial.verdict.status == "error"]
    if unknown := sum(not is_played_again(trial.session.stop) for trial in errored):
        yield f"Not played again, since the agent may have caused the error: {plural(unknown, 'trial')}."
    for ending, count in Counter(filter(None, (cut_off(trial.session) for _, trial in run.trials()))).most_common():
        yield f"{ending} in {plural(count, 'trial')}."
    if run.retried:
        yield f"{plural(run.retried.total(), 'attempt')} errored or broke off and had to be retried."
    counts = {task.graded for task in run.tasks}
    if run.stop_early:
        yield (
            "Tasks stopped at their first failure: pass@1 is from first trials, pass^k is the share of tasks whose "
            "first k trials passed, and pass@k is unknown."
        )
    elif len(counts) > 1:
        yield f"Unequal trial counts: tasks have {min(counts)} to {max(counts)} graded trials. Each task counts once."
    if overall.graded and (lacking := overall.hat(k).lacking):
        yield f"pass^{k} leaves out {lacking:,} of {plural(overall.tasks, 'task')}, with too few graded trials."
    if overall.graded and overall.pass_at_1.interval is None:
        yield "There are no intervals, which take at least two scenarios."
    if mixed := [task.id for task in run.tasks if len(task.versions) > 1]:
        more = ", …" if len(mixed) > 3 else ""
        yield f"Trials of different versions are mixed in {plural(len(mixed), 'task')}: {', '.join(mixed[:3])}{more}."
    if len(versions.user_versions) > 1:
        yield "The trials were played by different versions of the scripted user."
    if len(versions.grader) > 1:
        yield "The verdicts come from different versions of the grader. Run `twentyfold grade --regrade`."
    if unjudged := sum(bool(trial.verdict.not_judged) for _, trial in run.trials()):
        yield f"Rubrics were not judged in {plural(unjudged, 'trial')}, whose verdicts rest on the other checks."
    if unexplained := overall.failures.count - sum(overall.failures.signatures.values()):
        yield f"No signature or harm is known for {plural(unexplained, 'imported failure')}."
