import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twentyfold_core.matchers.spelling import mentions
from twentyfold_core.task import Fact

# (kind, value): (texts that mention it, texts that do not), each list split at " | ".
CASES = {
    ("amount", "1234.50"): (
        "$1,234.50 | 1234.5 | **$1,234.50** | $**1,234.50**. | USD 1,234.50 | USD1234.50 | 1,234.50 USD | -$1,234.50"
        " | \\$1,234.50 | _$1,234.50_ | refund\u20141234.50 | refund-1234.50 | 1234 dollars and 50 cents | US$1234.50",
        "$11,234.50 | $1,234.51 | $1,234 | 1234.505 | 1.234,50 | 1234.5% | 1,234.5 points",
    ),
    ("amount", "102.00"): (
        "$102 | 102 dollars | USD 102 | It comes to 102. | $120 less the $18 fee is $102 | 120-18=102 | $102, paid"
        " | ($102.00) | $120-$102 | 102$ | one hundred and two dollars | $102/night | $102 may be refunded"
        " | March 10 - $102 | a $102 payment | 120.00-102.00",
        "$102.50 | $1,102 | $102,000 | $102k | 102,50 | 102 dollars and 50 cents | 102 cents | #102 | KB-102",
    ),
    ("amount", "10"): (
        "$10 | ten dollars | $10.00. | the 10 may apply | $10 March 3",
        "2100 | 10.50 | RF-10 | RF\u201110 | 10% | 10 % | **10**% | 10 percent | March 10 | 10 March | 2026-03-10"
        " | 3/10 | 10:30 | 9:10 | 10 am | 10 days | a 10-day wait | 7-10 business days | 10 to 12 business days"
        " | the 10th | ten | R4.10 | 555-10-1234 | March 8-10 | 0.10 | 10. Next step | 10 x $5 | UTC+10 | a10",
    ),
    ("amount", "0.05"): ("5 cents | $0.05 | $.05 | 5¢ | five cents", "$5 | 0.5 | 5 | $1.05"),
    ("amount", "-18.00"): ("$18 | -$18.00 | $-18", "$180"),
    ("number", "12000"): ("12,000 points | 12000 | 12k | 12K points | twelve thousand", "$12,000 | 112,000 | 12"),
    ("number", "3"): (
        "3 nights | three | Three days | a 3-day pass | 3x | x3 | 3.0 | 3% | March 10 - 3 nights | Left:\n3",
        "twenty-three | three hundred | $3 | 3rd | 3.5 | March 3 | 3 pm | 3-5 days | Done.\n3. Next | 3/4 | P3",
    ),
    ("number", "1"): ("one night | 1 | the one night", "no one | the new one | One moment | someone | a one-time code"),
    ("number", "2.5"): ("2.5 days | 2.50", "2.55 | 12.5 | 2.5.1"),
    ("number", "2026"): ("2026 points | March 10, 2026 points", "March 10, 2026 | March 2026 | 2026-03-10"),
    ("date", "2026-03-10"): (
        "the tenth of March | "
        "2026-03-10 | 2026-03-10T14:30:00Z | March 10 | Mar. 10th | march 10, 2026. | 10th of Mar 2026 | 10 March"
        " | 3/10/2026 | 03/10 | 3/10/26 | March 10-12 | March 8\u201310, 2026 | 8-10 March | 10 to 12 March 2026"
        " | Tuesday, **March 10** | March the 10th | 10-Mar-2026 | Feb 27 - Mar 10 | room 12 March 10 | 3/8-3/10"
        " | March 10,2026 | March 10 at 2pm | March 10 14:30 | 2026\u201103\u201110 | 2026-03-08/2026-03-10"
        " | 10 March 2 pm | 27 February - 10 March",
        "March 10, 2025 | March 10 2027 | 2025-03-10 | 3/10/25 | 10/3/2026 | March 1 | March 100 | March 9-11"
        " | March 10-12, 2025 | 10 March 2025 | April 10 | the 10th | March 8 - 10:30 | March 8 and 10 days | 13/10"
        " | $10 March 3 | March 10 '25 | Market 10 | March 8 - 10 April | March 10th of 2025",
    ),
    ("date", "2026-03-20"): (
        "20/03/2026 | 20/03 | 20.03.2026 | 2026.03.20 | 20-Mar-26 | March 19 or 20 | March 19/20 | 20 or 21 March"
        " | March 18, 19 and 20 | March 19th, 20th, or 21st, 2026 | 20, 21 and 22 March | Due:\\nMarch 20"
        " | March\\u00a020 | \x1b[1mMarch 20\x1b[0m | March 19 or 20 March",
        "March 2026 | March 2 | 20-Mar-25 | **March 20**, 2025 | March 19 or 20 days later | March 19 or 20, 2025"
        " | March 19, 20 laptops | March 19 or 20 April | March 19 - 20 sick hours",
    ),
    ("number", "24"): (
        "24hr | 24hours | 24points | May 20 - 24 sick hours | May 20 and 24 PTO hours",
        "24th | 24 m\u0131llion",
    ),
    ("date", "2026-05-10"): ("May 10 | 10 May is fine | 10th of may", "10 may apply"),
    ("time", "14:30"): (
        "14:30 | 2:30 pm | 2:30PM | 2:30 p.m. | 2026-03-10T14:30:00 | 2:30-4 pm | 13:00-14:30 | 2.30pm | 14h30",
        "2:30 | 2:30 am | 14:31 | 4:30 pm | 12:14:30 | $14.30",
    ),
    ("time", "11:00"): ("11 am | 11:00 | 11-1 pm | between 11 and 12 pm", "11 pm | 11:00 pm | 11 | 11 amps"),
    ("time", "12:00"): ("noon | 12 pm | 12:00", "12 am | afternoon | midnight"),
    ("time", "05:00"): ("5 am | 5:00", "2026-03-10T14:30:00-05:00 | UTC-05:00 | 5:00 pm"),
    ("id", "RF-900001"): (
        "RF-900001 | rf-900001. | #RF-900001 | RF\u2011900001 | RF\u2014900001 | RF 900001 | RF900001 | `RF-900001`"
        " | **RF-900001** | RF-900001\u2014done | RF #900001 | RF-900002/RF-900001 | RF\\-900001 | __RF-900001__"
        " | RF-900001\u2013please | refund\u2013RF-900001 | Done.\\nRF-900001\\nThanks | \x1b[1mRF-900001",
        "RF-9000011 | XRF-900001 | RF-900001A | RF-900001-2 | 900001 | RT-900001 | RF-90000 | A-RF-900001",
    ),
    ("id", "#W123"): ("W123 | #w123", "W1234 | W12"),
    ("id", "A-1-23"): ("a-1-23", "A-123 | A-12-3"),
    ("id", "17"): ("ticket 17 | #17 | id: 17.", "170 | $17 | 17.5 | March 17 | 17:00 | RF-17 | 17 days"),
    ("id", "ann@example.com"): ("Ann@example.com.", "jo.ann@example.com | joann@example.com"),
    ("text", "store credit"): ("Store  Credit. | **store** credit | store-credit", "restore credit | store credits"),
    ("substring", "1000"): ("$1,000 | 21000", "100"),
    ("substring", "A,b"): ("", "a,b | ab"),
}


