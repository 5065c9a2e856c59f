"""Course sessions and enrollments."""

from datetime import date
from decimal import Decimal

from twentyfold import World
from twentyfold_hr.models import (
    Course,
    CourseSession,
    Employee,
    Enrollment,
    EnrollmentStatus,
)
from twentyfold_hr.rules import days


def course(w: World, title: str) -> Course:
    """The course with this title."""
    return w.all(Course, Course.title == title)[0]


def session(w: World, title: str, starts_on: date) -> CourseSession:
    """An in-house course takes one day, and any other two."""
    taught = course(w, title)
    ends_on = starts_on + days(1 if taught.fee else 0)
    return w.add(CourseSession(course_id=taught.id, starts_on=starts_on, ends_on=ends_on, seats=w.rng.randint(12, 18)))


def upcoming(w: World, title: str) -> list[CourseSession]:
    """A course's future sessions, earliest first."""
    ahead = (CourseSession.course_id == course(w, title).id, CourseSession.starts_on > w.today)
    return w.all(CourseSession, *ahead, order_by=CourseSession.starts_on)


def enrollment(w: World, employee: Employee, session: CourseSession, *, kept: Decimal | None = None) -> Enrollment:
    """A seat charged in full, booked or completed as its dates say. With `kept`, one that was given up."""
    status = EnrollmentStatus.COMPLETED if session.ends_on < w.today else EnrollmentStatus.ENROLLED
    return w.add(
        Enrollment(
            employee_id=employee.id,
            session_id=session.id,
            status=status if kept is None else EnrollmentStatus.WITHDRAWN,
            budget_charge=w.require(Course, session.course_id).fee if kept is None else kept,
        )
    )
