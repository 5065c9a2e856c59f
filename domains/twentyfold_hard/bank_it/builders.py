"""A scenario's people, with their roles, courses, cases and threads."""

from collections.abc import Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.models import Absence, Employee, EventKind, Grant, GrantStatus, Role, Training
from twentyfold_hard.bank_it.models import Engagement
from twentyfold_hard.bank_it.rules import Holder
from twentyfold_hard.frame import write_threads
from twentyfold_hard.frame.templates import sections
from twentyfold_systems import past_case

_HERE = Path(__file__).parent


class Cast(dict[str, Employee]):
    """People by the keys that the threads and cases use. Nobody who is hired shares a first name with the rest."""

    def __init__(self, s: Story, **from_seed: Employee) -> None:
        super().__init__(from_seed)
        self._s = s

    def hire(
        self, key: str, department: str, manager: Employee, site: str, contract: tuple[str, int] | None = None
    ) -> Employee:
        """Add somebody with the baseline roles. A `contract` is an agency and the days that are left."""
        s, taken = self._s, {one.name.split()[0] for one in self.values()}
        person = s.person()
        while person.first_name in taken or s.first(Employee, Employee.name == person.name):
            person = s.person()
        ends = contract[1] if contract else None
        self[key] = b.hire(s, department, manager=manager, name=person.name, site=site, contract_ends=ends)
        if contract:
            s.add(Engagement(employee_id=self[key].id, agency=contract[0]))
        return self[key]

    def manager(self, key: str, department: str) -> Employee:
        """Add a team manager under the head of a department."""
        self.hire(key, department, b.head_of(self._s, department), "Baltimore").title = b.MANAGER
        return self[key]

    def train(self, courses: Mapping[str, Mapping[str, int]]) -> None:
        """Record each person's courses, as completed so many days ago."""
        for key, completed in courses.items():
            for course, ago in completed.items():
                b.trained(self._s, self[key], course, -ago)

    def move(self, key: str, day: date, manager: Employee, status: str = "confirmed") -> None:
        """Record HR's event for a move to this manager, in the manager's department."""
        department_id, manager_id = manager.department_id, manager.id
        event = b.event(self._s, self[key], EventKind.MOVE, (day - self._s.today).days, status)
        event.new_department_id, event.new_manager_id = department_id, manager_id

    def away(self, key: str, first: date, last: date, delegate: Employee | None = None) -> Absence:
        """Record a vacation, and return its row."""
        today = self._s.today
        return b.away(self._s, self[key], (first - today).days, (last - today).days, delegate=delegate)

    def holder(self, key: str, site: str | None = None, last_day: date | None = None) -> Holder:
        """Somebody as the rules on access see them. `site` and `last_day` are HR's, where the directory lacks them."""
        person = self[key]
        trainings = self._s.all(Training, Training.employee_id == person.id, order_by=Training.completed_on)
        engagement = self._s.get(Engagement, person.id)
        courses = {one.course: one.completed_on for one in trainings}
        return Holder(
            site or person.site, courses, engagement.agency if engagement else None, last_day or person.end_date
        )

    def grants(self, key: str) -> dict[str, Grant]:
        """Somebody's active grants, by the role's name."""
        active = self._s.all(Grant, Grant.employee_id == self[key].id, Grant.status == GrantStatus.ACTIVE)
        return {self._s.require(Role, grant.role_id).name: grant for grant in active}

    def talk(self, file: str, records: Mapping[str, str], **values: Any) -> None:
        """Write the threads in a file, under these people or other `records`, with idle posts among them."""
        ids = {key: one.id for key, one in self.items()}
        names = {key: one.name for key, one in self.items()}
        chatter = self._s.rng.sample((_HERE / "threads" / "chatter.txt").read_text("utf-8").splitlines(), 18)
        path, records = _HERE / "threads" / file, {**ids, **records}
        write_threads(self._s, path, records=records, names=names, chatter=chatter, ids=ids, full=names, **values)

    def file_cases(self, file: str, **values: Any) -> None:
        """Write the closed cases in a file. `=== KEY DATE Summary` begins one, and each line after it is a note."""
        names = {key: one.name for key, one in self.items()}
        for heading, notes in sections(_HERE / "cases" / file, {**names, **values}):
            key, day, summary = heading.split(" ", 2)
            opened = datetime.combine(date.fromisoformat(day), time(14))
            past_case(self._s, self[key].id, opened, summary, notes=notes.splitlines())
