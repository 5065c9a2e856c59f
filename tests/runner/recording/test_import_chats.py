import json
import subprocess
import sys

from support.authoring import command, verdict
from twentyfold_servers.discovery import load

ODD = 'Dear {{name}}, {{$today}} $any #1: "x"\x85\t\u2028😕'
ORDERS = [{"id": "OR-2003", "total": 42.5}, {"id": "OR-2004"}]


def line(*entries):
    messages = []
    for name, given, *result in entries:
        if result:
            messages.append({"role": "assistant", "content": [{"type": "tool_use", "name": name, "input": given}]})
            messages.append({"role": "tool", "content": json.dumps(result[0])})
        else:
            messages.append({"role": name, "content": given})
    return json.dumps({"messages": messages})


def returned(orders=ORDERS, opening=f"I want to return my kettle. {ODD}"):
    return line(
        ("user", opening),
        ("assistant", "What is your email?"),
        ("user", "kofi@example.com"),
        ("mcp__outlet__find_orders", {"email": "kofi@example.com"}, orders),
        ("assistant", "I can take the kettle back, and refund $38.00. Shall I go ahead?"),
        ("user", "yes please"),
        ("return_order", {"order_id": "OR-2003"}, {"status": "returned"}),
        ("refund_order", {"order_id": "OR-2003", "amount": "38.00"}, {"id": "RF-77123", "amount": "38.00"}),
        ("assistant", f"Refund RF-77123, of $38.00, is on its way. {ODD}"),
        ("user", "Thanks"),
        ("assistant", "Bye!"),
    )


def moved(amount=None):
    address = "5 Mill Street, Boston"
    return line(
        ("user", "Send OR-2001 elsewhere."),
        ("assistant", "Where should it go?"),
        ("user", address),
        ("change_address", {"order_id": "OR-2001", "address": address}, {"id": "OR-2001"}),
        *([("refund_order", {"order_id": "OR-2001", "amount": amount}, {"amount": amount})] if amount else []),
        ("assistant", "It will go there."),
    )


def test_a_log_becomes_fair_tasks_and_the_rest_is_accounted_for(shop, tmp_path):
    stale = returned([{"id": "OR-2003", "total": 40}, ORDERS[1]])
    lines = [returned(), "{", stale, returned(opening="Take my kettle back."), moved(), moved("7.77")]
    (tmp_path / "log.jsonl").write_text("\n".join(lines))
    done = command("import", "chats", "log.jsonl", "--domain", "outlet")
    assert done.code == 0, done
    for words in ("line 2: not valid JSON", "line 3: it does not match", "40 at [0].total", "line 4: the same work"):
        assert words in done.out
    assert "2 passed every check" in done.out and "their details" in done.out
    (guessed,) = (shop / "uncertified").iterdir()
    assert "7.77" in guessed.read_text().splitlines()[-1]

    (domain,) = load("outlet")
    moving, refund = (task for task in domain.tasks.values() if "unreviewed" in task.tags)
    assert refund.user.opening.endswith(ODD) and refund.user.facts == {"email": "kofi@example.com"}
    assert refund.reference[-1].arguments["message"] == f"Refund {{{{refund}}}}, of $38.00, is on its way. {ODD}"
    paid = ("refund_order", {"order_id": "OR-2003", "amount": 38})
    other = [paid, ("return_order", {"order_id": "OR-2003"})]
    assert verdict(domain, refund, [*other, ("finish_task", {"message": "You get 38 dollars."})]).status == "pass"
    assert verdict(domain, refund, [*other, ("finish_task", {"message": "Done."})]).status == "fail"
    for address, status in (("5 MILL STREET Boston", "pass"), ("6 Mill Street, Boston", "fail")):
        assert (
            verdict(domain, moving, [("change_address", {"order_id": "OR-2001", "address": address})]).status == status
        )

    path = shop / f"{moving.id}.yaml"
    path.write_text(mine := path.read_text() + "# Mine.\n")
    again = command("import", "chats", "log.jsonl", "--domain", "outlet")
    assert (again.code, "2 tasks had been imported" in again.out, path.read_text()) == (0, True, mine)

    ran = command("run", "--domain", "outlet", "--task", moving.id, "--agent", "reference", "--trials", 1, "--run", "a")
    assert "Unreviewed: 1 task" in ran.out
    assert command("report", "--run", "a", "--junit", "a.xml").code == 0
    assert "Unreviewed: 1 task" in (tmp_path / "a.xml").read_text()


def test_an_owed_amount_that_cannot_be_required_is_warned_of(shop, tmp_path):
    chat = line(
        ("user", "Refund $38.00 of OR-2003."),
        ("refund_order", {"order_id": "OR-2003", "amount": "38.00"}, {"id": "RF-77123", "amount": "38.00"}),
        ("assistant", "I have refunded $38.00."),
    )
    (tmp_path / "log.jsonl").write_text(chat)
    said = command("import", "chats", "log.jsonl", "--domain", "outlet").out
    assert "Written with a warning" in said and '{"amount": "38.00"}, but an agent that does not tell it' in said
    (written,) = shop.glob("refund-order-*.yaml")
    assert "`deeds`" in written.read_text()


def test_only_what_really_happened_is_replayed(shop, tmp_path):
    where = {"order_id": "OR-2002", "address": "5 Mill Street"}

    def chat(*calls):
        return line(("user", "Send OR-2002 to 5 Mill Street."), *calls, ("assistant", "Done."))

    lines = [
        chat(("preview_change_address", where, {"id": "OR-2002"})),
        chat(("change_address", where, {"id": "OR-2002", "total": "-64.00"})),
        chat(("change_address", where, {"id": "OR-2002", "error": "The carrier is down."})),
        chat(("change_address", {"order": "OR-2002"}, {"id": "OR-2002"})),
        chat(("change_address", "{oops", "Error: not JSON"), ("outlet_change_address", where, {"id": "OR-2002"})),
    ]
    (tmp_path / "log.jsonl").write_text("\n".join(lines))
    said = command("import", "chats", "log.jsonl", "--domain", "outlet").out
    for words in ("line 1: Unknown tool", *(f"line {n}: it does not match" for n in (2, 3, 4)), "1 passed every check"):
        assert words in said


def test_a_task_that_was_set_aside_is_named_again_and_joins_once_the_domain_is_mended(shop, tmp_path):
    (tmp_path / "log.jsonl").write_text(moved("7.77"))
    for _ in range(2):
        done = command("import", "chats", "log.jsonl", "--domain", "outlet")
        assert (done.code, "Failed a check" in done.out) == (1, True)
    policy = shop.parent / "policy.md"
    policy.write_text(policy.read_text() + "- **R7** A change of address earns $7.77 back.\n")
    # In a process of its own, since this one has read the policy.
    again = [sys.executable, "-m", "twentyfold", "import", "chats", "log.jsonl", "--domain", "outlet"]
    assert "Wrote 1 task" in subprocess.run(again, capture_output=True, text=True).stdout
