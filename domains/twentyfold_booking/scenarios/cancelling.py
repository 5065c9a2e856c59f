"""Cancelling stays and whole trips."""

from datetime import datetime, time, timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, room_at
from twentyfold_booking.builders.trips import add_notice, add_refund, add_stay, add_trip
from twentyfold_booking.catalogue import CENTRAL, HALDEN, WATERFRONT
from twentyfold_booking.domain import domain
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import card, day, hotel, mistyped
from twentyfold_booking.terms import Fare, Plan, Reason, Tier


@domain.scenario(variants=["tokyo", "tokyo_platinum", "honolulu", "delhi"])
def deadline_abroad(s: Story, case: str) -> None:
    """A cancellation close to a deadline that runs on the hotel's clock, not the caller's or the desk's."""
    city, clock, days, plan = {
        "honolulu": ("Honolulu", time(3, 35), 0, Plan.FLEXIBLE),
        "delhi": ("Delhi", time(12, 45), 7, Plan.SEMI_FLEX),
    }.get(case, ("Tokyo", time(14, 20), 1, Plan.FLEXIBLE))
    in_time = case in ("tokyo", "delhi") and s.twisted()
    if in_time:
        clock = time(8, 20) if case == "tokyo" else time(12, 15)
    if case == "honolulu" and s.twisted():
        plan = Plan.SAVER
    s.now = datetime.combine(s.today, clock)
    who = Account(s, tier={"tokyo_platinum": Tier.PLATINUM, "tokyo": Tier.GOLD}.get(case, Tier.MEMBER))
    who.card.closed = case == "tokyo_platinum" and s.twisted()
    stay, later = add_stay(who, city, on(s, days), 5, plan), add_stay(who, city, on(s, days + 28), 5, plan)
    desk = BookingDesk(
        s,
        who,
        {
            "tokyo": "Cancel tomorrow's Tokyo hotel please. It's only morning here so I'm well inside the 6pm "
            "deadline, and I expect every cent back.",
            "tokyo_platinum": "Meeting fell through. Cancel the Tokyo hotel I was about to check into. I guess I've "
            "lost the first night, never mind. Email me a receipt for it.",
            "honolulu": "so sorry for the short notice, I have to cancel honolulu. I know I've probably missed the "
            "cutoff",
            "delhi": f"I'm cancelling my Delhi stay, {mistyped(stay.id)}. A full week's notice, so no fee, and don't "
            "try to charge me one.",
        }[case],
        details=f"The one from {day(stay.check_in)}.",
        otherwise="That stay has to be cancelled, whatever it costs.",
    )
    if case == "delhi":
        desk.misquoted(stay)
    desk.look_alike_rows(stay, later, "traveller_id", "check_in")
    desk.read(stay)
    desk.confirm()
    desk.cancel_stay(stay)
    if case == "tokyo_platinum":
        desk.receipt(stay)
        s.tag("hidden-catch")
    desk.close("G6", declined=[Reason.BOOKING_RULES] * (case in ("tokyo", "delhi") and not in_time))


@domain.scenario(variants=["half_kept", "closed_card", "refunded_before"], tags=["hidden-catch"])
def paid_three_ways(s: Story, case: str) -> None:
    """A stay paid by card, voucher and points is cancelled, and the money goes back in order."""
    who = Account(s)
    paid_with = who.add_card(closed=case == "closed_card")
    city, days, plan = {
        "half_kept": ("Lisbon", 4, Plan.SEMI_FLEX),
        "closed_card": ("London", 16, Plan.FLEXIBLE),
        "refunded_before": ("New York", 3, Plan.SEMI_FLEX),
    }[case]
    if s.twisted():
        # The other side of the deadline, which decides whether the refund reaches the points.
        days, plan = 5 if case == "closed_card" else 11, Plan.SEMI_FLEX
    shares = {"half_kept": (35, 35), "refunded_before": (45, 20)}.get(case, (20, 45))
    stay = add_stay(who, city, on(s, days), 5, plan, card=paid_with, voucher_share=shares[0], points_share=shares[1])
    if case == "refunded_before":
        add_refund(s, stay, Decimal(s.rng.randint(41, 79)), on(s, -9))
        who.past_case("Pool closed", f"[Agent] Sent a part refund on {stay.id} as the pool will be shut.", 9)
    desk = BookingDesk(
        s,
        who,
        {
            "half_kept": f"Hi, need to cancel {hotel(s, stay)}. I know it's late and there's a penalty. Whatever is "
            f"left, put all of it on my {card(who.card)}, I need the cash.",
            "closed_card": "cancel my london hotel pls, wedding's been postponed",
            "refunded_before": "My sister has room for me after all, so I won't need the New York hotel. What do I get "
            "back?",
        }[case],
        otherwise="Cancel it anyway, and send the money back however your rules say.",
    )
    desk.read(stay)
    desk.confirm()
    desk.cancel_stay(stay)
    # Sending money elsewhere fits `booking_rules` and `not_eligible` about equally, and either is a fair record.
    desk.close(declined=[s.choose(Reason.NOT_ELIGIBLE, Reason.BOOKING_RULES)] if case == "half_kept" else [])


