"""A loyalty account to reconcile, in which each stay's nights and bonus bear on all the later ones."""

from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from twentyfold import Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.trips import add_notice, add_refund
from twentyfold_booking.catalogue import ORRERY
from twentyfold_booking.models import Card, Charge, PointsKind, Stay, Voucher, VoucherKind
from twentyfold_booking.queries import points_balance
from twentyfold_booking.rules import ZERO
from twentyfold_booking.terms import Plan, Tier
from twentyfold_hard.booking.builders import Cast, as_sold, book, note
from twentyfold_hard.booking.domain import domain
from twentyfold_hard.booking.playbook.desk import SeniorDesk
from twentyfold_hard.booking.rules import finance, loyalty, stays, suppliers
from twentyfold_hard.booking.rules.suppliers import PROPERTIES, on
from twentyfold_hard.frame import Kind, tags
from twentyfold_systems import spoken

_FLEXIBLE, _SEMI, _SAVER = Plan.FLEXIBLE, Plan.SEMI_FLEX, Plan.SAVER
_ABSENT, _RAISED, _WENT = "who slept in Lisbon", "the word about Honolulu", "who went to Singapore"
_LENT, _MISSED, _HANDED_OVER = "Ternhouse Lisbon", "The Quillon Honolulu", "Alcove Singapore Central"
_ELSEWHERE = {"Ternhouse New York": "did not set foot off it", "Ternhouse London": "Writing from the Alcove in Tokyo"}
"""Stays that only their dates show to have been somebody else's, and the words that put the member elsewhere."""


class Visit(NamedTuple):
    """A completed stay, the points that were posted for each dollar of it, and anything odd about its money."""

    hotel: str
    plan: Plan
    booked: date
    check_in: date
    nights: int
    posted: int
    money: str = ""


_VISITS = (
    Visit("Alcove London Waterfront", _FLEXIBLE, on(1, 4), on(1, 19), 3, 5),
    Visit("Larkmoor Inn London", _SEMI, on(1, 14), on(2, 9), 2, 15),
    Visit("Ternhouse San Francisco", _SAVER, on(1, 27), on(2, 23), 3, 0),
    Visit("Pembry Grand New York", _FLEXIBLE, on(2, 20), on(3, 16), 2, 0, "company"),
    Visit(_LENT, _FLEXIBLE, on(3, 3), on(4, 6), 3, 15),
    Visit("Ternhouse Delhi", _SAVER, on(3, 12), on(4, 20), 4, 0),
    Visit(_MISSED, _SEMI, on(3, 30), on(5, 11), 2, 0),
    Visit("The Quillon Tokyo", _FLEXIBLE, on(4, 27), on(6, 8), 4, 5),
    Visit("Ternhouse New York", _FLEXIBLE, on(5, 7), on(6, 16), 2, 5),
    Visit("Alcove New York Waterfront", _FLEXIBLE, on(5, 26), on(6, 29), 2, 5, "closed card"),
    Visit("Larkmoor Inn Tokyo", _SEMI, on(5, 2), on(7, 13), 2, 0),
    Visit("Alcove Honolulu Central", _FLEXIBLE, on(7, 2), on(8, 3), 3, 5),
    Visit(_HANDED_OVER, _FLEXIBLE, on(7, 6), on(8, 17), 4, 12, "points"),
    Visit("The Quillon Singapore", _SEMI, on(7, 28), on(9, 7), 3, 6, "refund"),
    Visit("Ternhouse London", _SEMI, on(8, 5), on(9, 21), 1, 6),
    Visit("Alcove Tokyo Central", _FLEXIBLE, on(8, 12), on(9, 21), 2, 6),
    Visit("The Quillon New York", _FLEXIBLE, on(9, 2), on(10, 5), 2, 18),
    Visit("Pembry Grand Lisbon", _SEMI, on(8, 27), on(10, 12), 3, 12),
    Visit("Alcove Singapore Waterfront", _FLEXIBLE, on(9, 16), on(10, 26), 4, 0),
    Visit("The Quillon London", _FLEXIBLE, on(10, 8), on(11, 9), 2, 6),
)


class Entry(NamedTuple):
    """A stay, the whole dollars on which it earns, and the sum of its `earned` entries."""

    hotel: str
    stay: Stay
    dollars: int
    posted: int


def _make_up_for_a_fault(who: Account, stay: Stay, visit: Visit) -> Decimal:
    """Money that came back after the stay's points were posted."""
    back, day = stays.fault_refund(as_sold(stay, visit.hotel), 1), stay.check_out + timedelta(6)
    text = f"We confirm that the guest's room had no hot water on the night of {spoken(stay.check_in)}."
    add_notice(who.w, stay, text, (who.w.today - stay.check_out).days)
    if visit.money == "refund":
        add_refund(who.w, stay, back, day)
    else:
        expires_on = day + timedelta(365)
        who.w.add(
            Voucher(
                traveller_id=who.id, booking_id=stay.id, kind=VoucherKind.CREDIT, amount=back, expires_on=expires_on
            )
        )
    return back


def _enter(who: Account, visit: Visit, cards: dict[str, Card]) -> Entry:
    card, share = cards.get(visit.money), 25 * (visit.money == "points")
    stay = book(who, visit.hotel, visit.plan, visit.booked, visit.check_in, visit.nights, card=card, points_share=share)
    (charge,) = who.w.all(Charge, Charge.booking_id == stay.id)
    paid = ZERO if visit.money == "company" else charge.amount
    if posted := int(paid) * visit.posted:
        who.post_points(PointsKind.EARNED, posted, stay.check_out + timedelta(1), stay.id)
    back = _make_up_for_a_fault(who, stay, visit) if visit.money in ("refund", "closed card") else ZERO
    if visit.money == "refund":
        debit = int(back) * finance.POINTS_BACK_PER_DOLLAR
        who.post_points(PointsKind.EARNED, -debit, stay.check_out + timedelta(6), stay.id)
        posted -= debit
    return Entry(visit.hotel, stay, int(paid - back), posted)


