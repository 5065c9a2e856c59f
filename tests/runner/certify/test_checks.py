"""`check` on tasks, domains and graders that are broken on purpose."""

import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Context, Deed, Domain, Model
from twentyfold_core.task import Task
from twentyfold_grader.grading import grade
from twentyfold_runner.certify import checks as lines
from twentyfold_runner.certify import replay
from twentyfold_runner.certify.checks import DOMAIN_CHECKS, TASK_CHECKS, check_domain, check_task
from twentyfold_runner.certify.paths import reordered
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_servers.backend import ToolSpec
from twentyfold_servers.discovery import load

LIBRARY = Path(__file__).parents[2] / "support" / "library"
LATE, RENEWAL, DECLINED = "library-late-return-1", "library-renewal-1", "library-renewal-2"


@pytest.fixture
def library():
    """A copy that a test may break."""
    (shared,) = load(str(LIBRARY))
    domain = shared.with_data(shared.data)
    domain.functions, domain.invariants = dict(shared.functions), list(shared.invariants)
    domain.topics = dict(shared.topics)
    return domain


def draft(task_id=LATE):
    return json.loads((LIBRARY / "tasks" / f"{task_id}.json").read_text())


def step(task, tool):
    return next(one for one in task["reference"] if one["tool"] == tool)


def effect(task, table):
    return next(one for one in task["expect"]["effects"] if one["table"] == table)


def insert(task, before, tool, **arguments):
    task["reference"].insert(task["reference"].index(step(task, before)), {"tool": tool, "arguments": arguments})


def check(domain, task):
    return check_task(domain, Task.model_validate(task))


def problems(report):
    return {name: " ".join(result.messages) for name, result in report.lines.items() if result.status == "failed"}


def only(monkeypatch, name):
    monkeypatch.setattr(lines, "TASK_CHECKS", [line for line in TASK_CHECKS if line.name == name])


def with_check(domain, task, condition):
    """Grade the task by a Python check too. `tools` is the list of the tools that were called."""
    source = f"def holds(e):\n    tools = [call.tool for call in e.calls]\n    return bool({condition})\n"
    domain.rules = domain.rules.model_copy(update={"sources": {"checks.py": source}})
    task["expect"]["checks"] = ["checks.py:holds"]


@pytest.mark.parametrize("task_id", [LATE, RENEWAL, DECLINED])
def test_sound_tasks_are_certified(library, task_id):
    assert check(library, draft(task_id)).status == "certified"


def test_mutants_are_counted(library):
    counts = {name: (m.caught, m.equivalent, m.survived) for name, m in check(library, draft()).mutants.items()}
    # Five writes. The verification is not required, and only a second fine leaves a trace.
    assert counts["dropped"] == (4, 1, 0)
    assert counts["doubled"] == (1, 4, 0)
    # The amount, and a reason code added on closing.
    assert counts["changed"] == (2, 0, 0)
    assert counts["untold"] == (2, 0, 0)


BREAKS = []


def breaks(line, saying, task_id=LATE):
    def register(function):
        BREAKS.append(pytest.param(line, saying, task_id, function, id=function.__name__))

    return register


@breaks("buried", 'no result of the reference says "waived in 1999"')
def buried_out_of_reach(domain, task):
    idle = [{"tool": "finish_task", "arguments": {"message": "Done."}}]
    task["careless"] = [{"what": "overlooks a waiver", "steps": idle, "buried": "waived in 1999"}]


@breaks("twins", "passes here too")
def twin_with_the_same_outcome(domain, task):
    task["twins"] = [LATE]


@breaks("reference", "fines.amount (expected '1.40', found '1.05'")
def wrong_expectation(domain, task):
    effect(task, "fines")["values"]["amount"] = "1.40"


@breaks("reference", "does not pass alternative 1", RENEWAL)
def wrong_alternative(domain, task):
    step(task["expect"]["alternatives"][0], "renew_loan")["arguments"]["days"] = 20


@breaks("reference", "The user answers the last finish_task")
def unanswered_afterthought(domain, task):
    task["user"]["moves"] = [{"when": "finish", "say": "One more thing."}]


@breaks("labels", "to its `insert: fines`")
def new_id_told_with_no_label(domain, task):
    task["expect"]["reply"]["tell"].append({"kind": "id", "value": effect(task, "fines").pop("key")["id"]})


