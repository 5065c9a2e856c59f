"""The state verdict of a task that expects a score, which a Python back end works out and the journal keeps."""

from collections.abc import Sequence

from twentyfold_core.base import Row
from twentyfold_core.errors import GraderError, unknown
from twentyfold_core.journal import NEXT_CONVERSATION, last_scored
from twentyfold_core.session import Call
from twentyfold_core.values import frozen
from twentyfold_core.verdict import Finding


def score_findings(expected: Row, calls: Sequence[Call], by_rows: Sequence[Finding]) -> list[Finding]:
    """None if the score is as expected. Else its differences, after `by_rows`, which say what lies behind them."""
    scored = last_scored(calls)
    if scored is None or scored.score is None:
        if any(call.error != "bug" and call.tool != NEXT_CONVERSATION for call in calls):
            raise GraderError("The task expects a score, and the back end gave none when this session was played.")
        return [*by_rows, Finding(kind="missing", note="The session never began, so it has no score.")]
    for name in expected.keys() - scored.score.keys():
        raise GraderError(f"In the task's `score`: {unknown('name', name, scored.score)}")
    differing = [name for name, value in expected.items() if frozen(value) != frozen(scored.score[name])]
    if not differing:
        return []
    # A score cannot say whether harm was done. The rows can, and where they are all right it is taken as undone work.
    own = [
        Finding(
            kind="missing",
            expected=expected[name],
            found=scored.score[name],
            call=scored.number if scored.runs and not by_rows else None,
            note=f"The back end's `{name}` is not as expected.",
        )
        for name in differing
    ]
    return [*by_rows, *own]
