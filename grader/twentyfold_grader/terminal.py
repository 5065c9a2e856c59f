"""One session in the terminal. All text goes in as `Text`, so none of it is read as markup."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from twentyfold_core.journal import SESSION_TOOLS, transcript
from twentyfold_core.session import Call, Change, Session
from twentyfold_core.verdict import CONDUCT, Finding, Verdict
from twentyfold_grader.causes.cause import Cause
from twentyfold_grader.causes.failure import Failure
from twentyfold_grader.causes.passages import passages
from twentyfold_grader.causes.right_way import side_by_side, unheard
from twentyfold_grader.readable import inline, outline, user_call
from twentyfold_grader.screen import as_text, console_of, plain_table
from twentyfold_grader.signatures import how_it_failed

_PIPED_WIDTH = 140
_LEAST_CUT = 50
"""To hide fewer characters would save little or nothing, since the marker takes 25."""
_STYLES = {"pass": "bold green", "fail": "bold red", "error": "bold yellow"}


def open_console() -> Console:
    """A console that is wide enough for a table of findings."""
    return console_of(_PIPED_WIDTH)


def print_verdict(console: Console, session: Session, verdict: Verdict, cause: Cause | None = None) -> None:
    """Print a session's status, remarks and cause, and its findings with those that follow from the cause first."""
    stop = "open, graded as it stands" if session.ended is None else (session.stop or "").replace("_", " ")
    calls = f"{session.calls} calls" + " counting chat messages" * session.options.chat
    heading = as_text(f"  {session.task}  session {session.id}  ({calls}, {stop})")
    console.print(Text(verdict.status.upper(), _STYLES[verdict.status]).append(heading), soft_wrap=True)
    for line in _remarks(verdict, chat=session.options.chat):
        console.print(as_text(f"  {line}"), soft_wrap=True)
    tabled = partial(_findings, chat=session.options.chat)
    if cause is None or not verdict.findings:
        _print_table(console, tabled(verdict.findings))
        return
    at = f" (call {cause.call})" if cause.call else ""
    console.print(as_text(f"  Cause{at}: {cause.text}", "bold"), soft_wrap=True)
    _print_table(console, tabled([one for index, one in enumerate(verdict.findings) if index in cause.follows]))
    apart = [one for index, one in enumerate(verdict.findings) if index not in cause.follows]
    if apart and cause.follows:
        console.print("  Other findings:")
    _print_table(console, tabled(apart))


def _print_table(console: Console, table: Table) -> None:
    if table.rows:
        with console.capture() as drawn:
            console.print(Padding(table, (1, 0, 1, 2), expand=False))
        print(re.sub(r"(?m) +$", "", drawn.get()), end="", file=console.file)


def print_guidance(console: Console, failure: Failure, *, whole: bool) -> None:
    """Print one right way beside what the agent did, the task's working, and the rules that decide it."""

    def section(title: str, lines: Sequence[str]) -> None:
        if lines:
            console.print(as_text(title, "bold"))
            for line in lines:
                console.print(as_text("  " + line.replace("\n", "\n    ")), soft_wrap=True)
            console.print()

    table = plain_table()
    for name in ("", "call", "the agent", "one right way"):
        table.add_column(name, overflow="fold", no_wrap=name in ("", "call"))
    for pair in side_by_side(failure):
        sides = (_cut(side or "", None if whole else 300) for side in (pair.did, pair.right))
        cells = ("> " * pair.is_cause + pair.outcome, str(pair.call or ""), *sides)
        table.add_row(*map(as_text, cells), style="bold" if pair.is_cause else "dim" * (pair.outcome == "same"))
    if table.rows:
        console.print(as_text("Beside one right way", "bold"))
    _print_table(console, table)
    section("The task's working", [f"{one.value} = {one.how}" for one in failure.task.calculations])
    section("What the user never got to say", unheard(failure))
    nearest: list[str] = []
    rest: list[str] = []
    for one in passages(failure):
        remarks = "not cited by the task; " * (not one.is_cited) + one.reading
        (nearest if one.is_nearest else rest).append(f"{one.id} ({remarks})\n{one.text or ''}".strip())
    section("Rules nearest to the mistake, as far as their wording tells", nearest)
    section(f"{'Other rules' if nearest else 'Rules'} that decide this task", rest)


