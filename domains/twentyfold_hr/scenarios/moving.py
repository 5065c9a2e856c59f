"""Moving home."""

from datetime import date

from twentyfold import Story, cents
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    AdjustmentKind,
    Office,
    Relation,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.cover import change_cover, read_cover
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import days
from twentyfold_hr.terms import Reason
from twentyfold_systems import spoken


@domain.scenario(
    variants=["transfer", "advance_paid", "transfer_proposed", "across_the_state_line"],
    tags=["multi-request"],
    same_opening=[(1, 2, 3)],
)
def moving_home(s: Story, case: str) -> None:
    """A new address may force a change of plan, and earns an allowance only with an approved transfer."""
    regional = case != "advance_paid"
    me = build.hire(
        s,
        office=Office.CHI,
        family=[Relation.SPOUSE, Relation.CHILD],
        surcharge=case == "transfer",
        health_plan=catalogue.MIDWEST_PLAN if regional else catalogue.NATIONAL_PLAN,
    )
    build.dependent(s, me, Relation.STEPCHILD, until=date(catalogue.YEAR - 1, 12, 31))
    moved, local = s.today - days(s.rng.randint(22, 29)), case == "across_the_state_line"
    city, state, postal_code = ("Hammond", "IN", "46320") if local else ("Austin", "TX", f"787{s.rng.randint(41, 59)}")
    street, advance = s.address().street, cents(s.rng.randrange(900, 1600, 50) if case == "advance_paid" else 0)
    if not local:
        build.job_change(s, me, moved, "Transfer to the Austin office.", approved=case != "transfer_proposed")
        me.office = Office.CHI if case == "transfer_proposed" else Office.AUS
    if advance:
        build.adjustment(
            s, me, queries.closed_runs(s)[-3], AdjustmentKind.RELOCATION, advance, "Advance for the movers."
        )
    opening = {
        "transfer": "We've made it to Austin! Please update my address and put through the relocation allowance.",
        "advance_paid": "Moved to Texas for the firm. New address to give you, and I'd like my relocation money.",
        "transfer_proposed": (
            "I've moved to Austin ahead of my transfer. Update my address and pay the relocation allowance, please."
        ),
        "across_the_state_line": (
            "We moved to Indiana. "
            f"Change my address, and since it's a new state, switch me to {catalogue.NATIONAL_PLAN}."
        ),
    }[case]
    choice = (
        ""
        if local
        else f"If I have to change health plans, I'll take {catalogue.TEXAS_PLAN}. Otherwise I'll keep mine."
    )
    facts = {
        "address dates": f"We moved on {spoken(moved)}, to {street}, {city}, {state} {postal_code}.",
        "health_cover": choice or f"I'd like {catalogue.NATIONAL_PLAN}, if I'm allowed to change.",
    }
    desk = HrDesk(s, me, opening, facts, wishes=choice, new_postal_code=postal_code)
    read_cover(desk, "KB-303")
    s.ask("address", "health_cover")
    desk.confirm()
    desk.write("update_address", employee_id=me.id, street=street, city=city, state=state, postal_code=postal_code)
    if regional and not local:
        starts = desk.computed(rules.next_month(moved), "the first day of the month after the move")
        change_cover(desk, starts, plan=build.plan(s, catalogue.TEXAS_PLAN))
        desk.tell("The new plan starts on {}.", starts)
    s.tag("hidden-catch")
    if case in ("transfer", "advance_paid"):
        how = f"3000 and 450 for each of 2 covered dependents, less {advance} already paid"
        steps.adjust(desk, AdjustmentKind.RELOCATION, rules.relocation_allowance(2) - advance, how)
        desk.close()
    else:
        desk.close(declined=[Reason.NOT_ELIGIBLE])
