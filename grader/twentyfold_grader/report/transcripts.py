"""Every trial's journal, packed for the page: one compressed block a task, unpacked only when a trial is opened."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from twentyfold_core.journal import is_opening, transcript
from twentyfold_core.session import Call, Change, Session
from twentyfold_core.stops import cut_off
from twentyfold_core.store import Store
from twentyfold_core.values import matcher
from twentyfold_core.verdict import CONDUCT, Finding, Verdict
from twentyfold_grader.causes.arguments import scalars
from twentyfold_grader.causes.cause import heading
from twentyfold_grader.causes.failure import Failure
from twentyfold_grader.causes.passages import passages
from twentyfold_grader.causes.right_way import side_by_side, unheard, written
from twentyfold_grader.causes.stored import failure_of
from twentyfold_grader.readable import inline, outline, user_call
from twentyfold_grader.report.trials import Run, TaskTrials
from twentyfold_grader.signatures import how_it_failed

BUDGET = 18_000_000
"""Bytes of blocks for up to `BUDGET_TRIALS` trials. A larger run gets more in proportion."""
BUDGET_TRIALS = 10_400
# Characters kept of each text. A task moves down this list only while the page is over its budget.
_LIMITS = (50_000, 4_000, 1_000, 300, 100, 30)
_NOT_AS_STORED = {"findings", "doubts", "grader", "error"}


def pack(store: Store, run: Run) -> tuple[list[str], int]:
    """Each task's block, and the number of tasks whose texts were shortened to fit."""
    trials = sum(len(task.trials) for task in run.tasks)
    budget = BUDGET * max(1, trials / BUDGET_TRIALS)
    blocks = [pack_task(store, task) for task in run.tasks]
    size = sum(map(len, blocks))
    shortened: set[int] = set()
    for limit in _LIMITS[1:]:
        for index in sorted(range(len(blocks)), key=lambda index: -len(blocks[index])):
            if size <= budget:
                return blocks, len(shortened)
            shorter = pack_task(store, run.tasks[index], limit)
            if shorter != blocks[index]:
                size += len(shorter) - len(blocks[index])
                blocks[index] = shorter
                shortened.add(index)
    return blocks, len(shortened)


def pack_task(store: Store, task: TaskTrials, limit: int = _LIMITS[0]) -> str:
    """A task's trials as one block, for `unpackBlock` in trial.js. Each text is cut to `limit` characters."""
    texts = _Texts(limit)
    trials = {}
    for trial in task.trials:
        session, journal = store.session(trial.session.id), store.calls(trial.session.id)
        trials[trial.number] = shown = _trial(session, trial.verdict, journal, texts)
        if not any(map(is_opening, journal)):
            shown["opening"] = texts(store.task_version(session.edition).task.user.opening or None)
        failure = failure_of(store, session, trial.verdict, journal)
        if failure and trial.verdict.findings:
            shown |= _explanation(failure, texts)
            shown["passing"] = task.passes[0].number if task.passes else None
    summary = task.task_version.task.summary if task.task_version else ""
    packed = json.dumps({"summary": summary, "texts": list(texts.index), "trials": trials}, separators=(",", ":"))
    return base64.b64encode(zlib.compress(packed.encode())).decode()


class _Texts:
    """Turns a value into text and gives its index. A task's trials repeat each other, so each text is kept once."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.index: dict[str, int] = {}

    def __call__(self, value: Any) -> int | None:
        if value is None:
            return None
        text = value if isinstance(value, str) else inline(value, nested=True)
        if len(text) > self.limit:
            text = f"{text[: self.limit]}… [{len(text) - self.limit:,} more characters]"
        return self.index.setdefault(text, len(self.index))


def _trial(session: Session, verdict: Verdict, journal: Sequence[Call], texts: _Texts) -> dict[str, Any]:
    return {
        **verdict.model_dump(exclude=_NOT_AS_STORED, exclude_defaults=True),
        "conduct": [CONDUCT.get(lapse, lapse) for lapse in verdict.conduct],
        "session": session.id,
        "stop": session.stop,
        "cut": cut_off(session),
        "how": how_it_failed(verdict),
        "error": texts(verdict.error or session.error),
        "output": texts(session.output or None),
        "findings": [_finding(finding, texts) for finding in verdict.findings],
        "doubts": [texts(doubt.as_doubt) for doubt in verdict.doubts],
        "calls": [_call(call, texts) for call in journal],
    }


def _explanation(failure: Failure, texts: _Texts) -> dict[str, Any]:
    cause = failure.cause
    due = failure.alignment.steps[cause.step] if cause.step is not None else None
    at_issue = {str(value) for _, value in scalars(due.step.arguments if due else None)}
    at_issue |= {str(failure.verdict.findings[index].expected) for index in cause.follows}
    return {
        "cause": {"what": heading(cause.kind), "call": cause.call, "text": texts(cause.text)},
        "follows": sorted(cause.follows),
        "pairs": [[p.outcome, p.call, texts(p.did), texts(p.right), p.is_cause] for p in side_by_side(failure)],
        "solution": [texts(written(step)) for step in failure.alignment.solution],
        "working": [[texts(f"{one.value} = {one.how}"), one.value in at_issue] for one in failure.task.calculations],
        "unheard": [texts(words) for words in unheard(failure)],
        "passages": [{**asdict(passage), "text": texts(passage.text)} for passage in passages(failure)],
    }


def _finding(finding: Finding, texts: _Texts) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "place": ".".join(filter(None, (finding.table, finding.column))),
        "call": finding.call,
        "row": texts(_pairs(finding.row)),
        "expected": texts(_pairs(finding.expected, "\n")),
        "found": texts(_pairs(finding.found, "\n")),
        "note": texts(finding.note),
        "quote": texts(finding.quote),
    }


def _call(call: Call, texts: _Texts) -> dict[str, Any]:
    said = {message.speaker: message.text for message in transcript([call])}
    shown = {
        "number": call.number,
        "tool": texts(call.tool),
        "arguments": texts(_pairs(call.arguments)) if "agent" not in said else None,
        "result": texts(outline(call.result)) if "agent" not in said and call.result is not None else None,
        "told": texts(said.get("agent")),
        "heard": texts(said.get("user")),
        "used": [texts(user_call(one)) for one in call.user_calls] or None,
        "error": call.error,
        "fault": call.fault,
        "changes": [_change(change, texts) for change in call.changes] or None,
    }
    return {name: value for name, value in shown.items() if value is not None}


def _change(change: Change, texts: _Texts) -> dict[str, Any]:
    before, after = change.before or {}, change.after or {}
    verb = "insert" if change.before is None else "delete" if change.after is None else "update"
    return {
        "title": texts(f"{verb} {change.table}" + ("" if change.actor == "agent" else f", by the {change.actor}")),
        "row": texts(_pairs(change.key)),
        "columns": [
            [name, texts(before.get(name)), texts(after.get(name))]
            for name in {**before, **after}
            if before.get(name) != after.get(name)
        ],
    }


def _pairs(value: Any, between: str = ", ") -> Any:
    """A mapping as `name=value` text; anything else as it is."""
    if not isinstance(value, Mapping) or matcher(value):
        return value
    return between.join(f"{name}={inline(inner, nested=True)}" for name, inner in value.items())