def _remarks(verdict: Verdict, *, chat: bool) -> list[str]:
    if verdict.status == "error":
        return [f"Neither a pass nor a fail: {verdict.error}"]
    if verdict.state is None and verdict.signature is None:
        return ["Only the outcome is known."]
    kind = [how_it_failed(verdict), "harmful" * verdict.harmful, "silent (no call failed)" * verdict.silent]
    results = f"state: {verdict.state}, reply: {(verdict.reply or '').replace('_', ' ')}"
    lines = ["; ".join(filter(None, [results, *kind]))]
    if verdict.status == "fail" and verdict.claimed_success:
        lines.append("The agent claimed success.")
    if not verdict.replied:
        lines.append("No reply was ever sent." + ("" if chat else " Only ask_user and finish_task reach the user."))
    lines += [f"Conduct: it {CONDUCT.get(lapse, lapse)}." for lapse in verdict.conduct]
    lines += [doubt.as_doubt for doubt in verdict.doubts]
    return lines + [f"Not judged: {question}" for question in verdict.not_judged]


def _findings(findings: Sequence[Finding], *, chat: bool) -> Table:
    table = plain_table()
    table.add_column("finding", no_wrap=True)
    for name in ("row", "column", "expected", "found", "call"):
        table.add_column(name, overflow="fold")
    for finding in findings:
        row = " ".join(filter(None, [finding.table, *map(_value, (finding.row or {}).values())]))
        # A claim that lacks a value says nothing of a null in the database.
        if finding.column and finding.kind != "claim":
            expected, found = _value(finding.expected), _value(finding.found)
        else:
            expected, found = _row(finding.expected), _row(finding.found)
        tool = "message" if chat and finding.tool in SESSION_TOOLS else finding.tool
        call = f"{finding.call} {tool}" if finding.call else ""
        said = as_text(found).append(as_text(("\n" if found else "") + finding.remark, "dim") if finding.remark else "")
        table.add_row(finding.kind, as_text(row), as_text(finding.column or ""), as_text(expected), said, as_text(call))
    return table


def print_calls(
    console: Console, calls: Sequence[Call], cause: Cause | None, *, whole: bool, chat: bool = False
) -> None:
    """Print each call and what it changed. Long values are cut unless `whole`. A `chat`'s turns name no tool."""
    limit = None if whole else 300
    joined = len({change.database for call in calls for change in call.changes}) > 1
    conversation = 1
    for call in calls:
        if call.conversation != conversation:
            conversation = call.conversation
            console.print(as_text(f"--- conversation {conversation} ---", "bold"))
        marks = [
            call.error or "",
            f"fault: {call.fault}" if call.fault else "",
            "<- the mistake" * (cause is not None and call.number == cause.call),
        ]
        said = transcript([call])
        lines = [f"{message.speaker}: {message.text}" for message in said if message.text or chat]
        title = lines.pop(0).replace("\n", "\n      ") if chat and said else call.tool
        heading = as_text(f"{call.number:3} {title}", "" if chat and said else "bold").append(
            as_text("  ".join(["", *filter(None, marks)]), "red")
        )
        if not said:
            heading.append(as_text(_wrapper(call), "dim"))
        console.print(heading, soft_wrap=True)
        if not said:
            lines = [_cut(inline(call.arguments or {}), limit), f"-> {_cut(outline(call.result), limit)}"]
            lines = list(filter(None, lines))
        lines += [_cut(user_call(one), limit) for one in call.user_calls]
        for line in [*lines, *(_cut(_change(change, named=joined), limit) for change in call.changes)]:
            # Indented throughout, so that an agent's words cannot pass for a line of ours.
            console.print(as_text("    " + line.replace("\n", "\n      ")), soft_wrap=True)


def _wrapper(call: Call) -> str:
    """MCP's structured content must be an object, so any other result comes inside one. Its text comes bare."""
    if call.error or isinstance(call.result, dict):
        return ""
    inner = "[...]" if isinstance(call.result, list) else '"..."' if isinstance(call.result, str) else "..."
    return f'  (MCP structuredContent is {{"result": {inner}}})'


def _change(change: Change, *, named: bool) -> str:
    row = " ".join([f"{change.database}." * named + change.table, *map(_value, (change.key or {}).values())])
    row += "" if change.actor == "agent" else f", by the {change.actor}"
    if change.before is None or change.after is None:
        return f"{'+' if change.before is None else '-'} {row}: {_row(change.after or change.before, ', ')}"
    moved = [
        f"{name} {_value(change.before.get(name))} -> {_value(new)}"
        for name, new in change.after.items()
        if change.before.get(name) != new
    ]
    return f"~ {row}: {', '.join(moved)}"


def _row(value: Any, between: str = "\n") -> str:
    if isinstance(value, Mapping):
        return between.join(f"{name}={_value(inner)}" for name, inner in value.items())
    return "" if value is None else _value(value)


def _value(value: Any) -> str:
    return _cut(inline(value, nested=True), 200)


def _cut(text: str, limit: int | None) -> str:
    if limit is None or len(text) <= limit + _LEAST_CUT:
        return text
    return f"{text[:limit]}... [{len(text) - limit:,} more characters]"
