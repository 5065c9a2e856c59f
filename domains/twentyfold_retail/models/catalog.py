"""Products, their stock, promotions and the competitor price feed."""

from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_retail.models.base import Base


class Category(StrEnum):
    ELECTRONICS = "electronics"
    APPLIANCE = "appliance"
    KITCHENWARE = "kitchenware"
    FURNITURE = "furniture"
    BEDDING = "bedding"
    DECOR = "decor"


class PromotionKind(StrEnum):
    THRESHOLD = "threshold"
    BUNDLE = "bundle"
    PERCENT = "percent"


class Product(Base):
    """One variant of a product family, with its stock."""

    __tablename__ = "products"
    __system__ = "stock"
    __prefix__ = "PR"

    id: Mapped[str] = mapped_column(primary_key=True)
    brand: Mapped[str]
    family: Mapped[str]
    variant: Mapped[str]
    category: Mapped[Category]
    price: Mapped[Decimal]
    oversize: Mapped[bool]
    warranty_months: Mapped[int]
    in_stock: Mapped[int]
    discontinued: Mapped[bool]
    successor_id: Mapped[str | None] = mapped_column(ForeignKey("products.id"))

    @property
    def name(self) -> str:
        return f"{self.brand} {self.family}, {self.variant}"


class Promotion(Base):
    """A discount that an order was placed under."""

    __tablename__ = "promotions"
    __system__ = "orders"
    __prefix__ = "PM"

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[PromotionKind]
    terms: Mapped[str]
    minimum: Mapped[Decimal | None]


class Offer(Base):
    """A competitor's listing, against which a price may be matched."""

    __tablename__ = "competitor_offers"
    __system__ = "pricing"
    __prefix__ = "OF"

    id: Mapped[str] = mapped_column(primary_key=True)
    product_id: Mapped[str] = mapped_column(ForeignKey("products.id"))
    competitor: Mapped[str]
    sold_by: Mapped[str]
    condition: Mapped[str]
    price: Mapped[Decimal]
    delivery_charge: Mapped[Decimal]
    in_stock: Mapped[bool]
