"""A report as words and tables of plain text, for the terminal, Markdown and the page to lay out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from twentyfold_core.verdict import CONDUCT, DOUBTS, SIGNATURES
from twentyfold_grader.readable import plural
from twentyfold_grader.report.fixes import Fix
from twentyfold_grader.report.gates import Gate
from twentyfold_grader.report.scores import Claims, Scores
from twentyfold_grader.report.summary import Report
from twentyfold_grader.statistics import Estimate, Range

UNKNOWN = "n/a"
_NO_PRICE = "cost unknown (a reply gave no token counts, or `run` needed --price, which cannot be added afterwards)"
_DOUBTS_TITLE = "Doubts"
SIGNATURE_NAMES = {
    "tool_usage": "tool usage",
    "no_action": "no action",
    "wrong_state": "wrong state",
    "incomplete_resolution": "incomplete or other",
}


@dataclass(frozen=True)
class ReportTable:
    """A table of plain text, not yet laid out for any format."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    """One letter a column: `l` for words, `r` for numbers, `s` for a session's id."""
    caption: str = ""


def percent(share: float | None) -> str:
    """A share as a percentage. It is never rounded to 0% or 100%."""
    if share is None:
        return UNKNOWN
    if 1e-9 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-9 else f"{share:.1%}"


def span(limits: Range | None) -> str:
    """A range in percentage points, such as "61.0 to 74.5"."""
    return f"{limits[0] * 100:.1f} to {limits[1] * 100:.1f}" if limits else UNKNOWN


def with_interval(found: Estimate) -> str:
    """An estimate with its interval, such as "68.0% (61-75)"."""
    interval = f" ({found.interval[0] * 100:.0f}-{found.interval[1] * 100:.0f})" if found.interval else ""
    return percent(found.value) + interval


def agent_name(report: Report) -> str:
    """The agent's name, marked if it is a script."""
    agent = report.versions.agent or "an outside agent"
    agent = f"{report.versions.name} ({agent})" if report.versions.name else agent
    return f"{agent} (scripted)" if report.versions.scripted else agent


def facts(report: Report) -> dict[str, str]:
    """What is always shown with the scores."""
    overall, versions = report.overall, report.versions
    trials = f"{overall.planned:,} planned, {overall.graded:,} graded, {overall.errors:,} errored"
    trials += f", {overall.missing:,} missing" if overall.missing else ""
    trials += f", {overall.skipped:,} skipped after a failure" if overall.skipped else ""
    grader = "+".join(map(str, versions.grader)) or UNKNOWN
    judge = f", judge {versions.judge}" if versions.judge else ""
    user = " ".join([str(versions.user), *map(str, versions.user_versions)])
    found = {
        **_claims(overall.claims),
        "Tasks": f"{overall.tasks:,} in {plural(overall.scenarios, 'scenario')}",
        "Trials": trials,
        "Doing nothing": UNKNOWN if overall.do_nothing is None else f"passes {percent(overall.do_nothing)} of tasks",
        "Versions": f"tasks {versions.tasks}, grader {grader}, user {user}{judge}, agent {agent_name(report)}",
    }
    if overall.failures.count and overall.share is not None:
        found["Partial credit"] = (
            f"{percent(overall.share)} of what the users asked for was done right, counting failed trials too"
        )
    if report.user_doubts.trials:
        found["User in doubt"] = _user_doubts(report)
    if versions.conditions:
        found["Conditions"] = "; ".join(versions.conditions)
    if set(report.stops) - {"finished"}:
        found["Ended by"] = ", ".join(f"{stop} {count:,}" for stop, count in report.stops.items())
    for role, used in report.run.usage.items():
        cost = _NO_PRICE if used.cost is None else f"${used.cost:,.2f}"
        found[f"Cost, {role}"] = f"{used.input_tokens:,} tokens in, {used.output_tokens:,} out, {cost}"
    return found


def _claims(claims: Claims) -> dict[str, str]:
    found = {}
    if claims.failed:
        share = percent(claims.claimed_success / claims.failed)
        found["Claimed success"] = f"in {claims.claimed_success:,} of {plural(claims.failed, 'failed trial')} ({share})"
    if claims.false:
        found["False claims"] = (
            f"in {claims.false:,} of {plural(claims.checked, 'trial')} (each fails, even if its work was right)"
        )
    return found


