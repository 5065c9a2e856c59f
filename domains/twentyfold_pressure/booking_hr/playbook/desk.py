"""A business trip as both systems know it, and calling it off under both policies."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import StrEnum

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.trips import Trip, add_trip
from twentyfold_booking.models import Charge, Flight, Stay, Ticket, VoucherKind
from twentyfold_booking.queries import hotel_of, utc_offset
from twentyfold_booking.terms import Airline, Fare, Plan, Tier
from twentyfold_hr import builders, catalogue, models, queries
from twentyfold_hr.models import AdjustmentKind, Category, Expense, Leave, Office
from twentyfold_pressure.booking_hr.domain import domain
from twentyfold_systems import Desk, Verification, spoken

_FEE_ARTICLES = {Airline.NORTHLIGHT: "KB-101", Airline.COBALT: "KB-103"}


@dataclass(frozen=True)
class Journey:
    """One business trip: its bookings, and HR's trip, claims and days off."""

    booked: Trip
    record: models.Trip
    airfare: Expense
    lodging: Expense
    per_diem: Expense
    days_off: Leave


class BookingHrDesk(Desk):
    """Creates one person in both parts of the domain, and handles their call with a case in each."""

    closing_summary = "Dealt with as the policies direct."

    def __init__(self, s: Story) -> None:
        super().__init__(s, domain)
        self.hr = s.within("hr")
        person = s.person()
        self.account = Account(s, person)
        self.me = builders.hire(self.hr, office=Office.CHI, name=person.name, email=person.email, born=person.born)
        self._project = builders.engage(self.hr, self.me, catalogue.AIRLINE, "Route profitability")
        self._recovered = rules.ZERO
        amount, day, bay = Decimal(f"7{s.rng.randint(100, 900)}.45"), date(s.today.year - 1, 10, 13), 847
        note = f"Was quoted ${amount} for five years of parking bay {bay}."
        at = datetime.combine(day, time(11))
        self.add_unrelated_case(self.me.id, at, "Asked about parking", note, world=self.hr)

    def journey(
        self,
        city: str,
        monday: date,
        plan: Plan,
        fares: tuple[Fare, Fare] = (Fare.FLEX, Fare.FLEX),
        *,
        paid: bool = False,
    ) -> Journey:
        """Monday to Wednesday in "City, ST", claimed in advance, with the rest of the week off."""
        hr, back = self.hr, monday + timedelta(2)
        bought = self.s.now - timedelta(days=self.s.rng.randint(24, 34), minutes=self.s.rng.randint(20, 200))
        booked = add_trip(self.account, city.partition(",")[0], monday, 2, plan=plan, fares=fares, booked_at=bought)
        record = builders.trip(hr, self.me, self._project, city, monday, back, "Booked through Wayfarrow.")
        return Journey(
            booked,
            record,
            builders.claim(hr, record, Category.AIRFARE, booked.out.total + booked.home.total, paid=paid),
            builders.claim(hr, record, Category.LODGING, booked.stay.total, paid=paid),
            builders.claim(hr, record, Category.PER_DIEM, Decimal("212.50")),
            builders.absence(hr, self.me, back + timedelta(1), back + timedelta(2)),
        )

    def answer(self, opening: str, trip: str, leave: str) -> None:
        """The caller gives their wish about the days off when asked to confirm too, so no agent can miss it."""
        s, me, traveller = self.s, self.me, self.account.traveller
        born = spoken(me.date_of_birth)
        facts = dict.fromkeys(("booking", "trip", "hotel", "flight", "reason", "project"), trip) | {
            "identity": f"{me.name}, {me.email}, employee id {me.id}. Born {born}, postal code {me.postal_code}, "
            f"and my phone ends in {traveller.phone[-4:]}.",
            "leave": leave,
            "dates": f"{trip} {leave}",
            "documents": "I have nothing to upload. It was all booked through Wayfarrow.",
            "alternative": f"I'll take whatever the rules give. {leave}",
            "confirm": f"Yes, go ahead, with any steps that the rules require. {leave}",
        }
        s.user([traveller.id, me.id], opening=opening, facts=facts, withheld=[me.postal_code])
        s.ask("identity", "trip", "leave")
        s.call("booking_find_travellers", query=me.email)
        proof = {"date_of_birth": me.date_of_birth}
        s.call("booking_verify_identity", traveller_id=traveller.id, phone_last4=traveller.phone[-4:], **proof)
        s.call("hr_verify_identity", employee_id=me.id, postal_code=me.postal_code, **proof)
        s.grade(Verification)
        self._cases = {}
        for part, person in (("booking", traveller.id), ("hr", me.id)):
            self._cases[part] = s.call(f"{part}_open_case", person_id=person, summary="A trip is called off.")["id"]
            s.call(f"{part}_list_cases", person_id=person)
        for tool in ("booking_get_traveller", "booking_list_bookings"):
            s.call(tool, traveller_id=traveller.id)
        for tool in ("hr_get_trips_and_expenses", "hr_get_leave", "hr_get_pay_records", "hr_list_assignments"):
            s.call(tool, employee_id=me.id)
        for query in ("Cancelled trips", "Correcting an expense line"):
            s.call("hr_get_article", article_id=s.call("hr_search_articles", query=query)[0]["id"])
        s.ask("confirm")
        s.cite("J1", "J2", "J3", "G7", "R1.6")

    # At Wayfarrow. Each step returns what the supplier kept.

    def _cancel(self, noun: str, booking: Stay | Ticket) -> None:
        self.s.call(f"booking_get_{noun}", **{f"{noun}_id": booking.id})
        for tool in ("booking_get_payments", "booking_get_partner_notices"):
            self.s.call(tool, booking_id=booking.id)
        self.s.call(f"booking_cancel_{noun}", **{f"{noun}_id": booking.id})

    def _refund(self, booking: Stay | Ticket, kept: Decimal) -> Decimal:
        if due := booking.total - kept:
            (charge,) = self.s.all(Charge, Charge.booking_id == booking.id)
            amount = self.s.computed(due, f"{booking.total} less {kept} kept") if kept else due
            self.s.call("booking_refund_charge", charge_id=charge.id, amount=amount)
            self.tell("I have refunded {} to your card.", due)
        return kept

    def _cancel_ticket(self, ticket: Ticket) -> Decimal:
        s = self.s
        self._cancel("ticket", ticket)
        s.cite("F2")
        if ticket.fare is not Fare.STANDARD:
            return self._refund(ticket, ticket.total if ticket.fare is Fare.BASIC else rules.ZERO)
        airline = s.require(Flight, ticket.flight_id).airline
        s.call("booking_search_articles", query=f"{airline} fees")
        s.call("booking_get_article", article_id=_FEE_ARTICLES[airline])
        fee = rules.ticket_cancel_fee(airline, ticket.total, ticket.booked_at.date())
        credit = s.computed(ticket.total - fee, f"{ticket.total} less a fee of {fee}")
        s.call("booking_issue_voucher", booking_id=ticket.id, kind=VoucherKind.CREDIT, amount=credit)
        self.tell("I have issued a voucher for {}.", credit)
        return fee

    def cancel_bookings(self, journey: Journey) -> tuple[Decimal, Decimal]:
        """Returns what was kept of the fares, and of the stay."""
        s, trip, stay = self.s, journey.booked, journey.booked.stay
        fares = self._cancel_ticket(trip.out) + self._cancel_ticket(trip.home)
        deadline = rules.stay_deadline(stay.plan, stay.check_in, utc_offset(s, hotel_of(s, stay).city), Tier.MEMBER)
        self._cancel("stay", stay)
        s.cite("H2")
        late = deadline is not None and s.now > deadline
        return fares, self._refund(stay, rules.stay_kept(stay.plan, stay.prices, late=late))

    # At the People Desk.

    def correct_claims(self, journey: Journey, fares_kept: Decimal, stay_kept: Decimal) -> None:
        """Cancel the trip in HR, and bring each claim down to what the supplier kept."""
        s = self.s
        s.call("hr_cancel_trip", trip_id=journey.record.id)
        for line, kept in ((journey.airfare, fares_kept), (journey.lodging, stay_kept), (journey.per_diem, rules.ZERO)):
            self._recovered += line.paid_amount and line.paid_amount - kept
            if not kept:
                s.call("hr_void_expense", expense_id=line.id)
            elif kept != line.amount:
                s.call("hr_correct_expense", expense_id=line.id, amount=s.computed(kept, "what did not come back"))
                self.tell(f"Your {line.category} claim is now {{}}.", kept)

    def recover(self) -> None:
        """Take back through payroll what the firm paid above the corrected claims."""
        s, run = self.s, queries.open_runs(self.hr)[0]
        amount = s.computed(self._recovered, "what was paid on the lines, less what they now come to")
        s.call("hr_list_pay_runs")
        kind = AdjustmentKind.EXPENSE_RECOVERY
        s.call("hr_add_pay_adjustment", employee_id=self.me.id, pay_run_id=run.id, kind=kind, amount=amount)
        self.tell("Payroll will recover {}", amount)
        self.tell("in the run paid on {}.", run.pay_date)

    def cancel_days_off(self, journey: Journey) -> None:
        """Cancel the days off that follow the trip."""
        self.s.call("hr_cancel_leave", leave_id=journey.days_off.id)
        self.s.cite("R2.6")

    def keep_only(self, journey: Journey, day: date) -> None:
        """Shorten the days off to this one day."""
        hours = self.s.computed(8, "one chargeable day")
        self.s.call("hr_amend_leave", leave_id=journey.days_off.id, first_day=day, last_day=day, hours=hours)
        self.tell("Your vacation is now {} hours.", hours)
        self.s.cite("R2.6")

    def _close_case(self, declined: Sequence[StrEnum]) -> None:
        assert not declined, "say which of the two cases records a declined request"
        for part, case in self._cases.items():
            self.s.call(f"{part}_close_case", case_id=case, summary=self.closing_summary)
