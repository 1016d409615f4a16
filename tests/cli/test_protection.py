import os

import pytest
from support.model import KEY
from support.replies import call, run, say, script, write


def test_neither_tools_nor_commands_leave_the_folder(cli, model, folder, scratch):
    diary = scratch / "diary.txt"
    diary.write_text("private words")
    (folder / "shortcut").symlink_to(diary)
    reads = [call("read_file", path=path) for path in ["../diary.txt", str(diary), "shortcut"]]
    model.will(*reads, write("shortcut", "gone"), run(f"cat shortcut {diary}; echo gone > {diary}; env"), say("No."))
    assert cli.run().code == 0
    assert all(result.startswith("Error:") for result in model.results[:4])
    assert "private words" not in model.requests[-1].text and KEY not in model.requests[-1].text
    assert diary.read_text() == "private words"


def test_commands_have_no_network(cli, model):
    model.will(run(f"echo > /dev/tcp/127.0.0.1/{model.server_port}"), say("No."))
    cli.run()
    assert "refused" in model.results[0]


def test_git_data_is_read_only(cli, model, folder):
    (folder / ".git").mkdir()
    (folder / ".git/config").write_text("mine")
    model.will(write(".git/config", "theirs"), run("echo theirs > .git/config; rm -rf .git"), say("No."))
    cli.run()
    assert (folder / ".git/config").read_text() == "mine"


@pytest.mark.parametrize("mode", ["read-only", "ask"])
def test_nothing_changes_when_the_mode_forbids_it_or_nobody_can_be_asked(cli, model, folder, mode):
    model.will(write("a.txt", "a"), run("touch b.txt"), say("No."))
    assert cli.run("--mode", mode).code == 0
    assert list(folder.iterdir()) == []


def test_a_terminal_is_asked(cli, model, folder):
    model.will(write("yes.txt", ""), write("no.txt", ""), say("Done."))
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n\n")
    ended = cli.run("--mode", "ask", stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert "no.txt" in ended.err
    assert [path.name for path in folder.iterdir()] == ["yes.txt"]


def test_a_line_for_a_settled_question_does_not_answer_the_next(cli, model, folder):
    for name in ["a.csv", "b.csv", ".~lock.a.csv#", ".~lock.b.csv#"]:
        (folder / name).write_text("")
    model.will(script('fs.rmSync("a.csv"); fs.rmSync("b.csv")'), say("Done."))
    keyboard, terminal = os.openpty()
    running = cli.start("run", "--json", "Tidy up", stdin=terminal)
    next(line for line in running.stderr if "a.csv" in line and "!" in line)
    (folder / ".~lock.a.csv#").unlink()
    next(line for line in running.stderr if "That is settled" in line)
    os.write(keyboard, b"y\n")
    next(line for line in running.stderr if "b.csv" in line and "!" in line)
    os.write(keyboard, b"n\n")
    cli.finish(running)
    os.close(keyboard), os.close(terminal)
    assert '"b.csv" is open in LibreOffice' in model.results[0] and (folder / "a.csv").exists()


def test_without_a_sandbox_no_command_runs_unasked(cli, environment, model, folder):
    environment["KALFA_BWRAP"] = "/bin/false"
    model.will(run("touch a.txt"), say("No."))
    assert "no sandbox" in cli.run().err
    assert not (folder / "a.txt").exists()


def test_a_folder_that_holds_kalfas_data_is_refused(cli, model, scratch):
    assert "Kalfa's own data" in cli.run("--folder", scratch).receipt["error"]
    assert model.requests == []
