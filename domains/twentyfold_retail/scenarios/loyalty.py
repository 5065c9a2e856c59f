"""Plus and points, which depend on whatever else the call changes."""

from twentyfold import Story
from twentyfold_retail import rules
from twentyfold_retail.domain import domain
from twentyfold_retail.models import PointsEntry, PointsKind, ReturnMethod
from twentyfold_retail.playbook.caller import regular, unwanted
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.orders import cancel
from twentyfold_retail.playbook.returns import take_back
from twentyfold_retail.terms import Reason

MAIL = ReturnMethod.MAIL


def _redeem(desk: RetailDesk, wanted: int | None = None, *, spare: int = 0) -> None:
    """So many points, or all that can be, after every other change to them."""
    desk.till.take_points()
    balance = desk.me.points + desk.till.points_moved - spare
    points = balance - balance % rules.POINTS_BLOCK
    desk.s.cite("R8.3")
    if wanted and wanted > points:
        desk.decline(Reason.NOT_ELIGIBLE, "That leaves too few points to redeem as many as you asked.")
        desk.ask("preference")
    if points := min(points, wanted or points):
        credit = points // rules.POINTS_BLOCK * rules.BLOCK_VALUE
        desk.computed(points, f"the whole blocks in the {balance} points then left to spend")
        desk.plan_write("redeem_points", f"redeem {points} points", customer_id=desk.me.id, points=points)
        desk.say("Your points came to {} of store credit.", credit)


@domain.scenario(variants=["cooling off", "ordered since", "month begins today", "only the renewal"])
def leaving_plus(s: Story, case: str) -> None:
    """A member leaves. The refund depends on the months begun, and orders placed as a member stay Plus orders."""
    me = regular(s)
    recent = case in ("cooling off", "ordered since")
    if case == "cooling off":
        me.join_plus(rules.add_months(s.today.replace(day=1), -15))
    term = me.join_plus(14 if recent else rules.add_months(s.today, -4))
    payment = me.terms[-1][1]
    opening = "Please end my Plus membership today and refund what you can."
    about = [] if case == "cooling off" else [me.received(8 if recent else 50, "mirror", "mugs")]
    if about:
        opening += " Then I'd like to return the mirror I bought."
        s.tag("multi-request")
    facts = {"loyalty": "End it now, not at the end of the term."} | (unwanted(MAIL) if about else {})
    desk = RetailDesk(
        s, me, about, opening, facts, snag="namesake" if case == "ordered since" else None, other_orders=False
    )
    desk.article("KB-161", query="ending a Plus membership")
    s.cite("R8.1")
    if case == "only the renewal":
        say = "Hmm, let Plus run to the end of its year after all. Just stop it renewing. The mirror still goes back."
        desk.changes_mind(say, corrects="loyalty")
        desk.plan_write("set_auto_renewal", "stop Plus renewing", membership_id=term.id, renew=False)
    else:
        refund = rules.membership_refund(term.began_on, s.today, ordered_since=bool(about))
        desk.computed(refund, "the whole fee when cooling off, and otherwise 8.00 for each month not yet begun")
        desk.plan_write("cancel_membership", "end Plus today", membership_id=term.id)
        desk.plan_write("issue_refund", "refund what is left of it", payment_id=payment.id, amount=refund)
        desk.say("Plus has ended, with a refund of {}.", refund)
    if case == "cooling off":
        s.look_alike(payment.id, me.terms[0][1].id)
        s.tag("look-alike")
    else:
        take_back(desk, about[0].items[0], MAIL)
    desk.close()


@domain.scenario(variants=["bonus missed", "no bonus due", "day 91"], tags=["multi-request"])
def missing_points(s: Story, case: str) -> None:
    """An order earned too few points, or seems to have, and the customer wants to redeem all that they can."""
    me = regular(s)
    if case == "no bonus due":
        order, missing = me.received(30, "Dutch oven/3 quart", "duvet", "vase", deal="spend 300"), 0
    else:
        order = me.received(86 if case == "day 91" else 85, "knife set", "skillet", points_missed=150)
        missing = 150
    me.bring_points_to(1400)
    opening = (
        f"I was shorted on points for my {order.items[0].word} order. Please add what's missing, then turn as many "
        "of my points as you can into store credit."
    )
    facts = {"loyalty": "I don't know how many are missing. Redeem as many as possible, whatever you find."}
    desk = RetailDesk(
        s, me, [order], opening, facts, snag="wrong number" if case == "bonus missed" else None, other_orders=False
    )
    desk.article("KB-160", query=order.items[0].product.brand)
    s.cite("R8.2")
    due = sum(rules.points_for(item.line.net, plus=order.plus, brand=item.product.brand) for item in order.items)
    if case == "day 91":
        desk.decline(Reason.OUTSIDE_WINDOW, "That order is too old for its points to be corrected.")
    elif not missing:
        desk.decline(Reason.NOT_ELIGIBLE, "That order earned all the points that were due.")
    else:
        desk.computed(missing, f"{due} due with bonuses, less the {due - missing} in the history")
        desk.plan_write("adjust_points", f"add {missing} points", order_id=order.order.id, points=missing)
        desk.till.points_moved += missing
    s.tag("hidden-catch")
    _redeem(desk)
    desk.close()


