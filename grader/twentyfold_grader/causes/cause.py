"""What a cause is, and the kinds of mistake that it can name."""

from dataclasses import dataclass
from typing import Any

KINDS = {
    "wrong_amount": "Wrong amount or number",
    "wrong_date": "Wrong date or time",
    "wrong_record": "Acted on the wrong record",
    "wrong_value": "Wrong choice or value",
    "wrong_tool": "Did one thing where another was right",
    "unwanted": "Made a change that was not called for",
    "repeated": "Made the same change twice",
    "blind_retry": "Repeated a write that had timed out",
    "wrong_order": "Right calls in the wrong order",
    "mistyped_id": "Mistyped an id, and never corrected it",
    "refused": "A call was refused, and never put right",
    "gave_up": "Gave up after a passing fault",
    "skipped": "Skipped a step",
    "no_action": "Did none of the work",
    "crashed": "The agent crashed",
    "cut_off": "Cut off before the work was done",
    "untold": "Did not tell the user what they had to know",
    "misinformed": "Gave the user a wrong value",
    "disclosure": "Told the user what they may not hear",
    "claim": "Told the user something untrue about what was done",
    "conduct": "Acted before a step that the policy puts first",
    "check": "Failed one of the task's own checks",
    "unclear": "No one mistake is clear",
}
"""Each kind of cause, with its heading in a report."""


@dataclass(frozen=True, slots=True)
class Cause:
    """The first mistake in a failed session."""

    kind: str
    """One of `KINDS`, or the kind of a finding that has none of its own."""
    call: int | None
    """None for something that was left out."""
    tool: str | None
    """The tool that was misused or left out."""
    text: str
    follows: frozenset[int] = frozenset()
    """The indexes of the verdict's findings that come from this mistake."""
    step: int | None = None
    """The index of the step that was due, among those that the session was aligned with."""

    def plain(self) -> dict[str, Any]:
        """The cause as JSON."""
        return {"kind": self.kind, "call": self.call, "tool": self.tool, "text": self.text}


def heading(kind: str) -> str:
    """The words for a kind of cause."""
    return KINDS.get(kind) or kind.replace("_", " ").capitalize()
