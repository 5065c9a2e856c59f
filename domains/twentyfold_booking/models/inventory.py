"""What can be sold. Availability is counted from the bookings, so there is no counter to drift."""

from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_booking.models.base import Base
from twentyfold_booking.terms import Airline, Cause, Fare, Plan


class FlightStatus(StrEnum):
    SCHEDULED = "scheduled"
    CANCELLED = "cancelled"
    FLOWN = "flown"


class City(Base):
    __tablename__ = "cities"
    __system__ = "inventory"

    name: Mapped[str] = mapped_column(primary_key=True)
    airport: Mapped[str]
    utc_offset_minutes: Mapped[int]


class Hotel(Base):
    __tablename__ = "hotels"
    __system__ = "inventory"
    __prefix__ = "HT"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    city: Mapped[str] = mapped_column(ForeignKey("cities.name"))
    stars: Mapped[int]
    metres_to_centre: Mapped[int]


class Room(Base):
    """A room type, of which the hotel lets us sell `allotment` a night."""

    __tablename__ = "rooms"
    __system__ = "inventory"
    __prefix__ = "RM"

    id: Mapped[str] = mapped_column(primary_key=True)
    hotel_id: Mapped[str] = mapped_column(ForeignKey("hotels.id"))
    name: Mapped[str]
    sleeps: Mapped[int]
    features: Mapped[list[str]] = mapped_column(info=compared("unordered"))
    allotment: Mapped[int]


class Rate(Base):
    """A room type's nightly prices on one rate plan."""

    __tablename__ = "rates"
    __system__ = "inventory"
    __prefix__ = "RT"

    id: Mapped[str] = mapped_column(primary_key=True)
    room_id: Mapped[str] = mapped_column(ForeignKey("rooms.id"))
    plan: Mapped[Plan]
    weeknight: Mapped[Decimal]
    weekend: Mapped[Decimal]


class StopSale(Base):
    """A night on which the hotel takes no more bookings for a room type."""

    __tablename__ = "stop_sales"
    __system__ = "inventory"
    __prefix__ = "SS"

    id: Mapped[str] = mapped_column(primary_key=True)
    room_id: Mapped[str] = mapped_column(ForeignKey("rooms.id"))
    night: Mapped[date]


class Flight(Base):
    """One departure. Its times are local to each end."""

    __tablename__ = "flights"
    __system__ = "inventory"
    __prefix__ = "FL"

    id: Mapped[str] = mapped_column(primary_key=True)
    airline: Mapped[Airline]
    number: Mapped[str]
    origin: Mapped[str] = mapped_column(ForeignKey("cities.name"))
    destination: Mapped[str] = mapped_column(ForeignKey("cities.name"))
    first_scheduled: Mapped[datetime]
    departs: Mapped[datetime]
    arrives: Mapped[datetime]
    status: Mapped[FlightStatus]
    cause: Mapped[Cause | None]
    arrival_delay_minutes: Mapped[int | None]
    allotment: Mapped[int]
    basic_fare: Mapped[Decimal]
    standard_fare: Mapped[Decimal]
    flex_fare: Mapped[Decimal]
    business_fare: Mapped[Decimal]

    @property
    def fares(self) -> dict[Fare, Decimal]:
        """The price of each fare."""
        return dict(zip(Fare, (self.basic_fare, self.standard_fare, self.flex_fare, self.business_fare), strict=True))
