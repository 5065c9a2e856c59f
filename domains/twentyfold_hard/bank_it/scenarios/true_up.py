"""A team's yearly true-up: idle seats fill requests, an order's size sets its price, and stock runs out."""

from dataclasses import dataclass
from decimal import Decimal

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.catalogue import LAPTOP, PHONE, RECALLED_BATCH
from twentyfold_bank_it.models import Department, Device, DeviceKind, DeviceStatus, Factor, FactorKind, Product, Seat
from twentyfold_bank_it.queries import seats_in_use
from twentyfold_bank_it.rules import whole_months
from twentyfold_bank_it.terms import ApprovalKind, Team, Template
from twentyfold_hard.bank_it import rules
from twentyfold_hard.bank_it.builders import Cast
from twentyfold_hard.bank_it.domain import domain
from twentyfold_hard.bank_it.playbook.desk import SeniorDesk
from twentyfold_hard.bank_it.rules import LARCHMONT, PENNANT, STAVE, knows, on, ref
from twentyfold_hard.frame import Kind, tags

_PDF, _NOTES, _PRO, _STANDARD = "Inkwell PDF", "MinuteBook", "Flowdraw Pro", "Flowdraw Standard"
_STUDIO, _RISK, _FEED, _WITHDRAWN = "Insight Studio", "RiskLab", "MarketFeed Terminal", "NoteWhisper"
_DAYS_TO_RENEWAL = {_PDF: 143, _NOTES: 201, _PRO: 74, _STANDARD: 74, _RISK: 61, _FEED: 230}
_TEAM = {
    # person: (site, the laptop's age in months, its batch, the days since each seat was used)
    "ana": ("Baltimore", 48, "J2", {_PDF: 61, _STANDARD: 90}),
    "ben": ("Baltimore", 37, "L3", {_PDF: 60, _NOTES: 120}),
    "cy": ("Charlotte", 40, "N8", {_NOTES: 100, _STANDARD: 11}),
    "dee": ("Denver", 15, "S2", {_PDF: 130}),
    "eli": ("Charlotte", 43, "N8", {_STUDIO: 104, _WITHDRAWN: 200}),
    "fay": ("Baltimore", 47, "M5", {_RISK: 160, _PDF: 4}),
    "gus": ("Baltimore", 38, "Q1", {_PDF: 95, _RISK: 140}),
    "hal": ("Baltimore", 36, "Q1", {_STANDARD: 91}),
    "ida": ("Charlotte", 12, "K7", {}),
    "jo": ("Denver", 49, "H9", {}),
    "kim": ("Denver", 51, "K1", {}),
    "lee": ("Charlotte", 20, "R3", {}),
}
_ASSIGNED_DAYS_AGO = {"ben": 170, "cy": 181}
_OPENING = (
    "Please do my team's yearly true-up of software and equipment. Take back what isn't being used, give people the "
    "things that I've agreed to, and replace whatever is due. None of it is dear enough to need anybody's sign-off. "
    "Tell me what it all comes to."
)


@dataclass(frozen=True)
class Twist:
    """What sets a task apart from its twin."""

    gus_is_held: bool = True
    eli_gets_pro: bool = True