@domain.scenario(variants=["all of them", "too few left", "then a cancellation"], tags=["multi-request"])
def redeem_and_return(s: Story, case: str) -> None:
    """The customer counts on points that their own return is about to take back."""
    me = regular(s)
    order = me.received(12, "headphones")
    item, later = order.items[0], me.buy(1, "throw", "pillow")
    balance, wanted = {
        "all of them": (1650, None),
        "too few left": (1100, 1000),
        "then a cancellation": (1520 + item.line.points, None),
    }[case]
    me.bring_points_to(balance)
    how_many = f"{wanted} of my points" if wanted else "as many of my points as you can"
    opening = f"First, please turn {how_many} into store credit. Second, I want to return the {item.word}."
    facts = unwanted(MAIL) | {"loyalty preference": f"Redeem {how_many}, and return the {item.word}."}
    if wanted:
        facts["loyalty preference confirm"] = "Get as near to that many points as you can."
    desk = RetailDesk(s, me, [order], opening, facts, other_orders=False)
    take_back(desk, item, MAIL)
    if case == "then a cancellation":
        desk.changes_mind("And while you're there, cancel the pillow on yesterday's order. The throw can still come.")
        desk.read(later)
        cancel(desk, later.items[1])
    s.tag("hidden-catch")
    _redeem(desk, wanted)
    desk.close()


@domain.scenario(variants=["last day of Plus", "day after Plus", "third change of mind"], tags=["deep"])
def points_audit(s: Story, case: str) -> None:
    """Eight orders are checked against the ledger, across a gap in Plus, before a return and a redemption."""
    me = regular(s)
    lapsed = me.join_plus(425)
    me.join_plus(30)
    too_old = me.received(86, "knife set/8 piece", points_missed=150)
    corrected = me.received(85, "side table", "vase", points_missed=400)
    corrected.items[1].returned(78, "change_of_mind" if case == "third change of mind" else "defective")
    for days, points in ((70, 150), (69, 150), (66, -150)):
        corrected.post_points(days, PointsKind.ADJUSTED, points)
    edge = me.received((s.today - lapsed.ends_on).days - 5 - (case == "day after Plus"), "duvet")
    edge.items[0].line.points = int(edge.items[0].line.net)
    s.all(PointsEntry, PointsEntry.order_id == edge.order.id)[0].points = edge.items[0].line.points
    discounted = me.received(42, "Dutch oven/3 quart", "mirror", "duvet/twin", "throw", deal="spend 300")
    part_returned = me.received(33, "knife set", "lamp", points_missed=150)
    part_returned.items[1].returned(28)
    too_many = me.received(25, "Dutch oven/7 quart", "mugs", points_missed=-150)
    too_many.items[1].returned(20)
    half_posted = me.received(15, "side table/walnut", "skillet/12 inch")
    s.all(PointsEntry, PointsEntry.order_id == half_posted.order.id)[0].points -= half_posted.items[1].line.points
    latest = me.received(7, "headphones")
    missing = {}
    for order in (corrected, edge, discounted, part_returned, too_many, half_posted, latest):
        kept = [item for item in order.items if not item.gone]
        due = sum(rules.points_for(item.line.net, plus=order.plus, brand=item.product.brand) for item in kept)
        missing[order] = due - sum(row.points for row in s.all(PointsEntry, PointsEntry.order_id == order.order.id))
    added = sum(points for points in missing.values() if points > 0)
    me.bring_points_to(2490 - added + latest.items[0].line.points)
    opening = (
        "My points never look right. Please go through my orders and add whatever I'm still owed. I'm also returning "
        "the headphones. When that's all done, cash in as many points as you can."
    )
    facts = unwanted(MAIL) | {"loyalty": "I can't say which orders are short. Check them all, then redeem all you can."}
    desk = RetailDesk(s, me, [], opening, facts, other_orders=False)
    desk.article("KB-160", query="bonus points Ferro Oakhaven")
    desk.read(too_old)
    for order, points in missing.items():
        desk.read(order)
        if points > 0:
            desk.computed(
                points, f"what the kept lines of {order.order.id} should have earned, less its ledger entries"
            )
            desk.plan_write("adjust_points", f"add {points} points", order_id=order.order.id, points=points)
    desk.till.points_moved += added
    take_back(desk, latest.items[0], MAIL)
    spare = 0
    if case == "day after Plus":
        spare = 995
        desk.changes_mind(
            f"Don't clean me out, though. Redeem what you can while leaving me at least {spare}.",
            {"loyalty": f"Check all my orders, then redeem what you can while leaving me at least {spare}."},
        )
    _redeem(desk, spare=spare)
    s.cite("R1.9", "R3.7", "R8.2")
    s.tag("hidden-catch", "multi-request")
    desk.close()
