"""Overtime under the plainest rule, after so many corrections that the work is to lose none of them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from random import Random

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.hr import rules
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.playbook.desk import Cast, SeniorDesk
from twentyfold_hard.hr.rules import Week, on
from twentyfold_hr import builders as build
from twentyfold_hr import queries
from twentyfold_hr.models import AdjustmentKind, Level, Office
from twentyfold_hr.rules import days, hourly_rate

_TEAM = ("ana", "ben", "cy", "dee", "eli", "fay", "gus", "hal", "ida", "jo")
_WEEKS = {monday: [monday + days(n) for n in range(5)] for monday in (on(3, 15), on(3, 22), on(3, 29), on(4, 5))}
_DAYS = [day for week in _WEEKS.values() for day in week]
_LANDMARKS = {
    on(3, 18): "the dress rehearsal",
    on(3, 23): "the outage",
    on(3, 30): "the data freeze",
    on(4, 7): "go-live",
}
_SUBJECTS = ("Timesheets", "Badge log check", "Team weekly")
_POSTING_DAYS, _POSTS_A_DAY = (12, 13, 14, 15, 16, 19), 25
_HOURS = range(8, 15)
"""No day is short, so every hour that is added or taken away changes the overtime."""


@dataclass(frozen=True)
class Change:
    """One person's hours for a day, before and after."""

    who: str
    day: date
    old: int
    new: int


class Review:
    """A week of posts about hours. Each day is corrected once at most, though that may be taken back."""

    def __init__(self, rng: Random, names: dict[str, str]) -> None:
        self._rng, self._names = rng, names
        self.logged = {(who, day): rng.randint(8, 12) for who in _TEAM for day in _DAYS}
        self.hours = dict(self.logged)
        self.threads: dict[str, list[str]] = defaultdict(list)
        self.taken_back: list[tuple[Change, str]] = []
        """Each change that was undone, with the words that undid it."""
        self._untouched = dict.fromkeys(self.logged)
        self._asked: dict[str, Change] = {}
        self._latest: dict[str, Change] = {}
        self._posts = 0

    def run(self, undoes_the_last: bool) -> None:
        """Write all the posts. The last of them either stands by a change or takes it back."""
        while self._posts < len(_POSTING_DAYS) * _POSTS_A_DAY - 1:
            who = self._rng.choice(_TEAM)
            if who in self._asked:
                self._answer(self._asked.pop(who))
            elif who in self._latest and self._rng.random() < 0.25:
                self._think_again(self._latest.pop(who))
            else:
                self._rng.choice([self._ask, self._ask, self._set, self._match])(who)
        change = next(one for one in self._latest.values() if one.who not in self._asked)
        verdict = "was wrong, so please undo it" if undoes_the_last else "was right, so please keep it"
        words = f"Slept on it. The most recent change that I made or agreed to for {self._names[change.who]} {verdict}."
        self._post("boss", words)
        if undoes_the_last:
            self._undo(change, words)

    def _post(self, author: str, words: str) -> None:
        day, slot = divmod(self._posts, _POSTS_A_DAY)
        at = datetime.combine(on(4, _POSTING_DAYS[day]), time(9)) + timedelta(
            minutes=20 * slot + self._rng.randrange(15)
        )
        self.threads[self._rng.choice(_SUBJECTS)].append(f"{at:%Y-%m-%d %H:%M} {author}: {words}")
        self._posts += 1

    def _spoken(self, day: date) -> str:
        ways = [f"{day:%B} {day.day}", f"the {day:%A} of week {_DAYS.index(day) // 5 + 1} of the four"]
        for gap, relation in ((0, "of"), (1, "before"), (-1, "after")):
            if day + days(gap) in _LANDMARKS:
                ways += [f"the day {relation} {_LANDMARKS[day + days(gap)]}"] * 3
        return self._rng.choice(ways)

    def _draw(self, who: str) -> Change:
        day = self._rng.choice([day for day in _DAYS if (who, day) in self._untouched])
        del self._untouched[who, day]
        old = self.hours[who, day]
        return Change(who, day, old, self._rng.choice([hours for hours in _HOURS if 0 < abs(hours - old) <= 3]))

    def _apply(self, change: Change) -> None:
        self.hours[change.who, change.day] = change.new
        self._latest[change.who] = change

    def _undo(self, change: Change, words: str) -> None:
        self.hours[change.who, change.day] = change.old
        self.taken_back.append((change, words))

    def _ask(self, who: str) -> None:
        self._asked[who] = change = self._draw(who)
        wordings = [
            "Going by my calendar, {day} should be {new} hours for me.",
            "Could my hours for {day} be changed to {new}? I filled that one in from memory.",
            "I think that I mistyped {day}. It was {new} hours.",
        ]
        self._post(who, self._rng.choice(wordings).format(day=self._spoken(change.day), new=change.new))

    def _answer(self, change: Change) -> None:
        less = change.new - 1
        answers = [
            ("the badge log bears out your latest request. Agreed.", change.new),
            ("no argument from me on the one that you last raised. Use your figure.", change.new),
            ("I can't square your latest request with the log, so the timesheet stands.", change.old),
            ("on the one that you last raised, the log says that your timesheet was right.", change.old),
        ]
        if less in _HOURS and less != change.old:
            answers.append(("on your latest request, I make it one hour less than you do. We'll go with mine.", less))
        words, hours = self._rng.choice(answers)
        self._post("boss", f"{self._names[change.who]}, {words}")
        if hours != change.old:
            self._apply(Change(change.who, change.day, change.old, hours))

    def _set(self, who: str) -> None:
        change = self._draw(who)
        wordings = [
            "The log has {name} in for {new} hours on {day}, so that's the figure.",
            "{name}, I'm putting you down for {new} hours on {day}.",
        ]
        words = self._rng.choice(wordings).format(name=self._names[who], new=change.new, day=self._spoken(change.day))
        self._post("boss", words)
        self._apply(change)

    def _colleague(self, change: Change, hours: int) -> str | None:
        """Somebody else whose hours for that day are untouched, and are not these."""
        others = [who for who in _TEAM if (who, change.day) in self._untouched and self.hours[who, change.day] != hours]
        if not others:
            return None
        other = self._rng.choice(others)
        del self._untouched[other, change.day]
        return other

    def _match(self, who: str) -> None:
        change = self._draw(who)
        other = self._colleague(change, change.old)
        if other is not None:
            name, twin, day = self._names[who], self._names[other], self._spoken(change.day)
            self._post("boss", f"{name} and {twin} came and went together on {day}. {twin}'s entry is right for both.")
            self._apply(Change(who, change.day, change.old, self.hours[other, change.day]))

    def _think_again(self, change: Change) -> None:
        name = self._names[change.who]
        other = self._colleague(change, change.new) if self._rng.random() < 0.5 else None
        words = f"I misread the log. Undo the most recent change that I made or agreed to for {name}."
        if other is not None:
            words += f" That line was {self._names[other]}'s, who gets that number of hours for the same day."
            self.hours[other, change.day] = change.new
            self._latest.pop(other, None)
        self._post("boss", words)
        self._undo(change, words)


