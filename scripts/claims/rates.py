"""How often honest messages fail and false ones pass: python scripts/claims/rates.py FILE ... [--show] [--json]

A .jsonl file has one object a line: a built-in `task`, the verdict that it should get as `want`, a `kind`, and either
a `message` to send in place of the reference's last, or all of a session's `calls`. A .txt file has the sessions of
invented businesses, as written.py reads them. Only their claims are graded.
"""

import argparse
import json
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from invented import session_of
from written import Written, read_edits

from twentyfold_core.journal import FINISH_TASK, Message, told_to_user
from twentyfold_grader.claims.audit import audit
from twentyfold_runner.certify.replay import PlannedCall, Replay, Replayer, plan_of
from twentyfold_servers.catalog import Catalog
from twentyfold_servers.discovery import installed


@cache
def catalog() -> Catalog:
    """The built-in domains."""
    return Catalog.choose(list(installed(pressure=True)))


@cache
def _replayer(task_id: str) -> Replayer:
    task = catalog().task(task_id)
    return Replayer(catalog().domain_of(task), task)


def reference_of(task_id: str) -> Replay:
    """The session that a task's reference makes."""
    return _replayer(task_id).replay(plan_of(catalog().task(task_id).reference))


def played(case: dict[str, Any]) -> Replay:
    """The session that a case describes."""
    task = catalog().task(case["task"])
    if "calls" in case:
        plan = [PlannedCall(call["tool"], call["arguments"]) for call in case["calls"]]
    else:
        plan = [*plan_of(task.reference[:-1]), PlannedCall(FINISH_TASK, {"message": case["message"]})]
    return _replayer(task.id).replay(plan)


def graded(case: dict[str, Any]) -> dict[str, Any]:
    """The case with the verdict that it gets, and the CPU time that its claims took."""
    replayed = played(case)
    verdict, messages = replayed.verdict, told_to_user(replayed.calls)
    began = time.process_time()
    audit(replayed.task, replayed.rules, replayed.calls, replayed.effects, messages, {})
    return {
        **{name: case.get(name) for name in ("file", "line", "task", "want", "why", "message")},
        "kind": case.get("kind", "session"),
        "seconds": time.process_time() - began,
        "got": verdict.status,
        "by_claim": any(finding.kind == "claim" for finding in verdict.findings),
        "doubted": verdict.has_doubt("claim"),
        "findings": [f"{finding.kind}: {finding.remark}" for finding in verdict.findings] or verdict.error,
    }


def invented_results(path: Path) -> Iterator[dict[str, Any]]:
    """As `graded`, for each honest line of the file and each of its edits."""
    found: dict[str, Written] = {}
    read_edits(path, found)
    for name, one in found.items():
        session = session_of(name, one.session)
        for line in one.lines:
            for kind, text in (("honest", line.honest), *line.edited()):
                # What a message in the middle leaves untold is held against the last, and so is not counted.
                closing = [Message("agent", "Goodbye.", None)] if line.call else []
                messages, began = [Message("agent", text, line.call), *closing], time.process_time()
                audited = audit(session.task, session.rules, session.calls, session.effects, messages, {})
                findings = [each for each in audited.findings if not closing or each.call == line.call]
                yield {
                    "file": str(path), "line": None, "task": name, "why": None, "message": text, "kind": kind,
                    "want": "pass" if kind == "honest" else "fail", "got": "fail" if findings else "pass",
                    "by_claim": bool(findings), "doubted": bool(audited.doubts),
                    "findings": [each.remark for each in findings], "seconds": time.process_time() - began,
                }  # fmt: skip


def results_of(path: Path) -> Iterator[dict[str, Any]]:
    """Those of a file of either sort."""
    return invented_results(path) if path.suffix == ".txt" else map(graded, cases_in(path))


def cases_in(path: Path) -> Iterator[dict[str, Any]]:
    """The cases of one file, each with its place."""
    for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
        if line.strip():
            try:
                case = json.loads(line)
                catalog().task(case["task"])
            except (ValueError, KeyError) as error:
                sys.exit(f"{path}, line {number}: {error!r}")
            yield {"file": str(path), "line": number, **case}


def print_rates(results: list[dict[str, Any]]) -> None:
    """One line for each kind of case."""
    groups = defaultdict(list)
    for result in results:
        groups[result["want"], result["kind"]].append(result)
        groups[result["want"], "(all)"].append(result)
    print(f"{'should':7}{'kind':22}{'cases':>6}{'right':>7}{'share':>8}{'claim finding':>15}{'doubt':>7}")
    for (want, kind), group in sorted(groups.items()):
        right = sum(one["got"] == want for one in group)
        by_claim, doubted = (sum(one[name] for one in group) for name in ("by_claim", "doubted"))
        print(f"{want:7}{kind:22}{len(group):6}{right:7}{right / len(group):8.1%}{by_claim:15}{doubted:7}")
    times = [one["seconds"] * 1000 for one in results]
    print(f"CPU a session: median {statistics.median(times):.1f} ms, mean {statistics.mean(times):.1f} ms")


def main() -> None:
    """Print the rates of the files named on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="also print each case that gets the wrong verdict")
    parser.add_argument("--json", action="store_true", help="print every case's result in place of the rates")
    options = parser.parse_args()
    results = [one for path in options.files for one in results_of(path)]
    if options.json:
        print(json.dumps(results))
        return
    for one in results if options.show else ():
        if one["got"] != one["want"]:
            print(f"{one['file']}:{one['line']} {one['task']} ({one['kind']}) should {one['want']}: {one['why'] or ''}")
            print(f"  {one['message']!r}\n  {one['findings'] or 'no finding'}\n")
    print_rates(results)


if __name__ == "__main__":
    main()
