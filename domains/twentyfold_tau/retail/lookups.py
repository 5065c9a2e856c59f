"""The tools that only read. Ids are matched exactly, and none asks who is calling."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from twentyfold import Context
from twentyfold_tau.desk import Record, found, shown
from twentyfold_tau.retail.models import Order, Product, User, Variant

OrderId = Annotated[str, Field(description="An order id with its leading '#', like '#W0000000'.")]
UserId = Annotated[str, Field(description="A user id, like 'jane_roe_123'.")]


def order_view(order: Order) -> Record:
    """An order as the tools return it."""
    # An exchange of nothing records the integer 0, which a float column cannot tell from 0.0.
    return shown(order) | ({"exchange_price_difference": 0} if order.exchange_items == [] else {})


def _variant_view(variant: Variant) -> Record:
    return {name: value for name, value in shown(variant).items() if name != "product_id"}


def find_user_id_by_email(ctx: Context, email: str) -> str:
    """Find the id of the user with this email address."""
    # Python's lower(), as SQLite's knows only ASCII. Nothing is trimmed.
    users = ctx.db.execute(select(User.user_id, User.email).order_by(User.position)).all()
    return found(next((user_id for user_id, known in users if known.lower() == email.lower()), None), "User")


def find_user_id_by_name_zip(ctx: Context, first_name: str, last_name: str, zip: str) -> str:
    """Find a user's id from their name and zip code. Use it when they cannot give an email address that works."""
    nearby = ctx.all(User, User.address["zip"].as_string() == zip, order_by=User.position)
    wanted = (first_name.lower(), last_name.lower())
    named = (user for user in nearby if (user.name["first_name"].lower(), user.name["last_name"].lower()) == wanted)
    return found(next(named, None), "User").user_id


def get_user_details(ctx: Context, user_id: UserId) -> Record:
    """Get a user's profile, with their payment methods and the ids of their orders."""
    return shown(found(ctx.get(User, user_id), "User"))


def get_order_details(ctx: Context, order_id: OrderId) -> Record:
    """Get an order's status, items, address and payments."""
    return order_view(found(ctx.get(Order, order_id), "Order"))


def get_product_details(ctx: Context, product_id: str) -> Record:
    """Get a product with the options, price and availability of each variant. A product id is not an item id."""
    product = found(ctx.get(Product, product_id), "Product")
    variants = ctx.all(Variant, Variant.product_id == product_id, order_by=Variant.position)
    return {**shown(product), "variants": {variant.item_id: _variant_view(variant) for variant in variants}}


def get_item_details(ctx: Context, item_id: str) -> Record:
    """Get the options, price and availability of one variant. An item id is not a product id."""
    return _variant_view(found(ctx.first(Variant, Variant.item_id == item_id, order_by=Variant.position), "Item"))


def list_all_product_types(ctx: Context) -> dict[str, str]:
    """List the name and product id of every product."""
    return {product.name: product.product_id for product in ctx.all(Product, order_by=(Product.name, Product.position))}


TOOLS = (
    find_user_id_by_email,
    find_user_id_by_name_zip,
    get_user_details,
    get_order_details,
    get_product_details,
    get_item_details,
    list_all_product_types,
)
