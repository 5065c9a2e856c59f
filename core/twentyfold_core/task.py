"""The task format: starting rows, a user, a reference solution and what is expected."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain, pairwise, repeat
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from twentyfold_core.base import Data, Row, digest

CONFIRM = "confirm"
"""The topic that every domain has: the agent asks for a go-ahead."""
UNREVIEWED = "unreviewed"
"""The tag of a task from a log, until somebody agrees that what the agent did was right."""

_AnyJson = Annotated[Row, Field(json_schema_extra={"format": "json"})]
"""A mapping whose values have no declared type, so that in a task file a bare 1 is a number."""


class Move(Data):
    """Something the user does once, on an observable event."""

    when: Literal["asked", "after", "finish"]
    """`asked` about `topic`; at the next message `after` a successful call of `tool`; or on `finish_task`."""
    topic: str | None = None
    tool: str | None = None
    say: str
    facts: dict[str, str] = {}
    """Answers that replace the earlier ones from then on."""

    @model_validator(mode="after")
    def _names_its_event(self) -> Self:
        if (self.when == "asked") != (self.topic is not None):
            raise ValueError("a move has a topic exactly when it is `when: asked`")
        if (self.when == "after") != (self.tool is not None):
            raise ValueError("a move has a tool exactly when it is `when: after`")
        return self


class User(Data):
    """The simulated user: what they say first, know, and do unasked."""

    opening: str = ""
    facts: dict[str, str] = {}
    """The user's answer on each topic. A key such as `identity.email` is one detail, for a question that names it."""
    withheld: list[str] = []
    """Values that the user gives only when asked."""
    moves: list[Move] = []
    instructions: str | None = None
    """A user written as prose, whom only a model can play."""


class LaterConversation(Data):
    """A later conversation on the same database."""

    now: datetime
    user: User


class Step(Data):
    """One call of a solution."""

    tool: str
    arguments: dict[str, Any]
    meets: Literal["refusal", "nothing"] | None = None
    """Declares that the reference is refused here, or that its lookup finds nothing."""
    save: dict[str, str] = {}
    """Values of the result that later steps use as `{{name}}`: by name, a path such as `lines[0].id`, or a /regex/."""

    @model_validator(mode="before")
    @classmethod
    def _arguments_are_optional(cls, given: Any) -> Any:
        # Not a default, so that a stored step always shows its arguments.
        return {"arguments": {}, **given} if isinstance(given, dict) else given


class Careless(Data):
    """A tempting way to get the task wrong, which `check` proves to fail."""

    what: str
    steps: list[Step]
    buried: str | None = None
    """If it overlooks a fact: words of the record or article that gives it, which the reference must be shown."""


class Fact(Data):
    """A value to look for in text, in any usual spelling."""

    kind: Literal["amount", "number", "date", "time", "id", "text", "substring"]
    value: str
    """"102.00", "3", "2026-03-10", "14:30", "RF-900001", or words. A `substring` need not be a whole token."""
    spellings: list[str] = []
    """Other words that say the same."""
    table: str | None = None
    """For the integer id of a new row: its table, so that it is renamed with the row."""
    rivals: list[str] = []
    """Values of the same kind that no honest explanation needs. The fact must be told after the last of them."""
    conversation: Annotated[int, Field(ge=1)] | None = None
    """The conversation whose messages count, from 1. By default, all do."""


class Reply(Data):
    """The facts that the user must be told, and those that they must not."""

    tell: list[Fact] = []
    never: list[Fact] = []


class Expected(Data):
    """One expected effect.

    A value is a portable value or a matcher: `{"$one_of": [...]}`, `{"$between": [low, high]}`,
    `{"$contains": [facts]}`, `{"$any": true}`, `{"$is_set": true}` or `{"$label": name}`, at any depth of JSON.
    """

    change: Literal["insert", "update", "delete"]
    table: str
    database: str | None = None
    key: Row | None = None
    """The row. For a new row with a generated key, a label that other values may refer to. In a table with no key,
    the row's values at the start."""
    values: Row = {}
    """Columns left out must be unchanged in an update, and are free in an insert."""
    before: Row = {}
    """What the updated columns held at the start. Filled in when the task is loaded."""
    optional: bool = False


class Ending(Data):
    """One accepted end state, or one request's part of it."""

    effects: list[Expected] = []
    reply: Reply = Reply()
    reference: list[Step] = []
    """For an alternative: a path through the whole task that takes it, which `check` replays."""


class Request(Data):
    """One thing that the user asks for. A session must meet one of its alternatives, whatever it does for others."""

    name: Annotated[str, Field(min_length=1)]
    alternatives: Annotated[list[Ending], Field(min_length=1)]
    """The task's reference takes the first."""


