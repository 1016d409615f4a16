import random
import sqlite3
from collections import Counter
from threading import Event, Lock

import pytest
from support import eventually
from support.disk import execute, remove_database
from support.model import KEY
from support.replies import Refusal, Reply, call, run, say, write


def month_total(data):
    with sqlite3.connect(data / "history.db") as history:
        return history.execute("SELECT sum(cost) / 1e9, sum(is_open) FROM ledger").fetchone()


class Biller:
    """Answers at random, and bills each task as a provider would, at two bytes a token."""

    def __init__(self, chance):
        self.chance, self.lock, self.billed = chance, Lock(), Counter()
        self.input, self.output = chance.uniform(0.2, 8) / 1e6, chance.uniform(1, 60) / 1e6

    @property
    def listing(self):
        pricing = {"prompt": f"{self.input:.12f}", "completion": f"{self.output:.12f}"}
        return [{"id": "any/model", "context_length": 16_000, "pricing": pricing}]

    def __call__(self, request):
        with self.lock:
            chance = self.chance
            if chance.random() < 0.15:
                return Refusal(chance.choice([429, 500, 529]), "later", {"retry-after": "0"})
            wanted = chance.choice([20, 400, 3000, 200_000])
            written = min(wanted, request.limit)
            ending = chance.choice(["whole", "whole", "dropped"]) if written == wanted else "cut"
            # A dropped stream is billed for what it sent.
            text = "ab" * written if ending == "dropped" or request.is_summary else ""
            calls = [] if request.is_summary else [("list_files", {"path": "x" * chance.randrange(1, 3000)})]
            prompt = len(request.text.replace(" ", "")) // 2 + len(str(request.body.get("tools", "")).replace(" ", "")) // 2
            cost = prompt * self.input + written * self.output
            self.billed[request.body["session_id"]] += cost
            return Reply(text, calls, ending=ending, input_tokens=prompt, output_tokens=written, cost=cost)


@pytest.mark.parametrize("seed", range(8))
def test_random_prices_replies_faults_and_parallel_tasks_never_pass_a_ceiling(cli, environment, model, data, seed):
    environment["OPENROUTER_API_KEY"] = KEY
    chance = random.Random(seed)
    budgets = [round(chance.uniform(0.02, 0.6), 2) for _ in range(3)]
    month = round(sum(budgets) * chance.uniform(0.4, 1.2), 2)
    model.always = biller = Biller(chance)
    model.listed = biller.listing
    options = ["--json", "--provider", "openrouter", "--model", "any/model", "--month-budget", month, "--max-steps", 25]
    processes = [cli.start("run", *options, "--budget", budget, "Go") for budget in budgets]
    receipts = [cli.finish(process).receipt for process in processes]

    for receipt, budget in zip(receipts, budgets):
        assert biller.billed[receipt["conversation"]] - 1e-6 <= receipt["cost_usd"] <= budget
    total, still_open = month_total(data)
    assert 0 < sum(biller.billed.values()) - 1e-6 <= total <= month
    assert (total, still_open) == (pytest.approx(sum(receipt["cost_usd"] for receipt in receipts)), 0)


def test_the_output_limit_is_lowered_to_what_is_left(cli, model):
    model.always = lambda request: say("And", ending="cut", output_tokens=request.limit)
    ended = cli.run("--budget", "0.10")
    assert (ended.code, ended.receipt["status"], ended.receipt["reached"]) == (3, "budget", "task_cost")
    assert 0.09 < ended.receipt["cost_usd"] <= 0.10


def test_the_month_counts_all_tasks_and_outlives_their_conversations(cli, model, data):
    model.always = lambda request: say("Hi", output_tokens=request.limit)
    assert cli.run("--month-budget", "0.05").code == 0
    with sqlite3.connect(data / "history.db") as history:
        history.executescript("DELETE FROM events; DELETE FROM conversations")
    assert cli.run("--month-budget", "0.05").receipt["reached"] == "month"
    assert len(model.requests) == 1


def test_a_lost_history_does_not_reopen_the_month(cli, model, data):
    model.always = lambda request: say("Hi", output_tokens=request.limit)
    assert cli.run("--month-budget", "0.05").code == 0
    remove_database(data / "history.db")
    assert (cli.run("--month-budget", "0.05").receipt["reached"], len(model.requests)) == ("month", 1)


