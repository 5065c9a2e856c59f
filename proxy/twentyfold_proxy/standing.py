"""Standing addresses: one lasting URL for each domain, which works through the chosen tasks a session at a time."""

from collections.abc import Callable

from twentyfold_core.session import Options, Session
from twentyfold_core.store import Store
from twentyfold_core.task import Task
from twentyfold_servers.backend import Backend
from twentyfold_servers.catalog import Catalog


class StandingAddresses:
    """The addresses that this process serves. Which session each one holds is in the store, for all processes."""

    def __init__(
        self, store: Store, catalog: Catalog, options: Options, add_session: Callable[[Task, Options], Session]
    ) -> None:
        self._store, self._catalog, self._add_session = store, catalog, add_session
        # A person works at a standing address, and may take any time.
        self.options = options.model_copy(
            update={"limits": options.limits.model_copy(update={"idle": None, "time": None, "turns": None})}
        )
        self.domains: dict[str, Backend] = {}
        """By token."""

    def serve(self, domain: str) -> str:
        """Serve a domain's standing address, and return its token."""
        token = self._store.address(domain)
        self.domains[token] = self._catalog.domains[domain]
        return token

    def next_task(self, domain: str) -> Task:
        """The first of the chosen tasks that has been played least at the address."""
        played = self._store.played_at(domain)
        tasks = [task for task in self._catalog.tasks.values() if task.domain == domain]
        return min(tasks, key=lambda task: played[task.id])

    def current(self, domain: str) -> Session | None:
        """The session that the address holds until it is graded."""
        session_id = self._store.standing(domain)
        return self._store.session(session_id) if session_id else None

    def open(self, domain: str) -> Session:
        """The session that the address holds, or else a new one on its next task."""
        with self._store.transaction():
            session = self.current(domain)
            if session is None:
                session = self._add_session(self.next_task(domain), self.options)
                self._store.occupy(domain, session.id)
            return session
