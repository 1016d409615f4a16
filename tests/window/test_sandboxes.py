from support import PROGRAMS, eventually
from support.replies import run, say
from support.window import ENTER

SERVER = r"""perl -e 'socket(S, 2, 1, 0); bind(S, pack("S n C4 x8", 2, 8124, 127, 0, 0, 1)); listen(S, 5);
while (accept(C, S)) { while (<C>) { last if /^\r/ } print C "HTTP/1.0 200 OK\r\n\r\nFrom a container"; close C }' &"""


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def test_ubuntus_block_is_named_and_has_two_ways_forward(window, opened, environment, model, folder, scratch):
    refusal = "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1"
    environment["KALFA_BWRAP"] = script(scratch / "bwrap", refusal)
    script(scratch / "bin/pkexec", f'echo "$@" > {scratch}/asked')
    window.open(folder).sees("Ubuntu blocks Kalfa’s sandbox")
    window.review("ubuntu")
    window.click("Allow the sandbox…")
    window.sees("open it again")
    assert f'"{PROGRAMS}/kalfa{{,-cli}}"' in (scratch / "asked").read_text()

    window.click("Settings")
    window.click("Commands")
    window.click("Reduced protection")
    window.sees("Reduced protection · No internet", ".protection")
    window.review("sandboxes")
    window.restart(folder)
    model.will(run("touch made"), say("Made."))
    window.ask("Make it")
    window.sees("1 new file", ".receipt")


def test_a_container_is_offered_and_its_server_is_previewed(window, image, environment, model, folder):
    environment["KALFA_BWRAP"] = "/bin/false"
    window.open(folder).click("Use Podman")
    window.click("Other ways…")
    window.type("[name=image]", f"127.0.0.1:{model.server_port}/none{ENTER}")
    eventually(lambda: window.script("return document.querySelector('dialog').textContent.includes('/none')"), window.text)
    window.click("Download it")
    window.sees("could not be downloaded", "dialog")
    window.type("[name=image]", image + ENTER)
    window.sees("In a container", ".protection")
    window.click("Close")
    model.will(run(SERVER), say("It runs."))
    window.ask("Serve it")
    eventually(lambda: "From a container" in window.preview_text())