@domain.scenario(variants=[False, True], twins=2, tags=tags(Kind.PROSE, Kind.CROWDED, Kind.DECISIONS))
def busy_season(s: Story, undoes_the_last: bool) -> None:
    """Ten timesheets, and 150 posts on them in three threads. In one twin, the last post undoes a change."""
    cast = Cast(s)
    boss = cast.hire("boss", Level.MANAGER, Office.AUS)
    names = {who: cast.hire(who, Level.ANALYST, Office.AUS, manager=boss).name.split()[0] for who in _TEAM}
    review = Review(s.rng, names)
    review.run(undoes_the_last)
    for who in _TEAM:
        for monday, week in _WEEKS.items():
            build.timesheet(s, cast[who], monday, [review.logged[who, day] for day in week])
    cast.talk("season.md", chatter=20, threads=review.threads)

    opening = (
        "Please settle my team's overtime for the four weeks from March 15. There are ten of them, and none of it has "
        "been paid. We spent last week correcting the hours in my threads, so don't take the timesheets as they are."
    )
    facts = {"scope dates colleague": "My ten direct reports, for the four weeks from March 15."}
    desk = SeniorDesk(s, boss, opening, facts, cast)
    reader, hours = desk.reader, dict(review.hours)
    reader.articles("HB-140", "KB-202")
    reader.search("Austin office", "OH-603")
    reader.look("list_direct_reports", manager_id=boss.id)
    reader.threads(boss.id)
    for who in _TEAM:
        desk.study(cast[who], "get_employee", "list_time_entries", "get_trips_and_expenses", "get_pay_records")
    reader.look("list_pay_runs")
    for change, words in review.taken_back[-3:]:
        fact = f"that {names[change.who]}'s change for {change.day} was undone"
        reader.buried(fact, words)
        if fact in reader.missed:
            hours[change.who, change.day] = change.new
    desk.confirm()

    for who in _TEAM:
        weeks = [Week(monday, [hours[who, day] for day in week]) for monday, week in _WEEKS.items()]
        owed = cents(sum(rules.overtime_units(week, Office.AUS) for week in weeks) * hourly_rate(cast[who].salary))
        s.never_tell(owed)
        desk.adjust(cast[who], AdjustmentKind.OVERTIME, owed, "the corrected hours over 40 in each week, at 1.5 times")
    desk.tell("The overtime will be paid on {}.", queries.open_runs(s)[0].pay_date)
    desk.done("R8.1")
