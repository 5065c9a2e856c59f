import json
import sqlite3
from contextlib import closing

import pytest

from support.authoring import write
from twentyfold import InputError
from twentyfold_core.rules import Column
from twentyfold_core.task import Task, User
from twentyfold_servers.files.cells import read_value
from twentyfold_servers.files.documents import Text

CLEAN = "id,country,price,sent,fragile\n01234,NO,1219.90,2026-03-25,true\nP-2,Côte,5.00,2026-03-04,false\n"
EXPECTED = [("01234", "NO", "1219.90", "2026-03-25", True), ("P-2", "Côte", "5.00", "2026-03-04", False)]
COLUMNS = ("id", "country", "price", "sent", "fragile")


def rows(domain, table="parcels"):
    with closing(domain.fork(Task(id="t", user=User()))) as fork:
        return fork.rows(table)


def chosen(domain):
    return [tuple(row[name] for name in COLUMNS) for row in rows(domain)]


SAME = {
    "clean": ("parcels.csv", CLEAN),
    "bom and crlf": ("parcels.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
    "utf-16 tabs": ("Parcels.TSV", CLEAN.replace(",", "\t").encode("utf-16")),
    "titles and gaps": ("parcels.csv", "Parcels, March\n\n,,,,\n" + CLEAN.replace("\n", ",\n\n-,--,\n")),
    "german": (
        "parcels.csv",
        "sep=;\nID;Country;Price;Sent;Fragile\n01234;NO;1.219,90 €;25.03.2026;YES\nP-2;Côte;5;04.03.2026;no\n",
    ),
    "american": (
        "parcels.csv",
        'id, country, price, sent, fragile\n="01234", NO, "$1,219.90", 3/25/2026, Y\nP-2, Côte, 5, 3/4/2026, \n',
    ),
    "british": ("parcels.csv", CLEAN.replace("2026-03-25", "25/03/2026").replace("2026-03-04", "04/03/2026")),
    "yaml": (
        "parcels.yaml",
        "- {id: 01234, country: NO, price: 1219.90, sent: 25 March 2026, fragile: on}\n"
        "- {id: P-2, country: Côte, price: 5, sent: 2026-03-04, fragile: NO}",
    ),
    "json": ("all.json", json.dumps({"parcels": [dict(zip(COLUMNS, row, strict=True)) for row in EXPECTED]})),
    "json numbers": (
        "parcels.json",
        json.dumps([dict(zip(COLUMNS, row, strict=True), price=float(row[2])) for row in EXPECTED]),
    ),
}


@pytest.mark.parametrize(("name", "content"), SAME.values(), ids=SAME)
def test_every_form_gives_the_same_rows(post, name, content):
    write(post.data / "seed" / name, content)
    assert chosen(post) == EXPECTED


def test_what_is_left_out_takes_its_default(post):
    write(post.data / "seed/parcels.csv", 'id,label,size,tags\nA,,,\nB,null,Extra Large,"[""x""]"\n')
    write(post.data / "seed/stops.csv", "parcel id,number,town\nA,1,\n")
    found = [(row["label"], row["size"], row["tags"], row["country"]) for row in rows(post)]
    assert found == [("plain", "small", [], None), ("null", "extra_large", ["x"], None)]
    assert rows(post, "stops") == [{"parcel_id": "A", "number": 1, "town": ""}]


@pytest.mark.parametrize(("kind", "prices"), [("REAL", (1219.8 + 0.1, 5)), ("INTEGER", (121990, 500))])
def test_a_database_is_read_with_its_log_and_left_alone(post, kind, prices):
    path = write(post.data / "seed/live.db", b"")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"CREATE TABLE Parcels (id TEXT, country, price {kind}, sent, fragile, internal)")
        db.execute("CREATE TABLE audit (line)")
        for row, price in zip(EXPECTED, prices, strict=True):
            db.execute("INSERT INTO Parcels VALUES (?, ?, ?, ?, ?, 1)", (*row[:2], price, *row[3:]))
        files = [path, path.with_name("live.db-wal")]
        before = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        assert chosen(post) == EXPECTED
        assert [(file.stat().st_size, file.stat().st_mtime_ns) for file in files] == before


