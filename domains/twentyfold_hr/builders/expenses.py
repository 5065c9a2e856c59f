"""Trips, expense lines, receipts and card charges."""

from datetime import date
from decimal import Decimal

from twentyfold import World
from twentyfold_hr.builders.people import document
from twentyfold_hr.models import (
    CardCharge,
    Category,
    Document,
    DocumentKind,
    Employee,
    Expense,
    ExpenseStatus,
    Project,
    TravelRate,
    Trip,
    TripStatus,
)
from twentyfold_hr.rules import ZERO, days


def trip(
    w: World,
    employee: Employee,
    project: Project,
    place: str,
    departs_on: date,
    returns_on: date,
    notes: str = "No meals provided.",
) -> Trip:
    """`place` is "City, ST". The trip is planned or completed as its dates say."""
    city, state = place.split(", ")
    return w.add(
        Trip(
            employee_id=employee.id,
            project_id=project.id,
            city=city,
            state=state,
            departs_on=departs_on,
            returns_on=returns_on,
            status=TripStatus.COMPLETED if returns_on < w.today else TripStatus.PLANNED,
            notes=notes,
        )
    )


def travel_rate(w: World, trip: Trip) -> TravelRate:
    """The meals and lodging rates of a trip's city."""
    return w.all(TravelRate, TravelRate.city == trip.city, TravelRate.state == trip.state)[0]


def claim(w: World, trip: Trip, category: Category, amount: Decimal, *, paid: bool = False) -> Expense:
    """A line claimed just after the trip, or in advance of a planned one."""
    done = trip.status is TripStatus.COMPLETED
    return w.add(
        Expense(
            employee_id=trip.employee_id,
            trip_id=trip.id,
            category=category,
            amount=amount,
            paid_amount=amount if paid else ZERO,
            status=ExpenseStatus.PAID if paid else ExpenseStatus.SUBMITTED,
            submitted_on=trip.returns_on + days(1) if done else w.today - days(19 if paid else 4),
        )
    )


def receipt(w: World, employee: Employee, dated: date, summary: str) -> Document:
    """A receipt in the employee's file."""
    return document(w, employee, DocumentKind.RECEIPT, dated, summary)


def card_charge(w: World, employee: Employee, day: date, merchant: str, amount: Decimal) -> CardCharge:
    """A charge on the employee's company card."""
    return w.add(CardCharge(employee_id=employee.id, day=day, merchant=merchant, amount=amount))
