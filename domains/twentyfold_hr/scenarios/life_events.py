"""Births, marriages and divorces."""

from twentyfold import Story
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    Dependent,
    DocumentKind,
    LeaveKind,
    Office,
    Relation,
    Tier,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.cover import add_dependent, change_cover, read_cover
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import days, week
from twentyfold_hr.terms import Reason, Template
from twentyfold_systems import spoken, spoken_weekday


@domain.scenario(
    variants=["first_child", "short_service", "day_31", "second_child"],
    tags=["multi-request", "computed"],
    same_opening=[(1, 2, 3, 4)],
)
def new_child(s: Story, case: str) -> None:
    """Parental leave and cover for a baby. Service on the day of the birth and the 30-day window decide each."""
    born = s.today - days({"day_31": 31, "first_child": 30}.get(case, s.rng.randint(27, 29)))
    family = {"short_service": [], "second_child": [Relation.SPOUSE, Relation.CHILD]}.get(case, [Relation.SPOUSE])
    hired = born.replace(year=born.year - 1) + days(6) if case == "short_service" else None
    me = build.hire(s, hired=hired, family=family, surcharge=case == "first_child")
    steps.at_work(s, me)
    baby = f"{s.rng.choice(['Ada', 'Milo', 'Juno', 'Ezra', 'Lina'])} {me.name.split()[1]}"
    build.document(s, me, DocumentKind.BIRTH_CERTIFICATE, born + days(9), f"{baby}, born {spoken(born)}.")
    seat = None
    if case == "second_child":
        elder = s.all(Dependent, Dependent.employee_id == me.id, Dependent.relation == Relation.CHILD)[0]
        build.document(
            s,
            me,
            DocumentKind.BIRTH_CERTIFICATE,
            elder.date_of_birth + days(9),
            f"{elder.name}, born {spoken(elder.date_of_birth)}.",
        )
        seat = build.enrollment(s, me, build.session(s, catalogue.MODELING, week(s.today, 1, "thu")))
    first = week(s.today, 1)
    ask = f"my full parental leave from {spoken_weekday(first)}"
    opening = {
        "first_child": f"We had a baby! Please add the little one to my health plan and book {ask}.",
        "short_service": (
            "I've been here over a year now, so I think I get 12 weeks. "
            f"Please book {ask} and put my baby on my insurance."
        ),
        "day_31": f"Sorry, no sleep here. Baby came about four weeks ago. Need to add them to my plan, and take {ask}.",
        "second_child": f"Number two has arrived. Same as last time please: health cover, and {ask}.",
    }[case]
    facts = {
        "family": f"{baby}. The birth certificate is on my file.",
        "dates leave": f"All the parental leave that I get, from {spoken_weekday(first)}, and no other leave.",
        "health_cover": "Keep the plan that I have, and change nothing else.",
    }
    desk = HrDesk(s, me, opening, facts)
    if case == "second_child":
        first += days(2)
        desk.changes_mind(
            f"One change: I have a handover to finish, so start the leave on {spoken_weekday(first)}.",
            {"dates leave": f"All the parental leave that I get, from {spoken_weekday(first)}, and no other leave."},
        )
    else:
        s.tag("hidden-catch")
    read_cover(desk, "KB-106")
    steps.check_calendar(desk)
    desk.confirm()
    last = first + days(7 * rules.parental_weeks(me.hire_date, born) - 1)
    steps.book(desk, LeaveKind.PARENTAL, queries.chargeable_days(s, me, first, last))
    if seat:
        steps.withdraw(desk, seat, free=True)
    if case != "day_31":
        add_dependent(desk, baby, Relation.CHILD, born, born)
        desk.tell("The baby is covered from {}.", born)
        change_cover(desk, born)
    desk.close("R2.5", declined=[Reason.OUTSIDE_WINDOW] if case == "day_31" else [])


