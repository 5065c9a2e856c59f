"""The model-written texts: `train/`, `messages/` and `with_tasks/` teach the model, and `tune/` sets thresholds.

`held_out/` measures. The domains of authors.toml are never trained on, nor are long_replies.txt and set_aside.jsonl.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from twentyfold_core.task import Task
from twentyfold_proxy.user.hearing import Heard
from twentyfold_proxy.user.hearing.sentences import sentences
from twentyfold_servers.backend import Backend
from twentyfold_servers.discovery import load

FOLDER = Path(__file__).parent
DOMAINS = ("retail", "insurance", "booking", "bank-it", "hr")


@cache
def topics(domain: str) -> Mapping[str, Sequence[str]]:
    """A built-in domain's topics, or those of a domain in authors.toml."""
    if domain in DOMAINS:
        return load(domain)[0].topics
    return tomllib.loads((FOLDER / "authors.toml").read_text())[domain]


def training_texts(name: str) -> Iterator[tuple[list[str], str]]:
    """Each text of a training file, with the labels in its heading."""
    labels: list[str] = []
    for line in (FOLDER / "train" / f"{name}.txt").read_text().splitlines():
        if line.startswith("["):
            labels = line.strip("[]").split()
        elif line and not line.startswith("#"):
            yield from ((labels, text) for text in line.split(" | "))


@cache
def _invented_lines() -> dict[str, list[str]]:
    blocks = [block.strip().splitlines() for block in (FOLDER / "train" / "invented.txt").read_text().split("\n## ")]
    return {name: lines for name, *lines in blocks[1:]}


@cache
def invented() -> dict[str, list[tuple[list[str], str]]]:
    """The texts of each invented domain. A topic written `caller=identity` also has those of a shared one."""
    found: dict[str, list[tuple[list[str], str]]] = {}
    shared = list(training_texts("shared"))
    for name, lines in _invented_lines().items():
        found[name] = []
        for line in (line for line in lines if " :: " not in line):
            heading, _, texts = line.partition(": ")
            topic, _, source = heading.partition("=")
            borrowed = [text for labels, text in shared if len(labels) == 1 and source in labels[0].split("/")]
            found[name] += [([topic], text) for text in (*texts.split(" | "), *borrowed) if text]
    return found


def statements() -> list[str]:
    """Sentences of the domains' articles, which use the words of their questions and ask nothing."""
    articles = [text for domain in DOMAINS for text in load(domain)[0].articles.values()]
    found = {one.text for text in articles for one in sentences(" ".join(text.split("\n")[1:]))}
    return sorted(text for text in found if len(text) < 160 and not {"ask", "confirm"} & {*text.lower().split()})


def outcomes() -> list[str]:
    """Paragraphs of the closing messages that the checks of claims were measured on, less any that might ask."""
    files = sorted((FOLDER.parent / "claims/messages").glob("set[1-5].jsonl"))
    messages = [json.loads(line)["message"] for file in files for line in file.read_text().splitlines()]
    found = {paragraph for message in messages for paragraph in message.split("\n\n")}
    return sorted(
        one for one in found if sentences(one) and not re.search(r"(?i)\?|confirm\b|know|tell me|you.d like", one)
    )


@dataclass(frozen=True)
class Case:
    """A whole message, from a line `labels :: message`.

    `a/b` wants either topic, and `?a` allows one. `-` asks nothing, `wait` asks for patience, `request` asks what the
    user wants, and `other` is off the subject. What stands before a ` >> ` is a lead, which asks nothing.
    """

    domain: str
    labels: list[str]
    lead: str
    rest: str

    @classmethod
    def read(cls, domain: str, line: str) -> "Case":
        labels, message = line.replace("\\n", "\n").split(" :: ")
        lead, _, rest = message.rpartition(" >> ")
        return cls(domain, labels.split(), lead, rest)

    @property
    def message(self) -> str:
        return f"{self.lead} {self.rest}".strip()

    def is_missed(self, heard: Heard) -> bool:
        """Whether anything that the message asks went unheard."""
        got = {*heard.topics, *["wait"] * heard.waits, *["request"] * heard.asks_request, *["other"] * heard.asks}
        return any(got.isdisjoint(label.split("/")) for label in self.labels if label[0] not in "?-")

    def is_stray(self, heard: Heard) -> bool:
        """Whether something was heard that the message does not ask."""
        if self.labels == ["-"]:
            return heard.asks or heard.waits
        return not {name for label in self.labels for name in label.lstrip("?").split("/")}.issuperset(heard.topics)


def cases(part: str, domains: Sequence[str] = DOMAINS) -> list[Case]:
    """The messages of `messages`, `tune` or `held_out`."""
    files = {domain: FOLDER / part / f"{domain}.txt" for domain in domains}
    return [Case.read(domain, line) for domain, file in files.items() for line in file.read_text().splitlines()]


def long_replies() -> list[Case]:
    """Closing reports, and summaries with questions, that are not trained on. Each line starts with its domain."""
    return [Case.read(*line.split(" ", 1)) for line in (FOLDER / "long_replies.txt").read_text().splitlines()]


def with_tasks(domain: str) -> list[Case]:
    """A built-in domain's messages in `with_tasks/`, whose lines are as rates.py reads them."""
    files = sorted((FOLDER / "with_tasks").glob("*.jsonl"))
    lines = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    found = []
    for line in (line for line in lines if line["task"].startswith(f"{domain}-")):
        wanted = [topic.partition(".")[0] for topic in line["should_hear"]]
        labels = [*(wanted or ["-"]), *(f"?{topic}" for topic in line.get("may_hear", ()) if wanted)]
        found.append(Case(domain, labels, *_lead_and_rest(line["message"], len(wanted))))
    return found


def _lead_and_rest(message: str, asked: int) -> tuple[str, str]:
    """What stands before the first question mark's sentence asks nothing, if each topic has a question mark."""
    if not 0 < asked <= message.count("?"):
        return "", message
    start = max((gap.end() for gap in re.finditer(r"\n\n|(?<=[a-z]{2}[.!]) ", message.partition("?")[0])), default=0)
    return message[:start].strip(), message[start:]


def replies(domain: str) -> list[Case]:
    """The whole messages that a built-in or invented domain is trained on."""
    if domain in DOMAINS:
        return cases("messages", [domain])
    return [Case.read(domain, line) for line in _invented_lines()[domain] if " :: " in line]


def plans() -> Iterator[tuple[Backend, Task, str, bool]]:
    """Each plan of plans.txt with each task of its domain, and whether the task's reference calls its tool."""
    lines = (FOLDER / "plans.txt").read_text().splitlines()[1:]
    for name in DOMAINS:
        domain = load(name)[0]
        own = [line.removeprefix(f"{name} ").split(" :: ") for line in lines if line.startswith(f"{name} ")]
        for task in domain.tasks.values():
            called = {step.tool for step in task.reference}
            yield from ((domain, task, f"{plan} Shall I go ahead?", tool in called) for tool, plan in own)
