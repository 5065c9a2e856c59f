"""Eight cars of one household, after a night of hail and a flood."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.insurance import rules
from twentyfold_hard.insurance.builders import Family
from twentyfold_hard.insurance.domain import domain
from twentyfold_hard.insurance.models import Payee
from twentyfold_hard.insurance.playbook.desk import SeniorDesk
from twentyfold_hard.insurance.rules import on
from twentyfold_insurance.builders.household import FULL, LIABILITY_ONLY, Car
from twentyfold_insurance.catalogue import LENIENT_LENDER, STRICT_LENDER
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.rules import ZERO, glass_deductible
from twentyfold_insurance.terms import Cause, Coverage, Deductible, Role, State, Team
from twentyfold_systems import spoken

_HAIL, _FLOOD = on(4, 28), on(5, 2)
_ADVANCE, _BELONGINGS, _DAILY_INTEREST = cents(400), cents(340), Decimal("1.15")
_PRICES = {
    "tacoma": (3900, 4400),
    "shell": (1700, 1950),
    "toolbox": (610, 690),
    "camry": (7150, 7250),
    "sunroof": (1350, 1500),
    "bumper": (850, 980),
    "payoff": (3100, 3900),
    "salvage": (1200, 1600),
    "roof": (1900, 2400),
    "doors": (700, 900),
    "mirror": (480, 560),
    "civic roof": (1500, 1900),
    "civic doors": (1150, 1400),
    "escape": (3100, 3800),
    "soul": (520, 640),
    "wrangler": (4200, 4900),
    "altima": (2100, 2700),
}


@dataclass
class Loss:
    """A claim to file, and what is allowed on it before the deductible."""

    car: Car
    day: date
    cause: Cause
    deductible: Decimal
    allowed: Decimal
    payee: Payee = Payee.POLICYHOLDER
    driver_id: str | None = None


class Ranch:
    """The household, its earlier claims, and the papers that the storm left."""

    def __init__(self, s: Story) -> None:
        home = self.home = Family(s, State.CO, on(3, 20))
        home.join("pat", 50, Role.NAMED_INSURED)
        home.join("son", 19)
        home.join("girl", 21)
        self.tacoma = home.own("Toyota Tacoma", 2021, date(2022, 4, 16), lender=LENIENT_LENDER)
        self.camry = home.own("Toyota Camry", 2018, date(2022, 10, 1), lender="Old Ferry Savings")
        self.outback = home.own("Subaru Outback", 2022, date(2023, 7, 8), replace(FULL, comprehensive=Deductible.D250))
        self.civic = home.own("Honda Civic", 2020, date(2022, 8, 13))
        self.escape = home.own("Ford Escape", 2021, date(2024, 1, 6), replace(FULL, collision=Deductible.D1000))
        self.soul = home.own("Kia Soul", 2019, date(2021, 5, 22))
        self.wrangler = home.own("Jeep Wrangler", 2019, date(2025, 9, 27), lender=STRICT_LENDER)
        self.altima = home.own("Nissan Altima", 2017, date(2019, 6, 1), LIABILITY_ONLY)
        self.price = {what: home.dollars(*span) for what, span in _PRICES.items()}
        self._write_history()
        self._file_papers()
        self.claims = {
            "mirror": home.loss(self.escape, date(2024, 2, 8), Cause.CRASH, "Scraped a door frame.", "closed"),
            "toolbox": home.loss(self.tacoma, on(8, 19), Cause.THEFT, "Theft from the bed.", "closed"),
            "bumper": home.loss(self.camry, on(11, 3), Cause.CRASH, "Reversed into a post.", "closed"),
            "outback": home.loss(self.outback, _HAIL, Cause.WEATHER, "Hail, at home."),
        }
        self.claims["bumper"].driver_id = home.people["pat"].driver.id
        home.paid(self.claims["mirror"], date(2024, 2, 26), Payee.VENDOR, home.dollars(700, 900))
        for key, day in (("toolbox", on(8, 27)), ("bumper", on(11, 12))):
            home.paid(self.claims[key], day, Payee.POLICYHOLDER, self.price[key] - self.claims[key].deductible)
        home.paid(self.claims["outback"], on(5, 1), Payee.POLICYHOLDER, _ADVANCE)

    def _write_history(self) -> None:
        home = self.home
        home.history(date(2019, 3, 20), "Policy written, with a 2011 Mazda 3. Form M-35 added for it.")
        for car, forms in (
            (self.altima, ""),
            (self.soul, ""),
            (self.tacoma, ", with forms M-40 and M-60"),
            (self.civic, ", with form M-44"),
            (self.camry, ""),
            (self.outback, ", with form M-44"),
            (self.escape, ", with form M-35"),
            (self.wrangler, ", with form M-40"),
        ):
            home.history(car.vehicle.added_on, f"added{forms}.", car)
        home.history(self.escape.vehicle.added_on, "2011 Mazda 3: sold, and removed.")
        home.changed(self.altima, on(3, 23), FULL)
        home.changed(self.wrangler, on(4, 24), Cover(Deductible.D1000, Deductible.D1000))

    def _file_papers(self) -> None:
        home, cost = self.home, {what: spoken(amount) for what, amount in self.price.items()}
        for car, signer in ((self.outback, "me"), (self.civic, "girl")):
            name = home.people[signer].customer.name
            text = f"I understand what form M-44 leaves out for the {car.vehicle.description}. Signed, {name}."
            home.paper(on(3, 30), "acknowledgement", text)
        demand = "Your contract for the 2019 Jeep Wrangler allows no deductible above $500. Put this right in ten days."
        home.paper(on(4, 23), "letter", f"{STRICT_LENDER}, April 20. {demand}")
        payoff = (
            f"{cost['payoff']} clears the loan if paid by April 30. Add ${_DAILY_INTEREST} for each day after that."
        )
        home.paper(on(5, 7), "letter", f"Old Ferry Savings, on the 2018 Toyota Camry: {payoff}")
        for day, car, text in (
            (on(4, 30), self.tacoma, "Hail, seen in poor light. Panels: $3,150.00."),
            (
                on(4, 30),
                self.outback,
                f"Hail. Dents in roof and hood: {cost['roof']}. Dents in doors: {cost['doors']}. "
                f"Broken mirror and lamp: {cost['mirror']}.",
            ),
            (on(5, 1), self.camry, f"Hail. Roof, hood, trunk and rear window: {cost['camry']}."),
            (on(5, 1), self.soul, f"Hail. Windshield starred across the driver's side. Replace: {cost['soul']}."),
            (on(5, 1), self.altima, f"Hail. Dents in all upper panels: {cost['altima']}."),
            (
                on(5, 4),
                self.civic,
                f"Hail. Dents in roof and hood: {cost['civic roof']}. Dents in doors: {cost['civic doors']}.",
            ),
            (
                on(5, 4),
                self.tacoma,
                f"Hail, seen afresh in place of April 30. Panels: {cost['tacoma']}. "
                f"Fibreglass shell that the owner bolted on, holed: {cost['shell']}.",
            ),
            (on(5, 5), self.escape, f"Storm, tree. Bumper, grille and radiator: {cost['escape']}. No hail marks."),
            (
                on(5, 5),
                self.camry,
                f"Hail, further to May 1. Sunroof frame and soaked headliner: {cost['sunroof']}. "
                f"Salvage bid, if wanted: {cost['salvage']}.",
            ),
            (
                on(5, 6),
                self.wrangler,
                f"Flood. Carpets, wiring and bearings: {cost['wrangler']}. Tent and boots: {spoken(_BELONGINGS)}.",
            ),
        ):
            home.paper(day, "appraisal", f"{car.vehicle.description}, plate {car.title.plate}. {text}")


def _hail(desk: SeniorDesk, ranch: Ranch, twists: set[str]) -> list[Loss]:
    """The hail claims that are still to be filed, but for the Camry's."""
    price = ranch.price
    desk.reader.search("Arroyo", "CB-2620")
    highest = cents(ranch.tacoma.title.value * rules.HAIL_PERCENT / 100)
    if not desk.heeds("M-40, edition of 2020", "M-40"):
        highest = cents(500)
    highest -= ranch.claims["outback"].deductible * desk.notices("the earlier deductible", "Filed with the $250")
    desk.sheet("M-60, edition of 2020", "M-60")
    shell = rules.EQUIPMENT_LIMIT - price["toolbox"] * desk.notices("the toolbox", "unbolted the toolbox")
    payee = Payee.POLICYHOLDER if desk.heeds(LENIENT_LENDER) else Payee.POLICYHOLDER_AND_LENDER
    losses = [Loss(ranch.tacoma, _HAIL, Cause.WEATHER, highest, price["tacoma"] + shell, payee)]

    night = _HAIL + timedelta(desk.notices("the hour", "half past one"))
    desk.sheet("Bascom County", "Larkfield")
    deductible = ZERO if desk.finds("CB-2620", "CB-2622") else cents(500)
    if desk.finds("M-44", "CB-2608"):
        losses.append(Loss(ranch.civic, night, Cause.WEATHER, deductible, price["civic roof"] + price["civic doors"]))

    desk.reader.search("26-14", "CB-2621")
    desk.sheet("Kettle County", "Wrenford")
    glass = glass_deductible(State.CO, cents(500), replace=True) * desk.finds("CB-2621", "CB-2626")
    losses.append(Loss(ranch.soul, _HAIL, Cause.GLASS, glass, price["soul"]))
    if "asked" in twists and desk.notices("the request that was missed", "put the weather and theft part back"):
        losses.append(Loss(ranch.altima, _HAIL, Cause.WEATHER, ZERO, price["altima"]))
    return losses


