"""The trial outcomes in a results file of tau-bench (a list, or a record a line) or tau2 (a file or a folder)."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from twentyfold_core.errors import InputError
from twentyfold_servers.importing.files import parsed, shaped, text_of
from twentyfold_tau.source import TaskId, TauTask

Reward = Annotated[float, Field(ge=0, le=1 + 1e-6, allow_inf_nan=False)]
_MAX_MEBIBYTES = 1024


class Outcome(BaseModel):
    """The reward of one trial of one task, or None if it was not scored."""

    task_id: TaskId
    trial: Annotated[int, Field(ge=0)] | None = None
    reward: Reward | None
    """None for a trial that was never scored."""


class _Scored(BaseModel):
    reward: Reward | None


class _Simulation(BaseModel):
    task_id: TaskId
    trial: Annotated[int, Field(ge=0)] | None = None
    termination_reason: str | None = None
    reward_info: _Scored | None

    @property
    def outcome(self) -> Outcome:
        scored = None if self.termination_reason == "infrastructure_error" else self.reward_info
        return Outcome(task_id=self.task_id, trial=self.trial, reward=scored.reward if scored else None)


class _Simulations(BaseModel):
    simulations: list[_Simulation]


class _Indexed(BaseModel):
    id: str


class _Index(BaseModel):
    """In the folder form, results.json lists the files in simulations/."""

    simulation_index: list[_Indexed] | None = None


@dataclass(frozen=True)
class Results:
    """What a results file holds: its outcomes, and any names of its domain, agent and user."""

    outcomes: list[Outcome]
    domain: str | None = None
    agent: str | None = None
    user: str | None = None
    solo: bool = False
    """The agent had the user's tools, and there was no user."""
    revisions: dict[str, str] = field(default_factory=dict)
    """By the id of each task that the file holds."""


def read_results(path: Path) -> Results:
    """Read a file of tau results, or tau2's folder of them."""
    if os.path.isdir(path):
        if not os.path.exists(path / "results.json"):
            raise InputError(f"{path} has no results.json. A folder of tau2's results holds that and simulations/.")
        path /= "results.json"
    text = text_of(path, _MAX_MEBIBYTES)
    if re.match(r"\s*\{[^\n]*\}[ \t]*\n\s*\S", text):
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        results = Results([shaped(parsed(line, path, at), Outcome, f"{path}, line {at}") for at, line in lines])
    else:
        results = _from_document(parsed(text, path) if text.strip() else [], path)
    if not results.outcomes:
        raise InputError(f"{path} holds no trials.")
    return results


def _from_document(document: Any, path: Path) -> Results:
    match document:
        case {"simulations": _} | {"info": _, "tasks": _}:
            solo = (_text_at(document, "info", "agent_info", "implementation") or "").startswith("llm_agent_solo")
            return Results(
                [simulation.outcome for simulation in _simulations(document, path)],
                domain=_text_at(document, "info", "environment_info", "domain_name"),
                agent=_text_at(document, "info", "agent_info", "llm"),
                user=None if solo else _text_at(document, "info", "user_info", "llm"),
                solo=solo,
                revisions=_revisions(document.get("tasks")),
            )
        case {"task_id": _}:
            return Results([shaped(document, Outcome, path)])
        case [] | [{"task_id": _}, *_]:
            return Results(shaped(document, list[Outcome], path), domain=_domain_by_policy(document))
    raise InputError(
        f"{path} is not a results file: tau2's has `simulations`, and tau-bench's is a list of records with task_id, "
        "trial and reward."
    )


def _simulations(document: dict[str, Any], path: Path) -> list[_Simulation]:
    """Those in the file, or else those in the folder beside it."""
    folder = path.with_name("simulations")
    if document.get("simulations") or ("simulations" in document and not folder.is_dir()):
        return shaped(document, _Simulations, path).simulations
    if not folder.is_dir():
        raise InputError(f"{path} holds no simulations, and the folder {folder} that would hold them is missing.")
    files = {file.stem: file for file in sorted(folder.glob("[!.]*.json"))}
    index = shaped(document, _Index, path).simulation_index
    # As tau2 does. A copy that lost its failures, or kept an older run's files, would give another score.
    for name in sorted({entry.id for entry in index} ^ files.keys()) if index is not None else ():
        problem = "does not list" if name in files else "lists the missing file"
        raise InputError(f"{path} {problem} {folder / name}.json.")
    return [shaped(parsed(text_of(file, _MAX_MEBIBYTES), file), _Simulation, file) for file in files.values()]


def _revisions(tasks: Any) -> dict[str, str]:
    revisions = {}
    for given in tasks if isinstance(tasks, list) else ():
        # The outcomes of a task in a shape that we do not know still count. `compare` says that it went by id alone.
        with suppress(ValidationError):
            task = TauTask.model_validate(given)
            revisions[task.id] = task.revision()
    return revisions


def _text_at(value: Any, *names: str) -> str | None:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, str) and value.isprintable() else None


def _domain_by_policy(records: list[Any]) -> str | None:
    """tau-bench does not name the domain, but a trajectory opens with its policy."""
    for record in records:
        match record:
            case {"traj": [{"content": str(policy)}, *_]} if title := re.match(r"\W*(retail|airline) ", policy, re.I):
                return title[1].lower()
    return None