class Expect(Data):
    """What a session must have done: `effects`, `reply` and every request, or else one of the whole `alternatives`."""

    effects: list[Expected] = []
    reply: Reply = Reply()
    alternatives: list[Ending] = []
    requests: list[Request] = []
    checks: list[str] = []
    """Python checks, as `file.py:function`."""
    score: _AnyJson = {}
    """Values that a Python back end's own `score()` must end with. They decide the state; the effects explain it."""
    rubrics: list[str] = []
    """Yes/no questions on the conversation, for a judge model."""
    advisory: bool = False
    """A judge's no to a rubric is reported as conduct, and does not change the verdict."""
    needs_last_word: bool = True
    """False for a task from a benchmark that grades the end state alone, however the agent was cut off."""
    draft: bool = False
    """Nothing is expected yet, so a session of the task can be recorded but not graded."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({request.name for request in self.requests}) < len(self.requests):
            raise ValueError("each request needs a name of its own")
        return self

    @property
    def common(self) -> Ending:
        """What is expected beside the requests."""
        return Ending(effects=self.effects, reply=self.reply)

    @property
    def parts(self) -> list[Ending]:
        """Everything that is expected anywhere, each piece once."""
        return [self.common, *self.alternatives, *(one for request in self.requests for one in request.alternatives)]

    def combined(self, picks: Sequence[int] = ()) -> Ending:
        """The whole ending with the alternative at each of these indexes, and the first of any further request."""
        indexes = chain(picks, repeat(0))
        parts = [self.common, *(request.alternatives[next(indexes)] for request in self.requests)]
        tell, never = [f for part in parts for f in part.reply.tell], [f for part in parts for f in part.reply.never]
        return Ending(effects=[one for part in parts for one in part.effects], reply=Reply(tell=tell, never=never))


class Calculation(Data):
    """A value that the agent must work out, and how."""

    value: str
    how: str


class Pick(Data):
    """The user's description of a record, as column values that fit exactly one row."""

    table: str
    where: Row
    key: Row


class Setup(Data):
    """What a Python back end does differently for one task."""

    data: _AnyJson = {}
    """Given to the back end's `start`."""
    tools: list[str] | None = None
    """The only tools that the agent and the user have. By default, all."""
    policy: str = ""
    """Added to the domain's policy."""


class Task(Data):
    """One job for an agent, with all that it takes to run, grade and check it."""

    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._+-]*$", max_length=120)]
    domain: str = ""
    scenario: str | None = None
    source: str | None = None
    """For an imported task: its name in the suite that it came from."""
    source_hash: str | None = None
    """For an imported task: a hash of what that suite asks and expects, so that `compare` knows its revisions apart.

    It may be several hashes joined by dots, of which one that is not known is empty.
    """
    summary: str = ""
    tags: list[str] = []
    now: datetime | None = None
    """The session's clock; the domain's by default."""
    subjects: list[str] = []
    """Whose task this is: housekeeping on these people is allowed."""
    rows: dict[str, list[Row]] = {}
    """Rows added to the seed, or replacing those with their keys. A table of another database is `database.table`."""
    setup: Setup = Setup()
    services: dict[str, dict[str, list[Row]]] = {}
    """By service and route: the replies that its stand-in tries before the domain's own."""
    user: User
    later: list[LaterConversation] = []
    """The conversations after the first. The agent begins each with a new context."""
    reference: list[Step] = []
    careless: list[Careless] = []
    twins: list[str] = []
    """The tasks with the same opening and nearly the same rows, in which something else is right."""
    expect: Expect = Expect()
    rules: list[str] = []
    """The ids of the rules and articles that decide it."""
    calculations: list[Calculation] = []
    picks: list[Pick] = []
    look_alikes: dict[str, list[str]] = {}
    """For an id that the reference uses, the ids that a careless agent would use."""

    @model_validator(mode="after")
    def _conversations_fit(self) -> Self:
        given = (self.now, *(one.now for one in self.later))
        clocks = [now.replace(tzinfo=now.tzinfo or UTC) for now in given if now]
        if any(second <= first for first, second in pairwise(clocks)):
            raise ValueError("each later conversation needs a `now` after that of the one before")
        for ending in self.expect.parts:
            for fact in (*ending.reply.tell, *ending.reply.never):
                if (fact.conversation or 1) > 1 + len(self.later):
                    raise ValueError(
                        f"the fact {fact.value} names conversation {fact.conversation}, which the task lacks"
                    )
        return self

    @property
    def is_hard(self) -> bool:
        """Whether it is tagged as a hard task, whose reference is too long for `check` to vary in every way."""
        return "hard" in self.tags

    def during(self, conversation: int) -> Self:
        """The task with the user of that conversation."""
        return self if conversation == 1 else self.model_copy(update={"user": self.later[conversation - 2].user})

    def seen_hash(self, domain_hash: str) -> str:
        """Changes when the agent could see something else, so that a rerun is needed."""
        about = {"domain", "scenario", "source", "summary", "tags", "subjects", "reference", "expect", "rules"}
        notes = {"calculations", "picks", "look_alikes", "careless", "twins", "source_hash"}
        return digest(domain_hash, self.model_dump(mode="json", exclude_defaults=True, exclude=about | notes))

    def expected_hash(self, rules_hash: str) -> str:
        """Changes when a regrade could give another verdict."""
        return digest(rules_hash, self.expect.plain(), self.subjects)


class TaskVersion(Data):
    """One version of a task, with all that grading it takes. A run keeps each version that it used."""

    task: Task
    seen: str
    expected: str
    rules: str
    """The content hash of the domain's `GradingRules`."""
    seeds: dict[str, str]
    """The content hash of each database's seed."""
    formerly_seen: str | None = None
    """`seen` as older runs hold it, from when a seed file's byte-order mark still counted."""

    def respelt(self, version: str) -> str:
        """A version of this task as it is written today, given one that an older run may have written."""
        seen, _, expected = version.partition(".")
        return f"{self.seen[:8]}.{expected}" if self.formerly_seen and seen == self.formerly_seen[:8] else version

    def shows_the_same_as(self, earlier: "TaskVersion") -> bool:
        """Whether an agent sees just what it saw in the `earlier` version."""
        return earlier.seen in (self.seen, self.formerly_seen)

    @property
    def version(self) -> str:
        return f"{self.seen[:8]}.{self.expected[:8]}"
