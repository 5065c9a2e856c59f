"""Software products and their seats."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from twentyfold import Context, Refusal, View
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Employee, Product, Seat
from twentyfold_bank_it.queries import seats_in_use
from twentyfold_bank_it.tools.directory import require_current
from twentyfold_bank_it.tools.matching import matches


class ProductView(View):
    id: str
    name: str
    annual_price: Decimal
    renews_on: date
    seats_owned: int
    seats_free: int


class SeatView(View):
    id: str
    product_id: str
    employee_id: str
    last_used_on: date


def product_view(ctx: Context, product: Product) -> ProductView:
    return ProductView(
        id=product.id,
        name=product.name,
        annual_price=product.annual_price,
        renews_on=product.renews_on,
        seats_owned=product.seats_owned,
        seats_free=product.seats_owned - len(seats_in_use(ctx, product.id)),
    )


@domain.tool(read_only=True)
def search_products(ctx: Context, query: str) -> list[ProductView]:
    """Find licensed software by id or by words of its name. An empty query lists all."""
    return [product_view(ctx, p) for p in ctx.all(Product, order_by=Product.name) if matches(query, p.id, p.name)]


@domain.tool(read_only=True)
def list_seats(ctx: Context, product_id: str | None = None, employee_id: str | None = None) -> list[SeatView]:
    """List the seats in use of one product, of one person, or both."""
    where = []
    if product_id:
        where.append(Seat.product_id == ctx.require(Product, product_id).id)
    if employee_id:
        where.append(Seat.employee_id == ctx.require(Employee, employee_id).id)
    if not where:
        raise Refusal("Give a product_id, an employee_id or both.")
    return [SeatView.model_validate(row) for row in ctx.all(Seat, Seat.released_on.is_(None), *where, order_by=Seat.id)]


@domain.tool
def assign_seat(ctx: Context, product_id: str, employee_id: str) -> SeatView:
    """Give a person a free seat of a product."""
    product = ctx.require(Product, product_id)
    require_current(ctx, employee_id)
    in_use = seats_in_use(ctx, product_id)
    if any(seat.employee_id == employee_id for seat in in_use):
        raise Refusal(f"{employee_id} already has a seat of {product.name}.")
    if len(in_use) >= product.seats_owned:
        raise Refusal(f"All {product.seats_owned} seats of {product.name} are in use. Release or buy one first.")
    seat = Seat(product_id=product_id, employee_id=employee_id, assigned_on=ctx.today, last_used_on=ctx.today)
    ctx.add(seat)
    return SeatView.model_validate(seat)


@domain.tool
def release_seat(ctx: Context, seat_id: str) -> ProductView:
    """Take a seat from its holder, which frees it. The vendor deletes its files, so this cannot be undone."""
    seat = ctx.require(Seat, seat_id)
    if seat.released_on:
        raise Refusal(f"Seat {seat_id} was already released on {seat.released_on}.")
    seat.released_on = ctx.today
    return product_view(ctx, ctx.require(Product, seat.product_id))


@domain.tool
def buy_seats(ctx: Context, product_id: str, count: Annotated[int, Field(ge=1, le=20)]) -> ProductView:
    """Buy more seats of a product from its vendor. Cannot be undone. Assigns none and posts no charge."""
    product = ctx.require(Product, product_id)
    product.seats_owned += count
    return product_view(ctx, product)
