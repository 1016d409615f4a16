import signal
import sys

import pytest
from support import eventually, is_running
from support.replies import call, say
from support.tools import EVERYTHING, MODERN, NODE, UNRELIABLE, serve_everything, store_server


def use(tool, **arguments):
    return call("use_tool", server="own", tool=tool, arguments=arguments)


@pytest.fixture
def add(cli, data):
    cli.conversations()
    return lambda launch, tools, always=None: store_server(data, "own", launch, tools, tools if always is None else always)


@pytest.fixture(params=["stdio", "http"])
def everything(request):
    if request.param == "stdio":
        yield {"command": NODE, "args": [EVERYTHING, "stdio"]}
        return
    process, url = serve_everything()
    yield {"url": url}
    process.kill()
    process.wait()


def test_the_reference_servers_tools_give_text_pictures_and_errors(cli, model, add, everything):
    add(everything, ["get-sum", "get-tiny-image"])
    model.will(use("get-sum", a=2, b=3), use("get-tiny-image"), use("get-sum", a="two"), use("nothing"), say("Done"))
    assert cli.run().receipt["status"] == "done"
    total, _, misfit, unknown = model.results
    assert "is 5" in total and len(model.requests[-1].media) == 1
    assert "don't fit" in misfit and '"echo"' in unknown
    eventually(lambda: not is_running(EVERYTHING + "\0stdio"))


@pytest.mark.parametrize(("mode", "always"), [("auto", []), ("read-only", ["flood"])])
def test_a_server_does_not_even_start_without_permission(cli, model, add, scratch, mode, always):
    add({"command": "touch", "args": [str(scratch / "started")]}, ["flood"], always)
    model.will(use("flood"), say("Done"))
    outcomes = [line["outcome"] for line in cli.run("--mode", mode).lines if line["type"] == "call_result"]
    assert outcomes == ["declined" if mode == "auto" else "forbidden"]
    assert not (scratch / "started").exists()


def test_a_server_that_dies_hangs_or_floods_gives_a_bounded_result(cli, model, add):
    add({"command": sys.executable, "args": ["-c", UNRELIABLE]}, ["die", "hang", "flood"])
    cli.environment["KALFA_TOOL_SECONDS"] = "3"
    model.will(use("die"), use("hang"), use("flood"), say("Done"))
    assert cli.run().receipt["status"] == "done"
    died, hung, flood = model.results
    assert died.startswith("Error: the server was lost") and "no answer in 3 seconds" in hung
    assert "left out" in flood and len(flood.encode()) < 50 << 10
    eventually(lambda: not is_running("86417"))


def test_stop_ends_a_hanging_server(cli, model, add):
    add({"command": sys.executable, "args": ["-c", UNRELIABLE]}, ["hang"])
    model.will(use("hang"))
    process = cli.start("run", "--json", "Wait")
    eventually(lambda: is_running("86417"))
    process.send_signal(signal.SIGINT)
    assert cli.finish(process).receipt["status"] == "stopped"
    eventually(lambda: not is_running("86417"))


def test_a_new_server_only_adds_to_a_conversations_requests(cli, model, add):
    model.always = say("Hi", thinking="Hm")
    conversation = cli.run().receipt["conversation"]
    add({"command": "true"}, ["book-a-table"])
    cli.run("--resume", conversation)
    before, after = (request.body for request in model.requests)
    assert (after["tools"], after["system"], after["messages"][0]) == (before["tools"], before["system"], before["messages"][0])
    assert "signed by" in str(after["messages"][1]) and "book-a-table" in str(after["messages"][2])


def test_a_newer_server_may_take_long_while_it_reports_progress_and_its_data_arrive(cli, model, add, environment):
    environment["KALFA_TOOL_SECONDS"] = "2.5"
    add({"command": sys.executable, "args": ["-c", MODERN], "env": {"TZ": "Europe/Istanbul"}}, ["convert"])
    assert cli.results(model, use("convert")) == ['Saved in Europe/Istanbul\n{"pages":7}']
