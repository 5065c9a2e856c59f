"""A bounded pool of copies of one seed, on one SQLAlchemy Engine."""

import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

import sqlalchemy as sa

from twentyfold_core.effects import net_effects
from twentyfold_core.rules import Table
from twentyfold_core.session import Change
from twentyfold_core.values import frozen
from twentyfold_servers.sqlite.copies import Copy
from twentyfold_servers.sqlite.money import MoneyCompiler

_MAX_BYTES, _LEAST_BYTES = 256 * 2**20, 32 * 2**20
"""For the idle copies of all pools together, and of one pool whatever the others hold."""
_BYTES_BESIDE_SEED = 2**18
"""About what a copy's triggers and prepared statements take."""

_pools: "weakref.WeakSet[Pool]" = weakref.WeakSet()
_pools_lock = threading.Lock()


@dataclass(eq=False)
class Journal:
    """What a fork holds beyond the seed: the task's rows, and the changes of each call since."""

    start: Sequence[Change] = ()
    batches: list[Sequence[Change]] = field(default_factory=list)
    highest_keys: dict[str, int] = field(default_factory=dict)
    """By table, the highest integer key that a folded call used. AUTOINCREMENT must not give it again."""
    kept: "Lease | None" = None
    """A copy that no other fork may take, since it may hold rows which the batches lack."""

    def fold(self) -> None:
        """Make one batch of all, so that restoring a copy costs by the net effects and not by the number of calls."""
        if len(self.batches) < 2:
            return
        changes = [change for batch in self.batches for change in batch]
        if _moves_a_row(changes) or any(change.spellings for change in changes):
            return
        for change in changes:
            match list((change.key or {}).values()):
                case [int(key)]:
                    self.highest_keys[change.table] = max(key, self.highest_keys.get(change.table, key))
        # Sorted by when each row was made, which is the order that a query with no ORDER BY finds them in.
        effects = sorted(net_effects(enumerate([change] for change in changes)), key=lambda effect: effect.call)
        net = [Change(database=e.database, table=e.table, key=e.key, before=e.before, after=e.after) for e in effects]
        self.batches = [net]


def _moves_a_row(changes: Sequence[Change]) -> bool:
    """Whether a row may have been deleted and made again. It then comes last, which net effects do not show."""
    deleted = set()
    for change in changes:
        place = (change.table, frozen(change.key))
        if change.after is None:
            deleted.add(place)
        elif change.before is None and place in deleted:
            return True
    return False


@dataclass(slots=True, eq=False)
class Lease:
    """A copy, and a SQLAlchemy connection to it."""

    copy: Copy
    connection: sa.Connection
    raw: sa.PoolProxiedConnection
    applied: int = 0
    """How many batches of its journal the copy holds."""


class Pool:
    """A fork holds a copy only during a call. It gets the same one back unless another fork has needed it since."""

    def __init__(self, database: str, tables: Mapping[str, Table], seed: bytes, size: int | None = None) -> None:
        self._database, self._tables, self._seed = database, tables, seed
        self._fixed_size, self._copy_bytes = size, len(seed) + _BYTES_BESIDE_SEED
        self._held: dict[Journal, Lease] = {}
        """The idle copies of open forks, by the journal that was last applied to each."""
        self._free: list[Lease] = []
        self._lock, self._rng = threading.Lock(), Random(0)
        made = self._made = threading.local()
        self._engine = sa.create_engine("sqlite://", creator=lambda: vars(made).pop("db"), poolclass=sa.NullPool)
        self._engine.dialect.statement_compiler = MoneyCompiler
        # Not `__del__`, which at exit may run after the modules that it needs have gone.
        weakref.finalize(self, _close_idle, self._held, self._free, self._lock)
        with _pools_lock:
            _pools.add(self)

    @property
    def _size(self) -> int:
        """How many idle copies it may keep: what the process's other pools leave room for."""
        with _pools_lock:
            taken = sum((len(one._held) + len(one._free)) * one._copy_bytes for one in _pools if one is not self)
        return self._fixed_size or max(1, max(_MAX_BYTES - taken, _LEAST_BYTES) // self._copy_bytes)

    def _take(self, journal: Journal) -> tuple[Lease, bool]:
        """A copy, and whether it is the one that this journal had last."""
        if kept := journal.kept:
            journal.kept = None
            return kept, True
        with self._lock:
            if journal in self._held:
                return self._held.pop(journal), True
            if self._free:
                alike = (at for at, lease in enumerate(self._free) if lease.copy.start is journal.start)
                return self._free.pop(next(alike, -1)), False
            if len(self._held) >= self._size:
                # Not the oldest: when sessions take turns, that is always the one which is needed next.
                return self._held.pop(self._rng.choice(list(self._held))), False
        copy = Copy(self._database, self._tables, self._seed)
        self._made.db = copy.db
        connection = self._engine.connect()
        copy.db.spent = False  # The functions that SQLAlchemy has just added are on every copy.
        return Lease(copy, connection, connection.connection), False

    @contextmanager
    def lease(self, journal: Journal | None = None) -> Iterator[Lease]:
        """A copy that holds the seed with `journal` applied. Append to the journal whatever is kept on it."""
        wanted = journal or Journal()
        lease, is_own = self._take(wanted)
        holder = None
        try:
            if not (is_own and lease.copy.is_settled):
                wanted.fold()
                lease.copy.reset(wanted.start)
                lease.copy.replay(wanted.batches, wanted.highest_keys)
            elif lease.applied < len(wanted.batches):
                lease.copy.replay(wanted.batches[lease.applied :])
            # A new one each time, since a tool may leave options and listeners on it.
            lease.connection = sa.Connection(self._engine, lease.raw)
            lease.raw.info.clear()
            yield lease
            holder, lease.applied = journal, len(wanted.batches)
        finally:
            self._give_back(lease, holder)

    def _give_back(self, lease: Lease, holder: Journal | None) -> None:
        if holder is not None and lease.copy.db.exceeds_journal and lease.copy.is_reusable:
            holder.kept = lease
            return
        with self._lock:
            # Busy moments may leave more copies than the bound. One spare saves making them again and again.
            if not lease.copy.is_reusable or len(self._held) + len(self._free) > self._size:
                lease.copy.close()
            elif holder is None:
                self._free.append(lease)
            else:
                self._held[holder] = lease

    def release(self, journal: Journal) -> None:
        """Say that a fork is done, so that its copy is reused first."""
        if kept := journal.kept:
            journal.kept = None
            self._give_back(kept, None)
        with self._lock:
            if journal in self._held:
                self._free.append(self._held.pop(journal))


def _close_idle(held: dict[Journal, Lease], free: list[Lease], lock: threading.Lock) -> None:
    with lock:
        for lease in (*held.values(), *free):
            lease.copy.close()
        held.clear()
        free.clear()
