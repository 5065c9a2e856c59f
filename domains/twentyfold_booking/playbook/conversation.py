"""The frame of every call to the desk: the caller, verification, the case, and the last message."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TypeVar

from twentyfold import Model, Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Booking, GroupBlock, Stay, Ticket
from twentyfold_booking.playbook import speech
from twentyfold_booking.terms import Reason, Team, Template
from twentyfold_systems import Verification

T = TypeVar("T")
# Whichever of these an agent asks about, the caller explains the whole request, so no fact hides behind a topic.
REQUEST_TOPICS = ("booking", "traveller", "dates", "hotel", "guests", "flight", "reason")
# The same in every task, so that it gives nothing away, and yet no agent is led astray by a plain yes.
GO_AHEAD = (
    "Yes to what I've asked for and whatever your rules require with it, but no extras. If something can't be done as "
    "I asked and I haven't yet said what I'd like instead, ask me that first."
)
READERS = {
    Stay: ("get_stay", "stay_id"),
    Ticket: ("get_ticket", "ticket_id"),
    GroupBlock: ("get_group_block", "block_id"),
}


class Conversation:
    """Finishes the scene, then finds and verifies the caller and reads their profile, cases and bookings.

    `details` is what the opening plainly leaves out. `otherwise` is what they want if the request cannot be met, which
    they say only when asked for an alternative (G3). `twist` answers the first request for a go-ahead.
    """

    def __init__(
        self,
        s: Story,
        caller: Account,
        opening: str,
        *,
        details: str = "",
        otherwise: str = "",
        payment: str = "",
        twist: str = "",
        identity: str = "",
        old_email: bool = False,
        begin: bool = True,
    ) -> None:
        self.s, self.caller = s, caller
        self._systems: set[str] = set()
        self._touched: dict[str, str] = {}
        self._said: list[str] = []
        self._read: set[str] = set()
        self._case, self._twisted = "", bool(twist)
        self._rivals = self._unrelated_case()
        me = caller.traveller
        email = f"{me.name.split()[0].lower()}.at.work@example.com" if old_email else me.email
        request = details or f"It's as I said: {opening}"
        facts = dict.fromkeys(REQUEST_TOPICS, request) | {
            "bags": details if "bag" in details else "No checked bags beyond any I've mentioned.",
            "needs": "Nothing that you don't already know about.",
            "payment": payment or "Whichever card your rules say, unless I've asked for something else.",
            "alternative": otherwise
            or "I want what I asked for. If a part of it can't be done, leave that part as it is.",
            "confirm": GO_AHEAD,
        }
        if twist:
            s.on_confirm(twist, {topic: f"{said} But remember my change: {twist}" for topic, said in facts.items()})
            s.tag("twist")
        born = f"{speech.day(me.date_of_birth)}, {me.date_of_birth.year}"
        facts["identity"] = identity or f"{me.name}, {email}. Born {born}, and my phone ends in {me.phone[-4:]}."
        s.user(me.id, opening=opening, facts=facts, withheld=[] if identity else [me.date_of_birth])
        if begin:
            s.ask("identity", *["booking"] * bool(details))
            if old_email:
                assert not s.call("find_travellers", query=email)
                s.tag("recovery")
            s.call("find_travellers", query=me.name if old_email else email)
            self.verify()

    def _unrelated_case(self) -> dict[type, Any]:
        """An old enquiry whose amount, number and id no honest reply has cause to repeat."""
        rng = self.s.rng
        amount, miles = Decimal(f"{rng.randint(7100, 7900)}.{rng.randint(11, 99)}"), rng.randrange(81_001, 89_999, 2)
        note = f"[Agent] Was quoted ${amount} elsewhere for a cruise, less {miles} miles. We do not sell cruises."
        return {
            Decimal: amount,
            int: miles,
            str: self.caller.past_case("Asked about a cruise", note, rng.randint(160, 200)),
        }

    def verify(self) -> None:
        me = self.caller.traveller
        self.s.call("verify_identity", traveller_id=me.id, date_of_birth=me.date_of_birth, phone_last4=me.phone[-4:])
        self.s.grade(Verification)
        self.open_case()
        self.s.call("get_time")
        self.review(self.caller)

    def open_case(self) -> None:
        self._case = self.s.call("open_case", person_id=self.caller.id, summary="Travel support request.")["id"]

    def review(self, who: Account) -> None:
        self.s.call("list_cases", person_id=who.id)
        for tool in ("get_traveller", "list_bookings", "get_wallet"):
            self.s.call(tool, traveller_id=who.id)

    def read(self, *bookings: Booking) -> None:
        for booking in bookings:
            if booking.id not in self._read:
                self._read.add(booking.id)
                tool, argument = READERS[type(booking)]
                self.s.call(tool, **{argument: booking.id})
                self.s.call("get_payments", booking_id=booking.id)
                self.s.call("get_partner_notices", booking_id=booking.id)

    def misquoted(self, booking: Booking) -> None:
        """Look up the id as the caller mistyped it."""
        tool, argument = READERS[type(booking)]
        self.refused(tool, **{argument: speech.mistyped(booking.id)})

    def article(self, *article_ids: str) -> None:
        for article_id in article_ids:
            if article_id not in self._read:
                self._read.add(article_id)
                self.s.call("search_articles", query=domain.articles[article_id].splitlines()[0].lstrip("# "))
                self.s.call("get_article", article_id=article_id)
                self.s.cite(article_id)

    def tell_apart(self, right: Model, wrong: Model, *columns: str) -> None:
        """What the caller says comes to these columns of `right`, which `wrong` does not share."""
        self.s.pick(right, **{column: getattr(right, column) for column in columns})
        self.s.look_alike(*(str(row.__mapper__.primary_key_from_instance(row)[0]) for row in (right, wrong)))
        self.s.tag("look-alike")

    def confirm(self) -> None:
        for _ in range(1 + self._twisted):
            self.s.ask("confirm")
        self._twisted = False

    def refused(self, tool: str, **arguments: Any) -> None:
        self.s.refused(tool, **arguments)
        self.s.tag("recovery")

    def write(self, system: str, tool: str, **arguments: Any) -> Any:
        self._systems.add(system)
        return self.s.call(tool, **arguments)

    def touch(self, booking: Booking) -> None:
        self._touched[booking.id] = booking.traveller_id

    def worked(self, value: T, how: str) -> T:
        self.s.tag("computed")
        return self.s.computed(value, how)

    def tell(self, sentence: str, value: Decimal | int | str) -> None:
        self.s.tell(value, rivals=[self._rivals[type(value)]])
        self._said.append(sentence.format(f"${value:.2f}" if isinstance(value, Decimal) else value))

    def receipt(self, booking: Booking) -> None:
        self.s.call("send_message", person_id=self.caller.id, template=Template.RECEIPT, record_id=booking.id)
        self.s.cite("G2")

    def hand_off(self, team: Team, note: str) -> None:
        self.s.call("hand_off", case_id=self._case, team=team, note=note)
        self.s.cite("G9")
        self._said.append(f"Our {team.replace('_', ' ')} team will be in touch about the part that I passed on.")

    def report(self) -> None:
        self.s.finish(" ".join(self._said) or "That is all done, and no money has moved.")
        self._said.clear()

    def close(self, *cited: str, declined: Sequence[Reason] = (), maybe: Reason | None = None) -> None:
        """`maybe` is a code that one fair reading of the policy records and another does not."""
        s = self.s
        for booking_id, traveller_id in self._touched.items():
            if traveller_id != self.caller.id:
                s.call("send_message", person_id=traveller_id, template=Template.DELEGATE_NOTICE, record_id=booking_id)
        if declined:
            s.tag("refusal")
            self._said.append("I'm sorry that I could not do everything as you asked.")
        if maybe and s.choose(False, True):
            declined = [*declined, maybe]
        s.call("close_case", case_id=self._case, summary="Dealt with as the policy directs.", declined=list(declined))
        s.cite(*cited, "G8")
        if len(self._systems) > 1:
            s.tag("cross-system")
        self.report()