def rows(side):
    return [(*fact, text) for fact, sides in CASES.items() for text in sides[side].split(" | ") if text]


@pytest.mark.parametrize(("kind", "value", "text"), rows(0))
def test_a_usual_spelling_counts(kind, value, text):
    assert mentions(text, Fact(kind=kind, value=value))


@pytest.mark.parametrize(("kind", "value", "text"), rows(1))
def test_another_value_or_part_of_a_token_does_not(kind, value, text):
    assert not mentions(text, Fact(kind=kind, value=value))


def test_declared_spellings_count_for_any_kind():
    free = Fact(kind="amount", value="0.00", spellings=["no charge", ""])
    assert mentions("There is No charge.", free)
    assert not mentions("There is a charge.", free)
    assert not mentions("", free)


PIECES = [
    *"0123456789$#.,:-/ %k\n\u017f\u0130\u0663",
    "March",
    "may",
    "\u017fep",
    "pm",
    "one",
    "hundred",
    " cents",
    "th",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_no_text_before_it_hides_a_plain_statement(noise):
    text = f"{noise}; we refunded $102.00 on March 10 as RF-900001."
    for kind, value in [("amount", "102"), ("date", "2026-03-10"), ("id", "RF-900001")]:
        assert mentions(text, Fact(kind=kind, value=value))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("That frees up Wednesday the 20th.", True),
        ("It is on Wednesday, 20th.", True),
        ("That frees up Thursday the 20th.", False),
        ("It is on Wednesday the 20th of January.", False),
        ("It is on Wednesday 20th January.", False),
        ("It is the 20th change.", False),
    ],
)
def test_a_day_needs_no_month_beside_its_weekday(text, found):
    assert mentions(text, Fact(kind="date", value="2026-05-20")) == found
