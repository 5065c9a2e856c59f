"""The frame of every call to the desk: the caller, verification, the case, and the last message."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal
from enum import StrEnum

from twentyfold import Model, Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Booking, GroupBlock, Stay, Ticket
from twentyfold_booking.playbook import speech
from twentyfold_booking.playbook.answers import REQUEST_TOPICS, answers_from
from twentyfold_booking.terms import Template
from twentyfold_systems import Desk, Verification, identity_details, spoken

READERS = {
    Stay: ("get_stay", "stay_id"),
    Ticket: ("get_ticket", "ticket_id"),
    GroupBlock: ("get_group_block", "block_id"),
}


class ConversationDesk(Desk):
    """Finishes the starting rows, then finds and verifies the caller and reads their profile, cases and bookings.

    `details` is what the opening plainly leaves out. `otherwise` is what they want if the request cannot be met, which
    they say only when asked for an alternative (G3). `changes_mind` answers the first request for a go-ahead. It
    adds to the request, unless `latest` gives the request as it then stands. It is then also the answer on the
    further topics that it `corrects`.
    """

    case_summary = "Travel support request."
    closing_rules = ("G8",)
    handed_off = "Our {} team will be in touch about the part that I passed on."
    all_done = "That is all done, and no money has moved."

    def __init__(
        self,
        s: Story,
        caller: Account,
        opening: str,
        *,
        details: str = "",
        otherwise: str = "",
        payment: str = "",
        changes_mind: str = "",
        latest: str = "",
        corrects: str = "",
        identity: str = "",
        old_email: bool = False,
        begin: bool = True,
    ) -> None:
        super().__init__(s, domain)
        self.caller = caller
        self._touched: dict[str, str] = {}
        self._add_old_enquiry()
        me = caller.traveller
        email = f"{me.name.split()[0].lower()}.at.work@example.com" if old_email else me.email
        facts = answers_from(details or opening, is_repeated=not details) | {
            "bags": details if "bag" in details else "No checked bags beyond any I've mentioned.",
            "needs": "Nothing that you don't already know about.",
            "payment": payment or "Whichever card your rules say, unless I've asked for something else.",
            **({"alternative": otherwise} if otherwise else {}),
        }
        if changes_mind:
            amended = dict.fromkeys(REQUEST_TOPICS, f"{details or opening} {changes_mind}")
            changed = answers_from(latest) if latest else amended
            self.changes_mind(changes_mind, changed | dict.fromkeys(corrects.split(), changes_mind))
        born = spoken(me.date_of_birth)
        facts["identity"] = identity or f"{me.name}, {email}. Born {born}, and my phone ends in {me.phone[-4:]}."
        if not identity:
            facts |= identity_details(name=me.name, email=email, birth_date=born)
            facts["identity.phone"] = f"My phone ends in {me.phone[-4:]}."
        s.user(me.id, opening=opening, facts=facts, withheld=[] if identity else [me.date_of_birth])
        if begin:
            s.ask("identity", *["booking"] * bool(details))
            if old_email:
                self.finds_nothing("find_travellers", query=email)
            s.call("find_travellers", query=me.name if old_email else email)
            self.verify()

    def _add_old_enquiry(self) -> None:
        rng = self.s.rng
        amount, miles = Decimal(f"{rng.randint(7100, 7900)}.{rng.randint(11, 99)}"), rng.randrange(81_001, 89_999, 2)
        note = f"[Agent] Was quoted ${amount} elsewhere for a cruise, less {miles} miles. We do not sell cruises."
        at = datetime.combine(self.s.today - timedelta(rng.randint(160, 200)), time(11))
        self.add_unrelated_case(self.caller.id, at, "Asked about a cruise", note)

    def verify(self) -> None:
        """Verify the caller, open the case and read their records."""
        me = self.caller.traveller
        self.s.call("verify_identity", traveller_id=me.id, date_of_birth=me.date_of_birth, phone_last4=me.phone[-4:])
        self.s.grade(Verification)
        self.open_case(me.id)
        self.s.call("get_time")
        self.review(self.caller)

    def review(self, who: Account) -> None:
        """Read a traveller's cases, profile, bookings and wallet."""
        self.s.call("list_cases", person_id=who.id)
        for tool in ("get_traveller", "list_bookings", "get_wallet"):
            self.s.call(tool, traveller_id=who.id)

    def read(self, *bookings: Booking) -> None:
        """Read each booking with its payments and its partner's notices."""
        for booking in bookings:
            tool, argument = READERS[type(booking)]
            self.look(tool, **{argument: booking.id})
            self.look("get_payments", booking_id=booking.id)
            self.look("get_partner_notices", booking_id=booking.id)

    def misquoted(self, booking: Booking) -> None:
        """Look up the id as the caller mistyped it."""
        tool, argument = READERS[type(booking)]
        self.refused(tool, **{argument: speech.mistyped(booking.id)})

    def look_alike_rows(self, right: Model, wrong: Model, *columns: str) -> None:
        """Declare two rows that look alike. The caller's description fits these `columns` of `right` only."""
        self.s.pick(right, **{column: getattr(right, column) for column in columns})
        self.look_alike(*(str(row.__mapper__.primary_key_from_instance(row)[0]) for row in (right, wrong)))

    def touch(self, booking: Booking) -> None:
        """Note that a booking was changed, so that `close` notifies its traveller if that is not the caller."""
        self._touched[booking.id] = booking.traveller_id

    def receipt(self, booking: Booking) -> None:
        """Send the caller a booking's receipt (G2)."""
        self.s.call("send_message", person_id=self.caller.id, template=Template.RECEIPT, record_id=booking.id)
        self.s.cite("G2")

    def hand_off(self, team: StrEnum, note: str) -> None:
        """Hand off, as G9 directs."""
        super().hand_off(team, note)
        self.s.cite("G9")

    def close(self, *cited: str, declined: Sequence[StrEnum] = (), maybe: StrEnum | None = None) -> None:
        """Notify each other traveller whose booking was changed, then close the case."""
        s = self.s
        for booking_id, traveller_id in self._touched.items():
            if traveller_id != self.caller.id:
                s.call("send_message", person_id=traveller_id, template=Template.DELEGATE_NOTICE, record_id=booking_id)
        if declined:
            s.tag("refusal")
            self.apologise()
        super().close(*cited, declined=declined, maybe=maybe)
