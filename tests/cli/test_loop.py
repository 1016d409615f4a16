import pytest
from support.model import KEY
from support.replies import Reply, call, run, say, write


@pytest.mark.parametrize("provider", ["anthropic", "openrouter", "openai"])
def test_every_tool_works_over_every_route(cli, environment, model, folder, provider):
    environment[f"{provider.upper()}_API_KEY"] = KEY
    model.will(
        write("notes/İzmir.txt", "simit 20\n"),
        call("edit_file", path="notes/İzmir.txt", old_text="20", new_text="25"),
        Reply(calls=[("list_files", {}), ("search_files", {"pattern": "SIMIT|25"})]),
        call("read_file", path="notes/İzmir.txt"),
        run("wc -c < notes/İzmir.txt; exit 3"),
        say("Done."),
    )
    ended = cli.run("--provider", provider)
    assert (ended.code, ended.receipt["text"], ended.receipt["steps"]) == (0, "Done.", 6)
    assert (folder / "notes/İzmir.txt").read_text() == "simit 25\n"
    listed, found, read, ran = model.results[2:]
    assert "notes/İzmir.txt" in listed
    assert (found, read, ran) == ("notes/İzmir.txt:1:simit 25\n", "1\tsimit 25\n", "9\n[exit code 3]")


def test_a_wrong_call_is_explained_and_the_task_goes_on(cli, model):
    model.will(call("delete_all"), call("read_file", file="a"), call("read_file", path="a"), say("Sorry."))
    assert cli.run().code == 0
    assert all(result.startswith("Error:") for result in model.results)
    assert ["list_files" in model.results[0], "path" in model.results[1], "list_files" in model.results[2]] == [True] * 3


@pytest.mark.parametrize("ending", ["cut", "dropped"])
def test_an_unfinished_reply_runs_no_call(cli, model, folder, ending):
    model.will(Reply(calls=[("write_file", {"path": "a.txt", "content": "a"})], ending=ending), say("Done."))
    assert cli.run().code == 0
    assert not (folder / "a.txt").exists()


def test_other_endings_have_their_own_status(cli, model):
    model.will(say("One moment", ending="paused"), say("Done."))
    assert cli.run().receipt["text"] == "Done."
    model.will(say("", ending="refusal"))
    assert "declined" in cli.run().receipt["error"]
    model.will(*[say("And", ending="cut")] * 4)
    assert cli.run().receipt["status"] == "stuck"
    model.will(write("a", ""), write("b", ""))
    ended = cli.run("--max-steps", 2)
    assert (ended.code, ended.receipt["status"]) == (3, "step_limit")


def test_signed_thinking_returns_only_to_its_own_model(cli, model):
    model.will(Reply(thinking="Hmm", calls=[("list_files", {})]), say("Empty."), say("Still empty."))
    conversation = cli.run().receipt["conversation"]
    assert "signed by claude-sonnet-5-6" in model.requests[1].text
    cli.run("--resume", conversation, "--model", "claude-opus-5-6")
    assert "Empty." in model.requests[2].text
    assert "signed by" not in model.requests[2].text


def test_the_receipt_prices_each_class_of_token(cli, model):
    model.will(say("Hi", input_tokens=1000, cached_tokens=9000, output_tokens=200), say("Hi"))
    receipt = cli.run().receipt
    assert receipt["tokens"] == {"input": 1000, "cache_read": 9000, "cache_write": 0, "output": 200}
    assert receipt["cost_usd"] == pytest.approx(0.002 + 0.0009 + 0.002)
    assert cli.run("--model", "claude-unheard-of").receipt["cost_usd"] is None


def test_without_json_a_person_can_read_it(cli, model):
    model.will(write("a.txt", "a"), say("I made it.\x1b[2J"))
    out = cli("run", "Make a file").out
    assert "Create a.txt" in out and "I made it." in out
    assert "{" not in out and "\x1b" not in out
    assert "Make a file" in cli("list").out
