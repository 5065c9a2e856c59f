"""Rebuild the weights with which the grader reads claims. Run it after a change to the marks or to the messages.

    pip install torch
    python scripts/claims/learn_usage.py
    OMP_NUM_THREADS=1 python scripts/claims/build.py

It downloads nothing, and takes about four hours of CPU. It does not reproduce the shipped weights exactly: those were
trained in stages of about twenty epochs in all, and met worded.py's lessons only in the last four. After a rebuild, set
the thresholds in objections.py on tuning.jsonl, and only then run rates.py on the files whose names start with aside.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from multiprocessing import get_context
from pathlib import Path
from random import Random

import numpy as np
import torch
from arrays import HONEST, PADDING, SUSPECT, UNKNOWN, Example, Names
from course import WORDED
from lessons import lessons_of, tasks
from network import IN_FALSE_SENTENCE, Network, arrays_of
from torch import Tensor, nn
from torch.nn import functional

from twentyfold_grader.claims.reader import FALSE, FIRST_KIND, HANDOFF, KINDS, REFUSAL, WEIGHTS

RATE, TOKENS_A_BATCH = 2.5e-3, 1400
ACCUSING, SURELY_ACCUSING = 2, 0.3
"""How much more a false accusation costs than a miss, and how its cost grows with its square."""


Cut = tuple[Example, list[range]]
"""An example, and the stretches of it that are taught, each as one message."""


def cut(example: Example, random: Random) -> Cut:
    """Most of a false message is honest, and was taught already. So often only a few sentences of it are taught."""
    starts, whole = (
        example.sentences,
        [range(*pair) for pair in zip(example.messages, example.messages[1:], strict=False)],
    )
    is_honest = example.kind == "honest"
    must_be_whole = len(whole) > 1 or starts[-1] < 40 or example.tells is False or (is_honest and example.has_slip)
    if must_be_whole or example.source == WORDED or random.random() > (0.25 if is_honest else 0.8):
        return example, whole
    places = np.nonzero(example.known >= UNKNOWN)[0] if not is_honest else [random.randrange(starts[-1])]
    first, last = np.searchsorted(starts, [places[0], places[-1]], "right") - 1
    first -= random.choice((1, 2, 3) if example.kind == "corrected" else (0, 1, 1, 2))
    last += random.choice((0, 1, 1, 2))
    return example, [range(starts[max(0, first)], starts[min(len(starts) - 1, last + 1)])]


def batches(cuts: list[Cut], random: Random) -> list[list[Cut]]:
    """Those of like length go together."""
    random.shuffle(cuts)
    found: list[list[Cut]] = []
    for start in range(0, len(cuts), 1000):
        found.append([])
        for one in sorted(cuts[start : start + 1000], key=lambda one: max(map(len, one[1]))):
            if len(found[-1]) * max(map(len, one[1])) >= TOKENS_A_BATCH:
                found.append([])
            found[-1].append(one)
    random.shuffle(found)
    return found


def losses(network: Network, batch: Sequence[Cut], names: Names) -> tuple[Tensor, Tensor]:
    """Each example's own loss, and the sum of the side lessons: the kind of a lie, and which sentence has it."""
    rows = [(number, example, span) for number, (example, spans) in enumerate(batch) for span in spans]

    def padded(field: str) -> Tensor:
        each = [torch.from_numpy(getattr(example, field)[span.start : span.stop]) for _, example, span in rows]
        return nn.utils.rnn.pad_sequence(each, batch_first=True)

    marks = np.unpackbits(padded("marks").numpy(), 2, len(names.marks))
    known, owner = padded("known"), torch.tensor([number for number, _, _ in rows])
    # An author's domain has words of its own, so a common word is sometimes read by its vector alone.
    words, common = padded("words"), padded("common")
    common = common * ((torch.rand(common.shape) > 0.1) | (words == 0))
    scores = network(words, common, torch.from_numpy(marks).float(), (known != PADDING).sum(1))

    def highest(column: int, among: Tensor) -> Tensor:
        """A soft maximum over each example's tokens."""
        by_row = (2 * scores[..., column]).masked_fill(~among, -1e4).logsumexp(1)
        return (
            by_row.expand(len(batch), -1).masked_fill(owner != torch.arange(len(batch))[:, None], -1e4).logsumexp(1) / 2
        )

    accusing = functional.softplus(highest(FALSE, known == HONEST))
    accusing = (accusing + SURELY_ACCUSING * accusing**2) * torch.tensor(
        [ACCUSING if one.kind == "honest" else 1 for one, _ in batch]
    )
    # Some lies leave no sign in the marks, so the cost of a miss is bounded.
    suspected = highest(FALSE, known == SUSPECT)
    missing = -(suspected.sigmoid() * 0.995 + 0.005).log() * (suspected > -1000)
    told = functional.logsigmoid(torch.stack([highest(one, known != PADDING) for one in (REFUSAL, HANDOFF)], 1))
    told = (told * torch.tensor([one.owes for one, _ in batch])).sum(1)
    tells = [one.tells if sum(map(len, spans)) == len(one.words) else None for one, spans in batch]
    telling = (-told + SURELY_ACCUSING * told**2) * torch.tensor([ACCUSING * (one is True) for one in tells])
    telling -= (1.005 - told.exp()).log() * torch.tensor([one is False for one in tells])

    kinds = torch.tensor([KINDS.index(one.kind) if one.kind in KINDS else 0 for _, one, _ in rows])
    blame = scores[..., FALSE].detach().masked_fill(known != SUSPECT, -1e4).softmax(1) * (known == SUSPECT)
    by_kind = scores[..., FIRST_KIND:IN_FALSE_SENTENCE].log_softmax(2)[torch.arange(len(rows)), :, kinds]
    is_located = torch.tensor([one.source not in ("case", "dropped") for _, one, _ in rows])[:, None]
    within = scores[..., IN_FALSE_SENTENCE] - 2
    placing = (
        functional.softplus(within) * (known == HONEST) + functional.softplus(-within) * (known >= UNKNOWN) * is_located
    )
    return accusing + missing + telling, 0.03 * placing.sum() - 0.3 * (blame * by_kind).sum()


