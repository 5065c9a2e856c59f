"""From the pages in which a SQLite copy differs from its template to the rows that may differ.

No SQL can write a row without writing a page, and nothing is added to the database. The layouts are those of
https://www.sqlite.org/fileformat2.html.
"""

import os
import struct
from array import array
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CHUNK = 2**18


def _read(file: BinaryIO, size: int, offset: int) -> bytes:
    # Threads share the template, so where it can a read does not move the file's position.
    if hasattr(os, "pread"):
        return os.pread(file.fileno(), size, offset)
    with open(file.name, "rb") as own:
        own.seek(offset)
        return own.read(size)


def _number(data: bytes, at: int, size: int = 4) -> int:
    return int.from_bytes(data[at : at + size])


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number that starts there, and where it ends."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 127
        if data[end] < 128:
            return value, end + 1
    value = value << 8 | data[at + 8]
    return value - (value >> 63 << 64), at + 9


@dataclass
class Pages:
    """A database file, with the committed pages of its write-ahead log laid over it."""

    file: BinaryIO
    log: BinaryIO | None = None
    logged: dict[int, int] = field(default_factory=dict, init=False)
    """Where the log holds the latest version of each page."""

    def __post_init__(self) -> None:
        header = _read(self.file, 100, 0).ljust(100, b"\0")
        self.size = 65536 if header[16:18] == b"\0\1" else _number(header, 16, 2)
        self._usable, self.is_utf8 = self.size - header[20], _number(header, 56) == 1
        self.count = os.fstat(self.file.fileno()).st_size // (self.size or 1)
        if self.log is not None:
            self._read_log(self.log)

    def _read_log(self, log: BinaryIO) -> None:
        salt, pending = _read(log, 8, 16), {}
        for start in range(32, os.fstat(log.fileno()).st_size - self.size - 23, self.size + 24):
            frame = _read(log, 24, start)
            if frame[8:16] != salt:
                break
            pending[_number(frame, 0)] = start + 24
            if _number(frame, 4):  # The last frame of a transaction.
                self.logged |= pending
                pending = {}

    def __getitem__(self, number: int) -> bytes:
        if self.log is not None and number in self.logged:
            return _read(self.log, self.size, self.logged[number])
        return _read(self.file, self.size, (number - 1) * self.size)

    def unlike(self, other: "Pages") -> Iterator[int]:
        """The pages of `other` that this file, without its log, does not hold."""
        for start in range(0, other.count * other.size, _CHUNK):
            mine, theirs = _read(self.file, _CHUNK, start), _read(other.file, _CHUNK, start)
            if mine != theirs:
                for at in range(0, len(theirs), other.size):
                    if mine[at : at + other.size] != theirs[at : at + other.size]:
                        yield (start + at) // other.size + 1

    def _node(self, number: int) -> tuple[bytes, int, tuple[int, ...]]:
        """A b-tree's page, its kind, and where its cells start."""
        page, start = self[number], 100 if number == 1 else 0
        if page[start] not in (_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF):
            raise ValueError(f"page {number} is not part of a b-tree")
        header = 12 if page[start] < _INDEX_LEAF else 8
        return page, page[start], struct.unpack_from(f">{_number(page, start + 3, 2)}H", page, start + header)

    def children(self, number: int) -> list[int]:
        """The pages directly under this one in its b-tree."""
        page, kind, cells = self._node(number)
        last = 108 if number == 1 else 8
        return [int.from_bytes(page[at : at + 4]) for at in (*cells, last)] if kind < _INDEX_LEAF else []

    def cells(self, number: int) -> Iterator[tuple[int | None, bytes, int]]:
        """For each row on the page: any rowid, the start of its record, and the page where that goes on."""
        page, kind, cells = self._node(number)
        most = self._usable - 35 if kind == _TABLE_LEAF else (self._usable - 12) * 64 // 255 - 23
        least = (self._usable - 12) * 32 // 255 - 23
        for cell in cells if kind != _TABLE_BRANCH else ():
            size, at = _varint(page, cell + 4 if kind == _INDEX_BRANCH else cell)
            rowid, at = _varint(page, at) if kind == _TABLE_LEAF else (None, at)
            if size <= most:
                yield rowid, page[at : at + size], 0
            else:
                fitting = least + (size - least) % (self._usable - 4)
                end = at + (fitting if fitting <= most else least)
                yield rowid, page[at:end], _number(page, end)


def _key(record: bytes, length: int) -> tuple[Any, ...]:
    """The first values of a record."""
    start, at = _varint(record, 0)
    values: list[Any] = []
    for _ in range(length):
        kind, at = _varint(record, at)
        size = (kind - 12) // 2 if kind >= 12 else 8 if kind == 7 else _INTEGER_SIZES.get(kind, 0)
        data, start = record[start : start + size], start + size
        if len(data) < size:
            raise ValueError("the key goes on to another page")
        if kind >= 12:
            values.append(data.decode() if kind % 2 else data)
        elif kind == 7:
            values += struct.unpack(">d", data)
        else:
            values.append(kind - 8 if kind >= 8 else int.from_bytes(data, signed=True))
    return tuple(values)


class Template:
    """The pages of the file that copies are made from, and the page above each: four bytes for every page."""

    def __init__(self, pages: Pages, roots: Iterable[int]) -> None:
        self.pages, self._parents = pages, array("I", [0]) * (pages.count + 1)
        in_trees = array("I", [1, *roots])
        for parent in in_trees:
            for child in pages.children(parent):
                self._parents[child] = parent
                in_trees.append(child)
        # Only long rows take other pages, and finding those means reading every row.
        free = _number(pages[1], 36)
        for number in in_trees if len(in_trees) + free < pages.count else ():
            for _, _, overflow in pages.cells(number):
                while overflow:
                    self._parents[overflow], overflow = number, _number(pages[overflow], 0)

    def with_ancestors(self, changed: Iterable[int]) -> set[int]:
        """The pages, and every page that is above one of them."""
        found = set()
        for number in changed:
            while number and number not in found:
                found.add(number)
                number = self._parents[number] if number <= self.pages.count else 0
        return found

    def addresses(
        self, root: int, copy: Pages, copy_root: int, changed: Collection[int], key_length: int, limit: int
    ) -> set[tuple[Any, ...]] | None:
        """The rowids or keys of one table's rows that may differ, or None if they are too many or cannot be read.

        `changed` comes from `with_ancestors`, so any other page heads a subtree that is the same in both files.
        """
        found: set[tuple[Any, ...]] = set()

        def walk(pages: Pages, tops: Iterable[int], skip: Collection[int] | None) -> set[int]:
            """Note the rows under `tops`, but for those under a page in `skip`, or with None under an unchanged one."""
            skipped, seen, waiting = set(), set(), [*tops]
            while waiting:
                number = waiting.pop()
                if (number not in changed and number <= self.pages.count) if skip is None else number in skip:
                    skipped.add(number)
                    continue
                if number in seen or len(found) > limit:
                    raise ValueError("the tree is damaged, or much of it has changed")
                seen.add(number)
                waiting += pages.children(number)
                for rowid, record, _ in pages.cells(number):
                    found.add(_key(record, key_length) if rowid is None else (rowid,))
            return skipped

        if key_length and not copy.is_utf8:
            return None
        try:
            kept = walk(copy, [copy_root], None)
            # SQLite frees a page without writing to it, so a subtree that the copy no longer reaches is read too.
            shared = walk(self.pages, [root], kept)
            walk(copy, kept - shared, ())
        except (ValueError, IndexError, struct.error, OSError):
            return None
        return found
