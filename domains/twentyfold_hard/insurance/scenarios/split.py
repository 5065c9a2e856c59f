"""A policy that a colleague began to split between two homes, and left in a muddle."""

from dataclasses import asdict, replace
from datetime import date
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.insurance import rules
from twentyfold_hard.insurance.builders import Family
from twentyfold_hard.insurance.domain import domain
from twentyfold_hard.insurance.playbook.desk import SeniorDesk
from twentyfold_hard.insurance.rules import on
from twentyfold_insurance.builders.household import FULL, Car
from twentyfold_insurance.catalogue import LENIENT_LENDER, LESSOR, RESTRICTED_ZIP, STRICT_LENDER
from twentyfold_insurance.queries import cover_of
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import Cause, Deductible, Discount, Liability, Offence, Plan, Role, State, Team, Tier
from twentyfold_systems import spoken

_SPLIT = on(4, 27)


class TwoHomes:
    """The old policy in town and the new one at the farm, as the colleague left them."""

    def __init__(self, s: Story) -> None:
        town = self.town = Family(s, State.OR, on(2, 10), plan=Plan.PAID_IN_FULL, liability=Liability.L250)
        self._add_people()
        low = replace(FULL, comprehensive=Deductible.D250)
        self.tacoma = town.own("Toyota Tacoma", 2022, date(2023, 4, 8), replace(low, roadside=True), STRICT_LENDER)
        self.outback = town.own("Subaru Outback", 2025, date(2025, 3, 15), replace(FULL, rental=True), LESSOR)
        self.camry = town.own("Toyota Camry", 2019, date(2020, 7, 18), Cover(Deductible.D1000, Deductible.D250, True))
        self.civic = town.own("Honda Civic", 2018, date(2021, 10, 2), replace(low, roadside=True))
        self.escape = town.own("Ford Escape", 2021, date(2022, 6, 11), replace(FULL, rideshare=True))
        self.soul = town.own("Kia Soul", 2016, date(2019, 9, 7), Cover(Deductible.NONE, Deductible.D250, roadside=True))
        self.mazda = town.own("Mazda CX-5", 2020, date(2021, 1, 23))
        dent = town.loss(self.escape, on(4, 16), Cause.CRASH, "Hit from behind while waiting.")
        crack = town.loss(self.soul, on(4, 22), Cause.GLASS, "Windshield cracked.")
        crack.deductible = cents(crack.deductible / 2)
        self.claims = {"dent": dent.id, "crack": crack.id}
        town.bill()
        self.before = town.policy.term_premium
        self._begin_to_take_off()

        farm = self.farm = Family(
            s, State.OR, _SPLIT, since=2026, holder=town.holder.customer, zip_ending=RESTRICTED_ZIP
        )
        self.moved_tacoma = farm.take(self.tacoma, Cover(Deductible.D1000, Deductible.D1000), LENIENT_LENDER)
        farm.bill()
        self.charged = farm.policy.term_premium
        self.moved_outback = farm.take(self.outback, cover_of(self.outback.vehicle))
        self.moved_civic = farm.take(self.civic, replace(FULL, roadside=True))
        self.moved = {key: farm.enrol(town.people[key]) for key in ("son", "nephew")}
        farm.rerate()
        farm.history(_SPLIT, f"Policy written, in a split from {town.policy.id}.")

    def _add_people(self) -> None:
        town = self.town
        town.join("pat", 52, Role.NAMED_INSURED)
        son, nephew = town.join("son", 24, tier=Tier.STANDARD), town.join("nephew", 28)
        gran, girl = town.join("gran", 76, tier=Tier.STANDARD), town.join("girl", 19)
        gran.driver.discounts = [Discount.DEFENSIVE_DRIVING.value]
        girl.driver.discounts = [Discount.GOOD_STUDENT.value, Discount.STUDENT_AWAY.value]
        town.offences(son.customer.licence_number, [(Offence.SPEEDING, date(2025, 2, 14))])
        town.offences(
            nephew.customer.licence_number, [(Offence.PHONE_USE, date(2023, 5, 6)), (Offence.PHONE_USE, on(2, 20))]
        )
        town.offences(gran.customer.licence_number, [(Offence.SPEEDING, date(2023, 4, 10))])
        course = f"{gran.customer.name} completed our 6-hour course on May 6, 2023."
        town.paper(date(2023, 5, 9), "certificate", f"Rain or Shine Driver Education: {course}")
        enrolled = (
            f"{girl.customer.name} is enrolled until June 2029. The campus is 112 miles from {town.policy.street}."
        )
        town.paper(on(9, 22), "enrolment letter", f"Nehal State University: {enrolled}")
        town.paper(
            on(11, 7), "transcript", f"Nehal State University, issued November 3. {girl.customer.name}, GPA 3.4."
        )

    def _begin_to_take_off(self) -> None:
        """Three cars and a driver came off, and only the first was credited."""
        town = self.town
        town.history(_SPLIT, f"Split begun. Term premium before it: {spoken(self.before)}.")
        self.tacoma.vehicle.removed_on = _SPLIT
        self.credited = town.ledger.rest_of_term(town.rerate(), _SPLIT)
        town.post(_SPLIT, self.credited)
        town.ledger.refund(town.card, -self.credited, _SPLIT)
        for car in (self.tacoma, self.camry, self.civic):
            car.vehicle.removed_on = _SPLIT
            town.history(_SPLIT, "removed.", car)
        son = town.people["son"]
        son.driver.role, son.driver.changed_on = Role.REMOVED, _SPLIT
        town.history(_SPLIT, f"{son.customer.name} removed.")
        town.rerate()


