"""A PostgreSQL seed: its template, and the databases that are made from that with CREATE DATABASE."""

import itertools
import re
import threading
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import psycopg
from psycopg import sql as composed

from twentyfold_core.errors import DomainBug
from twentyfold_servers.files.documents import FileValueError, Text
from twentyfold_servers.outside.clock import postgres as clock
from twentyfold_servers.outside.clock.relay import Relay
from twentyfold_servers.outside.database import postgres_capture as capture
from twentyfold_servers.outside.database import postgres_schema as schema
from twentyfold_servers.outside.database.base import (
    LOCK_SECONDS,
)
from twentyfold_servers.outside.database.janitor import MARK, Janitor
from twentyfold_servers.sqlite.statements import quoted

# An agent's SQL can change the defaults of its database, and they must not change what we read.
SESSION = f"""
SET search_path = public; SET row_security = off; SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD';
SET IntervalStyle = postgres; SET extra_float_digits = 3; SET bytea_output = hex; SET synchronous_commit = off;
SET statement_timeout = 0; SET lock_timeout = '{LOCK_SECONDS}s'; SET default_transaction_read_only = off; SET jit = off;
SET synchronize_seqscans = off; SET idle_in_transaction_session_timeout = 0; SET ROLE NONE
"""
_ORPHANS = """
SELECT datname FROM pg_database d
WHERE datname ~ '^twentyfold_[0-9a-f]{16}_[0-9]+$' AND shobj_description(oid, 'pg_database') = $1
AND pg_get_userbyid(datdba) = current_user
AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = left(d.datname, 27))
"""
_SETTINGS = """
SELECT setrole <> 0, unnest(setconfig) FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase
WHERE datname = $1 AND (setrole = 0 OR pg_get_userbyid(setrole) = current_user)
"""
_SMALL_BYTES = 32 * 2**20
"""Up to this size, a new copy takes a fraction of a second."""


def connect(url: str, **options: Any) -> psycopg.Connection[Any]:
    """A connection in autocommit, whose parameters are written $1."""
    options |= {"connect_timeout": 20, "client_encoding": "UTF8", "prepare_threshold": None}
    return psycopg.connect(url, autocommit=True, cursor_factory=psycopg.RawCursor, **options)


def said(error: Exception) -> str:
    """An error's message, on one line."""
    return " ".join(str(error).split()).rstrip(".")


def relay_to(db: psycopg.Connection[Any], url: str, scratch: Path) -> Relay:
    """A relay to the cluster that `db` is connected to."""
    return Relay(url, db.info.hostaddr or db.info.host, db.info.port, scratch)


def _try_relay(relay: Relay) -> None:
    """Raises ValueError now, where a server would fail in each call and the agent be blamed."""
    try:
        with closing(relay):
            connect(relay.url).close()
    except psycopg.Error as error:
        raise ValueError(
            f"the server reaches its copy through a relay, which takes no TLS and no .pgpass: {said(error)}. "
            "Put the seed in a cluster that allows a plain connection, and the password in its URL."
        ) from None


