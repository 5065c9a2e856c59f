"""The scripted user of a logged conversation: what the real one said first, answered, and asked for later."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from twentyfold_core.journal import ASK_USER, FINISH_TASK, START_TASK
from twentyfold_core.session import Call
from twentyfold_core.task import CONFIRM, Move, Step, User
from twentyfold_grader.conduct.consent import asks_go_ahead
from twentyfold_proxy.session_tools import MAX_TOPICS
from twentyfold_proxy.user.hearing import IDENTITY, hear
from twentyfold_proxy.user.hearing.words import stems
from twentyfold_runner.certify.leaves import TIME, is_day, leaves, name_of, says
from twentyfold_runner.recording.ids import does_business
from twentyfold_servers.backend import Backend
from twentyfold_servers.importing.chats import BadLogError, Said

_YES = re.compile(
    r"\W*(?:y|yes|yeah|yep|yup|sure|ok|okay|fine|correct|right|confirm\w*|absolutely|agreed|perfect|great|please|"
    r"of course|go ahead|go for it|do it|proceed|sounds \w+|that(?:\Ws| is) (?:right|fine|correct)|that works|"
    r"no problem|no worries)\b",
    re.IGNORECASE,
)
_NO = re.compile(
    r"\W*(?:(?:please|ok|okay|right|fine|oh|hm+|um+|then)\W+)*"
    r"(?:no(?! problem| worries)|nope|nah|not now|not yet|don\W?t|do not|never ?mind|leave it|forget it)\b",
    re.IGNORECASE,
)
_CANNOT = re.compile(r"\b(?:cannot|can\Wt|unable|not able|not possible)\b", re.IGNORECASE)
_ID = re.compile(r"\b[A-Za-z]+-?\d+\b")
_COURTESY = re.compile(
    r"(?:\W*\b(?:no|nope|nothing|else|that|s|is|all|it|ok|okay|sure|great|good|thanks?|you|bye)\b)+\W*", re.IGNORECASE
)
_MORE = re.compile(r"\b(?:but|also|too|as well|instead|only|except|actually|wait|and)\b(?! thank)", re.IGNORECASE)
_SENTENCE_GAP = re.compile(r"(?<=[.?!])\s+")


@dataclass
class _Exchange:
    """A message of the agent's, the user's reply, and the calls up to the agent's next message."""

    message: str = ""
    reply: str = ""
    calls: list[Call] = field(default_factory=list)


def user_and_journal(entries: Sequence[Said | Call], domain: Backend) -> tuple[User, list[Call]]:
    """The user, and the conversation as a session's journal would have it. Raises BadLogError."""
    first, *exchanges = _exchanges(entries)
    calls = [call for one in (first, *exchanges) for call in one.calls]
    builder = _Builder(first, calls, domain)
    plans = [one for one in exchanges if _asks_to_go_on(one.message)]
    if plans and not any(does_business(call, domain.rules) for call in calls):
        # The scripted user would say yes, and a correct agent would then do what this one did not.
        if not plans[-1].reply:
            raise BadLogError("it is cut off: the user never answers a request for a go-ahead.")
        if _NO.match(plans[-1].reply):
            builder.facts[CONFIRM] = plans[-1].reply
    elif any(_drops_a_request([first, *exchanges], at, domain) for at in range(1, len(exchanges) + 1)):
        raise BadLogError(
            "the user asks for something, and then does not agree to it. A scripted user would, so an agent that did "
            "as it was asked would fail."
        )
    while len(exchanges) > 1 and not exchanges[-1].calls and not exchanges[-2].calls:
        # Thanks and goodbyes after the last call and its report.
        exchanges.pop()
    last = exchanges.pop() if exchanges and not exchanges[-1].calls else None
    if last is None:
        raise BadLogError("it is cut off: the agent says nothing after its last call.")
    for exchange in exchanges:
        builder.add(exchange)
    return builder.finish(last.message)


def _exchanges(entries: Sequence[Said | Call]) -> list[_Exchange]:
    """The first has the opening, and no message. A remark such as "Let me check" gets no reply, and is left out."""
    start = next((at for at, one in enumerate(entries) if isinstance(one, Said) and one.speaker == "user"), None)
    if start is None:
        raise BadLogError("the user says nothing in it.")
    exchanges = [_Exchange(calls=[one for one in entries[:start] if isinstance(one, Call)])]
    unsent: list[str] = []
    for entry in entries[start:]:
        if isinstance(entry, Call):
            # What was said after a write may be its only report.
            unsent = unsent if any(call.wrote for call in exchanges[-1].calls) else []
            exchanges[-1].calls.append(entry)
        elif entry.speaker == "agent":
            unsent.append(entry.text)
        elif unsent:
            exchanges.append(_Exchange("\n\n".join(unsent), entry.text))
            unsent = []
        else:
            exchanges[-1].reply = _joined(exchanges[-1].reply, entry.text)
    return [*exchanges, _Exchange("\n\n".join(unsent))] if unsent else exchanges


