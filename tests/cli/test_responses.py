import pytest
from support.replies import Reply, read, say, write

CHAT = ["--provider", "openai", "--model", "gpt-6-luna"]
RESPONSES = [*CHAT, "--protocol", "responses"]


@pytest.fixture(autouse=True)
def key(environment):
    environment["OPENAI_API_KEY"] = environment["ANTHROPIC_API_KEY"]


def thoughtful(name, **more):
    return Reply(text="Writing.", thinking="First the file.", calls=write(name, "x").calls, **more)


def kinds(request):
    return [item.get("type", "user") for item in request.messages]


def test_items_go_back_as_they_were_finished_and_nothing_is_stored(cli, model):
    cli.results(model, thoughtful("a.txt", cached_tokens=500), options=RESPONSES)
    assert cli.receipt["tokens"] == {"input": 2000, "cache_read": 500, "cache_write": 0, "output": 200} and cli.receipt["cost_usd"] > 0
    cli.results(model, options=[*RESPONSES, "--resume", cli.receipt["conversation"]])
    first, second, last = model.requests
    assert kinds(last) == ["user", "reasoning", "message", "function_call", "function_call_output", "message", "user"]
    assert last.messages[1]["encrypted_content"] == "sealed by gpt-6-luna" and last.messages[:5] == second.messages
    assert [item["phase"] for item in last.messages if "phase" in item] == ["commentary", "final_answer"]
    assert first.body["store"] is False and all(tool["strict"] is False for tool in first.body["tools"])
    assert [request.body["reasoning"]["effort"] for request in [first, second]] == ["high", "low"]


@pytest.mark.parametrize("ending", ["cut", "dropped", "refusal"])
def test_no_call_of_an_unfinished_response_runs(cli, model, folder, ending):
    model.will(thoughtful("a.txt", ending=ending), say("Done"))
    assert cli.run(*RESPONSES).receipt["status"] == ("failed" if ending == "refusal" else "done")
    assert not list(folder.iterdir()) and "reasoning" not in kinds(model.requests[-1])


def test_a_conversation_goes_on_in_the_other_protocol_without_its_reasoning(cli, model):
    cli.results(model, thoughtful("a.txt"), options=CHAT)
    resume = ["--resume", cli.receipt["conversation"]]
    assert len(cli.results(model, thoughtful("b.txt"), options=[*RESPONSES, *resume])) == 2
    assert kinds(model.requests[-1]).count("reasoning") == 1
    assert len(cli.results(model, options=[*CHAT, *resume])) == 2
    assert "sealed" not in model.requests[-1].text and "extra_content" not in model.requests[-1].text


def test_a_picture_is_part_of_its_result(cli, model, documents):
    cli.results(model, read("sideways.jpg"), options=RESPONSES)
    assert [part["type"] for part in model.requests[-1].messages[-1]["output"]] == ["input_text", "input_image"]
