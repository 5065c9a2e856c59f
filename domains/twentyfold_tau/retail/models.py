"""The tables of db.json, with the variants of products in one of their own."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model


class Base(Model):
    """The base of this domain's own tables."""


class Product(Base):
    __tablename__ = "products"

    name: Mapped[str]
    product_id: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int]


class Variant(Base):
    __tablename__ = "variants"

    product_id: Mapped[str] = mapped_column(ForeignKey("products.product_id"), primary_key=True)
    item_id: Mapped[str] = mapped_column(primary_key=True, index=True)
    options: Mapped[dict[str, str]]
    available: Mapped[bool]
    price: Mapped[float]
    position: Mapped[int]


class User(Base):
    __tablename__ = "users"

    user_id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[dict[str, str]]
    address: Mapped[dict[str, str]]
    email: Mapped[str]
    payment_methods: Mapped[dict[str, Any]]
    orders: Mapped[list[str]]
    position: Mapped[int]


class Order(Base):
    __tablename__ = "orders"

    order_id: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[str]
    address: Mapped[dict[str, str]]
    items: Mapped[list[Any]]
    status: Mapped[str]
    fulfillments: Mapped[list[Any]]
    payment_history: Mapped[list[Any]]
    cancel_reason: Mapped[str | None]
    exchange_items: Mapped[list[str] | None]
    exchange_new_items: Mapped[list[str] | None]
    exchange_payment_method_id: Mapped[str | None]
    exchange_price_difference: Mapped[float | None]
    return_items: Mapped[list[str] | None]
    return_payment_method_id: Mapped[str | None]
