"""`twentyfold compare`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from twentyfold.cli.options import Json, print_json
from twentyfold_core.errors import InputError
from twentyfold_grader.report.gates import Gates
from twentyfold_grader.report.outputs import ComparisonOutputs, check_apart


def compare(
    a: Path,
    b: Path,
    /,
    *more: Path,
    json: Json = False,
    fail_if_worse: bool = False,
    max_errors: float | None = None,
    outputs: Annotated[ComparisonOutputs | None, Parameter(name="*", group="Files")] = None,
) -> int:
    """Say whether run B is worse or better than run A, or rank three or more runs.

    Parameters
    ----------
    a
        The run folder or baseline file to compare against.
    b
        The run folder to judge.
    more
        More runs, for a leaderboard.
    fail_if_worse
        Exit 1 if B is worse on these tasks, or if too little of it could be compared.
    max_errors
        With --fail-if-worse, the fraction of B's trials that may have errored or be missing. 0.05 by default.
    """
    from twentyfold_grader.report.comparison.answers import compare_paths
    from twentyfold_grader.report.console import print_tables

    limit = Gates(max_errors=max_errors).max_errors
    if limit is not None and not fail_if_worse:
        raise InputError("--max-errors only sets a limit of --fail-if-worse. Add that, or leave --max-errors out.")
    if more and fail_if_worse:
        raise InputError("--fail-if-worse holds one run against another. Give two runs.")
    check_apart(outputs, [a, b, *more])
    answers = compare_paths([a, b, *more], gated=fail_if_worse, max_errors=limit)
    written = outputs.write(answers) if outputs else []
    if json:
        print_json(answers.plain())
    else:
        print_tables(answers.title(), answers.facts(), answers.notes(), answers.tables(), answers.lead())
    for path in written:
        print(f"Wrote {path}", file=sys.stderr)
    return int(not all(gate.passed for gate in answers.gates))
