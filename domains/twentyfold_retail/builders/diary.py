"""The crews' diary, as the seed and the scenarios fill it."""

from datetime import timedelta

from twentyfold import World
from twentyfold_retail.models import Crew, Slot
from twentyfold_retail.queries import open_slots


def crew_for(name: str) -> Crew:
    """The crew that KB-150 gives a product, named as "dryer/gas" is."""
    word, _, variant = name.partition("/")
    return Crew.GAS if variant == "gas" else Crew.PLUMBING if word in ("dishwasher", "washer") else Crew.GENERAL


def slot_in(world: World, days: int, state: str, crew: Crew, *, morning: bool = True) -> Slot:
    """An open slot so many days from now. It is added only if there is none, so that no two open slots tie."""
    day = world.today + timedelta(days)
    there = (slot for slot in open_slots(world, state, crew) if (slot.day, slot.morning) == (day, morning))
    return next(there, None) or world.add(Slot(state=state, crew=crew, day=day, morning=morning))