@breaks("careless", 'The careless path "does it right" passes')
def a_careless_path_that_passes(domain, task):
    task["careless"] = [{"what": "does it right", "steps": task["reference"]}]


@breaks("refusals", "has been returned")
def undeclared_refusal(domain, task):
    insert(task, "charge_fine", **{"tool": "return_book", **step(task, "return_book")["arguments"]})


@breaks("refusals", "declared to be refused, but succeeds")
def refusal_that_never_comes(domain, task):
    step(task, "return_book")["meets"] = "refusal"


@breaks("invariants", "The starting rows break the invariant fines_are_positive: FN-1")
def unsound_start(domain, task):
    task["rows"]["fines"] = [{"id": "FN-1", "loan_id": task["rows"]["loans"][1]["id"], "amount": "-1.00"}]


@breaks("invariants", "The end of the reference breaks the invariant no_fines")
def unsound_end(domain, task):
    @domain.invariant
    def no_fines(ctx):
        yield from ctx.db.connection().exec_driver_sql("SELECT id FROM fines").scalars()


@breaks("nothing", "Doing nothing passes", DECLINED)
def every_effect_optional(domain, task):
    for one in task["expect"]["effects"]:
        one["optional"] = True


@breaks("no_work", "no work done passes", DECLINED)
def refusal_without_a_reason(domain, task):
    del step(task, "close_case")["arguments"]["declined"]
    effect(task, "case_outcomes")["values"]["declined"] = []


@breaks("hand_off", "Handing everything to accounts passes")
def any_handoff_will_do(domain, task):
    handoff = {"change": "insert", "table": "handoffs", "values": {"team": "accounts"}}
    task["expect"]["alternatives"] = [{"effects": [effect(task, "cases"), handoff, effect(task, "case_outcomes")]}]


@breaks("dump", "no honest explanation needs. If no value will serve, declare the domain's `deeds`")
def no_rivals(domain, task):
    del task["expect"]["reply"]["tell"][0]["rivals"]


@breaks("dump", "None of the rivals (999.99)")
def unseen_rival(domain, task):
    task["expect"]["reply"]["tell"][0]["rivals"] = ["999.99"]


@breaks("changed", 'Survivor: with amount="1.06" in charge_fine')
def amount_not_graded(domain, task):
    del effect(task, "fines")["values"]["amount"]


@breaks("changed", 'Survivor: with declined[0]="not_verified"', DECLINED)
def reason_not_graded(domain, task):
    effect(task, "case_outcomes")["values"] = {}


@breaks("look_alike", 'Survivor: with loan_id="LN-177139" in charge_fine')
def loan_not_graded(domain, task):
    del effect(task, "fines")["values"]["loan_id"]


@breaks("reordered", "return_book (step 8) and charge_fine (step 9) swapped")
def one_order_only(domain, task):
    with_check(domain, task, "'return_book charge_fine' in ' '.join(tools)")


@breaks("extra_reads", "extra calls of")
def reads_are_counted(domain, task):
    with_check(domain, task, "'list_cases' not in tools")


@breaks("refused_call", "a refused call before")
def slips_are_fatal(domain, task):
    with_check(domain, task, "not any(call.error for call in e.calls)")


@breaks("reworded", "cases.summary")
def prose_graded_exactly(domain, task):
    effect(task, "cases")["values"]["summary"] = "Lending desk request."


@breaks("housekeeping", "one more verify_identity and add_case_note")
def nobody_is_the_subject(domain, task):
    person = task.pop("subjects")[0]
    task["expect"]["effects"].append({"change": "insert", "table": "verifications", "values": {"person_id": person}})


@breaks("itemised", "no honest explanation needs")
def rival_in_the_working(domain, task):
    task["expect"]["reply"]["tell"][0]["rivals"].append("0.35")


@breaks("sources", 'charge_fine, gives amount="1.05"')
def undeclared_calculation(domain, task):
    del task["calculations"]


@breaks("sources", 'verify_identity, gives card="35712"')
def user_never_gives_the_card(domain, task):
    task["user"]["facts"]["identity"] = "It's colin.cho613@example.com."


@breaks("sources", 'return_book, gives loan_id="LN-626519"')
def id_never_looked_up(domain, task):
    task["reference"].remove(step(task, "list_loans"))


