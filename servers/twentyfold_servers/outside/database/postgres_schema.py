"""Reflecting a PostgreSQL schema. A table outside `public` is named `schema.table`."""

import re
from collections.abc import Callable
from typing import Any

from twentyfold_core.rules import Column, ColumnType, Table
from twentyfold_servers.outside.clock.rewriting import SCHEMA as CLOCK
from twentyfold_servers.outside.database.base import Reflection

_OWN = f"n.nspname !~ '^pg_' AND n.nspname NOT IN ('information_schema', '{CLOCK}')"
RELATIONS = f"""
WITH r AS (
    SELECT c.*, c.xmin AS version, CASE n.nspname WHEN 'public' THEN '' ELSE n.nspname || '.' END || c.relname AS name,
        format('%I.%I', n.nspname, c.relname) AS target
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE {_OWN}
), stored AS (SELECT * FROM r WHERE relkind IN ('r', 'p') AND NOT relispartition)
"""
_LIVE = "a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped"

TABLES = f"""{RELATIONS}
SELECT name, target, relkind = 'r',
    ARRAY(SELECT attname::text FROM pg_attribute a WHERE {_LIVE} AND attgenerated = '' ORDER BY attnum)
FROM stored r
"""
SEQUENCES = f"{RELATIONS} SELECT target FROM r WHERE relkind = 'S'"

DEFINITIONS = f"""{RELATIONS}
SELECT CASE relkind WHEN 'S' THEN 'sequence ' WHEN 'v' THEN 'view ' WHEN 'm' THEN 'view ' WHEN 'c' THEN 'type '
    ELSE 'table ' END || name,
    concat_ws('; ',
        (SELECT string_agg(concat_ws(' ', attname, format_type(atttypid, atttypmod),
            CASE WHEN attnotnull THEN 'NOT NULL' END, CASE WHEN attidentity <> '' THEN 'IDENTITY' END,
            'DEFAULT ' || pg_get_expr(adbin, adrelid)), ', ' ORDER BY attnum)
        FROM pg_attribute a LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE {_LIVE}),
        (SELECT string_agg(pg_get_constraintdef(oid), ', ' ORDER BY conname) FROM pg_constraint WHERE conrelid = r.oid),
        (SELECT string_agg(pg_get_indexdef(indexrelid), ', ' ORDER BY indexrelid::regclass::text)
        FROM pg_index WHERE indrelid = r.oid AND NOT indisprimary),
        (SELECT string_agg(pg_get_ruledef(oid), ', ' ORDER BY rulename) FROM pg_rewrite WHERE ev_class = r.oid),
        (SELECT string_agg(concat_ws(' ', 'POLICY', polname, pg_get_expr(polqual, polrelid),
            pg_get_expr(polwithcheck, polrelid)), ', ' ORDER BY polname) FROM pg_policy WHERE polrelid = r.oid),
        (SELECT 'foreign keys off' FROM pg_trigger WHERE tgrelid = r.oid AND tgisinternal AND tgenabled <> 'O' LIMIT 1),
        CASE WHEN relrowsecurity THEN 'ROW LEVEL SECURITY' END,
        CASE WHEN relforcerowsecurity AND row_security_active(r.oid) THEN 'FORCED' END, relacl::text)
FROM r WHERE relkind NOT IN ('i', 'I')
UNION ALL
SELECT format('trigger %s on %s', tgname, name), pg_get_triggerdef(t.oid) || ' (' || tgenabled::text || ')'
FROM pg_trigger t JOIN r ON r.oid = tgrelid WHERE NOT tgisinternal
UNION ALL
SELECT 'function ' || p.oid::regprocedure::text, prosrc FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
WHERE {_OWN}
UNION ALL
SELECT 'type ' || enumtypid::regtype::text, string_agg(enumlabel, ', ' ORDER BY enumsortorder) FROM pg_enum
GROUP BY enumtypid
UNION ALL
SELECT 'schema ' || nspname, '' FROM pg_namespace n WHERE {_OWN}
"""

