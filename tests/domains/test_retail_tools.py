"""What the retail back end conserves and refuses, on forks of frozen tasks."""

from decimal import Decimal

import pytest

from support.tool_bench import ForkBench
from twentyfold_retail import domain


class Bench(ForkBench):
    domain = domain

    @property
    def customer_id(self):
        return self.task.subjects[0]

    def stock(self, product_id):
        return self.call("get_product", product_id=product_id)["in_stock"]


bench = Bench.fixture()


def test_refunds_in_parts_settle_as_one_and_go_back_on_the_gift_card(bench):
    d = bench("split-tender-1")
    payment_id = d.arguments("issue_refund", 0)["payment_id"]
    d.call("issue_refund", payment_id=payment_id, amount="20.00")
    payment = d.call("issue_refund", payment_id=payment_id, amount=30)
    assert [refund["amount"] for refund in payment["refunds"]] == ["50.00"]
    assert [card["balance"] for card in d.call("get_customer", customer_id=d.customer_id)["gift_cards"]] == ["50.00"]
    assert "Only 0.00" in d.refusal("issue_refund", payment_id=payment_id, amount="0.01")


@pytest.mark.parametrize("amount", ["0", "-5", "10000.01"])
@pytest.mark.parametrize(
    ("task", "tool"),
    [("split-tender-1", "issue_refund"), ("split-tender-3", "issue_store_credit"), ("accident-1", "charge_card")],
)
def test_money_moves_only_in_sane_amounts(bench, task, tool, amount):
    d = bench(task)
    assert "above zero" in d.refusal(tool, **{**d.arguments(tool), "amount": amount})


def test_a_hold_cannot_be_refunded(bench):
    d = bench("charged-twice-2")
    (hold,) = (payment for payment in d.repeat("list_payments")["payments"] if payment["status"] == "hold")
    assert "is a hold" in d.refusal("issue_refund", payment_id=hold["id"], amount=hold["amount"])


def test_swapping_back_restores_the_line_and_the_stock(bench):
    d = bench("swap-and-cancel-1")
    swap = d.arguments("swap_item")
    (line,) = (line for line in d.repeat("get_order")["lines"] if line["id"] == swap["line_id"])
    old, new = d.stock(line["product_id"]), d.stock(swap["product_id"])
    assert Decimal(d.repeat("swap_item")["paid"]) > Decimal(line["paid"])
    assert (d.stock(line["product_id"]), d.stock(swap["product_id"])) == (old + 1, new - 1)
    assert d.call("swap_item", line_id=line["id"], product_id=line["product_id"]) == line
    assert (d.stock(line["product_id"]), d.stock(swap["product_id"])) == (old, new)


def test_a_cancellation_that_names_a_line_twice_releases_no_stock(bench):
    d = bench("cancel-order-2")
    assert "is cancelled" in d.refusal("cancel_items", line_ids=d.arguments("cancel_items")["line_ids"] * 2)


def test_an_exchange_for_a_sold_out_variant_leaves_no_return(bench):
    d = bench("exchange-variant-3")
    (sand,) = (other for other in d.repeat("get_product")["other_variants"] if other["variant"] == "sand")
    assert "out of stock" in d.refusal(
        "create_exchange", **{**d.arguments("create_exchange"), "product_id": sand["id"]}
    )
    assert d.call("list_returns", customer_id=d.customer_id) == []


def test_points_taken_and_given_back_leave_no_trace(bench):
    d = bench("return-window-1")
    before, taken = d.repeat("get_loyalty"), d.arguments("adjust_points")
    assert "balance is only" in d.refusal("adjust_points", **{**taken, "points": -before["points_balance"] - 1})
    d.repeat("adjust_points")
    d.call("adjust_points", **{**taken, "points": -taken["points"]})
    assert d.repeat("get_loyalty") == before


def test_redeemed_points_show_as_store_credit(bench):
    d = bench("missing-points-3")
    before = Decimal(d.call("get_customer", customer_id=d.customer_id)["store_credit"])
    assert "blocks of 500" in d.refusal("redeem_points", customer_id=d.customer_id, points=750)
    assert d.call("redeem_points", customer_id=d.customer_id, points=1000)["points_balance"] == 400
    assert Decimal(d.call("get_customer", customer_id=d.customer_id)["store_credit"]) == before + 20


def test_moving_a_visit_frees_its_slot_and_takes_the_new_one(bench):
    d = bench("installation-2")
    old, move = d.repeat("get_visit")["slot"], d.arguments("reschedule_visit")

    def free():
        return {slot["id"] for slot in d.call("list_open_slots", state=old["state"], crew=old["crew"])}

    assert old["id"] not in free()
    d.repeat("reschedule_visit")
    assert old["id"] in free()
    assert "not open" in d.refusal("reschedule_visit", **move)


def test_a_namesake_is_found_but_cannot_be_verified(bench):
    d = bench("split-tender-1")
    (other,) = d.task.look_alikes[d.customer_id]
    assert {d.customer_id, other} <= {match["id"] for match in d.repeat("find_customers")}
    assert "do not match" in d.refusal("verify_identity", **{**d.arguments("verify_identity"), "customer_id": other})


def test_tools_leave_the_policy_to_the_agent_and_the_invariants_notice(bench):
    d = bench("cancel-order-1")
    assert list(d.fork.breaches(domain.now)) == []
    d.repeat("cancel_items")
    breaches = " ".join(d.fork.breaches(domain.now))
    assert "still covers a cancelled item" in breaches
    assert "still booked for a cancelled item" in breaches
