"""Folding one policy into another."""

from dataclasses import replace

from twentyfold import Story
from twentyfold_insurance import catalogue, queries, rules
from twentyfold_insurance.builders.household import FULL, Household
from twentyfold_insurance.catalogue import LENIENT_LENDER, LESSOR, STRICT_LENDER
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import Licence
from twentyfold_insurance.playbook.cancelling import cancel
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import Deductible, Liability, Offence, Plan, State, Team, Tier

RECORDS = {
    "lease": [(Offence.SPEEDING, 36), (Offence.PHONE_USE, 5), (Offence.NOT_AT_FAULT_ACCIDENT, 9)],
    "refinanced": [(Offence.SPEEDING, 30), (Offence.PARKING, 12), (Offence.AT_FAULT_ACCIDENT, 1)],
    "eight_points": [(Offence.SPEEDING, 35), (Offence.PHONE_USE, 20), (Offence.RECKLESS_DRIVING, 4)],
}


@domain.scenario(variants=list(RECORDS), tags=["deep", "hidden-catch"], same_opening=[(1, 2, 3)])
def two_policies_into_one(s: Story, case: str) -> None:
    """The closing policy's tier and lender are out of date, and the registry decides what moving them takes."""
    lease = case == "lease"
    home = Household(s, State.OH, liability=Liability.L50, plan=Plan.MONTHLY if lease else Plan.PAID_IN_FULL)
    own = home.car(model=catalogue.ELECTRIC_MODEL)
    other = Household(
        s, State.OH, days_in=73, holder=home.holder.customer, plan=Plan.PAID_IN_FULL if lease else Plan.MONTHLY
    )
    other.policy.street, other.policy.zip_code = home.policy.street, home.policy.zip_code
    child = other.member(27)
    name = child.customer.name
    [licence] = s.all(Licence, Licence.number == child.customer.licence_number)
    child.driver.tier = Tier.STANDARD
    record = [other.violation(licence, offence, months) for offence, months in RECORDS[case]]
    financed = other.car(Cover(Deductible.D1000, Deductible.D250), age=2, lender=LESSOR if lease else LENIENT_LENDER)
    childs = other.car(replace(FULL, rental=True, roadside=True))
    childs.title.owner = name
    if case == "refinanced":
        financed.title.lender_id = other.lender(STRICT_LENDER).id
        home.card.declines = True
    other.bill(unpaid=int(case == "refinanced"))
    desk = InsuranceDesk(
        s,
        home,
        {
            "lease": "Why do I have two policies with you? Please put everything on one.",
            "refinanced": (
                f"cancel my second policy and move {child.first} and both its cars onto my main one. one bill pls"
            ),
            "eight_points": (
                f"I'd like my two policies combined today. Cancel the one with {child.first} on it first, "
                "so I'm not paying twice."
            ),
        }[case],
        {
            "policy": f"Keep {home.policy.id}, the one with the {own.name}, and close {other.policy.id}.",
            "vehicle": f"The {financed.name} and the {childs.name} both move over. You have the VINs.",
            "driver": f"{name} lives with me and moves over too. The license number is {licence.number}.",
            "coverage": "The same on each car as it has now.",
            "reason": "I only want one policy.",
            "alternative": "If something has to be different, keep it as close as you can. Otherwise pass it on.",
        },
    )
    desk.article("KB-403")
    s.call("get_policy", policy_id=other.policy.id)
    s.ask("driver", "reason")
    s.call("lookup_licence", number_or_name=licence.number)
    desk.article("KB-202")
    for car in (financed, childs):
        s.call("lookup_title", vin_or_plate=car.title.vin)
    s.call("get_lender", lender_id=financed.title.lender_id)
    desk.confirm()
    tier = rules.tier([(row.offence, row.occurred_on) for row in record], s.today)
    if tier is None:
        desk.hand_off(Team.UNDERWRITING, "A driver on the closing policy has 8 points.")
        desk.close("R8.3", "R5.1")
        return
    s.tag("multi-request")
    desk.change("add_driver", policy_id=home.policy.id, licence_number=licence.number, tier=tier)
    cover = queries.cover_of(financed.vehicle)
    if lease:
        desk.set_limits(Liability.L100)
    desk.add_vehicle(financed.title, s.today, cover if lease else replace(cover, collision=Deductible.D500))
    desk.add_vehicle(childs.title, s.today, queries.cover_of(childs.vehicle))
    desk.settle()
    desk.home = other
    cancel(desk, s.today, [financed, childs], fee_lifted=True)
    desk.close("R8.3", "R8.2", "R4.3", "R5.1", "R10.2")
