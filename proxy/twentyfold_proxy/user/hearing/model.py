"""The trained part of hearing: how likely each part of a message is to do each thing, or to ask about each topic."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from threading import RLock

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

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
        self._libraries, self._lock = ThreadpoolController(), RLock()
        self._read = lru_cache(maxsize=1024)(self._acts_and_meanings)
        self._topic = lru_cache(maxsize=1024)(self._centre_and_examples)

    def knows(self, topic: str, ways: Sequence[str]) -> bool:
        """Whether it was trained on the topic. An author's may share a name with one and mean something else."""
        return bool(ways) and {*ways} <= {*self._phrases.get(topic, ())}

    def shares(
        self, passages: Passages, topics: Mapping[str, Sequence[str]], leanings: Sequence[Mapping[str, float]]
    ) -> list[dict[str, float]]:
        """For each part, the chance of each act and topic. `leanings` has log-odds to add to each part's topics."""
        names = [*topics, OTHER]
        with self._one_thread():
            acts, meanings = self._read(passages)
            cosines = [meanings @ self._topic(name, tuple(topics.get(name, ()))).T / _LENGTH**2 for name in names]
        scores = np.array([one[:, 0] + one[:, 1:].max(axis=1) for one in cosines]).T * _SHARPNESS
        scores += [[leaning.get(name, 0) for name in names] for leaning in leanings]
        known = [at for at, name in enumerate(names) if self.knows(name, topics.get(name, ()))]
        if known:
            scores[:, known] += self._by_features(passages, [names[at] for at in known])
        else:
            scores[:, -1] = np.maximum(scores[:, -1], _LEAST_LIKENESS * 2 * _SHARPNESS)
        chances = np.hstack([acts[:, :-1], acts[:, -1:] * self._encoder.softmax(scores)])
        return [dict(zip([*ACTS[:-1], *names], row, strict=True)) for row in chances.tolist()]

    def _by_features(self, passages: Passages, names: Sequence[str]) -> NDArray[np.float64]:
        """A second opinion on trained topics, from a linear model that reads each part's words alone."""
        totals = np.array([self._features.total(words.features(part)) for passage in passages for part in passage])
        own = totals[:, [list(self._phrases).index(name) for name in names]]
        return np.asarray((own - own.sum(axis=1, keepdims=True) / len(names)) * _FEATURES_SHARE / FEATURE_UNIT)

    def _acts_and_meanings(self, passages: Passages) -> tuple[Floats, Directions]:
        encoded = self._encoder.encode(passages)
        in_context = _directions(self._encoder.linear("meaning", encoded))
        by_word = _directions(np.array([words.vector(part) for passage in passages for part in passage]))
        acts = self._encoder.softmax(self._encoder.linear("acts", encoded))
        return acts, _directions(np.hstack([in_context, by_word / 2]))

    def _centre_and_examples(self, name: str, ways: tuple[str, ...]) -> Directions:
        """A topic that it was trained on has one learned example."""
        if name == OTHER or self.knows(name, ways):
            return np.array([self._learned[name]] * 2)
        texts = (name.replace("_", " "), *ways)
        examples = np.vstack([self._read(((text[:MAX_CHARACTERS],),))[1] for text in texts])
        return np.vstack([_directions(examples.sum(axis=0, keepdims=True)), examples])

    @contextmanager
    def _one_thread(self) -> Iterator[None]:
        """On matrices this small, more threads only spin, and take the cores from other sessions."""
        with self._lock, self._libraries.limit(limits=1, user_api="blas"):
            yield


@cache
def trained_model() -> Model:
    """The model that ships with Twentyfold, read when it is first needed."""
    return Model()


def _directions(rows: NDArray[np.floating]) -> Directions:
    """Each row at the standard length."""
    whole = np.rint(rows.astype(np.float64) / (np.abs(rows).max(axis=1, keepdims=True) + 1e-6) * _LENGTH)
    lengths = np.sqrt((whole * whole).sum(axis=1, keepdims=True))
    return np.asarray(np.rint(whole * _LENGTH / np.maximum(lengths, 1)))
