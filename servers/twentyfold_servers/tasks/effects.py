"""A written task's rows and expected effects, read against the domain's tables and the state that it starts in."""

import re
from collections.abc import Collection
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.errors import unknown
from twentyfold_core.matchers.fitting import fits
from twentyfold_core.matchers.labels import is_distinctive, labelled_values
from twentyfold_core.rules import Column, GradingRules, Table
from twentyfold_core.task import Expected, Fact
from twentyfold_core.values import MATCHERS, matcher, matchers_in
from twentyfold_servers.backend import Backend, Fork
from twentyfold_servers.files.cells import known_as, named, notation_of, read_row, read_value, resolve
from twentyfold_servers.files.documents import Fields, FileValueError, is_null, natural, within
from twentyfold_servers.files.notation import has_time_of_day
from twentyfold_servers.files.shapes import conform
from twentyfold_servers.tasks.schema import inlined_schema
from twentyfold_servers.tasks.short_forms import long_fact, read_fact

_ORDERED = ("integer", "float", "decimal", "money", "date", "datetime", "time", "any", "json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_JSON = Column(type="json")


def find_table(name: Any, rules: GradingRules, database: Any = None) -> tuple[str, str]:
    """The database and the table. One of another database may be written `database.table`."""
    if database is not None:
        home = resolve("database", database, rules.databases)
        return home, resolve("table", name, rules.databases[home])
    places = {f"{home}.{table}": (home, table) for home, tables in rules.databases.items() for table in tables}
    places = {place[1] if place[0] == rules.home else full: place for full, place in places.items()}
    return places[resolve("table", name, places)]


def read_rows(given: dict[str, Any], domain: Backend, seed: Fork) -> dict[str, list[Row]]:
    """A task's starting rows by table, with defaults filled in for those that the seed lacks."""
    rows: dict[str, list[Row]] = {}
    for written, listed in given.items():
        database, name = find_table(written, domain.rules)
        table, full = (
            domain.rules.table(database, name),
            name if database == domain.rules.home else f"{database}.{name}",
        )
        notation = notation_of((named("column", row, table.columns) for row in listed), table)
        for typed in listed:
            row = read_row(typed, table, notation)
            key = table.key_of(row)
            if key and None in key.values() and [table.columns[column].type for column in key] != ["integer"]:
                raise FileValueError(f"a row of {name} needs its {' and '.join(key)}.", typed)
            if key and None not in key.values() and key in map(table.key_of, rows.get(full, ())):
                raise FileValueError(f"another row of {name} in this task has the same key.", typed)
            is_new = not key or not seed.rows(name, key, database)
            rows.setdefault(full, []).append({**domain.defaults.get(full, {}), **row} if is_new else row)
    return rows


def read_key(given: Any, name: str, table: Table, *source: object) -> Row:
    """A key, given as its one value or as a mapping of its columns."""
    if not isinstance(given, dict):
        if len(table.key) != 1:
            columns = " and ".join(table.key) or "its values at the start"
            raise FileValueError(f"a row of {name} is named by {columns}, as a mapping.", given, *source)
        given = {table.key[0]: given}
    key = read_row(given, table)
    if table.key and key.keys() != set(table.key):
        raise FileValueError(
            f"the key of {name} is {' and '.join(table.key)}. Other columns go under `values`.", given, *source
        )
    return {column: key[column] for column in table.key or key}


def spell_out_named_key(given: Fields, rules: GradingRules) -> None:
    """On an insert, `key: ORDER-1` for a generated integer key is short for a `$label` on its column."""
    table = rules.table(*find_table(given["table"], rules, given.get("database")))
    is_counted = table.generated and table.columns[table.key[0]].type == "integer"
    if given["change"] == "insert" and is_counted and is_distinctive(given.get("key")):
        given["values"] = {table.key[0]: {"$label": given.pop("key")}, **given.get("values", {})}


def read_effect(given: Fields, rules: GradingRules, start: Fork, labels: Collection[str] = ()) -> Expected:
    """One expected effect, with `before` taken from the starting state. `labels` may stand in a column of any type."""
    database, name = find_table(given["table"], rules, given.get("database"))
    table, change = rules.table(database, name), str(given["change"])
    key = None if is_null(given.get("key")) else read_key(given["key"], name, table, given)
    values = {}
    for column, value in named("column", given.get("values", {}), table.columns).items():
        with within(column, value, given):
            values[column] = _expected_value(value, table.columns[column], labels)
    before: Row = {}
    if change == "insert":
        is_plain = all(c in values and not matcher(values[c]) and str(values[c]) not in labels for c in table.key)
        if key is None and table.key and is_plain:
            key = {column: values.pop(column) for column in table.key}
        if key and table.key and start.rows(name, key, database):
            raise FileValueError(f"{name} has the row {_shown(key)} at the start, so it cannot be inserted.", given)
    else:
        if table.append_only:
            raise FileValueError(f"{name} is append-only, so no session can {change} a row of it.", given)
        if not key:
            raise FileValueError(f"`{change}: {name}` needs a `key` that says which row.", given)
        if bool(values) != (change == "update"):
            raise FileValueError("an update needs `values`, and a delete has none.", given)
        row = _starting_row(key, name, database, table, start, given)
        before = {column: row[column] for column in values}
        if not table.key:
            key = {column: value for column, value in row.items() if table.columns[column].compare != "ignore"}
    return Expected.model_validate(
        {"change": change, "table": name, "database": None if database == rules.home else database, "key": key}
        | {"values": values, "before": before, "optional": given.get("optional", False)}
    )


def _starting_row(key: Row, name: str, database: str, table: Table, start: Fork, source: Fields) -> Row:
    found = start.rows(name, key, database)
    if not found:
        hint = ""
        if len(table.key) == 1:
            keys = [str(row[table.key[0]]) for row in start.rows(name, None, database)[:5000]]
            hint = unknown("key", _shown(key), keys).partition(f"{_shown(key)!r}.")[2]
        raise FileValueError(f"{name} has no row {_shown(key)} at the start.{hint}", source["key"], source)
    graded = [column for column, described in table.columns.items() if described.compare != "ignore"]
    if any(row[column] != found[0][column] for row in found for column in graded):
        raise FileValueError(
            f"{len(found)} different rows of {name} fit {_shown(key)}. Give more columns.", source["key"], source
        )
    return found[0]


def _shown(key: Row) -> str:
    return ", ".join(map(str, key.values()))


def _expected_value(value: Any, column: Column, labels: Collection[str]) -> Any:
    if isinstance(value, str) and value in labels:
        return str(value)
    only = next(iter(value)) if isinstance(value, dict) and len(value) == 1 and "$bytes" not in value else None
    # SQLite keeps JSON in text columns.
    in_text = column.type == "text" and not column.choices and not (only and known_as(f"${only}", MATCHERS))
    holds_json = column.type in ("json", "any") or in_text
    if only and (only.startswith("$") or not holds_json):
        return _matcher(value, column, labels)
    return _json_value(value, labels) if holds_json and isinstance(value, dict | list) else read_value(value, column)


def _json_value(value: Any, labels: Collection[str]) -> Any:
    """JSON with matchers at any depth. Another name that begins with $, such as `$ref`, is a field."""
    if isinstance(value, list):
        return [_json_value(inner, labels) for inner in value]
    if not isinstance(value, dict):
        return natural(value)
    if len(value) == 1 and known_as(next(iter(value)), MATCHERS):
        return _matcher(value, _JSON, labels)
    return {str(name): _json_value(inner, labels) for name, inner in value.items()}


def _matcher(value: dict[str, Any], column: Column, labels: Collection[str]) -> dict[str, Any]:
    ((name, operand),) = named("matcher", value, MATCHERS).items()
    listed = operand if isinstance(operand, list) else [operand]
    with within(name, operand):
        if name == "$label":
            return {name: str(operand)}
        if name in ("$any", "$is_set"):
            if read_value(operand, Column(type="boolean")) is not True:
                raise ValueError(f"write `{name}: true`, or give the value.")
            return {name: True}
        if not listed:
            raise ValueError("the list is empty.")
        if name == "$contains":
            facts = [conform(long_fact(fact), inlined_schema("Fact"), "a fact", keep=True) for fact in listed]
            return {name: [Fact.model_validate(read_fact(fact)).plain() for fact in facts]}
        if name == "$one_of":
            read = [_expected_value(item, column, labels) for item in listed]
            if any(kind == "$label" for _, kind, _ in matchers_in(read)):
                raise ValueError("a `$label` cannot be one of several choices.")
        else:
            read = [read_value(item, column) for item in listed]
            # SQLite keeps times in text columns too.
            if column.type not in _ORDERED and not all(_DAY.match(str(item)) for item in read):
                raise ValueError(f"a range needs numbers, dates or times, and this column holds {column.type}.")
            if column.type == "datetime" and read[-1] and not has_time_of_day(str(listed[-1])):
                read[-1] = read_value(listed[-1], Column(type="date"))  # The whole day, and not its midnight.
            if len(read) != 2 or None in read or not fits({name: read}, read[0], column):
                raise ValueError("give the lowest and then the highest value, as in [10, 20].")
        return {name: read}


def asks_for_a_change(effect: Expected, rules: GradingRules) -> bool:
    """Whether a session that does nothing would miss this effect."""
    if effect.optional or effect.change != "update" or labelled_values(effect):
        return not effect.optional
    columns = rules.table(effect.database, effect.table).columns
    return not all(fits(value, effect.before[name], columns[name]) for name, value in effect.values.items())