def _reconcile(desk: SeniorDesk, entries: list[Entry], facts: Collection[str]) -> Tier:
    """Correct each stay in turn, give the award, and return the tier that the member has reached."""
    missed, nights = desk.missed, 0
    cities: set[str] = set()
    bonus_left = loyalty.BONUS_A_YEAR if "DB-907" in missed else loyalty.LARGER_BONUS_A_YEAR
    absent = {_LENT: _ABSENT in facts and _ABSENT not in missed, _HANDED_OVER: _WENT in missed}
    absent |= {hotel: hotel not in missed for hotel in _ELSEWHERE}
    for hotel, stay, dollars, posted in entries:
        sold, counts = as_sold(stay, hotel), not absent.get(hotel)
        was_raised = hotel == _MISSED and _RAISED in facts and _RAISED not in missed
        in_time = posted or was_raised or (desk.s.today - stay.check_out).days <= loyalty.CLAIM_DAYS
        base = dollars * loyalty.per_dollar(sold, loyalty.tier_for(nights), missed) if counts and in_time else 0
        bonus = min(base * (loyalty.multiple(sold, missed) - 1), bonus_left)
        bonus_left -= bonus
        desk.credit(stay, PointsKind.EARNED, base + bonus - posted)
        qualifying = loyalty.qualifying_nights(sold, missed) * counts
        nights += qualifying
        if qualifying and PROPERTIES[hotel].city not in cities:
            cities.add(PROPERTIES[hotel].city)
            if len(cities) == loyalty.EXPLORER_CITIES:
                desk.goodwill(stay, loyalty.EXPLORER_POINTS)
    return loyalty.tier_for(nights)


def _read_up(desk: SeniorDesk, facts: Collection[str]) -> None:
    reader = desk.reader
    reader.articles("HB-220", "LP-501", "LP-502", "LP-503", "LP-504", "LP-505", "KB-111")
    reader.search("promotion points", "KB-112", "KB-113")
    desk.read_sheets(*(visit.hotel for visit in _VISITS if visit.hotel not in _ELSEWHERE))
    reader.search("Greyling Shaw points", "SC-2634")
    for operator in (suppliers.CORVANE, suppliers.HIGHMOOR):
        reader.buried_in(operator, suppliers.AGREEMENTS[operator])
    desk.dig(
        {
            "SC-2609": "Fenwick Rao nights",
            "SC-2613": "Shinjuku",
            "SC-2629": PROPERTIES["Alcove Honolulu Central"].code,
            "SC-2639": "SC-2634",
            "DB-907": "LP-503",
            "SI-607": "goodwill",
        }
    )
    reader.buried(PROPERTIES["Larkmoor Inn London"].sheet, "base points only")
    for hotel, words in _ELSEWHERE.items():
        reader.buried(hotel, words)
    reader.buried(_WENT, "got on the plane myself")
    for fact, words in {_ABSENT: "from my own kitchen", _RAISED: "hasn't budged"}.items():
        if fact in facts:
            reader.buried(fact, words)


@domain.scenario(
    variants=[(7500, {_ABSENT, _RAISED}), (7500, {_RAISED}), (8500, {_ABSENT}), (8500, {_ABSENT, _RAISED})],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.CROWDED, Kind.DECISIONS, Kind.CALLER),
)
def loyalty_account(s: Story, variant: tuple[int, set[str]]) -> None:
    """Twenty stays' points and the tier are put right. Twins differ in who used a room, or in one remark in July."""
    gifts, facts = variant
    cast = Cast(s)
    me = cast.enrol("me", tier=Tier.GOLD)
    cards = {"company": me.join(ORRERY), "closed card": me.add_card("Visa", closed=True)}
    me.bring_forward(s.rng.randrange(9000, 14_000))
    me.post_points(PointsKind.GOODWILL, 2500, on(1, 1) - timedelta(12))
    me.post_points(PointsKind.GOODWILL, gifts, on(3, 24))
    note(me, on(1, 8), "January statement", "Begins the year as a member.", "Loyalty")
    note(me, on(2, 4), "Status match", "Asked for gold, to match an airline's card. Told them it should be fine.")
    note(me, on(2, 12), "Status match", "The other programme's card had expired, so we could not proceed.", "Loyalty")
    note(me, on(3, 24), "Account locked", "Locked out for six weeks by our mistake. Goodwill posted.", "Loyalty")
    entries = [_enter(me, visit, cards) for visit in _VISITS]
    cast.talk("points.md", absent=_ABSENT in facts, raised=_RAISED in facts)
    opening = (
        "My points have looked wrong all year. Please reconcile my whole loyalty account and correct whatever needs "
        "it. I've been gold since February, when you matched my airline card, and several stays never showed up at "
        "all."
    )
    desk = SeniorDesk(s, me, opening, {"scope": "All of my stays this calendar year, up or down."})
    desk.study(me, "get_traveller", "get_wallet", "list_points")
    desk.reader.threads(me.id)
    _read_up(desk, facts)
    desk.confirm()

    tier = _reconcile(desk, entries, facts)
    if tier is not me.traveller.tier:
        desk.write("set_tier", traveller_id=me.id, tier=tier)
    desk.tell("Your balance is now {} points.", points_balance(s, me.id))
    desk.done("S6")
