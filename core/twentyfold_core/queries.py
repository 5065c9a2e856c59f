"""Every question that can be asked of a run's store, by name. Add one here rather than write SQL elsewhere."""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeAlias

from twentyfold_core.errors import HostError, InputError, unknown
from twentyfold_core.folders import DATABASE, connect, copy_database, is_read_only
from twentyfold_core.handbook import Handbook
from twentyfold_core.plan import Plan
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call, Limits, Options, Session, StopReason, Usage
from twentyfold_core.task import TaskVersion
from twentyfold_core.verdict import Status, Verdict

SessionsWithVerdicts: TypeAlias = Iterator[tuple[Session, Verdict | None]]

JSON_FIELDS = ("options", "usage", "rubrics")
PLAIN_FIELDS = tuple(name for name in Session.model_fields if name not in JSON_FIELDS)
_COLUMNS = ", ".join(f"s.{name}" for name in PLAIN_FIELDS + JSON_FIELDS)
_WITH_VERDICTS = "sessions s LEFT JOIN verdicts v ON v.seq = s.verdict"
# The first condition lets SQLite use the index of ungraded sessions.
_OPEN = "verdict IS NULL AND ended IS NULL"
_AMONG = "s.id IN (SELECT value FROM json_each(?))"
_PAGE = 1000


