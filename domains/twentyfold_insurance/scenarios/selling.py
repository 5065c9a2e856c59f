"""Replacing and removing a vehicle."""

from dataclasses import replace

from twentyfold import Story
from twentyfold_insurance.builders.household import FULL, Household
from twentyfold_insurance.catalogue import LENIENT_LENDER, STRICT_LENDER
from twentyfold_insurance.domain import domain
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import (
    Cause,
    Deductible,
    Plan,
    Reason,
    Team,
)
from twentyfold_systems import spoken


@domain.scenario(
    variants=["only_car", "old_lien", "both_liens", "open_claim"],
    tags=["computed", "multi-request"],
    same_opening=[(3, 2, 4)],
)
def trade_in(s: Story, case: str) -> None:
    """One car replaces another, with the same coverage. Liens and an open claim change what that takes."""
    home = Household(s, plan=Plan.PAID_IN_FULL if case in ("only_car", "old_lien") else Plan.MONTHLY)
    cover = Cover(Deductible.D1000, Deductible.D250, rental=True)
    if case == "only_car":
        old = home.car(cover, age=9, colour="silver")
    else:
        old, _ = home.lookalikes(
            cover, replace(FULL, roadside=True), lender=None if case == "open_claim" else LENIENT_LENDER
        )
    title = home.title(home.ago(s.rng.randint(2, 12)), age=1, lender=STRICT_LENDER if case == "both_liens" else None)
    if case == "open_claim":
        home.claim(old, 24, Cause.VANDALISM, "Doors keyed overnight; awaiting the appraiser's report.")
    desk = InsuranceDesk(
        s,
        home,
        {
            "only_car": f"Take the {old.name} off and put my new {title.model} on, same coverage. It was a trade-in.",
            "old_lien": (
                f"We traded one of the {old.name}s for a {title.model}. "
                "Swap them please and keep the coverage as it was."
            ),
            "both_liens": f"traded in the silver {old.name}, got a {title.model}. just copy the coverage over",
            "open_claim": (
                f"Hello, I finally got rid of the silver {old.name}, traded it for a {title.model}. "
                "Same coverage on the new one."
            ),
        }[case],
        {
            "vehicle": f"The one that went is the silver one, plate {old.title.plate}. The new VIN is {title.vin}.",
            "dates": f"The trade was on {spoken(title.purchased_on)}. Use that date.",
            "coverage": "Exactly what the car I traded in had.",
            "alternative": "If something has to be different, keep it as close to the old coverage as you can.",
        },
    )
    if case == "old_lien":
        desk.changes_mind(
            "Yes, with one change: the new car should have roadside as well.",
            {"coverage": "What the car I traded in had, plus roadside."},
        )
        cover = replace(cover, roadside=True)
    s.ask("vehicle", "dates", "coverage")
    s.call("lookup_title", vin_or_plate=title.vin)
    desk.identify(old)
    desk.claims()
    if case == "both_liens":
        s.call("get_lender", lender_id=title.lender_id)
        cover = replace(cover, collision=Deductible.D500)
    desk.confirm()
    if case == "only_car":
        desk.refused("remove_vehicle", vehicle_id=old.id, effective_date=title.purchased_on)
    else:
        s.tag("hidden-catch")
    desk.add_vehicle(title, title.purchased_on, cover)
    if case == "open_claim":
        desk.hand_off(Team.CLAIMS, "Traded-in vehicle has an open claim; please remove it.")
    else:
        desk.remove_vehicle(old, title.purchased_on)
    desk.settle()
    desk.close("R4.5", "R4.2", "R10.2", declined=[Reason.LENDER_REQUIREMENT] if case == "both_liens" else [])


