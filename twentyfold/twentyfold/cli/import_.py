"""twentyfold import"""

import os
import shlex
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from cyclopts import App

from twentyfold_core.errors import InputError
from twentyfold_grader.readable import plural

import_ = App(name="import", help="Bring in logged conversations, or the tasks or results of tau-bench or ThinkingBox.")


def _importer(name: str) -> Any:
    """Importers live with their domains, which this package may not import, so they are found by entry point."""
    for point in entry_points(group="twentyfold.importers", name=name):
        return point.load()
    raise InputError(f"The importer {name} is not registered. Install Twentyfold again.")


@import_.command
def chats(file: Path, /, *, domain: str, jobs: int | None = None) -> int:
    """Replay each logged conversation, and write it as a checked task of your domain.

    Parameters
    ----------
    file
        JSON Lines of OpenAI or Anthropic messages, or OpenTelemetry GenAI spans in OTLP JSON.
    domain
        The domain's folder. The tasks go beside its own.
    jobs
        How many processes to use. By default, one for each core.
    """
    from twentyfold_runner.certify.terminal import progress_bar
    from twentyfold_runner.recording.importing import import_chats
    from twentyfold_runner.recording.terminal import print_imported

    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {jobs}.")
    with progress_bar() as progress:
        imported = import_chats(file, domain, jobs, progress)
    print_imported(imported, file, domain)
    return 0 if imported.groups or imported.existing else 1


@import_.command
def tau(
    source: Path,
    folder: Path,
    /,
    *,
    python: str | None = None,
    solo: bool = False,
    split: str | None = None,
    retrieval: str | None = None,
) -> None:
    """Write one of tau2's domains as one that --domain loads: retail, airline, telecom or banking_knowledge.

    Parameters
    ----------
    source
        The domain's folder, such as tau2-bench/data/tau2/domains/airline.
    folder
        A new or empty folder.
    python
        For telecom and banking_knowledge: the interpreter that has tau2. By default, the checkout's .venv.
    solo
        For telecom: the agent gets a ticket and the user's tools, and there is no user.
    split
        For telecom: the tasks to import. By default, base.
    retrieval
        For banking_knowledge: bm25_grep (the default), bm25, grep_only, full_kb or no_knowledge.
    """
    name, tasks = _importer("tau")(source, folder, python, solo, split, retrieval)
    # A bare name such as `retail` would mean the installed domain.
    where = shlex.quote(os.path.join(os.curdir, folder))
    print(f"Wrote the domain {name} in {folder}, with {tasks} tasks. Next:\n")
    print(f"  twentyfold run --domain {where} --agent reference --trials 1")
    print(f"  twentyfold run --domain {where} --agent openai:MODEL{'' if solo else ' --user openai:MODEL'} --trials 4")


@import_.command
def tau_results(file: Path, /, *, run: Path | None = None, domain: str | None = None, agent: str | None = None) -> None:
    """Write the trial outcomes of a tau-bench or tau2 results file as a run, for report and compare.

    Parameters
    ----------
    file
        The results, as JSON or as one JSON record a line, or tau2's folder with results.json and simulations/.
    run
        A new or empty folder. By default, one under runs/.
    domain
        Such as retail or airline. By default, what the file or its name says.
    agent
        What to call the agent. By default, the file's model or else its name.
    """
    folder, name, trials = _importer("tau-results")(file, run, domain, agent)
    if name == "tau":
        print(f"{file} does not name its domain. To compare it with a played run, import it with --domain.")
    print(f"Wrote {trials:,} trials of {name} in {folder}. Next:\n")
    print(f"  twentyfold report --run {shlex.quote(str(folder))}")


@import_.command
def thinkingbox(
    checkout: Path, folder: Path, /, *, python: str, typesense: str | None = None, wall_clock: bool = False
) -> None:
    """Write ThinkingBox-Bench as domains that --domain loads, played on its own servers.

    Parameters
    ----------
    checkout
        A checkout of thinkingbox-data. The domains go on using its servers.
    folder
        A new or empty folder.
    python
        The interpreter that ThinkingBox's servers run in, such as thinkingbox/.venv/bin/python.
    typesense
        Search the articles with your Typesense at HOST:PORT. By default, Twentyfold's keyword search is used.
    wall_clock
        Let the servers read today's date, as they do in ThinkingBox. By default they see the story's.
    """
    counts = _importer("thinkingbox")(checkout, folder, python, typesense, wall_clock)
    where = shlex.quote(os.path.join(os.curdir, folder))
    print(f"Wrote {plural(sum(counts.values()), 'task')} in {folder}, in the domains {', '.join(counts)}.")
    print("Their terms allow evaluation only. Next:\n")
    print(f"  twentyfold run --domain {where} --agent reference --trials 1")
    print(f"  twentyfold run --domain {where} --agent openai:MODEL --user openai:MODEL --judge openai:MODEL")


@import_.command
def thinkingbox_results(file: Path, /, *, run: Path | None = None, agent: str | None = None) -> None:
    """Write the trial outcomes that `tb infer` wrote as a run, for report and compare.

    Parameters
    ----------
    file
        The results, as one JSON record a line.
    run
        A new or empty folder. By default, one under runs/.
    agent
        What to call the agent. By default, the file's name.
    """
    folder, trials = _importer("thinkingbox-results")(file, run, agent)
    print(f"Wrote {trials:,} trials in {folder}. Next:\n")
    print(f"  twentyfold report --run {shlex.quote(str(folder))}")
