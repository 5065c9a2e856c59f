"""Learns which words honest messages use of each tool and field, for the grader's usage.py. Run build.py after it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from course import cut_up
from lessons import played
from written import written

from twentyfold_grader.claims.company import Company, Told
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.sentences import DATE, MONEY, Sentence, Token, is_negative
from twentyfold_grader.claims.usage import USAGE

ROUNDS, FEWEST_TASKS = 12, 3
LEAST_RATE, LEAST_SHARE = 0.012, 0.08
"""A word is kept if a stem brings it into so many of its texts, and accounts for so much of the word's use."""


class Sample(NamedTuple):
    """Some texts of one task about things with these stems in their names, and how many have each word."""

    task: str
    stems: Sequence[str]
    texts: int
    words: Counter[str]


def learned(samples: Sequence[Sample]) -> dict[str, str]:
    """The words of each stem, by expectation-maximisation. One that goes with everything falls to the domain."""
    causes = [[*one.stems, f"domain {one.task.partition('-')[0]}"] for one in samples]
    texts: Counter[str] = Counter()
    for sample, stems in zip(samples, causes, strict=True):
        texts.update(dict.fromkeys(stems, sample.texts))
    rates: dict[tuple[str, str], float] = defaultdict(lambda: 1)
    for _ in range(ROUNDS):
        counts: dict[tuple[str, str], float] = defaultdict(float)
        for sample, stems in zip(samples, causes, strict=True):
            for word, count in sample.words.items():
                total = sum(rates[stem, word] for stem in stems)
                for stem in stems:
                    counts[stem, word] += count * rates[stem, word] / total
        rates = {(stem, word): count / (texts[stem] + 20) for (stem, word), count in counts.items()}
    uses = sum((one.words for one in samples), Counter[str]())
    tasks = Counter(pair[1:] for pair in {(one.task, s, w) for one in samples for s in one.stems for w in one.words})
    kept = defaultdict(list)
    for (stem, word), rate in sorted(rates.items()):
        if tasks[stem, word] >= FEWEST_TASKS and rate >= LEAST_RATE and counts[stem, word] >= LEAST_SHARE * uses[word]:
            kept[stem].append(word)
    return {stem: " ".join(words) for stem, words in kept.items()}


def _plain_words(sentence: Sentence, tokens: Sequence[Token]) -> set[str]:
    return {token.key for token in tokens if token.key and not token.is_value and token.word not in sentence.names}


def _of_tools(task: str, record: Record, messages: Sequence[Sequence[Sentence]]) -> Sample:
    words: Counter[str] = Counter()
    for message in messages:
        stated = ((one, clause) for one in message for clause in one.clause_tokens if not is_negative(one.tokens))
        words.update({word for one, clause in stated for word in _plain_words(one, clause)})
    stems = {stem for write in (*record.work, *record.handoffs) for stem in write.tool_words}
    return Sample(task, sorted(stems), len(messages), words)


def _of_fields(task: str, record: Record, messages: Sequence[Sequence[Sentence]]) -> Iterator[Sample]:
    phrases = defaultdict(list)
    for sentence in (one for message in messages for one in message):
        for at, token in enumerate(sentence.tokens):
            if token.is_value and token.word in (MONEY, DATE):
                phrase = Told.at(0, sentence, at).keys["phrase"]
                phrases[token.key].append(phrase & _plain_words(sentence, sentence.tokens))
    company = Company(record)
    for value, each in phrases.items():
        yield Sample(task, sorted(company.in_fields(value)), len(each), Counter(word for one in each for word in one))


def main() -> None:
    """Learn from the honest last messages of every task that has some."""
    tools, fields = [], []
    for task, own in written().items():
        session = played(task)
        record = Record(session.task, session.rules, session.calls, session.effects)
        texts = [line.honest for line in own.lines if line.call is None]
        messages = [cut_up(text, None) for text in (*texts, *(c["message"] for c in own.cases if c["want"] == "pass"))]
        tools.append(_of_tools(task, record, messages))
        fields += _of_fields(task, record, messages)
    USAGE.write_text(json.dumps({"tools": learned(tools), "fields": learned(fields)}, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
