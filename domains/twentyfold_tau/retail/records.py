"""What a retail db.json must hold, and its records as rows."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from twentyfold_tau.desk import Record
from twentyfold_tau.people import Address, CreditCard, Name


class Variant(BaseModel):
    item_id: str
    options: dict[str, str]
    available: bool
    price: float


class Product(BaseModel):
    name: str
    product_id: str
    variants: dict[str, Variant]


class GiftCard(BaseModel):
    source: Literal["gift_card"]
    id: str
    balance: float


class Paypal(BaseModel):
    source: Literal["paypal"]
    id: str


class User(BaseModel):
    user_id: str
    name: Name
    address: Address
    email: str
    payment_methods: dict[str, Annotated[CreditCard | GiftCard | Paypal, Field(discriminator="source")]]
    orders: list[str]


class Line(BaseModel):
    name: str
    product_id: str
    item_id: str
    price: float
    options: dict[str, str]


class Fulfillment(BaseModel):
    tracking_id: list[str]
    item_ids: list[str]


class Entry(BaseModel):
    transaction_type: Literal["payment", "refund"]
    amount: float
    payment_method_id: str


class Order(BaseModel):
    order_id: str
    user_id: str
    address: Address
    items: list[Line]
    status: str
    fulfillments: list[Fulfillment]
    payment_history: Annotated[list[Entry], Field(min_length=1)]
    cancel_reason: str | None = None
    exchange_items: list[str] | None = None
    exchange_new_items: list[str] | None = None
    exchange_payment_method_id: str | None = None
    exchange_price_difference: float | None = None
    return_items: list[str] | None = None
    return_payment_method_id: str | None = None


class Database(BaseModel):
    products: dict[str, Product]
    users: dict[str, User]
    orders: dict[str, Order]

    def rows(self) -> dict[str, list[Record]]:
        """The records as rows, by table."""
        products = self.products.values()
        variants = [{"product_id": p.product_id, **one.model_dump()} for p in products for one in p.variants.values()]
        return {
            "products": [product.model_dump(exclude={"variants"}) for product in products],
            "variants": variants,
            "users": [user.model_dump() for user in self.users.values()],
            "orders": [order.model_dump() for order in self.orders.values()],
        }
