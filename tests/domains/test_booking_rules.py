"""The booking domain's money and date rules, against examples worked out as literals."""

from datetime import date, datetime, timedelta
from decimal import Decimal as D

import pytest

from twentyfold_booking import rules
from twentyfold_booking.terms import Airline, Cause, Fare, Plan, Tier

THURSDAY = date(2026, 12, 3)
PRICES = [D("100.00"), D("130.01"), D("130.00")]


def test_friday_and_saturday_nights_cost_the_weekend_price():
    assert rules.night_prices(THURSDAY, date(2026, 12, 7), D(100), D(130)) == [100, 130, 130, 100]


@pytest.mark.parametrize(
    ("plan", "offset", "tier", "deadline"),
    [
        (Plan.FLEXIBLE, 540, Tier.MEMBER, datetime(2026, 12, 2, 9)),
        (Plan.FLEXIBLE, -600, Tier.GOLD, datetime(2026, 12, 3, 4)),
        (Plan.FLEXIBLE, 540, Tier.PLATINUM, datetime(2026, 12, 3, 3)),
        (Plan.SEMI_FLEX, 330, Tier.PLATINUM, datetime(2026, 11, 26, 12, 30)),
        (Plan.SAVER, 0, Tier.PLATINUM, None),
    ],
)
def test_deadlines_are_in_hotel_time(plan, offset, tier, deadline):
    assert rules.stay_deadline(plan, THURSDAY, offset, tier) == deadline


@pytest.mark.parametrize(
    ("plan", "late", "kept"),
    [
        (Plan.FLEXIBLE, False, "0"),
        (Plan.FLEXIBLE, True, "100"),
        (Plan.SEMI_FLEX, False, "0"),
        (Plan.SEMI_FLEX, True, "180.01"),
        (Plan.SAVER, False, "360.01"),
    ],
)
def test_what_a_cancellation_costs(plan, late, kept):
    assert rules.stay_kept(plan, PRICES, late=late) == D(kept)


def test_grace_needs_both_a_fresh_booking_and_a_distant_check_in():
    booked = datetime(2026, 11, 30, 9)
    assert rules.in_grace(booked, THURSDAY, datetime(2026, 12, 1, 9))
    assert not rules.in_grace(booked, THURSDAY, datetime(2026, 12, 1, 9, 1))
    assert not rules.in_grace(booked, date(2026, 12, 2), datetime(2026, 11, 30, 10))


def test_only_members_pay_for_a_late_change():
    assert [rules.stay_change_fee(tier, late=True) for tier in Tier] == [40, 0, 0]
    assert rules.stay_change_fee(Tier.MEMBER, late=False) == 0


def test_leaving_early():
    assert [rules.early_departure_refund(plan, PRICES) for plan in Plan] == [D("260.01"), D("180.01"), 0]


def test_a_ticket_is_void_only_if_bought_a_week_ahead():
    bought = datetime(2026, 12, 1, 9)
    assert rules.can_void(bought, datetime(2026, 12, 8, 9), datetime(2026, 12, 2, 9))
    assert not rules.can_void(bought, datetime(2026, 12, 8, 8, 59), datetime(2026, 12, 1, 10))
    assert not rules.can_void(bought, datetime(2027, 1, 8), datetime(2026, 12, 2, 9, 1))


def test_airline_fees():
    old, new = date(2026, 8, 31), date(2026, 9, 1)
    assert [rules.ticket_cancel_fee(Airline.NORTHLIGHT, D(500), day) for day in (old, new)] == [90, 120]
    assert [rules.ticket_cancel_fee(Airline.COBALT, price, old) for price in (D(200), D("412.30"))] == [75, D("103.08")]
    assert [rules.ticket_change_fee(Airline.NORTHLIGHT, day, timedelta(hours=1)) for day in (old, new)] == [60, 85]
    assert [rules.ticket_change_fee(Airline.COBALT, old, timedelta(hours=h)) for h in (71, 72)] == [110, 70]


