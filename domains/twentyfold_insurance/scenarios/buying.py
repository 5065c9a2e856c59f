"""Adding a vehicle."""

from dataclasses import replace

from twentyfold import Story
from twentyfold_insurance import catalogue, queries, rates, rules
from twentyfold_insurance.builders.household import FULL, LIABILITY_ONLY, Household
from twentyfold_insurance.catalogue import LENIENT_LENDER, LESSOR, STRICT_LENDER
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    Brand,
)
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import (
    Deductible,
    Liability,
    Plan,
    Reason,
    State,
    Team,
)
from twentyfold_systems import spoken

HIGH = Cover(Deductible.D1000, Deductible.D1000)


@domain.scenario(
    variants=["day_14", "day_15", "misread_vin", "misremembered"], tags=["computed"], same_opening=[(1, 2, 3, 4)]
)
def new_vehicle(s: Story, case: str) -> None:
    """A car bought some days ago should be covered from that day. The state's window and the title decide."""
    state, days = {
        "day_14": (State.OH, 14),
        "day_15": (State.OH, 15),
        "misread_vin": (State.AZ, 27),
        "misremembered": (State.CO, 23),
    }[case]
    home = Household(s, state, plan=Plan.MONTHLY if case == "day_15" else Plan.PAID_IN_FULL)
    home.car()
    title = home.title(home.ago(days))
    vin = title.vin[:-1] + str((int(title.vin[-1]) + 5) % 10) if case == "misread_vin" else title.vin
    bought = "about two weeks ago, I think" if case == "misremembered" else f"on {spoken(title.purchased_on)}"
    desk = InsuranceDesk(
        s,
        home,
        {
            "day_14": f"Hi! I bought a {title.model} and need it on my policy, from the day I got it please.",
            "day_15": (
                f"need to add a {title.model}. been driving it a while already so date it back to when i bought it"
            ),
            "misread_vin": (
                f"I've been meaning to do this for weeks, sorry. We have a second car, a {title.model}, "
                "and I want it covered from the day we drove it home."
            ),
            "misremembered": (
                f"Picked up a {title.model} a couple of weeks back. Please add it as of the purchase date."
            ),
        }[case],
        {
            "vehicle": f"The VIN is {vin} and the plate is {title.plate}. I paid cash, no loan.",
            "dates vehicle": f"I bought it {bought}, and I want it covered from the day I bought it.",
            "coverage": "Collision with a $1000 deductible, comprehensive with $500, and roadside. No rental.",
            "alternative": "If you can't go back that far, start it today.",
        },
    )
    s.ask("vehicle", "coverage", "dates")
    if case == "misread_vin":
        desk.refused("lookup_title", vin_or_plate=vin)
    s.call("lookup_title", vin_or_plate=title.plate)
    desk.state_rules()
    day = rules.cover_starts(state, title.purchased_on, s.today)
    desk.confirm()
    desk.add_vehicle(title, day, Cover(Deductible.D1000, Deductible.D500, roadside=True))
    desk.settle()
    if case == "misremembered":
        s.tag("twist", "hidden-catch")
    desk.close("R4.2", declined=[Reason.BACKDATING] if day == s.today else [])


@domain.scenario(
    variants=["over_cap", "lease", "second_date"], tags=["computed", "hidden-catch"], same_opening=[(3, 2, 1)]
)
def financed_vehicle(s: Story, case: str) -> None:
    """The title shows a lender that the caller barely mentions, with terms of its own."""
    lender = {"over_cap": STRICT_LENDER, "lease": LESSOR}.get(case, LENIENT_LENDER)
    home = Household(s, liability=Liability.L50, plan=Plan.PAID_IN_FULL if case == "lease" else Plan.MONTHLY)
    old = home.car()
    title = home.title(home.ago(0 if case == "lease" else s.rng.randint(3, 9)), age=1, lender=lender)
    desk = InsuranceDesk(
        s,
        home,
        {
            "over_cap": (
                f"Add my new {title.model} please. I want high deductibles, money is tight after the down payment."
            ),
            "lease": (
                f"I'm at the dealer, just signed for a {title.model} and they won't hand over the keys until it's "
                "insured."
            ),
            "second_date": f"Good morning. I would like to insure a {title.model} that I purchased recently.",
        }[case],
        {
            "vehicle": f"VIN {title.vin}. The dealer arranged the finance, {lender.split()[0]} something.",
            "dates": "Cover it from the day I signed for it.",
            "coverage": "$1000 deductibles on both collision and comprehensive, no extras.",
            "alternative": "If the finance company needs anything more, give me the cheapest they accept.",
        },
    )
    if case == "second_date":
        desk.changes_mind(
            f"Yes, and one more thing: add rental coverage to the {old.name}, starting today. Only that car."
        )
    s.ask("vehicle", "coverage", "dates")
    s.call("lookup_title", vin_or_plate=title.vin)
    s.call("get_lender", lender_id=title.lender_id)
    desk.state_rules()
    desk.confirm()
    if case == "lease":
        desk.set_limits(Liability.L100)
    desk.add_vehicle(title, title.purchased_on, FULL if case == "over_cap" else HIGH)
    if case == "second_date":
        s.tag("multi-request")
        desk.change("set_coverage", vehicle_id=old.id, rental=True)
    desk.settle()
    # The lessee never asked to keep the lower limit, so raising it may or may not read as a decline.
    desk.close(
        "R4.3",
        "R10.2",
        declined=[Reason.LENDER_REQUIREMENT] if case == "over_cap" else [],
        maybe=Reason.LENDER_REQUIREMENT if case == "lease" else None,
    )