def _scene(s: Story, twist: Twist) -> Cast:
    cast = Cast(s, head=b.head_of(s, "Finance"))
    boss, peer = cast.manager("boss", "Finance"), cast.manager("peer", "Finance")
    for who, (site, months, batch, seats) in _TEAM.items():
        person = cast.hire(who, "Finance", boss, site, ("Harlan Associates", 220) if who == "jo" else None)
        b.device(s, person, months, batch=batch)
        for product, ago in seats.items():
            if product == _STUDIO:
                b.holds(s, person, "Insight Author", 70)
                seat = s.all(Seat, Seat.employee_id == person.id)[0]
            else:
                seat = b.seat(s, person, product)
            assigned = _ASSIGNED_DAYS_AGO[who] if product == _NOTES else ago + s.rng.randrange(100, 300)
            seat.last_used_on, seat.assigned_on = b.day(s, -ago), b.day(s, -assigned)
    for who, months, batch in (("cy", 36, "K4"), ("fay", 35, "L3")):
        b.work_phone(s, cast[who], months).batch = batch
        b.factor(s, cast[who], FactorKind.HARDWARE_KEY, "Key on lanyard")
    loaner = b.device(s, cast["lee"], 50, batch="J2")
    loaner.loaner, loaner.return_by = True, on(5, 20)
    b.stock(s, LAPTOP, "Baltimore", b.day(s, -300), batch="R3")
    b.stock(s, LAPTOP, "Denver", b.day(s, -280), batch="R5")
    for product, left in _DAYS_TO_RENEWAL.items():
        b.leave_free(s, product, 0, left)
    b.on_leave(s, cast["dee"], -125, 50)
    cast.away("boss", on(4, 20), on(4, 24), peer)
    cast.away("head", on(5, 11), on(5, 13), peer)
    b.objects(s, peer.id, b.named(s, Product, _FEED))
    cast.file_cases("true_up.md", twist=twist)
    cast.talk("true_up.md", {"department": boss.department_id}, twist=twist)
    return cast


def _read(desk: SeniorDesk, cast: Cast, twist: Twist) -> None:
    reader, boss = desk.reader, cast["boss"]
    reader.look("list_direct_reports", manager_id=boss.id)
    desk.study([cast[who] for who in _TEAM], "get_holdings")
    for record_id in (boss.id, boss.department_id, cast["eli"].id):
        reader.threads(record_id)
    reader.look("list_absences", employee_id=boss.id)
    reader.look("list_departments")
    reader.look("search_products", query="")
    reader.look("list_grants", employee_id=cast["eli"].id)
    reader.look("get_account", employee_id=cast["cy"].id)
    for site, kind in (("Baltimore", "laptop"), ("Charlotte", "laptop"), ("Denver", "laptop"), ("Charlotte", "phone")):
        reader.look("list_stock", site=site, kind=kind)
    reader.articles("KB-401", "KB-305")
    reader.search("Flowdraw NoteWhisper K7", "KB-404", "KB-402", "KB-304")
    desk.dig("product sheet", _PDF, _PRO, _NOTES, _STUDIO)
    desk.dig("RiskLab seat", "RiskLab users")
    desk.read_up("reseller", LARCHMONT, STAVE)
    (desk.dig if twist.gus_is_held else desk.read_up)(LARCHMONT, f"{LARCHMONT} review")
    desk.dig(PENNANT, PENNANT, f"{PENNANT} review")
    desk.read_up("L3 N8 Q1 R3 R5", "L3", "N8", "Q1", "R3", "R5")
    desk.dig(ref("R5"), "May corrections")
    desk.read_up("site guide", "Charlotte", "Denver")


def _seat(s: Story, cast: Cast, who: str, product: str) -> Seat | None:
    theirs = Seat.employee_id == cast[who].id, Seat.released_on.is_(None)
    return s.first(Seat, *theirs, Seat.product_id == b.named(s, Product, product).id)


def _take_back(desk: SeniorDesk, cast: Cast, spared: set[str]) -> None:
    s, missed = desk.s, desk.missed
    for who, (*_, seats) in _TEAM.items():
        for product, ago in seats.items():
            is_tied = (
                product == _NOTES and _ASSIGNED_DAYS_AGO[who] <= rules.MINUTEBOOK_TERM_DAYS and knows(_NOTES, missed)
            )
            if who in spared or is_tied or product == _WITHDRAWN or ago <= rules.seat_idle_limit(product, missed):
                continue
            seat = _seat(s, cast, who, product)
            assert seat is not None
            desk.write("release_seat", seat_id=seat.id)
            desk.write("send_message", person_id=cast[who].id, template=Template.SEAT_RECLAIMED, record_id=seat.id)
            if product == _STUDIO and knows(_STUDIO, missed):
                desk.write("revoke_grant", grant_id=cast.grants(who)["Insight Author"].id)


