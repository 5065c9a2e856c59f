"""The audit of two policies' bills, over a term with fourteen changes and nine fees."""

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
from twentyfold_insurance.builders.household import FULL, Car
from twentyfold_insurance.models import Fee, FeeStatus, PaymentMethod
from twentyfold_insurance.rules import ZERO
from twentyfold_insurance.terms import Cause, Deductible, Discount, FeeKind, Liability, Role, State
from twentyfold_systems import spoken

_PART_REFUND = cents(100)


@dataclass
class Change:
    """A change in a policy's history, what it did to the term premium, and the net of what was posted for it."""

    day: date
    difference: Decimal
    posted: Decimal


class Books:
    """One policy's term, written in the order in which it happened."""

    def __init__(self, home: Family) -> None:
        self.home = home
        self.changes: dict[str, Change] = {}
        self.fees: dict[str, Fee] = {}
        fallen_due = (home.w.today - home.policy.term_start).days // 30 + 1
        home.bill(unpaid=fallen_due)

    def changed(self, key: str, day: date, summary: str, car: Car | None = None, times: int = 1) -> Change:
        """Record a change that was just made to the rows, and post its premium so many `times`."""
        difference = self.home.rerate()
        way = "up" if difference > 0 else "down"
        self.home.history(day, f"{summary} Term premium {way} {spoken(abs(difference))}.", car)
        amount = self.home.ledger.rest_of_term(difference, day)
        for _ in range(times):
            self.home.post(day, amount)
        if car:
            car.vehicle.coverage_from = day
        self.changes[key] = Change(day, difference, amount * times)
        return self.changes[key]

    def misposted(self, change: Change, *amounts: Decimal) -> None:
        """Post these amounts for a change."""
        for amount in amounts:
            self.home.post(change.day, amount)
            change.posted += amount

    def pay(self, number: int, method: PaymentMethod, day: date, *, late: str = "", returned: str = "") -> None:
        """Pay an instalment, with the late fee and the returned payment fee that have these keys."""
        ledger = self.home.ledger
        instalment, fees = ledger.instalments[number], {}
        if returned:
            fees[returned] = ledger.fee(FeeKind.RETURNED_PAYMENT, instalment.due_on + timedelta(1))
        if late:
            fees[late] = ledger.fee(FeeKind.LATE, instalment.due_on + timedelta(rules.GRACE_DAYS + 1))
        for fee in fees.values():
            fee.status = FeeStatus.PAID
        self.fees |= fees
        ledger.pay(method, instalment.amount + sum(fee.amount for fee in fees.values()), day, instalment)

    def bounce(self, number: int, method: PaymentMethod) -> None:
        """Record a payment on an instalment's due date that the bank returned."""
        instalment = self.home.ledger.instalments[number]
        self.home.ledger.pay(method, instalment.amount, instalment.due_on, instalment, returned=True)


def _house(s: Story) -> tuple[Books, str]:
    """The policy that the caller rings about, and the id of its claim."""
    home = Family(s, State.GA, on(12, 1), since=2021, zip_ending="03", liability=Liability.L250)
    home.join("pat", 51, Role.NAMED_INSURED)
    son, girl = home.join("son", 23), home.join("girl", 20)
    camry, soul = home.own("Toyota Camry", 2022, date(2023, 3, 4)), home.own("Kia Soul", 2020, date(2021, 12, 1))
    home.own("Honda Civic", 2019, date(2022, 7, 9))
    books, holder = Books(home), home.holder.customer.name

    soul.vehicle.removed_on, soul.title.owner = on(12, 15), s.person().name
    books.changed("sale", on(12, 15), "removed.", soul)
    home.paper(on(12, 15), "bill of sale", f"2020 Kia Soul, sold by {holder} on December 6, 2025.")
    mazda = home.own("Mazda CX-5", 2024, on(12, 29))
    mazda.vehicle.added_on = on(1, 12)
    books.changed("purchase", on(1, 12), "added.", mazda)
    camry.vehicle.collision = Deductible.D2000
    books.changed("deductible", on(1, 26), "collision from 500 to 2000.", camry)
    asked = f"{holder} came in on January 8 and asked for a $2,000 collision deductible on the Camry."
    home.paper(on(1, 26), "letter", f"Sweetgum Insurance Agency: {asked}")
    son.driver.role, son.driver.changed_on = Role.REMOVED, on(2, 17)
    books.changed("son", on(2, 17), f"{son.customer.name} removed.")
    asked = f"{holder} came in on February 3 and asked to take off {son.customer.name}, who has left home."
    home.paper(on(2, 11), "letter", f"Pinder and Lowe: {asked}")
    girl.driver.discounts, girl.driver.changed_on = [Discount.GOOD_STUDENT.value], on(2, 24)
    books.changed("grades", on(2, 24), f"{girl.customer.name}: good student discount.")
    home.paper(on(2, 10), "transcript", f"Tolbert State University, issued January 16. {girl.customer.name}, GPA 3.6.")
    cousin = home.join("cousin", 22)
    cousin.driver.changed_on = on(3, 3)
    added = books.changed("cousin", on(3, 3), f"{cousin.customer.name} added.", times=0)
    books.misposted(added, home.ledger.rest_of_term(added.difference, added.day) - 27)
    mazda.vehicle.rental = True
    books.changed("rental", on(3, 24), "rental from off to on.", mazda, times=2)
    home.policy.zip_code, home.policy.address_from = "31216", on(4, 7)
    books.changed("move", on(4, 7), "Garaging address changed, from ZIP 31203.")
    home.policy.liability, home.policy.limits_from = Liability.L100, on(4, 20)
    books.changed("limits", on(4, 20), "Liability from 250/500 to 100/300.")

    farmers, savings = home.method("Ocmere Farmers Bank account"), home.method("Pinder Savings account", closed=True)
    books.pay(0, home.card, on(12, 1))
    books.pay(1, farmers, on(1, 5), late="new year")
    books.pay(2, home.card, on(2, 2), late="weekend")
    books.pay(3, farmers, on(3, 6), late="outage")
    books.bounce(4, savings)
    books.pay(4, home.card, on(4, 7), late="after the return", returned="shut account")
    books.pay(5, farmers, on(4, 30))
    books.pay(5, home.card, on(5, 1))
    home.ledger.refund(home.card, _PART_REFUND, on(5, 6))
    claim = home.loss(camry, on(3, 11), Cause.GLASS, "Stone chip, repaired.", "closed")
    claim.deductible = ZERO
    home.paid(claim, on(3, 24), Payee.VENDOR, cents(85))
    return books, claim.id


