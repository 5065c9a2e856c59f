"""What Larkspur Home sells, and where. The seed moves each family's prices a little."""

from decimal import Decimal
from typing import NamedTuple

from twentyfold_retail.models import Category, PromotionKind

SOLD_OUT, DISCONTINUED = "sold out", "discontinued"


class Family(NamedTuple):
    """A product and its variants."""

    brand: str
    name: str
    category: Category
    warranty_months: int
    # Whole dollars for each variant. The first is the one that scenarios get unless they name another.
    variants: dict[str, int]
    oversize: bool = False


E, A, K = Category.ELECTRONICS, Category.APPLIANCE, Category.KITCHENWARE
F, B, D = Category.FURNITURE, Category.BEDDING, Category.DECOR

# The key is what a customer calls the thing.
FAMILIES = {
    "headphones": Family("Aurel", "Studio over-ear headphones", E, 12, {"black": 229, "sand": 229, "navy": 249}),
    "earbuds": Family("Aurel", "Pebble earbuds", E, 12, {"white": 119, "graphite": 119}),
    "speaker": Family("Aurel", "Roam speaker", E, 12, {"slate": 139, "moss": 139, "coral": 139}),
    "soundbar": Family("Aurel", "Arc soundbar", E, 24, {"32 inch": 329, "44 inch": 449}),
    "tablet": Family("Kestrel", "Slate tablet", E, 12, {"128 GB": 389, "256 GB": 469, "512 GB": 689}),
    "monitor": Family("Kestrel", "View monitor", E, 24, {"27 inch": 289, "32 inch": 399}),
    "keyboard": Family("Kestrel", "Type keyboard", E, 12, {"grey": 69, "white": 69}),
    "TV": Family("Lumio", "Vista television", E, 12, {"55 inch": 749, "65 inch": 1099}, oversize=True),
    "kettle": Family("Brightwell", "Rapid kettle", A, 24, {"steel": 59, "cream": 64, "red": 64}),
    "toaster": Family("Brightwell", "Even toaster", A, 24, {"2 slice": 44, "4 slice": 74}),
    "blender": Family("Corvo", "Whirl blender", A, 12, {"silver": 149, "black": 149, "first edition": 129}),
    "mixer": Family("Corvo", "Stand mixer", A, 24, {"white": 349, "pistachio": 379, "copper": 419}),
    "espresso machine": Family("Corvo", "Crema espresso machine", A, 12, {"steel": 529, "black": 549}),
    "grinder": Family("Corvo", "Burr grinder", A, 12, {"steel": 109, "black": 109}),
    "vacuum": Family("Torrent", "Cordless vacuum", A, 24, {"standard": 279, "pet": 329}),
    "hand vacuum": Family("Torrent", "Cordless hand vacuum", A, 12, {"grey": 99}),
    "dishwasher": Family("Halden", "Quiet dishwasher", A, 24, {"steel": 779, "white": 729}, oversize=True),
    "washer": Family("Halden", "Front-load washing machine", A, 24, {"white": 849}, oversize=True),
    "dryer": Family("Halden", "Sensor dryer", A, 24, {"electric": 699, "gas": 799}, oversize=True),
    "range": Family("Halden", "Five-burner range", A, 24, {"gas": 1249, "electric": 1149}, oversize=True),
    "Dutch oven": Family("Ferro", "Dutch oven", K, 60, {"5 quart": 139, "7 quart": 179, "3 quart": 109}),
    "skillet": Family("Ferro", "Cast iron skillet", K, 60, {"10 inch": 39, "12 inch": 54}),
    "knife set": Family("Ferro", "Knife set", K, 60, {"5 piece": 189, "8 piece": 269}),
    "dinner set": Family("Wren", "Stoneware dinner set", K, 12, {"oat": 124, "ink": 124, "sage": 134}),
    "mugs": Family("Wren", "Set of four mugs", K, 12, {"oat": 32, "ink": 32}),
    "desk": Family("Oakhaven", "Writing desk", F, 24, {"oak": 459, "walnut": 529}, oversize=True),
    "armchair": Family("Oakhaven", "Reading armchair", F, 24, {"linen": 619, "velvet": 689}, oversize=True),
    "side table": Family("Oakhaven", "Side table", F, 24, {"oak": 129, "walnut": 149}),
    "mattress": Family("Somna", "Cloud mattress", B, 120, {"queen": 899, "king": 1149}, oversize=True),
    "pillow": Family("Somna", "Contour pillow", B, 12, {"soft": 69, "firm": 69}),
    "duvet": Family("Tilde", "Down duvet", B, 12, {"queen": 189, "king": 234, "twin": 144}),
    "throw": Family("Tilde", "Wool throw", B, 12, {"rust": 84, "charcoal": 84, "ivory": 84}),
    "lamp": Family("Lumio", "Arch table lamp", D, 12, {"brass": 114, "black": 99}),
    "mirror": Family("Wren", "Round mirror", D, 12, {"24 inch": 159, "30 inch": 219}),
    "vase": Family("Wren", "Glass vase", D, 12, {"amber": 36, "clear": 36}),
}

UNAVAILABLE = {
    ("headphones", "sand"): SOLD_OUT,
    ("speaker", "coral"): SOLD_OUT,
    ("mixer", "pistachio"): SOLD_OUT,
    ("dinner set", "ink"): SOLD_OUT,
    ("throw", "ivory"): SOLD_OUT,
    ("grinder", "black"): SOLD_OUT,
    ("blender", "first edition"): DISCONTINUED,
}


class Deal(NamedTuple):
    """A promotion, as checkout applies it."""

    kind: PromotionKind
    terms: str
    # Dollars, or percent for a percent promotion.
    off: int
    minimum: int | None = None
    # The families that share the discount, if not all do.
    only: tuple[str, ...] = ()


DEALS = {
    "spend 300": Deal(PromotionKind.THRESHOLD, "$45 off orders of $300 or more", 45, minimum=300),
    "spend 500": Deal(PromotionKind.THRESHOLD, "$80 off orders of $500 or more", 80, minimum=500),
    "coffee": Deal(
        PromotionKind.BUNDLE, "$70 off an espresso machine with a grinder", 70, only=("espresso machine", "grinder")
    ),
    "cinema": Deal(PromotionKind.BUNDLE, "$120 off a television with a soundbar", 120, only=("TV", "soundbar")),
    "newsletter": Deal(PromotionKind.PERCENT, "10% off for newsletter readers", 10),
}

# Each state's cities, with the first three digits of their ZIP codes, and the tax that checkout charges there.
CITIES = {
    "CO": {"Denver": "802", "Boulder": "803", "Pueblo": "810"},
    "IL": {"Peoria": "616", "Evanston": "602", "Urbana": "618"},
    "NC": {"Durham": "277", "Raleigh": "276", "Asheville": "288"},
    "WA": {"Tacoma": "984", "Spokane": "992", "Olympia": "985"},
}
TAX_PERCENT = {"CO": Decimal("7.65"), "IL": Decimal("8.25"), "NC": Decimal("6.75"), "WA": Decimal("9.40")}
