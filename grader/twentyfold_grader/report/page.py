"""The report as one offline page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

from twentyfold_core.stops import cut_off
from twentyfold_core.store import Store
from twentyfold_grader.readable import plural
from twentyfold_grader.report import tables, transcripts
from twentyfold_grader.report.gates import Gate
from twentyfold_grader.report.offline import write_offline
from twentyfold_grader.report.summary import Report
from twentyfold_grader.report.trials import TaskTrials
from twentyfold_grader.statistics import Estimate


@dataclass(frozen=True)
class _Curve:
    """One line of the chart of scores by k, as SVG points in a box of 100 by 100."""

    line: str
    band: str
    end: tuple[float, float, str]


def write_page(file: TextIO, store: Store, report: Report, gates: Sequence[Gate] = ()) -> None:
    """Write the HTML report, with its styles, script and every trial inside it."""
    blocks, shortened = transcripts.pack(store, report.run)
    notes = list(report.notes)
    if shortened:
        notes.append(
            f"Long texts are cut in {plural(shortened, 'task')} to keep this page small; --jsonl has them all."
        )
    suspect = {found.task for found in report.suspects}
    max_k = max(report.overall.pass_hat, default=1)
    write_offline(
        file,
        "page.html",
        styles=("page.css", "trial.css"),
        scripts=("trial.js", "grid.js", "page.js"),
        report=report,
        gates=gates,
        notes=notes,
        tables=tables,
        plural=plural,
        lead=_lead(report),
        curves={"hat": _curve(report.overall.pass_hat, max_k), "at": _curve(report.overall.pass_at, max_k)},
        ticks=[(k, _across(k, max_k)) for k in sorted({1, *(max(1, round(max_k * i / 4)) for i in range(1, 5))})],
        links={
            trial.session.id: (task.id, trial.number)
            for task in report.run.tasks
            for trial in task.trials
            if trial.verdict.status == "fail" or trial.verdict.doubts
        },
        index={"first": report.run.first, "tasks": [_row(report, task, suspect) for task in report.run.tasks]},
        blocks=blocks,
    )


def _lead(report: Report) -> str:
    claims = report.overall.claims
    if not claims.failed:
        return _reliability(report)
    share = tables.percent(claims.claimed_success / claims.failed)
    return f"{_reliability(report)} When it fails, it claims success {share} of the time."


def _reliability(report: Report) -> str:
    once, always = report.overall.pass_at_1.value, report.overall.hat(report.k).value
    if once is None:
        return "No scores yet."
    opening = "In the trials that were graded, does" if report.overall.errors or report.overall.missing else "Does"
    words = f"{opening} the job {tables.percent(once)} of the time"
    if report.k == 1 or always is None:
        return f"{words}."
    return f"{words}, and {report.k} times out of {report.k} on {tables.percent(always)} of tasks."


def _across(k: int, max_k: int) -> float:
    return round((k - 1) / (max_k - 1) * 100, 2) if max_k > 1 else 50.0


def _curve(estimates: Mapping[int, Estimate], max_k: int) -> _Curve | None:
    def points(pairs: Sequence[tuple[int, float]]) -> str:
        return " ".join(f"{_across(k, max_k)},{100 - share * 100:.2f}" for k, share in pairs)

    known = [(k, found.value) for k, found in estimates.items() if found.value is not None]
    if len(known) < 2:
        return None
    ranges = [(k, found.interval) for k, found in estimates.items() if found.interval]
    band = [(k, high) for k, (_, high) in ranges] + [(k, low) for k, (low, _) in reversed(ranges)]
    k, last = known[-1]
    return _Curve(points(known), points(band), (_across(k, max_k), round(last * 100, 2), tables.percent(last)))


def _row(report: Report, task: TaskTrials, suspect: set[str]) -> dict[str, Any]:
    """A task's line in the grid, with one letter a trial; grid.js has the key."""
    first = report.run.first
    letters, failures = {}, {}
    for trial in task.trials:
        verdict = trial.verdict
        letter = (verdict.signature or verdict.status)[0]
        letters[trial.number] = letter.upper() if verdict.harmful and verdict.status == "fail" else letter
    for trial in task.failures:
        cause = report.causes[trial.session.id]
        names = [name for finding in trial.verdict.findings for name in (finding.table, finding.tool)]
        words = " ".join(dict.fromkeys(filter(None, [cause.tool, *names])))
        failures[trial.number] = {
            "cause": cause.kind,
            "tool": cause.tool,
            "words": words,
            "cut": cut_off(trial.session),
        }
    numbers = range(first, max([first + len(task.trials) + task.missing + task.skipped, *(n + 1 for n in letters)]))
    sessions = {trial.number: trial.session.id for trial in task.trials}
    return {
        "id": task.id,
        "domain": task.domain,
        "words": " ".join([task.id, task.scenario, *task.tags, *_names_in(task)]),
        "trials": "".join(letters.get(number, "-") for number in numbers),
        "sessions": " ".join(sessions.get(number, "") for number in numbers),
        "failures": failures,
        "passed": len(task.passes),
        "graded": task.graded,
        "suspect": task.id in suspect,
    }


def _names_in(task: TaskTrials) -> list[str]:
    """The tools of its reference and the tables that it expects to change, for the search."""
    if task.task_version is None:
        return []
    stated = task.task_version.task
    tables = {effect.table for part in stated.expect.parts for effect in part.effects}
    return sorted({step.tool for step in stated.reference} | tables)
