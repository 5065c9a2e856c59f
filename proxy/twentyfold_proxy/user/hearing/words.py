"""Single words: their stems, their vectors, and how rare they are. All arithmetic is on integers."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from operator import mul
from pathlib import Path

FOLDER = Path(__file__).parent / "weights"
FULL_WEIGHT = 300
"""The length of a rare word's vector."""
_RARE = 262

Vector = Sequence[int]

_TOKEN = re.compile(r"n't\b|'[a-z]+|[^\W\d_]+?(?=n't\b)|[^\W\d_]+|\d[\d,.:]*\d|\d|[$%?:#]")
_SHORT_IS = re.compile(r"\b(what|who|when|where|how|that|it|there|here|he|she)'s\b")
_ENDING = re.compile(r"(?<=\w{3})(?:(?<=l)l(?:ing|ed)|ing|ie[sd]|ed|es|e|y|(?<!s)s)$")


class Table:
    """Named rows of signed bytes."""

    def __init__(self, path: Path) -> None:
        names = path.with_suffix(".txt").read_text(encoding="utf-8").splitlines()
        self.numbers = memoryview(path.with_suffix(".bin").read_bytes()).cast("b")
        self._rows = dict(zip(names, range(len(names)), strict=True))
        self.width = len(self.numbers) // len(names)

    def __contains__(self, name: str) -> bool:
        return name in self._rows

    def places(self, names: Iterable[str]) -> list[int]:
        """The row numbers of those names that the table has."""
        return [self._rows[name] for name in names if name in self._rows]

    def total(self, names: Iterable[str]) -> list[int]:
        """The sum of the rows of those names that the table has."""
        starts = [place * self.width for place in self.places(names)]
        rows = [self.numbers[start : start + self.width].tolist() for start in starts]
        return list(map(sum, zip(*rows, strict=True))) if rows else [0] * self.width


@cache
def vectors() -> Table:
    """The vectors of single words."""
    return Table(FOLDER / "vectors")


def tokens(text: str) -> list[str]:
    """Words and telling marks, in lower case. Every number is `0`."""
    plain = _SHORT_IS.sub(r"\1 is", text.casefold().replace("\u2019", "'"))
    found = _TOKEN.findall(plain)
    return ["0" if token[0].isdigit() else token for token in found]


def stems(text: str) -> list[str]:
    """The tokens, without their common endings."""
    return [_ENDING.sub("", token) for token in tokens(text)]


@lru_cache(maxsize=256)
def words(text: str) -> frozenset[str]:
    """The text's words that have a vector."""
    table = vectors()
    singular = (word if word in table else word.removesuffix("s") for word in tokens(text))
    return frozenset(word for word in singular if word in table)


@lru_cache(maxsize=4096)
def word_vector(word: str) -> Vector:
    """Its length is the word's weight, up to `FULL_WEIGHT` for a rare one."""
    return vectors().total([word])


@lru_cache(maxsize=4096)
def rare_stems(text: str) -> frozenset[str]:
    """What a text names: its uncommon words, its proper names, and its numbers of two digits or more."""
    common = {word for word in words(text) if dot(word_vector(word), word_vector(word)) < _RARE**2}
    named = [word for word in tokens(text) if word.isalpha() and len(word) > 2 and word not in common]
    return frozenset([*stems(" ".join(named)), *re.findall(r"\d[\d:]+", text)])


def features(text: str) -> set[str]:
    """The text's stems and pairs of stems."""
    found = stems(text)
    return {*found, *map(" ".join, pairwise(found))}


@lru_cache(maxsize=256)
def vector(text: str) -> Vector:
    """What the text is about, in which a rare word counts for more than a common one."""
    return vectors().total(words(text))


def dot(first: Vector, second: Vector) -> int:
    """The dot product."""
    return sum(map(mul, first, second))
