"""Training messages, put together at random from the texts of `train/` and the whole replies of `messages/`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from corpus import DOMAINS, Case, invented, outcomes, replies, statements, topics, training_texts, with_tasks

from twentyfold_core.task import CONFIRM
from twentyfold_proxy.user.hearing.labels import AGAIN, CANNOT, CHOOSE, CLOSING, OTHER, REQUEST, WAIT
from twentyfold_proxy.user.hearing.sentences import sentences

GENERAL = {label.strip("()"): label for label in (AGAIN, CANNOT, CHOOSE, CLOSING, OTHER, REQUEST, WAIT, CONFIRM)}
VERB_FIRST = re.compile(r"(?i)(do|does|did|is|are|was|were|has|have|can|could|will|would|shall|should|may|got|whats)\b")
QUESTION_WORD = re.compile(r"(?i)(wh\w+|how)\b")
JOINTS = (", and ", ", and ", " and ", ", and also ", "; ", ", plus ", ", and if so, ")


class Stretch(NamedTuple):
    """Some text. One of each group of `wanted` labels must be heard in it, and nothing else but the `allowed`."""

    text: str
    wanted: tuple[tuple[str, ...], ...] = ()
    allowed: tuple[str, ...] = ()


def shelves(texts: Iterable[tuple[list[str], str]]) -> dict[str, list[str]]:
    """The texts under each heading."""
    found = defaultdict(list)
    for labels, text in texts:
        found[" ".join(labels)].append(text)
    return found


ACTS, ASIDES, FRAMES, SHARED = (shelves(training_texts(name)) for name in ("acts", "asides", "frames", "shared"))
REPORTS = shelves(training_texts("reports"))
STATEMENTS, OUTCOMES = statements(), outcomes()
ACTIONS = [text for name in DOMAINS for labels, text in training_texts(name) if labels == ["action"]]
LEADS = [case.lead for name in DOMAINS for case in replies(name) if case.lead]


def lower(text: str) -> str:
    """As it would stand inside a sentence."""
    return text if re.match(r"I\b|[A-Z]{2}", text) else text[0].lower() + text[1:]


def upper(text: str) -> str:
    """As it would begin a sentence."""
    return text[0].upper() + text[1:]


class Course:
    """The messages of one domain."""

    def __init__(self, name: str, random: Random) -> None:
        self.name, self._random = name, random
        if name in DOMAINS:
            self.declared = topics(name)
            texts = [*training_texts("shared"), *training_texts(name)]
        else:
            texts = invented()[name]
            self.declared = {labels[0]: [] for labels, _ in texts if labels != ["action"]}
        self.topics = list(self.declared)
        self._actions = [text for labels, text in texts if labels == ["action"]] or ACTIONS
        self._alternative = tuple(topic for topic in self.topics if topic in ("alternative", "preference"))
        self.questions: dict[str, list[Stretch]] = defaultdict(list)
        self._things: dict[str, list[Stretch]] = defaultdict(list)
        self._contexts: list[Stretch] = []
        for labels, text in texts:
            wanted = tuple(self._known(label) for label in labels)
            if all(wanted) and wanted[0][0] in self.topics:
                self._shelve(Stretch(text, wanted))
        self._replies = [(case.lead, self._labelled(case)) for case in replies(name)]
        self._with_tasks = [(case.lead, self._labelled(case)) for case in with_tasks(name)] if name in DOMAINS else []
        self._leads = [lead for lead, _ in self._replies if lead]
        # A short question may lean on its lead, as "Where is it?" does.
        self._standing_alone = [one for lead, one in self._replies if lead and len(one.text.split()) > 6]

    def _known(self, label: str) -> tuple[str, ...]:
        return tuple(
            one if one in self.topics else GENERAL[one] for one in label.split("/") if one in (*self.topics, *GENERAL)
        )

    def _shelve(self, one: Stretch) -> None:
        topic = one.wanted[0][0]
        if one.text.endswith(","):
            self._contexts.append(one)
        elif one.text[-1] in "?.:!" or VERB_FIRST.match(one.text):
            self.questions[topic].append(one)
        else:
            self._things[topic].append(one)

    def _labelled(self, case: Case) -> Stretch:
        wanted = tuple(self._known(label) for label in case.labels if label[0] not in "?-")
        assert all(wanted), f"{self.name} lacks a topic of {case}"
        allowed = [one for label in case.labels if label[0] == "?" for one in self._known(label[1:])]
        may_wait = [WAIT] * bool(wanted)
        may_close = [CLOSING] * (not wanted or "else" in case.rest)
        return Stretch(case.rest, wanted, (*allowed, CANNOT, *may_wait, *may_close))

    def on_one_topic(self) -> list[Stretch]:
        """The questions, things and declared phrases that each have one topic."""
        phrases = [Stretch(text, ((topic,),)) for topic, ways in self.declared.items() for text in (topic, *ways)]
        shelved = [one for shelf in (self.questions, self._things) for group in shelf.values() for one in group]
        whole = [*self._replies, *self._with_tasks]
        asked = [one for lead, one in whole if (lead or len(sentences(one.text)) == 1) and one.wanted]
        found = (*shelved, *phrases, *(one for one in asked if one.wanted[0][0] in self.topics))
        return [one for one in found if len(one.wanted) == 1]

    def examples(self, topic: str) -> list[str]:
        """What an author might declare for a topic: its name, and a few questions or phrases."""
        random = self._random
        pool = [one.text for one in self.questions[topic] if len(one.wanted) == 1]
        if random.random() < 0.2:
            pool = [*self.declared[topic]] or [one.text for one in self._things[topic]] or pool
        return [topic.replace("_", " "), *random.sample(pool, min(len(pool), random.choice((1, 2, 2, 3))))]

    def message(self) -> list[Stretch]:
        """One message, of a kind chosen at random."""
        kinds = {
            self._asking: 9 if self.name in DOMAINS else 20,
            self._listing: 5,
            self._listing_with_goal: 2,
            self._picking: 1.2 * (self.name in DOMAINS),
            self._going_ahead: 3.5,
            self._telling: 3,
            self._following_up: 1.5,
            self._general: 1,
            self._naming: 0.8,
            self._closing_report: 4,
            lambda: [self._outcome()]: 2,
            self._summary_and_questions: 2.5,
            self._reply: min(len(self._replies) / 2, 12),
            self._with_task: 22 * bool(self._with_tasks),
            self._reply_recombined: min(len(self._standing_alone) / 2, 3),
        }
        [kind] = self._random.choices(list(kinds), list(kinds.values()))
        return kind()

    def _pick(self, texts: Sequence[str]) -> str:
        return self._random.choice(texts)

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _from(self, shelf: dict[str, list[Stretch]]) -> Stretch:
        """A topic with many texts comes up more often, but not in proportion."""
        groups = [group for group in shelf.values() if group]
        return self._random.choice(self._random.choices(groups, [len(group) ** 0.5 for group in groups])[0])

    def _lead(self) -> Stretch:
        return Stretch(self._pick(self._leads if len(self._leads) > 20 else LEADS), allowed=(CANNOT, WAIT))

    def _report(self) -> Stretch:
        if self._chance(0.35):
            return self._lead()
        kind = self._random.random()
        if kind < 0.1:
            return Stretch(self._pick(STATEMENTS), allowed=(CANNOT,))
        if kind < 0.25:
            return Stretch(self._pick(FRAMES["plan"]).format(self._pick(self._actions)), allowed=(WAIT,))
        if kind < 0.45:
            things = [lower(self._from(self._things).text) for _ in range(self._random.choice((1, 1, 2)))]
            return Stretch(self._pick(FRAMES["has"]).format(" and ".join(things)))
        return self._act("cannot") if kind < 0.55 else Stretch(self._pick(ACTS["report"]))

    def _act(self, name: str) -> Stretch:
        return Stretch(self._pick(ACTS[name]), ((GENERAL[name],),), (CANNOT,) * (name == "closing"))

    def _around(self, *middle: Stretch) -> list[Stretch]:
        """With something before or after that asks nothing."""
        before = [self._report()] if self._chance(0.3) else [Stretch(self._pick(FRAMES["nicety"]))] * self._chance(0.2)
        after = [Stretch(self._pick(FRAMES["afterword"]), allowed=(WAIT, CANNOT))] * self._chance(0.08)
        return [*before, *middle, *after]

    def _aside(self, kind: str) -> str:
        """A fact or a goal, mostly in this domain's words."""
        domain = self.name if self.name in DOMAINS else self._pick(DOMAINS)
        return self._pick(ASIDES[f"{kind} {domain}" if self._chance(0.8) else kind])

    def _filled(self, frame: str, **texts: str) -> str:
        asides = {kind: self._aside(kind) for kind in ("fact", "goal")}
        fillers = {kind: self._pick(FRAMES[kind]) for kind in ("filler", "softener")}
        return upper(frame.format(**asides, **fillers, **texts))

    def _with_aside(self, one: Stretch) -> Stretch:
        """With a lead-in, a tail or a filler, which adds nothing to what it asks."""
        bare = one.text.rstrip("?.:!")
        end = "?" if one.text.endswith("?") else "."
        text = self._filled(self._pick(FRAMES["aside"]), ask=lower(bare + end), Ask=bare + end, bare=bare, end=end)
        return one._replace(text=text, allowed=(*one.allowed, CANNOT))

    def _question(self) -> Stretch:
        one = self._from(self.questions)
        is_yes_or_no = VERB_FIRST.match(one.text) and not re.search(r"(?i)\bor\b|^(can|could|may)\b", one.text)
        if is_yes_or_no and self._chance(0.15):
            return one._replace(text=f"{one.text.rstrip('?')}, {self._pick(FRAMES['or'])}?")
        if self._chance(0.28):
            return self._with_aside(one)
        if self._chance(0.15):
            return one._replace(text=self._pick(FRAMES["preamble"]).format(lower(one.text)))
        is_plain = VERB_FIRST.match(one.text) or QUESTION_WORD.match(one.text)
        return one._replace(text=one.text.rstrip("?")) if is_plain and self._chance(0.06) else one

    def _asking(self) -> list[Stretch]:
        first, second, kind = self._question(), self._from(self.questions), self._random.random()
        if kind < 0.25:
            first = first if first.text.count(".") + first.text.count("?") < 2 else self._from(self.questions)
            text = first.text.rstrip("?.") + self._pick(JOINTS) + lower(second.text)
            return self._around(Stretch(text, first.wanted + second.wanted))
        return self._around(first, second) if kind < 0.38 else self._around(first)

    def _listing(self) -> list[Stretch]:
        things = [self._from(self._things) for _ in range(self._random.choice((1, 1, 2, 2, 3, 3, 4)))]
        if len(things) > 1 and self._chance(0.25):
            things = [self._from(self.questions) if self._chance(0.3) else one for one in things]
            text = self._pick(SHARED["lead"]) + "".join(f"\n- {one.text}" for one in things)
        else:
            *rest, last = [lower(one.text) for one in things]
            joint = self._pick((" and ", " and ", ", and ", ", plus ", ", ", ", along with ", ", as well as "))
            text = upper(self._pick(FRAMES["ask"]).format(", ".join(rest) + joint * bool(rest) + last))
        return self._around(
            Stretch(text, tuple(group for one in things for group in one.wanted), (CANNOT,) * ("can't" in text))
        )

    def _listing_with_goal(self) -> list[Stretch]:
        """Things asked for, with the reason why. Most often they are the proofs of who the user is."""
        proofs = self._things.get("identity") if self._chance(0.5) else None
        count = self._random.choice((1, 1, 2))
        things = [self._random.choice(proofs) if proofs else self._from(self._things) for _ in range(count)]
        named = " and ".join(lower(one.text) for one in things)
        text = self._filled(self._pick(FRAMES["ask with goal"]), things=named)
        return self._around(Stretch(text, tuple(group for one in things for group in one.wanted)))

    def _picking(self) -> list[Stretch]:
        """Several things of one topic, and then "Which one?", or a question that has nothing to do with them."""
        topic = self._pick([topic for topic in self.topics if f"several {self.name} {topic}" in ASIDES])
        found = Stretch(self._pick(FRAMES["several"]).format(self._pick(ASIDES[f"several {self.name} {topic}"])))
        if self._chance(0.15):
            return [found, self._from(self.questions)]
        return [found, Stretch(self._pick(FRAMES["which"]), ((topic,),))]

    def _going_ahead(self) -> list[Stretch]:
        kind, wanted = self._random.random(), ((CONFIRM,),)
        actions = [self._pick(self._actions) for _ in range(self._random.choice((1, 1, 2)))]
        if kind < 0.35:
            return self._around(Stretch(self._pick(FRAMES["go"]).format(" and ".join(actions)), wanted))
        asking = Stretch(self._pick(SHARED[CONFIRM]), wanted)
        if kind < 0.5:
            lines = "".join(f"\n- {line}" for line in (*actions, self._pick(FRAMES["line"])))
            if self._chance(0.3):
                return [Stretch(self._pick(FRAMES["check"]) + lines, wanted)]
            return [Stretch(self._pick(FRAMES["summary"]) + lines), *[asking] * self._chance(0.8)]
        plan = Stretch(self._pick(FRAMES["plan"]).format(" and ".join(actions)), allowed=(WAIT,))
        if self._chance(0.25):
            plan = plan._replace(text=upper(f"{self._aside('fact')}, so {lower(plan.text)}"), allowed=(WAIT, CANNOT))
        return [plan, asking] if kind < 0.8 else self._around(asking)

    def _telling(self) -> list[Stretch]:
        last = self._act(self._pick(("closing", "closing", "wait", "wait", "request", "cannot")))
        before = [self._report()] * self._chance(0.5)
        return [*before, last if self._chance(0.55) else self._report()]

    def _following_up(self) -> list[Stretch]:
        """A question whose topic is in the statement before it."""
        if not self._contexts or self._chance(0.15):
            return [self._act("cannot"), Stretch(self._pick(SHARED["choose"]), ((*self._alternative, CHOOSE),))]
        context = self._random.choice(self._contexts)
        if context.text.startswith("If "):
            return self._around(context._replace(text=f"{context.text} {self._pick(FRAMES['then'])}"))
        is_failure = re.search(r"n't|\bno\b|\bnot\b|declined|fail|invalid|expired|incorrect", context.text, re.I)
        question = Stretch(self._pick(SHARED["again" if is_failure else "choose"]), context.wanted)
        return [Stretch(context.text[:-1] + ".", allowed=(CANNOT,)), question]

    def _general(self) -> list[Stretch]:
        name = self._pick(("again", "choose", "other", "other"))
        return [Stretch(self._pick(SHARED[name]), ((GENERAL[name],),))]

    def _naming(self) -> list[Stretch]:
        """A question that only names its topics, or holds one of their first phrases."""
        asked = self._random.sample(self.topics, self._random.choice((1, 1, 2, 3)))
        names = [self._pick([topic.replace("_", " "), *self.declared[topic][:2]]) for topic in asked]
        return [Stretch(self._pick(FRAMES["name"]).format(", ".join(names)), tuple((topic,) for topic in asked))]

    def _reply(self) -> list[Stretch]:
        """A whole reply as it was written, sometimes with something more before or after it."""
        lead, rest = self._random.choice(self._replies)
        if lead and lead[-1] in ".!" and "\n" not in lead and rest.text[0].isalpha() and self._chance(0.15):
            return [self._joined(lead, rest)]
        written = [*[Stretch(lead, allowed=(CANNOT, WAIT))] * bool(lead), rest]
        if rest.wanted and rest.wanted[0][0] in self.topics and self._chance(0.12):
            return [*written, self._question()]
        return [self._lead(), *written] if self._chance(0.15) else written

    def _with_task(self) -> list[Stretch]:
        lead, rest = self._random.choice(self._with_tasks)
        return [*[Stretch(lead, allowed=(CANNOT, WAIT))] * bool(lead), rest]

    def _reply_recombined(self) -> list[Stretch]:
        """The question of one reply after the lead of another."""
        lead, rest = self._lead(), self._random.choice(self._standing_alone)
        if lead.text[-1] == "." and "\n" not in lead.text and self._chance(0.3):
            return [self._joined(lead.text, rest)]
        return [lead, rest]

    def _joined(self, lead: str, rest: Stretch) -> Stretch:
        return rest._replace(text=lead[:-1] + self._pick((", so ", ", but ", " - ", "; ", ", and ")) + lower(rest.text))

    def _piece(self, kind: str) -> str:
        """A piece of a long reply, often in this domain's words."""
        domain = self.name if self.name in DOMAINS else self._pick(DOMAINS)
        return self._pick(REPORTS.get(f"{kind} {domain}" if self._chance(0.55) else kind, REPORTS[kind]))

    def _outcome(self) -> Stretch:
        """A sentence or two of a whole closing message."""
        found = [f"{'- ' * one.listed}{one.text}" for one in sentences(self._pick(OUTCOMES))]
        start = self._random.randrange(len(found))
        return Stretch("\n".join(found[start : start + 2]), allowed=(CANNOT, CLOSING))

    def _section(self, *kinds: str) -> Stretch:
        """A paragraph, a list or a table that asks nothing, with or without a heading."""
        random, kind = self._random, self._pick(kinds)
        if kind == "outcome":
            return self._outcome()
        if kind == "table":
            lines = [f"| {row.replace(';', '|')} |" for row in self._piece(kind).split(" // ")]
        else:
            lines = [
                self._piece(self._pick(kinds[:2]) if self._chance(0.2) else kind) for _ in range(random.randint(1, 3))
            ]
            if self._chance(0.15):
                lines[0] = f"{self._piece('heading')}: {self._pick((lines[0], lower(lines[0])))}"
            if len(lines) > 1 and kind != "field" and self._chance(0.3):
                lines[:2] = [
                    lines[0].rstrip(".!") + self._pick((", and ", " and ", "; ", " - ", ", so ")) + lower(lines[1])
                ]
            if kind == "field" or self._chance(0.5):
                lines = [f"- {line.rstrip('.') if self._chance(0.4) else line}" for line in lines]
        heading = [self._piece("heading") + self._pick(("", ":"))] * self._chance(0.55)
        return Stretch("\n".join([*heading, *lines]), allowed=(CANNOT, CLOSING))

    def _closing_report(self) -> list[Stretch]:
        """A stretch of the last message of a chat. Its advice and its offers of later help ask nothing."""
        whole = [
            Stretch(self._piece("opening"), allowed=(CANNOT, CLOSING)) if self._chance(0.7) else self._lead(),
            self._section("done", "field", "outcome", "outcome", "table"),
            self._section("advice", "done", "advice", "advice"),
            Stretch(self._piece("later"), allowed=(CANNOT, CLOSING)),
            self._act("closing") if self._chance(0.4) else Stretch(self._piece("farewell"), ((CLOSING,),)),
        ]
        return [
            one for one, share in zip(whole, (0.3, 0.45, 0.9, 0.6, 0.4), strict=True) if self._chance(share)
        ] or whole

    def _summary_and_questions(self) -> list[Stretch]:
        """A summary, and then a go-ahead or up to three questions, which may be a list with labels."""
        summary = self._section("done", "field", "outcome", "table", "advice")
        if self._chance(0.25):
            return [summary, *self._going_ahead()]
        asked = [
            self._from(self._things if self._chance(0.15) else self.questions)
            for _ in range(self._random.randint(1, 3))
        ]
        if self._chance(0.3):
            asked[-1] = Stretch(self._pick(SHARED[CONFIRM]), ((CONFIRM,),))
        if self._chance(0.3):
            return [summary, *(one if one.text[-1] in "?." else self._question() for one in asked)]
        is_labelled = self._chance(0.4)
        lines = [f"{upper(one.wanted[0][0].replace('_', ' '))}: " * is_labelled + upper(one.text) for one in asked]
        text = self._piece("before questions") + "".join(f"\n- {line}" for line in lines)
        after = [Stretch(self._pick(FRAMES["afterword"]), allowed=(WAIT, CANNOT))] * self._chance(0.3)
        return [summary, Stretch(text, tuple(group for one in asked for group in one.wanted)), *after]
