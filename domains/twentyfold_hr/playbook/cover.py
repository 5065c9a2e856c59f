"""Changing health cover, as every life event does."""

from datetime import date

from twentyfold_hr import queries, rules
from twentyfold_hr.models import (
    AdjustmentKind,
    Coverage,
    Dependent,
    Plan,
    Relation,
    Tier,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk


def read_cover(desk: HrDesk, article: str) -> None:
    """Read a life event's article, the caller's benefits and documents, and the plans (R4.1)."""
    desk.article(article)
    desk.read("list_documents", "get_benefits", "get_pay_records")
    desk.s.call("list_health_plans")
    desk.s.cite("R4.1")


def add_dependent(desk: HrDesk, name: str, relation: Relation, born: date, covered_from: date) -> None:
    """Add a dependent to the caller's cover."""
    desk.write(
        "add_dependent",
        employee_id=desk.me.id,
        name=name,
        relation=relation,
        date_of_birth=born,
        covered_from=covered_from,
    )


def change_cover(
    desk: HrDesk, effective: date, *, plan: Plan | None = None, surcharge: bool | None = None, settle: bool = True
) -> None:
    """R4.2 and R4.3: follow the dependents as they now stand, and settle the closed runs."""
    s, me = desk.s, desk.me
    cover = s.all(Coverage, Coverage.employee_id == me.id)[0]
    old = s.require(Plan, cover.plan_id)
    covered = s.all(Dependent, Dependent.employee_id == me.id, Dependent.covered_until.is_(None))
    plan, tier = plan or old, Tier(rules.tier([dependent.relation for dependent in covered]))
    surcharge = cover.spousal_surcharge if surcharge is None else surcharge
    s.cite("R4.2", "R4.3")
    if (plan, tier, surcharge) == (old, cover.tier, cover.spousal_surcharge):
        return
    rise = (
        plan.premium(tier) - old.premium(cover.tier) + rules.SPOUSAL_SURCHARGE * (surcharge - cover.spousal_surcharge)
    )
    desk.write(
        "change_coverage",
        employee_id=me.id,
        plan_id=plan.id,
        tier=tier,
        spousal_surcharge=surcharge,
        effective_on=effective,
    )
    runs = sum(run.period_start >= effective for run in queries.closed_runs(s))
    if settle and runs and rise:
        kind = AdjustmentKind.PREMIUM_CATCH_UP if rise > 0 else AdjustmentKind.PREMIUM_REFUND
        steps.adjust(desk, kind, abs(rise) * runs, f"a premium difference of {abs(rise)} in each of {runs} closed runs")
