"""The first answer as words and tables of plain text, for the terminal, Markdown and the page to lay out."""

from collections.abc import Callable, Iterator

from twentyfold_grader.readable import first_few, plural
from twentyfold_grader.report.comparison.change import Change, Conclusion, TaskChange
from twentyfold_grader.report.comparison.exact import LEVEL, SMALLEST_P
from twentyfold_grader.report.comparison.kinds import Kind
from twentyfold_grader.report.comparison.power import Power
from twentyfold_grader.report.comparison.sides import HARM, PerTrial, Side
from twentyfold_grader.report.tables import UNKNOWN, ReportTable, percent
from twentyfold_grader.report.trials import TaskTrials

_GROUPS = {HARM: "harm", "claim": "false claim", "reply": "wrong reply"}
_LISTED = 20
_TOOK: dict[str, tuple[Callable[[PerTrial], float | None], str]] = {
    "cost of a trial": (lambda took: took.cost, "${:,.4f}"),
    "tokens of a trial": (lambda took: took.tokens or None, "{:,.0f}"),
    "time of a trial": (lambda took: took.seconds, "{:,.2f} s"),
}


def which_run(side: Side, agent: str) -> str:
    """A run's name and its agent."""
    kept = " (a baseline file)" if side.folder is None else ""
    return f"{side.run.name}{kept}, played by {agent}"


def headline(change: Change) -> str:
    """The answer, in one line."""
    tasks = f"On these {len(change.tasks):,} tasks" if len(change.tasks) > 1 else "On this task"
    if change.conclusion == "cannot_tell":
        return f"{tasks}, the trials cannot tell B from A."
    drop, verb = (change.fall, "fell") if change.conclusion == "worse" else (change.rise, "rose")
    named = [task.a.id for task in change.named(change.conclusion)]
    if named and len(change.tasks) > 1:
        return f"{tasks}, B is {change.conclusion} than A: {plural(len(named), 'task')} {verb} ({first_few(named)})."
    spread = ", though no one task's change is significant" if not drop.tasks and len(change.tasks) > 1 else ""
    return f"{tasks}, B is {change.conclusion} than A{spread}."


def facts(change: Change) -> dict[str, str]:
    """What stands under the answer: its evidence, its limits, and any new trouble."""
    found = {"All tasks together": together(change)}
    if change.power:
        found["Sensitivity"] = _would_have_seen(change.power)
        if change.power.settles and change.power.trials:
            whole = ", without --stop-early" if change.a.run.stop_early or change.b.run.stop_early else ""
            found["To settle it"] = (
                f"a gap of {_points(change.power.settles)} takes about {change.power.trials:,} trials of each task in "
                f"each run{whole} ({change.power.more_trials:,} more in all)"
            )
    if change.trouble.new:
        groups = [group_name(kind.group) for kind in change.trouble.new]
        each = (f"{plural(groups.count(group), 'kind')} of {group}" for group in dict.fromkeys(groups))
        found["New or up in B"] = ", ".join(each)
    return found


def tables(change: Change) -> Iterator[ReportTable]:
    """The tasks that really moved, new kinds of trouble, and what else differs. An empty table is left out."""
    made = [named_table(change, "worse"), named_table(change, "better"), kind_table(change), beside_table(change)]
    for table in made:
        more = f" {len(table.rows) - _LISTED:,} more with --json." if len(table.rows) > _LISTED else ""
        if table.rows:
            yield ReportTable(table.title, table.columns, table.rows[:_LISTED], table.align, table.caption + more)


def named_table(change: Change, conclusion: Conclusion) -> ReportTable:
    """The tasks that by themselves got worse, or better."""
    rows = [[task.a.id, passed(task.a), passed(task.b), _p(task.p_value or 0)] for task in change.named(conclusion)]
    caption = "Each moved by more than chance explains, allowing for the number of tasks."
    return ReportTable(f"Tasks that got {conclusion}", ["task", "A", "B", "p"], rows, "lrrr", caption)


