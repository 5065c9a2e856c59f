"""A customer with several addresses, years of orders, and correspondence."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from twentyfold import World
from twentyfold_hard.frame import write_threads
from twentyfold_hard.retail.rules.bulletins import STAFF
from twentyfold_hard.retail.rules.places import AREAS
from twentyfold_retail.builders.purchase import Item, Purchase
from twentyfold_retail.builders.shopper import Shopper
from twentyfold_retail.catalogue import CITIES
from twentyfold_retail.models import ShippingMethod

_THREADS = Path(__file__).parent / "threads"
_ROUTINE = ("mugs/oat", "mugs/ink", "pillow/soft", "pillow/firm", "duvet/queen", "skillet", "vase/clear", "throw")
_UNRECALLED = (800_000, 899_999)


class Account(Shopper):
    """Orders go by a scenario's own keys, and their items by that key and a name: "spring lamp/brass"."""

    def __init__(self, world: World, label: str, city: str, *, network: str = "Visa") -> None:
        self._city = city
        super().__init__(world, network=network)
        self.home.label = label
        self.addresses = {city: self.home}
        self.orders: dict[str, Purchase] = {}
        self.items: dict[str, Item] = {}
        self.cities: dict[Purchase, str] = {}

    def place(self, state: str | None = None) -> dict[str, str]:
        """The fields of a new address, in the city that was last named."""
        state = AREAS[self._city].state
        zip_code = f"{CITIES[state][self._city]}{self.world.rng.randint(1, 39):02}"
        return {"street": self.world.address().street, "city": self._city, "state": state, "zip_code": zip_code}

    def since(self, day: date) -> int:
        """How many days ago a day was."""
        return (self.world.today - day).days

    def add_premises(self, label: str, city: str, saved_on: date) -> None:
        """Save an address in another city."""
        self._city = city
        self.addresses[city] = self.save_address(label, self.since(saved_on), self.place())

    def order(
        self, key: str, day: date, city: str, names: Sequence[str], *, arrived: bool = True, **options: Any
    ) -> Purchase:
        """An order to their address in a city, which came on its promised date. `options` are those of `buy`."""
        self.home, self.state = self.addresses[city], AREAS[city].state
        bought = self.orders[key] = self.buy(self.since(day), *names, **options)
        self.cities[bought] = city
        for name, item in zip(names, bought.items, strict=True):
            self.items[f"{key} {name}"] = item
            if item.line.serial:
                item.line.serial = str(self.world.rng.randint(*_UNRECALLED))
        if arrived:
            parcel = bought.ship()
            is_freight = bought.order.shipping_method is ShippingMethod.FREIGHT
            bought.deliver(parcel, self.since(parcel.promised_on), self.name if is_freight else None)
        return bought

    def add_routine_orders(self, count: int, first: date, last: date, city: str) -> None:
        """Linen and crockery that no request is about."""
        rng = self.world.rng
        for number in rng.sample(range(first.toordinal(), last.toordinal()), count):
            self.order(f"routine {number}", date.fromordinal(number), city, rng.sample(_ROUTINE, rng.randint(1, 2)))

    def correspond(self, file: str, **values: Any) -> None:
        """Write the threads in a file, between `me`, their `aide` and the staff."""
        aide = self.world.person()
        while aide.first_name == self.name.split()[0]:
            aide = self.world.person()
        staff = {key: f"{name} (Larkspur)" for key, name in STAFF.items()}
        names = {"me": self.name, "aide": aide.name, **staff}
        ids = {key: bought.order.id for key, bought in self.orders.items()}
        write_threads(self.world, _THREADS / file, records={"me": self.id}, names=names, ids=ids, **values)
