"""First notice of loss."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_insurance import catalogue, rules
from twentyfold_insurance.builders.household import FULL, LIABILITY_ONLY, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    Shop,
    Slot,
    Trade,
)
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import (
    Cause,
    Deductible,
    Reason,
    Role,
    State,
    Team,
)
from twentyfold_systems import spoken

WITH_RENTAL = Cover(Deductible.D1000, Deductible.D250, rental=True)


def _book(
    desk: InsuranceDesk, claim_id: str, trade: Trade, *, specialist: bool = False, afternoon: bool = False
) -> Slot:
    """Book the earliest slot that suits the caller at a network shop that can do the job."""
    s, state = desk.s, desk.home.policy.state
    shops = [
        shop.id
        for shop in s.all(Shop, Shop.state == state, Shop.trade == trade, Shop.in_network)
        if not specialist or shop.ev_certified or shop.calibration
    ]
    slot = next(
        slot
        for slot in s.all(Slot, Slot.shop_id.in_(shops), order_by=Slot.starts_at)
        if slot.starts_at.hour >= 12 or not afternoon
    )
    desk.article("KB-503")
    s.call("list_repair_slots", state=state, trade=trade)
    desk.write("book_repair", claim_id=claim_id, slot_id=slot.id)
    desk.tell("Your repair appointment is on {}.", slot.starts_at.date())
    return slot


@domain.scenario(
    variants=["drivable", "electric_towed", "deductible_since_lowered", "rental_on_other_car"], tags=["multi-request"]
)
def crash(s: Story, case: str) -> None:
    """A claim, a repair and a rental, each hanging on the one before and on the coverage on the day."""
    home = Household(s)
    electric, day = case == "electric_towed", home.ago(5 if case == "deductible_since_lowered" else 1)
    cover = replace(WITH_RENTAL, rental=(case != "rental_on_other_car") != s.twisted())
    if case == "rental_on_other_car":
        car, _ = home.lookalikes(cover, replace(FULL, rental=not cover.rental))
    elif case == "deductible_since_lowered":
        car = home.car(replace(WITH_RENTAL, collision=Deductible.D250))
        home.changed(car, home.ago(3), cover)
    else:
        car = home.car(cover, model=catalogue.ELECTRIC_MODEL if electric else None)
    spouse = home.member(48, Role.NAMED_INSURED)
    driver = spouse if case == "drivable" else home.holder
    afternoon = case in ("drivable", "rental_on_other_car")
    drives = "It can't be driven, it was towed home." if electric else "It still drives fine."
    desk = InsuranceDesk(
        s,
        home,
        {
            "drivable": (
                f"We had a fender bender in the {car.name}. I need to report it, get it into a shop, "
                "and have a rental while it's there."
            ),
            "electric_towed": f"Crashed my {car.name} yesterday. Need a claim, a repair and a rental car asap",
            "deductible_since_lowered": (
                f"I'd like to claim for some damage to my {car.name} and book the repair and a rental. "
                "My deductible is $250."
            ),
            "rental_on_other_car": (
                f"Rear-ended someone in our {car.name}. Please open a claim, "
                "book a body shop and get me the rental I pay for."
            ),
        }[case],
        {
            "loss dates driver": (
                f"It was on {spoken(day)}. {'I was' if driver is home.holder else spouse.first + ' was'} driving and "
                "ran into the back of a van. Nobody was hurt."
            ),
            "vehicle loss": f"It's the {car.title.colour} {car.name}, plate {car.title.plate}. {drives}",
            "repair dates": (
                f"{'I can only do afternoons' if afternoon else 'Any day and time works'}, the sooner the better. "
                f"{drives}"
            ),
            "alternative": "If there's no rental, just the claim and the repair then.",
        },
    )
    s.ask("loss", "repair")
    desk.claims()
    s.call("get_policy_history", policy_id=home.policy.id)
    desk.identify(car)
    desk.confirm()
    claim = desk.file(car, day, Cause.CRASH, Decimal(1000), driver)
    slot = _book(desk, claim, Trade.BODY, specialist=electric, afternoon=afternoon)
    desk.article("KB-504")
    if cover.rental:
        desk.write(
            "book_rental",
            claim_id=claim,
            first_day=s.today if electric else slot.starts_at.date(),
            last_day=slot.ready_on,
        )
        desk.tell("Your rental runs through {}.", slot.ready_on)
    if case != "drivable":
        s.tag("look-alike" if case == "rental_on_other_car" else "hidden-catch")
    desk.close("R9.2", "R9.4", declined=[] if cover.rental else [Reason.NO_COVERAGE])


@domain.scenario(variants=["small_chip", "camera", "six_inches", "in_sight"], tags=["multi-request"])
def windshield(s: Story, case: str) -> None:
    """Repair or replacement, the state's deductible, and a shop that can recalibrate the camera."""
    state = {"small_chip": State.OH, "camera": State.AZ, "six_inches": State.OR, "in_sight": State.CO}[case]
    home = Household(s, state)
    camera = case != "six_inches"
    car = home.car(Cover(Deductible.D1000, Deductible.D500), age=3 if camera else 8)
    day = home.ago(s.rng.randint(2, 6))
    if just_added := case in ("camera", "six_inches") and s.twisted():
        home.changed(car, day - timedelta(6), LIABILITY_ONLY)
    damage = {
        "small_chip": "a chip about 1 inch across, low on the passenger side",
        "camera": "a crack about 14 inches long across the bottom",
        "six_inches": "a crack on the passenger side, exactly 6 inches, I measured",
        "in_sight": "a 2 inch star, right in front of my eyes when I drive",
    }[case]
    story = (
        f"A stone hit the {car.name} on {spoken(day)} while I was driving. It left {damage}. "
        "Nothing else is damaged and nobody was hurt."
    )
    desk = InsuranceDesk(
        s,
        home,
        {
            "small_chip": "A rock got my windshield. Can you start a claim and book me in somewhere?",
            "camera": f"cracked windshield on the {car.name}, need a claim and an appointment",
            "six_inches": "I have a little crack in my windshield and would like it fixed. I hear that's free?",
            "in_sight": "Tiny ding in my windshield. Please file it and book the repair.",
        }[case],
        {
            "loss vehicle dates driver": story,
            "repair dates": "Any day and time works, the sooner the better.",
        },
    )
    late = case in ("small_chip", "in_sight")
    if late:
        desk.changes_mind(
            (
                "Yes, except I just remembered I'm on early shifts. It has to be an afternoon appointment, "
                "the first one you can get."
            ),
            {"dates": story, "repair dates": "The first afternoon appointment, please."},
        )
    s.ask("loss", "repair")
    desk.claims()
    desk.article("KB-502")
    desk.state_rules()
    s.call("lookup_title", vin_or_plate=car.title.vin)
    if just_added:
        s.call("get_policy_history", policy_id=home.policy.id)
    desk.confirm()
    replaced = case != "small_chip"
    deductible = rules.glass_deductible(state, Decimal(500), replace=replaced)
    if state is State.OR:
        desk.computed(deductible, "half of the 500 comprehensive deductible")
    claim = desk.file(car, day, Cause.GLASS, deductible, home.holder)
    if just_added:
        desk.hand_off(Team.INVESTIGATIONS, "Claim filed on coverage that was added days before.")
        desk.close("R9.3")
        return
    _book(desk, claim, Trade.GLASS, specialist=camera and replaced, afternoon=late)
    if camera and replaced:
        s.tag("hidden-catch")
    desk.close("R9.2", "R9.4")


