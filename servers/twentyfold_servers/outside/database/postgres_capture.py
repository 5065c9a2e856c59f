"""What is added to a PostgreSQL template so that its copies say which rows are written, and when to doubt them.

A trigger sends each written row's address with NOTIFY. That leaves no log for an agent's SQL to empty, and a false
message only makes us compare a row that has not changed.
"""

import re
from collections.abc import Callable
from typing import Any

from twentyfold_servers.outside.database.postgres_schema import RELATIONS

CHANNEL = "twentyfold_capture"
MESSAGE = re.compile(r"([0-9]{1,10}) (\([0-9]{1,9},[0-9]{1,4}\))")
"""A table's oid, and a row's ctid."""
READER = "twentyfold.reader"
"""The setting by which our own connections pass row-level security."""

_FUNCTION = f"""
CREATE SCHEMA {CHANNEL};
CREATE FUNCTION {CHANNEL}.written() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN PERFORM pg_notify('{CHANNEL}', format('%s %s', TG_RELID, OLD.ctid)); END IF;
    IF TG_OP <> 'DELETE' THEN PERFORM pg_notify('{CHANNEL}', format('%s %s', TG_RELID, NEW.ctid)); END IF;
    RETURN NULL;
END $$
"""
# With ALWAYS it fires whatever session_replication_role is.
_TRIGGERS = f"""{RELATIONS}
SELECT format('CREATE TRIGGER {CHANNEL} AFTER INSERT OR UPDATE OR DELETE ON %1$s FOR EACH ROW
    EXECUTE FUNCTION {CHANNEL}.written(); ALTER TABLE %1$s ENABLE ALWAYS TRIGGER {CHANNEL}', target)
FROM r WHERE relkind = 'r' AND pg_has_role(relowner, 'USAGE')
"""
_IS_READER = f"current_setting(''{READER}'', true) = ''on''"
_POLICIES = f"""{RELATIONS}
SELECT format('CREATE POLICY {CHANNEL} ON %s USING ({_IS_READER})', target)
FROM r WHERE relforcerowsecurity AND row_security_active(oid)
UNION ALL
SELECT format('ALTER POLICY %I ON %s %s %s', polname, target,
    'USING ({_IS_READER} OR (' || pg_get_expr(polqual, polrelid) || '))',
    'WITH CHECK ({_IS_READER} OR (' || pg_get_expr(polwithcheck, polrelid) || '))')
FROM pg_policy JOIN r ON r.oid = polrelid WHERE NOT polpermissive AND relforcerowsecurity AND row_security_active(r.oid)
"""

SEALS = f"""{RELATIONS}
SELECT root.name, array_agg(r.oid::text), CASE WHEN bool_and(r.relkind = 'p' OR ours.oid IS NOT NULL) THEN
    string_agg(concat_ws(' ', r.oid, r.version, r.relfilenode, ours.oid, ours.xmin,
        (SELECT xmin FROM pg_proc WHERE oid = ours.tgfoid),
        ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = r.oid ORDER BY attnum)), ',' ORDER BY r.oid) END
FROM r JOIN stored root ON root.oid = coalesce(pg_partition_root(r.oid), r.oid)
LEFT JOIN pg_trigger ours ON ours.tgrelid = r.oid AND ours.tgname = '{CHANNEL}'
WHERE r.relkind IN ('r', 'p', 'f') GROUP BY root.name
"""
"""For each table: the oids of its partitions, and a text that changes if a write may have passed our trigger.

A catalog row's xmin changes whenever the row is written, even if it is then put back as it was. TRUNCATE and a rewrite
of the table change its relfilenode. A table without our trigger has no seal.
"""

_CATALOGS = (
    *("pg_class", "pg_attribute", "pg_attrdef", "pg_constraint", "pg_proc", "pg_type", "pg_enum", "pg_sequence"),
    *("pg_policy", "pg_rewrite", "pg_description", "pg_default_acl", "pg_extension", "pg_largeobject_metadata"),
    *("pg_namespace", "pg_depend"),
    "pg_database WHERE datname = current_database()",
    "pg_db_role_setting WHERE setdatabase = (SELECT oid FROM pg_database WHERE datname = current_database())",
)
CATALOG_SEAL = " UNION ALL ".join(f"SELECT count(*), sum(xmin::text::bigint) FROM {one}" for one in _CATALOGS)
"""It changes with what undoing rows would leave behind, such as a comment, a grant or a refreshed view."""


def install(execute: Callable[[str], list[Any]]) -> bool:
    """Add the triggers. Returns whether any table forces row-level security on its owner, who we are."""
    execute(_FUNCTION)
    policies = execute(_POLICIES)
    for (statement,) in (*execute(_TRIGGERS), *policies):
        execute(statement)
    return bool(policies)
