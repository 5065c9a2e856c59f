"""Software that is paid for by the seat."""

from datetime import date
from decimal import Decimal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_bank_it.models.base import Base


class Product(Base):
    """Licensed software, and how many seats of it the bank owns."""

    __tablename__ = "products"
    __system__ = "licences"
    __prefix__ = "PRD"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    annual_price: Mapped[Decimal]
    renews_on: Mapped[date]
    seats_owned: Mapped[int]


class Seat(Base):
    """One licence of a product, assigned to one person."""

    __tablename__ = "seats"
    __system__ = "licences"
    __prefix__ = "SEAT"

    id: Mapped[str] = mapped_column(primary_key=True)
    product_id: Mapped[str] = mapped_column(ForeignKey("products.id"))
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"))
    assigned_on: Mapped[date]
    last_used_on: Mapped[date]
    released_on: Mapped[date | None]
