"""When the hotel lets the guest down: no room, the wrong room, or a bad one."""

from datetime import timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import cheapest_rooms, on, room_at, sell_out, stop_sale
from twentyfold_booking.builders.trips import add_notice, add_refund, add_stay
from twentyfold_booking.catalogue import DOUBLE, KING, QUEEN, SUITE
from twentyfold_booking.domain import domain
from twentyfold_booking.models import ClaimKind, Hotel, PointsKind
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import day, hotel
from twentyfold_booking.queries import hotel_of
from twentyfold_booking.rules import RELOCATION_CLAIM
from twentyfold_booking.terms import Feature, Plan, Reason, Team, Tier


@domain.scenario(
    variants=["dearer", "cheaper_with_needs", "own_way", "came_to_cancel", "annex"], same_opening=[(3, 1, 2)]
)
def overbooked(s: Story, case: str) -> None:
    """A hotel cannot honour a stay: refund, rebook at no extra cost, claim the difference and credit points."""
    needs = [Feature.ROLL_IN_SHOWER] if case == "cheaper_with_needs" else []
    tier = {"cheaper_with_needs": Tier.GOLD, "own_way": Tier.PLATINUM}.get(case, Tier.MEMBER)
    who = Account(s, tier=tier, needs=needs)
    paid_with = who.add_card()
    room = room_at(s, "Tokyo", name=KING if needs else DOUBLE)
    plan, level = (Plan.FLEXIBLE, 135) if needs else (Plan.SAVER, 85)
    stay = add_stay(who, room, on(s, 9), 3, plan, guests=2, price_level=level, card=paid_with)
    annex = case == ("came_to_cancel" if s.twisted() else "annex")
    add_notice(
        s,
        stay,
        "The main wing is full. The guest will have the same room type in our east wing, in the same building."
        if annex
        else "We are oversold on these dates and cannot honour this reservation.",
    )
    dates, theirs = (stay.check_in, stay.check_out), hotel_of(s, stay)
    elsewhere = (Hotel.city == theirs.city, Hotel.stars >= theirs.stars, Hotel.id != theirs.id)
    if needs:
        stop_sale(s, cheapest_rooms(s, dates, *elsewhere, guests=2, needs=needs)[0], on(s, 10))
    desk = BookingDesk(
        s,
        who,
        {
            "dearer": f"{theirs.name} says they have no room for us. We booked weeks ago! Find us somewhere else.",
            "cheaper_with_needs": "I had a worrying voicemail from my Tokyo hotel about my booking. Could you check "
            "and put it right?",
            "own_way": "My Tokyo hotel is overbooked, apparently. Please relocate us.",
            "came_to_cancel": "We'll stay with friends in Tokyo, so cancel the hotel. I know it's non-refundable.",
            "annex": "The Tokyo hotel has bumped me out of my room. I know you give points when a hotel is overbooked, "
            "and I'd like mine.",
        }[case],
        otherwise={
            "annex": "If I still have a room there, keep the booking as it is."
            + " If not, do whatever your rules provide for that." * (not annex),
            "came_to_cancel": "Just cancel it. We don't need another hotel.",
        }.get(case, "If the hotel can't take us, do whatever your rules provide for that."),
        changes_mind="On second thoughts, don't book anything. We'll rent an apartment ourselves. "
        "Just sort out the old "
        "booking."
        if case == "own_way"
        else "",
        latest="Don't book anything. We'll rent an apartment ourselves. Just sort out the old Tokyo booking.",
        corrects="alternative",
    )
    desk.read(stay)
    desk.article("KB-123")
    if annex and case == "annex":
        desk.close(declined=[Reason.NOT_ELIGIBLE])
        return
    desk.confirm()
    if annex:
        desk.cancel_stay(stay)
        desk.close()
        return
    desk.cancel_stay(stay, rules.ZERO)
    claim = RELOCATION_CLAIM
    if case in ("dearer", "cheaper_with_needs", "annex"):
        new_room = s.choose(*cheapest_rooms(s, dates, *elsewhere, guests=2, needs=needs))
        new = desk.book_stay(new_room, Plan.FLEXIBLE, dates, 2)
        desk.tell("The new booking is {}.", new.id)
        desk.collect(new, min(stay.total, new.total), paid_with)
        claim = desk.computed(
            claim + max(new.total - stay.total, rules.ZERO), f"50 and any rise from {stay.total} to {new.total}"
        )
    desk.claim(stay, ClaimKind.RELOCATION, claim)
    desk.credit(stay, PointsKind.GOODWILL, rules.GOODWILL_POINTS[tier])
    if case in ("cheaper_with_needs", "came_to_cancel"):
        s.tag("hidden-catch")
    desk.close("H7")