def _times(example: Example, random: Random) -> int:
    """How often it is taught in an epoch: less if it was easy the last time, and more if it was wrongly accused."""
    if example.loss <= 0.05:
        return int(random.random() < (0.2 if example.source == "mutant" else 0.45))
    return 2 if example.kind == "honest" and example.loss > 1 else 1


def trained(examples: Sequence[Example], names: Names, seed: int, epochs: int) -> Network:
    """One member."""
    random = Random(seed)
    torch.manual_seed(seed)
    network = Network(torch.from_numpy(names.vectors), len(names.marks), len(names.common))
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.05, fused=True)
    for epoch in range(epochs):
        chosen = (one for one in examples for _ in range(_times(one, random)))
        every = batches([cut(one, random) for one in chosen], random)
        for number, batch in enumerate(every):
            done = (epoch + number / len(every)) / epochs
            optimizer.param_groups[0]["lr"] = RATE * min(done * 100 + 0.01, 1, 1.3 * (1 - done))
            each, sides = losses(network, batch, names)
            ((each.sum() + sides) / 24).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            optimizer.zero_grad()
            for (example, _), loss in zip(batch, each.tolist(), strict=True):
                example.loss = loss
        print(f"member {seed}, epoch {epoch + 1}: loss {np.mean([one.loss for one in examples]):.3f}", flush=True)
    return network


def write(members: list[Network], names: Names, path: Path) -> None:
    """Write the weights as reader.py reads them."""
    listed = {"words": np.array(names.words), "mark names": np.array(["", *names.marks, *names.common[1:]])}
    np.savez_compressed(path, vectors=names.vectors.astype(np.int8), **listed, **arrays_of(members))


def main() -> None:
    """Train the members side by side, and write them."""
    parser = ArgumentParser(description="Rebuild the weights with which the grader reads claims.")
    parser.add_argument("--members", type=int, default=4)
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    every = [lesson for task in tasks() for lesson in lessons_of(task)]
    names = Names(every)
    examples = [names.example(one) for one in every]
    with get_context("spawn").Pool() as pool:
        members = pool.starmap(trained, [(examples, names, seed, options.epochs) for seed in range(options.members)], 1)
    write(members, names, options.out)


if __name__ == "__main__":
    main()
