import pytest
from support.replies import Refusal, read, say, write

OPENAI = ["--provider", "openai"]


@pytest.fixture
def keyless(model):
    model.needs_key = False


def with_window(refusal, files):
    """Reads them all, at a server that refuses more than 40 KB."""

    def answer(request):
        if request.size > 40_000:
            return refusal
        return say("Some were read.") if request.is_summary else read(files.pop()) if files else say("Done")

    return answer


@pytest.mark.parametrize("refusal", [Refusal(400, "Richiesta troppo grande"), Refusal(422, ""), say("", ending="dropped")])
def test_an_overflow_in_unknown_words_is_compacted(cli, model, folder, keyless, refusal):
    for number in range(8):
        (folder / f"{number}.txt").write_text(f"invoice {number} is paid in full, and on time\n" * 200)
    model.always = with_window(refusal, files := [path.name for path in folder.iterdir()])
    assert cli.run(*OPENAI).receipt["status"] == "done" and not files


def test_a_refusal_that_a_short_request_gets_too_costs_no_history(cli, model, folder):
    (folder / "a.txt").write_text("a long line of the ledger\n" * 900)
    model.will(read("a.txt"), write("b.txt", "x"))
    receipt = cli.run().receipt
    assert receipt["status"] == "failed"
    assert "line of the ledger" in cli.results(model, options=["--resume", receipt["conversation"]])[0]


@pytest.mark.parametrize("name, refusals", [("mistral-small", 0), ("house-model", 1)])
def test_a_server_that_is_strict_about_order_gets_it(cli, model, keyless, name, refusals):
    def strict(request):
        roles = [message["role"] for message in request.messages]
        return Refusal(400, "Unexpected role 'user' after role 'tool'") if ("tool", "user") in zip(roles, roles[1:]) else say("Done")

    model.will(write("a.txt", "x"))
    paused = cli.run(*OPENAI, "--model", name, "--max-steps", "1").receipt
    model.always = strict
    assert cli.run("--resume", paused["conversation"]).receipt["status"] == "done" and len(model.requests) == 2 + refusals


def test_a_wait_in_the_errors_words_counts_as_the_servers_own(cli, model):
    model.will(Refusal(429, "Please try again in 1h2m."))
    assert cli.run().receipt["status"] == "failed" and len(model.requests) == 1


def test_anthropic_gets_the_workspace_and_streams_long_arguments(cli, model, environment):
    model.will(Refusal(400, "This key needs the anthropic-workspace-id header."))
    assert "ANTHROPIC_WORKSPACE_ID" in cli.run().receipt["error"]
    environment["ANTHROPIC_WORKSPACE_ID"] = "wrkspc_1"
    cli.results(model)
    eager = {tool["name"] for tool in model.requests[-1].body["tools"] if tool.get("eager_input_streaming")}
    assert model.requests[-1].headers["anthropic-workspace-id"] == "wrkspc_1" and {"write_file", "run_script"} <= eager


def test_a_model_that_ollama_only_passes_on_is_not_called_local(cli, model, keyless):
    model.listed = [{"id": "far"}, {"id": "near"}]
    tags = [{"name": "far", "remote_host": "https://ollama.test"}, {"name": "near"}]
    model.routes = {"/openai/api/ps": lambda _: {"models": []}, "/openai/api/tags": lambda _: {"models": tags}}
    model.always = say("Done")
    assert "price of far is unknown" in cli.run(*OPENAI, "--model", "far").err
    assert "unknown" not in cli.run(*OPENAI).err and model.requests[-1].body["model"] == "near"


def test_a_server_that_lists_null_has_no_models(cli, model, keyless):
    model.listed = None
    assert "lists none" in cli.run(*OPENAI).receipt["error"]
