"""Requests with alternatives, against the same endings multiplied out."""

import itertools
from collections import Counter
from random import Random

import pytest

from support.journals import ORDER, add, change, edit, refund, verdict, wants, wants_order
from twentyfold_grader import requests as search


def request(name, *alternatives):
    return {"name": name, "alternatives": list(alternatives)}


def way(*effects, tell=(), never=()):
    return {"effects": list(effects), "reply": {"tell": list(tell), "never": list(never)}}


def word(value):
    return {"kind": "text", "value": value}


KETTLE = request(
    "kettle",
    way(
        wants("refunds", "RF-1", amount="5.00"), wants_order(status="returned"), tell=[{"kind": "id", "value": "RF-1"}]
    ),
    way(wants("tickets", size="swap"), wants("log", word="swapped"), tell=[word("replacement")]),
)
REFUNDED = (refund(7, "5.00"), edit(status="returned"))
SWAPPED = (add("tickets", id=3, size="swap"), add("log", word="swapped", at="9:00"))


@pytest.mark.parametrize(
    ("steps", "status", "nearest"),
    [
        ((*REFUNDED, "It is RF-7."), "pass", set()),
        ((*SWAPPED, "A replacement is coming."), "pass", set()),
        ((*REFUNDED, "It is RF-1."), "fail", {1}),
        ((*SWAPPED, "It is RF-7."), "fail", {2}),
        ((*REFUNDED, "A replacement is coming."), "fail", {1}),
        ((REFUNDED[0], SWAPPED[1], "RF-7, and a replacement."), "fail", {1}),
        ((*REFUNDED, *SWAPPED, "RF-7, and a replacement."), "fail", {1}),
        ((add("tickets", id=3, size="swop"), SWAPPED[1], "A replacement."), "fail", {2}),
    ],
)
def test_a_request_is_met_by_exactly_one_alternative(steps, status, nearest):
    found = verdict([], *steps, requests=[KETTLE])
    assert found.status == status
    named = {finding.note.rpartition("The nearest is ")[2] for finding in found.findings}
    assert named == {f'alternative {number} of the request "kettle".' for number in nearest}


@pytest.mark.parametrize(("refunds", "tickets"), [(10, 10), (20, 0), (10, 9), (10, 11), (1, 0)])
def test_twenty_requests_that_look_alike_need_a_row_each(monkeypatch, refunds, tickets):
    monkeypatch.setattr(search, "_MAX_STEPS", 40)
    alike = [request(str(n), way(wants("refunds", amount="5.00")), way(wants("tickets", size="s"))) for n in range(20)]
    steps = [refund(n, "5.00") for n in range(refunds)] + [add("tickets", id=n, size="s") for n in range(tickets)]
    assert verdict([], *steps, requests=alike).status == ("pass" if refunds + tickets == 20 else "fail")


def test_one_conflict_is_not_found_again_under_every_other_choice(monkeypatch):
    monkeypatch.setattr(search, "_MAX_STEPS", 100)
    free = [request(str(n), way(), way(wants("log", optional=True, word=str(n)))) for n in range(18)]
    a, b, c, d = (wants("tickets", size=size) for size in "abcd")
    clash = [request("x", way(a, b), way(c, d)), request("y", way(a, d), way(c, b))]
    steps = [add("tickets", id=n, size=size) for n, size in enumerate("abcd")]
    assert verdict([], *steps, requests=free + clash).status == "fail"