def _user_doubts(report: Report) -> str:
    doubts, overall, k = report.user_doubts, report.overall, report.k
    text = (
        f"{plural(doubts.trials, 'failure')} may be the simulated user's fault: pass@1 is "
        f"{percent(overall.pass_at_1.value)} with them and {percent(doubts.pass_at_1_without)} without"
    )
    hat = f"; pass^{k} is {percent(overall.hat(k).value)}, and {percent(doubts.pass_hat_without)} had they passed"
    return text + hat if k > 1 else text


def headlines(report: Report) -> list[tuple[str, str, Estimate]]:
    """The mean, worst and best of N: each one's name, meaning and estimate."""
    overall, k = report.overall, report.k
    found = [("pass@1", "one trial passes", overall.pass_at_1)]
    if k > 1:
        found += [(f"pass^{k}", f"all {k} pass", overall.hat(k)), (f"pass@{k}", f"any of {k} passes", overall.at(k))]
    return found


def headline_table(report: Report) -> ReportTable:
    """pass@1, pass^k and pass@k, with their intervals and bounds."""
    rows = [[name, words, percent(e.value), span(e.interval), span(e.bounds)] for name, words, e in headlines(report)]
    caption = "Bounds: the score if every errored or missing trial had failed, or had passed."
    return ReportTable("Reliability", ["", "chance that", "score", "95% interval", "bounds"], rows, "llrrr", caption)


def curve_table(report: Report) -> ReportTable:
    """pass^k and pass@k for every k."""
    overall = report.overall
    rows = [
        [str(k), with_interval(hat), span(hat.bounds), with_interval(overall.at(k)), f"{hat.lacking:,}"]
        for k, hat in overall.pass_hat.items()
    ]
    return ReportTable("By k", ["k", "pass^k", "bounds", "pass@k", "tasks lacking"], rows, "rrrrr")


def group_table(report: Report, by: str) -> ReportTable:
    """The scores by domain, scenario, tag or k."""
    if by == "k":
        return curve_table(report)
    groups: Mapping[str, Scores] = getattr(report, f"{by}s")
    k = report.k
    rows = [
        [name, f"{s.tasks:,}", f"{s.graded:,}/{s.planned:,}", with_interval(s.pass_at_1)]
        + ([with_interval(s.hat(k)), percent(s.at(k).value)] if k > 1 else [])
        for name, s in groups.items()
    ]
    columns = [by, "tasks", "graded", "pass@1"] + ([f"pass^{k}", f"pass@{k}"] if k > 1 else [])
    return ReportTable(f"By {by}", columns, rows, "lrrrrr"[: len(columns)])


def harm_sentence(scores: Scores) -> str:
    """How many failures were harmful, and how many silent. Empty if that is not known."""
    failures = scores.failures
    known = failures.harmful + failures.harmless
    if not known:
        return ""
    return (
        f"Of {plural(known, 'failure')}, {failures.harmful:,} harmful (wrote something wrong or extra) and "
        f"{failures.harmless:,} not; {failures.silent / known:.0%} silent (finished with no failed call)."
    )


def signature_table(report: Report) -> ReportTable:
    """Each domain's failures, by signature."""
    groups = [*report.domains.items(), *([("all", report.overall)] if len(report.domains) > 1 else [])]
    rows = [
        [name, *(f"{count:,}" for count in (*counts, sum(counts)))]
        for name, scores in groups
        if any(counts := scores.failures.signatures.values())
    ]
    columns = ["domain", *(SIGNATURE_NAMES[name] for name in SIGNATURES), "total"]
    return ReportTable("How it failed", columns, rows, "lrrrrr", harm_sentence(report.overall))


def gain(fix: Fix) -> str:
    """How far a fix would lift pass^k, in percentage points."""
    return UNKNOWN if fix.gain is None else f"+{fix.gain * 100:.1f}"


def fix_table(report: Report) -> ReportTable:
    """The causes of failure, harm first."""
    rows = []
    for fix in report.fixes:
        named = [f"{one.place} in {plural(one.trials, 'trial')}" for one in fix.tools if one.tool]
        tools = f" ({', '.join(named[:2])}{', …' * (len(named) > 2)})" if named else ""
        counts = [f"{fix.trials:,}", f"{fix.harmful:,}", gain(fix)]
        rows.append([f"{fix.what}{tools}\n  e.g. {fix.example}", *counts, fix.sessions[0]])
    columns = ["cause", "trials", "harmful", "gain", "example"]
    caption = (
        f"By first mistake, harm first. The gain is in points of pass^{report.k}, had those trials passed, "
        "and is little where the same tasks fail in other ways too."
    )
    return ReportTable("What to fix first", columns, rows, "lrrrs", caption)


