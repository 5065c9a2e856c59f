import pytest

from twentyfold_core.session import Call, Change
from twentyfold_runner.recording.user import user_and_journal
from twentyfold_servers.discovery import load
from twentyfold_servers.importing.chats import BadLogError, Said

LOOK = Call(number=1, tool="find_orders", arguments={"email": "kofi@example.com"})
CHANGE = Change(database="outlet", table="orders")
CANCEL = Call(number=2, tool="cancel_order", arguments={"order_id": "OR-2002"}, changes=[CHANGE])


def test_each_reply_is_put_where_another_agent_will_meet_it(shop):
    (domain,) = load("outlet")

    def user_of(*turns):
        said = iter(["user", "agent"] * len(turns))
        entries = [Said(next(said), turn) if isinstance(turn, str) else turn for turn in turns]
        return user_and_journal(entries, domain)[0]

    opening = ("Cancel an order. I'm kofi@example.com.", LOOK)
    user = user_of(
        *opening,
        *("Which one is it, the lamp or the blanket, OR-2002?", "The second.", CANCEL),
        *("It is cancelled. Anything else?", "No, that's all, thanks!", LOOK, "Bye."),
    )
    assert (user.facts, user.moves) == ({"order": "The second. I mean OR-2002.", "email": "I'm kofi@example.com."}, [])
    user = user_of(*opening, CANCEL, "Done. Anything else?", "Also, where is my lamp?", LOOK, "On its way.")
    assert [(move.when, move.say) for move in user.moves] == [("finish", "Also, where is my lamp?")]
    plan = "That costs $5. Shall I go ahead?"
    assert user_of(*opening, plan, "No, leave it.", "OK.").facts["confirm"] == "No, leave it."
    with pytest.raises(BadLogError, match="never answers"):
        user_of(*opening, plan)
    assert user_of(*opening, plan, "Please don't.", "OK.").facts["confirm"] == "Please don't."
    assert "confirm" not in user_of(*opening, plan, "No problem.", CANCEL, "Done.").facts

    days = LOOK.model_copy(update={"result": ["2026-03-20", "2026-03-21"]})
    booked = CANCEL.model_copy(update={"arguments": {"day": "2026-03-21"}})
    user = user_of("Fetch it next week.", days, "How about March 21?", "Yes please.", booked, "Done.")
    assert user.opening == "Fetch it next week. Make it 2026-03-21."

    both = "Cancel OR-2002, and return my kettle."
    for dropped in (
        (both, "I can return the kettle. Shall I go ahead?", "OK, never mind that.", CANCEL, "Done."),
        (both, CANCEL, "It is cancelled. Shall I go ahead and return the kettle?"),
        ("Cancel OR-2001 and OR-2002.", CANCEL, "Shall I go ahead with OR-2001?", "No.", "OK."),
    ):
        with pytest.raises(BadLogError, match="does not agree"):
            user_of(*dropped)
    extra = "OR-2002 is cancelled. I can't return the kettle. Shall I go ahead and change your address?"
    assert user_of(both, CANCEL, extra, "No.", "OK.").opening == both