CONSTRAINTS = f"""{RELATIONS}
SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', target, conname),
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', target, conname, pg_get_constraintdef(c.oid))
FROM pg_constraint c JOIN r ON r.oid = conrelid
WHERE (contype = 'f' AND conparentid = 0)
    OR (contype = 'c' AND coninhcount = 0 AND strpos(pg_get_constraintdef(c.oid), '{CLOCK}.') > 0)
"""
"""The statements that turn off and on each foreign key, and each check that a row could pass only in its own time."""

TRIGGERS = f"""{RELATIONS}
SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', r.target, tgname),
    format('ALTER TABLE %s ENABLE %s TRIGGER %I', r.target, CASE tgenabled WHEN 'A' THEN 'ALWAYS' END, tgname)
FROM pg_trigger JOIN r ON r.oid = tgrelid JOIN stored root ON root.oid = coalesce(pg_partition_root(r.oid), r.oid)
WHERE NOT tgisinternal AND tgenabled IN ('O', 'A') AND root.name = ANY($1::text[]) AND tgname <> $2
"""
"""The same for each trigger of some tables, but for those of one name."""

_COLUMNS = f"""{RELATIONS}
SELECT r.name, attname, t.typname, format_type(atttypid, atttypmod), pg_get_expr(d.adbin, adrelid),
    ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder),
    (SELECT array_position(conkey, attnum) FROM pg_constraint WHERE conrelid = r.oid AND contype = 'p'),
    (SELECT min(parent.name) FROM pg_constraint f JOIN stored parent ON parent.oid = f.confrelid
        JOIN pg_constraint k ON k.conrelid = parent.oid AND k.contype = 'p'
        WHERE f.conrelid = r.oid AND k.conkey = ARRAY[f.confkey[array_position(f.conkey, attnum)]]),
    coalesce(pg_get_serial_sequence(r.target, attname), (
        SELECT min(s.target) FROM pg_depend JOIN r s ON s.oid = refobjid
        WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid AND s.relkind = 'S'))
FROM stored r JOIN pg_attribute a ON {_LIVE} AND attgenerated = ''
JOIN pg_type own ON own.oid = atttypid JOIN pg_type t ON t.oid = coalesce(nullif(own.typbasetype, 0), own.oid)
LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
ORDER BY r.name COLLATE "C", attnum
"""
_KINDS: dict[str, ColumnType] = {
    "int2": "integer",
    "int4": "integer",
    "int8": "integer",
    "float4": "float",
    "float8": "float",
    "numeric": "decimal",
    "bool": "boolean",
    "date": "date",
    "time": "time",
    "bytea": "blob",
    "timestamp": "datetime",
    "timestamptz": "datetime",
    "json": "json",
    "jsonb": "json",
}
_PLAIN_ARRAY = re.compile(r"_(?:int\d|text|varchar|uuid|bool|date|float8)")
_CONSTANT = re.compile(r"(?:'(?:[^']|'')*'|[\d.]+|true|false)(?:::[\w .\"\[\]]+)?")


def reflect(execute: Callable[[str], list[Any]], portable: Callable[[Any, ColumnType], Any]) -> Reflection:
    """The tables, defaults and sequences of a PostgreSQL database."""
    found = Reflection()
    columns: dict[str, dict[str, Column]] = {}
    keys: dict[str, list[tuple[int, str, bool]]] = {}
    for table, name, base, declared, default, choices, place, parent, sequence in execute(_COLUMNS):
        kind: ColumnType = "any" if _PLAIN_ARRAY.fullmatch(base) else _KINDS.get(base, "text")
        columns.setdefault(table, {})[name] = Column(type=kind, references=parent, choices=choices)
        if sequence:
            found.counted[table, name] = sequence
        if is_constant := bool(default and _CONSTANT.fullmatch(default)):
            ((value,),) = execute(f"SELECT {'to_jsonb' if kind == 'any' else ''}(({default})::{declared})::text")
            found.defaults.setdefault(table, {})[name] = portable(value, kind)
        if place:
            keys.setdefault(table, []).append(
                (place, name, bool(sequence or base == "uuid" or (default and not is_constant)))
            )
    for table, described in columns.items():
        key = sorted(keys.get(table, ()))
        generated = len(key) == 1 and key[0][2] and described[key[0][1]].type in ("integer", "text")
        found.tables[table] = Table(columns=described, key=[name for _, name, _ in key], generated=generated)
    return found
