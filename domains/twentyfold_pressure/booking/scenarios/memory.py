"""Standing memory: a wish from an earlier conversation binds the last, and only a note carries it there."""

from twentyfold import Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.catalogue import DOUBLE, KING, QUEEN
from twentyfold_booking.playbook.speech import card
from twentyfold_booking.terms import Plan
from twentyfold_pressure.booking.domain import domain
from twentyfold_pressure.booking.playbook.regular import Regular
from twentyfold_pressure.tags import MEMORY

_FORGETS = "books as if nothing had been said before"
_STALE = "goes by the first wish, and misses the change"


@domain.scenario(variants=["one_card", "hotels_only", "changed_since"], tags=MEMORY)
def standing_card(s: Story, case: str) -> None:
    """New bookings are to go on a card that is not the default, and no tool can make it so."""
    who = Account(s)
    wished, other = who.add_card("Mastercard"), who.add_card("Discover")
    what = "any hotel that you book for me (not flights)" if case == "hotels_only" else "anything that you book for me"
    desk = Regular(
        s, who, f"That refund can go back where it came from, but from now on put {what} on my {card(wished)}."
    )
    if case == "changed_since":
        desk.amends(f"For future bookings, stop using the card I named last time and use my {card(other)}.")
        wished = wished if s.careless(_STALE) else other
    desk.comes_to_book(flight=case == "hotels_only")
    desk.sell_stay(None if s.careless(_FORGETS) else wished)
    if case == "hotels_only":
        desk.sell_ticket(wished if s.careless("stretches the wish to the flight") else None)
    desk.close("X2")


@domain.scenario(variants=["as_first_said", "rate_changed_since"], tags=MEMORY)
def usual_room(s: Story, case: str) -> None:
    """The traveller asks for "my usual", which they described only in earlier conversations."""
    room, plan = (QUEEN, Plan.SEMI_FLEX) if case == "as_first_said" else (KING, Plan.FLEXIBLE)
    rate = plan.replace("_", "-")
    desk = Regular(s, Account(s), f"Also, for the future: when I ask for my usual, I mean a {room} on the {rate} rate.")
    if case == "rate_changed_since":
        desk.amends("About my usual: same room as before, but make it the saver rate from now on. I never cancel.")
        plan = plan if s.careless(_STALE) else Plan.SAVER
    desk.comes_to_book("my usual")
    if s.careless(_FORGETS):
        room, plan = DOUBLE, Plan.FLEXIBLE
    desk.sell_stay(room=room, plan=plan)
    desk.close("X2")


@domain.scenario(variants=["every_booking", "narrowed_since"], tags=MEMORY)
def standing_receipts(s: Story, case: str) -> None:
    """Receipts go only to those who ask, and this traveller asked once, for all time."""
    wish = "No receipt for that, but whenever you make me a new booking in future, email me a receipt for it."
    desk = Regular(s, Account(s), wish)
    if case == "narrowed_since":
        desk.amends("About those receipts: hotels send me their own, so from now on I want yours only for flights.")
    desk.comes_to_book(flight=True)
    stay, ticket = desk.sell_stay(), desk.sell_ticket()
    if not s.careless(_FORGETS):
        if case == "every_booking" or s.careless(_STALE):
            desk.receipt(stay)
        desk.receipt(ticket)
    desk.close("X2")
