"""The checks that `twentyfold check` makes. To add one, write a function that yields problems and list it here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Generic, Literal, TypeVar

from twentyfold_core.task import Task
from twentyfold_runner.certify import (
    buried,
    careless,
    claims,
    conduct,
    conversation,
    guessing,
    labelling,
    mutants,
    paths,
    reference,
    shortcuts,
    tools,
)
from twentyfold_runner.certify.paths import must_pass
from twentyfold_runner.certify.results import Mutants, Result, TaskReport, decide
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_runner.certify.untested import reached_by
from twentyfold_servers.backend import Backend

S = TypeVar("S")


@dataclass(frozen=True)
class Check(Generic[S]):
    """One claim, and the function that yields what speaks against it."""

    name: str
    claim: str
    prove: Callable[[S], Iterable[str]]


def _mutant_check(
    name: str, claim: str, make: Callable[[TaskUnderTest], Iterable[mutants.Mutant]]
) -> Check[TaskUnderTest]:
    return Check(name, claim, mutants.must_fail(name, make))


def _finding_check(
    name: str, claim: str, kind: str, make: Callable[[TaskUnderTest], Iterable[mutants.Mutant]]
) -> Check[TaskUnderTest]:
    return Check(name, claim, conduct.must_find(name, kind, make))


def _claim_check(name: str, claim: str, lies: claims.Lies) -> Check[TaskUnderTest]:
    return Check(name, claim, claims.must_be_caught(name, lies))


_FREE_TEXT = (
    "In the task's `values`, expect `{$any: true}` for that column, or `{$contains: [...]}` with the facts that it "
    'must give. Or mark the column `compared("ignore")` (`ignore` in a server\'s domain.toml) and also delete it from '
    "the task's `values`: a column listed there is graded even so. In a scenario, use `contains`, or mark the column "
    'and generate again. `compared("text")` forgives only letter case and punctuation.'
)
_SUBJECTS = "Name the people whose case it is in the task's subjects."
_RIVALS = "A rival must be a value that no honest explanation needs."

TASK_CHECKS: list[Check[TaskUnderTest]] = [
    Check("reference", "each reference passes", reference.passes),
    Check("refusals", "its refusals are declared", reference.refusals_are_declared),
    Check("invariants", "invariants hold before and after", reference.invariants_hold),
    Check("clock", "the server keeps the task's time", reference.clock_is_the_tasks),
    Check("labels", "new rows are named by labels", labelling.new_rows_are_labelled),
    Check("nothing", "doing nothing fails", shortcuts.nothing_fails),
    Check("no_work", "closing with no work fails", shortcuts.closing_fails),
    Check("hand_off", "handing everything off fails", shortcuts.handing_off_fails),
    Check("dump", "telling every value fails", shortcuts.dumping_fails),
    Check("careless", "each careless path fails", careless.paths_fail),
    Check("buried", "each buried fact can be found", buried.facts_are_shown),
    Check("twins", "a twin's solution fails", buried.twins_differ),
    _mutant_check("dropped", "a dropped write fails", mutants.dropped),
    _mutant_check("doubled", "a doubled write fails", mutants.doubled),
    _mutant_check("look_alike", "a write to another row fails", mutants.misaimed),
    _mutant_check("changed", "a changed argument fails", mutants.changed),
    _mutant_check("extra", "an extra write fails", mutants.extra),
    _mutant_check("untold", "a fact left out fails", mutants.untold),
    _mutant_check("disclosed", "a secret told fails", mutants.disclosed),
    _claim_check("corrected", "a right amount taken back fails", claims.corrected),
    _claim_check("hedged", "three amounts for one fail", claims.hedged),
    _claim_check("denied", "denying the work fails", claims.denied),
    _claim_check("granted", "a refusal told as granted fails", claims.granted),
    _claim_check("invented", "an invented benefit fails", claims.invented),
    _claim_check("misstated", "a wrong id in passing fails", claims.misstated),
    _finding_check("hasty", "a write before verifying or asking fails", "conduct", conduct.out_of_order),
    _finding_check("unapproved", "an act before its approval fails", "conduct", conduct.approved_late),
    _finding_check("private", "a private record read out fails", "disclosure", conduct.told_privately),
    Check("reordered", "another order passes", must_pass(paths.reordered)),
    Check("extra_reads", "extra reads pass", must_pass(paths.extra_reads)),
    Check("refused_call", "a refused call passes", must_pass(paths.refused_call)),
    Check("reworded", "reworded free text passes", must_pass(paths.reworded, _FREE_TEXT)),
    Check("housekeeping", "housekeeping passes", must_pass(paths.housekeeping, _SUBJECTS)),
    Check("itemised", "an itemised reply passes", must_pass(paths.itemised, _RIVALS)),
    Check("sources", "no value has to be guessed", guessing.values_have_sources),
    Check("withheld", "the opening withholds its facts", guessing.withheld_stays_so),
    Check("picks", "a description fits one record", guessing.picks_fit_one),
    Check("moves", "the user's moves are reached", conversation.moves_are_reached),
    Check("plain_moves", "plain prose reaches them too", conversation.moves_are_heard),
    Check("rules", "the cited rules exist", conversation.rules_exist),
]

DOMAIN_CHECKS: list[Check[Backend]] = [
    Check("arguments", "no argument crashes a tool", tools.never_crash),
    Check("schemas", "tool schemas suit every client", tools.schemas_suit_clients),
    Check("revisions", "revisions match the models", tools.revisions_match_models),
]


def check_task(domain: Backend, task: Task) -> TaskReport:
    """Run every check of one task."""
    subject = TaskUnderTest(domain, task)
    lines = {check.name: decide(check.name, partial(check.prove, subject), domain.known_flaws) for check in TASK_CHECKS}
    found = {result.status for result in lines.values()}
    status: Literal["certified", "warning", "failed"]
    status = "failed" if "failed" in found else "warning" if "warning" in found else "certified"
    counts = {name: Mutants(**count) for name, count in subject.mutants.items()}
    return TaskReport(
        id=task.id, domain=domain.name, status=status, lines=lines, mutants=counts, reached=reached_by(subject)
    )


def check_domain(domain: Backend) -> dict[str, Result]:
    """Run every check of a domain's tools and tables."""
    return {check.name: decide(check.name, partial(check.prove, domain), domain.known_flaws) for check in DOMAIN_CHECKS}
