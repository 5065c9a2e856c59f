"""The task's time in a PostgreSQL copy: functions that give it, and the schema's own SQL made to call them."""

from collections.abc import Callable
from typing import Any

import psycopg

from twentyfold_servers.outside.clock.rewriting import SCHEMA, hides_a_clock, on_task_clock

# Sequences hold the clock, in microseconds, since every transaction sees a new value at once.
_STATE = f"""
CREATE SCHEMA {SCHEMA};
CREATE SEQUENCE {SCHEMA}.start MINVALUE {-(2**63)} START 0;
CREATE SEQUENCE {SCHEMA}.shift MINVALUE {-(2**63)} START 0;
GRANT USAGE ON SCHEMA {SCHEMA} TO PUBLIC;
GRANT SELECT ON ALL SEQUENCES IN SCHEMA {SCHEMA} TO PUBLIC
"""
_NOW, _TODAY = f"{SCHEMA}.now()", f"{SCHEMA}.current_date()"
_FUNCTIONS = {
    # A transaction may have begun before the clock was set.
    "shifted(timestamptz) RETURNS timestamptz": f"""greatest($1 + shift.last_value * interval '1 microsecond',
        timestamptz 'epoch' + start.last_value * interval '1 microsecond') FROM {SCHEMA}.shift, {SCHEMA}.start""",
    **{
        f"{name}() RETURNS timestamptz": f"{SCHEMA}.shifted(pg_catalog.{name}())"
        for name in ("now", "transaction_timestamp", "statement_timestamp", "clock_timestamp")
    },
    "current_timestamp() RETURNS timestamptz": _NOW,
    "current_date() RETURNS date": f"{_NOW}::date",
    "current_time() RETURNS timetz": f"{_NOW}::timetz",
    "localtimestamp() RETURNS timestamp": f"{_NOW}::timestamp",
    "localtime() RETURNS time": f"{_NOW}::time",
    "timeofday() RETURNS text": f"to_char({SCHEMA}.clock_timestamp(), 'Dy Mon DD HH24:MI:SS.US YYYY TZ')",
    "age(timestamptz) RETURNS interval": f"pg_catalog.age({_TODAY}::timestamptz, $1)",
    "age(timestamp) RETURNS interval": f"pg_catalog.age({_TODAY}::timestamp, $1)",
    "age(timestamptz, timestamptz) RETURNS interval": "pg_catalog.age($1, $2)",
    "age(timestamp, timestamp) RETURNS interval": "pg_catalog.age($1, $2)",
    "age(xid) RETURNS integer": "pg_catalog.age($1)",
}

SET = f"""
SELECT setval('{SCHEMA}.start', $1::bigint), setval('{SCHEMA}.shift',
    $1::bigint - (extract(epoch FROM clock_timestamp() + $2::int * interval '1 year') * 1e6)::bigint)
"""
"""Takes the time in microseconds, and for how many years the clock is to stand still before it runs."""

# What initdb made has an oid below 16384.
_DEFINITIONS = """
SELECT pg_describe_object(catalog, id, 0), statement, code FROM (
    SELECT tableoid, oid, pg_get_functiondef(oid), prosrc FROM pg_proc
    WHERE prokind IN ('f', 'p') AND prolang IN (SELECT oid FROM pg_language WHERE lanname IN ('sql', 'plpgsql'))
    UNION ALL
    SELECT d.tableoid, d.oid, format('ALTER TABLE ONLY %s ALTER %I SET DEFAULT %s', adrelid::regclass, attname,
        pg_get_expr(adbin, adrelid)), ''
    FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE attgenerated = ''
    UNION ALL
    SELECT tableoid, oid, format('ALTER DOMAIN %s SET DEFAULT %s', oid::regtype, pg_get_expr(typdefaultbin, 0)), ''
    FROM pg_type WHERE typdefaultbin IS NOT NULL
    UNION ALL
    SELECT tableoid, oid, format('ALTER %1$s DROP CONSTRAINT %2$I; ALTER %1$s ADD CONSTRAINT %2$I %3$s NOT VALID',
        CASE conrelid WHEN 0 THEN 'DOMAIN ' || contypid::regtype ELSE 'TABLE ' || conrelid::regclass END,
        conname, pg_get_constraintdef(oid)), ''
    FROM pg_constraint WHERE contype = 'c' AND coninhcount = 0
    UNION ALL
    SELECT tableoid, oid, overlay(pg_get_ruledef(oid) PLACING 'CREATE OR REPLACE' FROM 1 FOR 6), '' FROM pg_rewrite
    WHERE oid >= 16384
    UNION ALL
    SELECT tableoid, oid, overlay(pg_get_triggerdef(oid) PLACING 'CREATE OR REPLACE' FROM 1 FOR 6), '' FROM pg_trigger
    WHERE NOT tgisinternal AND tgparentid = 0
    UNION ALL
    SELECT tableoid, oid, format('ALTER POLICY %I ON %s %s %s', polname, polrelid::regclass,
        'USING (' || pg_get_expr(polqual, polrelid) || ')',
        'WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')'), ''
    FROM pg_policy
) AS found (catalog, id, statement, code)
WHERE id >= 16384 AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (catalog, id, 'e'))
"""


def install(execute: Callable[[str], list[Any]]) -> None:
    """Put a template on the task's clock. Raises ValueError, which names what cannot be."""
    definitions = execute(_DEFINITIONS)
    execute(f"SET check_function_bodies = off; {_STATE}")
    for signature, value in _FUNCTIONS.items():
        kind = "VOLATILE" if signature.startswith(("clock_timestamp", "timeofday")) else "STABLE"
        execute(f"CREATE FUNCTION {SCHEMA}.{signature} LANGUAGE sql {kind} AS $$ SELECT {value} $$")
    for name, statement, code in definitions:
        if hides_a_clock(code):
            raise ValueError(
                f"the {name} may ask the time inside quotes, where it cannot be reached. In the seed, write now() "
                "for 'now', and put the SQL of an EXECUTE between $sql$ and $sql$."
            )
        rewritten = on_task_clock(statement)
        try:
            if rewritten != statement:
                execute(rewritten)
        except psycopg.Error as error:
            raise ValueError(
                f"the {name} asks the time, and cannot be changed in our copy: {error.diag.message_primary}. "
                "Have the seed's role own it, or leave it out of the seed."
            ) from None
