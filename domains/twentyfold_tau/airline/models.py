"""The tables of db.json. A flight's dates are rows of their own, so that a finding names the day."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""


class Flight(Base):
    __tablename__ = "flights"

    flight_number: Mapped[str] = mapped_column(primary_key=True)
    origin: Mapped[str] = mapped_column(index=True)
    destination: Mapped[str]
    scheduled_departure_time_est: Mapped[str]
    scheduled_arrival_time_est: Mapped[str]
    position: Mapped[int]


class FlightDate(Base):
    """A flight's status, seats and prices on one date."""

    __tablename__ = "flight_dates"

    flight_number: Mapped[str] = mapped_column(ForeignKey("flights.flight_number"), primary_key=True)
    date: Mapped[str] = mapped_column(primary_key=True)
    status: Mapped[str]
    available_seats: Mapped[dict[str, Any] | None]
    prices: Mapped[dict[str, Any] | None]
    estimated_departure_time_est: Mapped[str | None]
    estimated_arrival_time_est: Mapped[str | None]
    actual_departure_time_est: Mapped[str | None]
    actual_arrival_time_est: Mapped[str | None]


class User(Base):
    __tablename__ = "users"

    user_id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[dict[str, str]]
    address: Mapped[dict[str, str]]
    email: Mapped[str]
    dob: Mapped[str]
    payment_methods: Mapped[dict[str, Any]]
    saved_passengers: Mapped[list[Any]]
    membership: Mapped[str]
    reservations: Mapped[list[str]]


class Reservation(Base):
    __tablename__ = "reservations"

    reservation_id: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[str]
    origin: Mapped[str]
    destination: Mapped[str]
    flight_type: Mapped[str]
    cabin: Mapped[str]
    flights: Mapped[list[Any]]
    passengers: Mapped[list[Any]]
    payment_history: Mapped[list[Any]]
    created_at: Mapped[str]
    total_baggages: Mapped[int]
    nonfree_baggages: Mapped[int]
    insurance: Mapped[str]
    status: Mapped[str | None]
