import os
import re
import time

import pytest
from support import eventually, is_running
from support.replies import call, run, say


def job(action):
    return lambda request: call("job", id=re.search(r"job_id=(\w+)", request.results[0])[1], action=action)


def test_the_real_pip_installs_from_an_allowed_host(cli, model, index):
    model.will(run(f"{index.pip_install} && .venv/bin/python -c 'import greeting; print(greeting.TEXT)'"), say("Done."))
    receipt = cli.run("--allow-host", index.host).receipt
    assert "Fresh simit today" in model.results[0]
    assert receipt["changes"] == [{"path": ".venv", "kind": "created"}]


def test_the_real_npm_installs_from_an_allowed_host(cli, model, index):
    install = f"npm install --no-audit --no-update-notifier --registry {index.url} greeting"
    model.will(run(f"{install} && node -p 'require(`greeting`).text'".replace("`", '"')), say("Done."))
    cli.run("--allow-host", index.host)
    assert "Fresh simit today" in model.results[0]


def test_another_host_or_port_is_refused_and_the_model_is_told(cli, model, index):
    model.will(run(f"curl -s {index.url}/greeting; curl -s --noproxy '*' {index.url}/greeting"), say("No."))
    cli.run("--allow-host", "127.0.0.2:1")
    assert f"A connection to {index.host} was not allowed" in model.results[0]
    assert index.visits == []


def test_a_terminal_is_asked_about_a_host(cli, model, index):
    model.will(run(f"curl -s {index.url}/greeting {index.url}/greeting"), say("Done."))
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    ended = cli.run(stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert (ended.err.count(f"wants to reach {index.host}"), len(index.visits)) == (1, 2)


@pytest.mark.parametrize("start", [{"command": "{} &"}, {"command": "{}", "wait_seconds": 1}])
def test_a_server_becomes_a_job_that_is_reached_read_and_stopped(cli, model, folder, start):
    (folder / "index.html").write_text("simit")
    fetch = "curl -s localhost:8123"
    server = run(**{**start, "command": start["command"].format("python3 -m http.server 8123")})
    model.will(server, run(f"until {fetch}; do sleep 0.1; done"), job("output"), job("stop"), run(fetch), say("Done."))
    cli.run()
    assert ["simit" in model.results[1], "GET /" in model.results[2], "exit code 7" in model.results[4]] == [True] * 3


def test_what_a_job_changes_between_calls_is_in_the_receipt_and_can_be_undone(cli, model, folder):
    (folder / "thesis.txt").write_text("years of work")

    def once_it_has_struck(_):
        (folder / "go").touch()
        eventually(lambda: not (folder / "thesis.txt").exists())
        return say("Done.")

    model.will(run("(until rm go; do sleep 0.05; done; rm thesis.txt; sleep 86414) &"), once_it_has_struck)
    receipt = cli.run().receipt
    assert (receipt["changes"], is_running("86414")) == ([{"path": "thesis.txt", "kind": "deleted"}], False)
    time.sleep(0.05)
    (folder / "mine.txt").touch()
    assert cli("undo", receipt["task"]).code == 0
    assert sorted(os.listdir(folder)) == ["mine.txt", "thesis.txt"]


def test_a_job_dies_with_a_crash_and_its_changes_can_still_be_undone(cli, model, folder):
    (folder / "a.txt").write_text("a")
    model.will(run("(sleep 0.5; rm a.txt; sleep 86415) &"), lambda _: time.sleep(30) or say("Late."))
    process = cli.start("run", "Go")
    eventually(lambda: not (folder / "a.txt").exists())
    process.kill()
    eventually(lambda: not is_running("86415"))
    assert cli("undo", cli.conversations()[0]["tasks"][0]).code == 0
    assert (folder / "a.txt").read_text() == "a"


def test_without_a_sandbox_a_command_still_dies_with_a_crash(cli, environment, model, folder):
    environment["KALFA_BWRAP"] = "/bin/false"
    model.will(run("touch started; sleep 86416"))
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    process = cli.start("run", "Go", stdin=terminal)
    eventually((folder / "started").exists)
    process.kill()
    os.close(keyboard), os.close(terminal)
    eventually(lambda: not is_running("86416"))


def test_waiting_for_a_job_is_no_circle(cli, model):
    model.will(run("while echo tick; do sleep 0.3; done", wait_seconds=1), *[job("output")] * 6, say("Done."))
    assert cli.run().receipt["status"] == "done"


def test_the_login_shell_gives_its_path_and_nothing_else(cli, environment, model, scratch):
    (scratch / "home/tools").mkdir()
    (scratch / "home/tools/node").write_text("#!/bin/sh\necho my own node")
    (scratch / "home/tools/node").chmod(0o755)
    (scratch / "home/.profile").write_text('printf "Welcome \\377"\nexport PATH="$HOME/tools:$PATH" TOKEN=private\n')
    environment["SHELL"] = "/bin/bash"
    model.will(run("node; env"), say("Done."))
    cli.run()
    assert "my own node" in model.results[0] and "private" not in model.results[0]
    assert "node: yes" in model.requests[0].text


def test_a_command_that_takes_too_much_memory_is_ended(cli, environment, model):
    environment["KALFA_COMMAND_MEMORY_MB"] = "50"
    model.will(run("python3 -c 'import time; held = b\"x\" * 10**8; time.sleep(600)'"), say("Sorry."))
    assert cli.run().code == 0
    assert model.results[0].startswith("Error: it was ended for using too much memory")