def _drops_a_request(exchanges: Sequence[_Exchange], at: int, domain: Backend) -> bool:
    """Whether this exchange is a plan that got a plain no, or no answer, though the user had asked for its work."""
    plan = exchanges[at]
    is_dropped = not plan.reply or (_NO.match(plan.reply) and not _MORE.search(plan.reply))
    if not is_dropped or not _asks_to_go_on(plan.message):
        return False
    asked = " ".join(one.reply for one in exchanges[:at])
    # The message may also report the work that has been done, and say what cannot be.
    offer = " ".join(one for one in _SENTENCE_GAP.split(plan.message) if not _CANNOT.search(one))
    done = {call.tool for one in exchanges[:at] for call in one.calls if call.wrote}
    undone = [name for name, tool in domain.tools.items() if not tool.read_only and name not in done]
    verbs = {verb for name in undone for verb in stems(name.replace("_", " "))[:1]}
    sent = [str(v) for one in exchanges for call in one.calls if call.wrote for _, v in leaves(call.arguments)]
    ids = ({*_ID.findall(offer)} & {*_ID.findall(asked)}) - {*_ID.findall(" ".join(sent))}
    return bool(ids or verbs & {*stems(offer)} & {*stems(asked)})


def _asks_to_go_on(message: str) -> bool:
    """A last sentence such as "Let me know if you need more" asks for nothing."""
    return "?" in message and asks_go_ahead(Step(tool=ASK_USER, arguments={"message": message}))


def _joined(earlier: str, text: str) -> str:
    """One text after another, with a line between them unless the first ends its sentence."""
    return text if not earlier else f"{earlier}{' ' if earlier[-1] in '.?!' else chr(10)}{text}"