@domain.scenario(
    variants=["rebuilt", "salvage", "sons_title", "exotic"],
    tags=["hidden-catch", "refusal", "multi-request"],
    same_opening=[(3, 1, 2)],
)
def title_trouble(s: Story, case: str) -> None:
    """The title limits or rules out the new car. The old car's changes go ahead, netted with whatever is left."""
    home = Household(s)
    old = home.car()
    title = home.title(s.today, model=catalogue.EXOTIC_MODEL if case == "exotic" else None, age=2)
    title.brand = {"rebuilt": Brand.REBUILT, "salvage": Brand.SALVAGE}.get(case, Brand.CLEAN)
    if case == "sons_title":
        title.owner += " Jr."
    desk = InsuranceDesk(
        s,
        home,
        {
            "rebuilt": (
                f"Got a great deal on a {title.model} this morning. Add it with full coverage, "
                f"and put rental and roadside on the {old.name} while you're there."
            ),
            "salvage": (
                f"Two things. Add the {title.model} I bought today (clean title, the seller swore it), "
                f"and I want rental + roadside on my {old.name}."
            ),
            "sons_title": (
                f"We have a new {title.model} in the family as of today, please add it. "
                f"Also rental and roadside for the {old.name}."
            ),
            "exotic": (
                f"Treated myself to a {title.model} today. I need it bound right now, I'm not waiting on anybody. "
                f"And add rental and roadside to the {old.name}."
            ),
        }[case],
        {
            "vehicle": f"The new one's VIN is {title.vin}. No loan.",
            "coverage": (
                f"On the new one, $500 deductibles for both, plus roadside. On the {old.name}, add rental and roadside."
            ),
            "alternative": (
                "Put whatever part of that you can on the new car. If it can't go on at all, just do the old one."
            ),
            **(
                {"driver": "Junior is my son. He lives across town and I don't want him on my policy."}
                if case == "sons_title"
                else {}
            ),
        },
    )
    s.ask("vehicle", "coverage")
    s.call("lookup_title", vin_or_plate=title.vin)
    desk.article("KB-201")
    s.ask("alternative")
    desk.confirm()
    if case == "rebuilt":
        desk.add_vehicle(title, s.today, replace(LIABILITY_ONLY, roadside=True))
    desk.change("set_coverage", vehicle_id=old.id, rental=True, roadside=True)
    desk.settle()
    if case == "exotic":
        desk.hand_off(Team.UNDERWRITING, "Vehicle valued above the desk's limit.")
    desk.close("R4.1", declined=[] if case == "exotic" else [Reason.NOT_ELIGIBLE])


@domain.scenario(variants=["a_dollar_short", "budget_cut", "with_credit"], tags=["computed"])
def vehicle_on_a_budget(s: Story, case: str) -> None:
    """The caller wants the lowest deductible whose pro-rated charge fits a budget."""
    home = Household(s, plan=Plan.PAID_IN_FULL)
    old = home.car(age=9)
    title = home.title(s.today, age=1)
    ledger = home.bill()
    saving = rules.ZERO
    if case == "with_credit":
        saving = queries.price(s, home.policy, old.title.vin, FULL) - queries.price(
            s, home.policy, old.title.vin, LIABILITY_ONLY
        )

    def charge(deductible: Deductible) -> int:
        added = queries.price(s, home.policy, title.vin, Cover(deductible, deductible)) - rates.MULTI_CAR_DISCOUNT
        return int(ledger.rest_of_term(added - saving, s.today))

    def wishes(limit: int) -> dict[str, str]:
        return {
            "coverage payment": (
                "On the new car I want collision and comprehensive with the same deductible, no extras. "
                f"Pick the lowest deductible that keeps what I pay today, all told, at or under ${limit}."
            ),
            "payment": f"Use my {home.card.label}.",
        }

    budget = charge(Deductible.D500) + (-1 if case == "a_dollar_short" else 2)
    best = {"a_dollar_short": Deductible.D1000, "budget_cut": Deductible.D2000}.get(case, Deductible.D500)
    desk = InsuranceDesk(
        s,
        home,
        {
            "a_dollar_short": (
                f"hi, adding a {title.model} (bought today) but i have a hard limit on what i can pay right now"
            ),
            "budget_cut": (
                f"Could you work out what deductible I can afford on the {title.model} I got today, and add it?"
            ),
            "with_credit": (
                f"The new {title.model} came today, so add that, and take the old {old.name} down to liability only. "
                "I have a budget for the whole thing."
            ),
        }[case],
        {
            "vehicle": f"The VIN is {title.vin}. No loan on it.",
            **wishes(budget),
        },
    )
    if case == "budget_cut":
        desk.changes_mind(
            f"Wait, I just looked at my balance. Make the limit ${charge(Deductible.D2000) + 3} instead, same idea.",
            wishes(charge(Deductible.D2000) + 3),
        )
    s.ask("vehicle", "coverage")
    s.call("lookup_title", vin_or_plate=title.vin)
    for deductible in (Deductible.D250, Deductible.D500, Deductible.D1000):
        s.call("quote_vehicle", policy_id=home.policy.id, vin=title.vin, collision=deductible, comprehensive=deductible)
    desk.confirm()
    if case == "with_credit":
        s.tag("multi-request")
        desk.change("set_coverage", vehicle_id=old.id, collision="none", comprehensive="none")
    desk.add_vehicle(title, s.today, Cover(best, best))
    desk.settle()
    desk.close("R4.1")
