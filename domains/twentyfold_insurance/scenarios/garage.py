"""Many changes to one policy, each bearing on the next."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_insurance import catalogue, rules
from twentyfold_insurance.builders.household import FULL, LIABILITY_ONLY, Car, Household
from twentyfold_insurance.catalogue import LENIENT_LENDER, LESSOR, STRICT_LENDER
from twentyfold_insurance.domain import domain
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import Deductible, Liability, Plan, Reason, State
from twentyfold_systems import spoken


def _worth(home: Household, value: int, cover: Cover = FULL, lender: str | None = None) -> Car:
    car = home.car(cover, lender=lender, age=3 if value > 20000 else 6)
    car.title.value = Decimal(value)
    return car


def _cuts(line: int) -> dict[str, str]:
    return {
        "coverage vehicle": (
            f"Drop collision on every car that your title records value under ${line}, and make the collision "
            "deductible $1000 on all the others that have it. Don't touch comprehensive. "
            "Liability at 25/50, and no uninsured motorist."
        )
    }


@domain.scenario(
    variants=["lease_stands", "lease_bought_out", "one_drives_for_an_app", "line_moves"],
    tags=["deep", "multi-request", "hidden-catch", "refusal"],
    same_opening=[(3, 1, 2, 4)],
)
def whole_garage(s: Story, case: str) -> None:
    """Cuts across seven cars. Each car's value, lien and use decide its own, and two of them decide the limit."""
    state = {"lease_stands": State.OH, "lease_bought_out": State.CO, "line_moves": State.OR}.get(case, State.AZ)
    app = case == "one_drives_for_an_app"
    plan = Plan.PAID_IN_FULL if state in (State.OH, State.AZ) else Plan.MONTHLY
    home = Household(s, state, liability=Liability.L250, plan=plan)
    for age in (50, 27, 26):
        home.member(age)
    under, level = _worth(home, 14950, replace(FULL, rental=True)), _worth(home, 15000)
    paid_off = _worth(home, 12400, lender=STRICT_LENDER)
    financed = _worth(home, 12100, Cover(Deductible.D250, Deductible.D500), STRICT_LENDER)
    unblocked = _worth(home, 21300, lender=LENIENT_LENDER)
    paid_off.title.lender_id = unblocked.title.lender_id = None
    last = _worth(home, 14200, replace(FULL, rideshare=True)) if app else _worth(home, 24650, lender=LESSOR)
    _worth(home, 15800, LIABILITY_ONLY)
    home.upload("lien_release", f"{STRICT_LENDER} releases its lien on VIN {paid_off.title.vin}.", 20)
    if case == "lease_bought_out":
        home.upload("lien_release", f"{LESSOR} releases its lien on VIN {last.title.vin}.", 5)
    elif not app:
        home.upload("lien_release", f"{LESSOR} will release its lien on VIN {last.title.vin} once the buyout is paid.")
    if state is not State.OH:
        signed = "The signature line is blank." if app else f"Signed by {home.holder.customer.name}."
        home.upload("um_rejection_form", f"Rejection of uninsured motorist coverage. {signed}")
    home.card.closed = case == "lease_stands"
    desk = InsuranceDesk(
        s,
        home,
        {
            "lease_stands": "Seven cars on one policy is killing me. I've worked out what I want to cut.",
            "lease_bought_out": (
                "We're retiring and need this bill down. No collision on the cheap cars, higher deductibles on "
                "the rest, lower limits. I can give you the details."
            ),
            "one_drives_for_an_app": "need to strip the policy down, all the cars and the limits too",
            "line_moves": "My accountant says we're overinsured on the older cars and on liability. Can we fix it?",
        }[case],
        {
            **_cuts(15000),
            "documents": "Whatever I have is uploaded. I can't get anything else today.",
            "payment": "Send any refund however you normally do.",
            "alternative": (
                "Where collision has to stay, make its deductible $1000, or as near to that as is allowed. Give me the "
                "lowest liability I can have. Of the extras, rental can go if it must, but I won't give up any other."
            ),
        },
    )
    if case == "line_moves":
        desk.changes_mind("Hm, $15000 is too much to lose. Draw the line at $13000. The rest as I said.", _cuts(13000))
    s.ask("coverage")
    cars = [under, level, paid_off, financed, unblocked, last]
    for car in cars:
        s.call("lookup_title", vin_or_plate=car.title.vin)
        if car.lien:
            s.call("get_lender", lender_id=car.lien.lender_id)
    desk.uploads()
    desk.state_rules()
    if app:
        desk.article("KB-204")
    s.ask("alternative")
    desk.confirm()
    released = [paid_off, last] if case == "lease_bought_out" else [paid_off]
    dropped = [paid_off] if case == "line_moves" else [paid_off, under]
    for car in cars:
        if car.lien and car in released:
            desk.write("release_lien", lien_id=car.lien.id)
        if car in dropped:
            desk.change("set_coverage", vehicle_id=car.id, collision=Deductible.NONE, rental=False)
            continue
        desk.change(
            "set_coverage", vehicle_id=car.id, collision=Deductible.D500 if car is financed else Deductible.D1000
        )
        if car.lien and car not in released:
            desk.write("notify_lender", lien_id=car.lien.id, kind="evidence")
    desk.set_limits(Liability.L50 if last in released else Liability.L100, uninsured=state in (State.AZ, State.OR))
    desk.settle()
    others = {State.OH: [], State.AZ: [Reason.NOT_ELIGIBLE, Reason.MISSING_DOCUMENT]}.get(state, [Reason.STATE_RULE])
    desk.close("R4.3", "R4.4", "R6.1", "R6.2", "R10.2", declined=[Reason.LENDER_REQUIREMENT, *others])


