"""Fifteen invoices for repairs, rentals and towing, on five claims of one household."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.insurance import rules
from twentyfold_hard.insurance.builders import Family
from twentyfold_hard.insurance.domain import domain
from twentyfold_hard.insurance.models import Invoice, InvoiceStatus, Payee
from twentyfold_hard.insurance.playbook.desk import SeniorDesk
from twentyfold_hard.insurance.rules import COUNTIES, RENTAL_LIMITS, RENTAL_RATES, SHOP_IN, days_from, on
from twentyfold_insurance.builders.household import FULL
from twentyfold_insurance.catalogue import LESSOR
from twentyfold_insurance.models import Claim, Reimbursement
from twentyfold_insurance.rules import ZERO, tow_allowance
from twentyfold_insurance.terms import Cause, Deductible, Role, State
from twentyfold_systems import spoken

_CITY_SHOP, _VILLAGE_SHOP = SHOP_IN["Dayton"], SHOP_IN["Linwick"]
_BILLED_RATE = cents(74)
_DOOR_HOURS, _EXTRA_HOURS, _FIRST_RENTAL_DAYS = 3, 6, 14
_SUBLET, _PROMISED_DAYS = cents(260), 3
_HOOK_UP, _PER_MILE = cents(190), cents(6)


@dataclass(frozen=True)
class Job:
    """An appraised repair: its hours, and the price of its parts from the maker and from others."""

    hours: int
    original: Decimal
    aftermarket: Decimal


class Pile:
    """The household, its claims and their invoices."""

    def __init__(self, s: Story) -> None:
        self.s = s
        home = self.home = Family(s, State.OH, on(2, 1))
        home.join("pat", 49, Role.NAMED_INSURED)
        home.join("kid", 20)
        cover = replace(FULL, rental=True)
        self.outback = home.own("Subaru Outback", 2022, date(2023, 6, 9), cover, LESSOR)
        self.camry = home.own("Toyota Camry", 2019, date(2020, 3, 14), replace(cover, comprehensive=Deductible.D250))
        self.escape = home.own("Ford Escape", 2018, date(2025, 1, 18), replace(cover, roadside=True))
        self.civic = home.own("Honda Civic", 2023, date(2024, 8, 3))
        self.tacoma = home.own("Toyota Tacoma", 2017, date(2019, 5, 20), cover)
        self.front = Job(s.rng.randint(28, 37), home.dollars(2900, 3400), home.dollars(2000, 2400))
        self.deer = Job(s.rng.randint(17, 23), home.dollars(1400, 1700), home.dollars(900, 1150))
        self.bracket, self.glass = home.dollars(280, 340), home.dollars(385, 440)
        self.aiming, self.miles = home.dollars(360, 410), s.rng.randint(17, 24)
        self.bills: dict[str, Invoice] = {}
        self._write_history()
        self.claims = {
            "outback": self._outback(),
            "camry": self._camry(),
            "escape": self._escape(),
            "civic": self._civic(),
            "tacoma": self._tacoma(),
            "door": home.loss(self.camry, on(10, 4), Cause.VANDALISM, "Driver's door kicked in a car park.", "closed"),
        }
        home.paid(self.claims["door"], on(10, 15), Payee.POLICYHOLDER, home.dollars(180, 240))

    def _write_history(self) -> None:
        home, rental = self.home, "form M-30 (rental) added."
        home.history(date(2019, 2, 1), "Policy written, with a 2012 Ford Focus. Form M-30 (rental) added for it.")
        home.history(date(2019, 5, 20), "added.", self.tacoma)
        home.history(date(2020, 3, 14), f"added, and {rental}", self.camry)
        home.history(date(2022, 9, 6), "form M-21 (original parts) added.", self.camry)
        home.history(date(2023, 2, 1), "form M-30 (rental) dropped.", self.camry)
        home.history(date(2023, 6, 9), f"added, and {rental}", self.outback)
        home.history(date(2024, 8, 3), "added.", self.civic)
        home.history(date(2024, 11, 12), rental, self.camry)
        home.history(date(2025, 1, 18), "added, with rental and roadside.", self.escape)
        home.history(date(2025, 1, 18), "2012 Ford Focus: traded in, and removed.")
        home.changed(self.tacoma, on(3, 12), FULL)

    def _bill(self, key: str, claim: Claim, vendor: str, day: date, head: str, lines: dict[str, Decimal]) -> Invoice:
        items = "; ".join(f"{what}: {spoken(amount)}" for what, amount in lines.items())
        text = f"No. {self.s.rng.randint(10_000, 99_999)}. {head} {items}."
        total = sum(lines.values(), ZERO)
        invoice = Invoice(
            claim_id=claim.id, vendor=vendor, dated=day, text=text, total=total, status=InvoiceStatus.OPEN
        )
        self.bills[key] = self.s.add(invoice)
        return invoice

    def _rental(self, key: str, claim: Claim, firm: str, first: date, last: date, rate: int, **extras: int) -> Invoice:
        days = days_from(first, last)
        daily = {"car": rate, **extras}
        lines = {
            f"{what.replace('_', ' ')}, {days} days at ${each}": cents(each * days) for what, each in daily.items()
        }
        renter = self.home.people["kid" if "under_25_fee" in extras else "me"].customer.name
        head = f"Renter {renter}. Out {spoken(first)}, in {spoken(last)}."
        return self._bill(key, claim, f"{firm} Dayton", last, head, lines)

    def _settled(self, invoice: Invoice, amount: Decimal) -> None:
        invoice.status = InvoiceStatus.PAID
        claim = self.s.require(Claim, invoice.claim_id)
        self.home.paid(claim, invoice.dated + timedelta(2), Payee.VENDOR, amount, invoice.id)

    def _outback(self) -> Claim:
        home, job = self.home, self.front
        claim = home.loss(self.outback, on(3, 26), Cause.CRASH, "Skidded and hit a culvert. Front end.")
        claim.ready_on = on(4, 27)
        home.paper(
            on(3, 31),
            "appraisal",
            f"Claim {claim.id}, Outback. Front structure, bumper and hood: {job.hours} hours. Parts: "
            f"{spoken(job.original)} from the maker, or {spoken(job.aftermarket)} aftermarket.",
        )
        tow = {
            "hook-up": _HOOK_UP,
            f"{self.miles} miles at $6": self.miles * _PER_MILE,
            "winching": cents(110),
            "storage, 6 days at $45": cents(270),
            "gate fee": cents(40),
        }
        head = "Outback, from Mill Road, Fallow Creek, to our yard. In March 26, out March 31."
        self._bill("outback tow", claim, "Ridgeway Recovery", on(4, 2), head, tow)
        order = "Outback. Repair order opened March 31."
        self._bill("outback repair", claim, _CITY_SHOP, on(4, 27), order, _work(job.hours + 2, job.original))
        extra = _work(_EXTRA_HOURS, self.bracket)
        self._bill("outback extra", claim, _CITY_SHOP, on(4, 28), f"{order} Supplement, subframe bracket.", extra)
        first = self._rental("first rental", claim, "Wayline", on(3, 26), on(4, 8), 52)
        self._settled(first, _FIRST_RENTAL_DAYS * RENTAL_LIMITS[2021])
        self._rental("outback rental", claim, "Wayline", on(4, 9), on(4, 28), 52)
        return claim

    def _camry(self) -> Claim:
        home, job = self.home, self.deer
        claim = home.loss(self.camry, on(4, 12), Cause.ANIMAL, "Struck a deer. Left front and side.")
        claim.driver_id, claim.ready_on = home.people["kid"].driver.id, on(4, 29)
        home.paper(
            on(4, 15),
            "appraisal",
            f"Claim {claim.id}, Camry. Bumper, lamp and fender: {job.hours - _DOOR_HOURS} hours. Left front door, "
            f"dent low on the skin: {_DOOR_HOURS} hours, no parts. Parts: {spoken(job.original)} from the maker, or "
            f"{spoken(job.aftermarket)} aftermarket. Radar to be calibrated.",
        )
        order = "Camry. Repair order opened April 20."
        work = {**_work(job.hours, job.original), "radar calibration, sublet": _SUBLET}
        self._bill("camry repair", claim, _VILLAGE_SHOP, on(4, 29), order, work)
        self._bill("camry extra", claim, _VILLAGE_SHOP, on(4, 30), f"{order} Supplement, apron.", _work(5, cents(165)))
        head = f"Plate {self.camry.title.plate}, April 28, on site in Linwick."
        self._bill("camry radar", claim, "Truesight Calibration", on(4, 28), head, {"front sensor aim": cents(225)})
        self._rental("camry rental", claim, "Keystop", on(4, 17), on(5, 1), 38, under_25_fee=14, damage_waiver=11)
        return claim

    def _escape(self) -> Claim:
        home = self.home
        claim = home.loss(self.escape, on(4, 18), Cause.CRASH, "Hit a barrier. Airbags went off.", "total_loss")
        claim.settlement_offered_on = on(4, 24)
        tow = {"hook-up": _HOOK_UP, "21 miles at $6": 21 * _PER_MILE}
        head = "Escape, April 18, from the bypass at Ashgrove to our yard."
        self._bill("escape tow", claim, "Gault Wrecker", on(4, 21), head, tow)
        text = f"Gault Wrecker, April 18, plate {self.escape.title.plate}. Hook-up $190, 21 miles at $6. Visa, $316.00."
        receipt = home.paper(on(4, 19), "receipt", text)
        self.roadside = tow_allowance(_HOOK_UP, 21, _PER_MILE)
        self.s.add(
            Reimbursement(vehicle_id=self.escape.id, upload_id=receipt.id, service_date=on(4, 18), amount=self.roadside)
        )
        storage = {"storage, 19 days at $42": cents(798)}
        self._bill("escape storage", claim, "Gault Wrecker", on(5, 7), "Escape. In April 18, out May 6.", storage)
        self._rental("escape rental", claim, "Wayline", on(4, 19), on(5, 8), 44)
        return claim

    def _civic(self) -> Claim:
        claim = self.home.loss(self.civic, on(4, 28), Cause.GLASS, "Stone cracked the windshield from side to side.")
        self._bill("civic glass", claim, "Dayton Clearview", on(4, 30), "Civic.", {"windshield, fitted": self.glass})
        head, line = f"Plate {self.civic.title.plate}, May 1.", {"camera calibration": self.aiming}
        self._bill("civic camera", claim, "Truesight Calibration", on(5, 4), head, line)
        head, line = "Honda, work of May 1.", {"static and road aim": self.aiming - 20, "scan report": cents(20)}
        self._bill("civic camera again", claim, "Truesight Calibration", on(5, 11), head, line)
        return claim

    def _tacoma(self) -> Claim:
        claim = self.home.loss(self.tacoma, on(3, 9), Cause.VANDALISM, "Both sides keyed overnight.", "closed")
        claim.ready_on, (_, rate) = on(3, 20), rules.LABOUR_RATES[_CITY_SHOP]
        head = "Tacoma. Repair order opened March 13."
        paint = self._bill("tacoma repair", claim, _CITY_SHOP, on(3, 20), head, {"labour, 19 hours": 19 * rate})
        self._settled(paint, 19 * rate - claim.deductible)
        self._rental("tacoma rental", claim, "Pronto Hire", on(3, 13), on(3, 20), 41)
        return claim


def _work(hours: int, parts: Decimal) -> dict[str, Decimal]:
    return {f"labour, {hours} hours at ${_BILLED_RATE:.0f}": hours * _BILLED_RATE, "maker's parts": parts}


def _repairs(desk: SeniorDesk, pile: Pile) -> dict[str, Decimal]:
    """What is owed on each invoice for repairs and glass."""
    front, deer = pile.front, pile.deer
    desk.sheet(_CITY_SHOP)
    desk.sheet(_VILLAGE_SHOP)
    share = Decimal(100 - rules.GROUP_DISCOUNT_PERCENT * desk.heeds("Brightwater")) / 100
    uplift = rules.GROUP_UPLIFT.value * desk.finds("Brightwater", "CB-2609")
    city_rate = rules.LABOUR_RATES[_CITY_SHOP][1] + uplift * (not desk.finds("CB-2609", "CB-2612"))
    is_bought = desk.finds(_VILLAGE_SHOP, "CB-2613")
    desk.sheet(SHOP_IN["Verity"])
    village_rate = rules.LABOUR_RATES[_VILLAGE_SHOP][1] + uplift * is_bought
    village_share = share if is_bought else 1
    front_parts = front.original if desk.heeds(LESSOR) else front.aftermarket
    deer_parts = deer.original if desk.heeds("M-21, edition of 2021", "M-21") else deer.aftermarket
    deer_hours = deer.hours - _DOOR_HOURS * desk.notices("the old dent", "went on the water heater")
    was_acting = desk.finds("Wendell Pike", "CB-2614")
    had_stopped = desk.notices("who approved the apron", "Apron is fine by me")
    is_sublet = desk.notices("the sublet", "radar calibration, sublet")
    aiming = min(pile.aiming, rules.TWO_STAGE_LIMIT if desk.heeds("Honda Civic") else rules.CALIBRATION_LIMIT)
    deductibles = {key: claim.deductible for key, claim in pile.claims.items()}
    return {
        "outback repair": front.hours * city_rate + cents(front_parts * share) - deductibles["outback"],
        "outback extra": (_EXTRA_HOURS * city_rate + cents(pile.bracket * share)) * was_acting,
        "camry repair": deer_hours * village_rate + cents(deer_parts * village_share) + _SUBLET - deductibles["camry"],
        "camry extra": ZERO if had_stopped else 5 * village_rate + cents(165 * share),
        "camry radar": ZERO if is_sublet else pile.bills["camry radar"].total,
        "civic glass": ZERO,
        "civic camera": pile.glass + aiming - deductibles["civic"],
        "civic camera again": ZERO if desk.notices("the second bill", "work of May 1") else aiming,
    }


def _rentals(desk: SeniorDesk, twists: set[str]) -> dict[str, Decimal]:
    """What is owed on each invoice for a rental car."""
    desk.sheet("Wayline Dayton")
    desk.sheet("M-30, edition of 2021", "M-30")
    most = rules.BACK_ORDER_DAYS if desk.finds("Subaru", "CB-2610") else rules.RENTAL_DAYS
    camry_days = days_from(on(4, 20), on(4, 29))
    if "key" in twists and desk.notices("the lost days", "in my other jacket"):
        camry_days -= 2
    camry_rate = RENTAL_RATES["Keystop Dayton"] if desk.heeds("Keystop Dayton") else cents(38)
    camry_rate += rules.YOUNG_RENTER_LIMIT * desk.heeds("M-30, edition of 2024", "M-30")
    offer = on(4, 29) if desk.notices("the second offer", "priced it as the base model") else on(4, 24)
    escape_days = days_from(on(4, 19), offer + timedelta(rules.DAYS_AFTER_OFFER))
    is_inherited = desk.heeds("M-30, edition of 2018", "M-30")
    promised = _PROMISED_DAYS + 2 * ("longer" in twists)
    return {
        "outback rental": (most - _FIRST_RENTAL_DAYS) * RENTAL_LIMITS[2021],
        "camry rental": camry_days * camry_rate,
        "escape rental": escape_days * (RENTAL_LIMITS[2018] if is_inherited else RENTAL_RATES["Wayline Dayton"]),
        "tacoma rental": cents(30 * promised) * desk.notices("the supervisor's promise", "at $30 a day"),
    }


def _towing(desk: SeniorDesk, pile: Pile) -> dict[str, Decimal]:
    """What is owed on each invoice for towing and storage."""
    for name in ("Tamber County", "Hallock County", "Corbin County", "Gault Wrecker"):
        desk.sheet(name)
    city, ditch, bypass = COUNTIES["Tamber"], COUNTIES["Hallock"], COUNTIES["Corbin"]
    hook_up = rules.NEW_HOOK_UP.value if desk.finds("Hallock", "CB-2607") else ditch.hook_up
    winching = rules.WINCHING_LIMIT * desk.notices("the ditch", "nose down among the cattails")
    stored = days_from(on(3, 27), on(3, 31)) - desk.heeds("Ridgeway Recovery")
    asked = desk.notices("the request to release", "let our salvage people collect it")
    last = on(4, 27) + timedelta(rules.DAYS_TO_RELEASE) if asked else on(5, 6)
    repaid = pile.roadside * desk.notices("the roadside cheque", "Visa, $316.00")
    return {
        "outback tow": hook_up + pile.miles * ditch.per_mile + winching + stored * city.storage,
        "escape tow": bypass.hook_up + 21 * bypass.per_mile - repaid,
        "escape storage": days_from(on(4, 19), last) * ditch.storage,
    }


@domain.scenario(
    variants=[set(), {"charged"}, {"charged", "longer"}, {"charged", "longer", "key"}],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.CROWDED),
)
def invoice_pile(s: Story, twists: set[str]) -> None:
    """Fifteen invoices are priced and paid. Twins differ in who paid for a rental, or in who held up a repair."""
    pile = Pile(s)
    home = pile.home
    shops = {"city": _CITY_SHOP, "village": _VILLAGE_SHOP}
    home.talk("invoices.md", {key: claim.id for key, claim in pile.claims.items()}, shops, twists=twists)
    opening = (
        "We've had a dreadful spring with the cars, and now body shops, rental firms and tow yards are all chasing me. "
        "Please settle every invoice that's still open on our claims. Your people approved it all, as far as I know."
    )
    desk = SeniorDesk(s, home, opening, {"scope": "Every open invoice, on any claim on the policy."})
    desk.reader.articles("SP-110", "SP-111", "SP-112", "SP-113", "SP-105", "SP-106")
    desk.study(home)
    owed = _repairs(desk, pile) | _rentals(desk, twists) | _towing(desk, pile)
    prepaid = {"escape tow"}
    if "charged" in twists and desk.notices("who paid for the rental", "it has gone through"):
        prepaid.add("camry rental")
    desk.confirm()
    totals = dict.fromkeys((Payee.VENDOR, Payee.POLICYHOLDER), ZERO)
    for key, amount in owed.items():
        if not amount:
            desk.write("reject_invoice", invoice_id=pile.bills[key].id)
            continue
        payee = Payee.POLICYHOLDER if key in prepaid else Payee.VENDOR
        totals[payee] += desk.computed(amount, f"the {key}, by the threads and the documents in force")
        desk.write("pay_invoice", invoice_id=pile.bills[key].id, payee=payee, amount=amount)
    desk.tell("I have paid you {}.", desk.computed(totals[Payee.POLICYHOLDER], "the payments to the policyholder"))
    desk.tell("I have paid the vendors {}.", desk.computed(totals[Payee.VENDOR], "the payments to vendors"))
    desk.done()
