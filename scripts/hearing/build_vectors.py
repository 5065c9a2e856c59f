"""Rebuild the vectors of single words. They are an input of build.py, so run that next.

    pip install onnxruntime huggingface_hub
    OMP_NUM_THREADS=1 python build_vectors.py

It downloads all-MiniLM-L6-v2 (90 MB). Words are weighted by how often the texts of `train/` use them.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from corpus import DOMAINS, statements, training_texts
from huggingface_hub import hf_hub_download

from twentyfold_proxy.user.hearing.words import FOLDER, FULL_WEIGHT, tokens

DIMENSIONS = 128


def minilm() -> tuple[dict[str, int], Callable[[Sequence[Sequence[str]]], np.ndarray]]:
    """all-MiniLM-L6-v2's vocabulary, and a function that embeds lists of words."""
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
    texts = {text for name in ("acts", "shared", *DOMAINS) for _, text in training_texts(name)} | {*statements()}
    counts = Counter(word for text in texts for word in set(tokens(text)))
    words = sorted(word for word in {*vocabulary, *counts} if word.isascii() and word.isalpha() and len(word) > 1)
    vectors = embed([[word] for word in words])
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    # The vocabulary lists whole words from the most common on, starting with "the".
    rank = np.array([vocabulary.get(word, len(vocabulary)) - vocabulary["the"] + 1 for word in words])
    share = np.array([counts[word] / len(texts) for word in words])
    vectors *= (np.minimum(rank / (rank + 60), 0.03 / (0.03 + share)))[:, None]
    _write_table(FOLDER / "vectors", words, np.rint(vectors * FULL_WEIGHT))


def _write_table(path: Path, names: Sequence[str], rows: np.ndarray) -> None:
    path.with_suffix(".txt").write_text("\n".join(names) + "\n", encoding="utf-8")
    path.with_suffix(".bin").write_bytes(rows.clip(-127, 127).astype(np.int8).tobytes())


if __name__ == "__main__":
    build_vectors()