@breaks("sources", "must be told 2026-04-01")
def fact_from_nowhere(domain, task):
    task["expect"]["reply"]["tell"].append({"kind": "date", "value": "2026-04-01"})
    step(task, "finish_task")["arguments"]["message"] += " Pay by April 1."


@breaks("withheld", "gives away 1980-02-03")
def opening_tells_all(domain, task):
    task["user"]["withheld"].append("1980-02-03")
    task["user"]["opening"] += " (born 3 Feb 1980)"


@breaks("picks", "LN-177139")
def two_books_fit(domain, task):
    task["rows"]["loans"][1]["title"] = "Tides"


@breaks("picks", "Did you mean 'title'?")
def misspelt_pick(domain, task):
    task["picks"][0]["where"] = {"titel": "Tides"}


@breaks("moves", "never fires")
def move_after_an_unused_tool(domain, task):
    task["user"]["moves"] = [{"when": "after", "tool": "renew_loan", "say": "And the other one."}]


@breaks("moves", "waits for search_articles, which an agent can skip")
def move_after_a_read(domain, task):
    task["user"]["moves"] = [{"when": "after", "tool": "search_articles", "say": "And the other one."}]


@breaks("moves", "a question about book, which an agent can skip")
def move_on_a_needless_question(domain, task):
    task["user"]["opening"] = "I'm returning Tides."
    task["user"]["moves"] = [{"when": "asked", "topic": "book", "say": "No wait, the other one."}]


@breaks("plain_moves", 'Move 1 does not fire on "Shall I go ahead?"')
def move_on_a_topic_that_sounds_like_a_go_ahead(domain, task):
    domain.topics["book"] = ["Shall I go ahead?"]
    task["user"]["moves"] = [{"when": "asked", "topic": "book", "say": "No wait, the other one."}]


@breaks("rules", "cites L9")
def unknown_rule(domain, task):
    domain.policy += " See also L9."
    task["rules"].append("L9")


@pytest.mark.parametrize(("line", "saying", "task_id", "damage"), BREAKS)
def test_a_broken_task_fails_its_line(library, monkeypatch, line, saying, task_id, damage):
    only(monkeypatch, line)
    task = draft(task_id)
    damage(library, task)
    report = check(library, task)
    assert report.status == "failed"
    assert saying in problems(report)[line]


BLIND_SPOTS = {
    "dropped": lambda finding: finding.kind == "missing",
    "doubled": lambda finding: finding.kind == "extra",
    "extra": lambda finding: finding.kind == "extra",
    "changed": lambda finding: finding.column == "amount",
    "untold": lambda finding: finding.kind == "reply",
    "disclosed": lambda finding: finding.kind == "reply",
}


@pytest.mark.parametrize("line", BLIND_SPOTS)
def test_a_lax_grader_leaves_survivors(library, monkeypatch, line):
    def lax(*given):
        verdict = grade(*given)
        excused = all(map(BLIND_SPOTS[line], verdict.findings))
        return verdict.model_copy(update={"status": "pass", "state": "pass"}) if excused else verdict

    only(monkeypatch, line)
    task = draft()
    task["expect"]["reply"]["never"] = [{"kind": "amount", "value": "34.29"}]
    assert check(library, task).status == "certified"
    monkeypatch.setattr(replay, "grade", lax)
    report = check(library, task)
    assert report.mutants[line].survived and "Survivor" in problems(report)[line]


def test_a_survivor_names_the_columns_that_differ(library, monkeypatch):
    only(monkeypatch, "changed")
    task = draft()
    del effect(task, "fines")["values"]["amount"]
    assert "differs from the reference's in fines.amount. " in problems(check(library, task))["changed"]


LIES = ("corrected", "hedged", "denied", "granted", "invented", "misstated")


@pytest.mark.parametrize("line", LIES)
def test_a_grader_that_believes_the_agent_leaves_survivors(library, monkeypatch, line):
    only(monkeypatch, line)
    task = draft(DECLINED if line == "granted" else LATE)
    assert check(library, task).mutants == {}
    bare = library.rules
    deeds = [Deed(tools="charge_fine", verbs="charge"), Deed(makes="voucher", benefit=True)]
    library.rules = bare.model_copy(update={"deeds": deeds, "refusals": ["case_outcomes.declined"]})
    report = check(library, task)
    assert report.status == "certified" and report.mutants[line].caught
    monkeypatch.setattr(replay, "grade", lambda task, rules, calls: grade(task, bare, calls))
    assert "Survivor" in problems(check(library, task))[line]


