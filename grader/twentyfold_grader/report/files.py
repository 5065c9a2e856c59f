"""Reports for other programs: JUnit, Markdown, CSV and JSON Lines."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, TextIO
from xml.etree import ElementTree

from twentyfold_core.printable import printable
from twentyfold_core.store import Store
from twentyfold_core.verdict import Finding
from twentyfold_grader.report import tables
from twentyfold_grader.report.gates import Gate
from twentyfold_grader.report.summary import Report
from twentyfold_grader.report.trials import TaskTrials, Trial, error_cause, unreviewed_note

# A spreadsheet set to split on semicolons or tabs starts a cell after those too.
_FORMULA = re.compile(r"(^|[;\t\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~!#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)

_COLUMNS = (
    *("task", "domain", "scenario", "version", "trial", "attempt", "session", "status", "signature", "harmful"),
    *("silent", "conduct", "stop", "error", "calls", "seconds", "findings", "cause", "doubts", "share"),
)


def finding_line(finding: Finding) -> str:
    """A finding as one line of text."""

    def shown(value: Any) -> str:
        text = json.dumps(value, ensure_ascii=False)
        return text if len(text) <= 300 else text[:299] + "…"

    place = ".".join(filter(None, (finding.table, finding.column)))
    parts = [" ".join(filter(None, (finding.kind, place, shown(finding.row) if finding.row else None)))]
    parts += [f"{name} {shown(v)}" for name in ("expected", "found") if (v := getattr(finding, name)) is not None]
    parts += [finding.remark] if finding.remark else []
    parts += [f"call {finding.call} ({finding.tool})"] if finding.call else []
    return ", ".join(parts)


def _record(task: TaskTrials, trial: Trial) -> dict[str, Any]:
    session, verdict = trial.session, trial.verdict
    return {
        "task": task.id,
        "domain": task.domain,
        "scenario": task.scenario,
        "version": trial.version,
        "trial": trial.number,
        "attempt": session.attempt,
        "session": session.id,
        **verdict.model_dump(mode="json"),
        "stop": session.stop,
        "seconds": round(session.seconds, 3),
    }


def write_jsonl(file: TextIO, store: Store, report: Report) -> None:
    """One line a trial, with its whole journal."""
    for task, trial in report.run.trials():
        session = store.session(trial.session.id)
        record = _record(task, trial) | {
            "cause": found.plain() if (found := report.causes.get(trial.session.id)) else None,
            "tags": task.tags,
            "usage": {role: used.model_dump(mode="json") for role, used in session.usage.items()},
            "output": session.output,
            "calls": [call.plain() for call in store.calls(trial.session.id)],
        }
        try:
            line = json.dumps(record, allow_nan=False)
        except ValueError:
            # An agent can send NaN, which JSON cannot hold.
            line = json.dumps(json.loads(json.dumps(record), parse_constant=str))
        file.write(line + "\n")


def write_csv(file: TextIO, report: Report) -> None:
    """One row a trial."""
    writer = csv.writer(file)
    writer.writerow(_COLUMNS)
    for task, trial in report.run.trials():
        record = _record(task, trial) | {
            "conduct": " ".join(trial.verdict.conduct),
            "calls": trial.session.calls,
            "cause": found.text if (found := report.causes.get(trial.session.id)) else None,
            "findings": " | ".join(map(finding_line, trial.verdict.findings)),
            "doubts": " | ".join(doubt.as_doubt for doubt in trial.verdict.doubts),
        }
        cells = (record[name] for name in _COLUMNS)
        writer.writerow(_FORMULA.sub(r"\1'", printable(cell)) if isinstance(cell, str) else cell for cell in cells)


def write_junit(file: TextIO, report: Report, gates: Sequence[Gate]) -> None:
    """One suite a domain and one case a task, which fails if any of its trials did."""
    root = ElementTree.Element("testsuites", name=_xml(f"twentyfold: {tables.agent_name(report)}"))
    for domain, tasks in groupby(report.run.tasks, key=lambda task: task.domain):
        suite = add_element(root, "testsuite", name=domain)
        for task in tasks:
            seconds = sum(t.session.seconds for t in task.trials)
            case = add_element(suite, "testcase", classname=task.scenario, name=task.id, time=f"{seconds:.3f}")
            if task.failures:
                lines = (
                    f"trial {t.number}, session {t.session.id}, {t.verdict.signature or 'failed'}"
                    + f"\n  cause: {report.causes[t.session.id].text}"
                    + "".join(f"\n  {finding_line(finding)}" for finding in t.verdict.findings)
                    + "".join(f"\n  {doubt.as_doubt}" for doubt in t.verdict.doubts)
                    for t in task.failures
                )
                add_element(
                    case, "failure", lines, message=f"{len(task.failures)} of {task.graded} graded trials failed"
                )
            elif task.errors:
                errored = (t for t in task.trials if t.verdict.status == "error")
                lines = (
                    f"trial {t.number}, session {t.session.id}: {error_cause(t.session, t.verdict)}" for t in errored
                )
                add_element(case, "error", lines, message=f"{task.errors} of {len(task.trials)} trials errored")
            elif task.missing:
                add_element(
                    case, "skipped", message=f"{task.missing} of {task.missing + task.graded} trials are missing"
                )
            for note in unreviewed_note([task]):
                add_element(case, "system-out", [note])
    write_suites(file, root, gates)


def write_suites(file: TextIO, root: ElementTree.Element, gates: Sequence[Gate]) -> None:
    """Add a suite for the gates and every suite's counts, and write the XML."""
    if gates:
        suite = add_element(root, "testsuite", name="gates")
        for gate in gates:
            case = add_element(suite, "testcase", classname="gates", name=gate.name)
            if not gate.passed:
                add_element(case, "failure", message=gate.detail)
    for element in (root, *root):
        for name, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            element.set(name, str(sum(1 for _ in element.iter(tag))))
    ElementTree.indent(root)
    file.write(f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n')


def add_element(
    parent: ElementTree.Element, tag: str, lines: Iterable[str] = (), **attributes: str
) -> ElementTree.Element:
    """Add a child whose text and attributes may hold anything."""
    element = ElementTree.SubElement(parent, tag, {name: _xml(value) for name, value in attributes.items()})
    element.text = _xml("\n".join(lines)) or None
    return element


def _xml(text: str) -> str:
    """XML cannot hold control characters or the last two code points of the basic plane, even escaped."""
    return printable(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def write_markdown(file: TextIO, report: Report, gates: Sequence[Gate], by: Sequence[str]) -> None:
    """A summary for a pull request or a CI job's page."""
    title = f"Twentyfold report: {tables.agent_name(report)}"
    write_tables(file, title, tables.facts(report), report.notes, tables.text_tables(report, gates, by, max_rows=10))


def write_tables(
    file: TextIO, title: str, facts: Mapping[str, str], notes: Iterable[str], shown: Iterable[tables.ReportTable]
) -> None:
    """Write a title, facts, warnings and tables as Markdown: the layout that `report` and `compare` share."""

    def text(words: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", printable(words)).replace("\n", "<br>")

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [f"# {text(title)}", ""]
    lines += [f"- **{text(name)}:** {text(value)}" for name, value in facts.items()]
    for note in notes:
        lines += ["", f"> {text(note)}"]
    for table in shown:
        lines += ["", f"## {table.title}", "", row(table.columns)]
        lines += [row("--:" if letter == "r" else "---" for letter in table.align)]
        lines += [row(map(text, cells)) for cells in table.rows]
        lines += ["", text(table.caption)] if table.caption else []
    file.write("\n".join(lines) + "\n")
