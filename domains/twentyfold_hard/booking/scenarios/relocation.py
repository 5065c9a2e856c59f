"""A party whose hotel has closed is rehoused in a fixed order, and each booking takes a room from the next."""

from collections import Counter
from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from twentyfold import Story
from twentyfold_booking import rules as standard
from twentyfold_booking.builders.supply import quote
from twentyfold_booking.builders.trips import add_charge, add_notice, add_refund
from twentyfold_booking.catalogue import DOUBLE, PLAN_PRICES, QUEEN, ROOMS
from twentyfold_booking.models import ClaimKind, PartnerClaim, PointsKind, Rate, Room, Stay
from twentyfold_booking.rules import ZERO
from twentyfold_booking.terms import Feature, Plan, Status, Tier
from twentyfold_hard.booking.builders import Cast, book, note, room_in
from twentyfold_hard.booking.domain import domain
from twentyfold_hard.booking.models import Repricing
from twentyfold_hard.booking.playbook.desk import SeniorDesk
from twentyfold_hard.booking.rules import stays, suppliers
from twentyfold_hard.booking.rules.suppliers import PROPERTIES, on
from twentyfold_hard.frame import Kind, in_force, tags

_CLOSED, _DATES = "Larkmoor Inn Lisbon", (on(12, 7), on(12, 10))
_NIGHTS = standard.nights(*_DATES)
_STOCK = {
    "Ternhouse Lisbon": (104, (1, 0, 1, 0, 0)),
    "Alcove Lisbon Waterfront": (151, (1, 1, 1, 1, 1)),
    "Alcove Lisbon Central": (158, (2, 1, 1, 1, 1)),
    "The Quillon Lisbon": (138, (1, 1, 1, 1, 1)),
    "Pembry Grand Lisbon": (285, (3, 3, 3, 3, 3)),
}
"""Each hotel's price for a double, and how many are left of each room type, in the catalogue's order."""

_REPRICED, _RISE, _RISING = "The Quillon Lisbon", 15, "the rising prices"
_BATH, _DEAF, _CAST = "the bath", "the deaf husband", "the plaster cast"
_CHILD, _TRAIN, _PET, _COUSIN = "the boy's age", "the late train", "the dog", "the cousin's flat"
_WORDS = {
    _BATH: "over the side of a tub",
    _DEAF: "sleep through a brass band",
    _CAST: "until the second week of January",
    _CHILD: "born the spring after",
    _TRAIN: "ten to midnight",
    _PET: "no use to anybody",
    _COUSIN: "spare bed",
    _RISING: "revises them after every sale",
}
_FEATURES = {_BATH: Feature.ROLL_IN_SHOWER, _DEAF: Feature.HEARING_KIT, _CAST: Feature.STEP_FREE}
_STEP_FREE = (Feature.STEP_FREE,)


class Guest(NamedTuple):
    """A member of the party, and the fact about them that only the threads give."""

    tier: Tier
    booked: date
    plan: Plan
    guests: int = 1
    fact: str = ""
    needs: tuple[Feature, ...] = ()


_GUESTS = {
    "me": Guest(Tier.MEMBER, on(9, 1), Plan.FLEXIBLE),
    "ana": Guest(Tier.GOLD, on(9, 21), Plan.FLEXIBLE, 1, _BATH, _STEP_FREE),
    "bo": Guest(Tier.MEMBER, on(9, 2), Plan.SEMI_FLEX, 2, _DEAF),
    "cy": Guest(Tier.MEMBER, on(9, 9), Plan.SAVER, 1, _CAST),
    "dee": Guest(Tier.MEMBER, on(9, 15), Plan.FLEXIBLE, 2, _CHILD, _STEP_FREE),
    "eli": Guest(Tier.PLATINUM, on(9, 28), Plan.FLEXIBLE, 1, _TRAIN),
    "fay": Guest(Tier.GOLD, on(9, 4), Plan.SAVER, 1, _PET),
    "gus": Guest(Tier.GOLD, on(9, 3), Plan.SEMI_FLEX, 1, _COUSIN),
    "hal": Guest(Tier.MEMBER, on(10, 20), Plan.FLEXIBLE, 2),
}
_LATE_JOINER = "hal"


class Offer(NamedTuple):
    """A room type, its flexible total, and how many were left when the call began."""

    hotel: str
    room: Room
    total: Decimal
    left: int