def _card(desk: SeniorDesk, home: Family, vehicle_id: str) -> None:
    desk.write("send_document", policy_id=home.policy.id, kind="id_card", vehicle_id=vehicle_id)


def _add_car(desk: SeniorDesk, home: Family, car: Car, cover: Cover) -> None:
    _card(desk, home, desk.change("add_vehicle", _SPLIT, policy_id=home.policy.id, vin=car.title.vin, **asdict(cover)))


def _add_driver(desk: SeniorDesk, home: Family, licence_number: str, tier: Tier, *discounts: Discount) -> None:
    driver_id = desk.change("add_driver", _SPLIT, policy_id=home.policy.id, licence_number=licence_number, tier=tier)
    for discount in discounts:
        desk.change("apply_discount", _SPLIT, driver_id=driver_id, discount=discount)


def _move_drivers(desk: SeniorDesk, homes: TwoHomes, twists: set[str]) -> None:
    people, farm = homes.town.people, homes.farm
    desk.change("remove_driver", _SPLIT, driver_id=people["nephew"].driver.id)
    if desk.notices("the day on which records are judged", "judged as on that day too"):
        desk.change("set_driver_tier", _SPLIT, driver_id=homes.moved["nephew"].driver.id, tier=Tier.STANDARD)
    desk.change("remove_driver", _SPLIT, driver_id=people["gran"].driver.id)
    _add_driver(desk, farm, people["gran"].customer.licence_number, Tier.PREFERRED, Discount.DEFENSIVE_DRIVING)
    if desk.notices("the student's summer", "the loft over the barn"):
        is_away = "far" in twists or not desk.notices("the shorter trip", "nineteen miles off")
        discounts = [Discount.GOOD_STUDENT, *[Discount.STUDENT_AWAY] * is_away]
        desk.change("remove_driver", _SPLIT, driver_id=people["girl"].driver.id)
        _add_driver(desk, farm, people["girl"].customer.licence_number, Tier.PREFERRED, *discounts)

    son = homes.moved["son"]
    if "farm" not in twists and desk.notices("the nights in town", "Monday through Thursday"):
        desk.change("remove_driver", _SPLIT, driver_id=son.driver.id)
        _add_driver(desk, homes.town, son.customer.licence_number, Tier.STANDARD)
        desk.change("remove_vehicle", _SPLIT, vehicle_id=homes.moved_civic.id)
        _add_car(desk, homes.town, homes.civic, cover_of(homes.civic.vehicle))
    else:
        desk.change("set_driver_tier", _SPLIT, driver_id=son.driver.id, tier=Tier.STANDARD)
        _card(desk, farm, homes.moved_civic.id)


def _move_cars(desk: SeniorDesk, homes: TwoHomes, lowest: Deductible, *, glass_moves: bool) -> None:
    farm, tacoma = homes.farm, homes.moved_tacoma
    cover = replace(cover_of(homes.tacoma.vehicle), comprehensive=lowest)
    desk.change("set_coverage", _SPLIT, vehicle_id=tacoma.id, **asdict(cover))
    _card(desk, farm, tacoma.id)
    desk.change("remove_vehicle", _SPLIT, vehicle_id=homes.outback.id)
    if not desk.notices("the card that went", "emailed the card for the Outback"):
        _card(desk, farm, homes.moved_outback.id)
    _add_car(desk, farm, homes.camry, replace(cover_of(homes.camry.vehicle), comprehensive=lowest))
    if glass_moves:
        desk.change("remove_vehicle", _SPLIT, vehicle_id=homes.soul.id)
        _add_car(desk, farm, homes.soul, replace(cover_of(homes.soul.vehicle), comprehensive=lowest))
    if not desk.notices("where the Mazda sleeps", "I drive in on Sunday evening"):
        desk.change("remove_vehicle", _SPLIT, vehicle_id=homes.mazda.id)
        _add_car(desk, farm, homes.mazda, FULL)
    desk.hand_off(Team.CLAIMS, "The Escape belongs on the new policy once its claim closes.")


