"""Train other kinds of model on the same messages, and print their misses and strays. It needs what build.py does."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import build
import numpy as np
from corpus import Case, cases, topics
from scipy import sparse

from twentyfold_proxy.user.hearing import hear, model

Inputs = Callable[[Sequence[str]], np.ndarray | sparse.csr_array]


class OtherModel(model.Model):
    """The same linear layer, over other inputs."""

    def __init__(self, inputs: Inputs) -> None:
        found, (labels, self.phrases) = build.examples(), build.labels_and_phrases()
        weights = build.fit(found, inputs([one.text for one in found]), labels) * model.UNIT
        self._scores = cache(lambda text: dict(zip(labels, (inputs([text]) @ weights)[0], strict=True)))

    def scores(self, text: str, labels: Iterable[str]) -> dict[str, int]:
        """As the shipped model's."""
        return {label: int(self._scores(text)[label]) for label in labels}


def by_minilm(texts: Sequence[str]) -> np.ndarray:
    """Each whole text's embedding."""
    return 8 * build.minilm()[1]([re.findall(r"[a-z0-9]+|\S", text.lower()) for text in texts])


def models() -> Iterable[tuple[str, model.Model]]:
    """Each kind, by name."""
    names = sorted({name for one in build.examples() for name in model.features(one.text)})
    yield "words and word vectors (shipped)", model.trained_model()
    yield "words and pairs of words", OtherModel(lambda texts: build.word_inputs(texts, names))
    yield "word vectors", OtherModel(lambda texts: 3 * build.vector_inputs(texts))
    yield "all-MiniLM-L6-v2", OtherModel(by_minilm)


if __name__ == "__main__":
    held_out = cases("held_out")
    for name, candidate in models():
        heard = [hear(case.message, topics(case.domain), model=candidate) for case in held_out]
        missed, stray = sum(map(Case.is_missed, held_out, heard)), sum(map(Case.is_stray, held_out, heard))
        print(f"{name}: of {len(held_out)}, {missed} missed and {stray} with a stray topic", flush=True)
