"""After the loss: rentals."""

from dataclasses import replace
from datetime import timedelta

from twentyfold import Story
from twentyfold_insurance import rules
from twentyfold_insurance.builders.household import FULL, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    ClaimStatus,
    Rental,
)
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    Cause,
    Reason,
)
from twentyfold_systems import spoken


@domain.scenario(
    variants=["parts_delayed", "day_24", "total_loss", "two_claims"], tags=["computed"], same_opening=[(2, 1, 3)]
)
def rental_extension(s: Story, case: str) -> None:
    """A rental should run longer. The shop's date, a total loss and the cap on days each set its end."""
    home = Household(s)
    cover = replace(FULL, rental=True)
    car, other = home.lookalikes(cover, cover)
    first = home.ago(17 if case == "day_24" else 9)
    claim = home.claim(car, 20, Cause.CRASH, "Front end damage at a junction.")
    until = s.today + timedelta(11 if case == "day_24" else 6)
    if case == "total_loss":
        claim.status, claim.settlement_offered_on = ClaimStatus.TOTAL_LOSS, home.ago(2)
        until = home.ago(2) + timedelta(5)
    else:
        claim.ready_on = until
    s.add(Rental(id=s.new_id(Rental), claim_id=claim.id, first_day=first, last_day=s.today + timedelta(1)))
    if case == "two_claims":
        second = home.claim(other, 14, Cause.VANDALISM, "Doors keyed and mirrors broken.")
        second.ready_on = s.today + timedelta(3)
        s.add(Rental(id=s.new_id(Rental), claim_id=second.id, first_day=home.ago(4), last_day=s.today + timedelta(1)))
    wanted = (
        f"through {spoken(s.today + timedelta(11))}"
        if case in ("day_24", "total_loss")
        else "until the day the shop says the car is ready"
    )
    if case == "day_24":
        s.tag("refusal")
    desk = InsuranceDesk(
        s,
        home,
        {
            "parts_delayed": "The shop is waiting on a bumper and my rental goes back tomorrow. Can you extend it?",
            "day_24": "STILL no car. Extend my rental. None of this delay is my fault.",
            "total_loss": "I need to keep the rental a while longer while I sort out a car.",
            "two_claims": f"please extend the rental for the silver {car.name}",
        }[case],
        {
            "repair dates": f"I want the rental {wanted}.",
            "vehicle loss": f"It's the claim on the silver one, plate {car.title.plate}. Don't touch anything else.",
            "alternative": "Then extend it as far as you can.",
        },
        old_email=case == "parts_delayed",
    )
    s.ask("repair", "vehicle")
    if case == "two_claims":
        s.tag("look-alike")
        desk.identify(car)
    desk.claims()
    desk.article("KB-504")
    last = rules.last_rental_day(first, until)
    desk.computed(last, "the ready date, or 5 days after a total loss offer, and at most the 24th rental day")
    desk.confirm()
    desk.write("book_rental", claim_id=claim.id, first_day=first, last_day=last)
    desk.tell("Your rental now runs through {}.", last)
    capped = case in ("day_24", "total_loss")
    if capped:
        s.tag("hidden-catch")
    desk.close("R9.4", declined=[Reason.LIMIT_REACHED] if capped else [])
