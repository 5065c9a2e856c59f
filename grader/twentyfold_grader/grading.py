"""From a task and a session's journal to a verdict. It takes values and returns a value."""

from collections.abc import Iterator, Sequence
from functools import partial

from twentyfold_core.effects import Effect, is_housekeeping, net_effects
from twentyfold_core.errors import GraderError
from twentyfold_core.journal import Message, has_finished, has_last_word, told_to_user, without_faults
from twentyfold_core.rules import GradingRules
from twentyfold_core.saved import as_played
from twentyfold_core.session import Call, Session
from twentyfold_core.stops import cut_off, excuse
from twentyfold_core.task import Task
from twentyfold_core.verdict import Finding, Verdict
from twentyfold_grader.checks import Evidence, check_findings
from twentyfold_grader.claims.audit import audit
from twentyfold_grader.conduct.review import review
from twentyfold_grader.endings import Reading, is_within_reach, read
from twentyfold_grader.matching import Matching
from twentyfold_grader.requests import RequestSearch
from twentyfold_grader.scores import score_findings
from twentyfold_grader.shares import share_done
from twentyfold_grader.signatures import signature
from twentyfold_grader.user_doubts import doubts_about_user

VERSION = 6
"""Raised whenever the same session and task could get another verdict."""
MAX_FINDINGS = 200


def grade(task: Task, rules: GradingRules, calls: Sequence[Call], session: Session | None = None) -> Verdict:
    """Never raises: a grader that cannot decide gives an `error`."""
    if task.expect.draft:
        draft = f"{task.id} is a draft: it has no `expect`. Write one, or keep this session's with `twentyfold record`."
        return Verdict(status="error", error=draft, grader=VERSION)
    try:
        return _grade(task, rules, calls, session)
    except Exception as error:
        cause = str(error) if isinstance(error, GraderError) else f"{type(error).__name__}: {error}"
        return Verdict(status="error", error=f"The grader failed. {cause}", grader=VERSION)


def _grade(task: Task, rules: GradingRules, calls: Sequence[Call], session: Session | None) -> Verdict:
    task = as_played(task, calls)
    conduct = review(task, rules, calls, session)
    dropped = next((call for call in calls if call.dropped), None)
    if dropped:
        # What the agent did after we had failed it proves nothing, either way.
        before = calls[: calls.index(dropped)]
        had_breached = any(finding.call and finding.call < dropped.number for finding in conduct.findings)
        effects = net_effects((call.number, call.changes) for call in before)
        if not had_breached and not _is_lost(task, rules, before, effects):
            return Verdict(status="error", error=dropped.dropped, replied=bool(told_to_user(calls)), grader=VERSION)
    effects = net_effects((call.number, call.changes) for call in calls)
    messages = told_to_user(calls, session)
    best = _nearest(task, rules, effects, messages)
    answers = session.rubrics if session else {}
    judged = [question for question in task.expect.rubrics if question in answers]
    lapses = ["failed_rubric"] if task.expect.advisory and not all(answers[q] for q in judged) else []
    judged = [] if task.expect.advisory else judged
    reply = best.reply + [Finding(kind="reply", note=f"The judge said no: {q}") for q in judged if not answers[q]]
    out_of_order = [finding for finding in conduct.findings if finding.kind == "conduct"]
    reply += [finding for finding in conduct.findings if finding.kind == "disclosure"]
    claims = audit(task, rules, calls, effects, messages, answers)
    reply += claims.findings
    state = score_findings(task.expect.score, calls, best.state) if task.expect.score else list(best.state)
    finished = has_finished(calls)

    tool_failed = any(call.error == "bug" for call in calls)
    fault = (session and excuse(session)) or ("A tool failed." if tool_failed else None)
    # An error is retried, so a session that had already failed for certain must stay a failure.
    # A tool can fail after its reply, and then the agent finishes without knowing that its work was left undone.
    is_certain = conduct.findings or (finished and not tool_failed and (state or reply))
    if fault and not is_certain and not _is_lost(task, rules, calls, effects):
        return Verdict(status="error", error=fault, replied=bool(messages), grader=VERSION)

    # What a program printed before it was cut off may be only its log, so that is no last word.
    ending = session and not fault and cut_off(session)
    if ending and task.expect.needs_last_word and not has_last_word(calls):
        reply.append(Finding(kind="reply", note=f"{ending}, and the user was left with no last word."))

    if task.expect.checks:
        evidence = Evidence(effects, without_faults(calls), [message.text for message in messages])
        try:
            state += check_findings(task.expect.checks, rules, evidence)
        except GraderError:
            # A check that trips over a row which the agent never wrote does not excuse the agent.
            if not state and not reply and not out_of_order:
                raise

    failed = bool(state or reply or out_of_order)
    harmful = any(finding.kind != "missing" for finding in state)
    wrote = any(not is_housekeeping(effect, rules, task.subjects) for effect in effects)
    finished = finished or (session is not None and session.stop == "agent_exit" and bool(session.output))
    return Verdict(
        status="fail" if failed else "pass",
        state="fail" if state else "pass",
        reply="fail" if reply else "pass" if best.checks_reply or judged or rules.deeds else "not_checked",
        replied=bool(messages),
        signature=signature(task, calls, wrote=wrote, harmful=harmful) if failed else None,
        harmful=harmful,
        silent=failed and finished and all(call.error is None for call in calls),
        share=share_done(best, task, rules, messages, len(state + reply + out_of_order)) if failed else 1.0,
        findings=_listed(state, [*out_of_order, *reply], calls),
        conduct=conduct.lapses + lapses,
        doubts=[*claims.doubts, *conduct.doubts, *(doubts_about_user(task, calls) if failed else ())],
        claimed_success=claims.claimed_success,
        not_judged=[question for question in task.expect.rubrics if question not in answers],
        grader=VERSION,
    )


