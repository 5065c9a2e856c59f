"""Rebuild the weights that the scripted user hears with. Run it from this folder, after a change to its texts.

    pip install torch safetensors huggingface_hub
    OMP_NUM_THREADS=1 python build.py

It downloads paraphrase-MiniLM-L3-v2 (70 MB), and a round takes about 0.3 s of CPU. The built-in domains' topics and
articles, the closing messages in ../claims/messages and the vectors of single words are among its inputs. Another
processor or release of torch gives other weights, so measure them again with rates.py.

The shipped weights were not made in one run. The first stages, in bfloat16, had fewer texts and no long replies. Then
came 3,100 rounds in five runs, each with `--start` on the one before, and texts were added between them. The first
four were stopped at the full learning rate, after 1,300 rounds in all, and the last was `--rounds 1800`. Four more
runs added `with_tasks/`: 900 rounds, and then `--rounds 640 --rate 1.2e-4`. What ships is 0.7 of that network and 0.3
of the one before those four, weight by weight, which hears authors' domains better. A run from the base model with
today's texts has not been measured.
"""

import json
import math
import re
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from corpus import DOMAINS, invented, topics
from huggingface_hub import hf_hub_download
from lessons import SHARED, Course, Stretch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from twentyfold_proxy.user.hearing import words
from twentyfold_proxy.user.hearing.encoder import (
    EARLIER_BIAS,
    HEADS,
    LAYERS,
    POSITIONS,
    REACH,
    STEPS,
    WIDTH,
    Vocabulary,
)
from twentyfold_proxy.user.hearing.labels import ACTS, OTHER, REPORT
from twentyfold_proxy.user.hearing.model import FEATURE_UNIT
from twentyfold_proxy.user.hearing.sentences import passages

BASE = "sentence-transformers/paraphrase-MiniLM-L3-v2"
MESSAGES_A_ROUND, INNER, ROW = 24, 768, 64
RATE, RISE = 1.6e-4, 50
"""The learning rate, and the rounds in which it rises from zero. In the second half of a run it falls to zero."""
MISHEARD, REPEATED = 0.5, 0.8
"""The loss at which a message counts as misheard, and the chance that it is then taught again."""
TRAINED = [OTHER, *dict.fromkeys(name for domain in DOMAINS for name in topics(domain))]

Passages = Sequence[Sequence[str]]


