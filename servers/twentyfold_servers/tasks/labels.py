"""A written task may name a new row only by its label, since the row's real id differs from session to session."""

from collections.abc import Iterator, Sequence
from typing import Any

from twentyfold_core.matchers.labels import id_source, is_distinctive, labelled_values
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Expected
from twentyfold_core.values import matcher
from twentyfold_servers.backend import Fork
from twentyfold_servers.files.cells import known_as, read_value
from twentyfold_servers.files.documents import Fields, FileValueError, within


def named_values(value: Any) -> Iterator[Any]:
    """The single values that an expected one spells out."""
    match matcher(value):
        case ("$one_of", options):
            yield from named_values(options)
        case None if isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                yield from named_values(inner)
        case None if value is not None and not isinstance(value, bool):
            yield value


def label_names(written: Sequence[Fields], common: Sequence[Expected], elsewhere: Sequence[Expected]) -> set[str]:
    """The labelled values that an ending may use: its own, as typed, and the `common` ones. Each is given once."""
    taken = {name for effect in (*common, *elsewhere) for name in labelled_values(effect)}
    taken |= {key for effect in (*common, *elsewhere) for key in (effect.key or {}).values() if is_distinctive(key)}
    keys = [effect["key"] for effect in written if effect["change"] == "insert" and is_distinctive(effect.get("key"))]
    taken.update(keys)
    names = {name for effect in common for name in labelled_values(effect)}
    for name in (name for effect in written for name in _declared(effect.get("values"))):
        if not is_distinctive(name):
            raise FileValueError("$label: a label needs both letters and digits, as INVOICE-1 has.", name)
        if name in taken:
            raise FileValueError(f"the label {name} is given twice. To refer to it, write just {name}.", name)
        taken.add(name)
        names.add(name)
    return names


def _declared(value: Any) -> Iterator[Any]:
    if isinstance(value, dict) and len(value) == 1 and known_as(next(iter(value)), ("$label",)):
        yield from value.values()
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _declared(inner)


def require_labels(
    ending: Fields, written: Sequence[Fields], in_scope: Sequence[Expected], rules: GradingRules, start: Fork
) -> None:
    """Raises FileValueError. `written` is the ending's effects as typed, and `in_scope` those with its labels."""

    labelled = {name for effect in in_scope for name in labelled_values(effect)}

    def require(what: str, value: Any, database: str, name: str, source: object) -> None:
        key = {rules.table(database, name).key[0]: value}
        new = [e.key for e in in_scope if (e.change, e.database or rules.home, e.table) == ("insert", database, name)]
        may_be_new = new or any(rule.table == name for rule in rules.housekeeping)
        # Some schemas write 0 or "" for no row.
        if value and value not in labelled and may_be_new and key not in new and not start.rows(name, key, database):
            raise FileValueError(
                f"{what} names the row {value} of {name}, which is not there at the start and is no label. A new row "
                f"can get any id, so add `key: {value}` to its `insert: {name}`, or use the `key` that it has.",
                source,
            )

    for effect, typed in zip(ending["effects"], written, strict=True):
        database = effect.database or rules.home
        columns = rules.table(database, effect.table).columns
        own_key = (effect.key or {}) if effect.change == "insert" else {}
        for column, expected in {**own_key, **effect.values}.items():
            if source := id_source(columns[column], database, rules):
                for value in named_values(expected):
                    require(f"{effect.table}.{column}", value, *source, typed)
    for fact in (fact for facts in ending.get("reply", {}).values() for fact in facts):
        homes = [home for home, tables in rules.databases.items() if fact.get("table") in tables]
        if (
            len(homes) == 1
            and fact["value"] not in labelled
            and (table := rules.table(homes[0], fact["table"])).generated
        ):
            with within("id", fact):
                value = read_value(fact["value"], table.columns[table.key[0]])
            require("the reply", value, homes[0], fact["table"], fact)
