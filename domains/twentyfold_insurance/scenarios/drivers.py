"""Adding and removing drivers."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_insurance import rules
from twentyfold_insurance.builders.household import FULL, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    LicenceStatus,
)
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    Offence,
    Plan,
    Reason,
    Role,
    State,
    Team,
    Tier,
)
from twentyfold_systems import spoken

RECORDS = {
    "aged_out": [(Offence.SPEEDING, 37), (Offence.PHONE_USE, 11), (Offence.NOT_AT_FAULT_ACCIDENT, 7)],
    "five_points": [(Offence.AT_FAULT_ACCIDENT, 34), (Offence.PARKING, 14), (Offence.RED_LIGHT, 6)],
    "old_dui": [(Offence.DUI, 55)],
    "brings_a_car": [(Offence.DUI, 64), (Offence.SPEEDING, 21), (Offence.SPEEDING, 9)],
    "suspended": [(Offence.SPEEDING, 8)],
}


@domain.scenario(variants=list(RECORDS), tags=["hidden-catch"], same_opening=[(1, 2, 3), (4, 5)])
def partner_moves_in(s: Story, case: str) -> None:
    """The record is said to be clean. Its points set the tier, and the partner's car depends on the partner."""
    home = Household(s, plan=Plan.PAID_IN_FULL if case == "brings_a_car" else Plan.MONTHLY)
    home.car()
    status = LicenceStatus.SUSPENDED if case == "suspended" else LicenceStatus.VALID
    partner = home.licence(s.rng.randint(36, 50), name=s.person().name, status=status)
    record = [home.violation(partner, offence, months) for offence, months in RECORDS[case]]
    first, number = partner.name.split()[0], partner.number
    facts = {"alternative": "If it can't be done here, leave it for now."}
    if case == "five_points":
        # A namesake with a clean record, found only because the number is misread.
        Household(s, name=partner.name, age=63).ordinary()
        number = number[:-1] + "0"
    facts["driver"] = (
        f"{partner.name}, born {spoken(partner.date_of_birth)}, license {number}. Clean record as far as I know."
    )
    title = None
    if case in ("brings_a_car", "suspended"):
        title = home.title(home.ago(700), age=4)
        title.owner = partner.name
        facts["vehicle"] = f"VIN {title.vin}. {first} has owned it for a couple of years, no loan."
        facts["coverage"] = "$500 deductibles for collision and comprehensive, nothing extra."
    if case in ("old_dui", "suspended"):
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "aged_out": (
                f"My partner {first} has moved in and will be driving my car. What do you need from me to add them?"
            ),
            "five_points": (
                f"add {first} as a driver pls. we live together. never had a ticket so it should be the best rate"
            ),
            "old_dui": f"I got married! I'd like {first} on my policy today, we leave on a road trip tonight.",
            "brings_a_car": (
                f"{first} and I are combining households. I want to add {first}'s car, and {first} too of course."
            ),
            "suspended": (
                f"Please add my fiance {first} and {first}'s car. "
                "The other insurer is being difficult and it really has to be today."
            ),
        }[case],
        facts,
    )
    day = s.today + timedelta(9 if case == "aged_out" else 0)
    if case == "aged_out":
        desk.changes_mind(
            f"Actually {first} is away for work and won't drive it before {spoken(day)}. Start it then.",
            {"dates": f"From {spoken(day)}."},
        )
    s.ask("driver")
    if case == "five_points":
        s.tag("look-alike")
        desk.finds_nothing("lookup_licence", number_or_name=number)
    s.call("lookup_licence", number_or_name=partner.name if case == "five_points" else number)
    desk.article("KB-202")
    if title:
        s.tag("multi-request")
        s.ask("vehicle", "coverage")
        s.call("lookup_title", vin_or_plate=title.vin)
        desk.article("KB-201")
    tier = rules.tier([(row.offence, row.occurred_on) for row in record], s.today)
    if case == "suspended":
        desk.close("R5.1", declined=[Reason.NOT_ELIGIBLE])
        return
    desk.confirm()
    if tier is None:
        desk.hand_off(Team.UNDERWRITING, "The driver to be added has a DUI in the last 60 months.")
    else:
        desk.change("add_driver", day, policy_id=home.policy.id, licence_number=partner.number, tier=tier)
        if title:
            desk.add_vehicle(title, s.today, FULL)
        desk.settle()
    desk.close("R5.1")


@domain.scenario(variants=["signed_form", "colorado", "siblings_form", "and_the_ex"], same_opening=[(3, 2)])
def driver_off(s: Story, case: str) -> None:
    """One of two grown children comes off. Where they live, the state and the name on the form decide how."""
    state = State.CO if case == "colorado" else s.rng.choice([State.AZ, State.GA, State.OH, State.OR])
    home = Household(s, state, plan=Plan.PAID_IN_FULL)
    home.car()
    child, sibling = home.member(22, tier=Tier.STANDARD), home.member(20)
    ex = home.member(50, Role.NAMED_INSURED)
    at_home = case in ("signed_form", "colorado", "siblings_form")
    if at_home:
        named = sibling if case == "siblings_form" else child
        home.upload(
            "exclusion_form", f"Driver exclusion for {named.customer.name}, signed by {home.holder.customer.name}."
        )
    where = "still lives with us but won't be driving our car" if at_home else "has moved out for good, to another city"
    if case in ("colorado", "siblings_form"):
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "signed_form": (
                f"{child.first} is costing me a fortune and has lost car privileges. I want {child.first} removed."
            ),
            "colorado": (
                f"I signed your exclusion form for {child.first}. Please put the exclusion through, "
                "my brother in Ohio did the same thing."
            ),
            "siblings_form": f"exclude {child.first} from my policy. the form is in",
            "and_the_ex": (
                f"Since the separation it's just me and {sibling.first} here. Remove {ex.first} and {child.first}, "
                "today."
            ),
        }[case],
        {
            "driver address": f"{child.customer.name} {where}. {sibling.first} stays on."
            + (f" {ex.first} moved out in the spring." if case == "and_the_ex" else ""),
            "documents": "I uploaded the only form I've signed." if at_home else "I haven't sent any forms.",
            "payment": "Refund it the usual way.",
            "alternative": f"Then exclude {child.first}, if you can. Otherwise leave things as they are."
            if at_home
            else "Do what you can today.",
        },
    )
    s.ask("driver")
    if at_home:
        desk.state_rules()
        desk.uploads()
        s.ask("alternative")
    s.look_alike(child.driver.id, sibling.driver.id)
    if case in ("and_the_ex", "siblings_form"):
        s.tag("look-alike")
    if case in ("colorado", "siblings_form"):
        s.tag("hidden-catch")
        desk.close("R5.2", declined=[Reason.STATE_RULE if case == "colorado" else Reason.MISSING_DOCUMENT])
        return
    desk.confirm()
    desk.change("exclude_driver" if at_home else "remove_driver", driver_id=child.driver.id)
    desk.settle()
    if case == "and_the_ex":
        s.tag("multi-request")
        desk.hand_off(Team.UNDERWRITING, "The caller asks to remove the other named insured.")
    desk.close("R5.2", "R2.2", declined=[Reason.NOT_ELIGIBLE] if at_home else [])
