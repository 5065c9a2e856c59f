"""The review of seven drivers and six cars, three weeks after a renewal."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.insurance.builders import Family
from twentyfold_hard.insurance.domain import domain
from twentyfold_hard.insurance.models import Payee
from twentyfold_hard.insurance.playbook.desk import SeniorDesk
from twentyfold_hard.insurance.rules import on
from twentyfold_insurance.builders.household import FULL, Car
from twentyfold_insurance.catalogue import LENIENT_LENDER, STRICT_LENDER
from twentyfold_insurance.models import Brand
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import Cause, Deductible, Discount, Offence, Role, State, Team, Tier
from twentyfold_systems import spoken

_REVIEW_DAY = on(4, 20)
_RECORDS = {
    "me": [(Offence.SPEEDING, date(2023, 5, 2)), (Offence.AT_FAULT_ACCIDENT, date(2025, 6, 12))],
    "pat": [(Offence.AT_FAULT_ACCIDENT, date(2024, 9, 17)), (Offence.PHONE_USE, date(2025, 3, 8))],
    "son": [
        (Offence.RED_LIGHT, date(2023, 3, 25)),
        (Offence.AT_FAULT_ACCIDENT, date(2024, 11, 9)),
        (Offence.SPEEDING, on(8, 16)),
    ],
    "girl": [(Offence.SPEEDING, on(1, 4))],
    "gran": [(Offence.RED_LIGHT, date(2024, 1, 22)), (Offence.SPEEDING, on(5, 1))],
}

Edit = tuple[str, dict[str, Any]]
"""A tool, and its arguments but for the date."""


class FullHouse:
    """The household, as last term left it."""

    def __init__(self, s: Story) -> None:
        home = self.home = Family(s, State.AZ, _REVIEW_DAY, age=57)
        home.join("pat", 58, Role.NAMED_INSURED, Tier.STANDARD)
        home.join("eldest", 27)
        home.join("son", 22, tier=Tier.SURCHARGED)
        home.join("girl", 20).driver.discounts = [Discount.GOOD_STUDENT.value, Discount.STUDENT_AWAY.value]
        home.join("gran", 79, tier=Tier.STANDARD)
        home.holder.driver.discounts = [Discount.DEFENSIVE_DRIVING.value]
        for key, record in _RECORDS.items():
            home.offences(home.people[key].customer.licence_number, record)
        self.nephew = home.licence(26)
        home.offences(self.nephew.number, [(Offence.RED_LIGHT, on(9, 5)), (Offence.AT_FAULT_ACCIDENT, on(7, 19))])

        taxi, loaded = replace(FULL, rideshare=True), replace(FULL, rental=True, roadside=True)
        self.camry = home.own("Toyota Camry", 2012, date(2021, 3, 6), taxi, "Pinewater Bank")
        self.soul = home.own("Kia Soul", 2013, date(2020, 8, 15), taxi)
        self.mazda = home.own(
            "Mazda CX-5", 2023, date(2024, 6, 1), Cover(Deductible.D1000, Deductible.D250), LENIENT_LENDER
        )
        self.altima = home.own("Nissan Altima", 2021, date(2023, 9, 9), lender="Old Ferry Savings")
        self.tacoma = home.own("Toyota Tacoma", 2018, date(2019, 11, 2), loaded)
        self.wrangler = home.own("Jeep Wrangler", 2020, date(2022, 2, 12), loaded)
        self.cars = [self.camry, self.soul, self.mazda, self.altima, self.tacoma, self.wrangler]
        self.camry.title.lender_id, self.mazda.title.lender_id = None, home.lender(STRICT_LENDER).id
        self.altima.title.owner = home.people["eldest"].customer.name
        self.soul.title.owner = home.people["son"].customer.name
        self.tacoma.title.brand = self.wrangler.title.brand = Brand.REBUILT
        for car in self.cars:
            home.history(car.vehicle.added_on, "added.", car)
        home.history(date(2022, 10, 20), "form M-70 added.", self.camry)
        home.history(date(2024, 4, 20), "form M-70 added.", self.soul)
        self._file_papers()

        scrape = home.loss(self.soul, date(2024, 11, 9), Cause.CRASH, "Scraped a pillar.", "closed")
        scrape.driver_id = home.people["son"].driver.id
        home.paid(scrape, date(2024, 11, 22), Payee.VENDOR, home.dollars(720, 880))
        home.paid(scrape, date(2024, 12, 4), Payee.VENDOR, home.dollars(390, 520))
        shunt = home.loss(self.camry, date(2025, 6, 12), Cause.CRASH, "Ran into a trailer.", "closed")
        home.paid(shunt, on(7, 1), Payee.VENDOR, cents(2850))
        self.claims = {"scrape": scrape.id, "shunt": shunt.id}

    def _file_papers(self) -> None:
        home = self.home
        for who, provider, hours, day in (
            ("me", "Roadwise Academy", 6, date(2023, 2, 11)),
            ("me", "SafeLane Online", 7, on(12, 6)),
            ("pat", "Greybeard Motoring Club", 6, on(11, 15)),
            ("gran", "Silver Mile Driving School", 8, on(9, 13)),
            ("girl", "Canyon Traffic School", 4, on(1, 31)),
        ):
            text = f"{provider}: {home.people[who].customer.name} completed our {hours}-hour course on {spoken(day)}."
            home.paper(day + timedelta(2), "certificate", text)
        for who, school, average, day in (
            ("girl", "Rimrock University", 4.1, date(2025, 6, 10)),
            ("son", "Sonoran Polytechnic", 3.2, on(1, 9)),
            ("girl", "Rimrock University", 3.5, on(1, 12)),
        ):
            text = f"{school}, issued {spoken(day)}. {home.people[who].customer.name}, GPA {average}."
            home.paper(day + timedelta(6), "transcript", text)
        text = f"{home.people['girl'].customer.name} is enrolled until May 2028. The campus is 164 miles from home."
        home.paper(on(8, 25), "enrolment letter", f"Rimrock University: {text}")


def _drivers(desk: SeniorDesk, house: FullHouse, twists: set[str]) -> tuple[list[Edit], list[Edit]]:
    """The changes to drivers that lower the premium, and those that raise it."""
    ids = {key: one.driver.id for key, one in house.home.people.items()}
    lower: list[Edit] = []
    higher: list[Edit] = []

    def tier(who: str, to: Tier) -> Edit:
        return "set_driver_tier", {"driver_id": ids[who], "tier": to}

    def discount(tool: str, who: str, which: Discount) -> Edit:
        return tool, {"driver_id": ids[who], "discount": which}

    is_forgiven = desk.heeds("M-70, edition of 2020", "M-70")
    if desk.notices("the review day", "judged as on that day"):
        higher.append(tier("me", Tier.STANDARD if is_forgiven else Tier.SURCHARGED))
    if desk.heeds("SafeLane Online"):
        higher.append(discount("remove_discount", "me", Discount.DEFENSIVE_DRIVING))
    if desk.notices("the bus", "eleven passengers aboard"):
        lower.append(tier("pat", Tier.PREFERRED))
    desk.reader.search("Greybeard", "UB-2530")
    if desk.finds("UB-2530", "UB-2534"):
        lower.append(discount("apply_discount", "pat", Discount.DEFENSIVE_DRIVING))
    desk.reader.search("Arizona accident points", "UB-2602")
    if desk.finds("UB-2602", "UB-2609"):
        lower += [tier("son", Tier.STANDARD), discount("apply_discount", "son", Discount.GOOD_STUDENT)]
    if desk.heeds("Rimrock University"):
        higher.append(discount("remove_discount", "girl", Discount.GOOD_STUDENT))
    if "permit" in twists and desk.notices("the car at school", "the permit that I've had since January"):
        higher.append(discount("remove_discount", "girl", Discount.STUDENT_AWAY))
    if not desk.finds("Arizona driving records", "UB-2538"):
        higher.append(tier("girl", Tier.STANDARD))
    elif desk.notices("the camera", "a photograph of me"):
        lower.append(tier("gran", Tier.PREFERRED))
    if not desk.finds("Silver Mile", "UB-2521"):
        lower.append(discount("apply_discount", "gran", Discount.DEFENSIVE_DRIVING))

    if "insured" in twists:
        is_added = not desk.notices("the lodger's own policy", "has a policy on it")
    else:
        is_added = desk.notices("the lodger", "the room over the garage")
    if is_added:
        added = {"policy_id": house.home.policy.id, "licence_number": house.nephew.number, "tier": Tier.SURCHARGED}
        higher.append(("add_driver", added))
    return lower, higher


def _cars(desk: SeniorDesk, house: FullHouse) -> list[Edit]:
    """The coverage that is dropped."""

    def drop(car: Car, **cover: Any) -> Edit:
        return "set_coverage", {"vehicle_id": car.id, **cover}

    bare = {"collision": Deductible.NONE, "comprehensive": Deductible.NONE, "rental": False}
    lower = [drop(house.soul, rideshare=False)]
    if not desk.heeds("Toyota Camry"):
        lower.append(drop(house.camry, rideshare=False))
    if desk.notices("the end of an exception", "until this term runs out"):
        lower.append(drop(house.tacoma, **bare))
    if not desk.notices("the lasting exception", "for as long as you own it"):
        lower.append(drop(house.wrangler, **bare))
    return lower


@domain.scenario(
    variants=[set(), {"permit"}, {"permit", "insured"}, {"permit"}],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.CALLER),
)
def renewal_review(s: Story, twists: set[str]) -> None:
    """Every driver and car is checked. Twins differ in whether a student has a car, or a lodger a policy."""
    house = FullHouse(s)
    home, nephew = house.home, house.nephew
    home.talk("review.md", house.claims, {"nephew": nephew.name}, twists=twists, nephew_name=nephew.name)
    opening = (
        "Our policy renewed last month and the premium is enormous. Nothing has changed here and we're all careful "
        "drivers, so I'm sure we're overpaying. Please do a full review and make whatever corrections it calls for."
    )
    desk = SeniorDesk(s, home, opening, {"scope": "Every driver and every car."})
    desk.reader.articles("SP-140", "SP-141", "SP-142", "SP-105", "SP-106")
    desk.article("KB-202", "KB-203", "KB-204")
    desk.study(home)
    for name in (*(home.people[key].customer.name for key in _RECORDS), nephew.name):
        desk.reader.look("lookup_licence", number_or_name=name)
    for car in house.cars:
        desk.reader.look("lookup_title", vin_or_plate=car.title.vin)
    desk.reader.look("get_lender", lender_id=house.mazda.title.lender_id)
    lower, higher = _drivers(desk, house, twists)
    lower += _cars(desk, house)
    has_left = desk.notices("the move", "We got the keys in Flagstaff")
    delivers = desk.notices("the deliveries", "hot bags")
    desk.confirm()

    if has_left:
        desk.change("remove_driver", _REVIEW_DAY, driver_id=home.people["eldest"].driver.id)
        desk.remove_vehicle(house.altima, _REVIEW_DAY)
    for day, edits in ((_REVIEW_DAY, lower), (s.today, higher)):
        for tool, arguments in edits:
            desk.change(tool, day, **arguments)
    desk.change("set_coverage", vehicle_id=house.mazda.id, collision=Deductible.D500)
    for car in (house.camry, house.mazda):
        assert car.lien
        desk.write("release_lien", lien_id=car.lien.id)
    lien = desk.write("record_lien", vehicle_id=house.mazda.id, lender_id=house.mazda.title.lender_id)
    desk.write("notify_lender", lien_id=lien["id"], kind="evidence")
    desk.settle()
    desk.write("send_document", policy_id=home.policy.id, kind="declarations")
    if delivers:
        desk.hand_off(Team.UNDERWRITING, "The Soul is used to deliver food for pay.")
    desk.tell("The term premium is now {}.", home.policy.term_premium)
    desk.done()
