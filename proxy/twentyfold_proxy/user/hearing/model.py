"""The trained part of hearing: word vectors, and one linear layer over a sentence's words and their summed vector.

Sums are of integers, and the only other arithmetic is exactly rounded, so every machine gives the same scores.
"""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from math import isqrt
from operator import mul
from pathlib import Path

FOLDER = Path(__file__).parent / "weights"
UNIT = 16
"""A score of this much is one unit of log-odds."""
LENGTH = 1024
"""The length of a sentence's vector."""
VECTOR_GAIN = 2
"""How much the vector counts, beside one word."""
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
        self._numbers = memoryview(path.with_suffix(".bin").read_bytes()).cast("b")
        self._rows = dict(zip(names, range(len(names)), strict=True))
        self.width = len(self._numbers) // len(names)

    def __contains__(self, name: str) -> bool:
        return name in self._rows

    def total(self, names: Iterable[str]) -> list[int]:
        """The sum of the rows of those names that the table has."""
        starts = [self._rows[name] * self.width for name in names if name in self._rows]
        rows = [self._numbers[start : start + self.width].tolist() for start in starts]
        return list(map(sum, zip(*rows, strict=True))) if rows else [0] * self.width


class Model:
    """Scores a text against the labels that it was trained on."""

    def __init__(self, folder: Path = FOLDER) -> None:
        self._weights = Table(folder / "features")
        layer = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
        self._labels = {label: (at, row) for at, (label, row) in enumerate(layer["labels"].items())}
        self.phrases: dict[str, list[str]] = layer["phrases"]
        """The topics that it was trained on, each with the phrases that its domains declare."""

    def scores(self, text: str, labels: Iterable[str]) -> dict[str, int]:
        """Only the differences between scores mean anything."""
        by_words, meaning = self._weights.total(features(text)), vector(text)
        rows = {label: self._labels[label] for label in labels}
        return {label: by_words[at] + dot(row, meaning) * VECTOR_GAIN // LENGTH for label, (at, row) in rows.items()}


@cache
def trained_model() -> Model:
    """The model that ships with Twentyfold, read when it is first needed."""
    return Model()


@cache
def _vectors() -> Table:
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
    table = _vectors()
    singular = (word if word in table else word.removesuffix("s") for word in tokens(text))
    return frozenset(word for word in singular if word in table)


@lru_cache(maxsize=4096)
def word_vector(word: str) -> Vector:
    """Its length is the word's weight, up to `FULL_WEIGHT` for a rare one."""
    return _vectors().total([word])


@lru_cache(maxsize=256)
def rare_stems(text: str) -> frozenset[str]:
    """What a text names: its uncommon words, its proper names, and its numbers of two digits or more."""
    common = {word for word in words(text) if dot(word_vector(word), word_vector(word)) < _RARE**2}
    named = [word for word in tokens(text) if word.isalpha() and len(word) > 2 and word not in common]
    return frozenset([*stems(" ".join(named)), *re.findall(r"\d[\d:]+", text)])


@lru_cache(maxsize=256)
def features(text: str) -> frozenset[str]:
    """The text's stems and pairs of stems, and how it opens. `^` marks its start, and `.` its end."""
    marked = ["^", *stems(text), "."]
    return frozenset([*marked, *map(" ".join, pairwise(marked)), " ".join(marked[:3]), " ".join(marked[:4])])


@lru_cache(maxsize=256)
def vector(text: str) -> Vector:
    """What the text is about, in which a rare word counts for more than a common one."""
    return scaled(_vectors().total(words(text)))


def scaled(numbers: Vector) -> Vector:
    """The same direction, at the standard length."""
    length = isqrt(dot(numbers, numbers)) or 1
    return [number * LENGTH // length for number in numbers]


def dot(first: Vector, second: Vector) -> int:
    """The dot product."""
    return sum(map(mul, first, second))


def likeness(first: Vector, second: Vector) -> int:
    """The cosine of two vectors of the standard length, in hundredths."""
    return dot(first, second) * 100 // LENGTH**2