class StoreReader:
    """The reading half of `Store`. Safe to share between threads, and several processes may have one folder open."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self.is_read_only = is_read_only(folder)
        """The folder cannot be written, so this is a private copy of its database, and what is added is not kept."""
        if self.is_read_only and create:
            raise InputError(f"The run folder {folder} is read-only. Copy it, or choose another --run.")
        with ExitStack() as stack:
            copy = Path(stack.enter_context(TemporaryDirectory(prefix="twentyfold-"))) if self.is_read_only else None
            if copy:
                copy_database(folder, copy)
            self._db = stack.enter_context(closing(connect(folder, create=create, copy=copy)))
            self._opened = stack.pop_all()
        self._lock = threading.RLock()
        self.task_version = lru_cache(1024)(lambda key: TaskVersion.model_validate_json(self._content(key)))
        self.rules = lru_cache(64)(lambda key: GradingRules.model_validate_json(self._content(key)))
        self._handbook = lru_cache(64)(lambda key: Handbook.model_validate_json(self._content(key)))

    def close(self) -> None:
        """Close the connection to the run's database."""
        with self._lock:
            self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Close it. An error that a damaged or unwritable database caused becomes one that says so."""
        database = self.folder / DATABASE
        try:
            if isinstance(error, sqlite3.DatabaseError | ValueError | TypeError) and self._is_damaged():
                raise InputError(f"{database} is damaged. Restore it from a copy, or choose another --run.") from error
            if isinstance(error, sqlite3.OperationalError):
                raise HostError(f"Cannot use {database}: {error}. Check the free disk space.") from error
        finally:
            self.close()

    def _is_damaged(self) -> bool:
        # SQLite does not check what a long text holds. None of ours has a NUL, as a zeroed page does.
        zeroed = "SELECT 1 FROM {} WHERE instr(CAST({} AS BLOB), x'00') LIMIT 1"
        texts = (("contents", "body"), ("calls", "body"), ("verdicts", "body"), ("settings", "value"))
        try:
            return self._value("PRAGMA quick_check(1)") != "ok" or any(self._query(zeroed.format(*at)) for at in texts)
        except sqlite3.DatabaseError as error:
            return not isinstance(error, sqlite3.OperationalError)

    # The run as a whole.

    def plan(self) -> Plan | None:
        """The run's plan, or None if its sessions were played by hand or by an outside harness."""
        stored = self._value("SELECT value FROM settings WHERE name = 'plan'")
        return None if stored is None else Plan.model_validate(json.loads(stored))

    def seed(self, key: str) -> Path:
        """The run's copy of the seed file with this content hash."""
        return self.folder / "seeds" / f"{key}.db"

    def handbook(self, version: TaskVersion) -> Handbook | None:
        """The policy and articles that went with a task version. None in a run that did not keep them."""
        key = self._value("SELECT value FROM settings WHERE name = ?", f"handbook {version.seen}")
        return None if key is None else self._handbook(key)

    def has_content(self, key: str) -> bool:
        """Whether the run holds the task version or the grading rules with this hash."""
        return bool(self._query("SELECT 1 FROM contents WHERE hash = ?", key))

    def status_counts(self) -> Counter[Status | None]:
        """How many sessions have each status. None counts those with no verdict."""
        return Counter(dict(self._query(f"SELECT v.status, count(*) FROM {_WITH_VERDICTS} GROUP BY v.status")))

    def call_count(self) -> int:
        """The number of calls in all journals."""
        return int(self._value("SELECT total(calls) FROM sessions"))

    def usage(self) -> Iterator[Usage]:
        """The model use of every role in every session."""
        for (roles,) in self._query("SELECT usage FROM sessions WHERE usage != '{}'"):
            yield from map(Usage.model_validate, json.loads(roles).values())

    def faults_met(self) -> set[tuple[str, str]]:
        """Each kind of injected fault, paired with the id of each session that met it."""
        # The text search spares parsing every call. A tool's own result may hold the same word, so each hit is read.
        sql = "SELECT s.id, c.body FROM calls c JOIN sessions s ON s.seq = c.session WHERE instr(c.body, '\"fault\":')"
        hits = ((json.loads(body).get("fault"), session_id) for session_id, body in self._query(sql))
        return {(kind, session_id) for kind, session_id in hits if kind}

    def stringified_arguments(self) -> list[tuple[str, str, list[str]]]:
        """Each call that was refused with JSON inside a string, as (session id, tool, the arguments' names)."""
        sql = "SELECT s.id, c.body FROM calls c JOIN sessions s ON s.seq = c.session WHERE instr(c.body, ?)"
        hits = ((session_id, json.loads(body)) for session_id, body in self._query(sql, '"stringified":'))
        return [(session_id, call["tool"], call["stringified"]) for session_id, call in hits if "stringified" in call]

    def ping(self) -> None:
        """Return once no other thread is waiting on the store."""
        with self._lock:
            pass

    # One session.

    def session(self, session_id: str) -> Session:
        """The session with this id, or with the only id that starts so."""
        exact = self._query(f"SELECT {_COLUMNS} FROM sessions s WHERE id = ?", session_id)
        found = exact or self._starting_with(session_id)
        if len(found) > 1:
            raise InputError(f"More than one session in {self.folder} starts with {session_id!r}.")
        if not found:
            recent = [key for (key,) in self._query("SELECT id FROM sessions ORDER BY seq DESC LIMIT 200")]
            raise InputError(f"{unknown('session', session_id, recent)} (in {self.folder})")
        return _session(found[0])

    def has_session(self, prefix: str = "") -> bool:
        """Whether any session's id starts with `prefix`."""
        return bool(self._starting_with(prefix))

    def by_token(self, token: str) -> Session | None:
        """The session whose URL holds this token."""
        found = self._query(f"SELECT {_COLUMNS} FROM sessions s WHERE token = ?", token)
        return _session(found[0]) if found else None

    def latest_id(self) -> str | None:
        """The id of the session that began last."""
        latest: str | None = self._value("SELECT id FROM sessions ORDER BY seq DESC LIMIT 1")
        return latest

    def calls(self, session_id: str) -> list[Call]:
        """A session's journal."""
        sql = "SELECT body FROM calls WHERE session = (SELECT seq FROM sessions WHERE id = ?) ORDER BY number"
        return [Call.model_validate_json(body) for (body,) in self._query(sql, session_id)]

    def journal_size(self, session_id: str) -> int:
        """The length of a session's stored journal, which grows with each call and with each write that lands late."""
        sql = "SELECT total(length(body)) FROM calls WHERE session = (SELECT seq FROM sessions WHERE id = ?)"
        return int(self._value(sql, session_id))

    def place_in_task(self, session: Session) -> int:
        """1 for the first session of its task to begin, 2 for the next, and so on."""
        sql = "SELECT count(*) FROM sessions WHERE task = ? AND seq <= (SELECT seq FROM sessions WHERE id = ?)"
        return int(self._value(sql, session.task, session.id))

    # Many sessions, in the order they began.

    def sessions(self, ids: Collection[str] | None = None) -> SessionsWithVerdicts:
        """Every session, or those with exactly these ids, each with its current verdict."""
        return self._sessions("1") if ids is None else self._sessions(_AMONG, json.dumps(list(ids)))

    def ready_to_grade(self) -> Iterator[Session]:
        """The sessions that have ended, have no verdict, and are not held by a harness."""
        return (session for session, _ in self._sessions("s.verdict IS NULL AND s.ended IS NOT NULL AND NOT s.held"))

    def ungraded_ids(self) -> list[str]:
        """The ids of the sessions with no verdict, whether they have ended or not."""
        return [key for (key,) in self._query("SELECT id FROM sessions WHERE verdict IS NULL")]

    def open_count(self) -> int:
        """The number of sessions that have not ended."""
        return int(self._value(f"SELECT count(*) FROM sessions WHERE {_OPEN}"))

    def open_timers(self) -> list[tuple[str, Limits, float, float]]:
        """For each open session: its token, its limits, when it began, and when it was last called."""
        rows = self._query(f"SELECT token, options, started, active FROM sessions WHERE {_OPEN}")
        return [(token, _options(options).limits, started, active) for token, options, started, active in rows]

    def graded_against(self, ids: Collection[str]) -> dict[str, str]:
        """For each of these graded sessions, the hash of the task version that its verdict was reached against."""
        return dict(self._query(f"SELECT s.id, v.edition FROM {_WITH_VERDICTS} WHERE {_AMONG}", json.dumps(list(ids))))

    def versions_in_use(self, task_id: str) -> list[TaskVersion]:
        """The versions of a task that its sessions were graded against, or will be. Errors are left out."""
        sql = f"SELECT DISTINCT coalesce(v.edition, s.edition) FROM {_WITH_VERDICTS} WHERE s.task = ?"
        return [self.task_version(key) for (key,) in self._query(f"{sql} AND v.status IS NOT 'error'", task_id)]

    # Trials: the sessions that `run` plays.

    def sessions_of_attempt(self, task_id: str, trial: int, attempt: int) -> list[tuple[str, bool]]:
        """The session that played an attempt, if any did: its id, and whether a harness still holds it."""
        sql = "SELECT id, held FROM sessions WHERE task = ? AND trial = ? AND attempt = ?"
        return self._query(sql, task_id, trial, attempt)

    def held_trials(self) -> Iterator[Session]:
        """The trials that a harness has not yet handed to the grader."""
        return (session for session, _ in self._sessions("s.verdict IS NULL AND s.trial IS NOT NULL AND s.held"))

    def has_ungraded_trial(self) -> bool:
        """Whether any trial has no verdict yet."""
        return bool(self._query("SELECT 1 FROM sessions WHERE verdict IS NULL AND trial IS NOT NULL LIMIT 1"))

    def verdicts_since(self, position: int) -> list[tuple[int, str, int, int, Status, StopReason]]:
        """Trials' verdicts stored after `position` (0 for all), as (position, task, trial, attempt, status, stop)."""
        return self._query(
            "SELECT v.seq, s.task, s.trial, s.attempt, v.status, s.stop FROM verdicts v "
            "JOIN sessions s ON s.seq = v.session WHERE v.seq > ? AND s.trial IS NOT NULL ORDER BY v.seq",
            position,
        )

    # Standing addresses.

    def standing(self, domain: str | None = None) -> str | None:
        """The id of the session at a domain's standing address, or by default at any."""
        sql = "SELECT session FROM addresses WHERE domain = coalesce(?, domain) AND session IS NOT NULL"
        session_id: str | None = self._value(sql, domain)
        return session_id

    def played_at(self, domain: str) -> Counter[str]:
        """How many sessions of each task a domain's standing address has opened."""
        return Counter(dict(self._query("SELECT task, count(*) FROM sessions WHERE address = ? GROUP BY task", domain)))

    def _query(self, sql: str, *parameters: Any) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, parameters).fetchall()

    def _value(self, sql: str, *parameters: Any) -> Any:
        rows = self._query(sql, *parameters)
        return rows[0][0] if rows else None

    def _content(self, key: str) -> str:
        body: str | None = self._value("SELECT body FROM contents WHERE hash = ?", key)
        if body is None:
            raise InputError(f"{self.folder} is damaged: it lacks the content {key}.")
        return body

    def _starting_with(self, prefix: str) -> list[Any]:
        sql = f"SELECT {_COLUMNS} FROM sessions s WHERE id >= ? AND id < ? LIMIT 2"
        return self._query(sql, prefix, prefix + "\U0010ffff")

    def _sessions(self, where: str, *parameters: Any) -> SessionsWithVerdicts:
        """Read a page at a time, so that a long run is never in memory whole, and writers get their turn."""
        sql = f"SELECT {_COLUMNS}, v.body, s.seq FROM {_WITH_VERDICTS} WHERE ({where}) AND s.seq > ? ORDER BY s.seq"
        after = 0
        # Most trials of a task have the same verdict, and a report keeps every trial's.
        read = lru_cache(4096)(Verdict.model_validate_json)
        while page := self._query(f"{sql} LIMIT {_PAGE}", *parameters, after):
            for *row, verdict, _ in page:
                yield _session(row), read(verdict) if verdict else None
            after = page[-1][-1]


@lru_cache(maxsize=256)
def _options(text: str) -> Options:
    return Options.model_validate_json(text)


def _session(row: Sequence[Any]) -> Session:
    *plain, options, usage, rubrics = row
    fields = dict(zip(PLAIN_FIELDS, plain, strict=True))
    return Session(**fields, options=_options(options), usage=json.loads(usage), rubrics=json.loads(rubrics))