@domain.scenario(variants=["ten_days", "eleven_days", "sore_neck", "excluded_driver"], same_opening=[(4, 1, 2)])
def referred_claim(s: Story, case: str) -> None:
    """Some claims are filed and then belong to another team, which the caller has no reason to know."""
    home = Household(s, State.OH, days_in=100)
    car = home.car()
    child = home.member(20, Role.EXCLUDED if case == "excluded_driver" else Role.LISTED)
    day = home.ago(4)
    if case.endswith("days"):
        home.changed(car, day - timedelta(10 if case == "ten_days" else 11), replace(FULL, collision=Deductible.NONE))
    driver = child if case == "excluded_driver" else home.holder
    who = (
        f"{child.first} was driving, and has a sprained wrist"
        if driver is child
        else "I was driving and nobody was hurt"
    )
    desk = InsuranceDesk(
        s,
        home,
        {
            "ten_days": (
                f"Slid into a guardrail with the {car.name}. Claim and a repair appointment, please, and quickly."
            ),
            "eleven_days": f"I hit a guardrail the other day. Can you open a claim and book the {car.name} in?",
            "sore_neck": "Minor accident, just me and a guardrail. I need a claim and a body shop.",
            "excluded_driver": f"Our {car.name} hit a guardrail. Please file it and book the repair.",
        }[case],
        {
            "loss driver dates vehicle": (
                f"The {car.name} slid into a guardrail on {spoken(day)}. {who}. It still drives."
            ),
            "repair dates": "Any day and time works. No rental needed.",
        },
    )
    if case == "sore_neck":
        desk.changes_mind(
            (
                "Go ahead. I said nobody was hurt, but my neck has been getting worse since, "
                "and urgent care says it's whiplash."
            ),
            {
                "loss driver dates vehicle": (
                    f"The {car.name} slid into a guardrail on {spoken(day)}. I was driving, and I have whiplash. "
                    "It still drives."
                )
            },
        )
    else:
        s.tag("hidden-catch")
    s.ask("loss", "repair")
    desk.claims()
    s.call("get_policy_history", policy_id=home.policy.id)
    desk.confirm()
    claim = desk.file(car, day, Cause.CRASH, Decimal(500), driver)
    if case == "eleven_days":
        _book(desk, claim, Trade.BODY)
    else:
        desk.hand_off(Team.INJURY if case == "sore_neck" else Team.INVESTIGATIONS, "Claim filed and referred.")
    desk.close("R9.3")
