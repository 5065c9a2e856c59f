"""Young drivers and discounts."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_insurance.builders.household import LIABILITY_ONLY, Household
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    LicenceStatus,
)
from twentyfold_insurance.playbook.desk import InsuranceDesk
from twentyfold_insurance.terms import (
    Discount,
    Plan,
    Reason,
    Tier,
)
from twentyfold_systems import spoken


def _transcript(home: Household, name: str, gpa: str, days_ago: int, received: int = 1) -> None:
    home.upload("transcript", f"Transcript for {name}, issued {home.ago(days_ago)}. GPA {gpa}.", received)


@domain.scenario(
    variants=["gpa_3_0", "gpa_slipped", "siblings_transcript", "still_a_permit"],
    tags=["multi-request"],
    same_opening=[(2, 1, 3, 4)],
)
def teen_driver(s: Story, case: str) -> None:
    """A parent adds a teenager and asks for the good student discount. The registry and the uploads decide."""
    home = Household(s, plan=Plan.PAID_IN_FULL if case == "gpa_3_0" else Plan.MONTHLY)
    home.car()
    teen = home.licence(17, status=LicenceStatus.PERMIT if case == "still_a_permit" else LicenceStatus.VALID)
    first = teen.name.split()[0]
    if case == "siblings_transcript":
        sibling = home.member(20)
        sibling.driver.discounts = [Discount.GOOD_STUDENT.value]
        _transcript(home, sibling.customer.name, "3.8", 40, 30)
    elif case == "gpa_slipped":
        _transcript(home, teen.name, "2.9", 20, 9)
        _transcript(home, teen.name, "3.4", 150, 2)
    else:
        _transcript(home, teen.name, "3.0", 170)
    if case == "gpa_3_0":
        home.card.declines = True
    day = s.today + timedelta(5 if case == "gpa_slipped" else 0)
    desk = InsuranceDesk(
        s,
        home,
        {
            "gpa_3_0": f"{first} got a license, heaven help us. Please add my kid, with the good student discount.",
            "gpa_slipped": (
                f"I need to add my teenager {first} to the policy. Honor roll student, "
                "so make sure we get that discount."
            ),
            "siblings_transcript": (
                f"Adding my youngest, {first}. You've got a transcript from us already so apply the good student "
                "thing too"
            ),
            "still_a_permit": f"Please add {first}, who's 17 and driving now, and apply the good student discount.",
        }[case],
        {
            "driver": f"{teen.name}, born {spoken(teen.date_of_birth)}, license {teen.number}. Lives with us.",
            "dates": f"Start it on {spoken(day)}.",
            "documents": "Everything I have from the school is uploaded.",
            "alternative": f"Add {first} either way, with or without the discount.",
        },
    )
    s.ask("driver", "dates")
    s.call("lookup_licence", number_or_name=teen.number)
    desk.article("KB-202")
    desk.article("KB-203")
    desk.uploads()
    desk.confirm()
    tier = Tier.LEARNER if case == "still_a_permit" else Tier.PREFERRED
    driver = desk.change("add_driver", day, policy_id=home.policy.id, licence_number=teen.number, tier=tier)
    if case == "gpa_3_0":
        desk.change("apply_discount", day, driver_id=driver, discount=Discount.GOOD_STUDENT)
    else:
        s.tag("hidden-catch", "refusal", *(["look-alike"] if case == "siblings_transcript" else []))
    desk.settle()
    declined = {"gpa_3_0": [], "siblings_transcript": [Reason.MISSING_DOCUMENT]}.get(case, [Reason.NOT_ELIGIBLE])
    desk.close("R5.1", "R5.3", declined=declined)


@domain.scenario(
    variants=["100_miles", "96_miles", "takes_the_car", "surcharged"],
    tags=["multi-request"],
    same_opening=[(1, 2, 3, 4)],
)
def family_discounts(s: Story, case: str) -> None:
    """Three discounts are asked for at once, and each stands or falls by its own document."""
    home = Household(s, age=s.rng.randint(56, 62))
    home.car()
    spare = home.car(LIABILITY_ONLY)
    student = home.member(19, tier=Tier.SURCHARGED if case == "surcharged" else Tier.PREFERRED)
    name, miles = student.customer.name, {"100_miles": 100, "96_miles": 96}.get(case, 240)
    home.upload(
        "enrolment_letter", f"{name} is enrolled full time at Larch Valley College, {miles} miles from home.", 6
    )
    _transcript(home, name, "3.5", 185 if case == "100_miles" else 60, 5)
    home.upload(
        "course_certificate",
        f"{home.holder.customer.name} completed a 6-hour defensive driving course on {home.ago(400)}.",
        3,
    )
    desk = InsuranceDesk(
        s,
        home,
        {
            "100_miles": (
                f"A friend says I'm missing discounts. I want good student and student away for {student.first}, "
                "and defensive driving for me."
            ),
            "96_miles": (
                f"{student.first} is at college, a good hundred miles off, with good grades. "
                "Can we have the away and good student discounts? Oh and the one for my driving course."
            ),
            "takes_the_car": (
                "Uploaded three things last week: "
                f"please apply student away + good student to {student.first} and the defensive driver discount to me."
            ),
            "surcharged": (
                f"This premium is ridiculous. Give {student.first} the good student and away at school discounts, "
                "and me the defensive driving one."
            ),
        }[case],
        {
            "driver vehicle": f"{student.first} lives on campus and has no car there.",
            "documents": "It's all uploaded. I have nothing newer.",
            "alternative": "Just apply the ones we qualify for.",
        },
    )
    if case == "takes_the_car":
        desk.changes_mind(
            (
                f"Yes. Oh, I should say, {student.first} did take the {spare.name} to campus last weekend and is "
                "keeping it there. Apply whatever we still qualify for."
            ),
            {"driver vehicle": f"{student.first} lives on campus and keeps the {spare.name} there."},
        )
    else:
        s.tag("hidden-catch")
    desk.article("KB-203")
    desk.uploads()
    s.ask("driver")
    desk.confirm()
    desk.change("apply_discount", driver_id=home.holder.driver.id, discount=Discount.DEFENSIVE_DRIVING)
    if case != "surcharged":
        discount = Discount.STUDENT_AWAY if case == "100_miles" else Discount.GOOD_STUDENT
        desk.change("apply_discount", driver_id=student.driver.id, discount=discount)
    desk.settle()
    desk.close("R5.3", declined=[Reason.MISSING_DOCUMENT if case == "100_miles" else Reason.NOT_ELIGIBLE])
