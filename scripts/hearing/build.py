"""Rebuild the weights that the scripted user hears with. Run it from this folder, after a change to `train/`.

    pip install numpy scipy onnxruntime huggingface_hub
    OMP_NUM_THREADS=1 python build.py

It downloads all-MiniLM-L6-v2 (90 MB) and takes about three CPU-minutes. The word vectors are weighted on the texts,
so they are rebuilt too. The built-in domains' topics and articles are among its inputs, and another processor or
version of these libraries may round a few weights the other way.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from corpus import DOMAINS, statements, topics, training_texts
from scipy import optimize, sparse, special

from twentyfold_core.task import CONFIRM
from twentyfold_proxy.user.hearing import model
from twentyfold_proxy.user.hearing.message import ACTS, ASK, LEAD, QUESTION_ACTS, REPORT, THING, WAIT
from twentyfold_proxy.user.hearing.topics import GENERAL

DIMENSIONS = 128
PENALTY = 0.1
"""The weight of the squared weights in the loss."""
QUESTION_WORD = re.compile(
    r"(?i)(wh\w+|how|do|does|did|is|are|was|were|has|have|can|could|will|would|shall|should|may)\b"
)
FRAMES = (
    *("Could you share {}?", "Please provide {}.", "I'll need {}.", "Can you confirm {}?", "Please confirm {}."),
    *("May I have {}?", "Let me know {}.", "Would you mind giving me {}?", "Kindly send {}.", "And {}?", "{}, please."),
    *("Could you please tell me {}?", "I just need to know {}.", "Do you have {} handy?", "Can I get {}?"),
    *("It would help to have {}.", "All I need is {}.", "Send over {} when you can.", "I have to ask for {}."),
    *("Could you also give me {}?", "Please include {}.", "Can you double-check {}?", "I still need {}."),
    *("May I know {}?", "Could you point me to {}?", "If you have it, please send {} too.", "Can I take {}?"),
    *("Pop in {} and we'll get started.", "Type {} and I'll take it from there."),
)
GO_AHEAD_FRAMES = (
    *("Shall I {}?", "Should I go ahead and {}?", "Would you like me to {}?", "Do you want me to {}?", "Can I {}?"),
    *("OK to {}?", "Is it okay if I {}?", "May I {}?", "Want me to {}?", "Are you happy for me to {}?"),
    *("Ready for me to {}?", "Do I have your permission to {}?", "Can you confirm that I should {}?", "ok to {} then"),
    *("Please confirm that you want me to {}.", "Let me know if you'd like me to {}.", "Reply yes and I'll {}."),
    *("Just to confirm, you'd like me to {}?", "Say the word and I'll {}.", "With your approval I'll {}."),
    *("So I'll {}, correct?", "I'll {}, okay?", "Do you authorize me to {}?", "If that works for you, I'll {}."),
    *("Do you confirm that I should {}?", "Just to double check, you'd like to {}?", "So you want to {}, right?"),
    *("Do you agree that I {}?", "Shall I proceed to {}?", "Please confirm and I'll {}.", "Are you OK for me to {}?"),
)
PLAN_FRAMES = ("I can {}.", "I would {}.", "The plan is to {}.", "I was able to {}.", "You asked me to {}.")


class Example(NamedTuple):
    """A text, its right labels, and the labels that it is told apart from."""

    text: str
    right: tuple[str, ...]
    among: tuple[str, ...]
    weight: float = 1.0


def examples() -> list[Example]:
    """Every text teaches what its sentence does, and a question also teaches its topic in each of its domains."""
    found = [Example(text, (f"({labels[0]})",), ACTS) for labels, text in training_texts("acts")]
    found += [one._replace(text=one.text.rstrip("?"), weight=0.5) for one in found if "?" in one.text]
    found += [Example(text, (REPORT,), (*QUESTION_ACTS, THING, WAIT, REPORT), 0.2) for text in statements()]
    random = Random(0)
    for name in ("shared", *DOMAINS):
        for labels, text in training_texts(name):
            if labels == ["action"]:
                found += _about_an_action(text, name, random)
                continue
            is_thing = text[-1] not in "?.,:"
            if not text.endswith(","):
                act = LEAD if labels == ["lead"] else THING if is_thing else ASK
                found.append(Example(text, (act,), ACTS, 0.5))
            # People leave the question mark out, but "Booking confirmed?" is then no question.
            if labels != ["lead"] and text.endswith("?") and QUESTION_WORD.match(text):
                found.append(Example(text[:-1], (ASK,), ACTS, 0.2))
            # The same frames around every topic's things teach that the frame says nothing of the topic.
            framed = [frame.format(text) for frame in random.sample(FRAMES, 3 * is_thing)]
            found += [Example(one, (ASK,), ACTS, 0.3) for one in framed]
            for domain in DOMAINS if name == "shared" else [name]:
                among = (*topics(domain), *GENERAL)
                right = [next(filter(among.__contains__, [*one.split("/"), f"({one})"]), "") for one in labels]
                if all(right):
                    weight = 0.4 if name == "shared" else 1.0
                    found.append(Example(text, tuple(right), among, weight))
                    found += [Example(one, tuple(right), among, weight / 2) for one in framed]
    return found


def _about_an_action(action: str, domain: str, random: Random) -> list[Example]:
    """The same action, proposed and merely told, teaches that a go-ahead is one whatever it names."""
    asking = [frame.format(action) for frame in random.sample(GO_AHEAD_FRAMES, 5)]
    return [
        *(Example(text, (CONFIRM,), (*topics(domain), *GENERAL), 0.5) for text in asking),
        *(Example(text, (ASK,), ACTS, 0.3) for text in asking),
        Example(random.choice(PLAN_FRAMES).format(action), (REPORT,), ACTS, 0.5),
    ]


def fit(found: Sequence[Example], inputs: sparse.csr_array, labels: Sequence[str]) -> np.ndarray:
    """Logistic regression, in which each example competes only among its own labels."""
    wanted = np.array([[(label in one.right) / len(one.right) for label in labels] for one in found])
    barred = np.array([[0 if label in one.among else -1e4 for label in labels] for one in found])
    weight = np.array([[one.weight] for one in found])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, len(labels))
        logs = special.log_softmax(inputs @ weights + barred, axis=1)
        slope = inputs.T @ (weight * (np.exp(logs) - wanted)) + PENALTY * weights
        return -(weight * wanted * logs).sum() + PENALTY * (flat @ flat) / 2, slope.ravel()

    start = np.zeros(inputs.shape[1] * len(labels))
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 160, "maxcor": 8})
    return best.x.reshape(-1, len(labels))


def labels_and_phrases() -> tuple[list[str], dict[str, list[str]]]:
    """Every label, and the phrases that the built-in domains declare for each topic."""
    names = dict.fromkeys(name for domain in DOMAINS for name in topics(domain))
    phrases = {name: sorted({way for domain in DOMAINS for way in topics(domain).get(name, ())}) for name in names}
    return [*ACTS, *GENERAL, *names], phrases


def word_inputs(texts: Sequence[str], names: Sequence[str]) -> sparse.csr_array:
    """For each text, which of the named features it has."""
    column = {name: at for at, name in enumerate(names)}
    cells = [(row, column[name]) for row, text in enumerate(texts) for name in model.features(text) if name in column]
    rows, columns = np.array(cells).T
    return sparse.csr_array((_strengths(names)[columns], (rows, columns)), shape=(len(texts), len(names)))


def _strengths(names: Sequence[str]) -> np.ndarray:
    """A pair of words is seen less often than a word, so it is trusted less."""
    return np.array([0.6 if " " in name else 1.0 for name in names])


def vector_inputs(texts: Sequence[str]) -> np.ndarray:
    """For each text, its summed word vector."""
    return np.array([model.vector(text) for text in texts]) * model.VECTOR_GAIN / model.LENGTH


def build_weights() -> None:
    """Train the linear layer, and write it."""
    found, (labels, phrases) = examples(), labels_and_phrases()
    texts = [one.text for one in found]
    names = sorted({name for text in texts for name in model.features(text)})
    weights = fit(found, sparse.hstack([word_inputs(texts, names), vector_inputs(texts)], format="csr"), labels)
    weights[: len(names)] *= _strengths(names)[:, None]
    rounded = np.rint(weights * model.UNIT).astype(int)
    _write_table(model.FOLDER / "features", names, rounded[: len(names)])
    layer = {"labels": dict(zip(labels, rounded[len(names) :].T.tolist(), strict=True)), "phrases": phrases}
    (model.FOLDER / "labels.json").write_text(json.dumps(layer, separators=(",", ":")) + "\n")


@cache
def minilm() -> tuple[dict[str, int], Callable[[Sequence[Sequence[str]]], np.ndarray]]:
    """all-MiniLM-L6-v2's vocabulary, and a function that embeds lists of words."""
    import onnxruntime
    from huggingface_hub import hf_hub_download

    listed = Path(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "vocab.txt")).read_text(encoding="utf-8")
    vocabulary = {piece: number for number, piece in enumerate(listed.split("\n"))}
    session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))

    def pieces(word: str, mark: str = "") -> list[int]:
        for end in range(len(word), 0, -1):
            if mark + word[:end] in vocabulary:
                return [vocabulary[mark + word[:end]], *pieces(word[end:], "##")]
        return []

    def embed(texts: Sequence[Sequence[str]]) -> np.ndarray:
        rows = [
            [vocabulary["[CLS]"], *(n for word in text for n in pieces(word)), vocabulary["[SEP]"]] for text in texts
        ]
        pooled = np.zeros((len(rows), 384))
        for length in set(map(len, rows)):
            same = [at for at, row in enumerate(rows) if len(row) == length]
            for start in range(0, len(same), 256):
                ids = np.array([rows[at] for at in same[start : start + 256]])
                given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
                pooled[same[start : start + 256]] = session.run(None, given)[0].mean(axis=1)
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)

    return vocabulary, embed


def build_vectors() -> None:
    """Embed each word alone, keep the main directions, and shorten the vectors of common words."""
    vocabulary, embed = minilm()
    texts = {one.text for one in examples()}
    counts = Counter(word for text in texts for word in set(model.tokens(text)))
    words = sorted(word for word in {*vocabulary, *counts} if word.isascii() and word.isalpha() and len(word) > 1)
    vectors = embed([[word] for word in words])
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    # The vocabulary lists whole words from the most common on, starting with "the".
    rank = np.array([vocabulary.get(word, len(vocabulary)) - vocabulary["the"] + 1 for word in words])
    share = np.array([counts[word] / len(texts) for word in words])
    vectors *= (np.minimum(rank / (rank + 60), 0.03 / (0.03 + share)))[:, None]
    _write_table(model.FOLDER / "vectors", words, np.rint(vectors * model.FULL_WEIGHT))


def _write_table(path: Path, names: Sequence[str], rows: np.ndarray) -> None:
    path.with_suffix(".txt").write_text("\n".join(names) + "\n", encoding="utf-8")
    path.with_suffix(".bin").write_bytes(rows.clip(-127, 127).astype(np.int8).tobytes())


if __name__ == "__main__":
    build_vectors()
    build_weights()
