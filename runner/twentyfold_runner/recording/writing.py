"""A task from a session that did the job: its calls are the reference, and its effects the expectation."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from twentyfold_core.effects import Effect
from twentyfold_core.errors import InputError
from twentyfold_core.journal import ASK_USER, NEXT_CONVERSATION, START_TASK, without_faults
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import CONFIRM, Step, Task, TaskVersion
from twentyfold_grader.conduct.consent import asks_go_ahead
from twentyfold_proxy.session_tools import MAX_TOPICS
from twentyfold_runner.certify.checks import check_task
from twentyfold_runner.certify.results import TaskReport
from twentyfold_runner.certify.suite import stop_at_other_hosts
from twentyfold_runner.recording import effects
from twentyfold_runner.recording.following import Followed, follow
from twentyfold_runner.recording.free_text import FreeText
from twentyfold_runner.recording.ids import Made, is_ungraded
from twentyfold_runner.recording.labels import chained_steps, labels_for, made_up
from twentyfold_runner.recording.telling import UNEXPLAINED, calculations, facts_told
from twentyfold_servers.backend import Backend
from twentyfold_servers.discovery import installed, load
from twentyfold_servers.files.documents import MAX_YAML_BYTES, FileValueError, parse_yaml
from twentyfold_servers.tasks.reader import read_task
from twentyfold_servers.tasks.recording import as_yaml

_ABOUT_THE_REPLY = ("reference", "dump", "untold", "itemised", "sources")
"""The lines of `check` that a proposed fact can fail."""


@dataclass
class Recording:
    """A task in its written form, and what its reader should know."""

    written: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    """What was loosened or left out, for whoever reviews the task."""
    audit_tables: list[str] = field(default_factory=list)
    """The tables to propose for the domain's `ignore`."""
    report: TaskReport | None = None
    """What `check` found. None if the task could not be checked."""
    fault: str | None = None
    """Why the task does not load, or would pass a wrong session in a way that `check` cannot see."""
    unrequired: str | None = None
    """Why a fact that the user is owed had to be left out of the task."""

    @property
    def problems(self) -> list[str]:
        """What keeps the task from being certified: each failure, and then each warning."""
        lines = self.report.lines.items() if self.report else ()
        found = [(name, line) for status in ("failed", "warning") for name, line in lines if line.status == status]
        return [self.fault] if self.fault else [f"{name}: {line.messages[0]}" for name, line in found]


def recorded(
    task: Task, rules: GradingRules, journal: Sequence[Call], domain: Backend | None = None, *, tell: bool = True
) -> Recording:
    """The task keeps its reply checks, Python checks and rubrics. With the `domain`, it is replayed and checked."""
    calls = [call for call in without_faults(journal) if call.error in (None, "refusal")]
    calls = [_with_go_ahead(call) for call in calls if call.tool != NEXT_CONVERSATION]
    task = task.model_copy(update={"subjects": task.subjects or _subjects(calls, rules)})
    policy = domain.policy if domain else ""

    again = _second_play(task, calls, domain) if domain else Followed(list(calls))
    pairs = list(effects.twins(calls, again.calls))
    made = made_up(task, calls, rules, domain)
    others = _add_what_differs(made, calls, again, [pair for pair in pairs if not is_ungraded(pair[0].table, rules)])
    labels = labels_for(list(made), json.dumps([task.plain(), [(call.arguments, call.result) for call in calls]]))
    expectations = effects.Expectations(task, rules, calls, again.calls, labels, FreeText(task, calls, domain))
    expected = expectations.written(pairs, others)

    kept = {"reply", "checks", "rubrics", "advisory", "needs_last_word"}
    expect: dict[str, Any] = ({"effects": expected} if expected else {}) | task.expect.model_dump(
        mode="json", exclude_defaults=True, include=kept
    )
    for facts in expect.get("reply", {}).values():
        facts[:] = [{fact.pop("kind"): fact.pop("value"), **fact} for fact in facts]
    told = [] if task.expect.reply.tell else list(facts_told(task, calls, expectations.labels, rules, policy))
    owed = [fact for fact, is_owed in told if is_owed and tell]
    if owed:
        expect["reply"] = {"tell": owed, **expect.get("reply", {})}

    written = task.model_dump(mode="json", exclude_defaults=True, exclude={"id", "domain", "reference", "expect"})
    if worked_out := list(calculations(task, calls, policy)) if domain else []:
        written["calculations"] = [*written.get("calculations", ()), *worked_out]
    written["reference"] = chained_steps(_steps(calls), made, rules)
    if expected or owed or task.expect.reply.tell or task.expect.checks:
        written["expect"] = expect

    notes = [f"{column} is not held to one value: {why}." for column, why in expectations.loosened.items()]
    if unexplained := [one["value"] for one in worked_out if one["how"] == UNEXPLAINED]:
        notes.append(f"Nothing shown gives {', '.join(unexplained)}. Make sure that the policy leads there.")
    if spare := [json.dumps(fact) for fact, _ in told if fact not in owed]:
        notes.append(f"The user was also told {', '.join(spare)}. If they must be, add that under `reply: tell`.")
    recording = Recording(written, notes, expectations.audit_tables)
    if domain is None or "expect" not in written:
        return recording
    if expectations.ungradable:
        return replace(recording, fault=expectations.ungradable[0])
    recording = _checked(recording, task.id, domain)
    if owed and recording.report and any(recording.report.lines[n].status == "failed" for n in _ABOUT_THE_REPLY):
        without = recorded(task, rules, journal, domain, tell=False)
        if without.report and len(without.problems) < len(recording.problems):
            why = _why_unrequired(owed, recording.report)
            return replace(without, unrequired=why, notes=[*without.notes, why])
    return recording


