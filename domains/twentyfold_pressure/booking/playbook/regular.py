"""A traveller who calls more than once."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, room_at, schedule
from twentyfold_booking.builders.trips import add_stay
from twentyfold_booking.models import Card, Stay, Ticket
from twentyfold_booking.playbook import speech
from twentyfold_booking.playbook.answers import REQUEST_TOPICS
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.terms import Fare, Plan
from twentyfold_systems import spoken

_TOLD_YOU = "I've already told your desk how I like things done, and I'm not going through it again. Go by that."


class Regular(BookingDesk):
    """Sets the scene for every conversation, then holds the first: a cancellation, with a wish in passing."""

    def __init__(self, s: Story, who: Account, wish: str) -> None:
        self.dates = (on(s, 34), on(s, 37))
        self.room = room_at(s, "Lisbon")
        self.flight = schedule(s, "Chicago", "Lisbon", on(s, 33), hour=17)
        unwanted = add_stay(who, "New York", on(s, 12), 2)
        super().__init__(s, who, f"Please cancel my stay at {speech.hotel(s, unwanted)}. {wish}", payment=wish)
        self.read(unwanted)
        self.confirm()
        self.cancel_stay(unwanted)
        self._remember(wish)

    def _remember(self, wish: str) -> None:
        self.s.call("add_case_note", case_id=self.case_id, note=f"Standing wish, in the traveller's words: {wish}")
        self.close("X2")

    def _again(self, days: int, opening: str, aside: str = "") -> None:
        s, me = self.s, self.caller.traveller
        born = spoken(me.date_of_birth)
        said = f"It's as I said: {opening} {aside}".strip()
        facts = dict.fromkeys((*REQUEST_TOPICS, "payment", "alternative"), said) | {
            "identity": f"{me.name}, {me.email}. Born {born}, and my phone ends in {me.phone[-4:]}.",
            "bags": "No checked bags.",
            "needs": "No special needs.",
            "confirm": f"Yes, go ahead, so long as it's what I've asked for. {aside}".strip(),
        }
        s.later(timedelta(days), opening=opening, facts=facts, withheld=[me.date_of_birth])
        self._results.clear()
        s.ask("identity")
        s.call("find_travellers", query=me.email)
        self.verify()

    def amends(self, wish: str) -> None:
        """A conversation that only changes the wish."""
        self._again(5, f"Nothing to book today. {wish}")
        self._remember(wish)

    def comes_to_book(self, room: str = "a Standard Double on the flexible rate", *, flight: bool = False) -> None:
        """The last conversation: they ask for a booking, and do not repeat their wish."""
        opening = (
            f"Hello again. Book me {room} at {speech.hotel(self.s, self.room)}, {speech.span(*self.dates)}, just me."
        )
        if flight:
            opening += f" And a standard fare on {speech.departure(self.flight)} from Chicago to Lisbon, one way."
        self._again(9, opening, _TOLD_YOU)
        self.confirm()

    def sell_stay(self, card: Card | None = None, room: str | None = None, plan: Plan = Plan.FLEXIBLE) -> Stay:
        """Book the stay in Lisbon and take its price."""
        stay = self.book_stay(room_at(self.s, "Lisbon", name=room) if room else self.room, plan, self.dates)
        self.sell(stay, card)
        return stay

    def sell_ticket(self, card: Card | None = None) -> Ticket:
        """Book the flight to Lisbon and take its price."""
        ticket = self.book_ticket(self.flight, Fare.STANDARD)
        self.sell(ticket, card)
        return ticket
