"""Deductibles, limits and optional coverage."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_insurance import catalogue
from twentyfold_insurance.builders.household import LIABILITY_ONLY, Household
from twentyfold_insurance.catalogue import LENIENT_LENDER, STRICT_LENDER
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    Brand,
)
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import (
    Deductible,
    Liability,
    Plan,
    Reason,
)
from twentyfold_systems import spoken


@domain.scenario(
    variants=["lender_allows_1000", "lender_allows_500", "lien_is_stale", "next_week"],
    tags=["computed", "multi-request"],
    same_opening=[(4, 1, 2, 3)],
)
def raise_deductibles(s: Story, case: str) -> None:
    """Both cars should go to $2000 deductibles, but one has a lien that the caller does not mention."""
    home = Household(s, plan=Plan.PAID_IN_FULL if case in ("lender_allows_1000", "next_week") else Plan.MONTHLY)
    owned = home.car()
    financed = home.car(age=2, lender=STRICT_LENDER if case == "lender_allows_500" else LENIENT_LENDER)
    assert financed.lien
    if case == "lien_is_stale":
        financed.title.lender_id = None
    if case == "lender_allows_500":
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "lender_allows_1000": (
                "I never claim, so why am I paying for low deductibles? Put all of them up to $2000 on both cars."
            ),
            "lender_allows_500": "2000 deductibles across the board please, both cars. it's my risk to take",
            "lien_is_stale": (
                "Looking to trim the bill. Could you raise collision and comprehensive to $2000 on our two cars?"
            ),
            "next_week": "Raise the deductibles on both vehicles to $2000.",
        }[case],
        {
            "coverage vehicle": "$2000 for collision and comprehensive, on both cars.",
            "alternative": "If one can't go that high, put it as high as it's allowed to go.",
            "payment": "Refund it the usual way.",
        },
    )
    day = s.today + timedelta(8 if case == "next_week" else 0)
    if case == "next_week":
        desk.changes_mind(
            (
                f"Actually we're driving to my sister's first. Start it on {spoken(day)}, and only change collision. "
                "Leave comprehensive alone on both."
            ),
            {"coverage vehicle": "$2000 for collision only, on both cars.", "dates": f"From {spoken(day)}."},
        )
    s.call("get_lender", lender_id=financed.lien.lender_id)
    s.call("lookup_title", vin_or_plate=financed.title.vin)
    desk.uploads()
    s.ask("alternative")
    desk.confirm()
    names = ["collision"] if case == "next_week" else ["collision", "comprehensive"]
    desk.change("set_coverage", day, vehicle_id=owned.id, **dict.fromkeys(names, Deductible.D2000))
    if case == "lien_is_stale":
        desk.write("release_lien", lien_id=financed.lien.id)
        desk.change("set_coverage", day, vehicle_id=financed.id, **dict.fromkeys(names, Deductible.D2000))
    elif case != "lender_allows_500":
        desk.change("set_coverage", day, vehicle_id=financed.id, **dict.fromkeys(names, Deductible.D1000))
        desk.write("notify_lender", lien_id=financed.lien.id, kind="evidence")
    desk.settle()
    s.tag("hidden-catch")
    desk.close("R4.3", "R4.4", "R10.2", declined=[] if case == "lien_is_stale" else [Reason.LENDER_REQUIREMENT])


@domain.scenario(
    variants=["restricted", "lifted", "lifted_but_rebuilt", "underwriting_note"],
    tags=["multi-request", "hidden-catch"],
    same_opening=[(3, 1, 2, 4)],
)
def before_the_storm(s: Story, case: str) -> None:
    """More coverage on two cars and a higher limit, around a binding restriction."""
    ending = catalogue.LIFTED_ZIP if case.startswith("lifted") else catalogue.RESTRICTED_ZIP
    home = Household(
        s, liability=Liability.L50, zip_ending=ending, plan=Plan.PAID_IN_FULL if case == "lifted" else Plan.MONTHLY
    )
    bare, main = home.car(LIABILITY_ONLY, age=8), home.car(Cover(Deductible.D1000, Deductible.D1000))
    if case == "lifted_but_rebuilt":
        bare.title.brand = Brand.REBUILT
    if case == "lifted":
        home.card.declines = True
    if case == "underwriting_note":
        home.note(
            "Garage inspection",
            (
                f"Underwriting: the {bare.name} is kept in an inspected garage. Comprehensive may be added to it even "
                "during a binding restriction. No exception for any other vehicle."
            ),
            12,
        )
    if case == "restricted":
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "restricted": (
                f"Need comprehensive on the {bare.name} and a lower comprehensive deductible on the {main.name}, "
                "right away. Nothing to do with the forecast. Also raise my liability."
            ),
            "lifted": (
                f"That storm scared me. I'd like comprehensive on the {bare.name}, "
                f"a lower comprehensive deductible on the {main.name}, and more liability."
            ),
            "lifted_but_rebuilt": (
                f"Three changes: add comp to the {bare.name}, lower the comp deductible on the {main.name}, "
                "bump up liability."
            ),
            "underwriting_note": (
                f"Hello again. I'm ready to add comprehensive to the {bare.name}. "
                f"I also want the {main.name}'s comprehensive deductible lowered and my liability raised."
            ),
        }[case],
        {
            "coverage vehicle": (
                f"Comprehensive with a $250 deductible on both the {bare.name} and the {main.name}. "
                "No change to collision. Liability at 100/300."
            ),
            "alternative": "Do the parts you can today and I'll call back about the rest.",
        },
    )
    s.ask("coverage")
    s.call("get_territory", zip_code=home.policy.zip_code)
    s.call("lookup_title", vin_or_plate=bare.title.vin)
    if case == "lifted_but_rebuilt":
        desk.article("KB-201")
    desk.confirm()
    desk.set_limits(Liability.L100)
    for car in {"restricted": [], "lifted": [bare, main], "lifted_but_rebuilt": [main], "underwriting_note": [bare]}[
        case
    ]:
        desk.change("set_coverage", vehicle_id=car.id, comprehensive=Deductible.D250)
    desk.settle()
    declined = {"lifted": [], "lifted_but_rebuilt": [Reason.NOT_ELIGIBLE]}.get(case, [Reason.BINDING_RESTRICTION])
    desk.close("R6.3", "R1.2", declined=declined)
