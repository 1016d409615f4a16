import json
from dataclasses import replace

import pytest
from support.model import KEY
from support.replies import Refusal, Reply, call, say

TASK = "Faturaları topla, hiçbirini silme."


class Reader:
    """Reads 30 files in a window of its own, at three bytes a token."""

    def __init__(self, folder, window, summary="Notes: invoices were read."):
        self.window, self.summary, self.unread, self.overflows = window, summary, list(range(30)), 0
        for number in self.unread:
            (folder / f"{number}.txt").write_text(f"invoice {number} is for twelve loaves of bread\n" * 300)

    def __call__(self, request):
        size = request.size // 3
        if size > self.window:
            self.overflows += 1
            return Refusal(400, f"prompt is too long: {size} tokens > {self.window} maximum")
        if request.is_summary:
            return say(self.summary) if isinstance(self.summary, str) else self.summary
        calls = [("read_file", {"path": f"{self.unread.pop()}.txt"})] if self.unread else []
        return Reply("" if calls else "Done.", calls, thinking="Next.", input_tokens=size, output_tokens=20)


@pytest.mark.parametrize("window", [8000, 40_000, 1_000_000])
def test_a_long_task_is_compacted_in_time_and_keeps_the_persons_words(cli, model, folder, window):
    model.listed = [{"id": "claude-sonnet-5-6", "max_input_tokens": window}]
    model.always = reader = Reader(folder, window)
    assert cli.run("--budget", 15, task=TASK).receipt["steps"] == 31
    assert reader.overflows == 0 and max(request.size for request in model.requests) // 3 < 125_000
    assert TASK in model.requests[-1].text and "invoices were read" in model.requests[-1].text

    for before, after in zip(model.requests, model.requests[1:]):
        if before.is_summary:
            assert "signed by" not in after.text
        elif not after.is_summary:
            assert after.body["messages"][: len(before.body["messages"])] == before.body["messages"]


@pytest.mark.parametrize("window", [16_000, 40_000, 1_000_000])
def test_each_of_a_steps_many_large_results_reaches_the_model(cli, model, folder, window):
    model.listed = [{"id": "claude-sonnet-5-6", "max_input_tokens": window}]
    Reader(folder, window)
    steps = [range(0, 10), range(10, 20), range(20, 30)]
    replies = [Reply(calls=[("read_file", {"path": f"{number}.txt"}) for number in step]) for step in steps] + [say("Done.")]

    def answer(request):
        return say("Notes.") if request.is_summary else replace(replies.pop(0), input_tokens=request.size // 3)

    model.always = answer
    assert cli.run("--budget", 15).receipt["status"] == "done"
    assert any(request.is_summary for request in model.requests)
    for step, request in zip(steps, [request for request in model.requests if not request.is_summary][1:], strict=True):
        assert request.size // 3 <= window
        for number, result in zip(step, request.results[-10:], strict=True):
            assert f"invoice {number} is" in result and ("\n300\t" in result or "offset=" in result)


def test_an_overflow_teaches_the_real_window(cli, model, folder):
    model.always = reader = Reader(folder, 12_000)
    assert (cli.run().receipt["status"], reader.overflows) == ("done", 1)


@pytest.mark.parametrize("summary", [" ", Refusal(400, "no summaries here")])
def test_without_a_summary_a_list_of_the_steps_stands_in(cli, model, folder, summary):
    model.listed = [{"id": "claude-sonnet-5-6", "max_input_tokens": 8000}]
    model.always = Reader(folder, 8000, summary)
    assert cli.run().receipt["status"] == "done"
    assert "Looked at 29.txt" in model.requests[-1].text


def test_a_large_conversation_moves_to_a_small_model(cli, environment, model, folder):
    environment["OPENAI_API_KEY"] = KEY
    model.listed = [{"id": "tiny", "meta": {"n_ctx": 8000}}]
    model.always = reader = Reader(folder, 1_000_000)
    reader.unread = reader.unread[:15]
    again = ["--resume", cli.run(task=TASK).receipt["conversation"]]
    reader.window = 8000
    assert cli.run(*again, "--provider", "openai", "--model", "tiny", task="And now?").code == 0
    assert reader.overflows == 0 and TASK in model.requests[-1].text and "And now?" in model.requests[-1].text


def test_a_task_too_long_for_any_compaction_fails_plainly(cli, model, folder):
    model.always = Reader(folder, 8000)
    assert "too long for this model" in cli.run(task="word " * 10_000).receipt["error"]
    assert len(model.requests) == 1


def test_only_what_a_model_takes_is_sent(cli, environment, model):
    environment["OPENROUTER_API_KEY"] = KEY
    levels = {"supported_efforts": ["low", "high"]}
    model.listed = [{"id": "a/plain"}, {"id": "a/thinker", "reasoning": levels}, {"id": "anthropic/claude-x", "reasoning": levels}]

    def efforts(*options):
        model.will(call("list_files"), say("Done."))
        cli.run("--provider", "openrouter", "--model", *options)
        return [request.body.get("reasoning", {}).get("effort") for request in model.requests[-2:]]

    assert efforts("a/thinker") == ["high", "low"]
    assert efforts("a/thinker", "--effort", "max") == ["high", "high"]
    assert efforts("a/plain", "--effort", "max") == [None, None]
    assert "cache_control" not in model.requests[-1].body
    assert efforts("anthropic/claude-x") == ["low", "low"]
    assert "cache_control" in model.requests[-1].body


def test_a_paged_list_is_read_to_its_end(cli, model):
    first = {"data": [{"id": "claude-a"}], "has_more": True, "last_id": "claude-a"}
    model.routes["/anthropic/v1/models?limit=1000"] = lambda _: first
    model.listed = [{"id": "claude-b", "max_tokens": 777}]
    model.will(say("Hi"))
    cli.run("--model", "claude-b")
    assert model.requests[0].limit == 777


def test_a_result_is_checked_against_a_schema_saved_in_any_encoding(cli, model, scratch):
    schema = {"type": "array", "items": {"$ref": "#/$defs/şehir"}, "$defs": {"şehir": {"enum": ["İzmir"]}}}
    (scratch / "schema.json").write_text(json.dumps(schema, ensure_ascii=False).replace("#/$defs/ş", "#/$defs/%C5%9F"), encoding="utf-16")
    model.will(call("submit_result", result=["Paris"]), call("submit_result", result=["İzmir"]))
    assert cli.run("--schema", scratch / "schema.json").receipt["result"] == ["İzmir"]
    assert model.results[0].startswith("Error:")


def test_a_model_that_only_talks_is_asked_for_json_at_last(cli, environment, model, scratch):
    environment["OPENAI_API_KEY"] = KEY
    (scratch / "schema.json").write_text('{"type": "object", "required": ["total"]}')
    options = ["--provider", "openai", "--schema", scratch / "schema.json"]
    model.always = lambda request: say('{"total": 3}' if "response_format" in request.body else "Three.")
    assert (cli.run(*options).receipt["result"], len(model.requests)) == ({"total": 3}, 4)
    model.always = say("No.")
    assert (cli.run(*options).receipt["status"], len(model.requests)) == ("failed", 8)


@pytest.mark.parametrize("text", ["{", "[]", '{"type": "thing"}', '{"$ref": "other.json"}'])
def test_a_bad_schema_is_refused_before_any_request(cli, model, scratch, text):
    (scratch / "schema.json").write_text(text)
    assert (cli.run("--schema", scratch / "schema.json").code, model.requests) == (2, [])
