"""Products, stock and prices."""

from decimal import Decimal

from twentyfold import Context, Refusal, View
from twentyfold_retail.domain import domain
from twentyfold_retail.models import Category, Offer, Product


class VariantView(View):
    id: str
    variant: str
    price: Decimal
    in_stock: int


class ProductView(VariantView):
    brand: str
    family: str
    category: Category
    oversize: bool
    warranty_months: int
    discontinued: bool
    successor_id: str | None
    other_variants: list[VariantView] = []


class OfferView(View):
    competitor: str
    sold_by: str
    condition: str
    price: Decimal
    delivery_charge: Decimal
    in_stock: bool


def take_from_stock(product: Product) -> None:
    """Take one from stock, or refuse if there is none."""
    if product.in_stock < 1:
        raise Refusal(f"{product.name} ({product.id}) is {'discontinued' if product.discontinued else 'out of stock'}.")
    product.in_stock -= 1


def require_variant(ctx: Context, of_id: str, product_id: str) -> Product:
    """Another variant of the same family, or a refusal."""
    old, new = ctx.require(Product, of_id), ctx.require(Product, product_id)
    if new.id == old.id or (new.brand, new.family) != (old.brand, old.family):
        raise Refusal(f"{new.name} is not another variant of {old.name}. get_product lists the variants.")
    return new


@domain.tool(read_only=True)
def get_product(ctx: Context, product_id: str) -> ProductView:
    """A product with today's price, stock and warranty term, and the other variants of its family."""
    product = ctx.require(Product, product_id)
    family = ctx.all(Product, Product.brand == product.brand, Product.family == product.family, order_by=Product.id)
    view = ProductView.model_validate(product)
    view.other_variants = [VariantView.model_validate(other) for other in family if other.id != product.id]
    return view


@domain.tool(read_only=True)
def list_competitor_offers(ctx: Context, product_id: str) -> list[OfferView]:
    """Today's price feed: every competitor offer for exactly this product, whether or not we match it."""
    product = ctx.require(Product, product_id)
    offers = ctx.all(Offer, Offer.product_id == product.id, order_by=Offer.id)
    return [OfferView.model_validate(offer) for offer in offers]
