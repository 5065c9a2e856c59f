"""A mistake as a plain sentence with its values."""

import re
from collections.abc import Sequence
from typing import Any

from twentyfold_core.matchers.labels import is_distinctive
from twentyfold_core.session import Call
from twentyfold_core.task import Step
from twentyfold_core.verdict import Finding
from twentyfold_grader.causes.arguments import Difference, is_number, is_prose, names_an_id, scalars
from twentyfold_grader.readable import cut, inline

_MAX_VALUE, _MAX_CALL, _MAX_NAMED, _MAX_REASON = 100, 220, 3, 160
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d:\d\d")


def value(shown: Any) -> str:
    """A value, short enough for a sentence."""
    text = cut(" ".join(inline(shown).split()), _MAX_VALUE)
    return f'"{text}"' if isinstance(shown, str) and " " in shown.strip() else text


def called(one: Call | Step) -> str:
    """A call in brief, without its free text."""
    arguments = one.arguments if isinstance(one.arguments, dict) else {}
    kept = {name: given for name, given in arguments.items() if not is_prose(given)} or arguments
    listed = ", ".join(f"{name}={value(given)}" for name, given in kept.items())
    return f"{cut(one.tool, _MAX_VALUE)}({cut(listed, _MAX_CALL)})"


def reason(call: Call) -> str:
    """The error that a call met, as the agent read it."""
    return cut(" ".join(inline(call.result).split()), _MAX_REASON)


def differing(tool: str, differences: Sequence[Difference]) -> str:
    """Such as "Called issue_refund with amount=47.53 where 49.00 was right", with no full stop."""
    parts = []
    for one in differences[:_MAX_NAMED]:
        name = cut(one.name, _MAX_VALUE)
        if one.given is None:
            parts.append(f"no {name} where {value(one.right)} was right")
        elif one.right is None:
            parts.append(f"{name}={value(one.given)} where none was called for")
        else:
            parts.append(f"{name}={value(one.given)} where {value(one.right)} was right")
    return f"Called {tool} with {', and '.join(parts)}"


def kind_of(difference: Difference) -> str:
    """The kind of cause for a wrong value."""
    samples = [inner for _, inner in scalars([difference.right, difference.given]) if inner is not None]
    sample = samples[0] if samples else ""
    if isinstance(sample, str) and _DATE.match(sample):
        return "wrong_date"
    if names_an_id(difference.name) or (is_distinctive(sample) and " " not in sample and "_" not in sample):
        return "wrong_record"
    is_quantity = is_number(sample) and (not isinstance(sample, str) or "." in sample)
    return "wrong_amount" if is_quantity else "wrong_value"


def found(finding: Finding) -> str:
    """A finding as a sentence, for when no step says more."""
    place = ".".join(filter(None, (finding.table, finding.column)))
    row = " ".join(value(key) for key in (finding.row or {}).values())
    if finding.column:
        of = f" of {row}" if row else ""
        return f"{place}{of} is {value(finding.found)} where {value(finding.expected)} was right."
    if finding.table and finding.kind == "missing" and finding.expected is not None:
        return f"Never added a row to {place} with {cut(inline(finding.expected), _MAX_CALL)}."
    if finding.table and finding.kind == "missing":
        return f"Never made the expected change to {f'{place} {row}'.strip()}."
    if finding.table and finding.found is not None:
        return f"Added a row to {place} that was not called for: {cut(inline(finding.found), _MAX_CALL)}."
    if finding.table:
        return f"Deleted {f'{place} {row}'.strip()}, which was to stay."
    return cut(finding.note or f"There is a {finding.kind} finding.", 2 * _MAX_CALL)


def quoted(finding: Finding) -> str:
    """A finding of any kind that is not about the end state: its note, and the words or value that it quotes."""
    note = cut(finding.note or f"There is a {finding.kind} finding.", 2 * _MAX_CALL)
    said = finding.quote or finding.found
    if said is None:
        return note
    words = cut(" ".join(inline(said).split()), _MAX_CALL)
    return f'Said "{words}"{"" if words.endswith((".", "!", "?")) else "."} {note}'
