"""Numbers, dates and times as people and spreadsheets write them. What could mean two things is refused."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Self

_MONTHS = ("january february march april may june july august september october november december").split()  # noqa: SIM905
_SCIENTIFIC = re.compile(r"[0-9]+(?:[.,][0-9]+)?[eE][-+]?[0-9]{1,3}")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}(?:([., '])[0-9]{2,3}(?=\2))*([., '])[0-9]{3})(?:([.,])([0-9]*))?")
_UNGROUPED = re.compile(r"(?=.*[0-9])([0-9]*)(?:([.,])([0-9]*))?")
_EITHER = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.I)
_CLOCK = re.compile(r"(?:^|[T ,]+)(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?|Z|UTC|[-+]\d\d:?\d\d)?)$", re.I)
_TWELVE_HOURS = re.compile(r"(\d\d?)(:\d\d(?::\d\d)?)? ?([ap])\.?m\.?", re.I)
_MAX_CHARACTERS = 400


@dataclass(frozen=True)
class Notation:
    """What the plain values of a file show of how the others are meant."""

    point: str | None = None
    day_first: bool | None = None

    @classmethod
    def of(cls, numbers: Iterable[str], dates: Iterable[str]) -> Self:
        """The decimal mark, and the order of day and month, on which these values agree."""
        points = {_point(_digits(text)[1]) for text in numbers if "." in text or "," in text} - {None}
        parts = [(int(found[1]), int(found[3])) for text in dates if (found := _YEAR_LAST.match(text.strip()))]
        orders = {first > 12 for first, second in parts if (first > 12) != (second > 12)}
        return cls(points.pop() if len(points) == 1 else None, orders.pop() if len(orders) == 1 else None)

    def number(self, text: str, places: int | None = None) -> Decimal:
        """`places` is the most decimal places that the value can have."""
        sign, digits = _digits(text)
        if _SCIENTIFIC.fullmatch(digits):
            return Decimal(sign + digits.replace(",", "."))
        point = _point(digits)
        if either := _EITHER.fullmatch(digits):
            mark = either[1]
            if self.point is not None:
                point = mark if mark == self.point else None
            elif mark == "." and places is None:
                point = mark
            elif mark == "." or places is None:
                raise _either(text, digits, mark)
        elif not (_UNGROUPED.fullmatch(digits) or _GROUPED.fullmatch(digits)) or point == "":
            raise ValueError(f"{text[:60]!r} is not a number.")
        whole, _, fraction = digits.rpartition(point) if point else (digits, "", "")
        return Decimal(f"{sign}{re.sub('[^0-9]', '', whole) or 0}.{fraction}")

    def date(self, text: str) -> date:
        """A day with no time. Raises ValueError."""
        moment = self.datetime(text)
        if moment.time() != time():
            raise ValueError(f"{text!r} has a time of day, but only a date belongs here.")
        return moment.date()

    def datetime(self, text: str) -> datetime:
        """A day, and its time if one is given. Raises ValueError."""
        text = _plain(text)
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            clock = _CLOCK.search(text)
        day = self._day(_WEEKDAY.sub("", text[: clock.start()] if clock else text), text)
        return datetime.combine(day, read_time(clock[1]) if clock else time())

    def _day(self, text: str, whole: str) -> "_Date":
        words = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b| of\b", "", text.lower()))
        months = [n for n, name in enumerate(_MONTHS, 1) for word in words if len(word) > 2 and name.startswith(word)]
        numbers = sorted((word for word in words if word.isdecimal()), key=len)
        if found := _YEAR_FIRST.fullmatch(text):
            year, month, day = found[1], int(found[3]), int(found[4])
        elif found := _YEAR_LAST.fullmatch(text):
            year, (day, month) = found[4], (int(found[1]), int(found[3]))
            if day <= 12 and month <= 12 and day != month and self.day_first is None and found[2] != ".":
                raise ValueError(f"{whole!r} could be day first or month first. Write it as YYYY-MM-DD.")
            if month > 12 or (day <= 12 and self.day_first is False):
                day, month = month, day
        elif len(words) == 3 and len(months) == 1 and len(numbers) == 2:
            year, month, day = numbers[1], months[0], int(numbers[0])
        else:
            raise ValueError(f"{whole[:60]!r} is not a date. Write it as YYYY-MM-DD.")
        if len(year) != 4:
            raise ValueError(f"{whole!r} does not give its year in full. Write it as YYYY-MM-DD.")
        try:
            return _Date(int(year), month, day)
        except (ValueError, OverflowError):
            raise ValueError(f"{whole!r} is not a day of the calendar.") from None


_Date = date


def refuse_doubtful_point(text: str) -> None:
    """Raise ValueError for a number such as 1.250, whose point may be a thousands separator."""
    digits = _digits(text)[1]
    if "." in digits and _EITHER.fullmatch(digits):
        raise _either(text, digits, ".")


def _either(text: str, digits: str, mark: str) -> ValueError:
    choice = f"{digits.replace(mark, '')} or {digits.replace(mark, '.').rstrip('0').rstrip('.')}"
    return ValueError(f"{text!r} could be {choice}. Write it with no thousands separator.")


def has_time_of_day(text: str) -> bool:
    """Whether a date is written with a time, even if that is midnight."""
    text = _plain(text)
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return bool(_CLOCK.search(text))
    return len(text) > len("YYYY-MM-DD")


def read_time(text: str) -> time:
    """A time of day, on the 24-hour or the 12-hour clock. Raises ValueError."""
    clock = re.sub(r" ?UTC$| (?=[-+Z])", lambda found: "Z" if "U" in found[0] else "", _plain(text))
    if (found := _TWELVE_HOURS.fullmatch(clock)) and 1 <= int(found[1]) <= 12:
        clock = f"{int(found[1]) % 12 + 12 * (found[3] in 'pP')}{found[2] or ':00'}"
    try:
        return time.fromisoformat(f"0{clock}" if clock.index(":") == 1 else clock)
    except ValueError:
        raise ValueError(f"{text[:60]!r} is not a time. Write it as HH:MM.") from None


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:_MAX_CHARACTERS]) + "..." * (len(text) > _MAX_CHARACTERS)
    return re.sub("[\u2010-\u2013\u2212]", "-", " ".join(text.split())).replace("\u2019", "'")


def _digits(text: str) -> tuple[str, str]:
    """The sign, and the rest without a currency symbol."""
    text = re.sub(r"^([-+(]?) ?[$€£¥₹] ?| ?[$€£¥₹]$", r"\1", _plain(text))
    if text.startswith("(") and text.endswith(")"):
        return "-", text[1:-1]
    return ("-", text[1:]) if text.startswith("-") else ("", text.removeprefix("+"))


def _point(digits: str) -> str | None:
    """The decimal mark, where the digits alone show it. Empty if one mark both groups and divides."""
    if _EITHER.fullmatch(digits):
        return None
    if found := _UNGROUPED.fullmatch(digits):
        return found[2]
    if found := _GROUPED.fullmatch(digits):
        return "" if found[4] == found[3] or found[2] not in (None, found[3]) else found[4]
    return None
