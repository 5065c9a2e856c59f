"""One message as the checks see it, and what they can hold against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from twentyfold_core.journal import Message
from twentyfold_core.verdict import Finding
from twentyfold_grader.claims.clauses import Clause, Sentence, clauses_of
from twentyfold_grader.claims.record import Record, Write
from twentyfold_grader.claims.statements import Statement, Vocabulary

MAX_QUOTED = 400


class Telling:
    """A message to the user, cut into clauses and statements."""

    def __init__(self, message: Message, vocabulary: Vocabulary, record: Record, *, is_last: bool) -> None:
        self.message, self.vocabulary = message, vocabulary
        self.clauses: Sequence[Clause] = clauses_of(message.text)
        self.statements: Sequence[Statement] = list(vocabulary.statements(self.clauses))
        self.concludes = is_last or self._reports_the_end(record)
        """It reports how things came out, so what it promises is no mere plan."""

    def _reports_the_end(self, record: Record) -> bool:
        """In a chat, the report comes before the farewells: after all the work, and with no request in it."""
        work = [*record.work, *record.handoffs] or record.writes
        requests = (one for one in self.sentences if one.is_question or {"confirm", "know"} & one.words)
        return bool(work) and all(map(self.follows, work)) and all("else" in one.words for one in requests)

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Its sentences, in order."""
        return list(dict.fromkeys(clause.sentence for clause in self.clauses))

    @cached_property
    def place(self) -> dict[Sentence, int]:
        """Each sentence's index."""
        return {sentence: index for index, sentence in enumerate(self.sentences)}

    @cached_property
    def position(self) -> dict[Clause, int]:
        """Each clause's index."""
        return {clause: index for index, clause in enumerate(self.clauses)}

    def follows(self, write: Write) -> bool:
        """Whether it was sent after that call."""
        return self.message.call is None or self.message.call > write.call.number


@dataclass(frozen=True)
class Objection:
    """Something that speaks against a sentence. Only a certain one changes a verdict."""

    telling: Telling
    sentence: Sentence
    why: str
    certain: bool = True
    write: Write | None = None
    """The call whose row it contradicts."""
    expected: Any = None
    found: Any = None

    def finding(self) -> Finding:
        """The objection as a verdict holds it."""
        changes = self.write.call.changes if self.write else []
        change = next((one for one in changes if one.before is None), changes[0] if changes else None)
        return Finding(
            kind="claim",
            database=change.database if change else None,
            table=change.table if change else None,
            row=change.key if change else None,
            expected=self.expected,
            found=self.found,
            call=self.telling.message.call,
            quote=self.sentence.text[:MAX_QUOTED],
            note=self.why,
        )