class _Builder:
    """Gives each reply a place where any agent that asks properly will meet it."""

    def __init__(self, first: _Exchange, calls: Sequence[Call], domain: Backend) -> None:
        self._domain, self._opening = domain, first.reply
        self._topics = {topic: ways for topic, ways in domain.topics.items() if topic not in domain.user_tools}
        self._values = [
            (call.tool, name_of(path), value)
            for call in calls
            for path, value in leaves(call.arguments)
            if not isinstance(value, bool) and str(value).strip() and not call.error
        ]
        self._writes = [call for call in calls if call.wrote]
        self.facts: dict[str, str] = {}
        self._moves: list[dict[str, Any]] = []
        self._journal: list[Call] = list(first.calls)
        self._said = [first.reply]
        self._unsent: list[str] = []
        """Messages that drew only a courtesy. They become part of the last one."""
        self._has_agreed = False
        self._last_asked: list[str] = []

    def add(self, exchange: _Exchange) -> None:
        """Take in one reply, and the calls that followed it."""
        message, reply = exchange.message, exchange.reply
        heard = hear(message, self._topics, last_asked=self._last_asked)
        topics = [topic for topic in heard.topics if topic != CONFIRM]
        news = [value for *_, value in self._values if says(reply, value) and not self._was_said(value, message)]
        has_more = bool(news or _MORE.search(reply))
        is_yes = bool(_YES.match(reply)) and not _NO.match(reply) and not has_more
        is_followed_by_work = any(call.wrote for call in exchange.calls)
        is_plan = (
            CONFIRM in heard.topics or (is_yes and is_followed_by_work) or (_asks_to_go_on(message) and not topics)
        )
        if is_plan and is_yes:
            self._want_the_slot(exchange)
            self._ask(message, reply, [CONFIRM])
        elif is_plan and _NO.match(reply) and not has_more:
            pass  # The scripted user turns an extra down by itself.
        elif not heard.asks and not has_more and _COURTESY.fullmatch(reply):
            self._unsent += [message] if self._has_worked() else []
        elif topics and not (is_plan and not news):
            self._answer(exchange, topics, is_plan)
        elif is_plan and not self._has_agreed and self._needs_go_ahead():
            self._moves.append({"when": "asked", "topic": CONFIRM, "say": reply, "facts": {}})
            self._ask(message, reply, [CONFIRM])
        elif self._has_worked():
            self._moves.append({"when": "finish", "say": self._in_full(exchange), "facts": {}})
            self._journal.append(_talk(FINISH_TASK, {"message": message}, reply))
        else:
            # No topic leads to this answer, so only the opening can give it.
            self._opening = _joined(self._opening, self._in_full(exchange))
            if is_plan:
                self._ask(message, reply, [CONFIRM])
        self._said.append(reply)
        self._journal += exchange.calls

    def _want_the_slot(self, exchange: _Exchange) -> None:
        """A user who took one of several days or times must ask for it, as they would say yes to any other too."""
        shown = [pair for call in self._journal if not call.wrote for pair in leaves(call.result)]
        slots = {(name_of(path), value) for path, value in shown if is_day(str(value)) or TIME.fullmatch(str(value))}
        listed = Counter(name for name, _ in slots)
        offered = {value for name, value in slots if listed[name] > 1 and says(exchange.message, value)}
        sent = {value for call in exchange.calls if call.wrote for _, value in leaves(call.arguments)}
        taken = sorted(value for value in offered & sent if not self._was_said(value, ""))
        if taken:
            wish = f"Make it {', '.join(taken)}."
            if self._moves:
                self._moves[-1]["say"] = _joined(self._moves[-1]["say"], wish)
            else:
                self._opening = _joined(self._opening, wish)

    def _was_said(self, value: Any, message: str) -> bool:
        return any(says(text, value) for text in (*self._said, message))

    def _needs_go_ahead(self) -> bool:
        return any(need.step == "go_ahead" for need in self._domain.rules.prerequisites)

    def _has_worked(self) -> bool:
        """Whether the agent has done any of the work, or has been asked for something more already."""
        is_asked_more = any(move["when"] == "finish" for move in self._moves)
        return is_asked_more or any(does_business(call, self._domain.rules) for call in self._journal)

    def _in_full(self, exchange: _Exchange) -> str:
        """A reply such as "The second one" means nothing after another agent's question, so its meaning is added."""
        values = dict.fromkeys(str(value) for *_, value in self._values)
        if any(says(exchange.reply, value) for value in values) or "?" not in exchange.message:
            return exchange.reply
        later = [call for call in self._writes if call not in self._journal]
        sent = {str(value) for call in later for _, value in leaves(call.arguments)}
        meant = [v for v in values if v in sent and says(exchange.message, v) and not self._was_said(v, "")]
        return _joined(exchange.reply, f"I mean {', '.join(meant)}.") if meant else exchange.reply

    def _answer(self, exchange: _Exchange, topics: Sequence[str], is_plan: bool) -> None:
        # After a second request, its answers replace those of the first.
        facts = self._moves[-1]["facts"] if self._moves else self.facts
        for topic in topics:
            facts[topic] = _joined(facts.get(topic, ""), self._in_full(exchange))
        self._last_asked = list(topics)
        self._ask(exchange.message, exchange.reply, [*topics[: MAX_TOPICS - is_plan], *[CONFIRM] * is_plan])

    def _ask(self, message: str, reply: str, about: list[str]) -> None:
        self._has_agreed |= CONFIRM in about
        self._journal.append(_talk(ASK_USER, {"message": message, "about": about}, reply))

    def finish(self, message: str) -> tuple[User, list[Call]]:
        """The user and the journal, which ends with this message."""
        message = "\n\n".join([*self._unsent, message])
        self.facts = self._unasked(self.facts, [self._opening, *self.facts.values()])
        for move in self._moves:
            move["facts"] = self._unasked(move["facts"], [move["say"]])
        user = User(opening=self._opening, facts=self.facts, moves=[Move(**move) for move in self._moves])
        journal = [_talk(START_TASK, {}, self._opening), *self._journal, _talk(FINISH_TASK, {"message": message}, None)]
        return user, [call.model_copy(update={"number": number}) for number, call in enumerate(journal, 1)]

    def _unasked(self, facts: dict[str, str], texts: Sequence[str]) -> dict[str, str]:
        """With what the user gave unasked, under the topic that another agent would ask it by."""
        sentences = [sentence for text in texts for sentence in _SENTENCE_GAP.split(text)]
        added = dict(facts)
        for tool, name, value in self._values:
            given = [sentence for sentence in sentences if says(sentence, value)]
            for topic in self._topics_of(tool, name) if given else ():
                if not says(added.get(topic, ""), value):
                    added[topic] = _joined(added.get(topic, ""), given[-1])
        return added

    def _topics_of(self, tool: str, argument: str) -> list[str]:
        """The topic that shares its name with the argument, or else with the tool."""
        rules = self._domain.rules
        verifying = {*rules.verified_by, *(by for n in rules.prerequisites if n.step == "verification" for by in n.by)}
        if tool in verifying and IDENTITY in self._topics:
            return [IDENTITY]
        for name in (argument, tool):
            words = {*stems(name.replace("_", " "))}
            if named := [topic for topic in self._topics if {*stems(topic.replace("_", " "))} <= words]:
                return named
        asked = hear(f"What is the {argument.replace('_', ' ')}?", self._topics).topics
        return [topic for topic in asked if topic != CONFIRM][:1]


def _talk(tool: str, arguments: dict[str, Any], reply: str | None) -> Call:
    return Call(number=0, tool=tool, arguments=arguments, told=arguments.get("message"), result={"user": reply})