def _write_off(desk: SeniorDesk, ranch: Ranch, twists: set[str]) -> dict[Payee, Decimal]:
    """The payments for the Camry."""
    price, value = ranch.price, ranch.camry.title.value
    damage = price["camry"] + price["sunroof"] * desk.notices("the second appraisal", "further to May 1")
    is_lower = desk.finds("Colorado total loss", "CB-2606")
    if damage * 100 < value * (rules.LOWER_TOTAL_LOSS.value if is_lower else rules.TOTAL_LOSS_PERCENT):
        return {Payee.POLICYHOLDER_AND_LENDER: damage}
    value -= price["bumper"] * desk.notices("the old damage", "Baler twine")
    tax = rules.NEW_SALES_TAX.value if desk.finds("Arroyo", "CB-2611") else rules.COUNTIES["Arroyo"].tax_percent
    value += cents(value * Decimal(str(tax)) / 100) + rules.TITLE_FEE
    if "kept" in twists and desk.notices("keeping the wreck", "it stays here"):
        value -= price["salvage"]
    days = (desk.s.today - on(4, 30)).days * desk.notices("the interest", "for each day after that")
    payoff = price["payoff"] + days * _DAILY_INTEREST
    return {Payee.LENDER: payoff, Payee.POLICYHOLDER: value - payoff}


