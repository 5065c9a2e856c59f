"""The exception tree. Who is at fault decides the type."""

from collections.abc import Iterable
from difflib import get_close_matches


class TwentyfoldError(Exception):
    """The root of the tree."""


class InputError(TwentyfoldError):
    """A person gave us something that we cannot use. The message names the cause; commands exit 2."""


class HostError(InputError):
    """The machine has no room for the work: its disk is full, or a limit is too low."""


class Refusal(TwentyfoldError):
    """Raised by a tool to turn a call down. The call is rolled back and the agent reads the message."""


class DomainBug(TwentyfoldError):
    """A domain's code or server failed. The agent is not told why, and the trial is an error."""


class GraderError(TwentyfoldError):
    """The grader could not decide. The trial is an error, never a pass or a fail."""


def unknown(kind: str, name: str, known: Iterable[str], *, always_list: bool = False) -> str:
    """A sentence that says `name` does not exist, with the nearest name that does, or else the choices."""
    choices = sorted(known)
    shown = name if len(name) <= 80 else name[:80] + "..."
    by_lower = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(shown.lower(), by_lower, n=1, cutoff=0.5)
    guess = f" Did you mean {by_lower[nearest[0]]!r}?" if nearest else ""
    lists = always_list or (not nearest and 0 < len(choices) <= 20)
    return f"Unknown {kind} {shown!r}.{guess}" + (f" Choose from: {', '.join(choices)}." if lists else "")
