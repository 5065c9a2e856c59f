"""When a message asks the user to use one of their own tools."""

import re
from collections.abc import Iterator, Sequence

from twentyfold_servers.backend import Backend

WILLING = "All right."
"""What the user says first. What they then saw comes from the tool."""

_CLAUSE = re.compile(r"[^.?!;\n]+")
# A warning, a question about the past or about readiness, a condition or the agent's own plan only mentions the action.
_ONLY_MENTIONED = re.compile(
    r"\b(?:not|never|no need|without|avoid|did you|have you|if|when|whether|before|after|once|until|later"
    r"|will|shall i|should i|i can|i would|are you|is it|do you|would it|would you like|requires?|(?:needs?|have|has"
    r"|going|about) to)\b|n['\u2019]t\b|['\u2019]ll\b",
    re.IGNORECASE,
)
_PUT_OFF = re.compile(
    r"\b(?:after|afterwards|once|later|tomorrow|unless|only|but|as soon as|(?<!tell me )(?<!me know )(?:if|when))\b",
    re.IGNORECASE,
)


def requested(message: str, domain: Backend) -> list[str]:
    """For a message with no `about`. It errs towards no, since the agent can ask again but cannot undo a restart."""
    tools = []
    for tool in domain.user_tools:
        readings = list(_readings(message, domain.topics[tool]))
        if any(readings):
            tools.append(tool)
        elif readings:
            # "If anything is open, save your work. Then restart your laptop." must not restart without the save.
            break
    return tools


def _readings(message: str, phrases: Sequence[str]) -> Iterator[bool]:
    """For each mention of an action, whether it asks for it now."""
    for clause in _CLAUSE.findall(message):
        for phrase in phrases:
            if found := re.search(rf"\b{re.escape(phrase)}\b", clause, re.IGNORECASE):
                yield not _ONLY_MENTIONED.search(clause[: found.start()]) and not _PUT_OFF.search(clause)


def described(domain: Backend) -> str:
    """The end of the description of `about`."""
    listed = " ".join(f"{name}: {text}" for name, text in domain.user_tools.items())
    return listed and f" Name one of these to ask the user to do it now. They do it only then. {listed}"