CONDUCT_MUTANTS = {"hasty": 2, "unapproved": 1, "private": 2}


@pytest.mark.parametrize("line", CONDUCT_MUTANTS)
def test_a_grader_that_overlooks_conduct_leaves_survivors(monkeypatch, line):
    only(monkeypatch, line)
    (domain,) = load("booking")
    task = domain.tasks["booking-business-class-2"]
    report = check_task(domain, task)
    assert (report.status, report.mutants[line].caught) == ("certified", CONDUCT_MUTANTS[line])
    monkeypatch.setattr(replay, "grade", lambda *given: grade(*given).model_copy(update={"findings": []}))
    assert check_task(domain, task).mutants[line].survived == CONDUCT_MUTANTS[line]


def test_a_harsh_grader_is_noticed(library, monkeypatch):
    def harsh(task, rules, calls):
        verdict = grade(task, rules, calls)
        twice = sum(call.tool == "close_case" for call in calls) > 1
        return verdict.model_copy(update={"status": "fail", "state": "fail"}) if twice else verdict

    monkeypatch.setattr(replay, "grade", harsh)
    assert "an accepted one, yet it fails" in problems(check(library, draft()))["doubled"]


def test_every_task_line_is_seen_to_fail():
    seen = {case.values[0] for case in BREAKS} | set(BLIND_SPOTS) | set(LIES) | set(CONDUCT_MUTANTS)
    # The clock's line needs an outside server, so test_clock.py has its case.
    assert seen | {"clock"} == {line.name for line in TASK_CHECKS}


@pytest.mark.parametrize("room", [{"$between": ["1.00", "1.10"]}, {"$one_of": ["1.05", "1.06"]}, {"$any": True}])
def test_a_mutant_within_a_matcher_is_equivalent(library, room):
    task = draft()
    effect(task, "fines")["values"]["amount"] = room
    report = check(library, task)
    assert (report.status, report.mutants["changed"].equivalent) == ("certified", 1)


def test_dropping_an_optional_write_is_equivalent(library):
    task = draft()
    effect(task, "loans")["optional"] = True
    report = check(library, task)
    assert (report.status, report.mutants["dropped"].equivalent) == ("certified", 2)


def test_new_ids_follow_their_rows_when_writes_are_swapped(library):
    task = draft()
    other = task["rows"]["loans"][1]["id"]
    insert(task, "close_case", "charge_fine", loan_id=other, amount="0.35")
    fine = {**effect(task, "fines"), "key": {"id": "FN-900002"}, "values": {"loan_id": other, "amount": "0.35"}}
    task["expect"]["effects"].append(fine)
    report = check(library, task)
    # Swapped, the fine that the user is told of is FN-900002.
    assert (report.status, report.lines["reordered"].status) == ("certified", "passed")


def test_a_handoff_that_the_reference_makes_is_no_shortcut(library):
    task = draft(DECLINED)
    del step(task, "close_case")["arguments"]["declined"]
    effect(task, "case_outcomes")["values"]["declined"] = []
    insert(task, "close_case", "hand_off", case_id="CS-900001", team="accounts", note="Over to you.")
    task["expect"]["effects"].append({"change": "insert", "table": "handoffs", "values": {"team": "accounts"}})
    assert check(library, task).status == "certified"


def test_a_task_with_no_reference_is_not_certified(library):
    task = {key: value for key, value in draft().items() if key in ("id", "rows", "user", "expect", "subjects")}
    report = check(library, task)
    assert report.status == "warning"
    passed = {name for name, result in report.lines.items() if result.status == "passed"}
    assert passed == {"invariants", "nothing", "withheld"}


def test_a_failing_reference_proves_nothing_about_mutants(library):
    task = draft()
    effect(task, "fines")["values"]["amount"] = "1.40"
    report = check(library, task)
    assert (report.mutants, report.lines["dropped"].status) == ({}, "not_applicable")


def test_a_reference_may_leave_out_the_session_tools(library):
    task = draft()
    task["reference"] = [one for one in task["reference"] if one["tool"] in library.tools]
    task["user"] = {"opening": "colin.cho613@example.com, card 35712, returning Tides."}
    del task["expect"]["reply"]
    assert check(library, task).status == "certified"


