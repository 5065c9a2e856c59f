"""Rules that later documents change."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Generic, TypeVar

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")


@dataclass(frozen=True)
class Amendment(Generic[T_co]):
    """The value that the document `source` gives a rule, from the day `first` to the day `last`."""

    source: str
    value: T_co
    first: date = date.min
    last: date = date.max


def in_force(usual: T, amendments: Iterable[Amendment[T]], day: date, missed: Collection[str] = ()) -> T:
    """A rule's value on a day, for somebody who has `missed` those documents. A later amendment beats an earlier."""
    values = [one.value for one in amendments if one.first <= day <= one.last and one.source not in missed]
    return values[-1] if values else usual
