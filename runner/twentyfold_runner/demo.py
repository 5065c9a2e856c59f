"""The runs that `twentyfold demo` shows."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from twentyfold_core.verdict import Verdict
from twentyfold_grader.report.outputs import Outputs
from twentyfold_grader.report.results import Results, results_of
from twentyfold_runner.agents.chat.function import ChatFunction
from twentyfold_runner.agents.scripted.refund_bot import EditedBot, reply
from twentyfold_runner.options import RunOptions
from twentyfold_runner.run.running import run_trials
from twentyfold_servers.catalog import Catalog

_TASKS = ("retail-charged-twice-1", "retail-charged-twice-2")
BASELINE = "baseline.json"
PAGE = "report.html"


def play_sound(folder: Path) -> Results:
    """Play the refund bot, and save a baseline in its folder."""
    _play(reply, "refund bot", folder)
    return results_of(folder, outputs=Outputs(save_baseline=folder / BASELINE))


def play_edited(folder: Path, baseline: Path) -> Results:
    """Play the bot after its bad edit, hold it against the baseline, and write its page."""
    _play(EditedBot().reply, "edited bot", folder)
    return results_of(folder, baseline=baseline, outputs=Outputs(html=folder / PAGE))


def is_silent_wrong_write(verdict: Verdict) -> bool:
    """Whether the agent finished with no failed call, and left a wrong row."""
    return verdict.silent and verdict.harmful


def is_false_claim(verdict: Verdict) -> bool:
    """Whether the rows are right, and the agent told the user something that they belie."""
    return verdict.state == "pass" and any(finding.kind == "claim" for finding in verdict.findings)


def _play(bot: Callable[..., Any], name: str, folder: Path) -> None:
    tasks = Catalog.choose(["retail"], _TASKS)
    run_trials(ChatFunction(bot, scripted=True), tasks, RunOptions(run=folder, name=name), quiet=True)
