"""What the product sheets say of each family, and who supplies it."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from twentyfold_hard.frame import Amendment, in_force
from twentyfold_retail.catalogue import FAMILIES


class Good(NamedTuple):
    """A family's first supplier, where it is made, its boxed weight, and its service parts by variant."""

    supplier: str
    origin: str
    pounds: int
    parts: str | dict[str, str]


TESSARO, PACRIM, NORVIK, CALLOWAY = "Tessaro Audio", "Pacrim Link", "Norvik Distribution", "Calloway Vision"
ASHGROVE, BELMONTE, VETTORE, STROUD = "Ashgrove Electric", "Belmonte Imports", "Vettore", "Stroud & Finch"
LAKES, MARROW, EISEN, KILNWORTH = "Great Lakes Whitegoods", "Marrow Foundry", "Eisen Trading", "Kilnworth Pottery"
CLEARWATER, TAMARACK, LOOMIS, HIGHFOLD = "Clearwater Works", "Tamarack Joinery", "Loomis Mills", "Highfold Weavers"
CORD, PACK, CLEAT = "Danner DC7 cord set", "Hanul HP22 pack", "Holdfast W4 cleat"

GOODS = {
    "headphones": Good(TESSARO, "Vietnam", 2, "Hanul HP20 pack, ear cushions"),
    "earbuds": Good(TESSARO, "Vietnam", 1, "silicone tips, case"),
    "speaker": Good(PACRIM, "Malaysia", 3, f"{PACK}, wrist strap"),
    "soundbar": Good(PACRIM, "Malaysia", 14, "Danner DC9 cord set, remote"),
    "tablet": Good(NORVIK, "Taiwan", 2, "Hanul HP41 pack, screen assembly"),
    "monitor": Good(NORVIK, "Taiwan", 22, "Danner DC12 cord set, stand"),
    "keyboard": Good(NORVIK, "Taiwan", 2, "key caps, receiver"),
    "TV": Good(CALLOWAY, "Mexico", 58, "Danner DC12 cord set, Holdfast T2 feet"),
    "kettle": Good(ASHGROVE, "Poland", 4, "Danner DC5 cord set, scale filter"),
    "toaster": Good(ASHGROVE, "Poland", 7, {"2 slice": "Danner DC5 cord set, tray", "4 slice": f"{CORD}, tray"}),
    "blender": Good(BELMONTE, "Turkey", 11, "Danner DC9 cord set, jar, blade unit"),
    "mixer": Good(BELMONTE, "Turkey", 27, "Danner DC9 cord set, bowl, beater"),
    "espresso machine": Good(VETTORE, "Italy", 24, "Danner DC12 cord set, group seal"),
    "grinder": Good(VETTORE, "Italy", 6, "Danner DC5 cord set, hopper, burr carrier"),
    "vacuum": Good(STROUD, "Malaysia", 12, {"standard": f"{PACK}, filter", "pet": "Hanul HP30 pack, filter"}),
    "hand vacuum": Good(STROUD, "Malaysia", 4, f"{PACK}, crevice tool"),
    "dishwasher": Good(LAKES, "the United States", 96, "spray arms, inlet hose"),
    "washer": Good(LAKES, "the United States", 178, "door seal, inlet hose"),
    "dryer": Good(LAKES, "the United States", 131, {"electric": "Ardent E3 element", "gas": "Ardent G6 igniter"}),
    "range": Good(LAKES, "Mexico", 204, {"gas": "Ardent G2 igniter, grates", "electric": "Ardent E8 element"}),
    "Dutch oven": Good(MARROW, "France", 14, "lid knob"),
    "skillet": Good(MARROW, "the United States", 8, "handle sleeve"),
    "knife set": Good(EISEN, "Germany", 9, "block, honing steel"),
    "dinner set": Good(KILNWORTH, "Portugal", 26, "single plates and bowls"),
    "mugs": Good(KILNWORTH, "Thailand", 5, "single mugs"),
    "desk": Good(TAMARACK, "Canada", 74, "drawer runners, leg bolts"),
    "armchair": Good(LOOMIS, "the United States", 62, "legs, seat cushion"),
    "side table": Good(TAMARACK, "Canada", 17, "leg bolts, felt pads"),
    "mattress": Good(LOOMIS, "the United States", 88, "cover"),
    "pillow": Good(LOOMIS, "the United States", 4, "cover"),
    "duvet": Good(LOOMIS, "Hungary", 8, "storage bag"),
    "throw": Good(HIGHFOLD, "Portugal", 3, "mending yarn"),
    "lamp": Good(ASHGROVE, "India", 9, {"brass": f"{CORD}, shade", "black": "Danner DC9 cord set, shade"}),
    "mirror": Good(CLEARWATER, "India", 19, {"24 inch": "Holdfast W2 cleat", "30 inch": CLEAT}),
    "vase": Good(CLEARWATER, "Poland", 4, "felt base"),
}
SHEETS = {word: f"PS-{number}" for number, word in enumerate(FAMILIES, 101)}
SUPPLIERS = {name: f"SA-{n}" for n, name in enumerate(sorted({good.supplier for good in GOODS.values()}), 11)}
MOVED = {
    "soundbar": Amendment(SHEETS["soundbar"], TESSARO, date(2026, 4, 1)),
    "monitor": Amendment(SHEETS["monitor"], PACRIM, date(2026, 6, 1)),
    "grinder": Amendment(SHEETS["grinder"], BELMONTE, date(2026, 1, 1)),
    "skillet": Amendment(SHEETS["skillet"], EISEN, date(2026, 8, 1)),
}
"""The families that have gone to another supplier, by the day of the order."""
CHARGED_BY_USB = ("headphones", "earbuds", "speaker", "tablet", "keyboard")
RECHARGEABLE = (*CHARGED_BY_USB, "vacuum", "hand vacuum")
INCHES_WIDE = {
    "monitor": {"27 inch": 24, "32 inch": 29},
    "soundbar": {"32 inch": 32, "44 inch": 44},
    "TV": {"55 inch": 49, "65 inch": 57},
    "mirror": {"24 inch": 26, "30 inch": 32},
}


def supplier(word: str, ordered: date, missed: Collection[str] = ()) -> str:
    """Who supplied a unit that was ordered on this day."""
    return in_force(GOODS[word].supplier, [MOVED[word]] if word in MOVED else [], ordered, missed)


def has_term(name: str, word: str, ordered: date, missed: Collection[str]) -> bool:
    """Whether a term in the sheet of the supplier `name` applies to a unit."""
    return supplier(word, ordered, missed) == name and SUPPLIERS[name] not in missed


def has_part(word: str, variant: str, part: str) -> bool:
    """Whether a product's sheet lists this part for it."""
    parts = GOODS[word].parts
    return part in (parts if isinstance(parts, str) else parts[variant])
