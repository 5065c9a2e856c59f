"""Reads the amounts, numbers, dates and times out of plain text.

The text is read once from left to right and each stretch counts as one thing, so the day of a date, the hour of a time
and the digits of an id are never also numbers.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal


@dataclass
class Figures:
    """The values that a text gives, by kind."""

    amounts: set[Decimal] = field(default_factory=set)
    numbers: set[Decimal] = field(default_factory=set)
    serials: set[str] = field(default_factory=set)
    """Runs of digits that could be an id."""
    dates: set[tuple[int | None, int, int]] = field(default_factory=set)
    """Year (None where the text gives none), month and day."""
    times: set[tuple[int, int]] = field(default_factory=set)


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NAMED = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_NTH = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth "
    "sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ORDINALS = {word: n for n, word in enumerate(_NTH.split(), 1)} | {"thirtieth": 30}
_SCALES = {"k": 1000, "t": 1000, "m": 1_000_000}
"""By first letter."""

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_UNIT = (
    r"(?:(?:business|working|calendar|more|extra|additional|full|loyalty|reward|bonus|vacation|leave|paid|unpaid"
    r"|sick|pto|overtime|bereavement|holiday|work|remaining|total) ){0,2}"
    r"(?:(?:second|minute|min|hour|hr|day|night|week|month|year|point|pt|mile|item|unit|piece|seat|room|guest|adult"
    r"|passenger|ticket|bag|order|parcel|package|device|licen[cs]e|vehicle|driver|instal?lment|payment|time|star"
    r"|digit|character|lb|kg|km|gb|tb)s|minute|hour|day|night|week|month|year|point|mile|item|unit|people|inch(?:es)?"
    r"|kg|km|gb|tb|percent|per cent)\b"
)
_CURRENCY = r"(?:usd|eur|gbp|cad|(?:us |u\.s\. )?dollars?|bucks|euros?)\b"
_WHOLE = r"(?!\w|[.,:]\d(?!\d{3}\b)|\.\d)"
_NO_QUANTITY = rf"(?! ?%|[ -]{_UNIT}| {_CURRENCY}| ?[ap]\.?m\b)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_TH = r"(?:st|nd|rd|th)?"
_YEAR = rf"(?:(?:(?: ?,)? ?|-| of | \()(?P<year>(?:19|20)\d\d){_WHOLE}{_NO_QUANTITY}|,? '(?P<short>\d\d)\b)?"
_DAYS = rf"(?P<days>(?:{_DAY}{_TH}(?:, {_DAY}{_TH}){{1,9}},? (?:and|or|&) |{_DAY}{_TH}(?: or |/))(?:the )?{_DAY}){_TH}"
_UNTIL = r"(?: ?- ?| (?:to|through|thru|until|till|and|&) (?:the )?)"
_HALF = r"[ap](?:\.m\b\.?|m\b)"
_SPELLED = "|".join([*_NAMED, "hundred", "thousand"])

_START = re.compile(
    rf"[$€£#]|(?<![\w.])\.\d|\d|\b(?:[a-z]\w*(?:-[a-z]+){{0,4}}[-+]?\d|{MONTH}|(?:{_SPELLED}|noon|midday|midnight|usd|eur|gbp)\b"
    rf"|[a-z]+(?:st|nd|rd|th) of {MONTH})",
    re.IGNORECASE,
)
_VALID = re.compile(r"(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?|\.\d+")
_COUNTED = re.compile(rf" ?%|(?: (?:to|or|-) \d+)?[ -]{_UNIT}| ?[x\u00d7] ", re.IGNORECASE)
_JOINED_UNIT = re.compile(rf"[xh]|hr|pt|ea|each|{_UNIT}", re.IGNORECASE)
_PRONOUN_BEFORE = re.compile(r"\b(?:no|the|this|that|which|any|each|every|new|old|other|another) $", re.IGNORECASE)
_PRONOUN_AFTER = re.compile(r" (?:moment|another|more thing)\b|-(?:time|off|way)\b", re.IGNORECASE)

_Reader = Callable[[re.Match[str], Figures], None]
_FORMS: list[tuple[re.Pattern[str], _Reader]] = []


def read_figures(text: str) -> Figures:
    """Read a text that has no Markdown or typography left in it."""
    found = Figures()
    for match, read in _stretches(text):
        read(match, found)
    return found


def figures_in_order(text: str) -> Iterator[tuple[int, int, Figures]]:
    """Where each stretch with digits or a spelled number starts and ends, and what it gives."""
    for match, read in _stretches(text):
        found = Figures()
        read(match, found)
        yield match.start(), match.end(), found


def _stretches(text: str) -> Iterator[tuple[re.Match[str], _Reader]]:
    at = 0
    while start := _START.search(text, at):
        at = start.start() + 1
        for pattern, read in _FORMS:
            if match := pattern.match(text, start.start()):
                yield match, read
                at = match.end()
                break


def _form(*patterns: str) -> Callable[[_Reader], _Reader]:
    """Registers a reader. Where several forms fit, the first one registered wins."""

    def register(read: _Reader) -> _Reader:
        _FORMS.extend((re.compile(pattern, re.IGNORECASE), read) for pattern in patterns)
        return read

    return register


@_form(
    rf"(?P<month>{MONTH})\.? (?:the )?{_DAYS}{_WHOLE}{_NO_QUANTITY}(?!/| (?:of )?{MONTH}){_YEAR}",
    rf"{_DAYS}(?!(?-i: may [a-z]))(?: of)? (?P<month>{MONTH})(?!\.? {_DAY}{_TH}{_WHOLE}{_NO_QUANTITY})\.?{_YEAR}",
)
def _days_of_a_month(match: re.Match[str], found: Figures) -> None:
    """Each day of "May 17, 18 and 19" and of "19 or 20 May"."""
    year, month = _year_and_month(match)
    found.dates.update((year, month, int(day)) for day in re.findall(r"\d+", match["days"]))


@_form(
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:T(?=\d)|Z?(?!\w))",
    r"(?P<day>\d\d?)(?P<mark>\.)(?P<month>\d\d?)\.(?P<year>20\d\d)(?!\w)",
    rf"(?P<day>{_DAY})-(?P<month>{MONTH})-(?P<short>\d\d){_WHOLE}(?![- ]{MONTH})",
    rf"(?P<day>1[3-9]|2\d|3[01])/(?P<month>0[1-9]|1[0-2])(?!/){_WHOLE}{_NO_QUANTITY}",
    r"(?P<month>\d\d?)(?P<mark>[-/])(?P<day>\d\d?)(?P=mark)(?:(?P<year>\d{4})|(?P<short>\d\d))(?![\w/])",
    rf"(?P<month>1[0-2]|0?[1-9])/(?P<day>{_DAY})(?!/){_WHOLE}{_NO_QUANTITY}",
    rf"(?P<month>{MONTH})\.?[ -]?(?:the )?(?P<day>{_DAY}){_TH}{_WHOLE}(?! ?%)"
    rf"(?:{_UNTIL}(?P<last>{_DAY}){_TH}{_WHOLE}{_NO_QUANTITY}(?!/| (?:of )?{MONTH}))?{_YEAR}",
    # Not the verb in "10 may apply", nor the room in "room 12 March 10".
    rf"(?P<day>{_DAY})(?!(?-i: may [a-z])){_TH}(?:{_UNTIL}(?P<last>{_DAY}){_TH})?(?: of | |-)?(?P<month>{MONTH})"
    rf"(?!\.? {_DAY}{_TH}{_WHOLE}{_NO_QUANTITY})\.?{_YEAR}",
)
def _date(match: re.Match[str], found: Figures) -> None:
    parts = match.groupdict()
    year, month = _year_and_month(match)
    day = int(parts["day"])
    if month > 12 and parts.get("mark"):
        month, day = day, month
    last = int(parts.get("last") or 0)
    if not 0 < last < day or match.start("month") < match.start("day"):
        found.dates.add((year, month, day))
    if last > day or (last and match.start("month") > match.start("day")):
        found.dates.add((year, month, last))


@_form(
    r"(?<!\ba )(?:(?P<tens>twenty|thirty)[ -])?"  # "A third of May's bill" is no date.
    rf"(?P<nth>{'|'.join(_ORDINALS)}) of (?P<month>{MONTH})(?!'s)\.?{_YEAR}"
)
def _spelled_date(match: re.Match[str], found: Figures) -> None:
    day = _NAMED[(match["tens"] or "zero").lower()] + _ORDINALS[match["nth"].lower()]
    found.dates.add((*_year_and_month(match), day))


def _year_and_month(match: re.Match[str]) -> tuple[int | None, int]:
    parts = match.groupdict()
    year = int(parts["year"]) if parts.get("year") else 2000 + int(parts["short"]) if parts.get("short") else None
    return year, int(parts["month"]) if parts["month"].isdecimal() else _MONTHS.index(parts["month"][:3].casefold()) + 1


@_form(
    rf"(?:(?P<first>1[0-2]|0?[1-9])(?::(?P<past>[0-5]\d))?{_UNTIL})?"
    rf"(?P<hour>1[0-2]|0?[1-9])(?:[:.](?P<minute>[0-5]\d)(?::\d\d)?)? ?(?P<half>{_HALF})",
    r"(?P<hour>[01]?\d|2[0-4])[:h](?P<minute>[0-5]\d)(?::\d\d(?:\.\d+)?(?:[-+]\d\d:\d\d(?!:))?|\+\d\d:\d\d)?(?!\d)",
    r"(?:12(?::00)? )?(?P<named>noon|midday|midnight)\b",
)
def _time(match: re.Match[str], found: Figures) -> None:
    parts = match.groupdict()
    if named := parts.get("named"):
        found.times.add((0 if named.lower() == "midnight" else 12, 0))
        return
    hour = int(parts["hour"]) % 24
    if half := parts.get("half"):
        hour = hour % 12 + (12 if half[0] in "pP" else 0)
    found.times.add((hour, int(parts["minute"] or 0)))
    if first := parts.get("first"):
        # "2-4 pm" starts at 14:00 and "11-1 pm" at 11:00.
        found.times.add(((hour - (hour - int(first)) % 12) % 24, int(parts["past"] or 0)))


@_form(r"# ?(?P<digits>\d+)(?![\w-]|[.,]\d)")
def _serial(match: re.Match[str], found: Figures) -> None:
    found.serials.add(match["digits"])


@_form(
    r"(?m:^|(?<=^ ))\d\d?[.)] (?=\S)",  # a list's numbering
    rf"{MONTH},? (?:19|20)\d\d\b",
    r"\d+(?:[-/:]\d+)+(?![\d.,]*[.,]\d)\w*",  # a range, a fraction, a telephone number
    r"(?!(?:usd|eur|gbp|x)\d)#?[a-z]\w*?(?:-[a-z]+){0,4}[-+]?(?<!\d)\d++(?!\.\d\d\b)\w*(?:[-.:]\d\w*)*",  # id, UTC+2
)
def _nothing(match: re.Match[str], found: Figures) -> None:
    """Digits that state no value."""


@_form(
    r"(?:(?P<sign>(?:usd|eur|gbp) ?[$€£]?|[$€£]) ?-?|x)?"
    rf"(?:(?P<digits>\d+(?:[.,]\d+)*|\.\d+)(?P<scale>k\b| thousand\b| million\b)?"
    rf"|(?P<words>(?:{_SPELLED})\b(?:(?:[ -]|(?<=hundred) and )(?:{_SPELLED})\b)*))"
    rf"(?:(?P<cents> ?¢|[ -]cents?\b)|(?P<currency> ?[$€£](?! ?\d)|[ -]?{_CURRENCY})"
    rf"(?:,? (?:and )?(?P<change>\d\d?|(?:{_SPELLED})(?:[ -](?:{_SPELLED}))?) cents?\b)?|(?P<tail>\w+))?"
)
def _quantity(match: re.Match[str], found: Figures) -> None:
    digits, tail, text = match["digits"], match["tail"], match.string
    money = match["sign"] or match["currency"] or match["cents"]
    counted = tail or match[0][0] in "xX" or _COUNTED.match(text, match.end())
    if digits and digits.isdecimal() and not (money or counted or match["scale"]):
        found.serials.add(digits)
    if (digits and not _VALID.fullmatch(digits)) or (tail and not _JOINED_UNIT.fullmatch(tail)):
        return
    value = Decimal(digits.replace(",", "")) if digits else _spelled(match["words"])
    if match["scale"]:
        value *= _SCALES[match["scale"].strip()[0].casefold()]
    if match["change"]:
        value += _spelled(match["change"]) / 100
    if money:
        found.amounts.add(value / 100 if match["cents"] and not match["sign"] else value)
    elif not _is_pronoun(match):
        found.numbers.add(value)
        if digits and not counted:
            found.amounts.add(value)


def _spelled(words: str) -> Decimal:
    total = group = 0
    for word in words.casefold().replace("-", " ").split():
        if word == "hundred":
            group = min(group or 1, 99) * 100
        elif word == "thousand":
            total, group = total + (group or 1) * 1000, 0
        else:
            group += int(word) if word.isdecimal() else _NAMED.get(word, 0)
    return Decimal(total + group)


def _is_pronoun(match: re.Match[str]) -> bool:
    """The "one" of "no one", "the new one" and "one moment"."""
    if match[0].lower() != "one":
        return False
    text, start, end = match.string, match.start(), match.end()
    before = _PRONOUN_BEFORE.search(text, max(0, start - 10), start)
    return bool(_PRONOUN_AFTER.match(text, end) or (before and not _COUNTED.match(text, end)))
