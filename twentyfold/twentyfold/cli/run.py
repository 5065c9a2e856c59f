"""`twentyfold run`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from cyclopts import Parameter

from twentyfold.cli.options import Domains, Json, Tags, Tasks
from twentyfold.cli.report import GateOptions, OutputOptions, present
from twentyfold_core.garbage import keep_imports
from twentyfold_grader.report.outputs import check_apart
from twentyfold_runner.options import RunOptions


def run(
    *,
    agent: str,
    domain: Domains = (),
    task: Tasks = (),
    tag: Tags = (),
    json: Json = False,
    options: Annotated[RunOptions | None, Parameter(name="*", group="Playing")] = None,
    outputs: OutputOptions = None,
    gates: GateOptions = None,
) -> int:
    """Play an agent on each task twenty times, and grade every trial.

    Parameters
    ----------
    agent
        chat:URL, chat:FILE.toml, chat:FILE.py:FUNCTION, openai:MODEL, anthropic:MODEL, cmd:COMMAND,
        py:MODULE:FUNCTION or replay:FILE; or a script: reference, nothing or flaky.
    """
    from twentyfold_runner.run.running import run_trials
    from twentyfold_servers.catalog import Catalog

    keep_imports()
    options = options or RunOptions()
    check_apart(outputs, [options.baseline, options.failed_in])
    # A py: agent may print, and standard output is the report's.
    with redirect_stdout(sys.stderr):
        result = run_trials(agent, Catalog.choose(domain, task, tag), options)
    return present(result.folder, json=json, outputs=outputs, gates=gates, baseline=options.baseline)
