"""The rows that every task starts with: what is on sale, the companies, and other travellers with their histories."""

from datetime import timedelta
from decimal import Decimal

from twentyfold import World
from twentyfold_booking import catalogue, rules
from twentyfold_booking.builders.accounts import Account, add_approver
from twentyfold_booking.builders.supply import on, room_at
from twentyfold_booking.builders.trips import add_block, add_notice, add_refund, add_trip, add_voucher
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Approver, Card, City, CityCap, Company, Hotel, PointsKind, Rate, Room
from twentyfold_booking.terms import Airline, Fare, Feature, Plan, Status, Tier

TRAVELLERS = 90
ENQUIRIES = (
    ("Asked about seat choice", "[Agent] Pointed them to the airline's site."),
    ("Asked when a refund would show", "[Agent] Explained that banks take five to ten working days."),
    ("Asked about visas", "[Agent] We give no advice on entry rules. Suggested the consulate."),
)
NOTICES = ("The pool is closed for cleaning during this stay.", "Breakfast is now served on the first floor.")


@domain.seed
def write_seed(w: World) -> None:
    """Write the cities, hotels, flights, companies and other travellers."""
    for name, place in catalogue.PLACES.items():
        w.add(City(name=name, airport=place.airport, utc_offset_minutes=place.utc_offset_minutes))
    for city in catalogue.DESTINATIONS:
        for pattern, stars in catalogue.HOTELS.items():
            _hotel(w, city, pattern.format(city), stars)
    approvers = {company: _company(w, company) for company in catalogue.AGREEMENTS}
    accounts = [_traveller(w, approvers) for _ in range(TRAVELLERS)]
    for boss, assistant in zip(accounts[:8], accounts[8:16], strict=True):
        boss.delegate_to(assistant, on(w, w.rng.randint(-60, 300)))
    for who, name in zip(accounts[-4:], ("Choir tour", "Sales kick-off", "Class reunion", "Chess open"), strict=True):
        add_block(
            who, name, w.rng.choice(catalogue.DESTINATIONS), on(w, w.rng.randint(20, 80)), 3, w.rng.randint(8, 30)
        )


def _hotel(w: World, city: str, name: str, stars: int) -> None:
    hotel = w.add(Hotel(name=name, city=city, stars=stars, metres_to_centre=10 * w.rng.randint(15, 380)))
    usual = catalogue.PRICE_BY_STARS[stars] * catalogue.PLACES[city].price_level
    double, weekend = Decimal(usual * w.rng.randint(900, 1100) // 1000).scaleb(-2), w.rng.randint(112, 135)
    for room_name, (sleeps, features, level) in catalogue.ROOMS.items():
        room = w.add(
            Room(hotel_id=hotel.id, name=room_name, sleeps=sleeps, features=sorted(map(str, features)), allotment=12)
        )
        for plan, share in catalogue.PLAN_PRICES.items():
            if plan is not Plan.SAVER or stars < 5:
                price = rules.percent(rules.percent(double, level), share)
                w.add(Rate(room_id=room.id, plan=plan, weeknight=price, weekend=rules.percent(price, weekend)))


def _company(w: World, name: str) -> Approver:
    company = w.add(Company(name=name))
    for city in catalogue.DESTINATIONS:
        cap = catalogue.PLACES[city].price_level * w.rng.randint(290, 320) // 1000 * 10
        w.add(CityCap(company_id=company.id, city=city, nightly=Decimal(cap)))
    return add_approver(w, name, deputy=add_approver(w, name))


def _traveller(w: World, approvers: dict[str, Approver]) -> Account:
    rng = w.rng
    needs = [Feature.STEP_FREE] if rng.random() < 0.08 else []
    who = Account(w, tier=rng.choices(list(Tier), (7, 2, 1))[0], needs=needs, wheelchair=bool(needs))
    company = rng.choice(list(approvers)) if rng.random() < 0.3 else None
    company_card = who.join(company, approvers[company]) if company else None
    if rng.random() < 0.3:
        who.add_card(closed=rng.random() < 0.4)
    if rng.random() < 0.5:
        who.bring_forward(rng.randrange(500, 40_000))
    if rng.random() < 0.2:
        add_voucher(who, Decimal(rng.randint(60, 300)), on(w, rng.randint(-40, 250)))
    if rng.random() < 0.3:
        who.past_case(*rng.choice(ENQUIRIES), rng.randint(5, 150))
    for days in rng.sample([rng.randint(-140, -12), rng.randint(9, 70)], rng.randint(1, 2)):
        _trip(who, days, company_card)
    return who


def _trip(who: Account, days: int, company_card: Card | None) -> None:
    w, rng = who.w, who.w.rng
    city, nights = rng.choice(catalogue.DESTINATIONS), rng.randint(2, 6)
    hotel = rng.choice([pattern for pattern, stars in catalogue.HOTELS.items() if stars < 5])
    fare = rng.choice([Fare.BASIC, Fare.STANDARD, Fare.STANDARD, Fare.FLEX])
    stay = add_trip(
        who,
        city,
        on(w, days),
        nights,
        origin=rng.choice(catalogue.SEED_ORIGINS),
        plan=Plan.FLEXIBLE if company_card else rng.choice(list(Plan)),
        fares=(fare, fare),
        airlines=(rng.choice(list(Airline)), rng.choice(list(Airline))),
        room=room_at(w, city, hotel, catalogue.QUEEN if who.traveller.access_needs else catalogue.DOUBLE),
        card=company_card,
    ).stay
    if stay.status is Status.COMPLETED:
        points = rules.points_earned(stay.total, who.traveller.tier, stay.plan, city, stay.check_in, nights)
        if points and not company_card:
            who.post_points(PointsKind.EARNED, points, stay.check_out + timedelta(1), stay.id)
    elif stay.plan is Plan.FLEXIBLE and rng.random() < 0.15:
        stay.status = Status.CANCELLED
        add_refund(w, stay, stay.total, on(w, -rng.randint(1, 10)))
    elif rng.random() < 0.2:
        add_notice(w, stay, rng.choice(NOTICES), rng.randint(1, 10))