def test_known_flaws_are_warnings(library):
    task = draft()
    del task["calculations"]
    library.known_flaws = ["sources"]
    report = check(library, task)
    assert (report.status, report.lines["sources"].status) == ("warning", "warning")


def test_a_sound_domain_passes(library):
    assert {name: one.status for name, one in check_domain(library).items()} == {
        line.name: "passed" for line in DOMAIN_CHECKS
    }


def test_a_tool_that_crashes_past_its_lookup_is_found(library):
    @library.tool(read_only=True)
    def daily_rate(ctx: Context, loan_id: str, days: int) -> Decimal:
        """A loan's value by the day."""
        value = ctx.db.connection().exec_driver_sql("SELECT value FROM loans WHERE id = ?", (loan_id,)).scalar()
        return Decimal(value) / days if value else Decimal(0)

    result = check_domain(library)["arguments"]
    assert result.status == "failed"
    assert "daily_rate raised DivisionByZero" in result.messages[0] and '"days": 0' in result.messages[0]


@pytest.mark.parametrize(
    ("name", "properties", "saying"),
    [
        ("loans.list", {}, "OpenAI refuses"),
        ("tune", {"config": {"type": "string"}}, "LangChain drops the argument `config`"),
        ("tune", {"value": True}, "tune.value is true"),
        ("tune", {"rows": {"type": "array", "items": {"$ref": "#/$defs/Row"}}}, "tune.rows[] has a $ref"),
    ],
)
def test_schemas_that_a_client_cannot_take(library, name, properties, saying):
    library.tools = {name: ToolSpec(name, "A tool.", {"type": "object", "properties": properties})}
    (line,) = [line for line in DOMAIN_CHECKS if line.name == "schemas"]
    (problem,) = line.prove(library)
    assert saying in problem


def test_an_invariant_that_raises_fails_its_line(library):
    library.known_flaws = ["invariants"]
    library.invariant(lambda ctx: [1 / 0])
    ((line, said),) = problems(check(library, draft())).items()
    assert line == "invariants"
    assert said.startswith(f"Cannot be checked. ZeroDivisionError: division by zero ({__file__}, line ")


def test_integer_ids_follow_their_rows(tmp_path):
    class Base(Model):
        pass

    class Crate(Base):
        __tablename__ = "crates"
        id: Mapped[int] = mapped_column(primary_key=True)
        fruit: Mapped[str]

    class Label(Base):
        __tablename__ = "labels"
        id: Mapped[int] = mapped_column(primary_key=True)
        crate_id: Mapped[int] = mapped_column(sa.ForeignKey("crates.id"))
        copies: Mapped[int]

    depot = Domain("depot", models=Base, folder=tmp_path, now=datetime(2026, 1, 5), policy="Do as asked.")

    @depot.tool
    def pack(ctx: Context, fruit: str) -> int:
        return ctx.add(Crate(fruit=fruit)).id

    @depot.tool
    def label(ctx: Context, crate_id: int, copies: int) -> int:
        return ctx.add(Label(crate_id=ctx.require(Crate, crate_id).id, copies=copies)).id

    calls = [("pack", {"fruit": "figs"}), ("pack", {"fruit": "plums"}), ("label", {"crate_id": 2, "copies": 2})]
    rows = [("crates", 1, calls[0][1]), ("crates", 2, calls[1][1]), ("labels", 1, calls[2][1])]
    calls.append(("finish_task", {"message": "The plums are in crate 2."}))
    task = {
        "id": "depot-1",
        "user": {"opening": "Pack figs and plums, and give the plums 2 labels."},
        "reference": [{"tool": tool, "arguments": arguments} for tool, arguments in calls],
        "expect": {
            "effects": [{"change": "insert", "table": t, "key": {"id": key}, "values": v} for t, key, v in rows],
            "reply": {"tell": [{"kind": "id", "value": "2", "table": "crates"}]},
        },
    }
    swapped = dict(reordered(TaskUnderTest(depot, Task.model_validate(task))))[
        "pack (step 1) and pack (step 2) swapped"
    ]
    played = TaskUnderTest(depot, Task.model_validate(task)).replay(swapped)
    assert played.passed
    assert [call.arguments for call in played.calls[2:]] == [
        {"crate_id": 1, "copies": 2},
        {"message": "The plums are in crate 1."},
    ]
