"""One member of the reader's committee, as it is trained. grader/twentyfold_grader/claims/reader.py runs it."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from twentyfold_grader.claims.reader import FIRST_KIND, KINDS, LAYERS

WIDTH = 64
INPUTS = 2 * WIDTH
IN_FALSE_SENTENCE = FIRST_KIND + len(KINDS)
"""One more score for each token, used only in training."""


class Network(nn.Module):
    """Gives each token its scores, from its word's vector, its word if that is common, and its marks."""

    def __init__(self, vectors: Tensor, marks: int, common_words: int) -> None:
        super().__init__()
        self.vectors, self.scale = vectors, float(1 / vectors.std())
        self.meaning = nn.Linear(vectors.shape[1], INPUTS, bias=False)
        self.marks = nn.Linear(marks, INPUTS)
        self.marks.weight.data *= 3  # A token has few of them, and they would start out fainter than its word.
        self.common = nn.Embedding(common_words, INPUTS, padding_idx=0)
        self.common.weight.data *= 0.1
        self.blend = nn.Linear(INPUTS, INPUTS)
        self.lstms = nn.ModuleList(nn.LSTM(INPUTS, WIDTH, batch_first=True) for _ in range(2 * LAYERS))
        self.hidden = nn.Linear(2 * INPUTS, WIDTH)
        self.scores = nn.Linear(WIDTH, IN_FALSE_SENTENCE + 1)
        self.scores.bias.data[:FIRST_KIND] = torch.tensor([-3, -1, -1])

    def forward(self, words: Tensor, common: Tensor, marks: Tensor, lengths: Tensor) -> Tensor:
        """Rows are padded at their ends."""
        meanings = self.meaning(self.vectors[words] * self.scale) + self.common(common)
        first = functional.dropout(meanings, 0.15, self.training) + self.marks(marks)
        states = first = first + self.blend(first.relu())
        places = torch.arange(words.shape[1])[None]
        order = torch.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)[:, :, None]

        def turned(rows: Tensor) -> Tensor:
            return rows.gather(1, order.expand(-1, -1, rows.shape[2]))

        for layer in range(LAYERS):
            forwards, backwards = self.lstms[2 * layer], self.lstms[2 * layer + 1]
            both = torch.cat([forwards(states)[0], turned(backwards(turned(states))[0])], 2)
            both = functional.dropout(both, 0.15, self.training)
            states = states + both if layer else both
        return self.scores(self.hidden(torch.cat([states, first], 2)).relu())


def arrays_of(members: list[Network]) -> dict[str, NDArray[np.float16]]:
    """The weights as reader.py takes them. Its rows of marks are the bias, the marks, and then the common words."""
    stacks = {
        "meaning": [one.meaning.weight.T * one.scale for one in members],
        "marks": [torch.cat([one.marks.bias[None], one.marks.weight.T, one.common.weight[1:]]) for one in members],
    }
    for name in ("blend", "hidden", "scores"):
        stacks[name] = [getattr(one, name).weight.T for one in members]
        stacks[f"{name} bias"] = [getattr(one, name).bias[None] for one in members]
    for name in ("scores", "scores bias"):
        stacks[name] = [one[:, :IN_FALSE_SENTENCE] for one in stacks[name]]
    halves = torch.tensor([0.5, 0.5, 1, 0.5]).repeat_interleave(WIDTH)
    for layer in range(LAYERS):
        lstms = [one.lstms[2 * layer + direction] for direction in (0, 1) for one in members]
        stacks[f"input {layer}"] = [one.weight_ih_l0.T * halves for one in lstms]
        stacks[f"input {layer} bias"] = [(one.bias_ih_l0 + one.bias_hh_l0)[None] * halves for one in lstms]
        stacks[f"state {layer}"] = [one.weight_hh_l0.T * halves for one in lstms]
    return {name: torch.stack(each).detach().half().numpy() for name, each in stacks.items()}
