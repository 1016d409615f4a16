import socket
from threading import Event

import pytest
from support.replies import Refusal, say

AT_ONCE = {"retry-after": "0"}


@pytest.mark.parametrize(
    "refusal, advice",
    [
        (Refusal(400, "Your credit balance is too low"), "Add credit"),
        (Refusal(404, "model: claude-sonnet-5-6 not found"), "Choose another model"),
        (Refusal(403, "region"), "isn't allowed"),
    ],
)
def test_a_lasting_fault_is_named_and_not_retried(cli, model, refusal, advice):
    model.will(refusal)
    ended = cli.run()
    assert (ended.code, len(model.requests), ended.receipt["cost_usd"]) == (1, 1, 0)
    assert advice in ended.receipt["error"]


def test_a_wrong_key_is_named_but_never_shown_or_stored(cli, environment, data):
    environment["ANTHROPIC_API_KEY"] = "sk-withdrawn-123456"
    ended = cli.run()
    assert "key for Anthropic was not accepted" in ended.receipt["error"]
    assert "withdrawn" not in ended.out + ended.err
    assert not any(b"withdrawn" in path.read_bytes() for path in data.rglob("*") if path.is_file())


def test_a_server_that_is_off_is_named(cli, environment):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        environment["ANTHROPIC_BASE_URL"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert "could not connect to 127.0.0.1" in cli.run().receipt["error"]


def test_passing_faults_are_retried_five_times(cli, model):
    model.will(Refusal(529, "overloaded", AT_ONCE), Refusal(429, "slow down", AT_ONCE), say("Hi"))
    assert cli.run().receipt["text"] == "Hi"
    model.will(*[Refusal(500, "oops", AT_ONCE)] * 9)
    assert "overloaded or down" in cli.run().receipt["error"]
    assert len(model.requests) == 3 + 5


def test_keep_alives_do_not_hide_a_stall(cli, environment, model):
    environment["KALFA_STALL_SECONDS"] = "1"
    model.will(say("Half", hold=Event()), say("Whole"))
    receipt = cli.run().receipt
    assert (receipt["text"], receipt["cost_estimated"]) == ("Whole", True)


def test_loopback_ignores_the_proxy(cli, environment, model):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        environment["http_proxy"] = environment["ALL_PROXY"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        model.will(say("Hi"))
        assert cli.run().code == 0