def _stock_the_city(s: Story) -> list[Offer]:
    offers, level = [], Decimal(s.rng.randint(980, 1020)) / 1000
    for hotel, (double, counts) in _STOCK.items():
        for (name, (_, _, share)), left in zip(ROOMS.items(), counts, strict=True):
            room = room_in(s, hotel, name)
            for rate in s.all(Rate, Rate.room_id == room.id):
                rate.weeknight = standard.percent(double * level * share / 100, PLAN_PRICES[rate.plan])
                rate.weekend = standard.percent(rate.weeknight, 120)
            others = s.all(Stay, Stay.room_id == room.id, Stay.status.in_([Status.CONFIRMED, Status.CHECKED_IN]))
            taken = Counter(night for one in others for night in standard.nights(one.check_in, one.check_out))
            room.allotment = left + max(taken.values(), default=0)
            total = quote(s, room, Plan.FLEXIBLE, *_DATES)
            assert total is not None
            offers.append(Offer(hotel, room, total, room.allotment - max(taken[night] for night in _NIGHTS)))
    s.add(Repricing(hotel_id=room_in(s, _REPRICED).hotel_id, percent=_RISE))
    return offers


def _needs(guest: Guest, unknown: Collection[str]) -> set[Feature]:
    return {*guest.needs, *(need for fact, need in _FEATURES.items() if fact == guest.fact and fact not in unknown)}


def _suits(offer: Offer, guest: Guest, unknown: Collection[str]) -> bool:
    fact, needs = "" if guest.fact in unknown else guest.fact, _needs(guest, unknown)
    is_stopped = in_force(False, stays.FENWICK_STOP, suppliers.NOW.date(), unknown)
    has_no_lift = offer.hotel == in_force("", [stays.LIFT_WORKS], _DATES[0], unknown)
    bars = (
        is_stopped and PROPERTIES[offer.hotel].operator == suppliers.FENWICK,
        has_no_lift and Feature.STEP_FREE in needs,
        fact == _CHILD and offer.hotel in stays.ADULTS_ONLY,
        fact == _TRAIN and offer.hotel in stays.EARLY_CLOSERS,
        fact == _PET and offer.hotel not in stays.TAKE_PETS,
    )
    return offer.room.sleeps >= guest.guests and needs <= set(offer.room.features) and not any(bars)


def _cost(offer: Offer, guest: Guest, taken: list[Offer | None], unknown: Collection[str]) -> Decimal:
    nightly = offer.total / len(_NIGHTS)
    for sale in taken:
        if sale and sale.hotel == offer.hotel == _REPRICED and _RISING not in unknown:
            nightly = standard.percent(nightly, 100 + _RISE)
    levy = stays.FACILITY_CHARGES.get(offer.hotel, ZERO)
    levy = levy and in_force(levy, [stays.LOWER_FACILITY_CHARGE], _DATES[0], unknown)
    return (nightly + levy * guest.guests) * len(_NIGHTS)


def _rehouse(offers: list[Offer], unknown: Collection[str]) -> list[tuple[str, Offer | None]]:
    """Everybody in order, with their new room, in the eyes of somebody to whom these facts are unknown."""

    def has_a_bed(guest: Guest) -> bool:
        return guest.fact == _COUSIN and _COUSIN not in unknown

    def place(key: str) -> tuple[bool, bool, int, date]:
        guest = _GUESTS[key]
        return has_a_bed(guest), not _needs(guest, unknown), -list(Tier).index(guest.tier), guest.booked

    plan: list[tuple[str, Offer | None]] = []
    for key in sorted(_GUESTS, key=place):
        guest, taken = _GUESTS[key], [offer for _, offer in plan]
        free = [one for one in offers if taken.count(one) < one.left and _suits(one, guest, unknown)]
        best, second, *_ = sorted(free, key=lambda one: _cost(one, guest, taken, unknown))
        assert _cost(best, guest, taken, unknown) < _cost(second, guest, taken, unknown)
        plan.append((key, None if has_a_bed(guest) else best))
    return plan


def _book_the_party(s: Story, cast: Cast) -> dict[str, Stay]:
    old = {}
    for key, guest in _GUESTS.items():
        who = cast.enrol(key, tier=guest.tier, needs=guest.needs)
        details = {"room": QUEEN if guest.needs else DOUBLE, "guests": guest.guests, "points_share": 30 * (key == "bo")}
        old[key] = book(who, _CLOSED, guest.plan, guest.booked, _DATES[0], len(_NIGHTS), **details)
        add_notice(s, old[key], "A burst main has closed the hotel until December 10. We cannot honour this stay.", 4)
    cast["eli"].post_points(PointsKind.GOODWILL, 5000, on(5, 12))
    note(cast["eli"], on(5, 12), "Wrong name on statement", "Our mistake, twice over. Goodwill posted.", "Loyalty")
    later = book(cast.enrol("ivy"), _CLOSED, Plan.FLEXIBLE, on(9, 8), on(12, 11), 2)
    add_notice(s, later, "A burst main has closed the hotel until December 10. This guest's room will be ready.", 4)
    return old