def _cabin(s: Story, house: Family) -> tuple[Books, str]:
    """The caller's other policy, and the id of its claim."""
    home = Family(s, State.GA, on(12, 18), since=2019, holder=house.holder.customer)
    home.people["lodger"] = home.member(34, name=s.person().name)
    altima = home.own("Nissan Altima", 2018, date(2020, 2, 8))
    tacoma = home.own("Toyota Tacoma", 2020, date(2021, 9, 4), replace(FULL, rental=True, roadside=True))
    escape = home.own("Ford Escape", 2021, date(2023, 5, 13), replace(FULL, comprehensive=Deductible.D250))
    books = Books(home)

    claim = home.loss(altima, on(1, 4), Cause.CRASH, "Slid into a creek. Total loss.", "closed")
    home.paid(claim, on(1, 21), Payee.POLICYHOLDER, altima.title.value)
    altima.vehicle.removed_on = on(1, 22)
    books.changed("wreck", on(1, 22), "removed.", altima)
    tacoma.vehicle.roadside = False
    dropped = books.changed("roadside", on(2, 9), "roadside from on to off.", tacoma, times=0)
    books.misposted(dropped, -home.ledger.rest_of_term(dropped.difference, dropped.day))
    escape.vehicle.comprehensive = Deductible.D500
    books.changed("small", on(3, 5), "comprehensive from 250 to 500.", escape)
    tacoma.vehicle.rental = False
    books.changed("loaner", on(4, 2), "rental from on to off.", tacoma)
    home.policy.liability, home.policy.limits_from = Liability.L250, on(4, 14)
    raised = books.changed("limits", on(4, 14), "Liability from 100/300 to 250/500.", times=0)
    books.misposted(raised, raised.difference, -home.dollars(45, 55))

    tolbert, stolen = home.method("First Tolbert Bank account"), home.method("Mastercard", closed=True)
    books.pay(0, home.card, on(12, 18))
    books.pay(1, tolbert, on(1, 20), late="holiday")
    books.bounce(2, tolbert)
    books.pay(2, home.card, on(2, 18), returned="short of funds")
    admitted = (
        "we wrongly returned your payment of $212.40 to Ocmere Power on February 17, and are sorry for our error."
    )
    home.paper(on(2, 25), "letter", f"First Tolbert Bank: {admitted}")
    books.pay(3, tolbert, on(3, 24), late="flood")
    books.pay(4, stolen, on(4, 23), late="hospital")
    return books, claim.id


def _house_days(desk: SeniorDesk, twists: set[str]) -> dict[str, date]:
    """The day from which each of the first policy's changes should have been billed, where it is not the history's."""
    days = {"purchase": on(12, 29)}
    if desk.notices("the day of the sale", "on December 6, 2025"):
        days["sale"] = on(12, 6)
    if desk.heeds("Sweetgum Insurance Agency"):
        days["deductible"] = on(1, 8)
    desk.sheet("Pinder and Lowe")
    days["son"] = on(2, 11) if desk.finds("Pinder and Lowe", "UB-2604") else on(2, 3)
    days["grades"] = on(1, 16) if desk.heeds("Tolbert State University") else on(2, 10)
    if desk.notices("the day of the move", "since the truck came on Saturday"):
        is_later = "skips" in twists and desk.notices("where the cars slept", "the cars are staying there")
        days["move"] = on(3, 28) if is_later else on(3, 14)
    return days


