"""Booking, changing and cancelling as the policy directs. Each step reads the records and applies the rules to them."""

from datetime import date, timedelta
from decimal import Decimal

from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.models import (
    Assistance,
    Card,
    Charge,
    Flight,
    FlightStatus,
    Hotel,
    Room,
    Stay,
    Ticket,
    VoucherKind,
)
from twentyfold_booking.playbook.payments import PaymentDesk
from twentyfold_booking.queries import departs_utc, hotel_of, refundable, utc_offset
from twentyfold_booking.terms import Airline, Fare, Plan, Team, Tier


class BookingDesk(PaymentDesk):
    """The desk that the scenarios use: the conversation, payments, and the steps for stays and tickets."""

    # Stays.

    def search_hotels(self, city: str, dates: tuple[date, date]) -> None:
        """Search a city's hotels for these check-in and check-out dates."""
        self.s.call("search_hotels", city=city, check_in=dates[0], check_out=dates[1])

    def book_stay(
        self, room: Room, plan: Plan, dates: tuple[date, date], guests: int = 1, *, who: Account | None = None
    ) -> Stay:
        """Book a stay, and leave the payment to the scenario."""
        self.search_hotels(self.s.require(Hotel, room.hotel_id).city, dates)
        made = self.write(
            "book_stay",
            traveller_id=(who or self.caller).id,
            room_id=room.id,
            plan=plan,
            check_in=dates[0],
            check_out=dates[1],
            guests=self.s.computed(guests, "everyone in the party"),
        )
        stay = self.s.require(Stay, made["id"])
        self.touch(stay)
        return stay

    def sell(
        self, booking: Stay | Ticket, card: Card | None = None, *, extras: Decimal = rules.ZERO, **means: bool
    ) -> None:
        """Tell the id of a new booking and take its price."""
        self.tell("The new booking is {}.", booking.id)
        due = (
            self.computed(booking.total + extras, f"{booking.total} and {extras} for bags") if extras else booking.total
        )
        self.collect(booking, due, card, **means)

    def _late(self, stay: Stay) -> bool:
        tier = self.traveller_of(stay).tier
        if tier is not Tier.MEMBER:
            self.article("KB-110")
        deadline = rules.stay_deadline(stay.plan, stay.check_in, utc_offset(self.s, hotel_of(self.s, stay).city), tier)
        return deadline is not None and self.s.now > deadline

    def kept_of_stay(self, stay: Stay) -> Decimal:
        """What cancelling would cost, waivers aside."""
        if rules.in_grace(stay.booked_at, stay.check_in, self.s.now):
            self.s.cite("H3")
            return rules.ZERO
        kept = rules.stay_kept(stay.plan, stay.prices, late=self._late(stay))
        self.s.cite("H2")
        return kept

    def cancel_stay(self, stay: Stay, kept: Decimal | None = None) -> None:
        """Cancel a stay and refund what is due. `kept` is for a waiver or an article that overrides the rate plan."""
        s = self.s
        self.read(stay)
        if kept is None:
            kept = self.kept_of_stay(stay)
        earlier = sum(row.amount - refundable(s, row) for row in s.all(Charge, Charge.booking_id == stay.id))
        self.write("cancel_stay", stay_id=stay.id)
        self.touch(stay)
        if (due := stay.total - kept - earlier) == stay.total:
            self.give_back(stay, due)
        elif due > 0:
            self.give_back(stay, self.computed(due, f"{stay.total} less {kept} kept and {earlier} refunded before"))

    def redate(self, stay: Stay, check_in: date, check_out: date) -> Decimal:
        """Change the dates and return the rise in the total."""
        self.read(stay)
        before = stay.total
        self.write("change_stay_dates", stay_id=stay.id, check_in=check_in, check_out=check_out)
        self.touch(stay)
        return stay.total - before

    def change_stay(self, stay: Stay, check_in: date, check_out: date, card: Card | None = None) -> None:
        """Change a stay's dates, and settle the difference with any fee (H4)."""
        fee = rules.stay_change_fee(self.traveller_of(stay).tier, late=self._late(stay))
        rise = self.redate(stay, check_in, check_out)
        self.settle(stay, rise + fee, f"the new total less the old ({rise}), plus a fee of {fee}", card)
        self.s.cite("H4")

    # Tickets.

    def flight_of(self, ticket: Ticket) -> Flight:
        return self.s.require(Flight, ticket.flight_id)

    def search_flights(self, flight: Flight) -> None:
        """Search this flight's route on its day."""
        self.look("search_flights", origin=flight.origin, destination=flight.destination, day=flight.departs.date())

    def book_ticket(self, flight: Flight, fare: Fare, *, who: Account | None = None) -> Ticket:
        """Book a ticket, and leave the payment to the scenario."""
        who = who or self.caller
        self.search_flights(flight)
        made = self.write("book_ticket", traveller_id=who.id, flight_id=flight.id, fare=fare)
        ticket = self.s.require(Ticket, made["id"])
        self.touch(ticket)
        if who.traveller.airport_needs:
            self.wheelchair(ticket)
        return ticket

    def wheelchair(self, ticket: Ticket) -> None:
        """Request a wheelchair, or hand off if the flight leaves within 48 hours (F4)."""
        if departs_utc(self.s, self.flight_of(ticket)) - self.s.now < timedelta(hours=48):
            self.hand_off(Team.SPECIAL_ASSISTANCE, f"Wheelchair needed on {ticket.id}, which leaves in under 48 hours.")
        else:
            self.write("request_wheelchair", ticket_id=ticket.id)
        self.s.cite("F4")

    def _fee_article(self, ticket: Ticket) -> None:
        if self.flight_of(ticket).airline is Airline.COBALT:
            self.article("KB-103")
        else:
            self.article("KB-101", *["KB-102"] * (ticket.booked_at.date() < rules.NORTHLIGHT_NEW_FEES))

    def _disrupted(self, flight: Flight) -> bool:
        found = flight.status is FlightStatus.CANCELLED or rules.is_disrupted(flight.first_scheduled, flight.departs)
        self.s.cite("F3" if found else "F2")
        return found

    def kept_of_ticket(self, ticket: Ticket) -> Decimal:
        """What cancelling would cost."""
        s, flight = self.s, self.flight_of(ticket)
        self._fee_article(ticket)
        if rules.can_void(ticket.booked_at, departs_utc(s, flight), s.now):
            s.cite("F1")
            return rules.ZERO
        if self._disrupted(flight) or ticket.fare in (Fare.FLEX, Fare.BUSINESS):
            return rules.ZERO
        if ticket.fare is Fare.BASIC:
            return ticket.total
        return rules.ticket_cancel_fee(flight.airline, ticket.total, ticket.booked_at.date())

    def cancel_ticket(self, ticket: Ticket) -> None:
        """Cancel a ticket: refund it if that is free, or issue a voucher for a standard fare less its fee."""
        self.read(ticket)
        fee = self.kept_of_ticket(ticket)
        self.write("cancel_ticket", ticket_id=ticket.id)
        self.touch(ticket)
        if not fee:
            self.give_back(ticket, ticket.total)
        elif ticket.fare is Fare.STANDARD:
            self.voucher(
                ticket, VoucherKind.CREDIT, self.computed(ticket.total - fee, f"{ticket.total} less a fee of {fee}")
            )

    def move_ticket(self, ticket: Ticket, to: Flight, *, waived: bool = False) -> Decimal:
        """Move it, with any assistance, and return what is owed; below zero, what comes back."""
        s, old, price = self.s, self.flight_of(ticket), ticket.total
        self.read(ticket)
        self._fee_article(ticket)
        self.search_flights(to)
        self.write("change_ticket", ticket_id=ticket.id, flight_id=to.id)
        self.touch(ticket)
        if s.first(Assistance, Assistance.ticket_id == ticket.id):
            self.wheelchair(ticket)
        if self._disrupted(old):
            return rules.ZERO
        assert ticket.fare is not Fare.BASIC
        fee = rules.ticket_change_fee(old.airline, ticket.booked_at.date(), departs_utc(s, old) - s.now)
        return rules.ticket_change_due(ticket.fare, price, ticket.total, rules.ZERO if waived else fee)

    def change_ticket(self, ticket: Ticket, to: Flight, card: Card | None = None, *, waived: bool = False) -> None:
        """Move a ticket to another flight, and settle what that costs or saves."""
        how = (
            f"any change fee, with the difference between {ticket.total} and {to.fares[ticket.fare]} as the fare allows"
        )
        self.settle(ticket, self.move_ticket(ticket, to, waived=waived), how, card)

    def set_bags(self, ticket: Ticket, bags: int) -> Decimal:
        """Put them on the ticket and return their price."""
        self.read(ticket)
        self._fee_article(ticket)
        self.article("KB-106")
        fees = rules.bag_fees(
            self.flight_of(ticket).airline, ticket.fare, self.traveller_of(ticket).tier, ticket.bags, bags
        )
        self.write("set_bags", ticket_id=ticket.id, bags=self.s.computed(bags, "all their checked bags"))
        self.touch(ticket)
        return fees

    def sell_bags(self, ticket: Ticket, bags: int) -> None:
        """Put bags on a ticket and take their price."""
        self.settle(ticket, self.set_bags(ticket, bags), "the airline's price for each added bag that is not free")
