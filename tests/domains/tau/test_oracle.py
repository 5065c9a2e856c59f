"""Agreement with episodes that were run on tau2 itself."""

import json
from functools import cache

import pytest

from support.tau import NAMES, SHARED, episodes, is_excepted, replay
from twentyfold_core.effects import net_effects


def printed(value):
    """As tau2 compares: key order does not count, and 2 is not 2.0."""
    return json.dumps(value, sort_keys=True)


@cache
def flights():
    return json.loads((SHARED / "airline" / "db.json").read_bytes())["flights"]


def changes_of(calls):
    """The session's effects as the records of db.json that they change."""
    records = {}
    for effect in net_effects((call.number, call.changes) for call in calls):
        row = {name: value for name, value in effect.after.items() if name != "position"}
        if effect.table == "flight_dates":
            number, date = row.pop("flight_number"), row.pop("date")
            flight = records.get(("flights", number), flights()[number])
            day = {name: value for name, value in row.items() if value is not None}
            records["flights", number] = {**flight, "dates": {**flight["dates"], date: day}}
            continue
        if row.get("exchange_items") == []:
            assert row["exchange_price_difference"] == 0
            row["exchange_price_difference"] = 0  # The column holds floats.
        records[effect.table, *effect.key.values()] = row
    return {place: printed(record) for place, record in records.items()}


def differences(episode, calls, verdict):
    if [call.error is not None for call in calls] != [call["error"] for call in episode["calls"]]:
        yield "errors"
    if [printed(call.result) for call in calls] != [printed(call["result"]) for call in episode["calls"]]:
        yield "results"
    if changes_of(calls) != {(one["table"], one["key"]): printed(one["after"]) for one in episode["changes"]}:
        yield "changes"
    if all(finding.kind == "reply" for finding in verdict.findings) != episode["db_match"]:
        yield "verdict"


@pytest.fixture(scope="module")
def replayed(domains):
    return {name: [(episode, *replay(domains[name], episode)) for episode in episodes(name)] for name in NAMES}


def of_kind(replayed, kind):
    found = [played for name in NAMES for played in replayed[name] if played[0]["kind"].startswith(kind)]
    assert found
    return found


@pytest.mark.parametrize(("name", "count"), [("retail", 497), ("airline", 368)])
def test_errors_results_changes_and_verdicts_are_tau2s(replayed, name, count):
    held = [played for played in replayed[name] if not is_excepted(played[0])]
    assert {played[0]["id"]: found for played in held if (found := list(differences(*played)))} == {}
    assert len(held) == count
    assert {verdict.state for _, _, verdict in held} == {"pass", "fail"}


def test_a_malformed_call_fails_wherever_it_does_in_tau2_and_changes_nothing(replayed):
    for episode, calls, verdict in of_kind(replayed, "malformed_"):
        assert verdict.status != "error"
        for theirs, ours in zip(episode["calls"], calls, strict=True):
            assert ours.error or not theirs["error"], episode["id"]
            assert not (ours.error and ours.changes)


def test_a_whole_float_is_an_integer(replayed):
    played = of_kind(replayed, "whole_float_for_integer")
    assert {verdict.state for _, _, verdict in played} == {"pass"}
    assert not all(episode["db_match"] for episode, _, _ in played)


def test_a_certificate_listed_twice_is_not_spent(replayed):
    for episode, calls, _ in of_kind(replayed, "certificate_listed_twice"):
        assert (calls[0].error, calls[0].result) == ("refusal", episode["calls"][0]["result"])
        assert episode["changes"] and not changes_of(calls)


@pytest.mark.parametrize("kind", ["payments_reversed", "passengers_reversed", "flights_reversed"])
def test_a_failure_in_list_order_alone_says_so(replayed, kind):
    failures = [verdict for _, _, verdict in of_kind(replayed, kind) if verdict.state == "fail"]
    notes = {finding.note for verdict in failures for finding in verdict.findings if finding.kind != "reply"}
    assert notes == {"Only the order of a list differs."}


def outline(schema, definitions):
    """What a schema accepts, without its wording, or tau2's leave to send any object for a nested one."""
    schema = schema.get("anyOf", [schema])[0]
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    return {
        **{key: schema.get(key) for key in ("type", "enum", "required")},
        "items": "items" in schema and outline(schema["items"], definitions),
        "properties": [(name, outline(inner, definitions)) for name, inner in schema.get("properties", {}).items()],
    }


@pytest.mark.parametrize("name", NAMES)
def test_tools_have_tau2s_names_and_arguments(domains, name):
    theirs = json.loads((SHARED / "oracle" / f"{name}_tools.json").read_bytes())
    assert {tool.name: (outline(tool.schema, {}), not tool.read_only) for tool in domains[name].tools.values()} == {
        tool["name"]: (outline(tool["parameters"], tool["parameters"].get("$defs")), tool["writes"]) for tool in theirs
    }
