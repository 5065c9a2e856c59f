"""From a task as a person wrote it to the stored form, with every name checked against the domain."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from twentyfold_core.errors import DomainBug, unknown
from twentyfold_core.journal import START_TASK
from twentyfold_core.task import CONFIRM, Expected, Task, User
from twentyfold_servers.backend import Backend, Fork
from twentyfold_servers.files.cells import UnknownName, known_as, named, read_row, resolve
from twentyfold_servers.files.documents import Fields, FileValueError, is_null, within
from twentyfold_servers.files.shapes import conform
from twentyfold_servers.sqlite.seed_files import plainly
from twentyfold_servers.tasks.dates import with_dates
from twentyfold_servers.tasks.effects import (
    asks_for_a_change,
    find_table,
    read_effect,
    read_key,
    read_rows,
    spell_out_named_key,
)
from twentyfold_servers.tasks.labels import label_names, require_labels
from twentyfold_servers.tasks.schema import inlined_schema, key_places
from twentyfold_servers.tasks.short_forms import read_fact, spelt_out
from twentyfold_servers.tasks.steps import join_requests, lacks_start, literal_names, read_steps, require_saved

_IDLE = (
    "an agent that does nothing would pass this task. Expect an effect that changes something, a fact under "
    "`reply: tell`, or a Python check. If doing nothing is meant to pass, add `idle_passes: true` under `expect`."
)
_NAMED_TWICE = "a row has one net effect, and this one is named twice. Merge the two."
_ONE_REQUEST = " A row or a label belongs to one request, or to none: choices about the same row are one request."


def read_task(document: Any, name: str, domain: Backend) -> Task:
    """`name` is the task's id unless it gives one. Raises FileValueError."""
    if not isinstance(document, dict):
        raise FileValueError("a task file holds one task: a mapping with `user`, `reference` and `expect`.", document)
    document.pop("$schema", None)
    try:
        given = conform(spelt_out(with_dates(document, domain.now)), inlined_schema(), "a task", keep=True)
    except UnknownName as stray:
        raise _misplaced(stray) or stray from None
    given.update(id=given.get("id", name), domain=domain.name)
    _read_user(given["user"], domain)
    for conversation in given.get("later", ()):
        _read_user(conversation["user"], domain)
    read_steps(given.get("reference", ()), domain)
    for path in given.get("careless", ()):
        read_steps(path["steps"], domain)
    for pick in given.get("picks", ()):
        database, pick["table"] = find_table(pick["table"], domain.rules)
        table = domain.rules.table(database, pick["table"])
        pick.update(where=read_row(pick["where"], table), key=read_key(pick["key"], pick["table"], table, pick))
    if given.get("services"):
        with within("services", given["services"]):
            given["services"] = domain.read_services(given["services"])
    written_rows = given.get("rows")
    if written_rows:
        with _started(domain, {}, None) as seed:
            given["rows"] = read_rows(written_rows, domain, seed)
    expect = given["expect"] = given.get("expect") or Fields(draft=True)
    with _started(domain, given.get("rows", {}), written_rows, given.get("now")) as start:
        if "draft" not in expect:
            _read_expect(expect, domain, start)
    join_requests(given, expect.get("requests", []))
    alternatives = [one for holder in (expect, *expect.get("requests", ())) for one in holder.get("alternatives", ())]
    paths = [one.get("reference") or one.get("steps", []) for one in (given, *alternatives, *given.get("careless", ()))]
    require_saved(paths, literal_names(document))
    for steps in filter(lacks_start, paths):
        steps.insert(0, {"tool": START_TASK})
    try:
        # Through JSON, so that the task holds plain values and equals the one that a run stores.
        return Task.model_validate_json(Task.model_validate(given).stored())
    except ValidationError as error:
        raise located(error, given) from None


def _misplaced(stray: UnknownName) -> FileValueError | None:
    """For a key that the format has at another level, unless it is more likely a slip for one of this level."""
    key = known_as(stray.name, key_places())
    if key is None or get_close_matches(key, stray.known, cutoff=0.88):
        return None
    return FileValueError(f"`{key}` belongs {', or '.join(key_places()[key])}, not here. Check its indentation.", stray)


def located(error: ValidationError, document: Any) -> FileValueError:
    """Pydantic's first complaint, at the line of the value that it is about."""
    problem, trail = error.errors()[0], [document]
    for part in problem["loc"]:
        try:
            trail.append(trail[-1][part])
        except (LookupError, TypeError):
            break
    if problem["loc"] == ("id",) and problem["type"] != "missing":
        message = "a task's id (by default its file's name) is up to 120 letters, digits and . _ + - with no spaces."
        return FileValueError(message, trail[-1])
    where = ".".join(map(str, problem["loc"]))
    return FileValueError(
        f"{where}: {problem['msg'].removeprefix('Value error, ')}.".removeprefix(": "), *reversed(trail)
    )


