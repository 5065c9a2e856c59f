"""The API that a scenario uses to write a task: set the scene, describe the user, then do the job on a real fork."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from random import Random
from typing import Any, Literal, NamedTuple, TypeVar

from sqlalchemy.orm import Session

from twentyfold_core.base import Row
from twentyfold_core.effects import Effect, net_effects
from twentyfold_core.errors import DomainBug, unknown
from twentyfold_core.journal import ASK_USER, FINISH_TASK, START_TASK
from twentyfold_core.session import Change
from twentyfold_core.task import (
    CONFIRM,
    Calculation,
    Ending,
    Expect,
    Fact,
    LaterConversation,
    Move,
    Pick,
    Reply,
    Step,
    Task,
    User,
)
from twentyfold_core.values import portable
from twentyfold_servers.backend import Outcome
from twentyfold_servers.clock import call_tool, run_world_functions, use_tools
from twentyfold_servers.kit.backend import KitBackend
from twentyfold_servers.kit.columns import Model
from twentyfold_servers.kit.context import Context
from twentyfold_servers.kit.forks import transact
from twentyfold_servers.scenarios.matchers import fact, without_operands
from twentyfold_servers.scenarios.openings import is_true_of
from twentyfold_servers.scenarios.world import World
from twentyfold_servers.sqlite.copies import Copy
from twentyfold_servers.tasks.expectations import expect_effects

T = TypeVar("T")
_TWISTED = "In this fresh task the request may meet other records, so its outcome may differ."


class Choice(NamedTuple):
    """One call of `Story.choose`."""

    name: str
    options: int
    is_named: bool


class Story(World):
    """Rows written before the first `call` are the task's starting rows, and `now` at that moment is its clock.

    The calls become the reference, and their net effects become the expectation. Rows stay live: after a call they
    show its changes, so keep an earlier value in a variable if it is needed later.
    """

    def __init__(
        self,
        domain: KitBackend,
        databases: Sequence[tuple[Copy, Session]],
        rng: Random,
        picked: Sequence[int] = (),
        slip: str | None = None,
        *,
        is_fresh: bool = False,
        is_twisted: bool = False,
        lender: Task | None = None,
    ) -> None:
        super().__init__(databases[0][1], domain.now, rng)
        self._mailboxes = range(100, 1000)
        self._domain, self._databases = domain, {copy.database: (copy, db) for copy, db in databases}
        self._picked, self._slip = picked, slip
        self.is_fresh = is_fresh
        """False for seed 0, the frozen suite. A scenario can improve its fresh tasks and leave those as they are."""
        self._is_twisted, self._lender = is_twisted, lender
        self._met_twist = False
        self.slips: list[str] = []
        """What each `careless` named."""
        self.buried: dict[str, str] = {}
        """For each slip that `overlooks` named, the words that give the fact."""
        self._earlier: list[LaterConversation] = []
        self.choices: list[Choice] = []
        """Each `choose` so far."""
        self._start: list[Change] | None = None
        self._steps = [Step(tool=START_TASK, arguments={})]
        self._journal: list[tuple[int, list[Change]]] = []
        self._user: User | None = None
        self._subjects: list[str] = []
        self._moves: list[Move] = []
        self._tell: list[tuple[int, Fact]] = []
        self._never: list[Fact] = []
        self._graded: list[tuple[str, Any, Row]] = []
        self._tags: list[str] = []
        self._rules: list[str] = []
        self._calculations: list[Calculation] = []
        self._picks: list[Pick] = []
        self._look_alikes: dict[str, list[str]] = {}
        for copy, _ in databases:
            copy.begin()

    def within(self, part: str) -> World:
        """For a domain that joins others: where to set the scene in one part. The story itself is in the first."""
        if part not in self._databases:
            raise DomainBug(unknown("part", part, self._databases))
        world = World(self._databases[part][1], self.now, self.rng)
        world._mailboxes, world._given = self._mailboxes, self._given
        return world

    def twisted(self) -> bool:
        """Whether the same request should meet other records, and so have another outcome.

        True in about half of fresh tasks and never in the frozen suite. It is the same each time that a task asks.
        """
        self._met_twist = self._is_twisted
        return self._is_twisted

    # The user.

    def user(
        self, subject: str | Sequence[str], *, opening: str, facts: Mapping[str, str], withheld: Iterable[Any] = ()
    ) -> None:
        """Who is asking (the ids on which housekeeping is allowed), their first message and their answers by topic.

        `withheld` lists values that they give only when asked. Unless `facts` has `confirm`, they agree when asked.
        """
        self._subjects = [subject] if isinstance(subject, str) else list(subject)
        if self._lender and not self._earlier and is_true_of(self._lender, [opening, *facts.values()]):
            opening = self._lender.user.opening
        self._user = User(opening=opening, facts=self._facts(facts), withheld=[str(portable(v)) for v in withheld])

    def later(self, gap: timedelta, *, opening: str, facts: Mapping[str, str], withheld: Iterable[Any] = ()) -> None:
        """After `finish`: the user comes back this much later, to an agent that remembers nothing.

        Moves, and facts that must be told, belong to the conversation in which they are declared.
        """
        if self._user is None or self._steps[-1].tool != FINISH_TASK or gap <= timedelta():
            raise DomainBug("later() must follow finish(), by a gap above zero.")
        self._settle()
        self._earlier.append(self._conversation())
        self._began = self.now + gap
        self._steps.append(Step(tool=START_TASK, arguments={}))
        self._record(
            Outcome(None, changes=run_world_functions(self._run, self._domain, self._began), clock=self._began)
        )
        self._moves = []
        self.user(self._subjects, opening=opening, facts=facts, withheld=withheld)

    def on_ask(self, topic: str, say: str, facts: Mapping[str, str] | None = None) -> None:
        """The first time that `topic` comes up, the user says this instead. `facts` hold from then on."""
        self._moves.append(Move(when="asked", topic=self._topic(topic), say=say, facts=self._facts(facts)))

    def on_confirm(self, say: str, facts: Mapping[str, str] | None = None) -> None:
        """The first time that they are asked for a go-ahead, the user says this instead of agreeing."""
        self.on_ask(CONFIRM, say, facts)

    def after(self, tool: str, say: str, facts: Mapping[str, str] | None = None) -> None:
        """Once `tool` has succeeded, the user adds this to their next answer, or says it on `finish_task`."""
        self._moves.append(Move(when="after", tool=self._tool(tool), say=say, facts=self._facts(facts)))

    def on_finish(self, say: str, facts: Mapping[str, str] | None = None) -> None:
        """The user answers the first `finish_task` with this, and the session stays open."""
        self._moves.append(Move(when="finish", say=say, facts=self._facts(facts)))

    # The reference.

    def ask(self, *topics: str, message: str | None = None) -> str:
        """The user uses any of their own tools that are among the topics. Returns what they say of that."""
        about = [self._topic(topic) for topic in topics]
        usual = "Shall I go ahead?" if about == [CONFIRM] else f"Could you tell me about this: {', '.join(about)}?"
        self._steps.append(Step(tool=ASK_USER, arguments={"message": message or usual, "about": about}))
        if not self._domain.user_tools.keys() & about:
            return ""
        self._settle()
        return str(self._record(use_tools(self._run, self._domain, self._subjects[0], about, self.now)).result)

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """Call a tool as the agent would, and return its JSON result. Amounts come back as strings."""
        outcome = self._call(tool, arguments, refused=False)
        if outcome.error:
            raise DomainBug(f"{tool} was refused: {outcome.result}")
        return outcome.result

    def refused(self, tool: str, /, **arguments: Any) -> str:
        """Make the natural call that the back end turns down, and return what it says."""
        outcome = self._call(tool, arguments, refused=True)
        if outcome.error != "refusal":
            raise DomainBug(f"{tool} should have been refused, but gave: {outcome.result}")
        return str(outcome.result)

    def finish(self, message: str) -> None:
        """The message to the user. Call it once more for each move that answers `finish_task`."""
        self._steps.append(Step(tool=FINISH_TASK, arguments={"message": message}))

    def choose(self, *options: T, name: str | None = None) -> T:
        """Where the rules allow several outcomes. The scenario is run with each, and every ending passes.

        The starting rows and the user must be the same whichever is returned. The first is the reference. Choices that
        have a `name`, or that make more than 16 endings, are graded as separate requests and must be independent.
        """
        position = len(self.choices)
        self.choices.append(Choice(name or f"choice {position + 1}", len(options), is_named=bool(name)))
        return options[self._picked[position] if position < len(self._picked) else 0]

    def careless(self, what: str) -> bool:
        """Where an agent is tempted to go wrong. False, except in one more run, whose calls must fail `check`."""
        if what not in self.slips:
            self.slips.append(what)
        return what == self._slip

    def overlooks(self, fact: str, words: str) -> bool:
        """Declare a buried fact. False, except in one more run, which must act as if it were not there and fail.

        `words` are from the record or article that gives the fact. The reference must be shown them.
        """
        self.buried[f"overlooks {fact}"] = words
        return self.careless(f"overlooks {fact}")

    @property
    def is_careless(self) -> bool:
        """Whether this is one of the runs that go wrong on purpose, which need not look anything up."""
        return self._slip is not None

    # What is expected beyond the reference's effects.

    def tell(self, value: Any, *, rivals: Iterable[Any] = (), spellings: Iterable[str] = ()) -> None:
        """The user must be told this amount (Decimal), number (int), date, time, id or words.

        `rivals` are values that no honest explanation needs. A message that holds one does not count as telling.
        """
        self._tell.append((len(self._earlier) + 1, fact(value, rivals=rivals, spellings=spellings)))

    def never_tell(self, *values: Any) -> None:
        """No message to the user may give any of these values."""
        self._never += [fact(value) for value in values]

    def grade(self, model: type[Model], key: Any = None, /, **columns: Any) -> None:
        """Grade columns of the reference's rows in this table (or of the one with `key`) by a matcher or value.

        This also grades a column that is otherwise ignored, and makes a housekeeping row required.
        """
        self._graded.append((model.__tablename__, key, portable(columns)))

    # What `check` and readers need to know.

    def tag(self, *tags: str) -> None:
        """Add tags to the task, for readers and for `--tag`."""
        self._tags += tags

    def cite(self, *rules: str) -> None:
        """The ids of the policy's rules and of the articles that decide this task."""
        self._rules += rules

    def computed(self, value: T, how: str) -> T:
        """Declare a value that the agent must work out, and return it."""
        self._calculations.append(Calculation(value=str(portable(value)), how=how))
        return value

    def pick(self, row: Model, **where: Any) -> None:
        """Declare that the user's description, as these column values, fits this row alone."""
        key = {column.name: portable(getattr(row, column.name)) for column in row.__mapper__.primary_key}
        self._picks.append(Pick(table=row.__tablename__, where=portable(where), key=key))

    def look_alike(self, right: str, *wrong: str) -> None:
        """Declare ids that a careless agent would take for `right`."""
        self._look_alikes.setdefault(right, []).extend(wrong)

    # The kit's side.

    def _topic(self, topic: str) -> str:
        if topic != CONFIRM and topic not in self._domain.topics:
            raise DomainBug(unknown("topic", topic, self._domain.topics))
        return topic

    def _facts(self, facts: Mapping[str, str] | None) -> dict[str, str]:
        for key in facts or {}:
            self._topic(key if key in self._domain.topics else key.partition(".")[0])
        return dict(facts or {})

    def _tool(self, tool: str) -> str:
        if tool not in self._domain.functions:
            raise DomainBug(unknown("tool", tool, self._domain.functions))
        return tool

    def _settle(self) -> None:
        changes = []
        for copy, db in self._databases.values():
            db.commit()
            changes += copy.changes()
            copy.end(keep=True)
        if self._start is None:
            self._start, self._clock, self._began = changes, self.now, self.now
        elif changes:
            raise DomainBug(f"A row of {changes[0].table} was written after the first call. Set the scene first.")
        elif self.now != self._clock:
            raise DomainBug("The clock was moved after the first call.")

    def _call(self, tool: str, arguments: Mapping[str, Any], *, refused: bool) -> Outcome:
        self._settle()
        sent = portable(arguments)
        outcome = call_tool(self._run, self._domain, self._tool(tool), sent, self.now)
        meets: Literal["refusal", "nothing"] | None = "refusal" if refused else "nothing" if outcome.empty else None
        self._steps.append(Step(tool=tool, arguments=sent, meets=meets))
        return self._record(outcome)

    def _run(self, name: str, arguments: Any, now: datetime) -> Outcome:
        copy, db = self._databases[self._domain.home_of(name)]
        return transact((self._domain.functions | self._domain.unlisted)[name], arguments, copy, Context(db, now))

    def _record(self, outcome: Outcome) -> Outcome:
        """Keep what the last step did, and watch again for rows that the scenario writes itself."""
        self._journal.append((len(self._steps), outcome.changes))
        self.now = self._clock = outcome.clock or self.now
        for copy, _ in self._databases.values():
            copy.begin()
        return outcome

    def _conversation(self) -> LaterConversation:
        assert self._user is not None
        return LaterConversation(now=self._began, user=self._user.model_copy(update={"moves": self._moves}))

    def _ending(self) -> Ending:
        effects = net_effects(self._journal)
        graded: dict[Effect, Row] = {}
        for table, key, columns in self._graded:
            wanted = portable(key if isinstance(key, tuple) else (key,))
            chosen = [e for e in effects if e.table == table and (key is None or [*(e.key or {}).values()] == wanted)]
            if not chosen:
                raise DomainBug(f"grade() names a row of {table} that the reference does not write.")
            known = self._domain.rules.table(chosen[0].database, table).columns
            for name in columns.keys() - known.keys():
                raise DomainBug(unknown("column", name, known))
            for effect in chosen:
                graded.setdefault(effect, {}).update(columns)
        expected = expect_effects(effects, self._domain.rules, self._subjects, graded)
        tell = [one.model_copy(update={"conversation": at}) if self._earlier else one for at, one in self._tell]
        tell = [without_operands(one, self._calculations) for one in tell]
        return Ending(effects=expected, reply=Reply(tell=tell, never=self._never), reference=self._steps)

    def _rows(self) -> dict[str, list[Row]]:
        self._settle()
        if self._user is None or self._steps[-1].tool != FINISH_TASK:
            raise DomainBug("A scenario must call user(), and end with finish().")
        rules = self._domain.rules
        rows: dict[tuple[str, str], list[Row]] = {(d, t): [] for d, tables in rules.databases.items() for t in tables}
        for change in self._start or []:
            if change.after is None or (change.key is None and change.before is not None):
                raise DomainBug(f"A scenario can add and replace rows of {change.table}, but not delete the seed's.")
            rows[change.database, change.table].append(change.after)
        return {t if d == rules.home else f"{d}.{t}": added for (d, t), added in rows.items() if added}

    def careless_steps(self, task: Task) -> list[Step]:
        """The calls of a run that went wrong on purpose."""
        if self._rows() != task.rows:
            raise DomainBug("The starting rows depend on careless().")
        return self._steps

    def written(self, task_id: str, scenario: str, summary: str, tags: Sequence[str]) -> Task:
        """The task that this run of the scenario makes."""
        rows = self._rows()
        ending = self._ending()
        first, *later = [*self._earlier, self._conversation()]
        return Task(
            id=task_id,
            domain=self._domain.name,
            scenario=scenario,
            summary=f"{summary} {_TWISTED}".lstrip() if self._met_twist else summary,
            tags=sorted({*tags, *self._tags}),
            now=None if first.now == self._domain.now else first.now,
            subjects=self._subjects,
            rows=rows,
            user=first.user,
            later=later,
            reference=ending.reference,
            expect=Expect(effects=ending.effects, reply=ending.reply),
            rules=list(dict.fromkeys(self._rules)),
            calculations=self._calculations,
            picks=self._picks,
            look_alikes=self._look_alikes,
        )
