"""What a run is asked to do. The command line and `twentyfold.run` both fill this in."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from twentyfold_core.conditions import Conditions
from twentyfold_core.errors import InputError, unknown
from twentyfold_servers.files.documents import read_text, reading


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to play the trials.

    Parameters
    ----------
    trials
        Trials of each task. Raise it to top a run up.
    run
        The run folder. An existing run is resumed. By default, a new folder under runs/.
    name
        A label for the run, which reports and `compare` show.
    system_prompt
        A file with the prompt for a model or chat agent. The policy and the date follow it, or fill its {policy} and
        {date}.
    tools_at
        Serve the domain's tools at this address, which a chat agent is set up with. Repeat for replicas.
    drain
        Seconds between trials that take turns at such an address, for an agent that goes on working after it replies.
    start_timeout
        Seconds to wait, once that address is served, for the chat service to start.
    turn_limit
        Replies of a model or chat agent in one conversation.
    turn_timeout
        Seconds for one reply of a chat agent.
    seed
        Seeds --sample, the faults, the persona's words and the flaky agent.
    faults
        The chance, from 0 to 1, that a call of a domain's tool meets a fault.
    fault_kind
        Only this kind: outage, rate_limit, slow, stale or timeout. Repeat for more.
    persona
        A difficult user: terse, rambling, impatient or evasive.
    sample
        Play only this many tasks, spread over the scenarios.
    stop_early
        Drop a task's remaining trials after its first failure.
    failed_in
        Play only the tasks that had a failure in this run folder or baseline file.
    baseline
        Exit 1 if this run is worse than that run folder or baseline file.
    budget
        Start no more trials once the run has spent this many US dollars.
    concurrency
        Trials in play at once, in all. By default, 8 for each worker.
    workers
        Processes that play trials, each with its own proxy. By default this one alone, or one for each CPU of a Ray
        cluster.
    engine
        Where the workers are: local, or ray for the cluster at RAY_ADDRESS.
    in_process
        Have a built-in script or model agent call its sessions directly, with no MCP or HTTP.
    retries
        Times to play a trial again after an error, such as a provider's outage.
    time_limit
        Seconds for one trial.
    call_limit
        Tool calls for one trial. By default 200, or 600 for a hard task.
    user
        A model to play the user, such as openai:MODEL. By default the user is scripted.
    judge
        A model to answer the tasks' rubrics, and to look for false claims.
    base_url
        The address of a compatible server for the first model named, and for other models of its provider.
    user_base_url
        The address for the user's model, if it differs.
    judge_base_url
        The address for the judge's model, if it differs.
    model_options
        A JSON object to add to each of the agent's requests, such as '{"temperature": 0}'.
    price
        MODEL=INPUT,OUTPUT[,CACHED[,WRITTEN]], in dollars a million tokens. Repeat for more.
    """

    trials: int = 20
    run: Path | None = None
    name: str | None = None
    system_prompt: Path | None = None
    tools_at: tuple[str, ...] = ()
    drain: float | None = None
    start_timeout: float = 15
    turn_limit: int = 50
    turn_timeout: float = 600
    seed: int = 0
    faults: float = 0.0
    fault_kind: tuple[str, ...] = ()
    persona: str | None = None
    sample: int | None = None
    stop_early: bool = False
    failed_in: Path | None = None
    baseline: Path | None = None
    budget: float | None = None
    concurrency: int | None = None
    workers: int | None = None
    engine: str = "local"
    in_process: bool = False
    retries: int = 2
    time_limit: float = 3600
    call_limit: int | None = None
    user: str | None = None
    judge: str | None = None
    base_url: str | None = None
    user_base_url: str | None = None
    judge_base_url: str | None = None
    model_options: str | None = None
    price: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """The options as Python code gives them: a path as text, one value for a list, an object for JSON."""
        options, known = dict(given), [field.name for field in fields(cls)]
        for name in sorted(options.keys() - known):
            raise InputError(unknown("option", name, known))
        for name in ("run", "baseline", "failed_in", "system_prompt"):
            if options.get(name) is not None:
                options[name] = Path(options[name])
        if isinstance(options.get("model_options"), dict):
            options["model_options"] = json.dumps(options["model_options"])
        for name in ("price", "fault_kind", "tools_at"):
            value = options.get(name, ())
            options[name] = (value,) if isinstance(value, str) else tuple(value)
        return cls(**options)

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and (not isinstance(value, int) or not low <= value <= high):
                raise InputError(f"{_flag(name)} is {value!r}. Give a whole number from {low} to {high:,}.")
        for name in ("budget", "time_limit", "drain", "start_timeout", "turn_timeout"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and 0 < value < math.inf):
                raise InputError(f"{_flag(name)} is {value!r}. Give a number above 0.")
        if self.name is not None and not (isinstance(self.name, str) and _LABEL.fullmatch(self.name)):
            raise InputError("--name must be one line of 1 to 80 characters.")
        if self.engine not in _ENGINES:
            raise InputError(unknown("engine", str(self.engine), _ENGINES))
        for name in ("failed_in", "baseline"):
            earlier = getattr(self, name)
            if earlier and self.run and earlier.resolve() == self.run.resolve():
                raise InputError(f"{_flag(name)} and --run both name {earlier}. Give the new run its own folder.")
        self.conditions()

    def at_once(self, workers: int = 1) -> int:
        """How many trials to keep in play on this many workers."""
        return self.concurrency or 8 * workers

    def conditions(self) -> dict[str, Any]:
        """The fields of a session's `Options` that make it harder."""
        return Conditions(faults=self.faults, fault_kind=self.fault_kind, persona=self.persona).options()

    def system_prompt_text(self) -> str | None:
        """What the file of --system-prompt holds. Raises InputError if it cannot be used."""
        if self.system_prompt is None:
            return None
        with reading(self.system_prompt):
            text = read_text(self.system_prompt, 2**20)
        if not text.strip():
            raise InputError(f"{self.system_prompt} is empty. Write the agent's prompt there.")
        return text

    def agent_options(self) -> Mapping[str, Any]:
        """The object in --model-options. Raises InputError if it cannot be used."""
        try:
            options = json.loads(self.model_options or "{}")
            json.dumps(options, allow_nan=False)
        except (ValueError, RecursionError) as error:
            raise InputError(f"--model-options is not JSON: {error}.") from error
        if not isinstance(options, dict):
            raise InputError("""--model-options must be a JSON object, such as '{"temperature": 0}'.""")
        for name in sorted(options.keys() & _OURS):
            raise InputError(f"--model-options cannot set {name!r}, which the agent's loop depends on.")
        return options


_RANGES = {
    "trials": (1, 1_000_000),
    "sample": (1, 1_000_000),
    "seed": (0, 2**63 - 1),
    "concurrency": (1, 5000),
    "workers": (1, 1000),
    "retries": (0, 100),
    "call_limit": (1, 1_000_000),
    "turn_limit": (1, 1_000_000),
}
_LABEL = re.compile(r"(?=.*\S)[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,80}")
_ENGINES = ("local", "ray")
_OURS = {"model", "messages", "input", "tools", "stream"}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
