"""The policies, shops and lenders that every task starts from."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from twentyfold import World
from twentyfold_insurance import catalogue
from twentyfold_insurance.builders.household import FULL, LIABILITY_ONLY, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    ClaimStatus,
    Document,
    DocumentKind,
    Lender,
    LenderNotice,
    NoticeKind,
    Shop,
    Slot,
    Territory,
    Trade,
)
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import Cause, Deductible, FeeKind, Plan, Role, State, Tier

HOUSEHOLDS = 86
# Name, trade, in network, specialist, and the working days from today on which it has a slot.
# The shop that is soonest free is out of network, and the specialist is the last.
SHOPS = [
    ("Quickfix Collision", Trade.BODY, False, True, [1, 2, 4, 6]),
    ("Body Works", Trade.BODY, True, False, [2, 3, 5, 7, 9]),
    ("Coachcraft", Trade.BODY, True, True, [4, 6, 8, 10]),
    ("Discount Glass", Trade.GLASS, False, True, [1, 2, 4]),
    ("Auto Glass", Trade.GLASS, True, False, [1, 2, 5, 7]),
    ("Clearview", Trade.GLASS, True, True, [3, 4, 6, 8]),
]
LOSSES = {
    Cause.CRASH: "Reversed into a post in a parking garage.",
    Cause.ANIMAL: "Struck a deer at dusk.",
    Cause.WEATHER: "Hail on the roof and hood.",
    Cause.VANDALISM: "Doors keyed overnight.",
}
ENQUIRIES = [
    ("Trip to Canada", "Explained that the ordinary ID card is accepted there."),
    ("Renewal premium", "Went through the renewal offer. No change wanted."),
    ("Towing a trailer", "Explained that liability extends to a small trailer."),
]


@domain.seed
def write_seed(w: World) -> None:
    """Write the lenders, territories, shops and other households."""
    for name, city, deductible, liability in catalogue.LENDERS:
        w.add(Lender(id=w.new_id(Lender), name=name, city=city, max_deductible=deductible, min_liability=liability))
    for state in State:
        _territories(w, state)
        _shops(w, state)
    for _ in range(HOUSEHOLDS):
        _household(w)


def _territories(w: World, state: State) -> None:
    city, prefix = catalogue.CITIES[state]
    until = {catalogue.RESTRICTED_ZIP: w.today + timedelta(3), catalogue.LIFTED_ZIP: w.today - timedelta(1)}
    for ending, percent in (catalogue.CALM_ZIPS | dict.fromkeys(until, 114)).items():
        w.add(
            Territory(
                zip_code=prefix + ending,
                city=city,
                state=state,
                rate_percent=percent + w.rng.randint(-2, 2),
                restricted_until=until.get(ending),
            )
        )


def _shops(w: World, state: State) -> None:
    working = [day for ahead in range(30) if (day := w.today + timedelta(ahead + 1)).weekday() < 5]
    for name, trade, in_network, specialist, days in SHOPS:
        body = trade is Trade.BODY
        shop = Shop(
            id=w.new_id(Shop),
            name=f"{catalogue.CITIES[state][0]} {name}",
            state=state,
            trade=trade,
            in_network=in_network,
            ev_certified=specialist and body,
            calibration=specialist and not body,
        )
        w.add(shop)
        for number, nth in enumerate(days):
            starts = datetime.combine(working[nth - 1], time(14 if number % 2 else 9))
            ready = working[nth - 1 + (w.rng.randint(3, 6) if body else 0)]
            w.add(Slot(id=w.new_id(Slot), shop_id=shop.id, starts_at=starts, ready_on=ready))


def _household(w: World) -> None:
    rng = w.rng
    plan = Plan.PAID_IN_FULL if rng.random() < 0.25 else Plan.MONTHLY
    home = Household(w, plan=plan, days_in=rng.randint(20, 165), age=rng.randint(26, 78))
    if rng.random() < 0.55:
        home.member(rng.randint(26, 70), rng.choice([Role.NAMED_INSURED, Role.LISTED]), rng.choice(list(Tier)[1:]))
    if rng.random() < 0.2:
        home.member(rng.randint(18, 23))
    lender = rng.choice(catalogue.LENDERS)[0] if rng.random() < 0.4 else None
    cover = replace(FULL, rental=rng.random() < 0.5, roadside=rng.random() < 0.5)
    cars = [home.car(cover, lender=lender)]
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        cars.append(home.car(rng.choice([FULL, LIABILITY_ONLY, Cover(Deductible.D1000, Deductible.D250)])))
    if rng.random() < 0.25:
        home.changed(cars[0], home.ago(rng.randint(2, 18)), replace(cover, collision=Deductible.D250))
    if plan is Plan.MONTHLY and rng.random() < 0.4:
        home.card = home.method("checking account")
        home.policy.autopay_method_id = home.card.id
    _history(home, behind=plan is Plan.MONTHLY and not home.policy.autopay_method_id and rng.random() < 0.25)
    if rng.random() < 0.3:
        cause = rng.choice(sorted(LOSSES))
        home.claim(cars[0], rng.randint(60, 190), cause, LOSSES[cause], ClaimStatus.CLOSED)
    if rng.random() < 0.3:
        home.note(*rng.choice(ENQUIRIES), rng.randint(5, 190))
    for car in cars:
        w.add(
            Document(
                id=w.new_id(Document),
                policy_id=home.policy.id,
                kind=DocumentKind.ID_CARD,
                vehicle_id=car.id,
                sent_on=home.policy.term_start,
            )
        )
        if car.lien:
            w.add(
                LenderNotice(
                    id=w.new_id(LenderNotice),
                    lien_id=car.lien.id,
                    kind=NoticeKind.EVIDENCE,
                    sent_on=car.vehicle.coverage_from,
                )
            )


def _history(home: Household, *, behind: bool) -> None:
    rng, ledger = home.w.rng, home.bill(unpaid=int(behind))
    late = (home.w.today - ledger.unpaid[0].due_on).days if behind else 0
    if late > 15:
        ledger.lapse(home.ago(late - 15))
    elif late > 3:
        ledger.fee(FeeKind.LATE, home.ago(late - 3))
    if ledger.instalments and rng.random() < 0.2:
        day = home.ago(rng.randint(200, 500))
        ledger.fee(FeeKind.LATE, day, waived_on=day + timedelta(4))
    if ledger.instalments and rng.random() < 0.2:
        ledger.extended(home.ago(rng.randint(200, 500)))