@contextmanager
def _started(domain: Backend, rows: dict[str, Any], source: object, now: str | None = None) -> Iterator[Fork]:
    moment = datetime.fromisoformat(now) if now else None
    try:
        with closing(domain.fork(Task(id="reading", domain=domain.name, now=moment, rows=rows, user=User()))) as fork:
            if rows:
                database, table = find_table(next(iter(rows)), domain.rules)
                fork.rows(table, next(iter(rows.values()))[0], database)
            yield fork
    except DomainBug as error:
        if not rows:
            raise
        raise FileValueError(f"rows: {plainly(error)}", source) from None


def _read_user(user: Fields, domain: Backend) -> None:
    if not user.get("opening") and not user.get("instructions"):
        raise FileValueError("the user needs an `opening`: what they say first.", user)
    topics = [*domain.topics, CONFIRM]
    for part in (user, *user.get("moves", ())):
        try:
            details = [key for key in part.get("facts", {}) if str(key).rpartition(".")[0] in topics]
            part["facts"] = named("topic", part.get("facts", {}), [*topics, *details])
            if part.get("topic"):
                part["topic"] = resolve("topic", part["topic"], topics)
        except FileValueError as error:
            raise FileValueError(f"{error} A new topic goes in the domain's `topics`.", error) from None
        if part.get("tool"):
            part["tool"] = resolve("tool", part["tool"], domain.tools)


def _read_expect(expect: Fields, domain: Backend, start: Fork) -> None:
    """Read every ending and request in place, and refuse a task that an idle agent would pass."""
    wholes, requests = expect.get("alternatives", []), expect.get("requests", [])
    for ending in (expect, *wholes):
        _read_ending(ending, [], domain, start)
    earlier: list[Expected] = []
    for request in requests:
        if not request["alternatives"]:
            raise FileValueError("a request needs at least one item under `alternatives`.", request)
        for ending in request["alternatives"]:
            _read_ending(ending, expect["effects"], domain, start, earlier)
        earlier += [effect for ending in request["alternatives"] for effect in ending["effects"]]
    _read_checks(expect, domain)

    def is_idle(ending: Fields) -> bool:
        changes = any(asks_for_a_change(effect, domain.rules) for effect in ending["effects"])
        return not changes and not ending.get("reply", {}).get("tell")

    if not expect.pop("idle_passes", False) and not expect.get("checks"):
        all_may_be_skipped = all(any(map(is_idle, request["alternatives"])) for request in requests)
        for ending in filter(is_idle, [expect, *wholes] if all_may_be_skipped else wholes):
            raise FileValueError(_IDLE, ending)


def _read_ending(
    ending: Fields, common: Sequence[Expected], domain: Backend, start: Fork, elsewhere: Sequence[Expected] = ()
) -> None:
    """It may use the labels of the `common` effects, and names no row of theirs or of other requests (`elsewhere`)."""
    read_steps(ending.get("reference", ()), domain)
    written = ending.get("effects", ())
    for effect in written:
        spell_out_named_key(effect, domain.rules)
    labels = label_names(written, common, elsewhere)
    ending["effects"] = effects = [read_effect(effect, domain.rules, start, labels) for effect in written]
    seen = [(effect.database, effect.table, effect.key) for effect in (*common, *elsewhere)]
    for effect, typed in zip(effects, written, strict=True):
        if effect.key and domain.rules.table(effect.database, effect.table).key:
            if (place := (effect.database, effect.table, effect.key)) in seen:
                raise FileValueError(_NAMED_TWICE + (_ONE_REQUEST if common or elsewhere else ""), typed)
            seen.append(place)
    for facts in ending.get("reply", {}).values():
        facts[:] = map(read_fact, facts)
        for fact in facts:
            if not is_null(fact.get("table")):
                fact["table"] = find_table(fact["table"], domain.rules)[1]
    require_labels(ending, written, [*common, *effects], domain.rules, start)


def _read_checks(expect: Fields, domain: Backend) -> None:
    sources = domain.rules.sources
    for check in expect.get("checks", ()):
        file, colon, function = check.rpartition(":")
        with within("checks", check):
            if not colon:
                raise ValueError("a check is written FILE.py:FUNCTION.")
            if file not in sources:
                raise ValueError(f"{unknown('file', file, sources)} Python checks live beside the tasks.")
            defined = _names(sources[file])
            if function not in defined:
                raise ValueError(unknown(f"function of {file}", function, defined))


def _names(source: str) -> set[str]:
    """What a module defines, found without running it."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
    return names
