"""Comparing and hashing streams of rows, whatever their order, without holding them."""

from collections.abc import Iterable
from hashlib import blake2b
from itertools import zip_longest

from twentyfold_servers.outside.database.base import MAX_CHANGES, Unreadable, Values


def surplus(old: Iterable[Values], new: Iterable[Values], table: str) -> dict[Values, int]:
    """How many more of each row `new` has, where that is not 0. Only rows that are not yet paired are in memory."""
    counts: dict[Values, int] = {}
    for one, other in zip_longest(old, new):
        if one == other:
            continue
        for row, step in ((one, -1), (other, 1)):
            if row is not None:
                counts[row] = counts.get(row, 0) + step
                if not counts[row]:
                    del counts[row]
        if len(counts) > 2 * MAX_CHANGES:
            break
    if sum(map(abs, counts.values())) > 2 * MAX_CHANGES:
        raise Unreadable(f"more than {MAX_CHANGES:,} rows of {table} have changed")
    return counts


def checksum(rows: Iterable[Values]) -> tuple[int, str]:
    """The number of rows, and a hash of them."""
    count = total = 0
    for row in rows:
        count += 1
        total += int.from_bytes(blake2b(ascii(row).encode(), digest_size=16).digest())
    return count, f"{total % 2**128:032x}"
