"""The rules and tools that retail-hard adds, against values that were worked out from its documents."""

from datetime import date
from decimal import Decimal

import pytest

from twentyfold_hard.retail import domain
from twentyfold_hard.retail.rules import returns, sourcing
from twentyfold_proxy.live_session import LiveSession


@pytest.mark.parametrize(
    ("word", "ordered", "returned", "city", "fee"),
    [
        ("tablet", date(2026, 1, 26), date(2026, 2, 15), "Urbana", 32),
        ("tablet", date(2026, 1, 26), date(2026, 2, 16), "Urbana", 20),
        ("soundbar", date(2026, 3, 31), date(2026, 4, 20), "Urbana", 40),
        ("soundbar", date(2026, 4, 1), date(2026, 4, 20), "Urbana", 60),
        ("mixer", date(2026, 6, 1), date(2026, 6, 11), "Tacoma", 0),
        ("mixer", date(2026, 6, 1), date(2026, 6, 30), "Tacoma", 40),
        ("mixer", date(2026, 6, 1), date(2026, 7, 1), "Tacoma", 50),
    ],
)
def test_a_restocking_fee_goes_by_supplier_day_and_state(word, ordered, returned, city, fee):
    sale = returns.Sale(word, Decimal(400), ordered, ordered, city, plus=False)
    assert returns.restocking_fee(sale, returned, ()) == fee


@pytest.mark.parametrize(
    ("site", "day"), [("Reno warehouse", 12), ("Ogden warehouse", 15), ("Evanston store", 13), ("Raleigh store", 19)]
)
def test_a_lot_waits_for_its_sites_dispatch(site, day):
    assert sourcing.arrival(site, "vase", date(2026, 10, 6), ()) == date(2026, 10, day)


def test_a_line_takes_one_lot_of_its_own_family():
    task = domain.tasks["retail-hard-flooded-order-1"]
    first, second, *_ = (step.arguments for step in task.reference if step.tool == "allocate_lot")
    with LiveSession(domain, task) as play:
        assert "no variant of" in play.call("allocate_lot", {**first, "lot_id": second["lot_id"]}).result
        assert play.call("allocate_lot", first).result["lot_id"] == first["lot_id"]
        assert "already allocated" in play.call("allocate_lot", first).result