def _moved_already(s: Story, cast: Cast) -> Decimal:
    """One traveller rang on the first day. Returns what was claimed for them."""
    who, day = cast.enrol("jo"), s.today - timedelta(4)
    old = book(who, _CLOSED, Plan.FLEXIBLE, on(9, 11), _DATES[0], len(_NIGHTS))
    add_notice(s, old, "A burst main has closed the hotel until December 10. We cannot honour this stay.", 4)
    new = book(who, "Alcove Lisbon Central", Plan.FLEXIBLE, day, _DATES[0], len(_NIGHTS), paid=False)
    old.status, claimed = Status.CANCELLED, stays.BRIGHTWATER_RELOCATION + new.total - old.total
    add_refund(s, old, old.total, day)
    add_charge(s, new, who.card, old.total)
    s.add(PartnerClaim(booking_id=old.id, kind=ClaimKind.RELOCATION, amount=claimed))
    who.post_points(PointsKind.GOODWILL, standard.GOODWILL_POINTS[Tier.MEMBER], day, old.id)
    note(who, day, "Hotel closed", f"Relocated from {old.id} to {new.id}. Happy with it, and nothing more is due.")
    return claimed


def _read_up(desk: SeniorDesk, cast: Cast, party_id: str, offers: list[Offer], untrue: set[str]) -> None:
    reader, joiner = desk.reader, cast[_LATE_JOINER]
    reader.articles("HB-230", "KB-123")
    reader.look("list_parties", organiser_id=cast["me"].id)
    reader.threads(party_id)
    reader.threads(cast["me"].id)
    reader.look("find_travellers", query=joiner.traveller.name)
    reader.look("get_traveller", traveller_id=joiner.id)
    for who in cast.values():
        desk.study(who)
    reader.look("list_points", traveller_id=cast["eli"].id)
    reader.look("search_hotels", city="Lisbon", check_in=_DATES[0], check_out=_DATES[1])
    desk.read_sheets(_CLOSED, *list(_STOCK)[:-1])
    reader.search("Fenwick Rao relocated", "SC-2640")
    reader.search(f"{suppliers.HIGHMOOR} agreement", "SA-308")
    desk.dig({"SA-302": suppliers.BRIGHTWATER, "SI-607": "goodwill", "SC-2644": "SC-2640"})

    def decides_a_room(fact: str) -> bool:
        return _rehouse(offers, {*untrue, fact}) != _rehouse(offers, untrue)

    for paper, hotel in {"SC-2642": stays.LIFT_WORKS.value, "SC-2643": _REPRICED}.items():
        desk.dig({paper: PROPERTIES[hotel].code}, decisive=decides_a_room(paper))
    for fact, words in _WORDS.items():
        if fact == _BATH or decides_a_room(fact):
            reader.buried(fact, words)


@domain.scenario(
    variants=[set(), {_CAST}, {_COUSIN}, {_COUSIN, _PET}],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.ORDER, Kind.MOVING),
)
def closed_hotel(s: Story, untrue: set[str]) -> None:
    """Nine travellers are rehoused as rooms run out and prices rise. Twins differ in a plaster cast, or in a dog."""
    cast = Cast(s)
    old = _book_the_party(s, cast)
    claimed = _moved_already(s, cast)
    offers = _stock_the_city(s)
    party = cast.party("Harbour Lights Choir, Lisbon", without=_LATE_JOINER)
    cast.talk("relocation.md", party, cast=_CAST not in untrue, pet=_PET not in untrue, cousin=_COUSIN not in untrue)
    opening = (
        "I organise the Harbour Lights Choir's trip to Lisbon in December, and I hear that the Larkmoor Inn is "
        "flooded. Please move everybody who needs moving, me included, and sort out the money. Any decent hotel will "
        "do."
    )
    desk = SeniorDesk(s, cast["me"], opening, {"scope": "Everybody who is coming with the choir and has lost a room."})
    _read_up(desk, cast, party.id, offers, untrue)
    desk.confirm()

    unknown = {*untrue, *desk.missed}
    for key, offer in _rehouse(offers, unknown):
        who, stay, excess = cast[key], old[key], ZERO
        if _GUESTS[key].fact == _BATH and _BATH not in unknown:
            desk.write("set_access_needs", traveller_id=who.id, needs=sorted(_needs(_GUESTS[key], unknown)))
        desk.write("cancel_stay", stay_id=stay.id)
        desk.give_back(stay, stay.total)
        if offer:
            new = desk.book_stay(stay, offer.room.id, Plan.FLEXIBLE, *_DATES)
            desk.charge(new, who.card, min(stay.total, new.total))
            if offer.hotel == _REPRICED:
                desk.reader.look("search_hotels", city="Lisbon", check_in=_DATES[0], check_out=_DATES[1])
            desk.tell(f"{who.traveller.name} now has {{}}.", new.id)
            excess = max(new.total - stay.total, ZERO)
        claim = min(stays.BRIGHTWATER_RELOCATION + excess, stays.BRIGHTWATER_CLAIM_LIMIT - claimed)
        desk.claim(stay, ClaimKind.RELOCATION, standard.RELOCATION_CLAIM + excess if "SA-302" in unknown else claim)
        claimed += claim
        desk.goodwill(stay, standard.GOODWILL_POINTS[who.traveller.tier])
    desk.done("H6", "P2")
