"""One storm, several cars, and repairs that have to be planned together."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import product

from twentyfold import Story
from twentyfold_insurance import catalogue
from twentyfold_insurance.builders.household import LIABILITY_ONLY, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import Shop, Slot, Trade
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import Cause, Deductible, Reason, Role, State
from twentyfold_systems import by_topic, spoken

# The days from each of a network shop's appointments until the car is ready, by whether it takes electric cars.
# They make the first appointment the wrong one to take.
DAYS_IN_SHOP = {False: [6, 4, 6, 5, 2], True: [4, 5, 6, 3]}


def _diaries(s: Story, state: State) -> dict[bool, list[Slot]]:
    diaries = {}
    for shop in s.all(Shop, Shop.state == state, Shop.trade == Trade.BODY, Shop.in_network):
        slots = diaries[shop.ev_certified] = s.all(Slot, Slot.shop_id == shop.id, order_by=Slot.starts_at)
        for slot, days in zip(slots, DAYS_IN_SHOP[shop.ev_certified], strict=True):
            slot.ready_on = slot.starts_at.date() + timedelta(days)
    return diaries


def _plan(diaries: dict[bool, list[Slot]], not_on: str = "") -> Sequence[Slot]:
    """The appointments, electric car first, that finish soonest with one car in a shop at a time."""

    def finish(pair: Sequence[Slot]) -> date:
        return max(slot.ready_on for slot in pair)

    pairs = [
        pair
        for pair in product(diaries[True], diaries[True] + diaries[False])
        if min(slot.ready_on for slot in pair) < max(slot.starts_at.date() for slot in pair)
        and all(f"{slot.starts_at:%A}" != not_on for slot in pair)
    ]
    best, runner_up = sorted(pairs, key=finish)[:2]
    assert finish(best) < finish(runner_up)
    return best


@domain.scenario(
    variants=["coverage_since_changed", "no_fridays_after_all", "one_already_filed"],
    tags=["deep", "multi-request", "hidden-catch"],
    same_opening=[(3, 2)],
)
def hail_in_turns(s: Story, case: str) -> None:
    """Hail claims on the day's coverage, and two repairs in turn, where the earliest appointment finishes later."""
    home = Household(s)
    day, changed = home.ago(6), case == "coverage_since_changed"
    now = Cover(Deductible.D500, Deductible.D250, rental=True)
    electric = home.car(now, model=catalogue.ELECTRIC_MODEL)
    petrol = home.car(Cover(Deductible.D1000, Deductible.D500, rental=True))
    cars, names = [electric, petrol], f"the {electric.name} and the {petrol.name}"
    filed = None
    if changed:
        home.changed(electric, home.ago(4), Cover(Deductible.D500, Deductible.D1000))
        bare = home.car(Cover(Deductible.NONE, Deductible.D2000))
        home.changed(bare, home.ago(5), LIABILITY_ONLY)
        names = f"the {bare.name}, {names}"
    elif case == "one_already_filed":
        home.member(49, Role.NAMED_INSURED)
        filed = home.claim(petrol, 6, Cause.WEATHER, "Hail on the roof and hood; reported by the other named insured.")
        home.changed(electric, home.ago(17), Cover(Deductible.D500, Deductible.D500, rental=True))
    else:
        home.changed(petrol, home.ago(3), Cover(Deductible.D1000, Deductible.D2000, rental=True))
    diaries = _diaries(s, home.policy.state)

    def facts(days: str) -> dict[str, str]:
        return {
            "loss vehicle dates": (
                f"The hail on {spoken(day)} dented the bodywork of {names}. They were parked, nobody was hurt, "
                "and they still drive."
            ),
            "repair dates": (
                f"The {electric.name} and the {petrol.name} are the ones fitted for my mother's wheelchair, so one "
                "can only go in on a day after the day the other is ready. Either can go first. Book them so that "
                f"the second is ready as early as possible. {days}"
            ),
            "repair": "I'd like a rental for each car while it's in.",
        }

    desk = InsuranceDesk(
        s,
        home,
        {
            "coverage_since_changed": (
                "All three cars look like golf balls after last week's hail. Claims, repairs and rentals, please. "
                "The timing is a bit tricky."
            ),
            "no_fridays_after_all": "hail got both cars. need claims, body shop and rentals, but not both in at once",
            "one_already_filed": (
                "Both our cars were out in the hailstorm. Could you give me claim numbers, and book repairs "
                "and rentals around my schedule?"
            ),
        }[case],
        {
            **facts("I can't drop a car off on a Wednesday." if filed else "Any day and time works."),
            "driver": "Nobody was driving, they were parked.",
            "alternative": "Skip whatever isn't covered, and do the rest as I said.",
        },
        old_email=bool(filed),
    )
    late = case == "no_fridays_after_all"
    if late:
        s.tag("twist")
        s.after(
            "book_repair",
            "Oh no, my shifts just changed and I can't drop a car off on a Friday. Please plan both repairs "
            "around that, same idea as before, and the rentals with them.",
            by_topic(facts("No drop-offs on a Friday.")),
        )
    s.ask("loss", "repair")
    desk.claims()
    s.call("get_policy_history", policy_id=home.policy.id)
    for article in ("KB-501", "KB-503", "KB-504"):
        desk.article(article)
    for car in cars:
        s.call("lookup_title", vin_or_plate=car.title.vin)
    s.call("list_repair_slots", state=home.policy.state, trade=Trade.BODY)
    desk.confirm()
    claims = [desk.file(electric, day, Cause.WEATHER, Decimal(1000 if changed else 0))]
    if filed:
        desk.tell("The other car was already reported, as claim {}.", filed.id)
    claims.append(filed.id if filed else desk.file(petrol, day, Cause.WEATHER, Decimal(0 if changed else 2000)))
    if late:
        desk.write("book_repair", claim_id=claims[0], slot_id=_plan(diaries)[0].id)
        desk.confirm()
    slots = _plan(diaries, "Friday" if late else "Wednesday" if filed else "")
    for car, claim, slot in zip(cars, claims, slots, strict=True):
        desk.write("book_repair", claim_id=claim, slot_id=slot.id)
        desk.tell(f"The {car.name} goes in on {{}}.", slot.starts_at.date())
        if not (changed and car is electric):
            desk.write("book_rental", claim_id=claim, first_day=slot.starts_at.date(), last_day=slot.ready_on)
            desk.tell("Its rental runs through {}.", slot.ready_on)
    desk.close("R9.1", "R9.2", "R9.3", "R9.4", declined=[Reason.NO_COVERAGE] if changed else [])
