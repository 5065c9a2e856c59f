"""Sessions of any size on the small shop, each with the status that it must get. The benchmark times them too."""

from random import Random

from support.journals import add, change, refund, verdict, wants


def _one_call(changes):
    return {"tool": "write", "changes": list(changes)}


def _equal_refunds(size, told):
    effects = [wants("refunds", f"RF-9{n:05}", amount="5.00") for n in range(size)]
    reply = {"tell": [{"kind": "id", "value": f"RF-9{n:05}"} for n in range(size)]}
    rows = _one_call(refund(f"1{n:05}", "5.00") for n in range(size))
    return verdict(effects, rows, ", ".join(f"RF-1{n:05}" for n in range(told)), reply=reply)


def _tickets(size, line_count, owners, optional=False):
    """Equal tickets with a line each. Line n is written on the ticket `owners[n]`."""
    effects = [wants("tickets", n + 1, size="s") for n in range(size)]
    effects += [wants("lines", optional=optional, ticket=n + 1, count=line_count(n)) for n in range(size)]
    rows = [add("tickets", id=n + 1, size="s") for n in range(size)]
    rows += [add("lines", ticket=owners[n] + 1, place=str(n), count=line_count(n)) for n in range(size)]
    return verdict(effects, _one_call(rows))


def _shuffled(size):
    return Random(1).sample(range(size), size)


def _logged(size):
    return [add("log", word=f"w{n}", at="9:00") for n in range(size)]


def _told(message):
    return verdict([], message, reply={"tell": [{"kind": "amount", "value": "3.00"}, {"kind": "id", "value": "RF-7"}]})


def _refunds(size):
    return [wants("refunds", amount=f"{n}.00") for n in range(size)]


SESSIONS = {
    "equal rows, every id told": ("pass", lambda size: _equal_refunds(size, size)),
    "equal rows, one id left out": ("fail", lambda size: _equal_refunds(size, size - 1)),
    "different rows, in another order": (
        "pass",
        lambda size: verdict(_refunds(size), _one_call(refund(n, f"{n}.00") for n in _shuffled(size))),
    ),
    "every row wrong": (
        "fail",
        lambda size: verdict(_refunds(size), _one_call(refund(n, f"{n}.50") for n in range(size))),
    ),
    "equal parents, different children": ("pass", lambda size: _tickets(size, str, _shuffled(size))),
    "equal parents, one with two children": ("fail", lambda size: _tickets(size, lambda n: "1", [1, *range(1, size)])),
    "extra rows with no key": ("fail", lambda size: verdict([], _one_call(_logged(size)))),
    "expected rows with no key": (
        "pass",
        lambda size: verdict([wants("log", word=f"w{n}") for n in _shuffled(size)], _one_call(_logged(size))),
    ),
    "rows with no key, added and deleted": (
        "pass",
        lambda size: verdict(
            [], _one_call(_logged(size)), _one_call(change("log", c.after, None) for c in _logged(size))
        ),
    ),
    "refused calls": (
        "fail",
        lambda size: verdict(_refunds(1), *[{"tool": "write", "error": "refusal"}] * size, {"tool": "write"}),
    ),
    "a long run of digits": ("fail", lambda size: _told("a" + "1" * 10 * size + ".11")),
    "a long run of combining marks": ("fail", lambda size: _told("a" + "\u0301\u0316" * 5 * size)),
}


def doubled_optional_child(size):
    return _tickets(size, lambda n: "1", [1, *range(1, size)], optional=True)
