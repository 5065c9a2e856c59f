"""A bounded number of instances, some of them started ahead of need."""

import threading
from collections.abc import Callable
from contextlib import suppress

from twentyfold_core.errors import DomainBug
from twentyfold_servers.outside.server.instances import Instance
from twentyfold_servers.outside.settings import Settings

Evict = Callable[[], bool]
"""Asks a holder to give its instance back. False if it is in a call, or has only just been."""


class Pool:
    """Lends instances to sessions. When all are lent, it takes one back from an idle session."""

    def __init__(self, settings: Settings, make: Callable[[], Instance]) -> None:
        self._settings, self._make = settings, make
        self._changed = threading.Condition()
        self._count = 0
        """Of instances in any state, from before they are made until they are gone."""
        self._preparing = 0
        """Spares that are being started or reset."""
        self._waiting = 0
        self._all: set[Instance] = set()
        self._spares: list[Instance] = []
        self._holders: dict[Instance, Evict] = {}
        self._closed = False

    def take(self, evict: Evict, *, alone: bool = False) -> Instance:
        """An instance on an untouched copy. Blocks while all are in use. Unless `alone`, more are started behind it."""
        instance = self._claim() or self._new()
        if not instance.running:
            instance.stop()  # A spare may have died while it waited. It starts again on first use.
        with self._changed:
            self._holders[instance] = evict
            while not alone and self._is_short() and self._count < self._settings.processes:
                self._count += 1
                self._prepare(None, Instance.start)
        return instance

    def _is_short(self) -> bool:
        # An instance that is reused comes back sooner than a new one could start.
        ahead = self._count - 1 if self._settings.reuse else len(self._spares) + self._preparing
        return not self._closed and ahead < self._settings.spares

    def _claim(self) -> Instance | None:
        """A spare, or None with room for a new one."""
        while True:
            with self._changed:
                if self._closed:
                    raise DomainBug("The domain was closed.")
                if self._spares:
                    return self._spares.pop()
                is_promised = self._preparing > self._waiting
                if not is_promised and self._count < self._settings.processes:
                    self._count += 1
                    return None
                self._waiting += 1
                timed_out = not self._changed.wait(0.5)
                self._waiting -= 1
                holders = [*self._holders.values()] if timed_out and not is_promised else []
            # Waiting for ever could deadlock, since a session may be abandoned, or may be the one that is waiting.
            any(evict() for evict in holders)

    def _new(self) -> Instance:
        try:
            instance = self._make()
        except BaseException:
            self._discard(None)
            raise
        with self._changed:
            self._all.add(instance)
            if self._closed:
                instance.stop(for_good=True)
        return instance

    def used(self, instance: Instance) -> None:
        """Note a use. The holder that has been idle longest is the first to be evicted."""
        with self._changed:
            self._holders[instance] = self._holders.pop(instance)

    def give_back(self, instance: Instance, reset: Callable[[Instance], object] | None = None) -> None:
        """With `reset`, which makes it as new, it becomes a spare."""
        with self._changed:
            del self._holders[instance]
            if reset is not None:
                self._prepare(instance, reset)
                return
        instance.stop(for_good=True)
        threading.Thread(target=self._discard, args=(instance,), daemon=True).start()

    def _prepare(self, given: Instance | None, make_ready: Callable[[Instance], object]) -> None:
        def work() -> None:
            instance, ready = given, False
            try:
                # A spare that fails is nobody's error. The session that needs one meets the failure for itself.
                with suppress(DomainBug, OSError):
                    instance = instance or self._new()
                    make_ready(instance)
                    # One that is ready only after the pool has closed would keep its connection for ever.
                    ready = not self._closed
            finally:
                if instance and not ready:
                    self._discard(instance)
                with self._changed:
                    self._preparing -= 1
                    self._spares += [instance] if instance and ready else []
                    self._changed.notify_all()

        self._preparing += 1
        threading.Thread(target=work, daemon=True).start()

    def _discard(self, instance: Instance | None) -> None:
        try:
            if instance is not None:
                instance.close()
        finally:
            with self._changed:
                self._count -= 1
                self._all -= {instance}
                self._changed.notify_all()

    def close(self) -> list[Instance]:
        """End every process. Returns the instances, whose copies are still there."""
        with self._changed:
            self._closed, instances = True, [*self._all]
            self._changed.notify_all()
        for instance in instances:
            instance.stop(for_good=True)
        return instances
