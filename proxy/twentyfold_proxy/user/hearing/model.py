"""The trained part of hearing: how likely each part of a message is to do each thing, or to ask about each topic."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twentyfold_core.blas import one_thread
from twentyfold_proxy.user.hearing import words
from twentyfold_proxy.user.hearing.encoder import Encoder, Floats, Vocabulary
from twentyfold_proxy.user.hearing.labels import ACTS, OTHER
from twentyfold_proxy.user.hearing.sentences import MAX_CHARACTERS

Passages = tuple[tuple[str, ...], ...]
Directions = NDArray[np.float64]

FEATURE_UNIT = 16
"""A feature's weight of this much is one unit of log-odds."""
_FEATURES_SHARE = 0.5
_LENGTH = 4096
"""The length of a direction, whose numbers are whole so that its dot products are exact."""
_LEAST_LIKENESS = 0.25
"""A question whose cosine with each of an author's topics is below this is off the subject."""
_SHARPNESS = 8
"""The log-odds that a cosine of one is worth."""


class _Reading(NamedTuple):
    """What a message says in any domain, with a row for each part."""

    acts: Floats
    meanings: Directions
    by_features: NDArray[np.float64]


class _Domain(NamedTuple):
    """A domain's topics, ready for one product with a message's meanings."""

    rows: Directions
    """The centre of each topic, and then all of their examples."""
    starts: list[int]
    """The row of each topic's first example."""
    known: dict[int, int]
    """The place of each trained topic here, and in the linear model."""


class Model:
    """The encoder, and what is read from its vectors."""

    def __init__(self, folder: Path = words.FOLDER) -> None:
        with np.load(folder / "encoder.npz") as file:
            weights = dict(file)
        pieces = (folder / "pieces.txt").read_text(encoding="utf-8").splitlines()
        self._encoder = Encoder(weights, Vocabulary(pieces))
        self._phrases: dict[str, list[str]] = json.loads((folder / "topics.json").read_text(encoding="utf-8"))
        self._learned = dict(zip(self._phrases, _directions(weights["topics"]), strict=True))
        self._features = words.Table(folder / "features")
        self._read = lru_cache(maxsize=1024)(self._reading)
        self._domain = lru_cache(maxsize=128)(self._stacked)

    def knows(self, topic: str, ways: Sequence[str]) -> bool:
        """Whether it was trained on the topic. An author's may share a name with one and mean something else."""
        return bool(ways) and {*ways} <= {*self._phrases.get(topic, ())}

    def shares(
        self, passages: Passages, topics: Mapping[str, Sequence[str]], leanings: Sequence[Mapping[str, float]]
    ) -> list[dict[str, float]]:
        """For each part, the chance of each act and topic. `leanings` has log-odds to add to each part's topics."""
        names = [*topics, OTHER]
        read = self._read(passages)
        rows, starts, known = self._domain(tuple((name, tuple(topics.get(name, ()))) for name in names))
        cosines = read.meanings @ rows.T / _LENGTH**2
        scores = (cosines[:, : len(names)] + np.maximum.reduceat(cosines, starts, axis=1)) * _SHARPNESS
        scores += [[leaning.get(name, 0) for name in names] for leaning in leanings]
        if known:
            # A second opinion on trained topics, from a linear model that reads each part's words alone.
            own = read.by_features[:, list(known.values())]
            own = own - own.sum(axis=1, keepdims=True) / len(known)
            scores[:, list(known)] += own * _FEATURES_SHARE / FEATURE_UNIT
        else:
            scores[:, -1] = np.maximum(scores[:, -1], _LEAST_LIKENESS * 2 * _SHARPNESS)
        chances = np.hstack([read.acts[:, :-1], np.multiply(read.acts[:, -1:], self._encoder.softmax(scores))])
        return [dict(zip([*ACTS[:-1], *names], row, strict=True)) for row in chances.tolist()]

    def _reading(self, passages: Passages) -> _Reading:
        parts = [part for passage in passages for part in passage]
        with one_thread():
            encoded = self._encoder.encode(passages)
            in_context = _directions(self._encoder.linear("meaning", encoded))
            acts = self._encoder.softmax(self._encoder.linear("acts", encoded))
        by_word = _directions(_totals(words.vectors(), map(words.words, parts)))
        meanings = _directions(np.hstack([in_context, by_word / 2]))
        return _Reading(acts, meanings, _totals(self._features, map(words.features, parts)))

    def _stacked(self, topics: tuple[tuple[str, tuple[str, ...]], ...]) -> _Domain:
        each = [self._centre_and_examples(name, ways) for name, ways in topics]
        rows = np.vstack([*(one[:1] for one in each), *(one[1:] for one in each)])
        starts = list(accumulate((len(one) - 1 for one in each[:-1]), initial=len(each)))
        trained = list(self._phrases)
        known = {at: trained.index(name) for at, (name, ways) in enumerate(topics) if self.knows(name, ways)}
        return _Domain(rows, starts, known)

    def _centre_and_examples(self, name: str, ways: tuple[str, ...]) -> Directions:
        """A topic that it was trained on has one learned example."""
        if name == OTHER or self.knows(name, ways):
            return np.array([self._learned[name]] * 2)
        texts = (name.replace("_", " "), *ways)
        examples = np.vstack([self._read(((text[:MAX_CHARACTERS],),)).meanings for text in texts])
        return np.vstack([_directions(examples.sum(axis=0, keepdims=True)), examples])


@cache
def trained_model() -> Model:
    """The model that ships with Twentyfold, read when it is first needed."""
    return Model()


def _totals(table: words.Table, groups: Iterable[Iterable[str]]) -> NDArray[np.float64]:
    """As `Table.total` of each group, but faster."""
    rows = np.frombuffer(table.numbers, np.int8).reshape(-1, table.width)
    return np.array([rows[table.places(names)].sum(axis=0) for names in groups], np.float64)


def _directions(rows: NDArray[np.floating]) -> Directions:
    """Each row at the standard length."""
    whole = np.rint(rows.astype(np.float64) / (np.abs(rows).max(axis=1, keepdims=True) + 1e-6) * _LENGTH)
    lengths = np.sqrt((whole * whole).sum(axis=1, keepdims=True))
    return np.asarray(np.rint(whole * _LENGTH / np.maximum(lengths, 1)))