def flaky_table(report: Report) -> ReportTable:
    """The tasks that sometimes pass, each with the cause of its first failure."""
    rows = [[task.task, f"{task.passed}/{task.graded}", task.cause, task.session] for task in report.flaky]
    return ReportTable("Tasks that sometimes pass", ["task", "passed", "its first failure", "example"], rows, "lrls")


def suspect_table(report: Report) -> ReportTable:
    """The tasks whose expected state may be wrong."""
    rows = [[s.task, f"{s.agreeing}/{s.graded}", "; ".join(s.state), s.example] for s in report.suspects]
    caption = "Their failures agree on one other end state. Either the agent repeats one mistake, or the task is wrong."
    return ReportTable("Suspect tasks", ["task", "agree", "on", "example"], rows, "lrls", caption)


def side_tables(report: Report) -> list[ReportTable]:
    """Conduct, doubts, faults and errors."""
    graded = report.overall.graded
    conduct = [[CONDUCT.get(name, name), f"{n:,}", percent(n / graded)] for name, n in report.overall.conduct.items()]
    doubts = [
        [DOUBTS[kind], f"{n:,}", percent(n / graded), _first_in_doubt(report, kind)]
        for kind, n in report.overall.doubts.items()
        if n
    ]
    faults = [
        [kind, f"{met.trials:,}", percent(met.passed / met.trials), f"{met.harmful:,}"]
        for kind, met in report.faults.items()
    ]
    errors = [
        [cause[:300], f"{report.error_causes.get(cause, 0):,}", f"{report.run.retried[cause]:,}"]
        for cause in {**report.error_causes, **dict(report.run.retried.most_common())}
    ]
    doubting = "A doubt changes no verdict, and is counted apart from findings."
    each = "A trial counts under each kind that it met."
    return [
        ReportTable(
            "Conduct",
            ["the agent", "trials", "share"],
            conduct,
            "lrr",
            "A lapse fails a trial only in a domain that declares the rule.",
        ),
        ReportTable(_DOUBTS_TITLE, ["in doubt", "trials", "share", "example"], doubts, "lrrs", doubting),
        ReportTable(
            "Recovery by kind of fault", ["fault", "trials that met it", "passed", "harmful"], faults, "lrrr", each
        ),
        ReportTable("Errors", ["cause", "trials", "retried attempts"], errors, "lrr"),
    ]


def _first_in_doubt(report: Report, kind: str) -> str:
    return next(trial.session.id for task in report.run.tasks for trial in task.trials if trial.verdict.has_doubt(kind))


def gate_table(gates: Sequence[Gate]) -> ReportTable:
    """Whether each gate passed, and why."""
    rows = [[gate.name, "passed" if gate.passed else "FAILED", gate.detail] for gate in gates]
    return ReportTable("Gates", ["gate", "result", "why"], rows, "lll")


def text_tables(
    report: Report, gates: Sequence[Gate], by: Sequence[str], max_rows: int, show: Callable[[str], str] | None = None
) -> Iterator[ReportTable]:
    """The tables of a text report, with the long ones cut to `max_rows`. `show` gives a session's command to paste."""
    whole = [headline_table(report), *(group_table(report, name) for name in by), signature_table(report)]
    fixes = fix_table(report)
    long = [fixes, flaky_table(report), suspect_table(report), *side_tables(report)]
    if report.overall.graded:
        yield from (table for table in whole if table.rows)
    for table in long:
        more = f"{len(table.rows) - max_rows:,} more with --html or --json." if len(table.rows) > max_rows else ""
        if not table.rows:
            continue
        caption = f"{table.caption} {more}".strip()
        if table is fixes or table.title == _DOUBTS_TITLE:
            command = f"\n  {show(table.rows[0][-1])}" if show else " twentyfold show ID --run FOLDER."
            caption += f" To read an example:{command}"
        yield replace(table, rows=table.rows[:max_rows], caption=caption)
    if gates:
        yield gate_table(gates)