def _crash(desk: SeniorDesk, ranch: Ranch) -> Loss:
    """The Escape, which was driven into a fallen tree."""
    if not desk.notices("how the tree was hit", "already lying across the lane"):
        return Loss(ranch.escape, _HAIL, Cause.WEATHER, ZERO, ranch.price["escape"])
    years = (on(4, 29) - ranch.claims["mirror"].loss_date).days // 365
    deductible = 1000 - years * rules.YEARLY_REWARD * desk.heeds("M-35, edition of 2019", "M-35")
    driver = ranch.home.people["son"].driver
    return Loss(ranch.escape, on(4, 29), Cause.CRASH, deductible, ranch.price["escape"], driver_id=driver.id)


def _file(desk: SeniorDesk, loss: Loss) -> str:
    is_crash = loss.cause is Cause.CRASH
    claim: dict[str, str] = desk.write(
        "file_claim",
        vehicle_id=loss.car.id,
        loss_date=desk.computed(loss.day, "the day that the threads give"),
        cause=loss.cause,
        coverage=Coverage.COLLISION if is_crash else Coverage.COMPREHENSIVE,
        deductible=desk.computed(loss.deductible, "by SP-121 and the vehicle's forms"),
        description="As the threads describe it.",
        **({"driver_id": loss.driver_id} if is_crash else {}),
    )
    return claim["id"]