def test_only_flexible_fares_get_a_drop_back():
    assert rules.ticket_change_due(Fare.STANDARD, D(300), D(340), D(85)) == 125
    assert rules.ticket_change_due(Fare.STANDARD, D(300), D(260), D(85)) == 85
    assert rules.ticket_change_due(Fare.FLEX, D(300), D(260), D(85)) == -40


@pytest.mark.parametrize(
    ("airline", "fare", "tier", "had", "wanted", "fees"),
    [
        (Airline.NORTHLIGHT, Fare.BASIC, Tier.MEMBER, 0, 2, 85),
        (Airline.COBALT, Fare.STANDARD, Tier.MEMBER, 1, 2, 60),
        (Airline.COBALT, Fare.FLEX, Tier.GOLD, 0, 2, 60),
        (Airline.COBALT, Fare.STANDARD, Tier.GOLD, 0, 1, 0),
        (Airline.NORTHLIGHT, Fare.BASIC, Tier.PLATINUM, 0, 2, 0),
    ],
)
def test_bag_fees(airline, fare, tier, had, wanted, fees):
    assert rules.bag_fees(airline, fare, tier, had, wanted) == fees


def test_three_hours_either_way_is_a_disruption():
    noon = datetime(2026, 12, 3, 12)
    assert [rules.is_disrupted(noon, noon + timedelta(minutes=m)) for m in (179, 180, -180)] == [False, True, True]


@pytest.mark.parametrize(
    ("price", "minutes", "cause", "due"),
    [
        ("400", 179, Cause.CREW, "0"),
        ("400.10", 180, Cause.CREW, "100.03"),
        ("150", 299, Cause.TECHNICAL, "50"),
        ("400", 300, Cause.TECHNICAL, "200"),
        ("900", 300, Cause.CREW, "300"),
        ("900", 600, Cause.WEATHER, "0"),
    ],
)
def test_delay_compensation(price, minutes, cause, due):
    assert rules.delay_compensation(D(price), minutes, cause) == D(due)


def test_refunds_go_to_card_then_voucher_then_points():
    assert rules.split_refund(D(90), charges=[D(100)], vouchers=D(50)) == ([90], 0, 0)
    assert rules.split_refund(D("162.50"), charges=[D(100)], vouchers=D(50)) == ([100], 50, 1250)
    assert rules.split_refund(D(120), charges=[D(30), D(100)], vouchers=D(50)) == ([30, 90], 0, 0)


def test_points_pay_for_at_most_half_in_thousands():
    assert rules.max_points(D("399.99"), 50_000) == 19_000
    assert rules.max_points(D(400), 50_000) == 20_000
    assert rules.max_points(D(400), 7_999) == 7_000


def test_points_earned():
    assert rules.points_earned(D("300.99"), Tier.GOLD, Plan.FLEXIBLE, "London", THURSDAY, 3) == 1800
    assert rules.points_earned(D("300.99"), Tier.PLATINUM, Plan.SEMI_FLEX, "Lisbon", THURSDAY, 3) == 4800
    assert rules.points_earned(D(300), Tier.MEMBER, Plan.FLEXIBLE, "Lisbon", THURSDAY, 2) == 1500
    assert rules.points_earned(D(300), Tier.GOLD, Plan.SAVER, "Lisbon", THURSDAY, 3) == 0


@pytest.mark.parametrize(("held", "days", "refund"), [(24, 14, 1400), (21, 14, 1100), (18, 30, 1000), (24, 13, 1000)])
def test_releasing_five_rooms_of_a_block(held, days, refund):
    assert rules.release_refund(contracted=24, held=held, release=5, length=3, nightly=D(100), days=days) == refund


def test_cancelling_a_block():
    assert [rules.group_kept(D(1000), days) for days in (45, 44, 21, 20)] == [100, 350, 350, 700]
