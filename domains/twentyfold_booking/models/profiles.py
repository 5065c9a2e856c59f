"""Travellers, those who may act for them, and the companies that they travel for."""

from datetime import date
from decimal import Decimal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_booking.models.base import Base
from twentyfold_booking.terms import Tier


class Company(Base):
    __tablename__ = "companies"
    __system__ = "corporate"
    __prefix__ = "CO"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]


class CityCap(Base):
    """The most that a company pays for a night in a city."""

    __tablename__ = "city_caps"
    __system__ = "corporate"
    __prefix__ = "CAP"

    id: Mapped[str] = mapped_column(primary_key=True)
    company_id: Mapped[str] = mapped_column(ForeignKey("companies.id"))
    city: Mapped[str] = mapped_column(ForeignKey("cities.name"))
    nightly: Mapped[Decimal]


class Approver(Base):
    """Someone who approves a company's travel, and their deputy."""

    __tablename__ = "approvers"
    __system__ = "corporate"
    __prefix__ = "MG"

    id: Mapped[str] = mapped_column(primary_key=True)
    company_id: Mapped[str] = mapped_column(ForeignKey("companies.id"))
    name: Mapped[str]
    deputy_id: Mapped[str | None] = mapped_column(ForeignKey("approvers.id"))
    away_from: Mapped[date | None]
    away_until: Mapped[date | None]
    # What is left in this approver's budget decides their answer. No tool shows it: the desk has to ask.
    budget: Mapped[Decimal]

    def is_away(self, day: date) -> bool:
        return self.away_from is not None and self.away_until is not None and self.away_from <= day <= self.away_until


class Traveller(Base):
    __tablename__ = "travellers"
    __system__ = "profiles"
    __prefix__ = "TR"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    email: Mapped[str]
    phone: Mapped[str]
    date_of_birth: Mapped[date]
    tier: Mapped[Tier]
    access_needs: Mapped[list[str]] = mapped_column(info=compared("unordered"))
    airport_needs: Mapped[list[str]] = mapped_column(info=compared("unordered"))
    company_id: Mapped[str | None] = mapped_column(ForeignKey("companies.id"))
    approver_id: Mapped[str | None] = mapped_column(ForeignKey("approvers.id"))


class Delegation(Base):
    """A traveller's permission for another to act for them."""

    __tablename__ = "delegations"
    __system__ = "profiles"
    __prefix__ = "DG"

    id: Mapped[str] = mapped_column(primary_key=True)
    traveller_id: Mapped[str] = mapped_column(ForeignKey("travellers.id"))
    delegate_id: Mapped[str] = mapped_column(ForeignKey("travellers.id"))
    expires_on: Mapped[date]
