"""Naming the values that a session made up: as labels in what is expected, and as saved values in the steps."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from twentyfold_core.journal import is_talk
from twentyfold_core.matchers.labels import is_distinctive
from twentyfold_core.rules import GradingRules
from twentyfold_core.saved import PATH, picked, placeholders
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_core.values import Path, as_json
from twentyfold_runner.certify.labelling import CODE
from twentyfold_runner.certify.leaves import dotted, leaves, mapped, name_of
from twentyfold_runner.recording.ids import ID_NAME, Made, is_seeded, is_ungraded, swapped
from twentyfold_servers.backend import Backend
from twentyfold_servers.tasks.recording import Template


def made_up(task: Task, calls: Sequence[Call], rules: GradingRules, domain: Backend | None) -> dict[Made, int]:
    """New rows' ids, and codes that came from nowhere, each with the number of the call that made it."""
    made: dict[Made, int] = {}
    known = _folded([task.rows, task.user.plain(), domain.policy if domain else ""])
    for call in calls:
        known += _folded([call.arguments, [change.before for change in call.changes]])
        codes: list[tuple[Path, Any, str]] = []
        for change in (change for change in call.changes if not is_ungraded(change.table, rules)):
            table = rules.table(change.database, change.table)
            for column, value in (change.after or {}).items():
                if change.before is None and table.generated and column in table.key:
                    made[Made(value, change.table, column)] = call.number
                elif not (table.columns[column].references or table.columns[column].choices):
                    codes += [(at, v, change.table) for at, v in leaves(as_json(value), (column,))]
        # Two plays may well draw the same number from a sequence, though a refused call would use it up.
        # A column of its own is likelier to be a code's home than a copy inside JSON.
        for path, value, home in sorted(codes, key=lambda code: len(code[0])):
            code = Made(value, home, name_of(path))
            is_code = is_distinctive(code.value) and CODE.fullmatch(str(code.value))
            is_new = is_code and all(one.value != code.value for one in made) and _folded(code.value) not in known
            if is_new and domain and not is_seeded(domain, value):
                made[code] = call.number
        known += _folded(call.result)
    return made


def _folded(value: Any) -> str:
    """Letters and digits alone, since a server may tidy the spelling of what it is sent."""
    return re.sub(r"[\W_]", "", json.dumps(value, ensure_ascii=False)).casefold()


def labels_for(made: Sequence[Made], texts: str) -> dict[Made, str]:
    """A label such as INVOICE-1 for each value. None is among the `texts` that the task holds."""
    labels: dict[Made, str] = {}
    for one in made:
        stem = re.sub(r"[\W_]+", "-", _name(one)).upper()
        free = (f"{stem}-{n}" for n in count(1) if f"{stem}-{n}" not in texts)
        labels[one] = next(label for label in free if label not in labels.values())
    return labels


def _name(made: Made) -> str:
    is_plain = made.field in ("id", made.noun) or made.field.startswith(made.noun) or not made.table
    name = re.sub(r"\W+", "_", made.noun if is_plain else f"{made.noun}_{made.field}")
    return name if name[:1].isalpha() else f"new_{name}"


def chained_steps(calls: Sequence[Call], made: Mapping[Made, int], rules: GradingRules) -> list[dict[str, Any]]:
    """The calls as written steps. A step saves each made-up value of its result that a later one uses."""
    taken = {name for call in calls for name in placeholders(call.arguments)}
    names: dict[Made, str] = {}
    savers: dict[str, tuple[dict[str, Any], str]] = {}
    steps = []
    for call in calls:
        arguments = _chained(call, names, rules)
        step = {call.tool: arguments} | ({"meets": "refusal" if call.error else "nothing"} if _meets(call) else {})
        steps.append(step)
        for name in set(placeholders(arguments)) & savers.keys():
            saver, where = savers[name]
            saver["save"] = dict(sorted({**saver.get("save", {}), name: where}.items()))
        for one, number in made.items() if not call.error and not is_talk(call) else ():
            if number <= call.number and one not in names and (place := next(_places(one, call, rules), None)):
                name = _name(one).lower()
                name = next(free for free in (f"{name}_{n}" if n > 1 else name for n in count(1)) if free not in taken)
                taken.add(name)
                names[one], savers[name] = f"{{{{{name}}}}}", (step, place)
    return steps


def _meets(call: Call) -> bool:
    return bool(call.error or call.empty)


def _chained(call: Call, names: Mapping[Made, str], rules: GradingRules) -> Any:
    logged = dict(leaves(call.arguments))
    arguments = swapped(call.arguments or {}, names, call.tool, rules)
    return mapped(arguments, lambda at, v: v if v == logged.get(at) or "{{" in str(logged[at]) else Template(v))


def _places(made: Made, call: Call, rules: GradingRules) -> Iterator[str]:
    """Each way for `save` to find the value in the call's result: paths, and then patterns."""
    for path, leaf in leaves(call.result):
        name, where = name_of(path), dotted(path) or "."
        is_it = made.fills(name, call.tool, rules) or not name or (bool(call.changes) and ID_NAME.search(name))
        if str(leaf) == str(made.value) and is_it and PATH.fullmatch(where) and picked(call.result, where) == leaf:
            yield where
    text = call.result if isinstance(call.result, str) else json.dumps(call.result, ensure_ascii=False)
    shape = r"\d+" if str(made.value).isdecimal() else r"\w+(?:-\w+)*"
    for found in re.finditer(made.pattern, text):
        # The words that lead up to it, back to the last digit, which may be another session's.
        lead = re.split(r"\d", text[: found.start()][-20:])[-1]
        where = f"/{re.escape(lead).replace(chr(92) + ' ', ' ') or '^'}({shape})/"
        if picked(call.result, where) == str(made.value):
            yield where
