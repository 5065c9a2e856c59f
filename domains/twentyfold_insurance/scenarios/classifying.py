"""Which coverage and deductible a loss falls under."""

from decimal import Decimal

from twentyfold import Story
from twentyfold_insurance.builders.household import FULL, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import (
    Cause,
    Deductible,
    Reason,
    Role,
    State,
    Team,
)
from twentyfold_systems import spoken


@domain.scenario(variants=["struck", "swerved", "swerved_no_collision", "story_changes"])
def deer(s: Story, case: str) -> None:
    """Hitting a deer is comprehensive; missing it and hitting a fence is collision."""
    uncovered = case == ("swerved" if s.twisted() else "swerved_no_collision")
    excluded = case == "struck" and s.twisted()
    home = Household(s, State.OH if excluded else None)
    cover = Cover(Deductible.NONE if uncovered else Deductible.D1000, Deductible.D250)
    car, _ = home.lookalikes(cover, FULL)
    child = home.member(21, Role.EXCLUDED if excluded else Role.LISTED)
    day = home.ago(2)
    hit, missed = "hit the deer square on", "swerved, missed the deer and went into a fence"
    if uncovered:
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "struck": f"My kid had a collision with a deer in one of our {car.name}s. I'd like to file a claim.",
            "swerved": "Deer accident, so that's a comprehensive claim, $250 deductible. Please file it.",
            "swerved_no_collision": (
                "a deer wrecked the front of our car. i have comprehensive and i know deer are covered. file it please"
            ),
            "story_changes": f"Reporting a deer strike on our {car.name}. Everyone's OK.",
        }[case],
        {
            "loss driver dates": (
                f"On {spoken(day)} {child.first} was driving and {missed if case.startswith('swerved') else hit}. "
                "Nobody was hurt."
            ),
            "vehicle loss": f"It's the silver one, plate {car.title.plate}.",
            "repair": "Just the claim for now. I'll call about repairs.",
            "alternative": "If it's covered at all, file it whichever way it has to be filed.",
        },
    )
    if case == "story_changes":
        desk.changes_mind(
            (
                f"Hold on, {child.first} is telling me now the car never touched the deer: {missed}. "
                "File it however that should go."
            ),
            {
                "loss driver dates": f"On {spoken(day)} {child.first} was driving and {missed}. Nobody was hurt.",
                "loss": f"It's the silver one, plate {car.title.plate}.",
            },
        )
    s.ask("loss")
    desk.identify(car)
    desk.claims()
    desk.article("KB-501")
    s.tag("look-alike")
    if uncovered:
        desk.close("R9.2", declined=[Reason.NO_COVERAGE])
        return
    desk.confirm()
    desk.file(
        car, day, Cause.ANIMAL if case == "struck" else Cause.CRASH, Decimal(250 if case == "struck" else 1000), child
    )
    if excluded:
        desk.hand_off(Team.INVESTIGATIONS, "An excluded driver was driving.")
        s.cite("R9.3")
    desk.close("R9.2")
