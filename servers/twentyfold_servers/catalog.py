"""The domains and tasks that a command works on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from twentyfold_core.errors import InputError, unknown
from twentyfold_core.task import Task
from twentyfold_servers.backend import Backend
from twentyfold_servers.discovery import installed, load


@dataclass(frozen=True)
class Catalog:
    """The chosen tasks, and the domains that serve them."""

    domains: dict[str, Backend]
    tasks: dict[str, Task]
    """The chosen tasks, in order."""
    sources: dict[str, str] = field(default_factory=dict)
    """The name or path that each domain was loaded from. One that was given as an object has none."""
    named: bool = False
    """The tasks were asked for by their ids."""
    known: frozenset[str] = frozenset()
    """The ids of all the tasks that there were to choose from."""

    @classmethod
    def choose(
        cls,
        domains: Sequence[str | Backend] = (),
        tasks: Sequence[str] = (),
        tags: Sequence[str] = (),
        *,
        to_play: bool = True,
    ) -> Self:
        """The named tasks (or all) that have one of the tags (if any), of the given domains (or all installed)."""
        served: dict[str, Backend] = {}
        sources: dict[str, str] = {}
        for where in _with_hard_domains(domains or _likely_homes(tasks, tags), tasks, tags):
            for domain in [where] if isinstance(where, Backend) else load(where):
                if to_play and domain.unavailable:
                    raise InputError(domain.unavailable)
                if served.setdefault(domain.name, domain) is not domain:
                    raise InputError(f"Two of the chosen domains are named {domain.name}.")
                if isinstance(where, str):
                    sources[domain.name] = where
        known: dict[str, Task] = {}
        for domain in served.values():
            for twice in sorted(known.keys() & domain.tasks.keys()):
                raise InputError(f"Both {known[twice].domain} and {domain.name} have a task {twice!r}.")
            known.update(domain.tasks)
        chosen = [task for name in tasks for task in _named(name, known)] or list(known.values())
        known_tags = {tag for task in known.values() for tag in task.tags}
        for tag in tags:
            if tag not in known_tags:
                raise InputError(unknown("tag", tag, known_tags))
        chosen = [task for task in chosen if not tags or set(tags) & set(task.tags)]
        if not chosen:
            raise InputError(f"No task of {', '.join(served)} was chosen. Check --domain, --task and --tag.")
        used = {task.domain for task in chosen}
        kept = {name: domain for name, domain in served.items() if name in used}
        return cls(kept, {task.id: task for task in chosen}, sources, named=bool(tasks), known=frozenset(known))

    def task(self, task_id: str) -> Task:
        """The chosen task with this id, or an error that suggests others."""
        return _find(task_id, self.tasks)

    def domain_of(self, task: Task) -> Backend:
        """The domain that serves a task."""
        return self.domains[task.domain]


def _find(task_id: str, tasks: dict[str, Task]) -> Task:
    if task_id not in tasks:
        raise InputError(unknown("task", task_id, tasks))
    return tasks[task_id]


def _named(name: str, tasks: dict[str, Task]) -> list[Task]:
    """The task with this id, or else all those of the scenario with this name."""
    of_scenario = [] if name in tasks else [task for task in tasks.values() if task.scenario == name]
    return of_scenario or [_find(name, tasks)]


def _with_hard_domains(
    domains: Sequence[str | Backend], tasks: Sequence[str], tags: Sequence[str]
) -> list[str | Backend]:
    """The hard tasks of `hr` are served by `hr-hard`, which comes with it when their tag or one's id is given."""
    by_tag = any(tag.partition("-")[0] == "hard" for tag in tags)
    names = [f"{where}-hard" for where in domains if isinstance(where, str)]
    wanted = [name for name in names if by_tag or any(task.startswith(f"{name}-") for task in tasks)]
    return [*domains, *(name for name in wanted if name not in domains and name in installed(pressure=True))]


def _likely_homes(tasks: Sequence[str], tags: Iterable[str]) -> list[str]:
    """Loading a domain takes time, and a task's id usually starts with its domain's name."""
    names = list(installed(pressure=bool(tasks) or any(tag.startswith("pressure") for tag in tags)))
    homes = [[name for name in names if task.startswith(f"{name}-")] for task in tasks]
    return [name for name in names if any(name in home for home in homes)] if homes and all(homes) else names
