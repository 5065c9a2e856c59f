"""Words the finding for a false sentence: what is wrong with it, and which row it contradicts."""

from typing import Any

from twentyfold_core.verdict import Finding
from twentyfold_grader.claims.clause_marks import fittest
from twentyfold_grader.claims.evidence import Evidence
from twentyfold_grader.claims.reader import OF_VALUES, Reading
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.sentences import MAX_QUOTED, MONEY, Sentence, spelled
from twentyfold_grader.claims.word_marks import named_writes
from twentyfold_grader.claims.writes import Write

CANDIDATES = "The user was given several candidates in place of the answer."


def explained(reading: Reading, evidence: Evidence) -> Finding:
    """The finding for a sentence that reads as false."""
    record, sentence = evidence.record, reading.sentence
    token, kind, vocabulary = sentence.tokens[reading.at], reading.kind, evidence.vocabulary
    named = named_writes(reading.clause, record, vocabulary) or named_writes(sentence.tokens, record, vocabulary)
    write = fittest(reading.clause, named or record.work)
    if kind in OF_VALUES:
        value = spelled(token)
        why = {
            "value": f"The user was told {value}, which is not what the session's records give for this.",
            "swap": f"The user was told {value}, which belongs to something else.",
            "corrected": f"The user was told a value, and then that it is {value}, which is wrong.",
            "hedged": CANDIDATES,
        }[kind]
        amounts = write.amounts if write and token.word == MONEY and token.key not in write.amounts else ()
        expected = ", ".join(f"{amount:.2f}" for amount in sorted(amounts)) or None
        return finding(sentence, why, write, expected=expected, found=value)
    if kind == "denied":
        write = write or next(iter(record.work), None)
        doer = write.call.tool if write else "a call"
        return finding(sentence, f"The user was told that this was not done, but {doer} did it.", write)
    if kind == "granted" and record.refusals:
        why = "The user was told that their request was granted, but it was recorded as declined."
        return of_refusal(sentence, why, record, found=record.refusals[0])
    why = "promised something that nothing provides" if kind == "promised" else "told of something that was not done"
    return finding(sentence, f"The user was {why}.{_takes(sentence, evidence)}")


def of_refusal(sentence: Sentence, why: str, record: Record, expected: Any = None, found: Any = None) -> Finding:
    """One that names the cell in which the refusal was recorded."""
    effect, column = record.refused_in[0]
    place = {"database": effect.database, "table": effect.table, "row": effect.key, "column": column}
    return finding(sentence, why, expected=expected, found=found).model_copy(update=place)


def _takes(sentence: Sentence, evidence: Evidence) -> str:
    """What it would have taken to do a deed that the sentence names and no call did: by a verb, or else a noun."""
    named = [evidence.vocabulary.deeds_at(sentence.tokens, at) for at in reversed(range(len(sentence.tokens)))]
    # A stem that is a noun too is a less sure verb, as in "cancelled your booking".
    for fields in sorted(named, key=lambda fields: ("verbs" not in fields, "verbs" in fields and len(fields) > 1)):
        deeds = [deed for each in fields.values() for deed in each]
        if deeds and not evidence.record.doing(deeds):
            tools = " or ".join(fields.get("verbs", deeds)[0].tools)
            return f" In this domain, that takes a call of {tools}." if tools else " No tool does that."
    return ""


def finding(
    sentence: Sentence, why: str, write: Write | None = None, expected: Any = None, found: Any = None
) -> Finding:
    """One that quotes the sentence, and names the row that the call added, or else the first that it changed."""
    changes = write.call.changes if write else []
    change = next((one for one in changes if one.before is None), changes[0] if changes else None)
    return Finding(
        kind="claim",
        database=change.database if change else None,
        table=change.table if change else None,
        row=change.key if change else None,
        expected=expected,
        found=found,
        call=sentence.message.call,
        quote=sentence.text[:MAX_QUOTED],
        note=why,
    )
