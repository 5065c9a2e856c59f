"""What the booking back end conserves and refuses, on forks of frozen tasks."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from support.tool_bench import ForkBench
from twentyfold_booking import domain


class Bench(ForkBench):
    domain = domain

    def error(self, tool, **arguments):
        outcome = self.fork.call(tool, arguments, self.now)
        assert outcome.error
        assert not outcome.changes
        return outcome.result


bench = Bench.fixture()


def test_a_flight_sells_out_and_a_cancellation_frees_a_seat(bench):
    d = bench("business-class-1")
    wanted = d.arguments("book_ticket")
    (offer,) = (f for f in d.call("search_flights", **d.arguments("search_flights")) if f["id"] == wanted["flight_id"])
    tickets = [d.call("book_ticket", **wanted) for _ in range(offer["seats_left"])]
    assert "sold out" in d.error("book_ticket", **wanted)
    d.call("cancel_ticket", ticket_id=tickets[0]["id"])
    assert d.call("book_ticket", **wanted)["price"] == offer["fares"]["business"]


def test_a_room_sells_out_and_a_cancellation_frees_it(bench):
    d = bench("company-stay-1")
    wanted = d.arguments("book_stay")
    stays = [d.call("book_stay", **wanted) for _ in range(12)]
    assert "sold out" in d.error("book_stay", **wanted)
    d.call("cancel_stay", stay_id=stays[0]["id"])
    assert d.call("book_stay", **wanted)["status"] == "confirmed"


def test_a_stay_keeps_its_prices_when_it_moves_by_a_week(bench):
    d = bench("new-dates-2")
    before = d.call("get_stay", **d.arguments("get_stay"))
    moved = {end: str(date.fromisoformat(before[end]) + timedelta(7)) for end in ("check_in", "check_out")}
    assert d.call("change_stay_dates", stay_id=before["id"], **moved) == before | moved


@pytest.mark.parametrize("amount", [0, -5, "0.001", 100_001])
def test_money_moves_only_in_positive_whole_cents(bench, amount):
    d = bench("deadline-abroad-3")
    charge_id = d.arguments("refund_charge")["charge_id"]
    assert "amount" in d.error("refund_charge", charge_id=charge_id, amount=amount)


def test_a_charge_is_refunded_at_most_once_over(bench):
    d = bench("deadline-abroad-3")
    whole = d.arguments("refund_charge")
    d.call("refund_charge", **whole | {"amount": str(Decimal(whole["amount"]) - 1)})
    assert "Only $1.00" in d.error("refund_charge", **whole | {"amount": "1.01"})


def test_giving_back_by_card_and_by_voucher_breaches_an_invariant(bench):
    d = bench("deadline-abroad-3")
    d.call("refund_charge", **d.arguments("refund_charge"))
    assert not d.breaches()
    d.call("issue_voucher", booking_id=d.arguments("cancel_stay")["stay_id"], kind="credit", amount="0.01")
    assert "More was given back" in d.breaches()


def test_an_unpaid_booking_breaches_an_invariant(bench):
    d = bench("find-a-room-2")
    d.call("book_stay", **d.arguments("book_stay"))
    assert "nothing was ever paid" in d.breaches()


def test_an_approver_who_is_away_leaves_the_request_pending(bench):
    d = bench("company-stay-3")
    d.call("book_stay", **d.arguments("book_stay"))
    to_deputy = d.arguments("request_approval")
    usual = d.call("get_traveller", **d.arguments("get_traveller"))["approver_id"]
    assert d.call("request_approval", **to_deputy | {"approver_id": usual})["status"] == "pending"
    assert d.call("request_approval", **to_deputy)["status"] == "approved"


def test_assistance_does_not_follow_a_ticket_to_another_flight(bench):
    d = bench("airport-help-3")
    change = d.arguments("change_ticket")
    assert d.call("get_ticket", ticket_id=change["ticket_id"])["wheelchair_on_this_flight"]
    assert not d.call("change_ticket", **change)["wheelchair_on_this_flight"]