class Layer(nn.ModuleDict):
    """One layer of the base model, in the shape that `encoder.py` runs."""

    def __init__(self, base: dict[str, Tensor], number: int) -> None:
        def taken(*names: str) -> list[Tensor]:
            return [
                torch.cat([base[f"encoder.layer.{number}.{one}.{kind}"] for one in names])
                for kind in ("weight", "bias")
            ]

        attend = taken("attention.self.query", "attention.self.key", "attention.self.value")
        for tensor in attend:
            tensor[:WIDTH] /= math.sqrt(WIDTH // HEADS)
        super().__init__(
            {
                "attend": linear(*attend),
                "mix": linear(*taken("attention.output.dense")),
                "widen": linear(*taken("intermediate.dense")),
                "narrow": linear(*taken("output.dense")),
                "mix_norm": norm(*taken("attention.output.LayerNorm")),
                "narrow_norm": norm(*taken("output.LayerNorm")),
            }
        )

    def forward(self, states: Tensor, bias: Tensor, *, prune: bool) -> Tensor:
        """With `prune`, it then keeps only the inner units that matter most to these texts."""
        query, key, value = self.attend(states).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = (query @ key.transpose(2, 3) + bias).softmax(3) @ value
        states = self.mix_norm(states + self.mix(attended.transpose(1, 2).flatten(2)))
        inner = functional.gelu(self.widen(states))
        result = self.narrow_norm(states + self.narrow(inner))
        if prune:
            inner = inner.flatten(0, 1)
            kept = (inner.std(0) * self.narrow.weight.norm(dim=0)).topk(INNER).indices
            # The kept units are refitted to do the work of all.
            inputs = functional.pad(inner[:, kept], (0, 1), value=1.0)
            start = torch.cat([self.narrow.weight[:, kept].T, self.narrow.bias[None]])
            ridge = inputs.T @ inputs + 10 * torch.eye(INNER + 1)
            fitted = start + torch.linalg.solve(ridge, inputs.T @ (self.narrow(inner) - inputs @ start))
            self["widen"] = linear(self.widen.weight[kept], self.widen.bias[kept])
            self["narrow"] = linear(fitted[:-1].T, fitted[-1])
        return result


def linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    """A linear layer that starts with these weights."""
    layer = nn.Linear(*reversed(weight.shape))
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer


def norm(weight: Tensor, bias: Tensor) -> nn.LayerNorm:
    """A layer norm that starts with these weights."""
    layer = nn.LayerNorm(WIDTH, eps=1e-12)
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer


class Network(nn.Module):
    """The model, as it is trained. The word pieces' own weights are rounded to four bits first, and never change."""

    def __init__(self) -> None:
        super().__init__()
        base = load_file(hf_hub_download(BASE, "model.safetensors"))
        listed = Path(hf_hub_download(BASE, "vocab.txt")).read_text(encoding="utf-8").split("\n")
        kept = [at for at, piece in enumerate(listed) if re.fullmatch(r"(##)?[a-z]+|[?!.,:;'$%#()/-]|12|\[CLS]", piece)]
        self.pieces = [listed[at] for at in kept]
        self.vocabulary = Vocabulary(self.pieces)
        table = base["embeddings.word_embeddings.weight"][kept]
        self.word_steps = torch.maximum(table.std(1, keepdim=True) * 0.335, table.abs().amax(1, keepdim=True) / 12)
        self.words = (table / self.word_steps + 7.5).round().clamp(0, 15)
        self.positions = (
            base["embeddings.position_embeddings.weight"][:POSITIONS]
            + base["embeddings.token_type_embeddings.weight"][0]
        )
        self.words_norm = norm(base["embeddings.LayerNorm.weight"], base["embeddings.LayerNorm.bias"])
        self.layers = nn.ModuleList(Layer(base, number) for number in range(LAYERS))
        self.meaning = linear(torch.eye(WIDTH), torch.zeros(WIDTH))
        self.acts = nn.Linear(WIDTH, len(ACTS))
        self.topics = nn.Parameter(torch.randn(len(TRAINED), WIDTH + len(words.vector(""))) * 0.01)

    def encode(self, messages: Sequence[Passages], *, prune: bool = False) -> Tensor:
        """A vector for each part. Messages are packed side by side in rows, and cannot see one another."""
        tokens, sizes, passage_number = [], [], 0
        for message in messages:
            tokens.append([])
            for passage in map(self.vocabulary.passage, message):
                numbered = [(piece, len(sizes) + at) for at, part in enumerate(passage) for piece in part]
                tokens[-1] += [(*one, min(at, POSITIONS - 1), passage_number) for at, one in enumerate(numbered)]
                sizes += map(len, passage)
                passage_number += 1
            passage_number += 1
        length, rows = math.ceil(max(ROW, *map(len, tokens)) / 16) * 16, []
        for one in sorted(tokens, key=len, reverse=True):
            if all(len(row) + len(one) > length for row in rows):
                rows.append([])
            next(row for row in rows if len(row) + len(one) <= length).extend(one)
        padded = np.array([row + [(0, len(sizes), 0, -2)] * (length - len(row)) for row in rows])
        piece, part, position, passage = torch.from_numpy(padded).unbind(2)
        back = (passage[:, :, None] - passage[:, None, :])[:, None]
        bias = (back == 1) * torch.tensor(EARLIER_BIAS)[:, None, None] + ((back < 0) | (back > 1)) * -1e4
        embedded = (self.words[piece] - 7.5) * self.word_steps[piece]
        if self.training:
            # With a word blanked out now and then, no one word carries a sentence.
            embedded = embedded * (torch.rand(*piece.shape, 1) > 0.04)
        states = functional.dropout(self.words_norm(embedded + self.positions[position]), 0.1, self.training)
        for layer in self.layers:
            states = layer(states, bias, prune=prune)
        totals = torch.zeros(len(sizes) + 1, WIDTH).index_add(0, part.flatten(), states.flatten(0, 1))
        return totals[:-1] / torch.tensor(sizes)[:, None]

    def log_shares(self, messages: Sequence[Passages], examples: dict[str, list[str]]) -> Tensor:
        """As `model.py` scores each part: its acts but the last, and then the topics, which share that one."""
        declared = [[[text]] for texts in examples.values() for text in texts]
        texts = [part for message in (*messages, *declared) for passage in message for part in passage]
        encoded, count = self.encode([*messages, *declared]), len(texts) - len(declared)
        by_word = functional.normalize(torch.from_numpy(np.array([words.vector(text) for text in texts], np.float32)))
        meanings = functional.normalize(torch.cat([functional.normalize(self.meaning(encoded)), by_word / 2], 1))
        parts, scores = meanings[:count], []
        for name, rows in zip(examples, meanings[count:].split([len(one) for one in examples.values()]), strict=True):
            rows = rows if len(rows) else functional.normalize(self.topics[TRAINED.index(name)][None])
            scores.append(parts @ functional.normalize(rows.sum(0), dim=0) + (parts @ rows.T).amax(1))
        acts = self.acts(encoded[:count]).log_softmax(1)
        return torch.cat([acts[:, :-1], acts[:, -1:] + (8 * torch.stack(scores, 1)).log_softmax(1)], 1)


def loss(network: Network, course: Course, random: Random, hard: list[list[Stretch]]) -> Tensor:
    """Each wanted label must be heard in some part of its stretch, and no part may be heard as what is not allowed.

    Most messages are already heard right, so one that is not may join `hard`, and come up again in a later round.
    """
    # A built-in domain is sometimes taught as if it were an author's, or as if an author had added to it.
    share_by_examples = random.choice((0, 0, 0, 0, 0, 0.3, 1)) if course.name in DOMAINS else 1
    examples = {name: course.examples(name) if random.random() < share_by_examples else [] for name in course.topics}
    examples[OTHER] = []
    declared = {text for texts in examples.values() for text in texts}
    drawn = [hard.pop(random.randrange(len(hard))) for _ in range(min(len(hard) // 3, MESSAGES_A_ROUND // 3))]
    drawn += [course.message() for _ in range(3 * MESSAGES_A_ROUND if declared else MESSAGES_A_ROUND)]
    messages = [one for one in drawn if declared.isdisjoint(stretch.text for stretch in one)][:MESSAGES_A_ROUND]
    cut = [[passages(stretch.text) for stretch in message] for message in messages]
    shares = network.log_shares([[one for stretch in message for one in stretch] for message in cut], examples)
    column = {label: at for at, label in enumerate([*ACTS[:-1], *examples])}
    stretches: list[Stretch] = [stretch for message in messages for stretch in message]
    sizes = [sum(map(len, stretch)) for message in cut for stretch in message]
    owner = np.repeat(np.arange(len(sizes)), sizes)

    def barring_all_but(groups: Sequence[Sequence[str]]) -> Tensor:
        bars = np.full((len(groups), len(column)), -1e4, np.float32)
        for row, labels in zip(bars, groups, strict=True):
            row[[column[label] for label in labels]] = 0
        return torch.from_numpy(bars)

    allowed = barring_all_but([(REPORT, *one.allowed, *sum(one.wanted, ())) for one in stretches])
    wanted = [(at, group) for at, one in enumerate(stretches) for group in sorted(set(one.wanted)) if sizes[at]]
    heard = (shares + barring_all_but([group for _, group in wanted])[:, None]).logsumexp(2)
    elsewhere = torch.from_numpy(np.array([owner != at for at, _ in wanted]))
    missed = -heard.masked_fill(elsewhere, -1e4).amax(1)
    message_of = [at for at, message in enumerate(messages) for _ in message]
    misheard = {message_of[at] for (at, _), error in zip(wanted, missed.tolist(), strict=True) if error > MISHEARD}
    hard += [messages[at] for at in sorted(misheard) if random.random() < REPEATED]
    return (missed.sum() - (shares + allowed[owner]).logsumexp(1).sum() / 2) / len(messages)


def halved(courses: Sequence[Course], random: Random) -> Network:
    """The base model, with half of its inner units."""
    network = Network().eval()
    with torch.no_grad():
        sample = [" ".join(one.text for one in random.choice(courses).message()) for _ in range(400)]
        network.encode([passages(text) for text in sample + SHARED["other"]], prune=True)
    return network


def read(folder: Path) -> Network:
    """The network that `write` left in the folder."""
    network = Network()
    arrays = {name: torch.from_numpy(array) for name, array in np.load(folder / "encoder.npz").items()}
    for path, module in list(network.named_modules()):
        name = _stored_as(path)
        if isinstance(module, nn.Linear):
            network.set_submodule(path, linear((arrays[name] * arrays[f"{name}.step"]).T, arrays[f"{name}.bias"]))
        elif isinstance(module, nn.LayerNorm):
            network.set_submodule(path, norm(arrays[f"{name}.gain"], arrays[f"{name}.shift"]))
    learned = dict(zip(json.loads((folder / "topics.json").read_bytes()), arrays["topics"], strict=True))
    network.topics.data = torch.stack([learned.get(name, network.topics.data[at]) for at, name in enumerate(TRAINED)])
    return network


def _stored_as(path: str) -> str:
    return path.removeprefix("layers.").removesuffix("_norm")


def train(rounds: int, rate: float, start: Path | None, folder: Path) -> None:
    """Fine-tune on one domain a round, and write the weights every hundred rounds."""
    random = Random(rounds)
    torch.manual_seed(rounds)
    built_in, others = ([Course(name, random) for name in names] for names in (DOMAINS, invented()))
    network = read(start) if start else halved(built_in + others, random)
    groups = [
        {"params": [*network.layers.parameters(), *network.meaning.parameters(), *network.words_norm.parameters()]},
        {"params": [*network.acts.parameters(), network.topics], "lr": 2e-3 * rate / RATE},
    ]
    optimizer = torch.optim.AdamW(groups, rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min((done + 1) / RISE, 1, 2 * (1 - done / rounds))
    )
    network.train()
    recent = 0.0
    hard: dict[str, list[list[Stretch]]] = defaultdict(list)
    for done in range(1, rounds + 1):
        course = random.choice(others if random.random() < 0.4 else built_in)
        error = loss(network, course, random, hard[course.name])
        error.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        recent += error.item() / 100
        if done % 100 == 0 or done == rounds:
            write(network, folder)
            print(f"round {done} of {rounds}: loss {recent:.3f}", flush=True)
            recent = 0.0


def write(network: Network, folder: Path) -> None:
    """Write the weights as `encoder.py` and `model.py` read them."""
    nibbles, grid = network.words.to(torch.uint8), torch.arange(-REACH * STEPS, REACH * STEPS + 1) / STEPS
    arrays = {
        "words": nibbles[:, : WIDTH // 2] * 16 + nibbles[:, WIDTH // 2 :],
        "words.step": network.word_steps,
        "positions": network.positions.half(),
        "topics": network.topics,
        "gelu": functional.gelu(grid),
        "exp": (grid.clamp(max=0).exp() * 2**16).round(),
    }
    for path, module in network.named_modules():
        name = _stored_as(path)
        if isinstance(module, nn.Linear):
            step = module.weight.abs().amax(1) / 127
            arrays[name] = (module.weight.T / step).round().to(torch.int8).contiguous()
            arrays |= {f"{name}.step": step, f"{name}.bias": module.bias}
        elif isinstance(module, nn.LayerNorm):
            arrays |= {f"{name}.gain": module.weight, f"{name}.shift": module.bias}
    np.savez(folder / "encoder.npz", **{name: array.detach().numpy() for name, array in arrays.items()})
    phrases = {name: sorted({way for domain in DOMAINS for way in topics(domain).get(name, ())}) for name in TRAINED}
    (folder / "topics.json").write_text(json.dumps(phrases) + "\n", encoding="utf-8")
    (folder / "pieces.txt").write_text("\n".join(network.pieces) + "\n", encoding="utf-8")


def write_features(folder: Path) -> None:
    """Fit the linear model, in which each text's topic competes with the others of its domain."""
    courses = [Course(name, Random(0)) for name in DOMAINS]
    texts = [(one, course.topics) for course in courses for one in course.on_one_topic()]
    names = sorted({name for one, _ in texts for name in words.features(one.text)})
    row = {name: at for at, name in enumerate(names)}
    held = [sorted(row[name] for name in words.features(one.text)) for one, _ in texts]
    flat, starts = torch.tensor([at for one in held for at in one]), torch.tensor([0, *map(len, held[:-1])]).cumsum(0)
    barred = torch.tensor([[0 if name in among else -1e4 for name in TRAINED] for _, among in texts])
    right = torch.tensor([TRAINED.index(one.wanted[0][0]) for one, _ in texts])
    weights = torch.zeros(len(names), len(TRAINED), requires_grad=True)
    optimizer = torch.optim.Adam([weights], 0.2)
    for _ in range(80):
        optimizer.zero_grad()
        scores = functional.embedding_bag(flat, weights, starts, mode="sum") + barred
        (functional.cross_entropy(scores, right, reduction="sum") + weights.square().sum() / 10).backward()
        optimizer.step()
    rounded = (weights.detach() * FEATURE_UNIT).round().clamp(-127, 127).to(torch.int8)
    (folder / "features.bin").write_bytes(rounded.numpy().tobytes())
    (folder / "features.txt").write_text("\n".join(names) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = ArgumentParser(description="Rebuild the weights that the scripted user hears with.")
    parser.add_argument("--rounds", type=int, default=6000)
    parser.add_argument("--rate", type=float, default=RATE, help="the learning rate")
    parser.add_argument("--start", type=Path, help="a folder of weights to go on from, in place of the base model")
    parser.add_argument("--out", type=Path, default=words.FOLDER, help="the folder to write to")
    options = parser.parse_args()
    options.out.mkdir(exist_ok=True)
    write_features(options.out)
    train(options.rounds, options.rate, options.start, options.out)