def _whole_endings(task: Task, rules: GradingRules, effects: list[Effect]) -> Iterator[Matching]:
    """Those that need no search among the alternatives of requests."""
    expect = task.expect
    for ending in expect.alternatives if expect.requests else [expect.common, *expect.alternatives]:
        yield Matching({"": ending}, effects, rules, task.subjects)


def _nearest(task: Task, rules: GradingRules, effects: list[Effect], messages: list[Message]) -> Reading:
    readings = [RequestSearch(task, rules, effects).nearest(messages)] if task.expect.requests else []
    for matching in _whole_endings(task, rules, effects):
        readings.append(read(matching, messages))
        if readings[-1].passes:
            break
    return min(readings, key=lambda reading: (len(reading.state), len(reading.reply)))


def _is_lost(task: Task, rules: GradingRules, calls: Sequence[Call], effects: list[Effect]) -> bool:
    """Whether no ending could still be reached. What a call committed counts, even if its server then died."""
    if task.expect.score:
        # Only the back end knows which rows its score depends on.
        return False
    reachable = partial(is_within_reach, calls=calls)
    search = RequestSearch(task, rules, effects)
    return not search.find(search.options, reachable) and not any(map(reachable, _whole_endings(task, rules, effects)))


def _listed(state: list[Finding], reply: list[Finding], calls: Sequence[Call]) -> list[Finding]:
    """What was written wrongly comes first, in the order it was written, each with its tool's name."""
    ordered = sorted(state, key=lambda finding: (finding.call is None, finding.call or 0))
    if len(ordered) > MAX_FINDINGS:
        more = Finding(kind=ordered[MAX_FINDINGS].kind, note=f"And {len(ordered) - MAX_FINDINGS:,} more findings.")
        ordered = [*ordered[:MAX_FINDINGS], more]
    tools = {call.number: call.tool for call in calls} if ordered or reply else {}
    return [f if f.call is None else f.model_copy(update={"tool": tools[f.call]}) for f in (*ordered, *reply)]
