"""The texts that a domain gives its agent. A run keeps them, so that a failure can be shown beside its rules."""

import re
from functools import cached_property

from twentyfold_core.base import Data, digest

# A rule begins a line with its id, as "[R1.2] ...", "- **R3** ...", "## G4: ..." or "R2. ...".
_RULE = re.compile(
    r"[ \t]*(?:[-*+] +|#+ +|\d+\. +)?(?:\**\[([^\s\]]+)\](?!\()|\**([A-Z][A-Za-z]{0,7}-?\d\w*(?:\.\w+)*))"
)
_HEADING = re.compile(r"#+ ")


class Handbook(Data):
    """A domain's policy and articles, and what kind each of its tools is."""

    policy: str = ""
    articles: dict[str, str] = {}
    read_only: list[str] = []
    """The tools that are marked so."""
    user_tools: list[str] = []
    """The topics that ask the user to do something."""
    about: dict[str, str] = {}
    """What a Python back end says of itself, such as its version."""

    @cached_property
    def key(self) -> str:
        """Its content hash."""
        return digest(self.plain())

    @cached_property
    def rules(self) -> dict[str, str]:
        """The text of each rule of the policy, by its id: from that id to the next rule or heading."""
        return _rules_in(self.policy)

    def rule(self, rule_id: str) -> str | None:
        """The text of a rule in the policy or an article, or else the first paragraph that names it."""
        if rule_id in self.rules:
            return self.rules[rule_id]
        texts = [text for text in (self.policy, *self.articles.values()) if rule_id in text]
        marked = (_rules_in(text).get(rule_id) for text in texts)
        named = re.compile(rf"(?<![\w.]){re.escape(rule_id)}(?!\w|\.\d)")
        paragraphs = (part.strip() for text in texts for part in text.split("\n\n") if named.search(part))
        return next(filter(None, marked), None) or next(paragraphs, None)


def _rules_in(text: str) -> dict[str, str]:
    starts = [(line, _RULE.match(line)) for line in text.splitlines()]
    # Where ids are in brackets, a line that merely begins with one, such as "R3.8 says", is not a new rule.
    group = 1 if any(start and start[1] for _, start in starts) else 2
    lines: dict[str, list[str]] = {}
    current: list[str] = []
    for line, start in starts:
        if start and start[group] and start[group] not in lines:
            current = lines[start[group]] = []
        elif _HEADING.match(line):
            current = []
        current.append(line)
    return {rule_id: "\n".join(own).strip() for rule_id, own in lines.items()}
