"""A three-layer transformer encoder that gives the same numbers on every machine.

Machines add up floats in different orders. So every sum here is of whole numbers, small enough for floats to hold
exactly, functions such as `exp` are tables, and all else is arithmetic that IEEE 754 rounds one way.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

LAYERS, HEADS, WIDTH, POSITIONS = 3, 12, 384, 128
EARLIER_BIAS = (-12, -12, -8, -8, -4, -4, -2, -2, -1, -1, 0, 0)
"""What each attention head adds to the scores of the passage before, by which the model tells it from its own."""
STEPS, REACH = 128, 16
"""A table has this many entries for each unit, and reaches this far from zero."""

_WORD = re.compile(r"[a-z]{1,24}|\d[\d,.:]*\d|\d|[?!.,:;'$%#()/-]")
_PLAIN = str.maketrans("\u2019\u2013\u2014\u2026", "'--.")
_EXACT = 2**24
_BIAS = np.array(EARLIER_BIAS, np.float32)[:, None, None]


class Vocabulary:
    """Turns text into the numbers of its word pieces."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self._numbers = {piece: number for number, piece in enumerate(pieces)}
        self._word = lru_cache(maxsize=8192)(self._pieces)

    def passage(self, parts: Sequence[str]) -> list[list[int]]:
        """The word pieces of each part, of which there is at least one. Every number reads as 12."""
        found = []
        for part in parts:
            words = _WORD.findall(part.casefold().translate(_PLAIN)) or ["-"]
            found.append([piece for word in words for piece in self._word("12" if word[0].isdigit() else word)])
        found[0].insert(0, self._numbers["[CLS]"])
        return found

    def _pieces(self, word: str, mark: str = "") -> tuple[int, ...]:
        for end in range(len(word), 0, -1):
            if mark + word[:end] in self._numbers:
                return (self._numbers[mark + word[:end]], *self._pieces(word[end:], "##"))
        return ()


class Encoder:
    """Gives each part of a message a vector, in the light of its own passage and the one before."""

    def __init__(self, weights: Mapping[str, NDArray[np.generic]], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._packed = weights["words"].astype(np.uint8, copy=False)
        self._weights = {
            name: (_in_strips(array) if array.dtype == np.int8 else array).astype(np.float32, order="C")
            for name, array in weights.items()
            if name != "words"
        }

    def encode(self, passages: Sequence[Sequence[str]]) -> Floats:
        """One row for each part."""
        pieces = [self._vocabulary.passage(parts) for parts in passages]
        parts = [part for passage in pieces for part in passage]
        lengths = [sum(map(len, passage)) for passage in pieces]
        states = self._embedded([number for part in parts for number in part], lengths)
        for layer in range(LAYERS):
            attended = self._attention(self.linear(f"{layer}.attend", states), lengths)
            states = self._normed(f"{layer}.mix", states + self.linear(f"{layer}.mix", attended))
            inner = self._looked_up("gelu", self.linear(f"{layer}.widen", states))
            states = self._normed(f"{layer}.narrow", states + self.linear(f"{layer}.narrow", inner))
        sizes = np.array([len(part) for part in parts])
        totals = np.add.reduceat(_whole(states), sizes.cumsum() - sizes)
        return np.asarray(totals / (sizes[:, None] * 1024), np.float32)

    def linear(self, name: str, rows: Floats) -> Floats:
        """A linear layer. Its weights are signed bytes, and each row is rounded as finely as exact sums allow."""
        step = (np.abs(rows).max(axis=1, keepdims=True) + 1e-6) / (_EXACT // (127 * rows.shape[1]))
        whole, strips = rows / step, self._weights[name]
        result = np.empty((len(rows), strips.shape[0] * strips.shape[2]), np.float32)
        np.matmul(np.rint(whole, out=whole), strips, out=result.reshape(len(rows), len(strips), -1).transpose(1, 0, 2))
        result *= step
        result *= self._weights[f"{name}.step"]
        result += self._weights[f"{name}.bias"]
        return result

    def softmax(self, scores: NDArray[np.floating]) -> Floats:
        """Shares that add up to one, along the last axis."""
        odds = self._odds(scores)
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True), np.float32)

    def _odds(self, scores: NDArray[np.floating]) -> NDArray[np.float64]:
        return self._looked_up("exp", scores - scores.max(axis=-1, keepdims=True)).astype(np.float64)

    def _looked_up(self, table: str, values: NDArray[np.floating]) -> Floats:
        places = values * STEPS
        places += REACH * STEPS + 0.5
        return self._weights[table].take(places.astype(np.intp), mode="clip")

    def _embedded(self, numbers: list[int], lengths: list[int]) -> Floats:
        # A byte holds two weights of four bits.
        packed = self._packed[numbers]
        words = (np.hstack([packed >> 4, packed & 15]).astype(np.float32) - 7.5) * self._weights["words.step"][numbers]
        positions = [min(at, POSITIONS - 1) for length in lengths for at in range(length)]
        return self._normed("words", words + self._weights["positions"][positions])

    def _normed(self, name: str, rows: Floats) -> Floats:
        whole = _whole(rows)
        mean = whole.sum(axis=1, keepdims=True) / WIDTH
        spread = np.sqrt(np.einsum("ij,ij->i", whole, whole)[:, None] / WIDTH - mean * mean)
        normed: Floats = rows - (mean / 1024).astype(np.float32)
        normed *= (1024 / spread).astype(np.float32)
        normed *= self._weights[f"{name}.gain"]
        normed += self._weights[f"{name}.shift"]
        return normed

    def _attention(self, projected: Floats, lengths: list[int]) -> Floats:
        queries, keys, values = _whole(projected).reshape(len(projected), 3, HEADS, -1).transpose(1, 2, 0, 3)
        attended, before = np.empty((len(projected), HEADS, WIDTH // HEADS), np.float32), 0
        for start, end in pairwise(accumulate(lengths, initial=0)):
            scores = (queries[:, start:end] @ keys[:, before:end].transpose(0, 2, 1)).astype(np.float32) / 1024**2
            scores[:, :, : start - before] += _BIAS
            odds = self._odds(scores)
            mixed = odds @ values[:, before:end] / (odds.sum(axis=2, keepdims=True) * 1024)
            attended[start:end], before = mixed.transpose(1, 0, 2), start
        return attended.reshape(-1, WIDTH)


def _in_strips(matrix: NDArray[np.generic]) -> NDArray[np.generic]:
    """A few rows are multiplied by strips of 32 columns nearly twice as fast as by the whole matrix."""
    return matrix.reshape(len(matrix), -1, min(matrix.shape[1], 32)).transpose(1, 0, 2)


def _whole(values: Floats) -> NDArray[np.float64]:
    """In whole 1,024ths."""
    return np.rint(values * 1024).astype(np.float64)
