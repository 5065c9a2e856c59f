"""The run store: one SQLite file that the proxy appends to and the grader reads. Its reads are in queries.py."""

import json
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from twentyfold_core.base import digest
from twentyfold_core.handbook import Handbook
from twentyfold_core.journal import OUTAGE, conversation_after
from twentyfold_core.plan import Plan
from twentyfold_core.queries import JSON_FIELDS, PLAIN_FIELDS, StoreReader
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call, Session, StopReason, Usage
from twentyfold_core.task import TaskVersion
from twentyfold_core.verdict import Verdict
from twentyfold_core.whole_files import replacing


class Store(StoreReader):
    """A run's sessions, journals and verdicts, and all that grading them takes. This class adds the writes."""

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all or nothing. An inner transaction joins the outer one."""
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.execute("COMMIT")
            except BaseException:
                self._db.rollback()
                raise

    def set_plan(self, plan: Plan) -> None:
        """Store the run's plan, replacing any earlier one."""
        self._query("INSERT OR REPLACE INTO settings VALUES ('plan', ?)", json.dumps(plan.plain()))

    def keep(
        self, version: TaskVersion, rules: GradingRules, seeds: Mapping[str, Path], handbook: Handbook | None = None
    ) -> str:
        """Keep a task version, its rules, its seed files (by database) and its texts. Returns the version's hash."""
        for database, source in seeds.items():
            target = self.seed(version.seeds[database])
            if not target.exists():
                target.parent.mkdir(exist_ok=True)
                with replacing(target) as partial:
                    shutil.copyfile(source, partial)
        key = digest(version.plain())
        with self.transaction():
            if not self.has_content(version.rules):
                self._db.execute("INSERT INTO contents VALUES (?, 'rules', ?)", (version.rules, rules.stored()))
            self._db.execute("INSERT OR IGNORE INTO contents VALUES (?, 'edition', ?)", (key, version.stored()))
            if handbook is not None:
                if not self.has_content(handbook.key):
                    self._query("INSERT INTO contents VALUES (?, 'handbook', ?)", handbook.key, handbook.stored())
                # Beside the version and not in it, so that the version's hash is the same with or without.
                self._query("INSERT OR IGNORE INTO settings VALUES (?, ?)", f"handbook {version.seen}", handbook.key)
        return key

    # Sessions and their journals.

    def add(self, session: Session, calls: Sequence[Call] = (), *, held: bool = False) -> None:
        """Store a session. The grader leaves a `held` one alone until its harness calls `end`."""
        as_json = session.model_dump(mode="json", exclude_defaults=True, include=set(JSON_FIELDS))
        row = {name: getattr(session, name) for name in PLAIN_FIELDS}
        row |= {name: json.dumps(as_json.get(name, {})) for name in JSON_FIELDS}
        with self.transaction():
            sql = f"INSERT INTO sessions ({', '.join(row)}, held) VALUES ({'?, ' * len(row)}?)"
            seq = self._db.execute(sql, (*row.values(), held)).lastrowid
            self._db.executemany("INSERT INTO calls VALUES (?, ?, ?)", [(seq, c.number, c.stored()) for c in calls])

    def append(self, session_id: str, call: Call, *, stop: StopReason | None = None, error: str | None = None) -> bool:
        """Journal a call, and with `stop` end the session too.

        Returns False, and writes nothing, if the session has ended or another process has journalled this number.
        """
        body = call.stored()
        with self.transaction():
            found = self._db.execute(
                "UPDATE sessions SET calls = ?, active = ?, ended = ?, stop = ?, error = coalesce(error, ?) "
                "WHERE id = ? AND calls = ? AND ended IS NULL RETURNING seq",
                (call.number, call.at, call.at if stop else None, stop, error, session_id, call.number - 1),
            ).fetchall()
            if found:
                self._db.execute("INSERT INTO calls VALUES (?, ?, ?)", (found[0][0], call.number, body))
        return bool(found)

    def amend(self, session_id: str, call: Call) -> None:
        """Replace a journalled call with one that has more changes. A verdict reached without them is withdrawn."""
        with self.transaction():
            ((seq,),) = self._query("UPDATE sessions SET verdict = NULL WHERE id = ? RETURNING seq", session_id)
            self._query("UPDATE calls SET body = ? WHERE session = ? AND number = ?", call.stored(), seq, call.number)

    def end(self, session_id: str, stop: StopReason, *, error: str | None = None, release: bool = True) -> None:
        """End a session, and let the grader have it if it was held. The first ending's reason stands."""
        with self.transaction():
            self.heed_mark(session_id)
            sql = "UPDATE sessions SET ended = ?, stop = ?, error = coalesce(error, ?) WHERE id = ? AND ended IS NULL"
            self._query(sql, time.time(), stop, error, session_id)
            if release:
                self._db.execute("UPDATE sessions SET held = 0 WHERE id = ? AND held", (session_id,))

    def add_dropped(self, session_id: str, call: Call) -> bool:
        """Journal, under the next number, what the proxy dropped at `call.at`. False if it cannot have mattered.

        A verdict that was reached without it is withdrawn.
        """
        with self.transaction():
            session = self.session(session_id)
            ended_by_a_call = session.ended == session.active
            if ended_by_a_call or not session.started <= call.at <= (session.ended or call.at):
                return False
            place = {"number": session.calls + 1, "conversation": conversation_after(self.calls(session_id))}
            sql = "UPDATE sessions SET calls = calls + 1, error = coalesce(error, ?), verdict = NULL WHERE id = ?"
            ((seq,),) = self._query(f"{sql} RETURNING seq", call.dropped, session_id)
            body = call.model_copy(update=place).stored()
            self._query("INSERT INTO calls VALUES (?, ?, ?)", seq, place["number"], body)
        return True

    def mark_dropped(self, session_id: str) -> None:
        """Tell other processes that a call of the session was dropped. An empty file fits even on most full disks."""
        self._mark(session_id).touch()

    def unmark_dropped(self, session_id: str) -> None:
        """Remove the mark, once the journal holds the call."""
        self._mark(session_id).unlink(missing_ok=True)

    def heed_mark(self, session_id: str) -> None:
        """Journal a dropped call that its own process has not been able to."""
        if self._mark(session_id).exists() and self.session(session_id).error is None:
            cause = "Twentyfold could not record a call."
            self.add_dropped(session_id, Call(number=0, tool=OUTAGE, error="bug", dropped=cause, at=time.time()))

    def _mark(self, session_id: str) -> Path:
        return self.folder / f"{session_id}.dropped"

    def annotate(
        self,
        session_id: str,
        *,
        output: str | None = None,
        usage: Mapping[str, Usage] | None = None,
        rubrics: Mapping[str, bool | list[str]] | None = None,
        error: str | None = None,
        stop: StopReason | None = None,
    ) -> None:
        """Add what only the harness knows. Usage replaces that of the same role, and `stop` the reason given before."""
        with self.transaction():
            session = self.session(session_id)
            roles = {role: used.plain() for role, used in {**session.usage, **(usage or {})}.items()}
            answers = {**session.rubrics, **(rubrics or {})}
            self._db.execute(
                "UPDATE sessions SET output = coalesce(?, output), usage = ?, rubrics = ?, error = coalesce(error, ?), "
                "stop = coalesce(?, stop) WHERE id = ?",
                (output, json.dumps(roles), json.dumps(answers), error, stop, session_id),
            )

    # Verdicts. Earlier ones are kept.

    def add_verdict(self, session_id: str, version: str, verdict: Verdict, *, replace: bool = False) -> bool:
        """Store a verdict reached against the task `version`. False if the session has one and `replace` is not set."""
        with self.transaction():
            ((seq, current),) = self._query("SELECT seq, verdict FROM sessions WHERE id = ?", session_id)
            if current is not None and not replace:
                return False
            added = self._db.execute(
                "INSERT INTO verdicts (session, edition, graded, status, body) VALUES (?, ?, ?, ?, ?)",
                (seq, version, time.time(), verdict.status, verdict.stored()),
            )
            self._db.execute("UPDATE sessions SET verdict = ? WHERE seq = ?", (added.lastrowid, seq))
        return True

    # Standing addresses.

    def address(self, domain: str) -> str:
        """The token of a domain's standing address, made on first use."""
        with self.transaction():
            self._db.execute("INSERT OR IGNORE INTO addresses VALUES (?, ?, NULL)", (domain, new_token()))
            return str(self._value("SELECT token FROM addresses WHERE domain = ?", domain))

    def occupy(self, domain: str, session_id: str) -> None:
        """Put a session at a domain's standing address."""
        self._query("UPDATE addresses SET session = ? WHERE domain = ?", session_id, domain)

    def move_addresses_on(self, only: str | None = None) -> bool:
        """End the session at every standing address, or `only` that one, so that `start_task` opens a fresh one.

        Returns whether any address was held.
        """
        with self.transaction():
            held = self._query("SELECT session FROM addresses WHERE session = coalesce(?, session)", only)
            for (session_id,) in held:
                self.end(session_id, "graded")
                self._db.execute("UPDATE addresses SET session = NULL WHERE session = ?", (session_id,))
        return bool(held)


def new_token() -> str:
    """A secret for the URL of a session or of a standing address."""
    return secrets.token_hex(16)