def random_way(rng, labels, tickets, may_edit):
    """Drawn from so few values that alternatives and requests compete for the same rows."""
    effects, tell, tickets = [], [], list(tickets)
    for _ in range(rng.randrange(3)):
        kind, optional, label = rng.randrange(6), rng.random() < 0.2, next(labels)
        if kind == 0:
            amount = rng.choice(["5.00", "6.00", {"$between": ["5.00", "6.00"]}])
            effects.append(wants("refunds", f"RF-{label}", optional, amount=amount))
            tell += [{"kind": "id", "value": f"RF-{label}"}] * (not optional and rng.random() < 0.6)
        elif kind == 1:
            effects.append(wants("tickets", label, size=rng.choice("sm")))
            tickets.append(label)
        elif kind == 2 and tickets:
            key = {"ticket": rng.choice(tickets), "place": str(label)}
            effects.append({"change": "insert", "table": "lines", "key": key, "values": {"count": rng.choice("12")}})
        elif kind == 3 and may_edit and all(one["table"] != "orders" for one in effects):
            effects.append(wants_order(status=rng.choice(["held", "placed", "sent"])))
        elif kind == 4:
            old, new = {"word": rng.choice("ab")}, {"word": rng.choice("cd")}
            effects.append({"change": "update", "table": "log", "key": old, "values": new, "optional": optional})
        else:
            effects.append(wants("log", optional=optional, word=rng.choice("cd")))
    tell += [word(rng.choice(["red", "blue"]))] * (rng.random() < 0.3)
    return way(*effects, tell=tell, never=[word("green")] * (rng.random() < 0.2))


def merged(ways):
    tell, never = ([fact for one in ways for fact in one["reply"][kind]] for kind in ("tell", "never"))
    return way(*(effect for one in ways for effect in one["effects"]), tell=tell, never=never)


def random_session(rng, ways):
    """Does these ways with other ids and in another order, and sometimes slips."""
    whole = merged(ways)
    ids = dict(enumerate(rng.sample(range(1, 60), 59)))
    steps = []
    for one in whole["effects"]:
        key, values = one["key"] or {}, one["values"]
        if rng.random() < (0.5 if one.get("optional") else 0.04):
            continue
        if one["table"] == "refunds":
            amount = values["amount"] if isinstance(values["amount"], str) else rng.choice(["5.00", "6.00"])
            steps.append(refund(ids[int(key["id"][3:])], amount))
        elif one["table"] == "tickets":
            steps.append(add("tickets", id=ids[key["id"]], **values))
        elif one["table"] == "lines":
            steps.append(add("lines", ticket=ids[key["ticket"] + (rng.random() < 0.1)], place=key["place"], **values))
        elif one["table"] == "orders":
            steps.append(change("orders", ORDER, ORDER | values))
        else:
            steps.append(change("log", key | {"at": "1"} if key else None, values | {"at": "2"}))
    rng.shuffle(steps)
    facts = [fact["value"] for fact in whole["reply"]["tell"] if rng.random() < 0.9]
    words = [f"RF-{ids[int(fact[3:])]}" if fact.startswith("RF-") else fact for fact in facts]
    return [*steps, ", ".join(["Done", *words, *["green"] * (rng.random() < 0.15)])]


def compare(seed):
    rng, labels = Random(seed), itertools.count(1)
    common = random_way(rng, labels, [], may_edit=False)
    tickets = [one["key"]["id"] for one in common["effects"] if one["table"] == "tickets"]
    options = [[random_way(rng, labels, tickets, at == 0) for _ in range(rng.randint(1, 3))] for at in range(3)]
    requests = [request(str(at), *ways) for at, ways in enumerate(options)]
    first, *others = (merged([common, *ways]) for ways in itertools.product(*options))
    # Mostly one alternative of each request, but also none, or two.
    taken = [one for ways in options for one in rng.sample(ways, min(len(ways), rng.choice([0, 1, 1, 1, 1, 1, 1, 2])))]
    steps = random_session(rng, [common, *taken])
    session = {"error": "The server died."} if rng.random() < 0.2 else None
    steps = [*steps, {"tool": "look"}] if session else steps
    found = verdict(common["effects"], *steps, session=session, reply=common["reply"], requests=requests)
    wanted = verdict(first["effects"], *steps, session=session, reply=first["reply"], alternatives=others)
    assert (found.status, found.state, found.error) == (wanted.status, wanted.state, wanted.error), seed
    return found.status, found.state


def test_requests_get_the_verdict_of_their_endings_multiplied_out():
    seen = Counter(map(compare, range(400)))
    assert seen.keys() == {("pass", "pass"), ("fail", "pass"), ("fail", "fail"), ("error", None)}
    assert min(seen.values()) >= 20
