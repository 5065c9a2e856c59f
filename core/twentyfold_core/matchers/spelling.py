"""Whether a text mentions a fact, in any usual spelling and only as a whole token."""

import re
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from functools import lru_cache

from twentyfold_core.matchers.figures import MONTH, Figures, read_figures
from twentyfold_core.task import Fact
from twentyfold_core.values import normalised

_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad\\", "")
    | dict.fromkeys("*`\t\r", " ")
    | {"\u2019": "'"}
)
# An em dash is punctuation ("the total—102"), except inside what is plainly an id.
_EM_DASH_IN_ID = re.compile(r"(?<=[A-Z]{2})[\u2014\u2015](?=\d)")
# So is an en dash between an id and a word.
_EN_DASH_AT_ID = re.compile(r"(?<=\d)\u2013(?=[a-z]{2})|(?<=[a-z]{2})\u2013(?=[A-Z]{2,}-\d)")
# A program may print in colour or as JSON, and a model may escape its line breaks twice.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([nrt]))")
_EMPHASIS = re.compile(r"(?<![^\W_])_+|_+(?![^\W_])")
_SPACES = re.compile("  +")
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")
_ID_PART = re.compile(r"[^\W\d_]+|\d+|[^\w\s#-]")
_ID_GAP = re.compile(r" ?[-_]? ?#?")
_MAX_ID_GAP = 4
_ID_GOES_ON = re.compile(r"[-_@]?[^\W_]|[.,]\d")
_ID_BEGAN_EARLIER = re.compile(r"(?<=[^\W_])|(?<=[^\W_][-_@])")
_NEAR_DAYS = 90
_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
# "Wednesday the 20th" needs no month. One that follows it is read with it, as a date in full.
_WEEKDAY_AND_DAY = re.compile(
    rf"\b({'|'.join(_WEEKDAYS)})day,? (?:the )?(\d\d?)(?:st|nd|rd|th)\b(?!,? (?:of\b|{MONTH}))"
)


def mentions(text: str, fact: Fact) -> bool:
    """True if `text` gives the fact's value or one of its spellings. Rivals and renaming are the caller's job."""
    if fact.kind == "substring":
        lowered = text.lower().replace(",", "")
        return any(value.lower() in lowered for value in (fact.value, *fact.spellings))
    return _has_value(text, fact) or any(_has_words(text, spelling) for spelling in fact.spellings)


def mentions_rival(text: str, fact: Fact, rival: str) -> bool:
    """A date with no year is not taken for a rival that lies far off in another year: it may well be next year's."""
    if fact.kind == "date":
        day, other = date.fromisoformat(fact.value[:10]), date.fromisoformat(rival[:10])
        if other.year != day.year and abs((other - day).days) > _NEAR_DAYS:
            return (other.year, other.month, other.day) in _figures(text).dates
    return mentions(text, Fact(kind=fact.kind, value=rival))


def gives_away(text: str, fact: Fact) -> bool:
    """For what must never be told, where the plural tells as much."""
    plurals = [f"{words}s" for words in (fact.value, *fact.spellings) if words.strip() and fact.kind == "text"]
    return mentions(text, fact) or any(_has_words(text, plural) for plural in plurals)


def _has_value(text: str, fact: Fact) -> bool:
    match fact.kind:
        case "amount":
            return abs(Decimal(fact.value)) in _figures(text).amounts
        case "number":
            return abs(Decimal(fact.value)) in _figures(text).numbers
        case "date":
            day, dates = date.fromisoformat(fact.value[:10]), _figures(text).dates
            in_full = (day.year, day.month, day.day) in dates or (None, day.month, day.day) in dates
            return in_full or (_WEEKDAYS[day.weekday()], str(day.day)) in _WEEKDAY_AND_DAY.findall(_folded(text))
        case "time":
            moment = time.fromisoformat(fact.value)
            return (moment.hour, moment.minute) in _figures(text).times
        case "id":
            return _has_id(text, fact.value)
        case _:
            return _has_words(text, fact.value)


@lru_cache(maxsize=512)
def plain_text(text: str) -> str:
    """The text without Markdown and typography."""
    text = _COLOUR.sub("", _ESCAPE.sub(_unescaped, text))
    if not text.isascii():
        text = _EN_DASH_AT_ID.sub(" - ", text)
        text = _EM_DASH_IN_ID.sub("-", normalised(text))
        text = text.replace("\u2014", " - ").replace("\u2015", " - ")
    text = text.translate(_PLAIN)
    return _SPACES.sub(" ", _EMPHASIS.sub(" ", text) if "_" in text else text)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else "\n" if escape[2] == "n" else " "


@lru_cache(maxsize=512)
def _figures(text: str) -> Figures:
    return read_figures(plain_text(text))


@lru_cache(maxsize=1024)
def _words(text: str) -> str:
    words = f" {' '.join(_WORD.findall(plain_text(text).casefold()))} "
    # One word, so that it does not pass for "tomorrow".
    return words.replace(" day after tomorrow ", " day-after-tomorrow ")


def _has_words(text: str, phrase: str) -> bool:
    words = _words(phrase)
    return not words.isspace() and words in _words(text)


def _has_id(text: str, value: str) -> bool:
    # Walks the text by hand: compiling a pattern for each id would cost more than the rest of grading.
    parts = _ID_PART.findall(plain_text(value).casefold())
    if len(parts) == 1 and parts[0].isdecimal():
        return parts[0] in _figures(text).serials
    text = _folded(text)
    for start in _starts(text, parts):
        inside_address = "@" in value and text[start - 1 : start] in (".", "+")
        if not inside_address and not _ID_BEGAN_EARLIER.match(text, start) and _id_at(text, start, parts):
            return True
    return False


@lru_cache(maxsize=512)
def _folded(text: str) -> str:
    return plain_text(text).casefold()


def _starts(text: str, parts: list[str]) -> Iterator[int]:
    """Where the id could begin. It is sought by its longest part, as a list of a thousand ids shares the first."""
    if not parts:
        return
    anchor = max(range(len(parts)), key=lambda index: (len(parts[index]), index))
    reach = sum(len(part) + _MAX_ID_GAP for part in parts[:anchor])
    at = text.find(parts[anchor])
    while at >= 0:
        yield from (start for start in range(max(0, at - reach), at + 1) if text.startswith(parts[0], start))
        at = text.find(parts[anchor], at + 1)


def _id_at(text: str, at: int, parts: list[str]) -> bool:
    previous = ""
    for part in parts:
        if previous and (gap := _ID_GAP.match(text, at)):
            if gap.end() == at and previous.isdecimal() and part.isdecimal():
                return False  # "A-1-23" is not "A-123"
            at = gap.end()
        if not text.startswith(part, at):
            return False
        at, previous = at + len(part), part
    return not _ID_GOES_ON.match(text, at)
