import random
import signal
import subprocess
import time

import pytest
from support import PROGRAMS, eventually, is_running
from support.replies import run, say


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_task_and_its_processes(cli, model, folder, number):
    model.will(run("setsid sleep 86413 & touch started; sleep 86413"))
    process = cli.start("run", "--json", "Wait")
    eventually((folder / "started").exists)
    process.send_signal(number)
    ended = cli.finish(process)
    assert (ended.code, ended.receipt["status"], is_running("86413")) == (130, "stopped", False)


def test_after_kills_at_random_moments_no_call_has_run_twice(cli, model, folder):
    model.will(say("Hi"))
    conversation = cli.run().receipt["conversation"]
    model.will(*[run(f"echo {number} >> ran.txt") for number in range(500)])
    moments = random.Random(7)
    for _ in range(12):
        asked = len(model.requests)
        process = cli.start("run", "--json", "--resume", conversation, "Go on")
        eventually(lambda: len(model.requests) > asked)
        time.sleep(moments.uniform(0, 0.15))
        process.kill()
        process.wait()

    model.replies.clear()
    model.will(*[say("Done.")] * 2)
    assert cli.run("--resume", conversation).receipt["status"] == "done"
    ran = (folder / "ran.txt").read_text().split()
    assert len(ran) == len(set(ran)) > 0
    assert len(cli.conversations()[0]["tasks"]) == 14


def test_programs_share_a_new_history(cli, model, scratch):
    model.will(*[say("Hi")] * 4)
    folders = [scratch / f"folder{number}" for number in range(4)]
    for folder in folders:
        folder.mkdir()
    processes = [cli.start("run", "--folder", folder, "Hi") for folder in folders]
    assert [cli.finish(process).code for process in processes] == [0] * 4
    assert len(cli.conversations()) == 4


def test_a_damaged_history_is_named_and_left_alone(cli, data):
    data.mkdir()
    (data / "history.db").write_bytes(b"rubbish " * 1000)
    assert "is damaged" in cli.run().receipt["error"]
    assert (data / "history.db").read_bytes() == b"rubbish " * 1000


def test_a_full_disk_is_named_and_the_history_survives(environment, model, folder, data):
    data.mkdir()
    model.will(say("First."), say("Long. " * 50_000))
    script = f"""
        "$0" run First && cat /dev/zero > {data}/filler
        "$0" run Second; echo "exit $?"
        rm {data}/filler && "$0" list
    """
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(4 << 20), "--tmpfs", data]
    command = [*small_disk, "sh", "-c", script, PROGRAMS / "kalfa-cli"]
    ended = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    assert "The disk is full" in ended.stderr
    assert "First" in ended.stdout.split("exit 1")[1]