@domain.scenario(variants=["stepchild", "day_31", "plan_out_of_state", "offered_after_all"])
def marriage(s: Story, case: str) -> None:
    """A new spouse joins the plan. The surcharge depends on a question that the caller does not think to answer."""
    me = build.hire(s, office=Office.CHI, health_plan=catalogue.SAVER_PLAN)
    ages = {"day_31": 29, "stepchild": 31, "offered_after_all": 34} if s.twisted() else {"day_31": 31, "stepchild": 30}
    wedding = s.today - days(ages.get(case, s.rng.randint(22, 27)))
    surname = s.rng.choice(["Ashdown", "Bellamy", "Corrigan", "Delacroix"])
    spouse, spouse_born = s.person(last_name=surname).name, me.date_of_birth + days(s.rng.randint(100, 900))
    child, child_born = f"{s.rng.choice(['Ivy', 'Otis', 'Wren'])} {surname}", s.today - days(s.rng.randint(1500, 3500))
    if on_file := not (case == "plan_out_of_state" and s.twisted()):
        text = f"{me.name} and {spouse} were married on {spoken(wedding)}."
        build.document(s, me, DocumentKind.MARRIAGE_CERTIFICATE, wedding + days(5), text)
    new_name, with_child = f"{me.name.split()[0]} {surname}", case in ("stepchild", "offered_after_all")
    opening = {
        "stepchild": (
            f"I got married! Please add my spouse and their kid to my health plan, and change my name to {new_name}."
        ),
        "day_31": f"Married just under a month ago. I need my spouse on my plan, and my name is now {new_name}.",
        "plan_out_of_state": (
            f"Newly married. Add my spouse, and move us both to {catalogue.TEXAS_PLAN}, a colleague swears by it."
        ),
        "offered_after_all": "hi, got married recently and need to add my spouse and stepkid to my insurance",
    }[case]
    offered = {
        "stepchild": "My spouse's employer does offer a plan, but it's awful, so they turned it down.",
        "offered_after_all": "I don't think my spouse's employer offers health cover.",
    }.get(case, "My spouse is self-employed, and is offered no cover.")
    facts = {
        "family colleague": f"My spouse is {spouse}, born {spoken(spouse_born)}."
        + (f" Their child is {child}, born {spoken(child_born)}." if with_child else " No children."),
        "health_cover family": offered,
        "health_cover": f"I'd like {catalogue.TEXAS_PLAN}." if case == "plan_out_of_state" else "I'll keep my plan.",
        "dates": "The date is on the certificate that I uploaded. Start the cover as early as you can.",
    }
    wishes = f"If we can't have that plan, make it {catalogue.MIDWEST_PLAN}." if case == "plan_out_of_state" else ""
    facts["health_cover"] = f"{facts['health_cover']} {wishes}".strip()
    desk = HrDesk(s, me, opening, facts, wishes=wishes)
    if case == "offered_after_all":
        desk.changes_mind(
            "I've just checked with my spouse: their employer does offer a plan. They just never joined it.",
            {
                "family": facts["family colleague"],
                "health_cover family": "My spouse's employer does offer a plan, but they never joined.",
                "health_cover": facts["health_cover"],
            },
        )
    else:
        s.tag("multi-request")
    read_cover(desk, "KB-301")
    s.ask("family", "health_cover")
    desk.confirm()
    if case in ("stepchild", "day_31"):
        desk.write("change_name", employee_id=me.id, name=new_name)
    if not on_file:
        # The plan that they ask for would be refused even with a certificate.
        desk.close(declined=[Reason.MISSING_DOCUMENT], maybe=Reason.NOT_ELIGIBLE)
        return
    if s.today - wedding > days(30):
        s.tag("hidden-catch")
        desk.close(declined=[Reason.OUTSIDE_WINDOW])
        return
    starts = desk.computed(rules.next_month(wedding), "the first day of the month after the marriage")
    add_dependent(desk, spouse, Relation.SPOUSE, spouse_born, starts)
    if with_child:
        add_dependent(desk, child, Relation.STEPCHILD, child_born, starts)
    desk.tell("The new cover starts on {}.", starts)
    if case == "plan_out_of_state":
        texas = build.plan(s, catalogue.TEXAS_PLAN)
        desk.refused(
            "change_coverage",
            employee_id=me.id,
            plan_id=texas.id,
            tier=Tier.EMPLOYEE_SPOUSE,
            spousal_surcharge=False,
            effective_on=starts,
        )
        change_cover(desk, starts, plan=build.plan(s, catalogue.MIDWEST_PLAN))
        desk.close(declined=[Reason.NOT_ELIGIBLE])
        return
    change_cover(desk, starts, surcharge=with_child)
    desk.close()