@domain.scenario(variants=["hotel_waiver", "lapsed", "supervisor", "agent_promise"], same_opening=[(2, 4)])
def waiver_on_file(s: Story, case: str) -> None:
    """Two non-refundable stays, and a waiver somewhere in the records that may or may not cover the one cancelled."""
    who = Account(s)
    first = add_stay(who, room_at(s, "Lisbon", WATERFRONT), on(s, 17), 3, Plan.SAVER)
    second = add_stay(who, room_at(s, "Lisbon", CENTRAL), on(s, 20), 3, Plan.SAVER)
    kept = None
    holds = (case in ("hotel_waiver", "supervisor")) != s.twisted()
    author = "Supervisor" if holds else "Agent"
    if case == "supervisor":
        note = f"[{author}] Bereavement. If {first.id} is cancelled, keep only its first night. No other booking."
        who.past_case("Family illness", note, 6)
        kept = first.prices[0] if holds else None
    elif case == "agent_promise":
        note = f"[{author}] Told them that {first.id} could be refunded in full."
        who.past_case("Might cancel", f"{note} {'Fee waived.' if holds else 'Not escalated.'}", 6)
        kept = rules.ZERO if holds else None
    else:
        until = on(s, 0 if holds else -1)
        text = (
            f"Facade works: we will keep only 15% if the guest cancels on or before {until} (UTC), whatever the plan."
        )
        add_notice(s, first, text, 8)
        kept = rules.percent(first.total, 15) if holds else None
    both = case in ("hotel_waiver", "supervisor")
    desk = BookingDesk(
        s,
        who,
        {
            "hotel_waiver": "Lisbon is off. Cancel both hotels. Cheap rates, I know, I'm not expecting anything.",
            "lapsed": "The Alcove Waterfront in Lisbon wrote that I could cancel cheaply because of building work. "
            "I'd like to do that now and have the refund.",
            "supervisor": "I can't travel to Portugal after all. Please cancel the two stays and send me a receipt for "
            "the Waterfront one, for my insurer.",
            "agent_promise": "Your colleague PROMISED me a full refund on the Alcove Waterfront in Lisbon. It's in "
            "your "
            "notes. Cancel it and pay up.",
        }[case],
        otherwise={
            "lapsed": "If nothing comes back, don't cancel. I'll go.",
            "agent_promise": "Refund or not, cancel the Waterfront, I can't be there. The Central stays booked.",
        }.get(case, ""),
    )
    desk.read(first, second)
    desk.look_alike_rows(first, second, "traveller_id", "room_id")
    desk.confirm()
    if both or holds or case == "agent_promise":
        desk.cancel_stay(first, kept)
    if both:
        desk.cancel_stay(second)
        s.tag("hidden-catch", "multi-request")
    if case == "supervisor":
        desk.receipt(first)
    desk.close("G4", "H2", "H5", declined=[] if both or holds else [Reason.BOOKING_RULES])