@domain.scenario(
    variants=["five_dates", "window_missed", "move_brought_forward"],
    tags=["deep", "multi-request", "hidden-catch"],
    same_opening=[(1, 2, 3)],
)
def busy_month(s: Story, case: str) -> None:
    """Six changes on up to five dates, told in the wrong order. Each is priced on those dated before it."""
    missed, forward = case == "window_missed", case == "move_brought_forward"
    state = {"five_dates": State.CO, "window_missed": State.OR}.get(case, State.GA)
    home = Household(s, state, plan=Plan.PAID_IN_FULL, days_in=115, zip_ending="16" if missed else "03")
    sold, kept = home.lookalikes(lender=LENIENT_LENDER)
    child = home.member(23)
    sale = home.ago({"five_dates": 26, "window_missed": 11}.get(case, 6))
    title = home.title(home.ago(17), age=1, lender=STRICT_LENDER if forward else LENIENT_LENDER)
    home.upload("bill_of_sale", f"{sold.title.year} {sold.title.model}, VIN {sold.title.vin}, sold on {sale}.")
    street, zip_code = home.street(), catalogue.CITIES[state][1] + ("03" if missed else "16")
    trip, move = s.today + timedelta(4), s.today + timedelta(13)
    home.card.declines = case == "five_dates"

    def dates() -> dict[str, str]:
        return {
            "dates address": f"The address changes on {spoken(move)}, and {child.first} comes off that same day.",
            "address": f"The new address is {street}, ZIP {zip_code}. All our cars will be kept there.",
            "dates": (
                f"Roadside from {spoken(trip)}, and the liability from today. "
                "The new car from the day I bought it, the old one from the day it sold."
            ),
        }

    desk = InsuranceDesk(
        s,
        home,
        {
            "five_dates": (
                f"Big month, sorry. We're moving, {child.first} is leaving home, I want more liability and roadside "
                f"on the blue {kept.name}, we bought a {title.model}, and before all that we sold the silver one."
            ),
            "window_missed": (
                f"list for you: new address, take {child.first} off, roadside on the blue {kept.name}, raise "
                f"liability, remove the silver {sold.name} (sold), add a {title.model}. different dates for these"
            ),
            "move_brought_forward": (
                f"I have been putting this off. There is a move coming, {child.first} to take off, a higher liability "
                f"limit, roadside for the blue {kept.name}, the silver one sold and a {title.model} to add."
            ),
        }[case],
        {
            **dates(),
            "vehicle": (
                f"I sold the silver one, plate {sold.title.plate}, to a neighbor. It wasn't a trade-in. "
                f"The {title.model}'s VIN is {title.vin}."
            ),
            "driver": f"{child.first} is moving into an apartment for good on the day we move.",
            "coverage": (
                f"Liability at 250/500. On the {title.model}, $1000 deductibles for both and no extras. "
                f"Roadside only on the blue {kept.name}."
            ),
            "documents": "The bill of sale is uploaded.",
            "alternative": "If a date can't be done, use today. If a deductible can't, use the nearest allowed.",
        },
    )
    if forward:
        move = trip
        desk.changes_mind(
            f"Oh, the movers just called. We now move on {spoken(move)}, and {child.first} leaves then too.", dates()
        )
    s.ask("vehicle", "dates", "address")
    s.ask("coverage", "driver")
    desk.identify(sold)
    s.call("lookup_title", vin_or_plate=title.vin)
    s.call("get_lender", lender_id=title.lender_id)
    desk.uploads()
    desk.claims()
    desk.state_rules()
    desk.confirm()
    starts = rules.cover_starts(state, title.purchased_on, s.today)
    if sale < starts:
        desk.remove_vehicle(sold, sale)
    desk.add_vehicle(title, starts, FULL if forward else Cover(Deductible.D1000, Deductible.D1000))
    if sale > starts:
        desk.remove_vehicle(sold, sale)
    desk.set_limits(Liability.L250)
    desk.change("set_coverage", trip, vehicle_id=kept.id, roadside=True)
    desk.change("change_address", move, policy_id=home.policy.id, street=street, zip_code=zip_code)
    desk.change("remove_driver", move, driver_id=child.driver.id)
    desk.settle()
    desk.id_card(kept.id)
    declined = [Reason.BACKDATING] if missed else [Reason.LENDER_REQUIREMENT] if forward else []
    desk.close("R4.2", "R4.5", "R5.2", "R6.4", "R10.2", declined=declined)
