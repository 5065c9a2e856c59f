"""One session in the terminal. All text goes in as `Text`, so none of it is read as markup."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_core import to_json
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from twentyfold_core.journal import transcript
from twentyfold_core.session import Call, Change, Session
from twentyfold_core.values import matcher
from twentyfold_core.verdict import CONDUCT, Finding, Verdict
from twentyfold_grader.screen import as_text, console_of, plain_table

_PIPED_WIDTH = 140
_STYLES = {"pass": "bold green", "fail": "bold red", "error": "bold yellow"}


def open_console() -> Console:
    """A console that is wide enough for a table of findings."""
    return console_of(_PIPED_WIDTH)


def print_verdict(console: Console, session: Session, verdict: Verdict) -> None:
    """Print a session's status, remarks and findings."""
    stop = "open, graded as it stands" if session.ended is None else (session.stop or "").replace("_", " ")
    heading = as_text(f"  {session.task}  session {session.id}  ({session.calls} calls, {stop})")
    console.print(Text(verdict.status.upper(), _STYLES[verdict.status]).append(heading), soft_wrap=True)
    for line in _remarks(verdict, chat=session.options.chat):
        console.print(as_text(f"  {line}"), soft_wrap=True)
    if verdict.findings:
        with console.capture() as drawn:
            console.print(Padding(_findings(verdict.findings), (1, 0, 1, 2), expand=False))
        print(re.sub(r"(?m) +$", "", drawn.get()), end="", file=console.file)


def _remarks(verdict: Verdict, *, chat: bool) -> list[str]:
    if verdict.status == "error":
        return [f"Neither a pass nor a fail: {verdict.error}"]
    if verdict.state is None and verdict.signature is None:
        return ["Only the outcome is known."]
    kind = [verdict.signature or "", "harmful" * verdict.harmful, "silent" * verdict.silent]
    results = [f"state: {verdict.state}", f"reply: {(verdict.reply or '').replace('_', ' ')}"]
    lines = [", ".join(filter(None, [*results, *kind]))]
    if not verdict.replied:
        lines.append("No reply was ever sent." + ("" if chat else " Only ask_user and finish_task reach the user."))
    lines += [f"Conduct: it {CONDUCT.get(lapse, lapse)}." for lapse in verdict.conduct]
    lines += [f"Doubtful conduct: {doubt.note}" for doubt in verdict.conduct_doubts]
    lines += [f"Possibly the user's fault: {doubt}" for doubt in verdict.user_doubts]
    return lines + [f"Not judged: {question}" for question in verdict.not_judged]


def _findings(findings: Sequence[Finding]) -> Table:
    table = plain_table()
    table.add_column("finding", no_wrap=True)
    for name in ("row", "column", "expected", "found", "call"):
        table.add_column(name, overflow="fold")
    for finding in findings:
        row = " ".join(filter(None, [finding.table, *map(_value, (finding.row or {}).values())]))
        if finding.column:
            expected, found = _value(finding.expected), _value(finding.found)
        else:
            expected, found = _row(finding.expected), _row(finding.found)
        call = f"{finding.call} {finding.tool}" if finding.call else ""
        said = as_text(found).append(as_text(("\n" if found else "") + finding.note, "dim") if finding.note else "")
        table.add_row(finding.kind, as_text(row), as_text(finding.column or ""), as_text(expected), said, as_text(call))
    return table


def print_calls(console: Console, calls: Sequence[Call], verdict: Verdict, *, whole: bool, chat: bool = False) -> None:
    """Print each call and what it changed. Long values are cut unless `whole`. A `chat`'s turns name no tool."""
    guilty = {finding.call for finding in verdict.findings}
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
            "<- see the findings" * (call.number in guilty),
        ]
        said = transcript([call])
        lines = [f"{message.speaker}: {message.text}" for message in said if message.text or chat]
        title = lines.pop(0).replace("\n", "\n      ") if chat and said else call.tool
        heading = as_text(f"{call.number:3} {title}", "" if chat and said else "bold").append(
            as_text("  ".join(["", *filter(None, marks)]), "red")
        )
        console.print(heading, soft_wrap=True)
        if not said:
            lines = [_cut(_json(call.arguments), limit), f"-> {_cut(_json(call.result), limit)}"]
        for line in [*lines, *(_cut(_change(change, named=joined), limit) for change in call.changes)]:
            # Indented throughout, so that an agent's words cannot pass for a line of ours.
            console.print(as_text("    " + line.replace("\n", "\n      ")), soft_wrap=True)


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
    match matcher(value):
        case ("$one_of", list(options)):
            return " or ".join(map(_value, options))
        case ("$between", [low, high]):
            return f"{_value(low)} to {_value(high)}"
        case ("$contains", list(facts)):
            return "text with " + ", ".join(_value(f.get("value") if isinstance(f, dict) else f) for f in facts)
        case ("$any", _):
            return "anything"
    return _cut(value if isinstance(value, str) and value and value == value.strip() else _json(value), 200)


def _json(value: Any) -> str:
    return to_json(value).decode()


def _cut(text: str, limit: int | None) -> str:
    return text if limit is None or len(text) <= limit else f"{text[:limit]}... [{len(text) - limit:,} more]"
