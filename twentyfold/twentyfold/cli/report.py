"""`twentyfold report`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from twentyfold.cli.options import Json, RunToRead, print_json
from twentyfold.cli.runs import command_on
from twentyfold_grader.report.gates import Gates
from twentyfold_grader.report.outputs import Outputs

GateOptions = Annotated[Gates | None, Parameter(name="*", group="Gates")]
OutputOptions = Annotated[Outputs | None, Parameter(name="*", group="Files")]


def report(
    *,
    run: RunToRead = None,
    json: Json = False,
    by: tuple[Literal["domain", "scenario", "tag", "k"], ...] = ("domain",),
    outputs: OutputOptions = None,
    gates: GateOptions = None,
) -> int:
    """Say how reliable the agent is, and why it failed.

    Parameters
    ----------
    by
        The breakdown to print. Repeat for more.
    """
    from twentyfold_core.folders import latest_run

    return present(run or latest_run(), json=json, by=by, outputs=outputs, gates=gates)


def present(
    folder: Path,
    *,
    json: bool = False,
    by: Sequence[str] = ("domain",),
    outputs: Outputs | None = None,
    gates: Gates | None = None,
    baseline: Path | None = None,
) -> int:
    """Grade what has ended, print the report and write its files. Returns the exit code."""
    from twentyfold_grader.report.console import print_report, print_tables
    from twentyfold_grader.report.results import results_of

    results = results_of(folder, gates=gates, outputs=outputs, baseline=baseline, by=by)
    show = partial(command_on, folder, "show")
    if json:
        print_json(results.plain())
    elif results.comparison:
        answers = replace(results.comparison, gates=results.gates)
        print_report(results.report, (), by, show)
        print()
        print_tables(answers.title(), answers.facts(), answers.notes(), answers.tables(), answers.lead())
    else:
        print_report(results.report, results.gates, by, show)
    for path in results.written:
        print(f"Wrote {path}", file=sys.stderr)
    return int(not all(gate.passed for gate in results.gates))
