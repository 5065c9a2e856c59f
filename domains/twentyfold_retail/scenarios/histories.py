"""Earlier refunds that must be worked out again before anything more is paid."""

from decimal import Decimal

from twentyfold import Story
from twentyfold_retail import rules
from twentyfold_retail.builders.purchase import Item, ago
from twentyfold_retail.domain import domain
from twentyfold_retail.models import AdjustmentKind, PointsKind, ReturnMethod, StoreCredit
from twentyfold_retail.playbook.caller import regular, unwanted
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.returns import brand_rules, refund_unwanted, take_back
from twentyfold_retail.rules import MAIL_FEE, ZERO

MAIL, STORE = ReturnMethod.MAIL, ReturnMethod.STORE
SEALED, OPENED, FAULTY = "Sealed.", "Opened and used. No fault found.", "Opened and used. Fault confirmed."


def _settled(days_ago: int, method: ReturnMethod, notes: dict[Item, str], less: Decimal) -> None:
    """Items of one order came back together, and `less` was deducted from what they cost. The memo does not say why."""
    purchase, paid_on = next(iter(notes)).purchase, days_ago - 5
    backs = [
        item.send_back(days_ago, "defective" if note == FAULTY else "change_of_mind", method, note)
        for item, note in notes.items()
    ]
    amount, memo = sum(item.line.paid for item in notes) - less, f"return {', '.join(back.id for back in backs)}"
    if purchase.card.closed:
        owner = {"customer_id": purchase.order.customer_id, "order_id": purchase.order.id}
        purchase.world.add(StoreCredit(amount=amount, made_on=ago(purchase.world, paid_on), memo=memo, **owner))
    else:
        purchase.refund(paid_on, amount, memo)
    purchase.post_points(paid_on, PointsKind.ADJUSTED, -sum(item.line.points for item in notes))


@domain.scenario(variants=["wrong rates", "forgotten plan", "never paid"], tags=["deep", "hidden-catch"])
def refund_audit(s: Story, case: str) -> None:
    """Seven returns on six orders are checked. Some refunds only look short, and some that look whole are not."""
    me = regular(s)
    term = me.join_plus(440)
    short: dict[Item, tuple[Decimal, str]] = {}

    def slip(item: Item, when: str, amount: Decimal, what: str) -> Decimal:
        if case != when:
            return ZERO
        short[item] = amount, what
        return amount

    # Ordered on the last day of Plus, or the day after.
    mirror = me.received((s.today - term.ends_on).days - 5 - (case == "forgotten plan"), "mirror", "mugs").items[0]
    postage = slip(mirror, "wrong rates", MAIL_FEE, "of mail fee on a Plus order") if mirror.purchase.plus else MAIL_FEE
    _settled(56, MAIL, {mirror: SEALED}, postage)

    tablet = me.received(60, "tablet", deal="newsletter", plan=True, gift_card=100).items[0]
    assert tablet.plan
    tablet.plan.cancelled, fee = True, rules.percent(tablet.line.net, 8)
    extra = slip(tablet, "wrong rates", rules.percent(tablet.line.net, 15) - fee, "for restocking at 15%, not 8%")
    extra += slip(tablet, "forgotten plan", tablet.plan.price, "for the plan")
    _settled(52, MAIL, {tablet: OPENED}, fee + MAIL_FEE - tablet.plan.price + extra)
    if case == "wrong rates":
        tablet.purchase.refund(41, Decimal("10.00"), "correction to return refund")
        short[tablet] = extra - 10, "for restocking at 15%, not 8%, less the 10.00 since paid"

    throw, lamp, *kept = me.received(48, "throw", "lamp", "duvet", "vase", deal="spend 300").items
    extra = slip(throw, "forgotten plan", MAIL_FEE, "for a second mail fee on one order")
    _settled(40, MAIL, {throw: SEALED, lamp: SEALED}, MAIL_FEE + sum(item.line.discount for item in kept) + extra)

    knives = me.received(38, "knife set").items[0]
    assert knives.purchase.card_payment
    old_card = knives.purchase.card = me.save_card("Mastercard")
    knives.purchase.card_payment.card_id, old_card.closed = old_card.id, True
    knives.adjust(36, AdjustmentKind.PRICE_MATCH, rules.with_tax(Decimal(14), knives.purchase.order.tax_percent))
    extra = slip(knives, "never paid", MAIL_FEE, "of mail fee on a store return")
    _settled(30, STORE, {knives: SEALED}, knives.adjusted + extra)

    speaker = me.received(30, "speaker").items[0]
    extra = slip(speaker, "never paid", rules.percent(speaker.line.net, 15), "for restocking a faulty item")
    _settled(24, MAIL, {speaker: FAULTY}, extra)

    monitor = me.received(18, "monitor").items[0]
    if case == "forgotten plan":
        _settled(11, MAIL, {monitor: OPENED}, MAIL_FEE)
    else:
        monitor.send_back(11, "change_of_mind", MAIL, OPENED if case == "never paid" else None)

    opening = (
        "I've sent a fair few things back since the summer and the refunds never match my receipts. I can't tell "
        "which are wrong. Please go through every one of my returns and pay me whatever is due."
    )
    facts = {"reason condition return_method": "I honestly don't remember. Go by your records."}
    desk = RetailDesk(
        s, me, [], opening, facts, snag="old email" if case == "wrong rates" else None, other_orders=False
    )
    desk.look("list_returns", customer_id=me.id)
    for item in (mirror, tablet, throw, knives, speaker, monitor):
        desk.read(item.purchase)
        brand_rules(desk, item)
    for item, (amount, what) in short.items():
        desk.till.add(item.purchase, amount, what)
    if case == "never paid":
        refund_unwanted(desk, monitor, MAIL, opened=True)
    s.cite("R1.9", "R3.10", "R3.11")
    s.tag("computed")
    desk.close()


@domain.scenario(variants=["taken before", "missed before", "lost today"], tags=["deep", "hidden-catch"])
def picked_over_order(s: Story, case: str) -> None:
    """One more item leaves an order with a long past. Only the earlier amounts show whether the promotion is spent."""
    me = regular(s)
    names = "blender", "duvet", "lamp", "speaker", "throw", "vase"
    order = me.received(24, *names, deal="spend 500", gift_card=400)
    blender, duvet, lamp, speaker, throw, vase = order.items
    duvet.adjust(21, AdjustmentKind.PRICE_MATCH, rules.with_tax(Decimal(12), order.order.tax_percent))
    speaker.returned(19, "defective")
    lamp.returned(16)
    if case != "lost today":
        less = rules.percent(blender.line.net, 15)
        if case == "taken before":
            for item in (duvet, throw, vase):
                item.clawed_back = True
                less += item.line.discount
        _settled(12, STORE, {blender: OPENED}, less)
    first = throw if case == "lost today" else duvet
    opening = f"Me again, sorry. The {first.word} from that big order has to go back too. Can you set that up?"
    desk = RetailDesk(s, me, [order], opening, unwanted(MAIL), snag="wrong number" if case == "missed before" else None)
    take_back(desk, first, MAIL)
    if case == "lost today":
        desk.changes_mind("While I'm at the post office, the duvet can go in the same box. That's unopened too.")
        take_back(desk, duvet, MAIL)
        s.tag("multi-request")
    desk.close()