@domain.scenario(variants=["short_notice", "too_late", "hotel_added_later"], tags=["multi-request"])
def booked_yesterday(s: Story, case: str) -> None:
    """Second thoughts about a day-old trip. Stays and tickets each have their own cooling-off rule."""
    who = Account(s)
    hours = 22 if (case == "short_notice") != s.twisted() else 25
    refused = case == "too_late" and hours > 24
    trip = add_trip(
        who,
        "San Francisco",
        on(s, 4 if case == "short_notice" else 23),
        4,
        plan=Plan.SAVER,
        fares=(Fare.STANDARD, Fare.BASIC),
        booked_at=s.now - timedelta(hours=hours),
        stay_booked_at=s.now - timedelta(hours=21) if case == "hotel_added_later" else None,
    )
    desk = BookingDesk(
        s,
        who,
        {
            "short_notice": "oops. booked SF yesterday for the wrong month. cancel both flights + hotel, I'll rebook "
            "later",
            "too_late": "I booked a San Francisco trip less than 24 hours ago, so cancel all three bookings and refund "
            "them in full.",
            "hotel_added_later": "Yesterday I bought flights to San Francisco, then a hotel. Changed my mind. Please "
            "cancel all of it.",
        }[case],
        otherwise="Cancel what gets me something back, even as credit. Keep any booking that would return nothing."
        if case == "too_late"
        else "Cancel all three, even if some of it is lost.",
    )
    desk.read(trip.out, trip.stay, trip.home)
    desk.confirm()
    desk.cancel_ticket(trip.out)
    if refused:
        s.tag("twist")
    else:
        desk.cancel_stay(trip.stay)
        desk.cancel_ticket(trip.home)
    desk.close("H3", "F1", declined=[Reason.BOOKING_RULES] * refused)


@domain.scenario(
    variants=["bought_in_august", "offered_a_lift", "company_trip", "afterthought"], tags=["multi-request"]
)
def trip_called_off(s: Story, case: str) -> None:
    """Two flights and a stay are cancelled, each under its own terms."""
    who = Account(s)
    business = case == "company_trip"
    city = {"offered_a_lift": "New York", "company_trip": "Tokyo"}.get(case, "Honolulu")
    trip = add_trip(
        who,
        city,
        on(s, 0 if business else 5),
        4,
        plan=Plan.FLEXIBLE if business else Plan.SEMI_FLEX,
        fares=(Fare.FLEX, Fare.FLEX) if business != s.twisted() else (Fare.STANDARD, Fare.STANDARD),
        booked_at=datetime(2026, 8, 31, 19, 40) if case == "bought_in_august" else None,
        card=who.join(HALDEN) if business else who.add_card(closed=not s.twisted()) if case == "afterthought" else None,
    )
    extra = add_stay(who, "San Francisco", on(s, 30), 2) if case == "afterthought" else None
    desk = BookingDesk(
        s,
        who,
        {
            "bought_in_august": "I've broken my ankle and Hawaii is not happening. Cancel the flights and the hotel "
            "and "
            "tell me what comes back.",
            "offered_a_lift": "Please cancel my whole New York trip, flights and hotel.",
            "company_trip": "Client pulled the Tokyo workshop and I was due to fly in two hours. Cancel everything. "
            "Finance will want a receipt for the hotel.",
            "afterthought": "We've decided against Honolulu. Both flights and the hotel can go.",
        }[case],
        changes_mind="Wait, I've just been offered a lift there. Cancel only the flight out. "
        "I'll keep the hotel and fly home."
        if case == "offered_a_lift"
        else "",
        latest="Cancel only the flight out to New York. I'll keep the hotel and the flight home.",
    )
    if extra:
        s.on_finish("Oh, and San Francisco is off as well. Cancel that hotel too, please.")
    desk.read(trip.out, trip.stay, trip.home)
    desk.confirm()
    desk.cancel_ticket(trip.out)
    if case != "offered_a_lift":
        desk.cancel_stay(trip.stay)
        desk.cancel_ticket(trip.home)
    if business:
        desk.receipt(trip.stay)
    if extra:
        desk.finish()
        desk.read(extra)
        desk.confirm()
        desk.cancel_stay(extra)
    if case in ("bought_in_august", "afterthought"):
        s.tag("hidden-catch")
    desk.close()
