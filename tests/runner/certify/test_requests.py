"""Tasks with many requests, from a scenario or a file to their certificate."""

from decimal import Decimal
from pathlib import Path

import pytest

from support.authoring import verdict
from twentyfold import InputError
from twentyfold_core.errors import DomainBug
from twentyfold_core.task import Task
from twentyfold_proxy.user.personas import patience
from twentyfold_runner.certify.checks import check_task
from twentyfold_servers.discovery import load
from twentyfold_servers.files.documents import parse_yaml
from twentyfold_servers.kit.declarations import Scenario
from twentyfold_servers.scenarios.generate import generate_task
from twentyfold_servers.tasks.files import read_task_file
from twentyfold_servers.tasks.reader import read_task

LIBRARY = Path(__file__).parents[2] / "support" / "library"


@pytest.fixture(scope="module")
def library():
    return load(str(LIBRARY))[0]


def generated(library, count, twist=lambda s, loans, lost: None, named=False):
    """Each book is renewed or, if lost, paid for. Every other book's reference is to pay, so new ids shift."""
    helpers = library.scenarios["renewal"].write.__globals__

    def write(s, _):
        holder = helpers["member"](s)
        loans = [helpers["loan"](s, holder, f"Volume {n}", n) for n in range(count + 1)]
        case = helpers["greet"](s, holder, "Renew my books by 14 days, or charge me for them.")
        lost, fines = [], []
        for n, loan in enumerate(loans[1:]):
            lost.append(s.choose(n % 2 == 0, n % 2 == 1, name=loan.title if named else None))
            if lost[-1]:
                s.ask("confirm")
                fines.append(s.call("charge_fine", loan_id=loan.id, amount=loan.value)["id"])
                s.tell(fines[-1], rivals=[loans[0].id])
            else:
                s.call("renew_loan", loan_id=loan.id, days=14)
        twist(s, loans, lost)
        s.call("close_case", case_id=case, summary="Done.")
        s.finish(f"Done. {' '.join(fines)}")

    return generate_task(library, Scenario("many", write, [None], ()), 0, 0)


@pytest.fixture(scope="module")
def five(library):
    return generated(library, 5)


def problems(report):
    return {name: result.messages for name, result in report.lines.items() if result.status in ("failed", "warning")}


def test_five_choices_become_five_requests_and_are_certified(library, five):
    assert [len(request.alternatives) for request in five.expect.requests] == [2] * 5
    assert read_task(parse_yaml(five.stored()), "other", library) == five
    report = check_task(library, five)
    assert problems(report) == {}
    # The reference's five writes and its case, and one write of each other alternative.
    assert report.mutants["dropped"].caught == 5 + 2 + 5
    # Each of the two renewals could be a fine, which takes one more question.
    assert patience(five) == patience(five.model_copy(update={"expect": Task(id="t", user={}).expect})) + 2


def test_a_lax_alternative_is_found_by_its_own_mutants(library, five):
    task = five.plain()
    del task["expect"]["requests"][1]["alternatives"][1]["effects"][0]["values"]["amount"]
    (survivor,) = problems(check_task(library, Task.model_validate(task)))["changed"]
    assert 'in alternative 2 of "choice 2", the session passes' in survivor


def test_few_choices_stay_whole_endings_unless_they_are_named(library):
    assert len(generated(library, 4).expect.alternatives) == 15
    assert [one.name for one in generated(library, 2, named=True).expect.requests] == ["Volume 1", "Volume 2"]


def fine_if(condition):
    return lambda s, loans, lost: condition(lost) and s.call("charge_fine", loan_id=loans[0].id, amount=Decimal(1))


@pytest.mark.parametrize(
    ("twist", "why"),
    [
        (lambda s, loans, lost: s.tell(sum(lost)), "an earlier choice changes too"),
        (fine_if(lambda lost: lost[1] and lost[3]), "option 2 of choice 2, option 2 of choice 4 do not end"),
        (fine_if(lambda lost: lost == [False, True, True, True, False]), "do not end as they do apart"),
        (lambda s, loans, lost: lost[1] and s.choose(1, 2), "one decides which others are made"),
    ],
)
def test_choices_that_interact_are_refused(library, twist, why):
    with pytest.raises(DomainBug, match=why):
        generated(library, 5, twist)


def written(library, folder, count=3, more=""):
    text = "user: {opening: 'Return LN-100, LN-101 and so on to LN-102, or renew them by 14 days.'}\nrows:\n"
    text += "  members: [{id: MB-1, email: a@example.com, card: '1'}]\n  loans:\n"
    for n in range(100, 100 + count):
        text += f"  - {{id: LN-{n}, member_id: MB-1, title: T, due: 2026-03-10, value: 9, status: out}}\n"
    text += "expect:\n  requests:\n"
    for n in range(100, 100 + count):
        row = f"update: loans, key: LN-{n}"
        text += f"""  - name: book {n}
    alternatives:
    - {{effects: [{{{row}, values: {{status: returned}}}}], reference: [return_book: {{loan_id: LN-{n}}}]}}
    - {{effects: [{{{row}, values: {{due: 2026-03-24}}}}], reference: [renew_loan: {{loan_id: LN-{n}, days: 14}}]}}
"""
    (folder / "t.yaml").write_text(text + more)
    return read_task_file(folder / "t.yaml", library)[0]


def test_written_requests_give_their_own_steps(library, tmp_path):
    task = written(library, tmp_path)
    assert [step.tool for step in task.reference] == ["start_task", *["return_book"] * 3, "finish_task"]
    assert problems(check_task(library, task)) == {}
    renew = [("renew_loan", {"loan_id": f"LN-{n}", "days": 14}) for n in (100, 101, 102)]
    assert verdict(library, task, renew).status == "pass"
    assert verdict(library, task, [*renew, ("return_book", {"loan_id": "LN-101"})]).status == "fail"


def test_a_mutant_that_takes_two_other_alternatives_is_no_survivor(library, tmp_path):
    task = written(library, tmp_path, 2).plain()
    returns = [request["alternatives"][0] for request in task["expect"]["requests"]]
    start, first, second, finish = task["reference"]
    task["reference"] = [start, first, finish]
    task["expect"]["requests"] = [
        {"name": "a", "alternatives": [returns[0], {"reference": [start, finish]}]},
        {"name": "b", "alternatives": [{}, returns[1] | {"reference": [start, first, second, finish]}]},
    ]
    counted = check_task(library, Task.model_validate(task)).mutants["look_alike"]
    # Returning the second book in place of the first takes the other alternative of both requests.
    assert (counted.equivalent, counted.survived) == (1, 0)


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ("  - {name: x, alternatives: [effects: [{delete: loans, key: LN-100}]]}", "line 22: .* are one request"),
        ("  - {name: book 100, alternatives: [{}]}", "a name of its own"),
        ("  - {name: x, alternatives: []}", "line 22: a request needs at least one"),
        ("  - {name: x, alternatives: [effects: [insert: fines], reference: [finish_task: No]]}", "its own steps"),
    ],
)
def test_faults_in_written_requests_are_named(library, tmp_path, more, why):
    with pytest.raises(InputError, match=why):
        written(library, tmp_path, more=more)