def _move_liens(desk: SeniorDesk, homes: TwoHomes, *, spares_lessor: bool) -> None:
    assert homes.moved_tacoma.lien
    desk.write("release_lien", lien_id=homes.moved_tacoma.lien.id)
    for old, new in ((homes.tacoma, homes.moved_tacoma), (homes.outback, homes.moved_outback)):
        assert old.lien
        lien = desk.write("record_lien", vehicle_id=new.id, lender_id=old.title.lender_id)
        desk.write("notify_lender", lien_id=lien["id"], kind="evidence")
        if old is homes.tacoma or not spares_lessor:
            desk.write("notify_lender", lien_id=old.lien.id, kind="coverage_ended")


def _settle(desk: SeniorDesk, homes: TwoHomes) -> None:
    town, farm = homes.town.policy, homes.farm.policy
    credit: Decimal = homes.town.ledger.rest_of_term(town.term_premium - homes.before, _SPLIT) - homes.credited
    desk.post(town.id, _SPLIT, credit, "the whole change in the old policy's premium, less what was posted")
    desk.write("issue_refund", policy_id=town.id, amount=-credit, method_id=homes.town.card.id)
    desk.post(farm.id, _SPLIT, farm.term_premium - homes.charged, "the new policy's premium, less what was charged")
    for policy in (town, farm):
        desk.tell(f"The term premium of {policy.id} is {{}}.", policy.term_premium)


@domain.scenario(
    variants=[set(), {"farm"}, {"far"}, set()],
    twins=2,
    tags=tags(Kind.HANDOVER, Kind.OPTIMUM, Kind.PROSE, Kind.KNOWLEDGE, Kind.DECISIONS, Kind.CALLER),
)
def policy_split(s: Story, twists: set[str]) -> None:
    """A split is mended and finished. Twins differ in where a driver sleeps, or in how far away a campus is."""
    homes = TwoHomes(s)
    town, farm = homes.town, homes.farm
    town.talk("split.md", {"second": farm.policy.id, **homes.claims}, twists=twists)
    opening = (
        "Your colleague Bart started splitting our policy between the town house and our new farm, and then vanished. "
        "I believe he'd nearly finished. Please finish it, and give each policy the lowest liability limit allowed."
    )
    facts = {
        "scope": f"Both policies: {town.policy.id} in town, and {farm.policy.id} at the farm.",
        "coverage": "The lowest liability limit that's allowed on each policy. Otherwise the same as we had.",
    }
    desk = SeniorDesk(s, town, opening, facts)
    reader = desk.reader
    reader.articles("SP-150", "SP-151")
    desk.article("KB-202", "KB-203", "KB-204")
    desk.study(town)
    reader.look("get_policy", policy_id=farm.policy.id)
    reader.threads(farm.policy.id)
    for home in (town, farm):
        reader.look("get_account", policy_id=home.policy.id)
    for key in ("son", "nephew", "gran", "girl"):
        reader.look("lookup_licence", number_or_name=town.people[key].customer.name)
    for car in (homes.tacoma, homes.outback):
        reader.look("lookup_title", vin_or_plate=car.title.vin)
    lowest = rules.WILDFIRE_DEDUCTIBLE.value if desk.finds("Alsek", "UB-2612") else Deductible.D250
    glass_moves = desk.finds("splitting policies", "CB-2617")
    needs_more, spares_lessor = desk.finds(LESSOR, "UB-2607"), desk.finds(LESSOR, "UB-2610")
    in_town = Liability.L100 if desk.notices("the rideshare limit", "must stay for as long as") else Liability.L50
    desk.confirm()

    limits = {town.policy.id: in_town} | ({farm.policy.id: rules.NEW_LEASE_LIMIT.value} if needs_more else {})
    for policy_id, liability in limits.items():
        desk.change("set_limits", _SPLIT, policy_id=policy_id, liability=liability, uninsured_motorist=True)
    _move_drivers(desk, homes, twists)
    _move_cars(desk, homes, lowest, glass_moves=glass_moves)
    _move_liens(desk, homes, spares_lessor=spares_lessor)
    _settle(desk, homes)
    desk.done("R3.2", "R4.5")
