"""The run store: one SQLite file that the proxy appends to and the grader reads."""

import json
import os
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError, unknown
from twentyfold_core.folders import connect
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call, Options, Session, StopReason, Usage
from twentyfold_core.task import TaskVersion
from twentyfold_core.verdict import Verdict

_FIELDS = (
    *("id", "token", "task", "edition", "trial", "attempt", "address", "started", "active", "calls"),
    *("ended", "stop", "error", "output", "options", "usage", "rubrics"),
)
_COLUMNS = ", ".join(f"s.{name}" for name in _FIELDS)
_PAGE = 1000


class Store:
    """Safe to share between threads. Several processes may have one folder open."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self._db = connect(folder, create=create)
        self._lock = threading.RLock()
        self.edition = lru_cache(maxsize=1024)(self._edition)
        self.rules = lru_cache(maxsize=64)(self._rules)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def query(self, sql: str, *parameters: Any) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Commit all or nothing. An inner transaction joins the outer one."""
        with self._lock:
            if self._db.in_transaction:
                yield self._db
                return
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield self._db
                self._db.execute("COMMIT")
            except BaseException:
                self._db.rollback()
                raise

    # Settings: facts about the whole run, such as its plan.

    def setting(self, name: str) -> Any:
        found = self.query("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else None

    def set_setting(self, name: str, value: Any) -> None:
        self.query("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    # Contents: what grading needs, by content hash.

    def keep(self, edition: TaskVersion, rules: GradingRules, seeds: Mapping[str, Path]) -> str:
        """Keep an edition, its rules and its seed files (by database). Returns the edition's hash."""
        for database, source in seeds.items():
            target = self.seed(edition.seeds[database])
            if not target.exists():
                target.parent.mkdir(exist_ok=True)
                partial = target.with_suffix(f".{secrets.token_hex(4)}.part")
                shutil.copyfile(source, partial)
                os.replace(partial, target)
        key = digest(edition.plain())
        with self.transaction() as db:
            if not db.execute("SELECT 1 FROM contents WHERE hash = ?", (edition.rules,)).fetchall():
                db.execute("INSERT INTO contents VALUES (?, 'rules', ?)", (edition.rules, rules.stored()))
            db.execute("INSERT OR IGNORE INTO contents VALUES (?, 'edition', ?)", (key, edition.stored()))
        return key

    def seed(self, key: str) -> Path:
        return self.folder / "seeds" / f"{key}.db"

    def _content(self, key: str) -> str:
        found = self.query("SELECT body FROM contents WHERE hash = ?", key)
        if not found:
            raise InputError(f"{self.folder} is damaged: it lacks the content {key}.")
        return str(found[0][0])

    def _edition(self, key: str) -> TaskVersion:
        return TaskVersion.model_validate_json(self._content(key))

    def _rules(self, key: str) -> GradingRules:
        return GradingRules.model_validate_json(self._content(key))

    # Sessions and their journals.

    def add(self, session: Session, calls: Sequence[Call] = (), *, held: bool = False) -> None:
        """Store a session. The grader leaves a `held` one alone until its harness calls `end`."""
        values = session.model_dump(mode="json", exclude_defaults=True, include={"options", "usage", "rubrics"})
        row = [getattr(session, name) for name in _FIELDS[:-3]] + [json.dumps(values.get(n, {})) for n in _FIELDS[-3:]]
        with self.transaction() as db:
            sql = f"INSERT INTO sessions ({', '.join(_FIELDS)}, held) VALUES ({'?, ' * len(_FIELDS)}?)"
            seq = db.execute(sql, (*row, held)).lastrowid
            db.executemany("INSERT INTO calls VALUES (?, ?, ?)", [(seq, call.number, call.stored()) for call in calls])

    def append(self, session_id: str, call: Call, *, stop: StopReason | None = None, error: str | None = None) -> bool:
        """Journal a call, and with `stop` end the session too.

        Returns False, and writes nothing, if the session has ended or another process has journalled this number.
        """
        body = call.stored()
        with self.transaction() as db:
            found = db.execute(
                "UPDATE sessions SET calls = ?, active = ?, ended = ?, stop = ?, error = ? "
                "WHERE id = ? AND calls = ? AND ended IS NULL RETURNING seq",
                (call.number, call.at, call.at if stop else None, stop, error, session_id, call.number - 1),
            ).fetchall()
            if found:
                db.execute("INSERT INTO calls VALUES (?, ?, ?)", (found[0][0], call.number, body))
        return bool(found)

    def end(self, session_id: str, stop: StopReason, *, error: str | None = None, release: bool = True) -> None:
        """End a session, and let the grader have it if it was held. The first ending's reason stands."""
        with self.transaction() as db:
            db.execute(
                "UPDATE sessions SET ended = ?, stop = ?, error = ? WHERE id = ? AND ended IS NULL",
                (time.time(), stop, error, session_id),
            )
            if release:
                db.execute("UPDATE sessions SET held = 0 WHERE id = ? AND held", (session_id,))

    def annotate(
        self,
        session_id: str,
        *,
        output: str | None = None,
        usage: Mapping[str, Usage] | None = None,
        rubrics: Mapping[str, bool] | None = None,
        error: str | None = None,
    ) -> None:
        """Add what only the harness knows. Usage replaces that of the same role."""
        with self.transaction() as db:
            session = self.session(session_id)
            roles = {role: used.plain() for role, used in {**session.usage, **(usage or {})}.items()}
            db.execute(
                "UPDATE sessions SET output = coalesce(?, output), usage = ?, rubrics = ?, error = coalesce(error, ?) "
                "WHERE id = ?",
                (output, json.dumps(roles), json.dumps({**session.rubrics, **(rubrics or {})}), error, session_id),
            )

    def session(self, session_id: str) -> Session:
        """The session with this id, or with the only id that starts so."""
        found = self.query(
            f"SELECT {_COLUMNS} FROM sessions s WHERE id >= ? AND id < ? LIMIT 2", session_id, session_id + "\U0010ffff"
        )
        if len(found) > 1:
            raise InputError(f"More than one session in {self.folder} starts with {session_id!r}.")
        if not found:
            recent = [key for (key,) in self.query("SELECT id FROM sessions ORDER BY seq DESC LIMIT 200")]
            raise InputError(f"{unknown('session', session_id, recent)} (in {self.folder})")
        return _session(found[0])

    def by_token(self, token: str) -> Session | None:
        found = self.query(f"SELECT {_COLUMNS} FROM sessions s WHERE token = ?", token)
        return _session(found[0]) if found else None

    def sessions(self, where: str = "1", *parameters: Any) -> Iterator[tuple[Session, Verdict | None]]:
        """Sessions in the order they began, with their current verdicts. `where` is SQL over `s` and `v`."""
        after = 0
        while page := self.query(
            f"SELECT {_COLUMNS}, v.body, s.seq FROM sessions s LEFT JOIN verdicts v ON v.seq = s.verdict "
            f"WHERE ({where}) AND s.seq > ? ORDER BY s.seq LIMIT {_PAGE}",
            *parameters,
            after,
        ):
            for row in page:
                yield _session(row), Verdict.model_validate_json(row[-2]) if row[-2] else None
            after = page[-1][-1]

    def calls(self, session_id: str) -> list[Call]:
        sql = "SELECT body FROM calls WHERE session = (SELECT seq FROM sessions WHERE id = ?) ORDER BY number"
        return [Call.model_validate_json(body) for (body,) in self.query(sql, session_id)]

    # Verdicts. Earlier ones are kept.

    def add_verdict(self, session_id: str, edition: str, verdict: Verdict, *, replace: bool = False) -> bool:
        """Store a verdict reached against `edition`. False if the session has one and `replace` is not set."""
        with self.transaction() as db:
            ((seq, current),) = db.execute("SELECT seq, verdict FROM sessions WHERE id = ?", (session_id,)).fetchall()
            if current is not None and not replace:
                return False
            added = db.execute(
                "INSERT INTO verdicts (session, edition, graded, status, body) VALUES (?, ?, ?, ?, ?)",
                (seq, edition, time.time(), verdict.status, verdict.stored()),
            )
            db.execute("UPDATE sessions SET verdict = ? WHERE seq = ?", (added.lastrowid, seq))
        return True

    # Standing addresses.

    def address(self, domain: str) -> str:
        """The token of a domain's standing address, made on first use."""
        with self.transaction() as db:
            db.execute("INSERT OR IGNORE INTO addresses VALUES (?, ?, NULL)", (domain, new_token()))
            return str(db.execute("SELECT token FROM addresses WHERE domain = ?", (domain,)).fetchall()[0][0])

    def standing(self, domain: str) -> str | None:
        """The id of the session that holds a standing address."""
        found = self.query("SELECT session FROM addresses WHERE domain = ?", domain)
        return found[0][0] if found else None

    def occupy(self, domain: str, session_id: str) -> None:
        self.query("UPDATE addresses SET session = ? WHERE domain = ?", session_id, domain)

    def move_addresses_on(self, only: str | None = None) -> bool:
        """End the session at every standing address, or `only` that one, so that `start_task` opens a fresh one.

        Returns whether any address was held.
        """
        with self.transaction() as db:
            held = db.execute("SELECT session FROM addresses WHERE session = coalesce(?, session)", (only,)).fetchall()
            for (session_id,) in held:
                self.end(session_id, "graded")
                db.execute("UPDATE addresses SET session = NULL WHERE session = ?", (session_id,))
        return bool(held)


def new_token() -> str:
    return secrets.token_hex(16)


@lru_cache(maxsize=256)
def _options(text: str) -> Options:
    return Options.model_validate_json(text)


def _session(row: Sequence[Any]) -> Session:
    fields = dict(zip(_FIELDS, row, strict=False))
    fields["options"] = _options(fields["options"])
    fields["usage"] = json.loads(fields["usage"])
    fields["rubrics"] = json.loads(fields["rubrics"])
    return Session(**fields)
