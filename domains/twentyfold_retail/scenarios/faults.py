"""Things that break: who covers them, and with which remedy."""

from twentyfold import Story
from twentyfold_retail import rules
from twentyfold_retail.domain import domain
from twentyfold_retail.models import Coverage, Remedy, ReturnMethod, ReturnReason
from twentyfold_retail.playbook.caller import WAYS_BACK, regular
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.returns import create_return, make_good
from twentyfold_retail.playbook.service import examine, fault, open_claim, remedy
from twentyfold_retail.terms import Reason, Team

BY_ITSELF = "It happened by itself in normal use. It was never dropped or wet, and there was no smoke or injury."
ANY_REMEDY = {"preference": "Whatever my cover provides is fine."}


def _months_ago(s: Story, months: int) -> int:
    return (s.today - rules.add_months(s.today, -months)).days


@domain.scenario(variants=["last day", "day after", "battery", "brush", "inside the Plus window"])
def who_covers_it(s: Story, case: str) -> None:
    """A fault is ours, the maker's, the plan's or nobody's, by its date and by what failed."""
    me, twin, facts = regular(s), None, {"reason condition": BY_ITSELF} | ANY_REMEDY
    if case == "inside the Plus window":
        me.join_plus(60)
        order = me.received(29, "monitor", "lamp", deal="spend 300", plan=True)
        order.items[0].line.final_sale = True
        del facts["preference"]
        opening = "My monitor has a green stripe down the middle. I know it was a final sale, but can you help?"
        facts |= {"preference confirm": "I'd like my money back.", "return_method": WAYS_BACK[ReturnMethod.MAIL]}
    elif case in ("battery", "brush"):
        order = me.received(_months_ago(s, 30), "vacuum", plan=True)
        symptom = "It dies after three minutes on a full charge." if case == "battery" else "The brush no longer turns."
        opening = (
            "My cordless vacuum has packed up and I'd like to claim. I think I bought your protection plan with it."
        )
        facts["reason condition"] = f"{symptom} Everything else works. {BY_ITSELF}"
    else:
        order = me.received(_months_ago(s, 12) + (case == "day after"), "speaker/moss")
        other = me.received(_months_ago(s, 15 if case == "last day" else 7), "speaker/slate")
        twin = order.items[0], other.items[0]
        opening = (
            "One of my two speakers won't switch on any more. It can't be a year old. Please repair or replace it."
        )
    item = order.items[0]
    desk = RetailDesk(s, me, [order], opening, facts, look_alike=twin)
    if case == "inside the Plus window":
        desk.ask("reason")
        s.cite("R7.2", "R3.1")
        create_return(desk, item, ReturnReason.DEFECTIVE, ReturnMethod.MAIL)
        make_good(desk, item, replace=False)
    else:
        fault(desk, item, months=36 if case == "battery" else None)
    if case == "battery":
        s.tag("hidden-catch")
    desk.close()


@domain.scenario(variants=["wants a refund", "discontinued", "sold out"], tags=["hidden-catch"])
def which_remedy(s: Story, case: str) -> None:
    """A covered fault is repaired, replaced or credited, by price, past repairs and stock."""
    me = regular(s)
    name = {"discontinued": "blender/first edition", "sold out": "grinder/black"}.get(case, "mixer")
    order = me.received(_months_ago(s, 25) if name != "mixer" and s.twisted() else 310, name, deal="newsletter")
    item = order.items[0]
    if name == "mixer":
        item.repaired(200)
        item.repaired(80, status="completed" if s.twisted() else "withdrawn")
    facts = {"reason condition": f"The motor hums and won't turn. {BY_ITSELF}"} | ANY_REMEDY
    opening = f"My {item.word} has stopped working. Is it still under warranty? If so I'd like to claim."
    desk = RetailDesk(s, me, [order], opening, facts, snag="namesake" if case == "discontinued" else None)
    if case == "wants a refund":
        desk.changes_mind(
            "No. It's been repaired twice already and I want a refund. If you really won't, then go ahead with "
            "whatever the warranty gives."
        )
        desk.decline(
            Reason.NOT_ELIGIBLE, f"The warranty gives a {'replacement' if s.twisted() else 'repair'}, not a refund."
        )
    fault(desk, item)
    desk.close()