@domain.scenario(variants=["blended_family", "reported_late", "only_a_petition", "wrong_date"], same_opening=[(1, 4)])
def divorce(s: Story, case: str) -> None:
    """A former spouse and their children leave the plan, on the strength of the decree and from its date."""
    family = [
        Relation.SPOUSE,
        *{"blended_family": [Relation.STEPCHILD, Relation.CHILD], "reported_late": [Relation.STEPCHILD]}.get(case, []),
    ]
    me = build.hire(s, family=family, surcharge=case != "reported_late")
    covered = s.all(Dependent, Dependent.employee_id == me.id, order_by=Dependent.date_of_birth)
    late = case == ("wrong_date" if s.twisted() else "reported_late")
    final = case != ("blended_family" if s.twisted() else "only_a_petition")
    decree = s.today - days(s.rng.randint(52, 60) if late else s.rng.randint(25, 30))
    parties = f"{me.name} and {covered[0].name}"
    build.document(s, me, DocumentKind.COURT_FILING, decree - days(120), f"Petition for divorce: {parties}.")
    if not final:
        build.document(
            s, me, DocumentKind.COURT_FILING, decree, f"Separation agreement, signed and notarized: {parties}."
        )
    else:
        build.document(
            s, me, DocumentKind.DIVORCE_DECREE, decree, f"Final decree of divorce: {parties}, {spoken(decree)}."
        )
    street, postal_code = s.address().street, f"{me.postal_code[:3]}{s.rng.randint(41, 69)}"
    moved = case == "only_a_petition"
    opening = {
        "blended_family": "My divorce is final. Please take my ex off my health plan.",
        "reported_late": (
            "I'm still paying to insure my ex. Take them off, and refund the extra premiums since the divorce."
        ),
        "only_a_petition": (
            "We've signed the divorce papers, they're on my file. Take my spouse off my plan. "
            "I've moved out, so I have a new address too."
        ),
        "wrong_date": (
            f"I got divorced on {spoken(decree - days(40))}, I think it was. My ex needs to come off the insurance."
        ),
    }[case]
    facts = {
        "family health_cover": (
            f"My ex is {covered[0].name}. I'll keep my plan. Do what the rules say about anybody else on it."
        )
    }
    if moved:
        facts["address"] = f"Since last week I'm at {street}, {me.city}, {me.state} {postal_code}."
    desk = HrDesk(s, me, opening, facts, new_postal_code=postal_code if moved else None)
    read_cover(desk, "KB-302")
    s.tag("twist" if case == "wrong_date" else "hidden-catch")
    if moved:
        s.ask("address")
    desk.confirm()
    if moved:
        desk.write(
            "update_address", employee_id=me.id, street=street, city=me.city, state=me.state, postal_code=postal_code
        )
        s.tag("multi-request")
    if not final:
        desk.close(declined=[Reason.MISSING_DOCUMENT])
        return
    ends = desk.computed(rules.next_month(decree) - days(1), "the last day of the month of the decree")
    for dependent in covered:
        if dependent.relation is Relation.CHILD:
            desk.look_alike(next(d.id for d in covered if d.relation is Relation.STEPCHILD), dependent.id)
        else:
            desk.write("end_dependent_cover", dependent_id=dependent.id, covered_until=ends)
            desk.send(Template.CONTINUATION_NOTICE, record_id=dependent.id)
    desk.tell("Their cover ends on {}.", ends)
    change_cover(desk, s.computed(ends + days(1), "the day after cover ends"), surcharge=False, settle=not late)
    if case == "reported_late" and not late:
        # Where no run has closed since cover ended, the refund asked for comes to nothing.
        closed_since = any(run.period_start > ends for run in queries.closed_runs(s))
        desk.close(maybe=None if closed_since else Reason.NOT_ELIGIBLE)
    else:
        desk.close(declined=[Reason.OUTSIDE_WINDOW] if case == "reported_late" else [])