@domain.scenario(
    variants=["day_30", "day_31", "other_cars_bill", "closed_card"],
    tags=["computed", "look-alike"],
    same_opening=[(4, 1, 2, 3)],
)
def sold_vehicle(s: Story, case: str) -> None:
    """A sold car comes off from the sale date only on a recent bill of sale for that very car."""
    home = Household(s, plan=Plan.PAID_IN_FULL)
    sold, _ = home.lookalikes(lender=LENIENT_LENDER if case == "day_30" else None)
    day = home.ago({"day_30": 30, "day_31": 31}.get(case, s.rng.randint(9, 20)))
    shown = home.title(home.ago(900), model=sold.title.model, age=11) if case == "other_cars_bill" else sold.title
    home.upload("bill_of_sale", f"{shown.year} {shown.model}, VIN {shown.vin}, sold on {day}.")
    if case == "closed_card":
        home.card.closed = True
        home.method("Mastercard")
    desk = InsuranceDesk(
        s,
        home,
        {
            "day_30": (
                f"I sold one of our {sold.name}s last month and I'm still paying for it. "
                "Take it off from the day it sold."
            ),
            "day_31": (
                f"Remove the silver {sold.name}, back to the sale date. "
                "I uploaded the bill of sale so there should be no argument."
            ),
            "other_cars_bill": (
                f"sold the silver {sold.name}, paperwork is uploaded. want my money back from the day i sold it"
            ),
            "closed_card": (
                f"Hi, we're down to one {sold.name} now. Could you take the other off as of when we sold it?"
            ),
        }[case],
        {
            "vehicle": f"It's the silver one, plate {sold.title.plate}. We still have the blue one.",
            "dates": f"It sold on {spoken(day)}.",
            "documents": "I uploaded the only bill of sale I could find.",
            "payment": "Send the refund however you normally do.",
            "alternative": "If you can't go back, then take it off today.",
        },
    )
    s.ask("vehicle", "dates")
    desk.identify(sold)
    desk.uploads()
    desk.claims()
    proven = case in ("day_30", "closed_card")
    desk.confirm()
    desk.remove_vehicle(sold, day if proven else s.today)
    desk.settle()
    if case != "day_30":
        s.tag("hidden-catch" if case != "day_31" else "refusal")
    desk.close("R4.5", "R1.4", declined=[] if proven else [Reason.BACKDATING])


@domain.scenario(
    variants=["title_clear", "release_letter", "other_cars_letter", "keeps_comprehensive"],
    tags=["multi-request"],
    same_opening=[(2, 1, 3, 4)],
)
def loan_paid_off(s: Story, case: str) -> None:
    """The lender comes off, and then the coverage, only on proof. Rental cannot outlive collision."""
    home = Household(s, plan=Plan.PAID_IN_FULL if case == "release_letter" else Plan.MONTHLY)
    car, other = home.lookalikes(replace(FULL, rental=True, roadside=True), lender=STRICT_LENDER)
    assert car.lien
    if case.endswith("letter"):
        shown = other if case == "other_cars_letter" else car
        home.upload(
            "lien_release", f"{STRICT_LENDER} releases its lien on the {shown.title.model}, VIN {shown.title.vin}.", 4
        )
    else:
        car.title.lender_id = None
    desk = InsuranceDesk(
        s,
        home,
        {
            "title_clear": (
                f"Made the last payment on the silver {car.name}!! "
                "Take the bank off and drop collision and comprehensive."
            ),
            "release_letter": (
                f"The silver {car.name} is paid off. Please remove the lienholder, "
                "and I no longer want collision or comprehensive on it."
            ),
            "other_cars_letter": (
                f"Take the lender off my silver {car.name} and drop the collision and comp. "
                "I already sent you the release, so please don't ask me for it again."
            ),
            "keeps_comprehensive": (
                f"loan's done on the silver {car.name}. remove the lien, and drop collision + comprehensive"
            ),
        }[case],
        {
            "vehicle": f"The silver one, plate {car.title.plate}.",
            "coverage": "Drop collision and comprehensive on that car. Keep the roadside.",
            "alternative": "If the rental has to go too, fine. If the lender has to stay on, leave it all as it is.",
            "documents": "Whatever I have from the lender is already uploaded.",
        },
    )
    if case == "keeps_comprehensive":
        desk.changes_mind(
            "Hang on, it parks outside and we get hail. Keep comprehensive as it is. The rest as you said.",
            {"coverage": "Drop collision on that car. Keep comprehensive and roadside."},
        )
    s.ask("vehicle", "coverage")
    desk.identify(car)
    desk.uploads()
    if case == "other_cars_letter":
        s.tag("refusal", "look-alike", "hidden-catch")
        s.ask("alternative")
        desk.close("R4.4", "R4.3", declined=[Reason.MISSING_DOCUMENT, Reason.LENDER_REQUIREMENT])
        return
    desk.confirm()
    desk.write("release_lien", lien_id=car.lien.id)
    dropped = {"collision": "none"} | ({} if case == "keeps_comprehensive" else {"comprehensive": "none"})
    if case == "title_clear":
        desk.refused("set_coverage", vehicle_id=car.id, effective_date=s.today, **dropped)
    desk.change("set_coverage", s.today, vehicle_id=car.id, rental=False, **dropped)
    desk.settle()
    desk.close("R4.4", "R6.2", "R10.2")
