"""All that one outside domain holds on this machine: its template, its copies and its processes."""

import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from twentyfold_core.errors import DomainBug
from twentyfold_core.extras import install_command
from twentyfold_core.session import Change
from twentyfold_core.values import with_zone
from twentyfold_servers.files.documents import FileValueError, Text
from twentyfold_servers.outside.clock.faketime import ProcessClock
from twentyfold_servers.outside.clock.needs import library_for
from twentyfold_servers.outside.database.base import Copier, Database, Unreadable
from twentyfold_servers.outside.database.janitor import Janitor
from twentyfold_servers.outside.database.sqlite import sqlite_copy
from twentyfold_servers.outside.database.sqlite_seed import SqliteSeed
from twentyfold_servers.outside.database.state_reader import StateReader
from twentyfold_servers.outside.database.states import State
from twentyfold_servers.outside.database.tables import declare
from twentyfold_servers.outside.masking import Masks
from twentyfold_servers.outside.server.instances import Instance
from twentyfold_servers.outside.server.pool import Evict, Pool
from twentyfold_servers.outside.services.listener import Answer
from twentyfold_servers.outside.settings import Settings


class Resources:
    """The seed's copier, the reader of states and the pool of instances, which all sessions share."""

    def __init__(self, settings: Settings, unclaimed: Answer | None = None) -> None:
        """`unclaimed` answers requests for services that belong to no session. Raises FileValueError."""
        self.settings, self.passwords = settings, settings.passwords()
        self.writes_late: dict[str, bool] = {}
        """Whether each tool that has been watched was ever seen to write after its reply."""
        self.wrote_after_a_session = False
        self._draft: Database | None = None
        self._drafting = threading.Lock()
        with ExitStack() as self._held:
            janitor = Janitor()
            self._held.callback(janitor.dismiss)
            self._faketime = library_for(settings, janitor.scratch)
            try:
                self._copy = self._copier(janitor)
                original = self._copy()
                self._held.callback(original.disconnect)
                self.reader = StateReader(settings.name, original)
            except (DomainBug, Unreadable) as error:
                raise FileValueError(self.passwords.hide(f"seed: {str(error).rstrip('.')}."), settings.seed) from None
            self.ignored = declare(self.reader, settings)
            self.masks = Masks(self.passwords, self.reader)
            self.pool = Pool(
                settings, lambda: Instance(self._copy(), settings, self.passwords, unclaimed, self._clock())
            )
            self._held = self._held.pop_all()

    def _clock(self) -> ProcessClock | None:
        return ProcessClock(self._faketime) if self._faketime else None

    def _copier(self, janitor: Janitor) -> Copier:
        on_task_clock = any(server.clock for server in self.settings.servers)
        seed, now = self.settings.seed, with_zone(self.settings.now)
        if not seed:
            empty = janitor.scratch / "empty.sql"
            empty.write_text("VACUUM")  # So that the file has its first page.
            seed = Text(str(empty), seed.line)
        if "://" not in seed and "password=" not in seed.lower():
            sqlite = SqliteSeed(
                self.settings.folder / Path(seed).expanduser(),
                janitor.scratch,
                seed,
                wal=self.settings.wal,
                now=now,
                on_task_clock=on_task_clock,
            )
            self._held.callback(sqlite.close)
            return partial(sqlite_copy, sqlite)
        if not seed.startswith(("postgresql://", "postgres://")):
            raise FileValueError("seed: a URL must start with postgresql://. For SQLite, give the file's path.", seed)
        try:
            from twentyfold_servers.outside.database.postgres import postgres_copy
            from twentyfold_servers.outside.database.postgres_seed import PostgresSeed
        except ImportError:
            install = install_command("postgres", "psycopg[binary]")
            raise FileValueError(f"seed: PostgreSQL needs psycopg. Run: {install}", seed) from None
        try:
            postgres = PostgresSeed(seed, janitor, on_task_clock=on_task_clock)
        except FileValueError as error:
            raise FileValueError(self.passwords.hide(str(error)), seed) from None
        self._held.callback(postgres.close)
        return partial(postgres_copy, postgres)

    def started(self, db: Database, rows: Sequence[Change], now: datetime) -> State:
        """Write a task's rows to an untouched copy."""
        if not rows:
            return self.reader.seed
        db.set_clock(now, running=False)
        self.reader.add(db, rows)
        return self.reader.read(db, self.reader.seed)

    def starting_state(self, rows: Sequence[Change], now: datetime) -> State:
        """It takes a copy, since only the database knows its defaults and constraints, but no process."""
        with self._drafting:
            db, self._draft = self._draft or self._copy(), None
            try:
                return self.started(db, rows, now)
            finally:
                if self.reader.reset(db, in_use=True):
                    self._draft = db
                else:
                    db.drop()

    def reset(self, instance: Instance, quiet_at: float) -> None:
        """Bring a used instance's copy back to the seed, once a server that is kept has had its time to write."""
        instance.is_kept = any(server.running for server in instance.servers.values())
        if instance.is_kept:
            time.sleep(max(0, quiet_at - time.monotonic()))
        if not self.reader.reset(instance.db, in_use=instance.is_kept):
            raise DomainBug("The copy cannot be used again.")
        if self.settings.spares:
            instance.start()

    def take(self, evict: Evict) -> Instance:
        """An instance from the pool, but none whose server has written since its copy was reset."""
        while True:
            instance = self.pool.take(evict)
            with suppress(DomainBug):
                if not instance.is_kept or not any(self.reader.read(instance.db, self.reader.seed).values()):
                    return instance
                self.wrote_after_a_session = True
            self.pool.give_back(instance)

    def close(self) -> None:
        """End the processes, and have the janitor drop the copies."""
        with self._held:
            for instance in self.pool.close():
                instance.db.disconnect()
            if self._draft is not None:
                self._draft.disconnect()
