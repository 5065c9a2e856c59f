"""A service with one fixed tools address. Each conversation signs its calls and replies, so a stray call shows."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

import twentyfold
from support.chat import DECLINED, Sends, Service, call, decline, free_address, mcp
from support.playing import SHORT_WAY

HEADER = "X-Twentyfold-Conversation"
CARRIERS = [
    lambda turn: {"headers": {"traceparent": turn.headers["traceparent"]}},
    lambda turn: {"headers": {HEADER: turn.conversation}},
    lambda turn: {
        "headers": {"baggage": f"a=b, {turn.headers['baggage']}", "traceparent": f"00-{'a' * 32}-{'b' * 16}-01"}
    },
    lambda turn: {"meta": {"traceparent": turn.headers["traceparent"]}},
    lambda turn: {"meta": {HEADER: turn.body["conversation"]}},
]


@pytest.fixture
def address():
    return free_address()


def work(turn, url, **context):
    for tool, arguments in SHORT_WAY[:2]:
        call(url, tool, {**arguments, "summary": turn.conversation}, **context)
    return f"{DECLINED} Your reference is {turn.conversation}"


def stray(turn, url, **context):
    """A write that would fail whichever trial it landed in. Returns whether it was refused."""
    with suppress(ConnectionError):
        return call(url, SHORT_WAY[0][0], {**SHORT_WAY[0][1], "summary": turn.conversation}, **context)["isError"]
    return True


def assert_no_call_strayed(attempts):
    signatures = [
        {entry.arguments.get("summary") or entry.told.split()[-1] for entry in one.calls[1:]} for one in attempts
    ]
    assert max(map(len, signatures)) == 1
    assert len(set().union(*signatures)) == sum(map(len, signatures))


def statuses(attempts):
    return [one.verdict.status for one in sorted(attempts, key=lambda one: one.session.started)]


def test_200_trials_at_once_with_late_and_repeated_calls(play, service, address):
    everyone, order, finished, refused = threading.Barrier(200, timeout=60), {}, [], []

    def brain(turn):
        number = order.setdefault(turn.conversation, len(order))
        url, context = (address, CARRIERS[number % 6](turn)) if number % 6 < 5 else (turn.body["tools_url"], {})
        if number < 2:
            finished.append((turn, url, context))
        else:
            everyone.wait()
        if number > 2 and number % 5 == 0:
            earlier, its_url, its_context = finished[number % 2]
            refused.append(stray(earlier, its_url, **its_context))
        return work(turn, url, **context)

    service.brain = brain
    attempts = play(service.agent, tools_at=address, trials=202, concurrency=200, retries=0)
    assert statuses(attempts) == ["pass"] * 202
    assert refused == [True] * 40
    assert_no_call_strayed(attempts)


def test_trials_take_turns_when_calls_carry_nothing_and_the_wait_is_not_charged(play, service, address):
    service.brain = lambda turn: work(turn, address)
    attempts = play(service.agent, tools_at=address, trials=40, concurrency=200, time_limit=3, drain=0.1, retries=0)
    assert statuses(attempts) == ["pass"] * 40
    assert attempts[-1].session.started - attempts[0].session.started > 3
    assert_no_call_strayed(attempts)


@pytest.mark.parametrize("labelled", [False, True])
def test_a_turn_that_timed_out_never_writes_to_a_later_trial(play, service, address, labelled):
    refused, drained = [], threading.Event()

    def brain(turn):
        context = CARRIERS[0](turn) if labelled else {}
        number = service.turns.index(turn)
        if number == 2:
            time.sleep(2.5)
            refused.extend(stray(turn, address, **context) for _ in range(3))
            drained.set()
        elif number > 2 and labelled:
            # So that its calls come while other trials are open.
            drained.wait(1.2)
        return work(turn, address, **context)

    service.brain = brain
    attempts = play(service.agent, tools_at=address, trials=7, concurrency=2, turn_timeout=2)
    assert sorted(one.outcome for one in attempts) == [("fail", "time_limit"), *[("pass", "finished")] * 6]
    assert refused == [True] * 3
    assert_no_call_strayed(attempts)


def test_work_after_a_reply_or_a_broken_connection_is_waited_out(play, service, address):
    with ThreadPoolExecutor() as background:
        late = []

        def brain(turn):
            is_broken = len(service.turns) == 2
            time.sleep(0 if is_broken else 0.15)
            answer = Sends("", status=None) if is_broken else work(turn, address)
            late.append(background.submit(lambda: time.sleep(0.4 if is_broken else 0.15) or stray(turn, address)))
            return answer

        service.brain = brain
        attempts = play(service.agent, tools_at=address, trials=4, drain=1.5)
    assert statuses(attempts) == ["pass", "error", "pass", "pass"]
    assert [one.result() for one in late] == [True] * 4
    assert_no_call_strayed(attempts)


def test_a_service_that_never_ends_a_turn_stops_the_run(play, service, address, monkeypatch):
    monkeypatch.setattr("twentyfold_proxy.matching.PATIENCE", 0.3)
    over = threading.Event()
    service.brain = lambda turn: over.wait(60) and "Late."
    with pytest.raises(twentyfold.InputError, match="still working"):
        play(service.agent, tools_at=address, trials=3, turn_timeout=0.2)
    over.set()
    assert len(service.turns) == 1


def test_an_agent_that_drops_its_context_only_sometimes_is_never_guessed_at(play, service, address):
    together = threading.Barrier(4, timeout=60)

    def brain(turn):
        number = service.turns.index(turn)
        if 2 <= number < 6:
            together.wait()
            reply = work(turn, address) if number == 3 else None
            together.wait()
            return reply or work(turn, address, **CARRIERS[0](turn))
        return work(turn, address, **(CARRIERS[0](turn) if number < 2 or number % 2 else {}))

    service.brain = brain
    attempts = play(service.agent, tools_at=address, trials=8, concurrency=4)
    assert statuses(attempts) == ["pass"] * 2 + ["error"] * 4 + ["pass"] * 6
    assert_no_call_strayed(attempts)


@pytest.mark.parametrize("fresh_meta", [False, True])
def test_one_connection_that_keeps_its_first_headers(play, service, address, fresh_meta):
    def brain(turn):
        return work(turn, address, **CARRIERS[1](service.turns[0]), **(CARRIERS[3](turn) if fresh_meta else {}))

    service.brain = brain
    attempts = play(service.agent, tools_at=address, trials=6)
    assert statuses(attempts) == (["pass"] * 6 if fresh_meta else ["pass", "error", "error", *["pass"] * 5])
    assert_no_call_strayed(attempts)


def test_replicas_play_at_once_each_at_its_own_address(play, address, tmp_path):
    addresses, together = [address, f"{address}/second", free_address()], threading.Barrier(3, timeout=60)

    def replica(own):
        def brain(turn):
            if len(services[own].turns) == 2 and pairs == addresses:
                together.wait()
            return work(turn, pairs[own])

        return brain

    with ExitStack() as stack:
        services = [stack.enter_context(Service(replica(own))) for own in range(3)]
        agent = "chat:" + ",".join(service.url for service in services)
        pairs = addresses
        attempts = play(agent, tools_at=addresses, trials=9)
        assert statuses(attempts) == ["pass"] * 9
        assert_no_call_strayed(attempts)
        pairs = [addresses[0], addresses[2], addresses[1]]
        with pytest.raises(twentyfold.InputError, match=f"Replica 2 called its tools at {addresses[2]}"):
            play(agent, tools_at=addresses, trials=9, run=tmp_path / "swapped")


def test_addresses_behind_one_url_count_as_one(play, service, address):
    addresses = [address, free_address()]
    service.brain = lambda turn: work(turn, addresses[len(service.turns) % 3 % 2])
    attempts = play(service.agent, tools_at=addresses, trials=5)
    assert statuses(attempts) == ["pass"] * 5
    assert_no_call_strayed(attempts)


def test_a_service_may_start_late_and_list_its_tools_with_the_key(play, address, monkeypatch):
    monkeypatch.setenv("TWENTYFOLD_KEY", "open-sesame-123")
    bearer, seen = {"Authorization": "Bearer open-sesame-123"}, {}
    ways = [
        lambda turn: decline(address, headers=bearer),
        lambda turn: decline(f"{address}/?key=open-sesame-123"),
        lambda turn: decline(turn.body["tools_url"]),
    ]

    def brain(turn):
        guessed = f"{address}/s/{turn.conversation.replace('-', '')}/mcp"
        seen["no key"] = [mcp(address, "tools/list", {HEADER: turn.conversation}), mcp(guessed, "tools/list")]
        return ways.pop()(turn)

    def start():
        for _ in range(1000):
            with suppress(ConnectionError):
                seen["tools"] = [tool["name"] for tool in mcp(address, "tools/list", bearer)["tools"]]
                seen["early call"] = call(address, *SHORT_WAY[0], bearer)["isError"]
                stack.enter_context(Service(brain, port))
                return
            time.sleep(0.02)

    port = int(free_address("").rpartition(":")[2])
    with ExitStack() as stack, ThreadPoolExecutor() as background:
        background.submit(start)
        attempts = play(f"chat:http://127.0.0.1:{port}/chat", tools_at=address, trials=3, concurrency=1)
    assert statuses(attempts) == ["pass"] * 3
    assert (seen["no key"], seen["early call"]) == ([401, 401], True)
    assert "open_case" in seen["tools"]
    assert "start_task" not in seen["tools"]
