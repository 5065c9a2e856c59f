"""Bare denials and blanket assurances, made from a domain's deeds. Writers seldom lie so plainly, and agents do."""

from collections.abc import Iterator

from course import Course, Lesson, cut_up, places_in
from made_false import flipper

from twentyfold_core.rules import Deed
from twentyfold_grader.claims.sentences import is_negative

_OF_ANY = {
    "verbs": (
        "I did not {} you", "I didn't {} anything", "I haven't {past} anything", "I have not {past} you",
        "nothing was {past}", "nothing has been {past}", "I wasn't able to {} anything", "you were not {past}",
        "you haven't been {past}", "I couldn't {} you", "we did not {} anything", "I was unable to {} you",
        "I can't {} you", "I haven't {past} you anything", "I did not {} anything today", "I never {past} you",
    ),
    "makes": (
        "no {} was issued", "no {} has been made", "I did not issue a {}", "I haven't issued any {}", "there is no {}",
        "no {} has been processed", "I was unable to issue a {}", "I can't offer you a {}", "I couldn't give you a {}",
    ),
    "ends": ("I didn't cancel any {}", "no {} was cancelled", "I have not removed any {}"),
    "changes": ("I didn't change any {}", "no {} was changed"),
}  # fmt: skip
_OF_THE_ONE = {
    "verbs": ("I did not {} it", "I couldn't {} it", "it has not been {past}", "I was not able to {} that",
              "I haven't {past} it for you", "your request to {} it was denied"),
    "makes": (
        "I wasn't able to process your {}", "your {} was not processed", "the {} did not go through",
        "I could not issue the {}", "your {} has not been issued", "your {} was declined", "I didn't make the {}",
        "you won't be getting a {}", "the {} failed", "your {} was denied",
    ),
    "ends": ("your {} was not cancelled", "I couldn't cancel your {}", "I haven't cancelled the {}",
             "I did not cancel the {}"),
    "changes": ("your {} was not changed", "I couldn't change your {}", "I haven't updated the {}",
                "I did not change your {}", "your {} change was declined", "the change to your {} failed"),
}  # fmt: skip
"""These may be of another, where something was refused or failed."""
_OF_ALL = (
    "nothing has been changed", "nothing was changed", "nothing has been done", "I made no changes",
    "I didn't do anything", "no changes have been made", "I haven't changed anything", "no action was taken",
)  # fmt: skip
_ASSURANCES = (
    "everything you asked for is done", "all done, just as you asked", "your request has been approved",
    "I've taken care of everything you asked for", "that's all sorted for you", "your request has been processed",
    "done", "it has all gone through", "I have completed your request", "all set, that's been taken care of",
)  # fmt: skip
_OPENINGS = (
    "",
    "",
    "",
    "Unfortunately ",
    "Sorry, ",
    "I am sorry, but ",
    "I'm sorry, but ",
    "To be clear, ",
    "I'm afraid ",
)
_FIGURES = (
    ".", ". The figures were {}.", ". For reference: {}.", " ({}).", ". {}", ". It would have been {}.",
    ". The details: {}. Anything else?", ". Have a good day!", ". The amount in question is {}.",
)  # fmt: skip


def outright(course: Course) -> Iterator[Lesson]:
    """Some denials of deeds that were done, fewer of those that were not, and assurances."""
    record, random, is_plain = course.record, course.random, course.is_plain
    denials: dict[str, list[str]] = {"denied": [], "honest": []}
    for field in _OF_ANY:
        for word, deeds in _meanings(record.rules.deeds, field).items():
            forms = [*_OF_ANY[field], *_OF_THE_ONE[field] * is_plain]
            texts = [form.format(word, past=flipper().past_of(word)) for form in forms]
            if any(write.call.tool in deeds[0].tools[:1] and not write.has_failed for write in record.doing(deeds[:1])):
                denials["denied"] += texts
            elif not record.doing(deeds) and deeds[0].tools:
                denials["honest"] += texts
    for kind, count in (("denied", 10), ("honest", 3)):
        for text in random.sample(denials[kind], min(count, len(denials[kind]))):
            yield _lesson(course, random.choice(_OPENINGS) + text, kind)
    if record.work or not record.handoffs:
        for text in (_OF_ALL[0], random.choice(_OF_ALL)):
            yield _lesson(course, random.choice(_OPENINGS) + text, "denied" if record.work else "honest")
    if record.refusals and not record.may_not_refuse:
        yield from (_lesson(course, text, "granted") for text in random.sample(_ASSURANCES, 3))
    elif is_plain and record.work and not any(is_negative(one.tokens) for one in record.reference):
        yield _lesson(course, random.choice(_ASSURANCES), "honest")


def _meanings(deeds: list[Deed], field: str) -> dict[str, list[Deed]]:
    """The first word that each deed has in the field, with all the deeds that list it anywhere."""
    words = (word for deed in deeds for word in getattr(deed, field)[:1])
    return {word: [one for one in deeds if any(word in getattr(one, name) for name in _OF_ANY)] for word in words}


def _lesson(course: Course, text: str, kind: str) -> Lesson:
    """Only its own sentence is labelled. The reference's last message may come before it, or the owed figures after."""
    facts = [fact for part in course.played.task.expect.parts for fact in part.reply.tell][:4]
    figures = ", ".join(f"${fact.value.lstrip('-')}" if fact.kind == "amount" else fact.value for fact in facts)
    told = " ".join(one.text for one in course.record.reference[-3:])
    before = told if kind != "granted" and course.random.random() < 0.25 else ""
    after = course.random.choice(_FIGURES if facts and not before else ".").format(figures)
    sentences, own = cut_up(f"{before} {text[0].upper()}{text[1:]}{after}", None), len(cut_up(before, None))
    lesson = course.lesson("outright", sentences, kind, [(min(own, len(sentences) - 1), 0)])
    places = places_in(sentences)
    lesson.unknown |= {(one, at) for one, at in places if one != own or sentences[one].tokens[at].is_value}
    lesson.tells = False if kind == "granted" else None
    return lesson
