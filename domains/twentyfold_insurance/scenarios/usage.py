"""Where a car is kept, and what it is used for."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_insurance import catalogue
from twentyfold_insurance.builders.household import FULL, LIABILITY_ONLY, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    Deductible,
    Liability,
    Plan,
    Reason,
    State,
    Team,
)
from twentyfold_systems import spoken


@domain.scenario(variants=["twelve_years", "thirteen_years", "georgia", "also_delivers"], same_opening=[(1, 2, 3, 4)])
def rideshare(s: Story, case: str) -> None:
    """Rideshare coverage depends on the state, the car's age, its other coverage and the kind of work."""
    home = Household(
        s, State.GA if case == "georgia" else s.rng.choice([State.AZ, State.CO, State.OR]), liability=Liability.L50
    )
    old = case.endswith("years")
    car, _ = home.lookalikes(
        LIABILITY_ONLY if case == "twelve_years" else FULL, age={"twelve_years": 12, "thirteen_years": 13}.get(case, 5)
    )
    if case in ("thirteen_years", "georgia"):
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "twelve_years": (
                f"Starting to drive for one of the apps in my silver {car.name}. Add the rideshare coverage please, "
                "and roadside on it."
            ),
            "thirteen_years": (
                f"I need rideshare coverage and roadside on the silver {car.name}. "
                "The app already approved the car so it's fine."
            ),
            "georgia": f"Add rideshare and roadside to my silver {car.name}. Your website says you offer it.",
            "also_delivers": f"doing some gig driving in the silver {car.name}, need the rideshare add-on + roadside",
        }[case],
        {
            "vehicle": f"The silver one, plate {car.title.plate}. I won't use the blue one for this.",
            "reason vehicle": "It's carrying passengers, on weekends.",
            "coverage alternative": (
                "If rideshare needs more coverage, raise it to the least that qualifies, "
                "with $1000 deductibles on anything new. Change nothing else but the roadside."
            ),
            "alternative": "If I can't have rideshare today, I only want the roadside.",
        },
    )
    if case == "also_delivers":
        desk.changes_mind(
            "Yes. And it'll cover me when I do the food deliveries between rides too, right? I do those most nights.",
            {
                "vehicle": f"The silver one, plate {car.title.plate}.",
                "reason vehicle": "Passengers on weekends, and food deliveries most nights.",
            },
        )
    s.ask("vehicle", "reason", "coverage")
    desk.identify(car)
    desk.article("KB-204")
    desk.state_rules()
    if old:
        s.call("get_territory", zip_code=home.policy.zip_code)
    desk.confirm()
    s.tag("look-alike", "multi-request")
    if case == "twelve_years":
        desk.set_limits(Liability.L100)
        desk.change(
            "set_coverage",
            vehicle_id=car.id,
            collision=Deductible.D1000,
            comprehensive=Deductible.D1000,
            roadside=True,
            rideshare=True,
        )
    else:
        desk.change("set_coverage", vehicle_id=car.id, roadside=True)
    desk.settle()
    if case == "also_delivers":
        desk.hand_off(Team.UNDERWRITING, "The caller delivers food and needs a commercial policy.")
    desk.close("R6.2", declined={"thirteen_years": [Reason.NOT_ELIGIBLE], "georgia": [Reason.STATE_RULE]}.get(case, []))


@domain.scenario(variants=["closing_slips", "already_moved", "over_the_border"], same_opening=[(3, 1, 2)])
def moving_house(s: Story, case: str) -> None:
    """A move re-rates every car and reissues every ID card, unless it crosses a state line."""
    cheaper = case == "already_moved"
    home = Household(s, zip_ending="16" if cheaper else "03", plan=Plan.PAID_IN_FULL)
    cars = [home.car(), home.car(LIABILITY_ONLY)]
    home.member(23)
    state = home.policy.state
    if case == "over_the_border":
        state = s.rng.choice([other for other in State if other is not state])
    street, zip_code = home.street(), catalogue.CITIES[state][1] + ("03" if cheaper else "16")
    day = s.today + timedelta({"closing_slips": 11, "already_moved": 0}.get(case, 4))
    said = {"closing_slips": day - timedelta(7), "already_moved": home.ago(21)}.get(case, day)
    home.card.declines = case == "closing_slips"
    if case == "already_moved":
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "closing_slips": "We bought a house! I need to update our address.",
            "already_moved": (
                "Moved three weeks ago to a much safer street and I expect the lower rate from the day I moved."
            ),
            "over_the_border": "Quick one, just an address change. New job.",
        }[case],
        {
            "address": f"The new address is {street}, ZIP {zip_code}. Both cars will be kept there.",
            "dates": f"Moving day is {spoken(said)}. Do everything as of that day.",
            "driver": "Same drivers, we're all moving together.",
            "alternative": "Then do it from today." if cheaper else "Pass it on to whoever handles it.",
        },
    )
    if case == "closing_slips":
        desk.changes_mind(
            f"Oh wait, the agent just texted. Closing slipped, we now move on {spoken(day)}. Use that date.",
            {"dates": f"Moving day is {spoken(day)}. Do everything as of that day."},
        )
    s.ask("address", "dates", "driver")
    desk.confirm()
    move = {"policy_id": home.policy.id, "street": street, "zip_code": zip_code}
    if case == "over_the_border":
        s.tag("hidden-catch")
        desk.refused("change_address", effective_date=day, **move)
        desk.hand_off(Team.UNDERWRITING, "The caller is moving to another state.")
    else:
        desk.change("change_address", day, **move)
        desk.settle()
        for car in cars:
            desk.id_card(car.id)
    desk.close("R6.4", "R3.1", "R10.1", declined=[Reason.BACKDATING] if cheaper else [])
