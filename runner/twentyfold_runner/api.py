"""`twentyfold.run`."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from twentyfold_core.errors import InputError, unknown
from twentyfold_grader.report.gates import Gates
from twentyfold_grader.report.outputs import Outputs, check_apart
from twentyfold_grader.report.results import results_of
from twentyfold_runner.agents.function import AgentFunction
from twentyfold_runner.request import RunOptions
from twentyfold_runner.run.running import run_trials
from twentyfold_runner.selection import Where, choose, several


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

    `agent` is a function of (url, prompt), plain or async, or anything that `--agent` takes. `options` are those of
    `twentyfold run`, such as `trials=5`, `run="runs/nightly"`, `min_pass_hat=0.9` or `junit="results.xml"`. A gate
    that fails raises nothing: see `gates` in the result. Raises InputError for a fault in the set-up.
    """
    playing, gating, writing = ([field.name for field in fields(kind)] for kind in (RunOptions, Gates, Outputs))
    for name in sorted(options.keys() - {*playing, *gating, *writing}):
        raise InputError(unknown("option", name, [*playing, *gating, *writing]))
    for name in ("run", "baseline", "failed_in", *writing):
        if options.get(name) is not None:
            options[name] = Path(options[name])
    gates = Gates(**{name: options.pop(name) for name in gating if name in options})
    outputs = Outputs(**{name: options.pop(name) for name in writing if name in options})
    check_apart(outputs, [options.get("baseline"), options.get("failed_in")])
    if isinstance(options.get("model_options"), dict):
        options["model_options"] = json.dumps(options["model_options"])
    options["price"] = several(options.get("price", ()))
    options["fault_kind"] = several(options.get("fault_kind", ()))
    result = run_trials(agent, choose(domain, task, tag), RunOptions(**options), quiet=quiet)
    results = results_of(result.folder, gates=gates, outputs=outputs, baseline=options.get("baseline"))
    return results.plain() | {"folder": str(result.folder)}