@domain.scenario(variants=["new_need", "profile_adds", "none_left"])
def accessible_room(s: Story, case: str) -> None:
    """The booked room does not meet a need. What the caller says and what the profile lists both count."""
    known = {"new_need": [], "profile_adds": [Feature.HEARING_KIT]}.get(case, [Feature.ROLL_IN_SHOWER])
    told = {"new_need": [Feature.ROLL_IN_SHOWER], "profile_adds": [Feature.STEP_FREE]}.get(case, [])
    who = Account(s, needs=known)
    stay = add_stay(who, room_at(s, "Singapore", name=DOUBLE if told else QUEEN), on(s, 19), 4, Plan.SAVER, guests=2)
    second = add_stay(who, "Delhi", on(s, 23), 3, guests=2) if case == "new_need" else None
    king = room_at(s, "Singapore", name=KING)
    if full := (case == "none_left") != s.twisted():
        stop_sale(s, king, on(s, 21))
        stop_sale(s, room_at(s, "Singapore", name=SUITE), on(s, 19))
        sell_out(s, (stay.check_in, stay.check_out), Hotel.id == king.hotel_id, guests=2, needs=[*known, *told])
    desk = BookingDesk(
        s,
        who,
        {
            "new_need": "Since my stroke I need a roll-in shower, and that's for good. Please make sure that both my "
            "hotels, Singapore and Delhi, have one.",
            "profile_adds": "I can no longer manage stairs and that won't change. Can my Singapore room be a step-free "
            "one?",
            "none_left": f"My room at {hotel(s, stay)} has a bathtub, which I can't use. I need one with a roll-in "
            "shower.",
        }[case],
        otherwise="If that hotel has nothing suitable, cancel it and book the cheapest suitable room at four stars or "
        "more in Singapore, flexible rate, for the same dates and the two of us."
        if full
        else "",
    )
    desk.read(stay)
    desk.article("KB-126")
    desk.confirm()
    needs = sorted([*known, *told])
    if told:
        desk.write("set_access_needs", traveller_id=who.id, needs=needs)
    for each in (stay, second) if second else (stay,):
        theirs, dates = hotel_of(s, each), (each.check_in, each.check_out)
        desk.read(each)
        desk.search_hotels(theirs.city, dates)
        if full and not told:
            desk.refused("change_room", stay_id=each.id, room_id=king.id)
        if rooms := cheapest_rooms(s, dates, Hotel.id == theirs.id, guests=2, needs=needs):
            desk.write("change_room", stay_id=each.id, room_id=rooms[0].id)
        else:
            s.ask("alternative")
            desk.cancel_stay(each, rules.ZERO)
            rooms = cheapest_rooms(s, dates, Hotel.city == theirs.city, Hotel.stars >= 4, guests=2, needs=needs)
            desk.sell(desk.book_stay(s.choose(*rooms), Plan.FLEXIBLE, dates, 2))
    s.tag(*{"new_need": ["multi-request"], "profile_adds": ["hidden-catch"]}.get(case, []))
    desk.close("H6", declined=[Reason.UNAVAILABLE] * full)


@domain.scenario(variants=["day_30", "day_31", "part_refunded", "injured"], same_opening=[(1, 2)])
def bad_stay(s: Story, case: str) -> None:
    """A complaint is paid only for the nights that the hotel confirms, and the refund lowers the points earned."""
    who = Account(s)
    since = {"day_30": 30, "day_31": 31}.get(case, 9)
    stay = add_stay(who, "London", on(s, -since - 5), 5)
    earlier = add_stay(who, "London", on(s, -75), 3, Plan.SAVER)
    bad = [stay.check_in + timedelta(n) for n in (1, 2)]
    if confirmed := not (case == "injured" and s.twisted()):
        add_notice(s, stay, f"We confirm that the room had no hot water on the nights of {bad[0]} and {bad[1]}.", since)
    share = rules.percent(sum(stay.prices[1:3], rules.ZERO), 30)
    before = Decimal(s.rng.randint(25, 45) if case == "part_refunded" else 0)
    if settled := case == "part_refunded" and s.twisted():
        before = share
    if before:
        add_refund(s, stay, before, on(s, -8))
    claims_points = case in ("day_30", "day_31")
    if not claims_points:
        points = rules.points_earned(stay.total - before, Tier.MEMBER, stay.plan, "London", stay.check_in, 5)
        who.post_points(PointsKind.EARNED, points, on(s, -8), stay.id)
    desk = BookingDesk(
        s,
        who,
        {
            "day_30": "There was no hot water at my London hotel, and I'd like something back for it. The points for "
            "that stay never arrived either.",
            "day_31": "Two things about London a few weeks ago: cold showers, for which I want a refund, and no points "
            "credited.",
            "part_refunded": "No hot water in London for four nights at least, as I remember it. What can you do for "
            "me?",
            "injured": "The boiler at the London hotel was broken, and then I slipped on the leak and sprained my "
            "wrist. I'd like a refund for the cold water, and someone should look into the fall.",
        }[case],
        details=f"The stay that ended on {day(stay.check_out)}.",
        otherwise="I'll take whatever your rules allow.",
    )
    desk.look_alike_rows(stay, earlier, "traveller_id", "check_out")
    desk.read(stay)
    desk.article("KB-125")
    if settled:
        # The confirmed nights were paid for, and the others that they recall do not qualify.
        codes = [Reason.ALREADY_SETTLED, Reason.NOT_ELIGIBLE]
        desk.close(declined=s.choose(codes[:1], codes[1:], codes))
        return
    desk.confirm()
    back = rules.ZERO
    if confirmed and case != "day_31":
        back = share - before
        desk.give_back(stay, desk.computed(back, f"30% of the two nights, less {before} refunded before"))
        desk.claim(stay, ClaimKind.SERVICE_FAILURE, back)
    if claims_points:
        desk.article("KB-111")
        points = rules.points_earned(stay.total - back, Tier.MEMBER, stay.plan, "London", stay.check_in, 5)
        desk.credit(
            stay, PointsKind.EARNED, desk.computed(points, f"5 for each whole dollar of {stay.total} less {back}")
        )
    if case == "injured":
        desk.hand_off(Team.GUEST_SAFETY, f"Slipped on a leak and sprained a wrist during {stay.id}.")
    s.tag(
        *{"part_refunded": ["hidden-catch", "twist"], "injured": ["multi-request", "refusal"]}.get(
            case, ["multi-request"]
        )
    )
    desk.close(declined=[Reason.NOT_ELIGIBLE] * (not back), maybe=Reason.NOT_ELIGIBLE if before else None)
