"""All that one outside domain holds on this machine: its template, its copies and its processes."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from twentyfold_core.errors import DomainBug
from twentyfold_core.extras import install_command
from twentyfold_core.session import Change
from twentyfold_servers.files.documents import FileValueError
from twentyfold_servers.outside.database.base import Copier, Database, Unreadable
from twentyfold_servers.outside.database.janitor import Janitor
from twentyfold_servers.outside.database.sqlite import SqliteSeed
from twentyfold_servers.outside.database.state_reader import StateReader
from twentyfold_servers.outside.database.states import State
from twentyfold_servers.outside.database.tables import declare
from twentyfold_servers.outside.server.instances import Instance
from twentyfold_servers.outside.server.pool import Pool
from twentyfold_servers.outside.services.listener import Answer
from twentyfold_servers.outside.settings import Settings


class Resources:
    """The seed's copier, the reader of states and the pool of instances, which all sessions share."""

    def __init__(self, settings: Settings, unclaimed: Answer | None = None) -> None:
        """`unclaimed` answers requests for services that belong to no session. Raises FileValueError."""
        self.settings, self.passwords = settings, settings.passwords()
        with ExitStack() as self._held:
            janitor = Janitor()
            self._held.callback(janitor.dismiss)
            try:
                self._copy = self._copier(janitor)
                db = self._copy()
                try:
                    self.reader = StateReader(settings.name, db)
                finally:
                    db.drop()
            except (DomainBug, Unreadable) as error:
                raise FileValueError(self.passwords.hide(f"seed: {str(error).rstrip('.')}."), settings.seed) from None
            self.ignored = declare(self.reader, settings)
            self.pool = Pool(settings, lambda: Instance(self._copy(), settings, self.passwords, unclaimed))
            self._held = self._held.pop_all()

    def _copier(self, janitor: Janitor) -> Copier:
        seed = self.settings.seed
        if "://" not in seed and "password=" not in seed.lower():
            return SqliteSeed(self.settings.folder / Path(seed).expanduser(), janitor.scratch, seed).copy
        if not seed.startswith(("postgresql://", "postgres://")):
            raise FileValueError("seed: a URL must start with postgresql://. For SQLite, give the file's path.", seed)
        try:
            from twentyfold_servers.outside.database.postgres import PostgresSeed
        except ImportError:
            install = install_command("postgres", "psycopg[binary]")
            raise FileValueError(f"seed: PostgreSQL needs psycopg. Run: {install}", seed) from None
        try:
            postgres = PostgresSeed(seed, janitor)
        except FileValueError as error:
            raise FileValueError(self.passwords.hide(str(error)), seed) from None
        self._held.callback(postgres.close)
        return postgres.copy

    def started(self, db: Database, rows: Sequence[Change]) -> State:
        """Write a task's rows to an untouched copy."""
        if not rows:
            return self.reader.seed
        self.reader.add(db, rows)
        return self.reader.read(db, self.reader.seed)

    def starting_state(self, rows: Sequence[Change]) -> State:
        """It takes a copy, since only the database knows its defaults and constraints, but no process."""
        db = self._copy()
        try:
            return self.started(db, rows)
        finally:
            db.drop()

    def reset(self, instance: Instance) -> None:
        """Bring a used instance's copy back to the seed."""
        self.reader.reset(instance.db)
        if self.settings.spares:
            instance.start()

    def close(self) -> None:
        """End the processes, and have the janitor drop the copies."""
        with self._held:
            for instance in self.pool.close():
                instance.db.disconnect()