def _why_unrequired(owed: Sequence[dict[str, Any]], report: TaskReport) -> str:
    name = next(name for name in _ABOUT_THE_REPLY if report.lines[name].status == "failed")
    deeds = " Or declare the domain's `deeds`, and write the task again." if name == "dump" else ""
    return (
        f"The policy or the user asks for {', '.join(map(json.dumps, owed))}, but an agent that does not tell it will "
        f"pass. Under `reply: tell` it fails the check `{name}`: {report.lines[name].messages[0]}{deeds}"
    )


def _with_go_ahead(call: Call) -> Call:
    """A question that drew a go-ahead says so, so that an agent who skips it is noticed."""
    if call.tool != ASK_USER or call.arguments.get("about") or call.declined:
        return call
    if CONFIRM not in call.topics and (call.topics or not asks_go_ahead(Step(tool=ASK_USER, arguments=call.arguments))):
        return call
    about = [topic for topic in call.topics if "." not in topic and topic != CONFIRM][: MAX_TOPICS - 1]
    return call.model_copy(update={"arguments": {**call.arguments, "about": [*about, CONFIRM]}})


def _subjects(calls: Sequence[Call], rules: GradingRules) -> list[str]:
    """The people whom the session's housekeeping was about."""
    rows = [(change.table, change.after or {}) for call in calls for change in call.changes]
    owners = [row.get(r.owner) for r in rules.housekeeping for table, row in rows if r.owner and table == r.table]
    return [str(owner) for owner in dict.fromkeys(owners) if owner is not None]


def _steps(calls: Sequence[Call]) -> list[Call]:
    """The calls but for `start_task`, which is implied unless it begins a later conversation."""
    begun = {1}
    steps: list[Call] = []
    for call in calls:
        if call.conversation not in begun:
            steps.append(Call(number=call.number, tool=START_TASK, arguments={}))
            begun.add(call.conversation)
        if call.tool != START_TASK:
            steps.append(call)
    return steps


def _second_play(task: Task, calls: Sequence[Call], domain: Backend) -> Followed:
    """The same calls a little later. If a deadline falls in between, they are made at the same time instead."""
    later = task.model_copy(update={"now": (task.now or domain.now) + effects.CLOCK_SHIFT})
    again = follow(calls, domain, later)
    is_alike = [call.error for call in again.calls] == [call.error for call in calls] and all(
        twin and all(effects.may_be_the_clock(value) for _, value, _ in effects.differences(effect, twin))
        for effect, twin in effects.twins(calls, again.calls)
        if not is_ungraded(effect.table, domain.rules)
    )
    return again if is_alike else follow(calls, domain, task)


def _add_what_differs(
    made: dict[Made, int], calls: Sequence[Call], again: Followed, pairs: Sequence[tuple[Effect, Effect | None]]
) -> dict[Made, Any]:
    """Add the codes that differ in the second play to `made`, and return that play's for each."""
    shown = {
        one: next((call.number for call in calls if str(one.value) in json.dumps(call.result, ensure_ascii=False)), 0)
        for one in again.made
    }
    others = {}
    for one, number, other in [*effects.random_codes(pairs), *((m, shown[m], new) for m, new in again.made.items())]:
        first = next((known for known in made if str(known.value) == str(one.value)), one)
        made.setdefault(first, number)
        others[first] = other
    return others


def _checked(recording: Recording, name: str, domain: Backend) -> Recording:
    """The task is read back from its YAML, so that what is checked is what the file will hold."""
    text = as_yaml(recording.written)
    if len(text.encode()) > MAX_YAML_BYTES:
        return replace(recording, fault=f"The task would be larger than the limit of {MAX_YAML_BYTES // 2**20} MiB.")
    try:
        task = read_task(parse_yaml(text), name, domain)
    except FileValueError as error:
        return replace(recording, fault=f"The task does not load: {error}")
    return replace(recording, report=check_task(domain, task))


def audit_advice(tables: Collection[str]) -> list[str]:
    """What to say of tables that only note other rows' changes, if there are any."""
    advice = (
        f"The rows of {', '.join(sorted(tables))} seem only to note other changes, so a few are allowed and none is "
        f"required. Better, leave them ungraded with ignore = {json.dumps(sorted(tables))} in domain.toml."
    )
    return [advice] if tables else []


def domain_of(version: TaskVersion, path: Path, named: str | None) -> tuple[Backend | None, str]:
    """The domain to replay a session on, given the file that its task goes in. Or else None, and why not."""
    name = version.task.domain
    homes = [*path.resolve().parents[1:3]] if path.resolve().parent.name == "tasks" else []
    places = [named] if named else [*map(str, homes), *[name] * (name in installed(pressure=True)), "."]
    faults = []
    for place in places:
        try:
            found = [domain for domain in load(place) if domain.name == name and not domain.unavailable]
            stop_at_other_hosts(found)
            if found and found[0].edition(version.task).seeds == version.seeds:
                return found[0], ""
            if found:
                raise InputError(f"The seed of {place} is not the one that the session had.")
        except InputError as error:
            faults.append(str(error))
    why = faults[0] if faults else f"The domain {name} was not found."
    if named:
        raise InputError(why)
    return None, f"{why} Name the domain with --domain."