class PostgresSeed:
    """Makes copies of a PostgreSQL seed. The user's database is copied once, and never connected to."""

    def __init__(self, url: Text, janitor: Janitor, *, on_task_clock: bool = False) -> None:
        self.on_task_clock, self.scratch = on_task_clock, janitor.scratch
        self._janitor, self._numbers, self._lock = janitor, itertools.count(), threading.RLock()
        self._options: dict[str, str] = {}
        """The seed's custom settings that the role may make only for a connection."""
        self._admin: psycopg.Connection[Any] | None = None
        try:
            self._url = urlsplit(url)
            seed = unquote(self._url.path.removeprefix("/"))
            if not seed or "@" in f"{seed}{self._url.fragment}" or "dbname" in dict(parse_qsl(self._url.query)):
                raise ValueError
        except ValueError:
            form = (
                "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # % in the password percent-encoded"
            )
            raise FileValueError(f"seed: write the URL as {form}.", url) from None
        janitor.watch_cluster(self.url("postgres"))
        try:
            for (orphan,) in self.administer(_ORPHANS, MARK):
                self.drop(orphan)
            self._settings = self.administer(_SETTINGS, seed)
            self._template = self._create(seed)
            self._prepare()
        except ValueError as error:
            self.close()
            raise FileValueError(f"clock: {error}", url) from None
        except psycopg.Error as error:
            self.close()
            busy = isinstance(error, psycopg.errors.ObjectInUse)
            hint = " PostgreSQL copies only a database that nothing is connected to." if busy else ""
            raise FileValueError(f"seed: cannot copy the database {seed}: {said(error)}.{hint}", url) from None

    def _prepare(self) -> None:
        """Add capture to the template, and the clock."""
        with connect(self.url(self._template)) as db:

            def execute(sql: str) -> list[Any]:
                cursor = db.execute(sql)
                return cursor.fetchall() if cursor.description else []

            execute(SESSION)
            if self.on_task_clock:
                clock.install(execute)
                _try_relay(relay_to(db, self.url(self._template), self.scratch))
            theirs = dict(execute(schema.DEFINITIONS))
            self.forces_row_security = capture.install(execute)
            self.ours = dict(execute(schema.DEFINITIONS)).keys() - theirs.keys()
            """The names of the definitions that we added."""
            ((self.is_large,),) = execute(f"SELECT pg_database_size(current_database()) > {_SMALL_BYTES}")

    def url(self, database: str) -> str:
        url = self._url
        return f"{url.scheme}://{url.netloc}/{database}{'?' if url.query else ''}{url.query}"

    def administer(self, sql: str, *values: Any) -> list[Any]:
        """Run a statement on the cluster. The connection's name tells other processes that our databases are in use."""
        with self._lock:
            if self._janitor.dismissed:
                raise DomainBug("The domain was closed.")
            if self._admin is not None:
                with suppress(psycopg.OperationalError):
                    self._admin.execute("SELECT 1")
            if self._admin is None or self._admin.closed:
                self._admin = connect(self.url("postgres"), application_name=self._janitor.name)
            cursor = self._admin.execute(sql, values or None)
            return cursor.fetchall() if cursor.description else []

    def _create(self, template: str) -> str:
        with self._lock:
            name = f"{self._janitor.name}_{next(self._numbers)}"
            self.administer(f"CREATE DATABASE {name} TEMPLATE {quoted(template)}")
            self.administer(f"COMMENT ON DATABASE {name} IS '{MARK}'")
            for is_for_role, setting in self._settings:
                self._set(name, "ROLE SESSION_USER IN DATABASE" if is_for_role else "DATABASE", setting)
        return name

    def _set(self, database: str, whose: str, setting: str) -> None:
        """A copy gets none of its template's settings. With FROM CURRENT, a list needs no quoting of its own."""
        parameter, _, value = setting.partition("=")
        change = composed.SQL("SELECT set_config({}, {}, true); ALTER {} {} SET {} FROM CURRENT").format(
            parameter, value, composed.SQL(whose), composed.Identifier(database), composed.Identifier(parameter)
        )
        try:
            self.administer(change.as_string())
        except psycopg.errors.InsufficientPrivilege:
            if "." in parameter and self._may_set(parameter, value):
                self._options[parameter] = re.sub(r"([\s\\])", r"\\\1", value)

    def _may_set(self, parameter: str, value: str) -> bool:
        with suppress(psycopg.errors.InsufficientPrivilege):
            return bool(self.administer("SELECT set_config($1, $2, true)", parameter, value))
        return False

    def location(self, database: str) -> str:
        """The URL that the server is given."""
        if not self._options:
            return self.url(database)
        query = dict(parse_qsl(self._url.query))
        options = [f"-c {parameter}={value}" for parameter, value in self._options.items()]
        query["options"] = " ".join([*options, query.get("options", "")]).strip()
        return f"{self.url(database).partition('?')[0]}?{urlencode(query, quote_via=quote)}"

    def new_database(self) -> str:
        """Copy the template, and return the name. Raises psycopg.Error."""
        return self._create(self._template)

    def drop(self, name: str) -> None:
        # What cannot be dropped now is left to the janitor.
        with suppress(psycopg.Error, DomainBug):
            self.administer(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def close(self) -> None:
        with self._lock:
            if self._admin is not None:
                self._admin.close()
