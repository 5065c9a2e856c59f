"""A database to fill with invented people and histories, repeatably."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from random import Random
from typing import Any

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session

from twentyfold_servers.kit.columns import Model
from twentyfold_servers.kit.context import FIRST_NEW_ID, Context

_FIRST_NAMES = """Aaliyah Adrian Akira Alice Amara Andre Anika Arjun Beatriz Bilal Bruno Camille Carlos Carmen Chidi
Clara Colin Dalia Daniel Deepa Diego Dmitri Elena Elliot Emeka Esther Farah Felix Fiona Gabriel Grace Hana Hassan Helen
Hugo Imani Ingrid Isaac Ivan Jamal Jasmine Joanna Jonas Julia Kavya Keisha Kenji Kofi Lara Leila Leon Lucia Malik Marco
Maren Marta Mateo Mei Miriam Nadia Naomi Nikhil Noah Nora Olga Omar Oscar Paula Pedro Priya Quentin Rafael Renee Rohan
Rosa Ruth Samir Sanjay Selma Simon Sofia Stefan Talia Tariq Tessa Theo Tomas Uma Vera Victor Wanda Wei Ximena Yara Yusuf
Zoe""".split()  # noqa: SIM905
_LAST_NAMES = """Abara Adler Aguilar Alvarez Anand Archer Baptiste Barlow Becker Bishop Brennan Calloway Castillo
Chandra Cho Conti Dalton Demir Desai Dubois Duarte Eklund Ellison Farouk Ferreira Fischer Fontaine Gallagher Goldberg
Gupta Haddad Halloran Hartley Hayashi Holloway Huang Ibarra Iyer Jansen Jovanovic Kamara Kaplan Keller Khalil Kowalski
Larsen Lindqvist Lombardi Maddox Marsh Mbeki Medina Mercer Molina Moreau Nakamura Navarro Nguyen Novak Nwosu Okafor
Olsen Ortega Osei Pacheco Park Pereira Petrov Pruitt Quinlan Rahman Ramsey Reyes Rinaldi Rowe Salazar Sandoval Sato
Schaefer Sharma Sinclair Sokolov Sutton Tanaka Thornton Tran Underwood Valdez Varga Vaughn Weaver Whitaker Winslow
Yilmaz Young Zamora""".split()  # noqa: SIM905
_STREETS = """Alder Aspen Birch Bramble Canal Cedar Chestnut Clover Foundry Garnet Harbor Hawthorn Heron Juniper Kestrel
Larch Linden Meadow Mill Orchard Quarry Ridge Sparrow Summit Sycamore Tanner Walnut Willow""".split()  # noqa: SIM905
_CITIES = (
    *(("Phoenix", "AZ", "850"), ("Sacramento", "CA", "958"), ("San Diego", "CA", "921"), ("Denver", "CO", "802")),
    *(("Tampa", "FL", "336"), ("Atlanta", "GA", "303"), ("Chicago", "IL", "606"), ("Boston", "MA", "021")),
    *(("Detroit", "MI", "482"), ("Raleigh", "NC", "276"), ("Newark", "NJ", "071"), ("Buffalo", "NY", "142")),
    *(("Columbus", "OH", "432"), ("Portland", "OR", "972"), ("Pittsburgh", "PA", "152"), ("Austin", "TX", "787")),
    *(("Dallas", "TX", "752"), ("Richmond", "VA", "232"), ("Seattle", "WA", "981")),
)


@dataclass(frozen=True)
class Person:
    """An invented person."""

    first_name: str
    last_name: str
    email: str
    phone: str
    born: date

    @property
    def name(self) -> str:
        """The first name and the last."""
        return f"{self.first_name} {self.last_name}"


@dataclass(frozen=True)
class Address:
    """An invented postal address."""

    street: str
    city: str
    state: str
    zip: str

    def __str__(self) -> str:
        return f"{self.street}, {self.city}, {self.state} {self.zip}"


class World(Context):
    """A Context with a seeded `rng`. Set `now` to write history at an earlier time."""

    def __init__(self, db: Session, now: datetime, rng: Random) -> None:
        super().__init__(db, now)
        self.rng = rng
        self._given: set[str] = set()
        # Seed rows and tasks draw the numbers in their addresses from different ranges, so no two people share one.
        self._mailboxes = range(10, 100)

    def new_id(self, model: type[Model]) -> str:
        """A random unused id, so that an id says nothing of which row matters."""
        while True:
            key = f"{self._prefix(model)}-{self.rng.randrange(100_000, FIRST_NEW_ID - 1)}"
            # On the connection, so that a row which is still being filled in is not flushed.
            if key not in self._given and not self.db.connection().scalar(_key_in(model), {"key": key}):
                self._given.add(key)
                return key

    def person(self, first_name: str | None = None, last_name: str | None = None) -> Person:
        """An adult of 23 to 64 with an email address of their own. Names and phone numbers may repeat."""
        first, last = first_name or self.rng.choice(_FIRST_NAMES), last_name or self.rng.choice(_LAST_NAMES)
        email = ""
        while not email or email in self._given:
            email = f"{first}.{last}{self.rng.choice(self._mailboxes)}@example.com".lower().replace(" ", "")
        self._given.add(email)
        phone = f"{self.rng.randrange(201, 990)}-555-01{self.rng.randrange(100):02}"
        return Person(first, last, email, phone, self.today - timedelta(self.rng.randrange(23 * 366, 64 * 365)))

    def address(self, state: str | None = None) -> Address:
        """A US address, in the given state if there is one. Raises IndexError for a state with no city here."""
        city, state, area = self.rng.choice([place for place in _CITIES if state in (None, place[1])])
        way = self.rng.choice(("Street", "Avenue", "Road", "Lane", "Court"))
        street = f"{self.rng.randrange(11, 9900)} {self.rng.choice(_STREETS)} {way}"
        return Address(street, city, state, f"{area}{self.rng.randrange(1, 40):02}")


@cache
def _key_in(model: type[Model]) -> Select[Any]:
    column = model.__mapper__.primary_key[0]
    return select(column).where(column == bindparam("key"))
