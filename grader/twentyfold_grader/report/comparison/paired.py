"""The second answer of a comparison: would it be worse on other tasks like these? For more runs, a leaderboard."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import zip_longest
from typing import Any

from twentyfold_core.errors import InputError
from twentyfold_grader import statistics
from twentyfold_grader.readable import first_few, plural
from twentyfold_grader.report.comparison.sides import Side
from twentyfold_grader.report.scores import Scores, headline_k, score, task_pass_hat
from twentyfold_grader.report.summary import Versions
from twentyfold_grader.report.tables import UNKNOWN, ReportTable, percent, with_interval
from twentyfold_grader.report.trials import Run, TaskTrials, unreviewed_note
from twentyfold_grader.statistics import Difference

OTHER_TASKS = "On other tasks like these"
_WORDS = {"better": "better", "worse": "worse", "cannot_tell": "cannot tell"}
_LISTED = 10


@dataclass(frozen=True)
class Paired:
    """One run against another at one k, over the tasks that have a score in both."""

    tasks: int
    first: float | None
    second: float | None
    difference: Difference

    def plain(self) -> dict[str, Any]:
        """The comparison as JSON."""
        found = asdict(self.difference)
        return {"tasks": self.tasks, "a": self.first, "b": self.second, "difference": found.pop("value"), **found}


@dataclass(frozen=True)
class Entry:
    """One run in a comparison, scored on the shared tasks."""

    run: Run
    tasks: list[TaskTrials]
    """The shared tasks, in the same order in every entry."""
    versions: Versions
    scores: Scores

    @property
    def agent(self) -> str:
        """The agent's name, as it is shown."""
        return (self.versions.name or self.versions.agent or "outside agent") + (
            " (scripted)" if self.versions.scripted else ""
        )

    def curves(self, k: int) -> list[float | None]:
        """Each shared task's pass^k, or None where it has too few trials."""
        return [task_pass_hat(self.run, task, k)[-1].value for task in self.tasks]

    def against(self, base: "Entry", k: int) -> Paired:
        """This run's pass^k less that of `base`, task by task."""
        pairs = [
            (first, second, task.scenario)
            for first, second, task in zip(base.curves(k), self.curves(k), self.tasks, strict=True)
            if first is not None and second is not None
        ]
        if not pairs:
            return Paired(0, None, None, Difference())
        found = statistics.difference([(second - first, scenario) for first, second, scenario in pairs])
        return Paired(len(pairs), sum(p[0] for p in pairs) / len(pairs), sum(p[1] for p in pairs) / len(pairs), found)