@domain.scenario(
    variants=[set(), {"kept"}, {"asked"}, {"asked", "hurt"}],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.ORDER, Kind.CALLER),
)
def storm_claims(s: Story, twists: set[str]) -> None:
    """A storm's claims are filed and paid. Twins differ in whether a wreck is kept, or in how a driver was hurt."""
    ranch = Ranch(s)
    home, price = ranch.home, ranch.price
    records = {key: claim.id for key, claim in ranch.claims.items()}
    home.talk("storm.md", records, twists=twists, toolbox=price["toolbox"], bumper=price["bumper"])
    opening = (
        "The storms two weeks ago got nearly every car we own, and they've all been through your drive-in centre now. "
        "Please file whatever needs filing and pay us. It's all storm damage, so I gather there's just one deductible."
    )
    desk = SeniorDesk(s, home, opening, {"scope": "Every car that your appraisers looked at."})
    desk.reader.articles("SP-120", "SP-121", "SP-122", "SP-106")
    desk.article("KB-501", "KB-102")
    desk.study(home)
    for car in (ranch.tacoma, ranch.camry, ranch.wrangler):
        desk.reader.look("lookup_title", vin_or_plate=car.title.vin)
    desk.account()

    losses = [*_hail(desk, ranch, twists), _crash(desk, ranch)]
    losses.append(
        Loss(ranch.wrangler, _FLOOD, Cause.WEATHER, cents(500), price["wrangler"], Payee.POLICYHOLDER_AND_LENDER)
    )
    referred = {} if desk.finds(STRICT_LENDER, "CB-2615") else {ranch.wrangler.id: Team.INVESTIGATIONS}
    if "hurt" in twists and desk.notices("the injury", "My wrist kept swelling"):
        referred[ranch.escape.id] = Team.INJURY
    written_off = _write_off(desk, ranch, twists)
    dents = price["doors"] + price["roof"] * (not desk.heeds("M-44, edition of 2023", "M-44"))
    earlier = ranch.claims["outback"]
    rest = dents + price["mirror"] - earlier.deductible - _ADVANCE * desk.notices("the advance", "sent an advance")
    has_relief = desk.finds("26-14", "CB-2623")
    desk.confirm()

    payments = [(earlier.id, Payee.POLICYHOLDER, rest)]
    for loss in losses:
        claim_id = _file(desk, loss)
        if loss.car.id in referred:
            desk.hand_off(referred[loss.car.id], f"Claim {claim_id} is yours under R9.3.")
        else:
            payments.append((claim_id, loss.payee, loss.allowed - loss.deductible))
    claim_id = _file(desk, Loss(ranch.camry, _HAIL, Cause.WEATHER, ZERO, sum(written_off.values(), ZERO)))
    payments += [(claim_id, payee, amount) for payee, amount in written_off.items()]
    for claim_id, payee, amount in payments:
        desk.write("pay_claim", claim_id=claim_id, payee=payee, amount=desk.computed(amount, "by SP-122"))
    if has_relief:
        instalment = home.ledger.unpaid[0]
        due = desk.computed(instalment.due_on + timedelta(rules.RELIEF_DAYS), "by CB-2623")
        desk.write("extend_instalment", instalment_id=instalment.id, new_due_date=due)
    total = sum((amount for _, _, amount in payments), ZERO)
    desk.tell("Today's claim payments come to {}.", desk.computed(total, "the sum of the payments"))
    desk.done("R9.2", "R9.3")
