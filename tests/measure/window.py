"""The real window against an empty Tauri window, on a private display."""

import gzip
import json
import os
import random
import re
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from support import PROGRAMS, eventually
from support.desktop import Bus, Display
from support.replies import say
from support.window import Window

from . import fill, in_scratch

RUNS = 11
LAUNCHES = 151
IDLE_SECONDS = 30
EMPTY = PROGRAMS / "examples/empty-window"
ANSWER = "Here is **what I found** in the `invoices`:\n\n- Flour went up by 4%\n- Butter stayed the same\n\n"

# Each ends with the frame after the one that shows what is waited for.
FRAMES = "const frame = () => new Promise(requestAnimationFrame);"
USABLE = f"""(async () => {{ {FRAMES}
  while (!document.querySelector("textarea")) await frame();
  await frame(); await frame();
  return Date.now(); }})()"""
OPENING = f"""(async () => {{ {FRAMES}
  const press = (name) => [...document.querySelectorAll("nav button")].find((it) => it.innerText.startsWith(name)).click();
  press("New task");
  await new Promise((done) => setTimeout(done, 500));
  const started = performance.now();
  press(arguments[0]);
  while (!document.querySelector(".reply")) await frame();
  await frame(); await frame();
  return performance.now() - started; }})()"""
TIME_KEYS = f"""{FRAMES} window.painted = [];
addEventListener("keydown", async () => {{
  await frame();
  setTimeout(() => painted.push(Date.now()));
}});"""


def multiply(database, conversation, name, title, tasks):
    """Stores a copy of a conversation of one task, with that task repeated."""
    summary = json.loads(database.execute("SELECT summary FROM conversations WHERE id = ?", [conversation]).fetchone()[0])
    events = database.execute("SELECT at, event FROM events WHERE conversation = ? ORDER BY seq", [conversation]).fetchall()
    [task] = summary["tasks"]
    ids = [f"{name}t{number}" for number in range(tasks)]
    at = summary["updated_at"] + (tasks > 1)
    summary.update(id=name, title=title, updated_at=at, tasks=[{**task, "id": own} for own in ids])
    database.execute("INSERT INTO conversations (id, folder, updated_at, summary) VALUES (?, ?, ?, ?)", [name, summary["folder"], at, json.dumps(summary)])
    rows = [(at, event.replace(task["id"], own)) for own in ids for at, event in events]
    database.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", [(name, seq, *row) for seq, row in enumerate(rows, 1)])


def all_processes():
    stats = {}
    for path in Path("/proc").glob("[0-9]*"):
        try:
            stats[path] = (path / "stat").read_text().rsplit(")", 1)[1].split()
        except OSError:
            continue
    return stats


def processes(window):
    """All that the driver has started."""
    return {path: stat for path, stat in all_processes().items() if int(stat[3]) == window.driver.pid != int(path.name)}


def launch(window, program):
    window.start(program)
    usable = window.wait_for(USABLE) / 1000
    now, uptime = time.time(), time.clock_gettime(time.CLOCK_BOOTTIME)
    started = min(int(stat[19]) for stat in processes(window).values()) / os.sysconf("SC_CLK_TCK")
    return (usable - (now - uptime + started)) * 1000


def idle(running):
    """Memory in MiB, and the share of one core in percent. `running` gives the processes."""
    ticks = lambda: sum(int(stat[11]) + int(stat[12]) for stat in running().values())  # noqa: E731
    time.sleep(12)
    before = ticks()
    time.sleep(IDLE_SECONDS)
    load = (ticks() - before) / os.sysconf("SC_CLK_TCK") / IDLE_SECONDS * 100
    sizes = [re.search(r"Pss: +(\d+)", (path / "smaps_rollup").read_text())[1] for path in running()]
    return sum(map(int, sizes)) / 1024, load


def typing(window, display, model):
    """From just before each key is sent to the X server until its frame is drawn, in milliseconds."""
    model.always = lambda request: say("Prices were compared.") if request.is_summary else say(ANSWER * 1100, pace=200)
    window.ask("Go on")
    window.sees("Flour", ".reply.live")
    window.script(TIME_KEYS)
    keyboard, sent, chance = display.start("xdotool", "-", stdin=subprocess.PIPE), [], random.Random(1)
    for _ in range(150):
        time.sleep(chance.uniform(0.06, 0.18))
        sent.append(time.time() * 1000)
        print("key --delay 0 a", file=keyboard.stdin, flush=True)
    painted = eventually(lambda: window.script("return painted.length >= 150 && painted"))
    assert window.text(".reply.live"), "the stream ended too early"
    return [end - start for start, end in zip(sent, painted)]


def prepare(cli, model, display):
    model.will(say(ANSWER * 2))
    first = cli.run().receipt["conversation"]
    with closing(sqlite3.connect(Path(cli.environment["KALFA_HOME"], "history.db"))) as database, database:
        for number in range(997):
            multiply(database, first, f"c{number}", f"Conversation number {number}", 1)
        multiply(database, first, "short", "Short", 25)
        multiply(database, first, "long", "Long", 2500)
    fill(cli.folder, 20_000)
    cli.environment.update(DISPLAY=display.name, NO_AT_BRIDGE="1", GSETTINGS_BACKEND="memory")


def measure(cli, model, display):
    prepare(cli, model, display)
    with closing(Bus(cli.environment)), closing(Window(cli.environment)) as window:
        window.open(cli.folder).sees("20,000 files can be restored")
        window.close()

        plain = {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "WEBKIT_DISABLE_DMABUF_RENDERER": "1"}
        rivals = {"Empty window": (EMPTY, plain), "Kalfa": (PROGRAMS / "kalfa", plain)}
        times = {name: [] for name in rivals}
        for run in range(LAUNCHES):
            for name, (program, switches) in rivals.items():
                window.environment = {**cli.environment, **switches}
                times[name].append(launch(window, program))
                if run == LAUNCHES - 1:
                    memory, load = idle(lambda: processes(window))
                    print(f"{name}: launch {median(times[name]):.0f} ms, idle {memory:.0f} MiB and {load:.2f}% of a core")
                window.close()
        # A shared computer's speed drifts, so each launch is set against its neighbour.
        low, usual, high = quantiles((own / empty for empty, own in zip(*times.values())), n=4)
        print(f"Launch: {usual:.2f} x the empty window; half of the pairs lie between {low:.2f} and {high:.2f}")

        window.open().sees("Long", "nav")
        short, long = (median(window.wait_for(OPENING, title) for _ in range(RUNS)) for title in ["Short", "Long"])
        print(f"Opening 5,000 messages: {long:.0f} ms, 50 messages {short:.0f} ms, {long / short:.2f} x")
        delays = typing(window, display, model)
        print(f"Keystrokes during a stream: median {median(delays):.0f} ms, 95% within {quantiles(delays, n=20)[-1]:.0f} ms")


def main():
    page = Path(__file__).parents[2] / "ui/dist/en"
    files = [page / name for name in re.findall(r"assets/[^\"]+", (page / "index.html").read_text())]
    files += [page / "assets" / name for name in re.findall(r'from"\./([^"]+)"', files[0].read_text())]
    print(f"Script and styles at start: {sum(len(gzip.compress(file.read_bytes())) for file in files) / 1000:.0f} KB gzipped")
    with tempfile.TemporaryDirectory() as home, closing(Display(home)) as display:
        in_scratch(measure, display)