@dataclass(frozen=True)
class Comparison:
    """Two or more runs, scored on the tasks that all of them share."""

    entries: list[Entry]
    k: int
    other_versions: list[str]
    """Left out, since their versions differ."""
    unshared: list[str]
    """Left out, since some run has no score for them."""
    notes: list[str]

    @property
    def ranked(self) -> list[Entry]:
        """The runs, best first: by pass@1, and then by pass^k."""
        return sorted(
            self.entries, key=lambda e: (-(e.scores.pass_at_1.value or 0), -(e.scores.hat(self.k).value or 0))
        )

    def moved(self) -> list[tuple[TaskTrials, TaskTrials, float]]:
        """Each task whose pass@1 differs between two runs, largest move first."""
        first, second = self.entries
        rows = zip(first.tasks, second.tasks, first.curves(1), second.curves(1), strict=True)
        found = [(one, other, (after or 0) - (before or 0)) for one, other, before, after in rows if before != after]
        return sorted(found, key=lambda move: (-abs(move[2]), move[2], move[0].id))

    def plain(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        leader = self.ranked[0]
        found: dict[str, Any] = {
            "k": self.k,
            "tasks": len(leader.tasks),
            "left_out": {"other_version": self.other_versions, "unshared": self.unshared},
            "notes": self.notes,
            "leaderboard": [
                {
                    "run": entry.run.name,
                    "versions": asdict(entry.versions),
                    "scores": entry.scores.plain(),
                    "against_leader": None if entry is leader else entry.against(leader, 1).plain(),
                }
                for entry in self.ranked
            ],
        }
        if len(self.entries) == 2:
            first, second = self.entries
            mean = second.against(first, 1)
            found |= {
                "a": first.run.name,
                "b": second.run.name,
                "conclusion": mean.difference.conclusion,
                "pass_at_1": mean.plain(),
                "pass_hat": second.against(first, self.k).plain(),
                "moved": [
                    {"task": a.id, "difference": by, "a": counts(a), "b": counts(b)} for a, b, by in self.moved()
                ],
            }
        return found

    def title(self) -> str:
        """The conclusion, in one line."""
        tasks = plural(len(self.entries[0].tasks), "task")
        if len(self.entries) > 2:
            return f"{len(self.entries)} runs on {tasks}"
        first, second = self.entries
        mean, worst = (second.against(first, k).difference.conclusion for k in (1, self.k))
        if mean == "cannot_tell":
            words = f"Cannot tell with this many tasks ({len(first.tasks):,}) whether B is better or worse on pass@1"
        else:
            words = f"B is {mean} than A on pass@1, over {tasks}"
        return words + ("." if worst in (mean, "cannot_tell") else f", but it is {worst} on pass^{self.k}.")

    def tables(self) -> Iterator[ReportTable]:
        """The tables to print: a paired comparison of two runs, or a leaderboard of more."""
        if len(self.entries) > 2:
            made = [self._leaderboard()]
        else:
            made = [self.runs_table(), self.difference_table(), self._moved_table()]
        return (table for table in (*made, self.left_out_table()) if table.rows)

    def runs_table(self) -> ReportTable:
        """Which run is A and which B."""
        runs = [
            [name, entry.run.name, entry.agent, *_trials(score(entry.run, entry.run.tasks, 1, {}))]
            for name, entry in zip("AB", self.entries, strict=True)
        ]
        caption = "These counts include the tasks that are left out." if self.unshared or self.other_versions else ""
        return ReportTable("Runs", ["", "run", "agent", "graded", "errored", "harmful"], runs, "lllrrr", caption)

    def difference_table(self) -> ReportTable:
        """The paired differences in pass@1 and pass^k."""
        first, second = self.entries
        rows = []
        for k in sorted({1, self.k}):
            pair = second.against(first, k)
            scores = [f"{pair.tasks:,}", percent(pair.first), percent(pair.second)]
            rows.append([f"pass^{k}" if k > 1 else "pass@1", *scores, *_judged(pair.difference)])
        columns = ["", "tasks", "A", "B", "B - A", "95% interval", "B is"]
        return ReportTable(f"{OTHER_TASKS}: paired difference, in points", columns, rows, "lrrrrrl")

    def left_out_table(self) -> ReportTable:
        """The tasks whose versions differ."""
        return ReportTable("Left out, since their versions differ", ["task"], [[t] for t in self.other_versions], "l")

    def _moved_table(self) -> ReportTable:
        moved = self.moved()
        up = sum(by > 0 for _, _, by in moved)
        caption = f"{up:,} up, {len(moved) - up:,} down. One task can move by chance alone."
        caption += f" {len(moved) - _LISTED:,} more with --json." if len(moved) > _LISTED else ""
        rows = [
            [a.id, f"{len(a.passes)}/{a.graded}", f"{len(b.passes)}/{b.graded}", f"{by * 100:+.0f}"]
            for a, b, by in moved[:_LISTED]
        ]
        return ReportTable("Tasks that moved, by chance or not", ["task", "A", "B", "points"], rows, "lrrr", caption)

    def _leaderboard(self) -> ReportTable:
        leader, rows = self.ranked[0], []
        for rank, entry in enumerate(self.ranked, 1):
            points, interval, words = _judged(entry.against(leader, 1).difference)
            scores = [with_interval(entry.scores.hat(k)) for k in sorted({1, self.k})]
            against = "" if entry is leader else f"{words}\n{points} ({interval})"
            rows.append([str(rank), f"{entry.run.name}\n{entry.agent}", *_trials(entry.scores), *scores, against])
        always = [f"pass^{self.k}"] if self.k > 1 else []
        columns = ["", "run", "graded", "errored", "harmful", "pass@1", *always, "against the leader"]
        caption = (
            "Ranked by pass@1. The last column says only whether a run would differ on other tasks like these. "
            "To see whether it is worse on these tasks, compare the two runs alone. "
            "Each interval is for one pair, with no allowance for making several comparisons."
        )
        if not always:
            single = first_few([entry.run.name for entry in self.entries if headline_k(entry.run) == 1])
            caption += f" There is no pass^k: k is 1, since half or more of the tasks have a single trial in {single}."
        return ReportTable("Leaderboard", columns, rows, f"rlrrrr{'r' * len(always)}l", caption)


def compare_sides(sides: Sequence[Side]) -> Comparison:
    """Pair the runs' tasks. Raises InputError if they share no graded task."""
    runs = [side.run for side in sides]
    scored = [{t.id: t for t in run.tasks if task_pass_hat(run, t, 1)[0].value is not None} for run in runs]
    common = [task for task in scored[0] if all(task in tasks for tasks in scored)]
    other_versions = [task for task in common if versions_differ([tasks[task] for tasks in scored])]
    shared = sorted(set(common) - set(other_versions))
    if not shared:
        if other_versions:
            users = {trial.session.options.user_version for run in runs for _, trial in run.trials()}
            advice = (
                "Bring them up to date with `twentyfold grade --regrade`, adding `--domain FOLDER` for a domain that "
                "is not installed, or run them again."
            )
            if any(_revisions_differ([tasks[task] for tasks in scored]) for task in other_versions):
                advice = "They come from different revisions of the suite that they were imported from."
            elif len(users) > 1:
                advice = (
                    "The runs were also played by different versions of the scripted user, which no regrade can mend. "
                    "Run the older one again."
                )
            raise InputError(
                f"Every task that the runs share differs in version: {first_few(other_versions)}. {advice}"
            )
        raise InputError(f"No task has a graded trial in each of {', '.join(run.name for run in runs)}.")
    unshared = sorted({task.id for run in runs for task in run.tasks} - set(common))
    k = min(headline_k(run) for run in runs)
    entries = []
    for side, tasks in zip(sides, scored, strict=True):
        kept = [tasks[task] for task in shared]
        entries.append(Entry(side.run, kept, side.versions, score(side.run, kept, k, {})))
    return Comparison(entries, k, other_versions, unshared, list(_notes(entries, unshared, other_versions)))


def versions_differ(sides: Sequence[TaskTrials]) -> bool:
    """An imported result has no version of ours, but it may say which revision of its own suite's task it is."""
    if _revisions_differ(sides):
        return True
    versions = {(side.imported, version) for side in sides for version in side.versions}
    for known in filter(None, (side.task_version for side in sides)):
        versions = {(imported, known.respelt(version)) for imported, version in versions}
    return len(versions) > len({imported for imported, _ in versions})


def _revisions_differ(sides: Sequence[TaskTrials]) -> bool:
    return any(len(set(part) - {""}) > 1 for part in _revision_parts(sides))


def _revision_parts(sides: Sequence[TaskTrials]) -> list[tuple[str, ...]]:
    """Each part of a task's revision, as every run has it. It is empty where a run does not know it."""
    return list(zip_longest(*((side.source_hash or "").split(".") for side in sides), fillvalue=""))


def _pairing_notes(entries: Sequence[Entry]) -> Iterator[str]:
    """Which imported tasks may differ unseen."""
    by_id: list[str] = []
    in_part: list[str] = []
    for sides in zip(*(entry.tasks for entry in entries), strict=True):
        known = [all(part) for part in _revision_parts(sides)]
        if any(side.imported for side in sides) and not all(known):
            (in_part if any(known) else by_id).append(sides[0].id)
    if by_id:
        yield (
            f"Imported results are paired by task id alone in {plural(len(by_id), 'task')} ({first_few(by_id)}): "
            "nothing shows that the tasks or the grading match."
        )
    if in_part:
        yield (
            f"Imported results give only part of {plural(len(in_part), 'task')} ({first_few(in_part)}): "
            "that part matches, and the rest may not."
        )


def _notes(entries: Sequence[Entry], unshared: Sequence[str], other_versions: Sequence[str]) -> Iterator[str]:
    yield from unreviewed_note(task for entry in entries for task in entry.tasks)
    if other_versions:
        count = plural(len(other_versions), "task")
        yield f"Left out, since their versions differ: {count} ({first_few(other_versions)})."
    if unshared:
        yield f"Left out, with no score in some run: {plural(len(unshared), 'task')} ({first_few(unshared)})."
    for entry in entries:
        if entry.scores.missing:
            yield f"{entry.run.name} is partial: it lacks {plural(entry.scores.missing, 'trial')} of these tasks."
        if entry.scores.errors:
            yield f"{entry.run.name} has {plural(entry.scores.errors, 'errored trial')} of these tasks, not counted."
        if errors := sum(task.errors for task in entry.run.tasks) - entry.scores.errors:
            yield f"{entry.run.name} has {plural(errors, 'errored trial')} of the tasks that are left out."
        if entry.run.failed_in:
            yield f"{entry.run.name} played only tasks that were chosen because they failed in {entry.run.failed_in}."
        if entry.run.stop_early:
            yield f"{entry.run.name} stopped tasks early, so its pass@1 is from first trials."
    yield from _pairing_notes(entries)
    if len({tuple(entry.versions.conditions) for entry in entries}) > 1:
        each = (f"{entry.run.name}: {', '.join(entry.versions.conditions) or 'calm'}" for entry in entries)
        yield f"The conditions differ ({'; '.join(each)})."
    for role in ("user", "judge"):
        if len(players := {str(getattr(entry.versions, role)) for entry in entries}) > 1:
            yield f"The {role} differs between the runs ({', '.join(sorted(players))}), which moves scores too."
    if len({version for entry in entries for version in entry.versions.user_versions}) > 1:
        yield "The runs were played by different versions of the scripted user, which moves scores too."
    if len({version for entry in entries for version in entry.versions.grader}) > 1:
        yield (
            "The verdicts come from different versions of the grader. Run `twentyfold grade --regrade` on each run, "
            "and save any baseline file again."
        )


def counts(task: TaskTrials) -> dict[str, int]:
    """A task's passed and graded trials, as JSON."""
    return {"passed": len(task.passes), "graded": task.graded}


def _trials(scores: Scores) -> list[str]:
    failures = scores.failures
    harmful = f"{failures.harmful:,}" if failures.harmful + failures.harmless == failures.count else UNKNOWN
    return [f"{scores.graded:,}/{scores.planned:,}", f"{scores.errors:,}", harmful]


def _judged(found: Difference) -> list[str]:
    if found.interval:
        interval = f"{found.interval[0] * 100:+.1f} to {found.interval[1] * 100:+.1f}"
    else:
        interval = UNKNOWN if found.sign_test is None else f"none; sign test p = {found.sign_test:.2g}"
    return [UNKNOWN if found.value is None else f"{found.value * 100:+.1f}", interval, _WORDS[found.conclusion]]
