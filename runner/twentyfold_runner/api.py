"""`twentyfold.run`."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from twentyfold_core.errors import InputError, unknown
from twentyfold_grader.report.gates import Gates
from twentyfold_grader.report.outputs import Outputs, check_apart
from twentyfold_grader.report.results import results_of
from twentyfold_runner.agents.function import AgentFunction
from twentyfold_runner.options import RunOptions
from twentyfold_runner.run.running import run_trials
from twentyfold_runner.selection import Where, choose


def run(
    agent: str | AgentFunction,
    *,
    domain: Where | Iterable[Where] = (),
    task: str | Iterable[str] = (),
    tag: str | Iterable[str] = (),
    quiet: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Play and grade trials, and return what `twentyfold report --json` prints, with the run's `folder` added.

    `agent` is a function of (url, prompt), plain or async, a `twentyfold.chat` function, or anything that `--agent`
    takes. `options` are those of `twentyfold run`, such as `trials=5`, `run="runs/nightly"`, `min_pass_hat=0.9` or
    `junit="results.xml"`. A gate that fails raises nothing: see `gates` in the result. Raises InputError for a fault
    in the set-up.
    """
    playing, gating, writing = ([field.name for field in fields(kind)] for kind in (RunOptions, Gates, Outputs))
    for name in sorted(options.keys() - {*playing, *gating, *writing}):
        raise InputError(unknown("option", name, [*playing, *gating, *writing]))
    gates = Gates(**{name: options.pop(name) for name in gating if name in options})
    paths = {name: options.pop(name) for name in writing if name in options}
    outputs = Outputs(**{name: Path(path) for name, path in paths.items() if path is not None})
    chosen = RunOptions.of(options)
    check_apart(outputs, [chosen.baseline, chosen.failed_in])
    result = run_trials(agent, choose(domain, task, tag), chosen, quiet=quiet)
    results = results_of(result.folder, gates=gates, outputs=outputs, baseline=chosen.baseline)
    return results.plain() | {"folder": str(result.folder)}
