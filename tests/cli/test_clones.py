"""Undo where the folder and Kalfa's data share a drive that has clones."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.disk import files
from support.replies import run, say

pytestmark = pytest.mark.unix

SIZE = 20 << 20
OVERWRITE = "dd if=/dev/zero of=film.bin bs=1M count=3 conv=notrunc"


@pytest.fixture
def scratch():
    with tempfile.TemporaryDirectory(prefix="kalfa", dir="/var/tmp") as outer:
        image, drive = Path(outer, "image"), Path(outer, "drive")
        drive.mkdir()
        image.touch()
        os.truncate(image, 8 << 30)
        try:
            subprocess.run(["mkfs.xfs", "-q", "-m", "reflink=1", image], check=True)
            subprocess.run(["mount", "-o", "loop", image, drive], check=True)
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("mounting an XFS image needs root")
        yield drive
        subprocess.run(["umount", "--lazy", drive], check=True)


@pytest.fixture
def before(folder):
    (folder / "film.bin").write_bytes(os.urandom(SIZE))
    return files(folder)


def do(cli, model, command):
    model.will(run(command), say("Done."))
    return cli.run().receipt["task"]


def test_a_snapshot_takes_no_room_and_outlives_a_write_in_place(cli, model, scratch, folder, before):
    used = shutil.disk_usage(scratch).used
    do(cli, model, "true")
    assert shutil.disk_usage(scratch).used - used < SIZE / 2

    task, after = do(cli, model, OVERWRITE), files(folder)
    assert after != before
    assert (cli("undo", task).code, files(folder)) == (0, before)
    assert (cli("redo", task).code, files(folder)) == (0, after)


def test_a_clone_leaves_room_for_the_changed_file(cli, model, folder, before):
    cli.environment["KALFA_UNDO_MB"] = "32"
    task = do(cli, model, "echo edit | dd of=film.bin conv=notrunc")
    assert files(folder) != before
    assert (cli("undo", task).code, files(folder)) == (0, before)


def test_versions_from_hand_edits_share_their_room(cli, model, data, folder, before):
    for day in range(5):
        with open(folder / "film.bin", "ab") as film:
            film.write(b"by hand %d" % day)
        do(cli, model, "echo more >> film.bin")
    assert sum(blob.stat().st_size for blob in (data / "undo/blobs").rglob("*") if blob.is_file()) < 4 * SIZE


@pytest.mark.parametrize("harm", [Path.unlink, lambda clone: clone.write_bytes(bytes(SIZE))])
def test_a_harmed_clone_is_made_again_while_the_file_is_there(cli, model, data, folder, before, harm):
    do(cli, model, "true")
    [clone] = (data / "undo/blobs").iterdir()
    harm(clone)
    task = do(cli, model, "rm film.bin")
    assert (cli("undo", task).code, files(folder)) == (0, before)


def test_a_harmed_clone_is_never_restored(cli, model, data, folder, before):
    task = do(cli, model, "rm film.bin")
    [clone] = (data / "undo/blobs").iterdir()
    clone.write_bytes(bytes(SIZE))
    ended = cli("undo", task)
    assert ended.code != 0 and "film.bin" in ended.out + ended.err
    assert files(folder) == {}
