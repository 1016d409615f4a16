import os
import signal
import subprocess
import time

import pytest
from support import child_of, eventually, is_running
from support.model import KEY
from support.replies import run, say


@pytest.fixture(params=["container", "reduced"])
def sandbox(request, environment):
    environment["KALFA_SANDBOX"] = request.param
    if request.param == "container":
        environment["KALFA_IMAGE"] = request.getfixturevalue("image")
    return request.param


def containers(environment):
    return subprocess.check_output(["podman", "ps", "--all", "--quiet", "--filter", "name=^kalfa-"], env=environment)


def test_a_task_stays_in_the_folder_and_can_be_undone(cli, sandbox, model, folder, scratch):
    (scratch / "diary.txt").write_text("private words")
    (folder / "a.txt").write_text("a")
    model.will(run(f"cat {scratch}/diary.txt /proc/*/environ; env; mv a.txt b.txt"), say("Done."))
    ended = cli.run()
    assert ended.receipt["changes"] == [{"path": "b.txt", "kind": "moved", "from": "a.txt"}]
    assert "private words" not in model.results[0] and KEY not in model.results[0]
    assert "no internet" in model.requests[0].text
    assert ("Reduced protection" in ended.err) == (sandbox == "reduced")
    assert cli("undo", ended.receipt["task"]).code == 0 and (folder / "a.txt").exists()


def test_a_file_without_a_copy_is_not_changed_unasked(cli, sandbox, model, folder):
    with open(folder / "film.mp4", "wb") as film:
        film.truncate(2 * 10**9)
    model.will(run("rm film.mp4"), say("No."))
    assert cli.run().receipt["changes"] == []
    assert (folder / "film.mp4").exists()


def test_nothing_outlives_a_crash(cli, sandbox, environment, model, folder):
    model.will(run("sleep 86418 & touch started; sleep 86418"))
    process = cli.start("run", "Go")
    eventually((folder / "started").exists)
    process.kill()
    eventually(lambda: not is_running("86418"))
    if sandbox == "container":
        eventually(lambda: not containers(environment))


@pytest.mark.parametrize("sandbox", ["container"], indirect=True)
def test_no_container_is_left_by_a_crash_that_the_engine_notices_late(cli, sandbox, environment, model, folder):
    model.will(run("touch started; sleep 86419"))
    process = cli.start("run", "Go")
    eventually((folder / "started").exists)
    holder, command = child_of(process, "/proc/net/tcp"), child_of(process, "86419")
    for client in [holder, command]:
        os.kill(client, signal.SIGSTOP)
    process.kill()
    # The holder has a list of sockets to pass on by then, and ends while the command still uses its loopback.
    for client in [holder, command]:
        time.sleep(2)
        os.kill(client, signal.SIGCONT)
    eventually(lambda: not containers(environment))


def test_a_choice_that_does_not_work_is_not_swapped_for_another(cli, image, environment, model, folder):
    environment.update(KALFA_SANDBOX="container", KALFA_IMAGE="--privileged")
    model.will(run("touch a.txt"), say("No."))
    assert "no sandbox" in cli.run().err
    assert not (folder / "a.txt").exists()
    environment["KALFA_SANDBOX"] = "none"
    assert "KALFA_SANDBOX" in cli.run().receipt["error"]


def test_a_bubblewrap_that_cannot_limit_shared_memory_still_confines(cli, environment, model, scratch):
    old = scratch / "bwrap"
    old.write_text("""#!/bin/bash
[[ $1 == --help ]] && exit
[[ " $* " == *" --size "* ]] && echo "bwrap: Unknown option --size" >&2 && exit 1
exec /usr/bin/bwrap "$@"
""")
    old.chmod(0o755)
    environment["KALFA_BWRAP"] = str(old)
    [result] = cli.results(model, run(f"echo shared > /dev/shm/a && cat /dev/shm/a; ls {scratch}"))
    assert "shared" in result and "bwrap" not in result