def test_a_ledger_that_is_emptied_during_a_task_does_not_lower_the_month(cli, model, data):
    def after_emptying(_):
        execute(data / "history.db", "DELETE FROM ledger")
        return call("list_files")

    model.will(Reply(calls=call("list_files").calls, output_tokens=30_000), after_emptying, say("Done."))
    assert cli.run().code == 0
    assert cli.run("--month-budget", "0.30").receipt["reached"] == "month"


def test_a_crashed_request_counts_though_the_history_is_lost(cli, model, data):
    model.will(say("Half", hold=Event()))
    process = cli.start("run", "--budget", "0.10", "Go")
    eventually(lambda: model.requests)
    process.kill()
    process.wait()
    remove_database(data / "history.db")
    assert cli.run("--month-budget", "0.10").receipt["reached"] == "month"


def test_a_provider_that_bills_past_the_ceiling_is_named(cli, environment, model):
    environment["OPENROUTER_API_KEY"] = KEY
    model.listed = [{"id": "any/model", "pricing": {"prompt": "0.000001", "completion": "0.00001"}}]
    model.will(say("Hi.", usage={"total_tokens": 80_000}))
    ended = cli.run("--provider", "openrouter", "--model", "any/model", "--budget", "0.20")
    assert ended.receipt["cost_usd"] > 0.79 and ended.receipt["over_ceiling"] and "more than its ceiling" in ended.err


def test_the_fee_for_a_model_without_a_price_counts(cli, environment, model):
    environment["OPENROUTER_API_KEY"] = KEY
    model.always = lambda _: Reply(calls=[("list_files", {"path": str(len(model.requests))})], cost=0.1, usage={"is_byok": True})
    receipt = cli.run("--provider", "openrouter", "--model", "any/model", "--budget", "0.20").receipt
    assert (receipt["reached"], len(model.requests)) == ("task_cost", 2)


def test_a_request_on_the_persons_own_key_costs_what_its_provider_bills(cli, environment, model):
    environment["OPENROUTER_API_KEY"] = KEY
    model.listed = [{"id": "any/model", "pricing": {"prompt": "0.000001", "completion": "0.00001"}}]

    def billed_upstream(request):
        written = min(request.limit, 5000)
        usage = {"is_byok": True, "cost_details": {"upstream_inference_cost": written * 0.00001}}
        return Reply(calls=[("list_files", {"path": str(len(model.requests))})], output_tokens=written, cost=0, usage=usage)

    model.always = billed_upstream
    receipt = cli.run("--provider", "openrouter", "--model", "any/model", "--budget", "0.20").receipt
    assert receipt["reached"] == "task_cost" and 0.15 <= receipt["cost_usd"] <= 0.20


def test_a_request_that_a_crash_cut_off_costs_its_worst_case(cli, model, data):
    model.will(say("Half", hold=Event()))
    process = cli.start("run", "--budget", "0.10", "Go")
    eventually(lambda: model.requests)
    process.kill()
    process.wait()
    assert cli.conversations()[0]["cost_usd"] == pytest.approx(0.10, abs=0.001)
    assert month_total(data)[1] == 0


def test_without_a_price_it_says_so_and_counts_tokens(cli, model):
    model.always = lambda request: write(f"{len(model.requests)}.txt", "x")
    ended = cli.run("--model", "claude-unheard-of", "--token-budget", 9000)
    assert "no ceiling in dollars can hold" in ended.err
    assert ended.receipt["reached"] == "task_tokens"
    assert 5000 < sum(ended.receipt["tokens"].values()) <= 9000


def test_the_fourth_round_of_the_same_steps_pauses_but_progress_does_not(cli, model):
    model.will(*[call("list_files"), run("true"), run("false")] * 5)
    assert (cli.run().receipt["status"], len(model.requests)) == ("stuck", 12)
    model.replies.clear()
    model.will(*[run("echo >> n; wc -l n")] * 6, say("Done."))
    assert cli.run().receipt["status"] == "done"


@pytest.mark.parametrize("budget", ["-1", "NaN", "inf", "two", "1e30"])
def test_a_budget_that_is_no_amount_is_wrong_usage(cli, budget):
    assert cli.run(f"--budget={budget}").code == 2
