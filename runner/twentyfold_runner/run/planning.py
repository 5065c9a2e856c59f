"""Choosing a run's tasks, and making sure that one run never mixes two experiments."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import zip_longest
from random import Random
from typing import Any

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError
from twentyfold_core.plan import Plan
from twentyfold_core.redaction import redacted
from twentyfold_core.session import Limits
from twentyfold_core.store import Store
from twentyfold_core.task import Task, TaskVersion
from twentyfold_grader.readable import first_few
from twentyfold_grader.report.comparison.answers import read_side
from twentyfold_grader.report.comparison.gates import check_baseline
from twentyfold_proxy.user import scripted
from twentyfold_runner.options import RunOptions
from twentyfold_runner.run.retesting import only_failed
from twentyfold_runner.trial.participants import Participants
from twentyfold_runner.trial.user import VERSION
from twentyfold_servers.catalog import Catalog

_MAX_TRIALS = 2_000_000


def narrowed(catalog: Catalog, participants: Participants, options: RunOptions, note: Callable[[str], None]) -> Catalog:
    """The tasks to play. Raises InputError if the participants cannot play them."""
    if options.failed_in:
        catalog = only_failed(catalog, options.failed_in, note)
    tasks = [task for task in catalog.tasks.values() if not task.expect.draft]
    if drafts := [task.id for task in catalog.tasks.values() if task.expect.draft]:
        listed = first_few(drafts)
        why = "A draft has no `expect`, so it cannot be graded. Write one, or `serve` the task and `record` a session."
        if catalog.named or not tasks:
            raise InputError(f"Cannot run {listed}. {why}")
        note(f"Leaving out {listed}. {why}")
    if (playable := participants.agent.tasks(catalog.known)) is not None:
        tasks = [task for task in tasks if task.id in playable]
        if not tasks:
            name, example = participants.name, min(playable)
            raise InputError(f"{name} holds none of the chosen tasks; it has {example!r}. Check --domain.")
    if options.sample is not None:
        tasks = sample(tasks, options.sample, options.seed)
    if len(tasks) * options.trials > _MAX_TRIALS:
        raise InputError(f"One command plays at most {_MAX_TRIALS:,} trials. Lower --trials, or choose fewer tasks.")
    prose = [task.id for task in tasks if task.user.instructions and not (task.user.facts or task.user.moves)]
    if prose and participants.user is None and not participants.agent.scripted:
        raise InputError(
            f"The user of {prose[0]} is written as prose, so only a model can play them. Pass --user openai:MODEL."
        )
    if options.baseline:
        versions = {task.id: catalog.domain_of(task).edition(task) for task in tasks}
        check_baseline(read_side(options.baseline), versions)
    domains = {task.domain: catalog.domain_of(task) for task in tasks}
    chosen = Catalog(domains, {task.id: task for task in tasks}, catalog.sources)
    participants.agent.check_tasks(chosen)
    return chosen


def sample(tasks: list[Task], count: int, seed: int) -> list[Task]:
    """A task of every scenario before a second of any, the domains in turn. A larger sample holds a smaller one."""
    shuffled = sorted(tasks, key=lambda task: Random(f"sample {seed} {task.id}").random())
    rounds = zip_longest(*_grouped(shuffled, lambda task: f"{task.domain}/{task.scenario or task.id}"))
    order = [
        task
        for one_each in rounds
        for across in zip_longest(*_grouped(filter(None, one_each), lambda task: task.domain))
        for task in filter(None, across)
    ]
    chosen = {task.id for task in order[:count]}
    return [task for task in tasks if task.id in chosen]


def _grouped(tasks: Iterable[Task], key: Callable[[Task], str]) -> list[list[Task]]:
    groups = defaultdict(list)
    for task in tasks:
        groups[key(task)].append(task)
    return list(groups.values())


def settle_plan(store: Store, catalog: Catalog, participants: Participants, options: RunOptions) -> bool:
    """Write the run's plan, or widen the one that it has. Raises InputError if this is another experiment.

    Returns whether a mended command has taken over a run that holds no results.
    """
    versions = {task.id: catalog.domain_of(task).edition(task) for task in catalog.tasks.values()}
    plan = Plan(
        agent=participants.name,
        name=options.name,
        scripted=participants.agent.scripted,
        user=participants.models["user"].spec if participants.user else "scripted",
        judge=options.judge,
        user_version=scripted.VERSION,
        trials=options.trials,
        seed=options.seed,
        stop_early=options.stop_early,
        failed_in=options.failed_in.resolve().name if options.failed_in else None,
        tasks={task_id: digest(version.plain()) for task_id, version in versions.items()},
        settings=_settings(participants, options),
    )
    earlier = store.plan()
    if earlier is None and store.has_session():
        raise InputError(f"{store.folder} holds sessions that `run` did not play. Choose another --run.")
    # A run that a wrong key or model stopped holds no results, so the corrected command may take it over.
    statuses = store.status_counts()
    if earlier is not None and statuses.total() > statuses["error"]:
        _check_same_setup(store, earlier, plan, judged=statuses["pass"] + statuses["fail"] > 0)
        for task_id in versions.keys() & earlier.tasks.keys():
            _check_same_task(store, store.task_version(earlier.tasks[task_id]), versions[task_id])
        wider = {"trials": max(earlier.trials, plan.trials), "tasks": {**earlier.tasks, **plan.tasks}}
        plan = plan.model_copy(update={**wider, "name": plan.name or earlier.name})
    with store.transaction():
        for version in versions.values():
            domain = catalog.domain_of(version.task)
            store.keep(version, domain.rules, domain.seed_files(), domain.handbook)
        store.set_plan(plan)
    return earlier is not None and statuses.total() == statuses["error"] and _setup(earlier) != _setup(plan)


def _settings(participants: Participants, options: RunOptions) -> dict[str, Any]:
    settings = {
        "time_limit": options.time_limit,
        "call_limit": options.call_limit or Limits().calls,
        **({"turn_limit": options.turn_limit} if participants.agent.chat else {}),
        **options.conditions(),
        **participants.agent.settings(),
        **{f"{role}_address": model.address for role, model in participants.models.items()},
        **({"user_version": VERSION} if participants.user else {}),
    }
    safe: dict[str, Any] = json.loads(redacted(json.dumps(settings)))
    return safe


def _setup(plan: Plan) -> dict[str, Any]:
    return {**plan.model_dump(include={"agent", "user", "judge", "seed", "stop_early", "failed_in"}), **plan.settings}


def _check_same_setup(store: Store, earlier: Plan, plan: Plan, *, judged: bool) -> None:
    if earlier.user_version != plan.user_version:
        raise InputError(
            f"{store.folder} was run with version {earlier.user_version} of the scripted user, which is now at version "
            f"{plan.user_version}, and a run cannot mix them. Its results can still be read. Choose another --run."
        )
    was, now = _setup(earlier), _setup(plan)
    # Sessions wait for a judge that was misnamed, so until one has a verdict the name may be corrected.
    for name in {**was, **now}:
        if was.get(name) != now.get(name) and (judged or not name.startswith("judge")):
            raise InputError(
                f"{store.folder} was run with the {name.replace('_', ' ')} {was.get(name)!r}, not {now.get(name)!r}, "
                "and a run cannot mix them. Repeat the first command to resume it, or choose another --run."
            )


def _check_same_task(store: Store, earlier: TaskVersion, now: TaskVersion) -> None:
    task_id = now.task.id
    changed = f"{task_id} has changed since {store.folder} began (version {earlier.version}, now {now.version})"
    if not now.shows_the_same_as(earlier):
        raise InputError(f"{changed}, and a run cannot mix versions. Choose another --run.")
    if earlier.expected != now.expected and any(v.expected != now.expected for v in store.versions_in_use(task_id)):
        raise InputError(f"{changed}. Only what is expected differs, so run `twentyfold grade --regrade` first.")
