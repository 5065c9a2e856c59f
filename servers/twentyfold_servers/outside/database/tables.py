"""The reflected tables with what the TOML file says of them."""

import re
from collections.abc import Mapping

from twentyfold_core.rules import Housekeeping, Table
from twentyfold_servers.files.cells import known_as, resolve
from twentyfold_servers.files.documents import FileValueError, Text
from twentyfold_servers.outside.database.state_reader import StateReader
from twentyfold_servers.outside.database.states import SCHEMA
from twentyfold_servers.outside.settings import Settings

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


def declare(reader: StateReader, settings: Settings) -> list[Housekeeping]:
    """Put the file's settings into the reader's tables, or raise FileValueError. Returns those ignored whole."""
    tables = {name: table for name, table in reader.tables.items() if name != SCHEMA}
    if not tables and settings.seed:
        raise FileValueError("seed: the database has no tables.", settings.seed)
    columns = {name: dict(table.columns) for name, table in tables.items()}
    for name, how in settings.compare.items():
        for table, column in _columns(name, tables):
            if how == "decimal" and columns[table][column].type not in ("float", "decimal"):
                raise FileValueError(
                    f"{table}.{column} does not hold fractions, so it cannot be compared as a decimal.", name
                )
            columns[table][column] = columns[table][column].model_copy(
                update={"type" if how == "decimal" else "compare": how}
            )
    ignored = [whole for name in settings.ignore if (whole := known_as(name, tables))]
    places = [(table, column) for table in ignored for column in columns[table]]
    for name in (name for name in settings.ignore if not known_as(name, tables)):
        for table, column in _columns(name, tables):
            if column in tables[table].key:
                raise FileValueError(
                    f"{table}.{column} is a key, which cannot be ignored. For random ids, see [keys].", name
                )
            places.append((table, column))
    for table, column in places:
        columns[table][column] = columns[table][column].model_copy(update={"compare": "ignore"})
    generated = {name: _is_generated(name, reader) for name in tables}
    for name, kind in settings.keys.items():
        if len(tables[table := resolve("table", name, tables)].key) != 1:
            raise FileValueError(f"[keys] is for tables whose key is one column, and that of {table} is not.", name)
        generated[table] = kind == "generated"
    lasting = {resolve("table", name, tables) for name in settings.append_only}
    for title, described in tables.items():
        update = {"columns": columns[title], "generated": generated[title], "append_only": title in lasting}
        reader.tables[title] = described.model_copy(update=update)
    return [Housekeeping(table=table, any_change=True) for table in ignored]


def _columns(name: Text, tables: Mapping[str, Table]) -> list[tuple[str, str]]:
    """From `table.column`, or `*.column` for each table that has it."""
    table, dot, written = name.rpartition(".")
    column = Text(written, name.line)
    if not dot:
        if any(known_as(column, one.columns) for one in tables.values()):
            raise FileValueError(f'write a column as "TABLE.{column}", or as "*.{column}" for every table.', name)
        raise FileValueError(f"write a column of {resolve('table', name, tables)} as TABLE.COLUMN.", name)
    if table != "*":
        table = resolve("table", Text(table, name.line), tables)
        return [(table, resolve(f"column of {table}", column, tables[table].columns))]
    found = [(table, own) for table, one in tables.items() if (own := known_as(column, one.columns))]
    if not found:
        resolve("column", column, {own for one in tables.values() for own in one.columns})
    return found


def _is_generated(name: str, reader: StateReader) -> bool:
    table = reader.tables[name]
    if len(table.key) != 1 or table.columns[table.key[0]].references:
        return False
    keys = [row[table.key[0]] for row in reader.first_rows(name, 100)]
    return table.generated or (bool(keys) and all(_UUID.fullmatch(str(key)) for key in keys))
