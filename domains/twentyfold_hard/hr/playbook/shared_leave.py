"""A team's vacation accounts, replayed from the new year under HB-181 and HB-182."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from twentyfold_hard.frame import in_force
from twentyfold_hard.hr import rules
from twentyfold_hr.catalogue import FIRM_HOLIDAYS
from twentyfold_hr.rules import DAY_HOURS, WEEKDAYS, accrual, chargeable

CEILING, SCHEME = "HB-181", "HB-182"
RECEIVERS_RULE = "that somebody who has been given hours gives none"
_ACCRUAL_DAYS = [rules.on(month, 1) for month in range(1, 5)]


def working_days(first: date, last: date) -> list[date]:
    """The chargeable days of a full-time employee. No office has a closure of its own before August."""
    return chargeable(first, last, WEEKDAYS, FIRM_HOLIDAYS)


@dataclass(frozen=True)
class Account:
    """What somebody began the year with, and their one ordinary vacation."""

    hired: date
    carryover: int
    vacation: tuple[date, date]


@dataclass(frozen=True)
class Call:
    """An appeal for shared leave: the absence, and the days that each colleague pledged, in the order of pledging."""

    who: str
    first: date
    last: date
    pledges: Mapping[str, int]


@dataclass
class History:
    """What a replay posts. `drawn` is in days, by applicant and giver, and `unpaid` is in days, by applicant."""

    accruals: dict[tuple[str, date], int] = field(default_factory=dict)
    drawn: Counter[tuple[str, str]] = field(default_factory=Counter)
    unpaid: Counter[str] = field(default_factory=Counter)
    posted: Counter[str] = field(default_factory=Counter)
    """The hours of all of somebody's entries."""


class Replay:
    """Works through the accruals and the appeals in order of date. Nobody appeals twice, or on a day of accrual."""

    def __init__(self, accounts: Mapping[str, Account], calls: Sequence[Call], missed: Collection[str] = ()) -> None:
        self._accounts, self._missed = accounts, missed
        self._away = {who: working_days(*one.vacation) for who, one in accounts.items()}
        self._given: Counter[str] = Counter()
        self._received: Counter[str] = Counter()
        self.history = History(posted=Counter({who: one.carryover for who, one in accounts.items()}))
        by_day = {call.first: call for call in calls}
        for day in sorted([*_ACCRUAL_DAYS, *by_day]):
            if day in by_day:
                self._settle(by_day[day])
            else:
                self._accrue(day)

    def in_hand(self, who: str, day: date) -> int:
        """The entries so far, less the vacation taken before this day."""
        return self.history.posted[who] - DAY_HOURS * sum(taken < day for taken in self._away[who])

    def _accrue(self, day: date) -> None:
        ceiling = in_force(rules.USUAL_CEILING, rules.CEILINGS, day, self._missed)
        for who, account in self._accounts.items():
            hours = int(accrual(account.hired, day, len(WEEKDAYS)))
            if CEILING not in self._missed:
                hours = min(hours, max(ceiling - self.in_hand(who, day), 0))
            self.history.accruals[who, day] = hours
            self.history.posted[who] += hours

    def _can_give(self, who: str, day: date) -> int:
        if self._received[who] and RECEIVERS_RULE not in self._missed:
            return 0
        reserve = in_force(rules.USUAL_RESERVE, rules.RESERVES, day, self._missed)
        most = in_force(rules.USUAL_MOST_DAYS_GIVEN, [rules.MOST_DAYS_GIVEN], day, self._missed)
        return max(min((self.in_hand(who, day) - reserve) // DAY_HOURS, most - self._given[who]), 0)

    def _settle(self, call: Call) -> None:
        absence = working_days(call.first, call.last)
        short = max(len(absence) - self.in_hand(call.who, call.first) // DAY_HOURS, 0)
        for giver, pledged in call.pledges.items():
            days = min(pledged, short, self._can_give(giver, call.first))
            short -= days
            self._given[giver] += days
            self._received[call.who] += days
            self.history.drawn[call.who, giver] = days
            self.history.posted[giver] -= DAY_HOURS * days
            self.history.posted[call.who] += DAY_HOURS * days
        self.history.unpaid[call.who] = short
        self._away[call.who] += absence[: len(absence) - short]
