"""Placing a programme's changes on the calendar, one at a time (PR-30)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date

from twentyfold_bank_it.rules import business_days_after
from twentyfold_hard.bank_it import rules
from twentyfold_hard.bank_it.rules import SERVICES, Missed, days, knows, within


@dataclass(frozen=True)
class Work:
    """A change. `follows` is the key of another, and `reshapes` says that it alters the layout of stored data."""

    service: str
    engineer: str
    night: date
    summary: str
    follows: str | None = None
    reshapes: bool = False


@dataclass
class Calendar:
    """What stands in a change's way. A freeze is a service, or None for all, with its first and last days."""

    booked: list[Work]
    freezes: Sequence[tuple[str | None, tuple[date, date]]]
    taken_up: Collection[tuple[str, date]]
    missed: Missed = field(default_factory=set)

    def earliest(self, work: Work, after: Work | None, arrives: date) -> date:
        """The first allowed night for a change, given the one that it follows and the day of what it waits for."""
        night = max(work.night, arrives)
        if after:
            settles = after.service == "Core Database" and knows("Core Database", self.missed)
            night = max(night, business_days_after(after.night, 1 + rules.SOAK_DAYS * settles))
        while not self._is_open(work, night) or any(self._clash(work, night, other) for other in self.booked):
            night += days(1)
        return night

    def _is_open(self, work: Work, night: date) -> bool:
        is_frozen = any(service in (None, work.service) and within(night, span) for service, span in self.freezes)
        is_late = work.reshapes and night.weekday() > rules.WEDNESDAY and knows("stored data", self.missed)
        is_free = (work.engineer, night) not in self.taken_up
        return is_free and not is_frozen and not is_late and rules.is_open(work.service, night, self.missed)

    def _clash(self, work: Work, night: date, other: Work) -> bool:
        if other.night != night:
            reloads = (work.service, other.service) == ("Data Warehouse", "LedgerCore")
            return reloads and night == business_days_after(other.night, 1) and knows("Data Warehouse", self.missed)
        (tier, _, upstream, _), (other_tier, _, other_upstream, _) = SERVICES[work.service], SERVICES[other.service]
        are_related = other.service in (work.service, upstream) or other_upstream == work.service
        is_thin = within(night, rules.ONE_A_NIGHT) and knows("night shift", self.missed)
        return are_related or work.engineer == other.engineer or (is_thin and tier == other_tier == 1)
