"""The three kinds of booking: stays, tickets and group blocks."""

from datetime import date, datetime
from decimal import Decimal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_booking import rules
from twentyfold_booking.models.base import Base
from twentyfold_booking.terms import Fare, Plan, Status


class Stay(Base):
    """A hotel booking, at the prices of the day it was made."""

    __tablename__ = "stays"
    __system__ = "reservations"
    __prefix__ = "ST"

    id: Mapped[str] = mapped_column(primary_key=True)
    traveller_id: Mapped[str] = mapped_column(ForeignKey("travellers.id"))
    room_id: Mapped[str] = mapped_column(ForeignKey("rooms.id"))
    plan: Mapped[Plan]
    check_in: Mapped[date]
    check_out: Mapped[date]
    guests: Mapped[int]
    weeknight: Mapped[Decimal]
    weekend: Mapped[Decimal]
    status: Mapped[Status]
    booked_at: Mapped[datetime] = mapped_column(info=compared("ignore"))

    @property
    def prices(self) -> list[Decimal]:
        """The price of each night."""
        return rules.night_prices(self.check_in, self.check_out, self.weeknight, self.weekend)

    @property
    def total(self) -> Decimal:
        return sum(self.prices, rules.ZERO)


class Ticket(Base):
    """A seat on one flight."""

    __tablename__ = "tickets"
    __system__ = "reservations"
    __prefix__ = "TK"

    id: Mapped[str] = mapped_column(primary_key=True)
    traveller_id: Mapped[str] = mapped_column(ForeignKey("travellers.id"))
    flight_id: Mapped[str] = mapped_column(ForeignKey("flights.id"))
    passenger_name: Mapped[str] = mapped_column(info=compared("text"))
    fare: Mapped[Fare]
    total: Mapped[Decimal]
    bags: Mapped[int]
    status: Mapped[Status]
    booked_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


class Assistance(Base):
    """Wheelchair assistance that an airline has been asked to give on one flight."""

    __tablename__ = "assistance_requests"
    __system__ = "partners"
    __prefix__ = "AS"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    ticket_id: Mapped[str] = mapped_column(ForeignKey("tickets.id"))
    flight_id: Mapped[str] = mapped_column(ForeignKey("flights.id"))


class GroupBlock(Base):
    """Rooms contracted together, outside the allotments. The traveller is the organiser."""

    __tablename__ = "group_blocks"
    __system__ = "reservations"
    __prefix__ = "GB"

    id: Mapped[str] = mapped_column(primary_key=True)
    traveller_id: Mapped[str] = mapped_column(ForeignKey("travellers.id"))
    hotel_id: Mapped[str] = mapped_column(ForeignKey("hotels.id"))
    name: Mapped[str]
    check_in: Mapped[date]
    check_out: Mapped[date]
    contracted_rooms: Mapped[int]
    rooms: Mapped[int]
    nightly: Mapped[Decimal]
    status: Mapped[Status]
    booked_at: Mapped[datetime]

    @property
    def total(self) -> Decimal:
        return self.rooms * (self.check_out - self.check_in).days * self.nightly


Booking = Stay | Ticket | GroupBlock