BAD = [
    ("parcel.csv", CLEAN, "parcel.csv: Unknown table 'parcel'. Did you mean 'parcels'?"),
    ("parcels.csv", "Title\nid,prise\nA,1\n", "line 2: Unknown column 'prise'. Did you mean 'price'?"),
    ("parcels.csv", "A,1\nB,2\n", "line 1: no row names the table's columns"),
    ("parcels.csv", "id,price,Price\nA,1,2\n", "line 1: the column 'price' is given twice"),
    ("parcels.csv", "id,price\nA,19,90\n", "line 2: the row has 3 cells"),
    ("parcels.csv", 'id,label\nA,"two\nlines"\nB,"open\n', "line 4: not valid CSV"),
    ("parcels.csv", "id,sent\n\nA,01/02/2026\n", "line 3: sent: '01/02/2026' could be day first or month first"),
    ("parcels.csv", "id,price\nA,1.234\n", "line 2: price: '1.234' could be 1234 or 1.234"),
    ("parcels.csv", "id,price\nA,2.50\nB,1.234\n", "line 3: price: '1.234' is not a whole number of cents"),
    ("parcels.csv", "id,size\nA,smal\n", "line 2: size: Unknown value 'smal'. Did you mean 'small'?"),
    ("parcels.csv", "id,price,sent\nA,1,\nTotal,1,\n", "line 3: this looks like a row of totals"),
    ("parcels.csv", "id\nA\nA\n", "line 3: another row has the same parcels.id"),
    ("parcels.csv", "id,label\nA,caf\xe9\n".encode("cp1252"), "line 2: the text is not UTF-8"),
    ("stops.csv", "parcel_id,number,town\n\nZ,1,Ely\n", "stops.csv, line 3: parcel_id points at no row of parcels"),
    ("stops.csv", "parcel_id,number\nZ,1\n", "line 2: stops.town needs a value"),
    ("parcels.yaml", "- id: A\n  pieces: 2.5\n", "line 2: pieces: '2.5' is not a whole number"),
    ("parcels.json", '[{"id": "A"},\n {"id": }]', "line 2: not valid JSON"),
    ("parcels.json", '[{"id": "A"}, {"di": "B"}]', "row 2 of parcels: Unknown column 'di'"),
    ("parcels.json", '[{"id": "A", "id": "B"}]', "the key 'id' is given twice"),
    ("parcels.json", "[" * 100_000, "limit of 32 levels"),
    ("parcels.json", '[{"id": "A", "tags": ' + "[" * 40 + "]" * 40 + "}]", "limit of 32 levels"),
    ("parcels.json", "[1]", "row 1 of parcels: a mapping of columns to values belongs here"),
    ("parcels.xlsx", "PK", "Save it as CSV"),
    ("parcels.db", "not a database, though long enough to be one", "cannot read it as SQLite"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=[case[2][:40] for case in BAD])
def test_a_fault_is_named(post, name, content, message):
    write(post.data / "seed" / name, content)
    with pytest.raises(InputError) as caught:
        rows(post)
    assert name in str(caught.value)
    assert message in str(caught.value)


def test_a_file_past_the_limit_is_refused_unread(post):
    with write(post.data / "seed/parcels.csv", "id\n").open("r+b") as file:
        file.truncate(2**33)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        rows(post)


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        *[("money", text, "1234.50") for text in ("1234.5", "1,234.50", "1.234,50", "1\xa0234,50", "1'234.50")],
        *[("money", text, "-19.90") for text in ("(19.90)", "-$19.90", "\u221219,9", "$-19.90")],
        ("money", "1,234", "1234.00"),
        ("money", "12,34,567.00", "1234567.00"),
        ("money", "1.234.567", "1234567.00"),
        ("money", "-0.00", "0.00"),
        ("integer", "01234", 1234),
        ("integer", "2.0", 2),
        ("float", "1.234", 1.234),
        ("float", "0,125", 0.125),
        ("float", "1.5E-3", 0.0015),
        *[("date", text, "2026-03-10") for text in ("2026/3/10", "Tue, 10 Mar 2026", "March 10th, 2026", "10.03.2026")],
        ("time", "12:30", "12:30:00"),
        ("time", "12:05 am", "00:05:00"),
        ("time", "9:05:30", "09:05:30"),
        ("datetime", "25/03/2026 2:30 PM", "2026-03-25T14:30:00"),
        ("text", "12:30", "12:30"),
    ],
)
def test_spellings(kind, text, value):
    assert read_value(Text(text, 1), Column(type=kind)) == value


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        *[
            ("money", text)
            for text in ("1,23,4", "1,234,50", "1.2.3", "NaN", "1e999", "19.90.", "$", "1 2", "9" * 5000)
        ],
        *[("date", text) for text in ("10/03/26", "2026-02-30", "March 10", "2026-03-10 09:00", "46080", "13/13/2026")],
        ("float", "1,234"),
        ("float", "1e999"),
        ("integer", "1.000"),
        ("time", "1230"),
        ("boolean", "maybe"),
    ],
)
def test_what_is_not_plain_is_refused(kind, text):
    with pytest.raises(ValueError, match=r"'"):
        read_value(Text(text, 1), Column(type=kind))