def _cabin_days(desk: SeniorDesk) -> dict[str, date]:
    """The same for the second policy."""
    days = {"small": on(2, 27)}
    if desk.notices("the day of the wreck", "slid into the creek at the cabin"):
        days["wreck"] = on(1, 5)
    if desk.notices("the request in a claim", "the loaner on the pickup"):
        days["loaner"] = on(3, 9)
    return days


def _wrong_fees(desk: SeniorDesk, twists: set[str]) -> list[str]:
    desk.sheet("Ocmere Farmers Bank")
    desk.sheet("Ocmere County", "Macon county")
    desk.reader.search("Lyle Fenner", "BB-2613")
    was_told = desk.notices("the shut account", "shut the Pinder account")
    is_wrong = {
        "new year": "promised" in twists and desk.notices("the supervisor's promise", "you get that one back"),
        "weekend": desk.finds("Georgia grace", "BB-2541"),
        "outage": desk.finds("Corvane", "BB-2607"),
        "shut account": was_told,
        "after the return": was_told,
        "flood": desk.finds("Ocmere", "BB-2609"),
        "hospital": not desk.finds("BB-2613", "BB-2614"),
    }
    return [key for key, wrong in is_wrong.items() if wrong]


def _corrections(books: Books, days: dict[str, date], *, days_to_collect: int, floor: Decimal) -> dict[date, Decimal]:
    """The charge, or credit below zero, that puts each change right. `floor` is the smallest credit to post."""
    found = {}
    for key, change in books.changes.items():
        owed = books.home.ledger.rest_of_term(change.difference, days.get(key, change.day)) - change.posted
        is_recent = (books.home.w.today - change.day).days <= days_to_collect
        if owed <= -floor or (owed >= rules.SMALLEST_CORRECTION and is_recent):
            found[change.day] = owed
    return found


@domain.scenario(
    variants=[set(), {"promised"}, {"promised", "skips"}, {"promised"}],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.CROWDED, Kind.HANDOVER),
)
def billing_audit(s: Story, twists: set[str]) -> None:
    """Two policies' entries and fees are put right. Twins differ in who made a promise, or in when the cars moved."""
    house, chip = _house(s)
    cabin, wreck = _cabin(s, house.home)
    home, lodger = house.home, cabin.home.people["lodger"]
    records = {"second": cabin.home.policy.id, "chip": chip, "wreck": wreck, "lodger": lodger.driver.id}
    home.talk("ledger.md", records, {"lodger": lodger.customer.name}, twists=twists)
    opening = (
        "I no longer believe a single figure on my bills. There's been one change after another and fee upon fee. "
        "Please audit my billing, put right whatever is wrong, and send me back what I'm owed."
    )
    desk = SeniorDesk(s, home, opening, {"scope": "Whatever an audit normally covers."})
    desk.reader.articles("SP-130", "SP-131", "SP-132", "SP-105")
    desk.article("KB-303")
    for books in (house, cabin):
        desk.study(books.home)
        desk.reader.look("get_account", policy_id=books.home.policy.id)
    desk.methods()
    desk.reader.look("get_territory", zip_code=cabin.home.policy.zip_code)
    days_to_collect = rules.GEORGIA_DAYS_TO_COLLECT if desk.finds("Georgia audit", "BB-2602") else rules.DAYS_TO_COLLECT
    floor = Decimal("0.01") if desk.finds("audit", "BB-2544") else rules.SMALLEST_CORRECTION
    wrong = _wrong_fees(desk, twists)
    reversed_in_all = sum((house.fees | cabin.fees)[key].amount for key in wrong)
    is_sorry = desk.finds("audit", "BB-2611") and reversed_in_all > rules.APOLOGY_ABOVE
    duplicate = home.ledger.instalments[5].amount - _PART_REFUND * desk.notices("the part refund", "only send $100")
    plans = ((house, _house_days(desk, twists), duplicate), (cabin, _cabin_days(desk), ZERO))
    desk.confirm()

    for books, days, refund in plans:
        policy_id = books.home.policy.id
        entries = _corrections(books, days, days_to_collect=days_to_collect, floor=floor)
        if books is cabin and is_sorry:
            entries[s.today] = -rules.APOLOGY
        for day, amount in entries.items():
            desk.post(policy_id, day, amount, "what should have been posted for the change, less what was")
            refund -= amount
        for key, fee in books.fees.items():
            if key in wrong:
                desk.write("reverse_fee", fee_id=fee.id)
                refund += fee.amount
        desk.computed(refund, "the audit's credits, fees and duplicates on the policy, less its charges")
        method = {"method_id": home.card.id} if books is house else {}
        desk.write("issue_refund", policy_id=policy_id, amount=refund, **method)
        desk.tell(f"On {policy_id} I have refunded {{}}.", refund)
    desk.done("R3.2", "R7.2")
