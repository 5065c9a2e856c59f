"""Customers, their policies, and what is on them."""

from datetime import date
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_insurance.models.base import Base
from twentyfold_insurance.terms import (
    Deductible,
    Liability,
    Plan,
    Role,
    State,
    Tier,
)


class PolicyStatus(StrEnum):
    ACTIVE = "active"
    CANCELLED = "cancelled"


class CancelledFor(StrEnum):
    CUSTOMER_REQUEST = "customer_request"
    NON_PAYMENT = "non_payment"


class Customer(Base):
    __tablename__ = "customers"
    __system__ = "policies"
    __prefix__ = "CU"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    date_of_birth: Mapped[date]
    email: Mapped[str]
    phone: Mapped[str]
    licence_number: Mapped[str]


class Policy(Base):
    __tablename__ = "policies"
    __system__ = "policies"
    __prefix__ = "PL"

    id: Mapped[str] = mapped_column(primary_key=True)
    holder_id: Mapped[str] = mapped_column(ForeignKey("customers.id"))
    status: Mapped[PolicyStatus]
    plan: Mapped[Plan]
    state: Mapped[State]
    street: Mapped[str] = mapped_column(info=compared("text"))
    zip_code: Mapped[str] = mapped_column(ForeignKey("territories.zip_code"))
    inception: Mapped[date]
    term_start: Mapped[date]
    term_end: Mapped[date]
    liability: Mapped[Liability]
    uninsured_motorist: Mapped[bool]
    term_premium: Mapped[Decimal]
    autopay_method_id: Mapped[str | None] = mapped_column(ForeignKey("payment_methods.id"))
    address_from: Mapped[date]
    limits_from: Mapped[date]
    cancelled_on: Mapped[date | None]
    cancelled_for: Mapped[CancelledFor | None]
    resumed_on: Mapped[date | None]


class Vehicle(Base):
    __tablename__ = "vehicles"
    __system__ = "policies"
    __prefix__ = "VH"

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    vin: Mapped[str]
    description: Mapped[str]
    collision: Mapped[Deductible]
    comprehensive: Mapped[Deductible]
    rental: Mapped[bool]
    roadside: Mapped[bool]
    rideshare: Mapped[bool]
    added_on: Mapped[date]
    coverage_from: Mapped[date]
    removed_on: Mapped[date | None]


class Driver(Base):
    __tablename__ = "drivers"
    __system__ = "policies"
    __prefix__ = "DR"

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    name: Mapped[str]
    date_of_birth: Mapped[date]
    licence_number: Mapped[str]
    role: Mapped[Role]
    tier: Mapped[Tier]
    discounts: Mapped[list[str]] = mapped_column(info=compared("unordered"))
    changed_on: Mapped[date]


class Lender(Base):
    """A lender, with the coverage that it requires on the cars that it finances."""

    __tablename__ = "lenders"
    __system__ = "policies"
    __prefix__ = "LN"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    city: Mapped[str]
    max_deductible: Mapped[Deductible]
    min_liability: Mapped[Liability]


class Lien(Base):
    """A lender's interest in a vehicle."""

    __tablename__ = "liens"
    __system__ = "policies"
    __prefix__ = "LI"

    id: Mapped[str] = mapped_column(primary_key=True)
    vehicle_id: Mapped[str] = mapped_column(ForeignKey("vehicles.id"))
    lender_id: Mapped[str] = mapped_column(ForeignKey("lenders.id"))
    released_on: Mapped[date | None]


class Endorsement(Base):
    """A past change, as the overnight run records it."""

    __tablename__ = "endorsements"
    __system__ = "policies"
    __prefix__ = "EN"

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    effective_date: Mapped[date]
    summary: Mapped[str]
