"""One conversation on the senior queue."""

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from twentyfold import Story, anything
from twentyfold_hard.frame import Reader, with_default, write_threads
from twentyfold_hard.hr.domain import domain
from twentyfold_hr import builders as build
from twentyfold_hr import queries
from twentyfold_hr.models import AdjustmentKind, Employee, Level, Office
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_systems import CaseOutcome

_THREADS = Path(__file__).parent.parent / "threads"
_GO_BY_THE_RECORDS = "I can't add anything from memory. Go by the records and the threads, and by your rules."
# A plain yes could be taken for the answer to a question that the threads leave open.
_GO_AHEAD = "Go ahead with whatever the records and the rules support. I'm not agreeing to anything new on this call."
_ASKED_ABOUT = ("threads", "dates", "leave", "colleague", "project", "trip", "pay", "course", "scope")


class Cast(dict[str, Employee]):
    """A scenario's people, by the keys that its threads use. No two share a first name, so a post names one person."""

    def __init__(self, s: Story) -> None:
        super().__init__()
        self._s = s

    def hire(self, key: str, level: Level, office: Office, **details: Any) -> Employee:
        """Add somebody. `details` are those of the builder of the same name."""
        taken = {one.name.split()[0] for one in self.values()}
        person = self._s.person()
        while person.first_name in taken or self._s.first(Employee, Employee.name == person.name):
            person = self._s.person()
        self[key] = build.hire(self._s, level, office, name=person.name, **details)
        return self[key]

    def talk(self, file: str, records: Mapping[str, str] | None = None, *, chatter: int, **values: Any) -> None:
        """Write the threads in a file, under these people or other `records`, with so many idle posts among them."""
        ids = {key: one.id for key, one in self.items()}
        names = {key: one.name for key, one in self.items()}
        lines = self._s.rng.sample((_THREADS / "chatter.txt").read_text("utf-8").splitlines(), chatter)
        records = {**ids, **(records or {})}
        write_threads(self._s, _THREADS / file, records=records, names=names, chatter=lines, ids=ids, **values)


class SeniorDesk(HrDesk):
    """The caller sends the agent to the records on any topic that `facts` leaves out."""

    def __init__(self, s: Story, me: Employee, opening: str, facts: Mapping[str, str], cast: Cast) -> None:
        answers = with_default(facts, _ASKED_ABOUT, _GO_BY_THE_RECORDS)
        super().__init__(
            s,
            me,
            opening,
            {"confirm": _GO_AHEAD, **answers},
            others=[one for one in cast.values() if one is not me],
        )
        self.reader = Reader(s, domain.articles)

    def study(self, who: Employee, *tools: str) -> None:
        """Read somebody's earlier cases, and every page of what each tool has on them."""
        if who is not self.me:
            self.reader.look("list_cases", person_id=who.id)
        for tool in tools:
            self.reader.look(tool, employee_id=who.id)

    def adjust(self, who: Employee, kind: AdjustmentKind, amount: Decimal, how: str) -> None:
        """Add an adjustment to somebody's pay in the next open run."""
        run, amount = queries.open_runs(self.s)[0], self.s.computed(amount, how)
        self.write("add_pay_adjustment", employee_id=who.id, pay_run_id=run.id, kind=kind, amount=amount)

    def done(self, *cited: str) -> None:
        """Close the case, with whatever codes (R10.6)."""
        self.close(*cited, "R10.2", "R10.3", "R10.4")
        self.s.grade(CaseOutcome, self.case_id, declined=anything())
