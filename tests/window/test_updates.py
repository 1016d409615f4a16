"""Updates come only with consent and a good signature, and never in the middle of a task."""

import os
import shutil
import subprocess
from threading import Event

import pytest
from support import PROGRAMS, eventually
from support.releases import Releases
from support.replies import say


@pytest.fixture
def releases(environment, scratch):
    with Releases(scratch) as server:
        environment.update(server.environment)
        yield server
        server.shutdown()


@pytest.fixture
def installed(scratch):
    """Another name for the program, which an update may replace."""
    try:
        os.link(PROGRAMS / "kalfa", scratch / "kalfa")
    except OSError:
        shutil.copy(PROGRAMS / "kalfa", scratch / "kalfa")
    return scratch / "kalfa"


@pytest.fixture
def next_version(scratch):
    """A program that leaves a file behind."""
    source = f'#include <stdio.h>\nint main(void) {{ return !fopen("{scratch}/restarted", "w"); }}'
    subprocess.run(["cc", "-xc", "-", "-o", scratch / "next"], input=source, text=True, check=True)
    return scratch / "next"


def is_unchanged(installed):
    return installed.stat().st_size == (PROGRAMS / "kalfa").stat().st_size


def test_a_good_update_waits_for_consent_and_for_the_task(window, model, folder, scratch, releases, installed, next_version):
    releases.publish(next_version)
    model.will(say("Working", hold=(held := Event())))
    window.start(installed, folder)
    window.sees("May Kalfa check for updates at each start and once a day?")
    window.review("update-question")
    window.ask("Work")
    window.sees("Working")
    assert releases.asked == []
    window.click("Yes, check")
    window.sees("Kalfa 9.0.0 is ready.")
    window.review("update-ready")
    window.click("Update and restart")
    window.sees("will be installed once nothing is running")
    assert is_unchanged(installed)
    held.set()
    eventually((scratch / "restarted").exists)
    assert installed.read_bytes() == next_version.read_bytes()


def test_after_an_update_the_window_shows_though_kalfa_had_started_in_the_tray(window, bus, data):
    bus.start_tray()
    data.mkdir(exist_ok=True)
    (data / "window.json").write_text('{"restarts_for_update": true}')
    window.start(PROGRAMS / "kalfa", "--tray")
    window.sees("Choose a folder")
    assert '"restarts_for_update":false' in (data / "window.json").read_text()


def test_after_an_update_the_last_folder_opens_rather_than_the_first(window, data, folder, scratch):
    (later := scratch / "Later").mkdir()
    window.open(later).sees("Later")
    window.close()
    (data / "window.json").write_text('{"restarts_for_update": true}')
    window.open(folder).sees("Later", "main")


def test_a_bad_update_is_named_and_a_later_check_still_works(window, folder, releases, installed, next_version):
    window.start(installed, folder)
    window.click("No")
    window.click("Settings")
    window.click("About")
    for more, is_cut, words in [
        ({"version": "0.0.1"}, False, "Kalfa is up to date."),
        ({"signer": "stranger"}, False, "isn’t signed by Kalfa’s makers"),
        ({}, True, "download broke off"),
        ({"signed_as": "0.0.1"}, False, "isn’t signed by Kalfa’s makers"),
        ({}, False, "Kalfa 9.0.0 is ready."),
    ]:
        releases.publish(next_version, **more)
        releases.is_cut = is_cut
        window.click("Check now")
        window.sees(words, "dialog")
    window.review("update-settings")
    assert is_unchanged(installed)


@pytest.mark.parametrize(("answer", "checks"), [("Hayır", 0), ("Evet, arasın", 2)])
def test_the_answer_lasts(window, environment, folder, releases, next_version, answer, checks):
    environment["LANGUAGE"] = "tr_TR"
    releases.publish(next_version, version="0.0.1")
    window.open(folder).click(answer)
    window.stops_seeing("güncelleme arasın mı")
    eventually(lambda: len(releases.asked) == checks // 2)
    window.restart(folder).click("Ayarlar")
    window.click("Hakkında")
    window.sees("Kalfa güncel." if checks else "hiçbir şey gönderilmez")
    window.review("update-settings-tr")
    assert len(releases.asked) == checks and "arasın mı" not in window.text()


def test_a_build_without_an_address_says_so(window, folder, web):
    window.open(folder).click("Settings")
    window.click("About")
    window.sees("built without an update address, so it never checks")
    assert "Check now" not in window.text() and "May Kalfa check" not in window.text()
