"""`import chats`: a task for each conversation of a log, written beside the domain's own."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError, unknown
from twentyfold_core.journal import is_talk
from twentyfold_core.session import Call
from twentyfold_core.task import UNREVIEWED, Task, User
from twentyfold_runner.certify.suite import in_processes, stop_at_other_hosts
from twentyfold_runner.recording.following import follow
from twentyfold_runner.recording.ids import does_business
from twentyfold_runner.recording.user import user_and_journal
from twentyfold_runner.recording.writing import Recording, recorded
from twentyfold_servers.backend import Backend
from twentyfold_servers.discovery import installed, load
from twentyfold_servers.importing.chats import BadLogError, LoggedChat, Said
from twentyfold_servers.importing.logs import read_log
from twentyfold_servers.tasks.recording import as_yaml, comments

UNCERTIFIED = "uncertified"
"""The folder under tasks/, which no command reads, for the tasks that fail `check`."""
_HEAD = f"From a log: it shows what the agent did, not what was right. Once you agree, remove the tag `{UNREVIEWED}`."


@dataclass
class Imported:
    """What became of each line of a log. A place is such as `line 7`."""

    folder: Path
    groups: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The ids of the tasks that were written and pass `check`, by scenario."""
    warned: list[tuple[str, str]] = field(default_factory=list)
    """Those of them that `check` warns of, or that lack a fact that the user is owed, with the warning."""
    uncertified: list[tuple[str, str]] = field(default_factory=list)
    """The id of each task that fails `check`, and why."""
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """The place of each conversation that gave no task, and why."""
    repeats: list[tuple[str, str]] = field(default_factory=list)
    """The place of each conversation that does just what an earlier one did, and that one's task."""
    existing: list[str] = field(default_factory=list)
    audit_tables: set[str] = field(default_factory=set)


def import_chats(
    file: Path, where: str, jobs: int | None = None, progress: Callable[[int, int], None] = lambda done, total: None
) -> Imported:
    """Replay, write and check each conversation. No file that exists is changed."""
    log = read_log(file)
    if not log.chats and not log.faults:
        raise InputError(f"{file} holds no conversation.")
    domain = _only_domain(where)
    stop_at_other_hosts([domain])
    imported = Imported(domain.tasks_folder, unreadable=log.faults)
    firsts: dict[str, str] = {}
    results = in_processes(partial(_task_of, domain, file.name), partial(_in_worker, where, file.name), log.chats, jobs)
    for done, (chat, result) in enumerate(zip(log.chats, results, strict=True), 1):
        progress(done, len(log.chats))
        if isinstance(result, str):
            imported.left_out.append((chat.place, result))
            continue
        name, work, recording = result
        if work in firsts:
            imported.repeats.append((chat.place, firsts[work]))
            continue
        fails = recording.report is None or recording.report.status == "failed"
        if not fails:
            firsts[work] = name
        imported.audit_tables.update(recording.audit_tables)
        if (imported.folder / f"{name}.yaml").exists():
            imported.existing.append(name)
        elif fails:
            _write(recording, imported.folder / UNCERTIFIED / f"{name}.yaml")
            imported.uncertified.append((name, recording.problems[0]))
        else:
            _write(recording, imported.folder / f"{name}.yaml")
            imported.groups[recording.written["scenario"]].append(name)
            imported.warned += [(name, why) for why in [*recording.problems, recording.unrequired][:1] if why]
    return imported


def _only_domain(where: str) -> Backend:
    if where in installed(pressure=True):
        raise InputError(
            f"--domain must be a folder of yours, since the tasks are written there. For {where}, make one whose "
            f'domain.toml says extends = "{where}".'
        )
    domain, *others = load(where)
    if others or domain.unavailable:
        raise InputError(domain.unavailable or f"{where} holds several domains. Name the one that the log is from.")
    return domain


_loaded = cache(_only_domain)


def _in_worker(where: str, file: str, chat: LoggedChat) -> tuple[str, str, Recording] | str:
    return _task_of(_loaded(where), file, chat)


def _task_of(domain: Backend, file: str, chat: LoggedChat) -> tuple[str, str, Recording] | str:
    """The task's id, a hash of its work, and the task. Or else the reason why there is none."""
    try:
        entries = [_under_its_name(entry, domain) for entry in chat.entries]
        if not any(isinstance(entry, Call) for entry in entries):
            return "the agent calls no tool, so there is nothing to replay."
        task = Task(id="chat", domain=domain.name, user=User(), now=chat.began)
        followed = follow(entries, domain, task)
        if followed.mismatch:
            return f"it does not match the seed: {followed.mismatch}"
        user, journal = user_and_journal(followed.entries, domain)
    except BadLogError as error:
        return str(error)
    scenario = _scenario(journal, domain)
    logged = [(one.speaker, one.text) if isinstance(one, Said) else (one.tool, one.arguments) for one in entries]
    name = f"{scenario[:60].partition('+')[0]}-{digest(logged)[:8]}"
    about = {"id": name, "scenario": scenario, "source": f"{file}, {chat.place}", "tags": [UNREVIEWED], "user": user}
    recording = recorded(task.model_copy(update=about), domain.rules, journal, domain)
    if recording.report and recording.report.lines["clock"].status == "warning":
        # The server reads the wall clock, so the log's time would only mislead the agent.
        recording = recorded(task.model_copy(update={**about, "now": None}), domain.rules, journal, domain)
    if "expect" not in recording.written:
        return "it changes nothing, and tells no one figure that the user asked for. An idle agent would pass it."
    return name, digest(scenario, recording.written["expect"]), recording


def _under_its_name(entry: Said | Call, domain: Backend) -> Said | Call:
    """Clients put a server's name before its tools', as in `mcp__billing__refund` or `billing.refund`.

    Before a single _ or -, only a server's own name counts: `preview_refund` is another tool than `refund`.
    """
    if isinstance(entry, Said) or entry.tool in domain.tools:
        return entry
    servers = "|".join(map(re.escape, [domain.name, *domain.rules.databases]))
    prefix = rf"(?:.*(?:__|[.:/])|(?:mcp[_-])?(?i:{servers})[_-])"
    names = [name for name in domain.tools if re.fullmatch(prefix + re.escape(name), entry.tool)]
    if not names:
        raise BadLogError(unknown("tool", entry.tool, domain.tools))
    return entry.model_copy(update={"tool": max(names, key=len)})


def _scenario(journal: Sequence[Call], domain: Backend) -> str:
    """Conversations are of one kind if they write with the same tools, in any order, and meet the same refusals."""
    rules, work = domain.rules, [call for call in journal if not is_talk(call)]
    done = {call.tool for call in work if does_business(call, rules)}
    refused = {call.tool for call in work if call.error == "refusal" and not domain.tools[call.tool].read_only}
    names = [*sorted(done), *sorted(f"{tool}-refused" for tool in refused - done - {*rules.verified_by})]
    names = names or sorted({call.tool for call in work if call.wrote}) or [f"ask-{work[-1].tool}"]
    return "+".join(re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-") or "tool" for name in names)


def _write(recording: Recording, path: Path) -> None:
    """A file that exists is kept, since it may have been edited."""
    if path.exists():
        return
    text = comments([_HEAD]) + as_yaml(recording.written) + comments([*recording.notes, *recording.problems])
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
