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
from twentyfold_servers.outside.settings import Settings


class Resources:
    def __init__(self, settings: Settings) -> None:
        """Raises Misfit."""
        self.settings, self.passwords = settings, settings.passwords()
        with ExitStack() as self._held:
            warden = Janitor()
            self._held.callback(warden.dismiss)
            try:
                self._copy = self._copier(warden)
                db = self._copy()
                try:
                    self.ledger = StateReader(settings.name, db)
                finally:
                    db.drop()
            except (DomainBug, Unreadable) as error:
                raise FileValueError(self.passwords.hide(f"seed: {str(error).rstrip('.')}."), settings.seed) from None
            self.ignored = declare(self.ledger, settings)
            self.pool = Pool(settings, lambda: Instance(self._copy(), settings, self.passwords))
            self._held = self._held.pop_all()

    def _copier(self, warden: Janitor) -> Copier:
        seed = self.settings.seed
        if "://" not in seed and "password=" not in seed.lower():
            return SqliteSeed(self.settings.folder / Path(seed).expanduser(), warden.scratch, seed).copy
        if not seed.startswith(("postgresql://", "postgres://")):
            raise FileValueError("seed: a URL must start with postgresql://. For SQLite, give the file's path.", seed)
        try:
            from twentyfold_servers.outside.database.postgres import PostgresSeed
        except ImportError:
            install = install_command("postgres", "psycopg[binary]")
            raise FileValueError(f"seed: PostgreSQL needs psycopg. Run: {install}", seed) from None
        try:
            postgres = PostgresSeed(seed, warden)
        except FileValueError as misfit:
            raise FileValueError(self.passwords.hide(str(misfit)), seed) from None
        self._held.callback(postgres.close)
        return postgres.copy

    def started(self, db: Database, rows: Sequence[Change]) -> State:
        """Write a task's rows to an untouched copy."""
        if not rows:
            return self.ledger.seed
        self.ledger.add(db, rows)
        return self.ledger.read(db, self.ledger.seed)

    def starting_state(self, rows: Sequence[Change]) -> State:
        """It takes a copy, since only the database knows its defaults and constraints, but no process."""
        db = self._copy()
        try:
            return self.started(db, rows)
        finally:
            db.drop()

    def reset(self, instance: Instance) -> None:
        self.ledger.reset(instance.db)

    def close(self) -> None:
        with self._held:
            for instance in self.pool.close():
                instance.db.let_go()
