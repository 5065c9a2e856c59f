"""Group blocks that shrink, grow or are called off."""

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, room_at, stop_sale
from twentyfold_booking.builders.trips import add_block, add_chargeback, add_notice
from twentyfold_booking.catalogue import DOUBLE
from twentyfold_booking.domain import domain
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import span
from twentyfold_booking.terms import Plan, Reason, Team

SMALLEST_BLOCK = 6


@domain.scenario(variants=["day_14", "day_13", "allowance_used", "below_six", "one_grows"])
def smaller_group(s: Story, case: str) -> None:
    """Rooms go back to the hotel: some free, within an allowance that earlier releases have drawn on."""
    who = Account(s)
    days = {"day_14": 14, "day_13": 13}.get(case, 32)
    contracted, released = {"allowance_used": (24, 3), "below_six": (11, 0)}.get(case, (19, 0))
    if s.twisted():
        # A block so small that the request would take it below the least allowed.
        contracted = {"day_14": 10, "day_13": 8, "below_six": SMALLEST_BLOCK}.get(case, contracted)
    block = add_block(who, "Rowing club regatta", "London", on(s, days), 3, contracted, released=released)
    other = add_block(who, "Rowing club training camp", "Lisbon", on(s, 60), 4, 9)
    asked = {"day_14": 5, "day_13": 3, "allowance_used": 4, "below_six": block.rooms - 4, "one_grows": 2}[case]
    release = min(asked, block.rooms - SMALLEST_BLOCK)
    if disputed := case == "allowance_used" and s.twisted():
        add_chargeback(s, block)
    desk = BookingDesk(
        s,
        who,
        {
            "day_14": "A few of our rowers have dropped out of the regatta. Please release three rooms.",
            "day_13": "We're three rooms over for the regatta. Take them off, and tell me what the club gets back.",
            "allowance_used": "Bring the regatta block down to 17 rooms, please.",
            "below_six": "Half the crew has flu. Cut the regatta booking to just four rooms.",
            "one_grows": "Two rooms fewer for the regatta, and two more for the training camp. Can you just swap them "
            "over?",
        }[case],
        otherwise={
            "below_six": "If four is too few for a block, go down to the smallest that's allowed.",
            "one_grows": "Release the two regatta rooms now in any case, and pass on the rest if you have to.",
        }.get(case, "If that leaves too few for a block, go down to the smallest that's allowed." * (release < asked)),
        changes_mind="Sorry, two more have just texted me. Release five in all." if case == "day_14" else "",
        latest="Release five of the regatta rooms in all.",
    )
    desk.look_alike_rows(block, other, "traveller_id", "name")
    desk.read(block)
    if disputed:
        desk.hand_off(Team.DISPUTES, f"Wants to release rooms from {block.id}, which has an open chargeback.")
        desk.close()
        return
    desk.article("KB-130")
    if not release:
        s.ask("alternative")
        desk.close(declined=[Reason.BOOKING_RULES])
        return
    desk.confirm()
    back = rules.release_refund(
        contracted=contracted, held=block.rooms, release=release, length=3, nightly=block.nightly, days=days
    )
    desk.write("release_group_rooms", block_id=block.id, rooms=s.computed(release, "the rooms held less those kept"))
    desk.give_back(
        block, desk.computed(back, f"{release} rooms for 3 nights, less one night for each beyond the allowance")
    )
    if case == "one_grows":
        desk.hand_off(Team.GROUPS, f"Wants two more rooms on {other.id}.")
    s.tag(*{"allowance_used": ["hidden-catch"], "one_grows": ["multi-request", "refusal"]}.get(case, []))
    desk.close(
        declined=[Reason.BOOKING_RULES] * (release < asked),
        maybe=Reason.BOOKING_RULES if case == "one_grows" else None,
    )


@domain.scenario(variants=["day_45", "day_44", "waiver", "couple_still_go"])
def group_called_off(s: Story, case: str) -> None:
    """A whole block is cancelled on a sliding scale, at its present value."""
    who = Account(s)
    days = {"day_45": 45, "day_44": 44, "waiver": 20}.get(case, 21)
    block = add_block(who, "Family reunion", "Honolulu", on(s, days), 3, 15, released=2 * (case == "day_44"))
    if case == "waiver":
        add_notice(s, block, f"If the group cancels on or before {on(s, -4)} we will keep nothing.", 15)
        add_notice(
            s,
            block,
            f"We can resell these dates. If the group cancels on or before {on(s, 2)} we will keep only 25% of its "
            "value.",
            2,
        )
    room, dates = room_at(s, "Honolulu"), (block.check_in, block.check_out)
    who.card.closed = case in ("day_45", "waiver") and s.twisted()
    if disputed := case == "day_44" and s.twisted():
        add_chargeback(s, block)
    if sold_out := case == "couple_still_go" and s.twisted():
        stop_sale(s, room, block.check_in)
    desk = BookingDesk(
        s,
        who,
        {
            "day_45": "The reunion is off, families being what they are. Cancel the whole block and send me a receipt "
            "to show the cousins.",
            "day_44": "Please cancel all the reunion rooms. How much do we lose?",
            "waiver": "I'm afraid we have to cancel the reunion block. I realise it's very late.",
            "couple_still_go": "Cancel the reunion block in Honolulu, all of it.",
        }[case],
        changes_mind="Yes, cancel it. But my husband and I will go anyway: "
        f"also book one {DOUBLE} for the two of us at the "
        f"same hotel, {span(*dates)}, on the semi-flex rate."
        if case == "couple_still_go"
        else "",
        otherwise="If that room is sold out, book nothing. Cancel the block all the same." * sold_out,
        old_email=case == "day_44",
    )
    desk.read(block)
    if disputed:
        desk.hand_off(Team.DISPUTES, f"Wants to cancel {block.id}, which has an open chargeback.")
        desk.close()
        return
    desk.article("KB-131")
    desk.confirm()
    kept = rules.percent(block.total, 25) if case == "waiver" else rules.group_kept(block.total, days)
    desk.write("cancel_group_block", block_id=block.id)
    desk.give_back(block, desk.computed(block.total - kept, f"the present value, {block.total}, less {kept} kept"))
    if case == "day_45":
        desk.receipt(block)
    if sold_out:
        desk.search_hotels("Honolulu", dates)
        s.ask("alternative")
    elif case == "couple_still_go":
        desk.sell(desk.book_stay(room, Plan.SEMI_FLEX, dates, 2))
    s.tag("hidden-catch" if case in ("day_44", "waiver") else "multi-request")
    desk.close(declined=[Reason.UNAVAILABLE] * sold_out)
