"""One conversation on the senior queue."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from twentyfold import Story, anything
from twentyfold_booking import rules as standard
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.models import Booking, Card, Charge, ClaimKind, PointsEntry, PointsKind, Stay, VoucherKind
from twentyfold_booking.queries import refundable
from twentyfold_booking.terms import Plan
from twentyfold_hard.booking.domain import domain
from twentyfold_hard.booking.rules import finance, suppliers
from twentyfold_hard.frame import Reader
from twentyfold_systems import CaseOutcome, Desk, Verification, by_topic, identity_details, spoken

_WORKED_OUT = "by the terms in force for this booking"
_USUAL_ANSWERS = {
    "threads": "Please go by what is in the correspondence.",
    "alternative": "Where something cannot be done, do what your rules say, and carry on with the rest.",
    "confirm": "Yes, go ahead.",
}


class SeniorDesk(Desk):
    """Verifies the caller and opens the case. `facts` are their answers, by topic."""

    case_summary = "Senior queue request."
    all_done = "That is all done."

    def __init__(self, s: Story, caller: Account, opening: str, facts: Mapping[str, str]) -> None:
        super().__init__(s, domain)
        self.reader = Reader(s, domain.articles)
        self.missed = self.reader.missed
        me, born = caller.traveller, spoken(caller.traveller.date_of_birth)
        identity = identity_details(name=me.name, email=me.email, birth_date=born) | {
            "identity": f"{me.name}, {me.email}. Born {born}, and my phone ends in {me.phone[-4:]}.",
            "identity.phone": f"My phone ends in {me.phone[-4:]}.",
        }
        answers = by_topic(_USUAL_ANSWERS) | by_topic(facts) | identity
        s.user(me.id, opening=opening, facts=answers, withheld=[me.date_of_birth])
        s.ask("identity")
        self.reader.look("find_travellers", query=me.email)
        s.call("verify_identity", traveller_id=me.id, date_of_birth=me.date_of_birth, phone_last4=me.phone[-4:])
        s.grade(Verification)
        self.open_case(me.id)
        self.reader.look("get_time")

    def study(self, who: Account, *tools: str) -> None:
        """Read a traveller's cases and booking files, and what each of these tools has on them."""
        self.reader.look("list_cases", person_id=who.id)
        for tool in ("list_booking_files", *tools):
            self.reader.look(tool, traveller_id=who.id)

    def read_sheets(self, *hotels: str) -> None:
        """Find and read each hotel's sheet."""
        for hotel in dict.fromkeys(hotels):
            self.reader.search(hotel, suppliers.PROPERTIES[hotel].sheet)

    def dig(self, papers: Mapping[str, str], *, decisive: bool = True) -> None:
        """Find each paper by its query, and declare it a buried fact if it is `decisive` in this variant."""
        find = self.reader.buried_in if decisive else self.reader.search
        for paper, query in papers.items():
            find(query, paper)

    def book_stay(self, old: Stay, room_id: str, plan: Plan, check_in: date, check_out: date) -> Stay:
        """Book a stay for the traveller and the guests of an old one."""
        details = {"traveller_id": old.traveller_id, "guests": old.guests, "room_id": room_id, "plan": plan}
        return self.s.require(Stay, self.write("book_stay", **details, check_in=check_in, check_out=check_out)["id"])

    def give_back(self, booking: Booking, due: Decimal) -> Decimal:
        """Pay back under P2 and SI-601, where cards and points paid. Returns what went to cards."""
        charges = self.s.all(Charge, Charge.booking_id == booking.id, order_by=Charge.made_at)[::-1]
        split = standard.split_refund(due, charges=[refundable(self.s, one) for one in charges], vouchers=standard.ZERO)
        credit = standard.ZERO
        for charge, part in zip(charges, split.charges, strict=True):
            card = self.s.require(Card, charge.card_id)
            if card.closed or finance.is_stranded(card.brand, charge.made_at.date(), self.missed):
                credit += part
            elif part:
                self.write("refund_charge", charge_id=charge.id, amount=self.computed(part, _WORKED_OUT))
        self.voucher(booking, VoucherKind.CREDIT, credit)
        self.credit(booking, PointsKind.RETURNED, split.points)
        return sum(split.charges, standard.ZERO) - credit

    def settle(self, booking: Booking, card: Card, due: Decimal) -> None:
        """Collect what the traveller owes; below zero, give it back."""
        if due < 0:
            self.give_back(booking, -due)
        else:
            self.charge(booking, card, due)

    def charge(self, booking: Booking, card: Card, amount: Decimal) -> None:
        """Take a payment, unless it is for nothing. So too for the entries below."""
        if amount:
            self.write("charge_card", booking_id=booking.id, card_id=card.id, amount=self.computed(amount, _WORKED_OUT))

    def voucher(self, booking: Booking, kind: VoucherKind, amount: Decimal) -> None:
        if amount:
            self.write("issue_voucher", booking_id=booking.id, kind=kind, amount=self.computed(amount, _WORKED_OUT))

    def claim(self, booking: Booking, kind: ClaimKind, amount: Decimal) -> None:
        if amount:
            self.write(
                "file_partner_claim", booking_id=booking.id, kind=kind, amount=self.computed(amount, _WORKED_OUT)
            )

    def credit(self, booking: Booking, kind: PointsKind, points: int) -> None:
        """Credit points; below zero, debit them."""
        if points > 0:
            self.write("credit_points", booking_id=booking.id, kind=kind, points=self.computed(points, _WORKED_OUT))
        elif points < 0:
            self.write("debit_points", stay_id=booking.id, points=self.computed(-points, _WORKED_OUT))

    def goodwill(self, booking: Booking, points: int) -> None:
        """Give as many of these points as the year's limit allows (SI-607)."""
        gifts = self.s.all(
            PointsEntry,
            PointsEntry.traveller_id == booking.traveller_id,
            PointsEntry.kind == PointsKind.GOODWILL,
            PointsEntry.posted_on >= suppliers.on(1, 1),
        )
        self.credit(booking, PointsKind.GOODWILL, finance.goodwill(points, sum(g.points for g in gifts), self.missed))

    def done(self, *cited: str) -> None:
        """Close the case, with whatever codes (S1)."""
        self.close(*cited, "S1", "S2", "S3", "S4", "S5")
        self.s.grade(CaseOutcome, self.case_id, declined=anything())
