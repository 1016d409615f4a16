import os
import pty
import subprocess

import pytest
from support.replies import run, say, write

COMMIT = "git add -A && git commit -qm 'Fix the sum'"


@pytest.fixture
def git(folder, environment, scratch):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=folder, env=environment, text=True).strip()

    (scratch / "home/.gitconfig").write_text("[user]\nname = The Bakery\nemail = office@bakery.test\n")
    (folder / "sum.py").write_text("1 - 1")
    for arguments in [["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]]:
        git(*arguments)
    return git


def with_one_yes(cli, model, *calls):
    model.will(*calls, say("Done"))
    person, terminal = pty.openpty()
    os.write(person, b"y\n")
    ended = cli.run(stdin=terminal)
    os.close(person), os.close(terminal)
    assert ended.err.count("[y/N]") == 1
    return ended.receipt


def test_a_commit_takes_one_yes_has_the_persons_name_and_is_undone(cli, model, folder, git):
    before = set(os.listdir(folder / ".git"))
    receipt = with_one_yes(cli, model, run("echo '1 + 1' > sum.py"), run(COMMIT, unprotect=".git"))
    assert git("log", "-1", "--format=%s, %an <%ae>") == "Fix the sum, The Bakery <office@bakery.test>", model.results
    assert set(os.listdir(folder / ".git")) == before
    assert cli("undo", receipt["task"]).code == 0
    assert (git("log", "--format=%s"), git("status", "--porcelain"), git("fsck")) == ("Start", "", "")
    assert cli("redo", receipt["task"]).code == 0 and git("log", "--format=%s") == "Fix the sum\nStart"


def test_without_a_yes_the_model_is_told_why(cli, model, git):
    _, closed, declined = cli.results(model, write("b.txt", "x"), run(COMMIT), run(COMMIT, unprotect=".git"))
    assert 'unprotect ".git"' in closed and "needs approval" in declined and git("log", "--format=%s") == "Start"


def test_nothing_that_git_would_run_later_can_be_written(cli, model, folder, git):
    settings = (folder / ".git/config").read_text()
    attempts = [
        "git config core.pager less",
        "echo true > .git/hooks/post-commit",
        "echo elsewhere > .git/commondir",
        "echo '[core]' > .git/config.worktree",
        "mkdir .git/modules/a",
        "mv .git/hooks .git/old",
        "mv .git other",
    ]
    command = "; ".join(f"({attempt}) && echo WORKED" for attempt in attempts) + "; mkdir .git/rebase-merge"
    with_one_yes(cli, model, run(command, unprotect=".git"))
    assert "WORKED" not in model.results[0] and "hooks and settings stay read-only" in model.results[0]
    assert (folder / ".git/config").read_text() == settings
    assert not {"commondir", "config.worktree", "modules", "rebase-merge"} & set(os.listdir(folder / ".git"))


def test_a_later_commit_of_the_persons_is_not_undone_with_it(cli, model, folder, git):
    receipt = with_one_yes(cli, model, write("b.txt", "x"), run(COMMIT, unprotect=".git"))
    (folder / "mine.txt").write_text("mine")
    git("add", "-A"), git("commit", "-qm", "Mine")
    assert cli("undo", receipt["task"]).code == 3
    assert (git("log", "--format=%s"), git("fsck")) == ("Mine\nFix the sum\nStart", "")
