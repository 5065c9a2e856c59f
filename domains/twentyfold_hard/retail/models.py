"""What the senior queue sees beyond the care desk's records."""

from datetime import date
from decimal import Decimal

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""


class ReplacementSerial(Base):
    """The serial number of a unit that was sent in place of a line."""

    __tablename__ = "replacement_serials"
    __system__ = "shipping"

    replacement_id: Mapped[str] = mapped_column(primary_key=True)
    serial: Mapped[str]


class PastPrice(Base):
    """A price at which one of our campaigns, or a competitor, offered a product for some days."""

    __tablename__ = "past_prices"
    __system__ = "pricing"
    __prefix__ = "PH"

    id: Mapped[str] = mapped_column(primary_key=True)
    product_id: Mapped[str] = mapped_column(index=True)
    seller: Mapped[str]
    listing: Mapped[str]
    first_day: Mapped[date]
    last_day: Mapped[date]
    price: Mapped[Decimal]
    delivery_charge: Mapped[Decimal]


class StockLot(Base):
    """One unit at a store or warehouse, which can fill a line that another site cannot."""

    __tablename__ = "stock_lots"
    __system__ = "stock"
    __prefix__ = "LT"

    id: Mapped[str] = mapped_column(primary_key=True)
    product_id: Mapped[str] = mapped_column(index=True)
    site: Mapped[str]
    handling_cost: Mapped[Decimal]
    note: Mapped[str]


class Allocation(Base):
    """The lot from which a line will be shipped."""

    __tablename__ = "allocations"
    __system__ = "shipping"
    __append_only__ = True

    line_id: Mapped[str] = mapped_column(primary_key=True)
    lot_id: Mapped[str]