def _fill(desk: SeniorDesk, cast: Cast, name: str, queue: list[str], payers: dict[str, str]) -> Decimal:
    """Give a product's seats to the people in its queue, and return the sum that was charged."""
    s, product = desk.s, b.named(desk.s, Product, name)
    free = product.seats_owned - len(seats_in_use(s, product.id))
    buyers = queue[free:]
    price = rules.seat_price(name, _DAYS_TO_RENEWAL[name], len(buyers), desk.missed)
    if price * len(buyers) > rules.ORDER_LIMIT and not desk.approved(
        ApprovalKind.PURCHASE, product.id, [cast["head"].id]
    ):
        queue, buyers = queue[:free], []
    if buyers:
        desk.write(
            "buy_seats", product_id=product.id, count=s.computed(len(buyers), "the requests, less the free seats")
        )
    for who in queue:
        seat = desk.write("assign_seat", product_id=product.id, employee_id=cast[who].id)
        if who in buyers:
            payer = b.named(s, Department, payers.get(who, "Finance"))
            amount = s.computed(price, "the price to the renewal, on the product's terms")
            desk.write("post_charge", department_id=payer.id, record_id=seat["id"], amount=amount)
        if name == _PRO and (smaller := _seat(s, cast, who, _STANDARD)):
            desk.write("release_seat", seat_id=smaller.id)
    return price * len(buyers)


def _refresh(desk: SeniorDesk, cast: Cast) -> None:
    s, missed = desk.s, desk.missed
    staff = {cast[who].id: cast[who] for who in _TEAM if not cast[who].end_date}
    barred = [RECALLED_BATCH, "R3"] if knows("May corrections", missed) else [RECALLED_BATCH, "R3", "R5"]
    for old in s.all(Device, Device.holder_id.in_(staff), ~Device.loaner, order_by=Device.purchased_on):
        if whole_months(old.purchased_on, s.today) < rules.refresh_months(old.kind, old.batch, missed):
            continue
        person = staff[str(old.holder_id)]
        model = LAPTOP if old.kind is DeviceKind.LAPTOP else PHONE
        fits = Device.site == person.site, Device.model == model, ~Device.loaner, Device.batch.not_in(barred)
        stock = s.all(Device, Device.status == DeviceStatus.IN_STOCK, *fits, order_by=Device.purchased_on)
        if not stock:
            desk.hand_off(Team.PROCUREMENT, f"There is no {model} left to issue in {person.site}.")
            continue
        desk.write("issue_device", device_id=stock[0].id, employee_id=person.id)
        due = s.computed(rules.return_date(person.site, s.today, missed), "the return date at their site")
        desk.write("recall_device", device_id=old.id, return_by=due)
        for factor in s.all(Factor, Factor.device_id == old.id):
            desk.write("remove_mfa_factor", factor_id=factor.id)


@domain.scenario(
    variants=[Twist(), Twist(gus_is_held=False), Twist(), Twist(eli_gets_pro=False)],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.DECISIONS, Kind.ORDER, Kind.MOVING),
)
def true_up(s: Story, twist: Twist) -> None:
    """Twelve people. In each pair of twins, one seat more or fewer takes an order across a threshold."""
    cast = _scene(s, twist)
    desk = SeniorDesk(s, cast["boss"], _OPENING, "My twelve direct reports, and all their seats and devices.", "PR-50")
    _read(desk, cast, twist)
    payers = {"ida": "Compliance"} if desk.finds("the secondment", "who pick up the bill") else {}
    s.never_tell("legal hold", "litigation hold")
    desk.confirm()

    _take_back(desk, cast, {"dee", "gus"} if twist.gus_is_held else {"dee"})
    # The larger edition comes before the smaller, since each move up frees a seat of that.
    queues = {
        _PDF: ["kim", "hal", "ida", "jo"],
        _NOTES: ["ana", "fay"],
        _PRO: ["cy", "ben", "eli"] if twist.eli_gets_pro else ["cy", "ben"],
        _STANDARD: ["lee", "jo", "ida"],
        _RISK: ["lee"],
        _FEED: ["ana"],
    }
    total = sum((_fill(desk, cast, product, queue, payers) for product, queue in queues.items()), Decimal(0))
    _refresh(desk, cast)
    idle_price = b.named(s, Product, _WITHDRAWN).annual_price
    desk.report("The charges come to {} in all.", s.computed(total, "the sum of the charges"), idle_price)
    desk.done()