@domain.scenario(variants=["tablet", "cheap item", "second accident", "owns up late"])
def accident(s: Story, case: str) -> None:
    """Only a plan covers an accident, once a year and with a deductible."""
    me = regular(s)
    name = {"cheap item": "speaker", "owns up late": "tablet/512 GB"}.get(case, "tablet")
    plan = not (case == "tablet" and s.twisted())
    order = me.received(420 if case == "second accident" else 150, name, plan=plan, deal="newsletter")
    item = order.items[0]
    if case == "second accident":
        item.repaired(364, Coverage.PLAN_ACCIDENT)
    if case == "cheap item":
        me.card.closed = True
        me.save_card("Amex")
    how = (
        "It was just dead one morning." if case == "owns up late" else "I knocked it off the counter. Nobody was hurt."
    )
    opening = f"my {item.word} won't turn on, can you get it sorted under the warranty or whatever I've got"
    desk = RetailDesk(s, me, [order], opening, {"reason condition": how} | ANY_REMEDY)
    examine(desk, item)
    if case == "owns up late":
        desk.changes_mind(
            "Before you do: my son has just admitted that he spilled juice on it. That's why.",
            corrects="reason condition",
        )
    desk.article("KB-141", query="protection plan accident")
    s.tag("hidden-catch")
    if not plan:
        desk.decline(Reason.NOT_COVERED, "Only a protection plan covers an accident, and there is none on this item.")
    elif case == "second accident":
        desk.decline(Reason.NOT_COVERED, "The plan pays for one accident a year, and has paid for one.")
    else:
        remedy(desk, item, Coverage.PLAN_ACCIDENT)
        due = rules.deductible(item.line.net)
        desk.computed(due, f"12% of {item.line.net}, at least 25.00 and at most 75.00")
        desk.till.add(order, -due, "as the deductible")
    desk.close()


@domain.scenario(variants=["last serial", "next serial", "scalded", "two kettles"], tags=["hidden-catch"])
def kettle_lid(s: Story, case: str) -> None:
    """A kettle's lid sticks. There is a recall that the customer has not heard of, and an older notice of it."""
    me = regular(s)
    order = me.received(_months_ago(s, 27 if case == "two kettles" else 19), "kettle/cream")
    item, about = order.items[0], [order]
    item.line.serial = {"last serial": "464999", "next serial": "465000"}.get(case, str(s.rng.randint(430000, 460000)))
    opening = "The lid on my kettle keeps sticking and the hinge looks cracked. Can I get it fixed or replaced?"
    if case == "two kettles":
        about.append(me.received(_months_ago(s, 25), "kettle/red"))
        opening = "The lids on both of my kettles, home and office, have started sticking. Can you sort out both?"
    facts = {"reason condition": "The lid just started sticking in normal use. It was never dropped."} | ANY_REMEDY
    desk = RetailDesk(s, me, about, opening, facts, snag="old email" if case == "last serial" else None)
    examine(desk, item)
    if case == "scalded":
        desk.changes_mind(
            "I should say, the lid came off yesterday as I poured and it scalded my wrist badly.",
            {"reason condition": "The lid stuck in normal use, then came off as I poured and scalded my wrist badly."},
        )
        s.cite("R7.1")
        desk.hand_off(Team.PRODUCT_SAFETY, "A kettle lid came off and scalded the customer.")
    elif case == "next serial":
        fault(desk, item)
    else:
        open_claim(desk, item, Coverage.RECALL, Remedy.CREDIT)
        desk.computed(item.line.paid + rules.RECALL_BONUS, f"{item.line.paid} paid + {rules.RECALL_BONUS}")
        desk.till.credit(order, item.line.paid + rules.RECALL_BONUS)
        desk.say(f"The {item} has been recalled. Please stop using it and recycle it.")
    if case == "two kettles":
        s.look_alike(item.line.id, about[1].items[0].line.id)
        s.tag("multi-request", "look-alike")
        fault(desk, about[1].items[0])
    desk.close()