def kind_table(change: Change) -> ReportTable:
    """The kinds of harm, false claim and conduct that are new in B, or much more common."""
    rows = [
        [kind_name(kind), f"{kind.a:,}", f"{kind.b:,}", kind_chance(kind), f"{kind.task}/{kind.trial}"]
        for kind in change.trouble.new
    ]
    caption = "In trials. A rare kind can be missing from one run by chance. These do not decide the answer."
    return ReportTable("New or up in B", ["kind", "A", "B", "by chance?", "example"], rows, "lrrll", caption)


def beside_table(change: Change) -> ReportTable:
    """Passes, each group of trouble, cost and time."""
    sides = [task.a for task in change.tasks], [task.b for task in change.tasks]
    graded = [sum(task.graded for task in tasks) for tasks in sides]
    passes = [sum(len(task.passes) for task in tasks) for tasks in sides]
    rows = [["trials that passed", *(f"{count:,}/{total:,}" for count, total in zip(passes, graded, strict=True)), ""]]
    for group, counts in change.trouble.groups.items():
        shares = (f"{count:,} ({percent(count / total)})" for count, total in zip(counts, graded, strict=True))
        rows.append([f"trials with {group_name(group)}", *shares, ""])
    for name, (read, form) in _TOOK.items():
        a, b = (read(took) if took else None for took in change.took)
        if a is not None or b is not None:
            shown = (UNKNOWN if value is None else form.format(value) for value in (a, b))
            rows.append([name, *shown, f"{b / a - 1:+.0%}" if a and b is not None else ""])
    is_file = change.a.folder is None or change.b.folder is None
    caption = "A baseline file's cost and time are means over its whole run." if is_file else ""
    return ReportTable("On these tasks", ["", "A", "B", "change"], rows, "lrrr", caption)


def group_name(group: str) -> str:
    """A group of trouble, as it is shown."""
    return _GROUPS.get(group, group)


def kind_name(kind: Kind) -> str:
    """A kind of trouble with its group, such as "harm: refunds.amount too high"."""
    return f"{group_name(kind.group)}: {kind.what}"


def kind_chance(kind: Kind) -> str:
    """Whether chance could explain the rise."""
    return "no" if kind.beyond_chance else "could be"


def passed(task: TaskTrials) -> str:
    """Such as "19/20"."""
    return f"{len(task.passes):,}/{task.graded:,}"


def move(task: TaskChange) -> str:
    """Such as "20/20 in A, 3/20 in B"."""
    return f"{passed(task.a)} in A, {passed(task.b)} in B"


def together(change: Change) -> str:
    """What the test of all the tasks together found."""
    fall, rise = change.fall, change.rise
    if fall.together <= LEVEL:
        return f"B fails more often (p {_p(fall.together, '= ')})"
    if rise.together <= LEVEL:
        return f"B fails less often (p {_p(rise.together, '= ')})"
    found = f"p {_p(fall.together, '= ')} for worse, {_p(rise.together)} for better"
    return f"chance could explain any difference ({found}; it takes {LEVEL} or less)"


def _would_have_seen(power: Power) -> str:
    spread = "too few trials to be sure of seeing even a large drop"
    if power.drop:
        spread = f"it would have seen a drop of about {_points(power.drop)} in pass@1, four times in five"
    if power.task_failures is None:
        return f"{spread}; one broken task would not have stood out by itself"
    fallen = f"{power.task_trials - power.task_failures:,}/{power.task_trials:,}"
    return f"{spread}; one task that always passed would have stood out at {fallen}"


def _points(share: float) -> str:
    return f"{share * 100:.1f} points" if share >= 0.001 else f"{share * 100:.2g} points"


def _p(value: float, equals: str = "") -> str:
    return f"< {SMALLEST_P:g}" if value <= SMALLEST_P else f"{equals}{value:.2g}"
