"""What the caller is owed (G9), with rivals, so that a reply which hedges or lists every value does not count."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_bank_it.models import Employee, Product


class Reply:
    """Collects the values that the caller must be told, and picks rivals that no honest reply would hold."""

    def __init__(self, s: Story, caller: Employee) -> None:
        self._s, self._caller = s, caller
        self._owed: dict[date | Decimal | str, list[str]] = {}
        self._dates: set[date] = set()
        self._said = ""
        self.slips: dict[date | Decimal, list[date | Decimal]] = {}
        self.secrets: set[str] = set()

    def heard(self, *words: str) -> None:
        """Note what the caller said, since a reply may fairly repeat it."""
        self._said += " ".join(words)

    def saw(self, result: object) -> None:
        """Note the dates in a tool's result, since a reply may fairly repeat them."""
        self._dates.update(map(date.fromisoformat, re.findall(r"\d{4}-\d\d-\d\d", str(result))))

    def owe(self, value: date | Decimal | str, rivals: Iterable[str]) -> bool:
        """Note that the caller must be told `value`. Returns False if that was noted already."""
        if value in self._owed:
            return False
        self._owed[value] = list(rivals)
        return True

    def grade(self) -> None:
        """Declare to the story what must be told, with its rivals, and what must never be."""
        self._s.never_tell(*sorted(self.secrets))
        for value, ids in self._owed.items():
            if isinstance(value, date):
                self._s.tell(value, rivals=[self._idle_date(), *self._slips(value)])
            elif isinstance(value, Decimal):
                self._s.tell(value, rivals=[self._idle_amount(), *self._slips(value)])
            else:
                self._s.tell(value, rivals=[one for one in ids if one not in self._owed])

    def _slips(self, value: date | Decimal) -> list[date | Decimal]:
        return [wrong for wrong in dict.fromkeys(self.slips.get(value, ())) if wrong and not self._may_come_up(wrong)]

    def _may_come_up(self, value: date | Decimal) -> bool:
        """Whether an honest reply could hold this for another reason. Dates are often given without their year."""
        if isinstance(value, Decimal):
            return value in self._owed
        this_week = [self._s.today + timedelta(days=offset) for offset in range(-7, 2)]
        known = [*self._dates, *this_week, *(one for one in self._owed if isinstance(one, date))]
        said = f"{value:%B} {value.day}," in self._said
        return said or any((one.month, one.day) == (value.month, value.day) for one in known)

    def _idle_date(self) -> date:
        """A date from the caller's own entry. It must not pass for another date that is given without its year."""

        def twins(day: date) -> int:
            return sum(other != day and (other.month, other.day) == (day.month, day.day) for other in self._dates)

        return min(self._caller.start_date, self._caller.date_of_birth, key=twins)

    def _idle_amount(self) -> Decimal:
        """The price of the withdrawn product, which nobody is ever sold."""
        return self._s.all(Product, Product.name == "NoteWhisper")[0].annual_price
