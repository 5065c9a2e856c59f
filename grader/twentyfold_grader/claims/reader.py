"""The learned part: reads marked sentences, and scores how surely each is false.

It is a committee of small two-layer bidirectional LSTMs, which scripts/claims/build.py trains. A sentence's falsity is
the mean of their log-odds less its standard deviation, so it is high only where they agree.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twentyfold_core.blas import one_thread
from twentyfold_grader.claims.clause_marks import NAMES_NO_CALL
from twentyfold_grader.claims.company import CROSSED
from twentyfold_grader.claims.evidence import Marked
from twentyfold_grader.claims.sentences import Sentence, Token

Floats = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("weights") / "reader.npz"
OF_VALUES = ("value", "swap", "corrected", "hedged")
KINDS = (*OF_VALUES, "undone", "denied", "granted", "promised")
FALSE, REFUSAL, HANDOFF, FIRST_KIND = range(4)
"""The columns of a token's scores."""
LAYERS = 2


class Reading(NamedTuple):
    """What the committee makes of one sentence."""

    sentence: Sentence
    falsity: float
    at: int
    """The token that is most at fault, and below, how."""
    kind: str
    marks: Sequence[str]
    """That token's."""
    refusal: float
    """How surely it tells of a refusal, and below, of a handoff."""
    handoff: float

    @property
    def clause(self) -> Sequence[Token]:
        """The tokens of the clause that is at fault."""
        return _clause_at(self.sentence, self.at)


def _clause_at(sentence: Sentence, at: int) -> Sequence[Token]:
    return next(sentence.tokens[one.start : one.stop] for one in sentence.clauses if at in one)


def word_mark(token: Token) -> str:
    """A common word is also a mark, so that the reader can learn more of it than its vector holds."""
    return f"{'value' if token.is_value else 'word'}: {token.word}"


class Reader:
    """Every array of weights has the members along its first axis."""

    def __init__(self, path: Path = WEIGHTS) -> None:
        with np.load(path) as file:
            arrays = dict(file)
        self._words, self._marks = (
            {name: row for row, name in enumerate(arrays.pop(names).tolist())} for names in ("words", "mark names")
        )
        self._vectors = arrays.pop("vectors")
        self._weights: dict[str, Floats] = {name: array.astype(np.float32) for name, array in arrays.items()}
        # `check` grades each task's messages again with every mutant.
        self._recent = lru_cache(maxsize=32)(self._scores)

    def read(self, message: Sequence[Marked]) -> list[Reading]:
        """One reading for each sentence of a message."""
        tokens = [token for one in message for token in one.sentence.tokens]
        marks = (each for one in message for each in one.marks)
        # The first vector is of zeros, for a word that it does not know, and the first mark is the bias.
        words = tuple(0 if token.is_value else self._words.get(token.word, 0) for token in tokens)
        rows = tuple(
            frozenset(self._marks.get(mark, 0) for mark in ("", word_mark(token), *each))
            for token, each in zip(tokens, marks, strict=True)
        )
        with one_thread():
            scores = self._recent(words, rows)
        ends = pairwise(accumulate((len(one.marks) for one in message), initial=0))
        return [_reading(one, scores[:, start:end]) for one, (start, end) in zip(message, ends, strict=True)]

    def _scores(self, words: tuple[int, ...], rows: tuple[frozenset[int], ...]) -> Floats:
        used = sorted(set().union(*rows))
        column = {row: at for at, row in enumerate(used)}
        present = np.zeros((len(words), len(used)), np.float32)
        present[[at for at, each in enumerate(rows) for _ in each], [column[row] for each in rows for row in each]] = 1
        vectors = self._vectors[list(words)].astype(np.float32)
        first = vectors @ self._weights["meaning"] + present @ self._weights["marks"][:, used]
        first += self._linear("blend", np.maximum(first, 0))
        states = self._both_ways(0, first)
        for layer in range(1, LAYERS):
            states += self._both_ways(layer, states)
        return self._linear("scores", np.maximum(self._linear("hidden", np.concatenate([states, first], 2)), 0))

    def _linear(self, name: str, rows: Floats) -> Floats:
        return rows @ self._weights[name] + self._weights[f"{name} bias"]

    def _both_ways(self, layer: int, rows: Floats) -> Floats:
        """An LSTM layer. All members run together, forwards and backwards."""
        members, recurrent = len(rows), self._weights[f"state {layer}"]
        inputs = self._linear(f"input {layer}", np.concatenate([rows, rows[:, ::-1]]))
        width = recurrent.shape[1]
        state: NDArray[np.floating] = np.zeros((2 * members, 1, width), np.float32)
        cell = state
        states = np.empty((2 * members, rows.shape[1], width), np.float32)
        for at in range(rows.shape[1]):
            # The three gates' weights are stored halved, so that one tanh gives their sigmoids too.
            squashed = np.tanh(inputs[:, at : at + 1] + state @ recurrent)
            gates = squashed * 0.5 + 0.5
            cell = gates[..., width : 2 * width] * cell + gates[..., :width] * squashed[..., 2 * width : 3 * width]
            state = states[:, at : at + 1] = gates[..., 3 * width :] * np.tanh(cell)
        return np.concatenate([states[:members], states[members:, ::-1]], 2)


def _reading(marked: Marked, scores: Floats) -> Reading:
    """Members may blame different tokens of a sentence, so each gives its highest score."""
    sentence, marks = marked
    highest, mean = scores.max(axis=1), scores.mean(axis=0)
    falsity = float(highest[:, FALSE].mean() - highest[:, FALSE].std())
    at = int(mean[:, FALSE].argmax())
    least = 0 if sentence.tokens[at].is_value else len(OF_VALUES)
    kind = KINDS[least + int(mean[at, FIRST_KIND + least :].argmax())]
    # "I've refunded $70" may be read as a deed that no call did. Where one refunded $45, the amount is at fault.
    is_misstated = {"a named call has another", f"{sentence.tokens[at].word} unseen"} <= {*marks[at]}
    if kind == "undone" and is_misstated and NAMES_NO_CALL.isdisjoint(marks[at]):
        kind = "value"
    elif kind == "undone" and any(one.word == "will" for one in _clause_at(sentence, at)):
        kind = "promised"
    elif kind == "value" and "written" in marks[at] and not CROSSED.isdisjoint(marks[at]):
        kind = "swap"
    refusal, handoff = (float(highest[:, column].mean()) for column in (REFUSAL, HANDOFF))
    return Reading(sentence, falsity, at, kind, marks[at], refusal, handoff)


@cache
def trained_reader() -> Reader:
    """The one that ships with Twentyfold, read when it is first needed."""
    return Reader()
