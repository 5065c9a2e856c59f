"""What the insurance back end conserves and refuses, on forks of frozen tasks."""

from decimal import Decimal

import pytest

from support.tool_bench import ForkBench
from twentyfold_insurance import domain


class Bench(ForkBench):
    domain = domain

    @property
    def policy_id(self):
        return self.arguments("get_policy")["policy_id"]


bench = Bench.fixture()


def test_a_vehicle_costs_what_was_quoted_and_removing_it_restores_the_premium(bench):
    d = bench("new-vehicle-1")
    wanted = dict(d.arguments("add_vehicle"))
    day = wanted.pop("effective_date")
    quote = d.call("quote_vehicle", **wanted)
    added = d.call("add_vehicle", effective_date=day, **wanted)
    assert added["new_term_premium"] == quote["new_term_premium"] != quote["old_term_premium"]
    assert "already on" in d.refusal("add_vehicle", effective_date=day, **wanted)
    removed = d.call("remove_vehicle", vehicle_id=added["id"], effective_date=day)
    assert removed["new_term_premium"] == quote["old_term_premium"]


def test_a_swap_with_a_new_limit_costs_what_was_quoted(bench):
    d = bench("trade-in-3")
    wanted, removal = dict(d.arguments("add_vehicle")), d.arguments("remove_vehicle")
    day = wanted.pop("effective_date")
    quote = d.call("quote_vehicle", **wanted, replaces_vehicle_id=removal["vehicle_id"], liability="250/500")
    d.call("add_vehicle", effective_date=day, **wanted)
    d.call("remove_vehicle", **removal)
    limits = d.call(
        "set_limits", policy_id=d.policy_id, liability="250/500", uninsured_motorist=True, effective_date=day
    )
    assert limits["new_term_premium"] == quote["new_term_premium"]
    assert "is not on policy" in d.refusal("quote_vehicle", **wanted, replaces_vehicle_id=removal["vehicle_id"])


def test_limits_a_move_and_a_removal_cost_what_was_quoted(bench):
    d = bench("busy-month-1")
    removal, move = d.arguments("remove_vehicle"), d.arguments("change_address")
    limits = {**d.arguments("set_limits"), "uninsured_motorist": False}
    quote = d.call(
        "quote_policy",
        policy_id=d.policy_id,
        liability=limits["liability"],
        uninsured_motorist=False,
        zip_code=move["zip_code"],
        without_vehicle_id=removal["vehicle_id"],
    )
    d.call("remove_vehicle", **removal)
    d.call("set_limits", **limits)
    assert d.call("change_address", **move)["new_term_premium"] == quote["new_term_premium"]


def test_a_driver_costs_what_was_quoted_to_add_and_to_take_off(bench):
    d = bench("teen-driver-1")
    new, discount = d.arguments("add_driver"), d.arguments("apply_discount")

    def quote(driver, **terms):
        return d.call("quote_driver", policy_id=d.policy_id, driver_id_or_licence_number=driver, **terms)

    before = quote(new["licence_number"], tier=new["tier"], discounts=["good_student"])
    driver = d.call("add_driver", **new)["id"]
    assert d.call("apply_discount", **discount)["new_term_premium"] == before["new_term_premium"]
    assert quote(driver, discounts=[])["new_term_premium"] == before["old_term_premium"]


def test_every_caller_who_can_be_verified_must_be():
    exempt = [
        task.id
        for task in domain.tasks.values()
        if not any(effect.table == "verifications" and not effect.optional for effect in task.expect.effects)
    ]
    assert exempt == ["insurance-proof-of-limits-3"]


def test_cancelling_and_reinstating_restores_the_account(bench):
    d = bench("paying-off-2")
    before = d.call("get_account", policy_id=d.policy_id)
    today = domain.now.date().isoformat()
    d.call("cancel_policy", policy_id=d.policy_id, effective_date=today)
    assert {row["status"] for row in d.call("get_account", policy_id=d.policy_id)["instalments"]} == {"paid", "void"}
    assert "cancelled" in d.refusal("set_limits", **d.arguments("set_limits"))
    d.call("reinstate_policy", policy_id=d.policy_id, cover_resumes_on=today)
    assert d.call("get_account", policy_id=d.policy_id) == before


def test_a_payment_lowers_the_balance_by_its_amount_and_settles_nothing_twice(bench):
    d = bench("overdue-bill-2")
    payment = d.arguments("take_payment")
    before = Decimal(d.call("get_account", policy_id=d.policy_id)["balance"])
    assert "does not cover" in d.refusal("take_payment", **{**payment, "amount": "1.00"})
    assert "balance is only" in d.refusal("take_payment", **{**payment, "amount": "99999.00"})
    d.call("take_payment", **payment)
    assert Decimal(d.call("get_account", policy_id=d.policy_id)["balance"]) == before - Decimal(payment["amount"])
    assert "not open" in d.refusal("take_payment", **payment)
    assert "only an open fee" in d.refusal("waive_fee", fee_id=payment["fee_ids"][0])


@pytest.mark.parametrize(
    ("amount", "says"), [("99999.00", "has been paid"), ("0", "more than zero"), ("-5", "more than zero")]
)
def test_a_refund_is_positive_and_within_what_was_paid(bench, amount, says):
    d = bench("sold-vehicle-1")
    assert says in d.refusal("issue_refund", policy_id=d.policy_id, amount=amount)


def test_rebooking_a_repair_frees_the_first_slot(bench):
    d = bench("rental-extension-1")
    claim = d.arguments("book_rental")["claim_id"]

    def free():
        return {slot["id"] for shop in d.call("list_repair_slots", state="OH", trade="body") for slot in shop["slots"]}

    before = free()
    first, second = sorted(before)[:2]
    d.call("book_repair", claim_id=claim, slot_id=first)
    assert "not free" in d.refusal("book_repair", claim_id=claim, slot_id=first)
    d.call("book_repair", claim_id=claim, slot_id=second)
    assert free() == before - {second}


def test_tools_leave_the_policy_to_the_agent_and_the_invariants_notice(bench):
    d = bench("raise-deductibles-1")
    assert d.breaches() == ""
    d.call("set_coverage", **{**d.arguments("set_coverage"), "collision": "2000"})
    assert "less coverage than its lender requires" in d.breaches()
    d.call("post_premium", **d.arguments("post_premium"))
    assert "is paid in full, but" in d.breaches()


def test_a_loss_filed_twice_breaks_an_invariant(bench):
    d = bench("deer-1")
    for _ in range(2):
        d.call("file_claim", **d.arguments("file_claim"))
    assert "more than one claim" in d.breaches()
