"""A private desktop: an X display, a window manager, a session bus and gnome-keyring."""

import os
import subprocess
import time

from . import PATIENCE, eventually

# Without service folders, the bus starts nothing that a test didn't.
BUS_CONFIG = """<busconfig>
  <type>session</type>
  <listen>unix:dir={folder}</listen>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>"""


DRAG_SOURCE = """
import gi, sys
gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, Gtk
window = Gtk.Window(title="Drag", default_width=60, default_height=60)
window.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
window.drag_source_add_uri_targets()
window.connect("drag-data-get", lambda _window, _context, data, *_: data.set_uris(sys.argv[1:]))
window.connect("drag-end", Gtk.main_quit)
window.move(0, 0)
window.show()
Gtk.main()
"""


NOTIFICATIONS = """
import json
from gi.repository import Gio, GLib
name, arguments = "org.freedesktop.Notifications", "".join(f'<arg type="{kind}"/>' for kind in "s u s s s as a{sv} i".split())
face = f'<node><interface name="{name}"><method name="Notify">{arguments}<arg type="u" direction="out"/></method></interface></node>'
def show(*call):
    print(json.dumps(call[5].unpack()[3:5]))
    call[6].return_value(GLib.Variant("(u)", [1]))
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
bus.register_object("/org/freedesktop/Notifications", Gio.DBusNodeInfo.new_for_xml(face).interfaces[0], show)
Gio.bus_own_name_on_connection(bus, name, 0, lambda *_: print("ready"))
GLib.MainLoop().run()
"""

# Gives the middle of the last enabled button of that name, as the distance from the page's left and bottom edges.
BUTTON_PLACE = """
const [name, within] = arguments;
const button = [...document.querySelectorAll(`${within} button:enabled`)].findLast((it) => it.innerText.trim().startsWith(name));
button?.scrollIntoView({ block: "nearest" });
const box = button?.getBoundingClientRect();
const [x, y] = box ? [box.left + box.width / 2, box.top + box.height / 2] : [];
return box && button.contains(document.elementFromPoint(x, y)) ? [Math.round(x), Math.round(innerHeight - y)] : null;
"""

TRAY = """
from gi.repository import Gio, GLib
NAME = "org.kde.StatusNotifierWatcher"
xml = f'''<node><interface name="{NAME}"><method name="RegisterStatusNotifierItem"><arg type="s" direction="in"/></method>
<property name="IsStatusNotifierHostRegistered" type="b" access="read"/></interface></node>'''
def register(_bus, sender, _path, _interface, _method, arguments, call):
    call.return_value(None)
    print(sender, arguments[0] if arguments[0].startswith("/") else "/StatusNotifierItem")
def serve(bus, _name):
    interface = Gio.DBusNodeInfo.new_for_xml(xml).interfaces[0]
    bus.register_object("/StatusNotifierWatcher", interface, register, lambda *_: GLib.Variant("b", True))
Gio.bus_own_name(Gio.BusType.SESSION, NAME, 0, serve, lambda *_: print("ready"))
GLib.MainLoop().run()
"""


class Processes:
    def __init__(self, environment):
        self.environment = environment
        self.started = []

    def start(self, *command, **more):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "text": True, **more}
        self.started.append(subprocess.Popen(command, env=self.environment, **options))
        return self.started[-1]

    def output(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=PATIENCE).stdout

    def close(self):
        for process in reversed(self.started):
            process.terminate()
            process.wait()


class Display(Processes):
    def __init__(self, home):
        super().__init__({"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"})
        server = self.start("Xvfb", "-displayfd", "1", "-screen", "0", "1440x960x24", "-noreset", stdout=subprocess.PIPE)
        self.name = self.environment["DISPLAY"] = f":{server.stdout.readline().strip()}"
        self.start("openbox")
        eventually(lambda: self.output("xdotool", "get_num_desktops"), "the window manager")

    def find(self, title):
        return self.output("xdotool", "search", "--onlyvisible", "--name", f"^{title}$").strip()

    def press(self, *keys):
        self.output("xdotool", "key", *keys)

    def write(self, text):
        self.output("xdotool", "type", "--delay", "25", text)

    def click(self, window, name, within="", times=1):
        """Clicks with the real pointer, at a person's pace. Nothing may cover the button."""
        x, from_bottom = eventually(lambda: window.script(BUTTON_PLACE, name, within), lambda: f"{name!r} in reach in:\n{window.text()}")
        handle = self.find("Kalfa")
        height = int(self.output("xdotool", "getwindowgeometry", "--shell", handle).partition("HEIGHT=")[2].split()[0])
        place = ["--window", handle, str(x), str(height - from_bottom)]
        # Without the pause, these would count as more of an earlier double click.
        self.output("xdotool", "mousemove", *place, "sleep", "0.5", "click", "--repeat", str(times), "--delay", "150", "1")

    def choose_from_menu_bar(self, menu, item):
        """Both count from zero. GTK gives no sign of when a menu has opened."""
        keys = ["Down", *["Right"] * menu, *["Down"] * item, "Return"]
        self.output("xdotool", "mousemove", "--window", self.find("Kalfa"), *"20 12 click 1 sleep 1 key --delay 400".split(), *keys)

    def close_window(self, title):
        self.output("xdotool", "windowactivate", "--sync", self.find(title), "key", "alt+F4")

    def clipboard(self):
        return self.output("xclip", "-out", "-selection", "clipboard")

    def resize(self, width, height):
        self.output("xdotool", "windowsize", "--sync", eventually(lambda: self.find("Kalfa")), str(width), str(height))

    def drop(self, path):
        """Drags the path from a small window in the screen's corner to its middle."""
        source = self.start("/usr/bin/python3", "-c", DRAG_SOURCE, path.as_uri())
        handle = eventually(lambda: self.find("Drag"), "the window to drag from")
        moves = [word for step in range(1, 7) for word in f"mousemove {step * 110} {step * 70} sleep 0.15".split()]
        self.output("xdotool", "sleep", "0.5", "mousemove", "--window", handle, *"20 20 mousedown 1 sleep 0.2".split(), *moves, "mouseup", "1")
        source.wait(PATIENCE)

    def pick_folder(self, path, title="Choose a folder"):
        """Types a path into GTK's dialog, which gives no sign of when it is ready for the next key."""
        dialog = eventually(lambda: self.find(title), "the folder dialog")
        # Open is disabled under "Recent", and Delete drops the completion that would pick a lone subfolder.
        self.output("xdotool", "windowactivate", "--sync", dialog, *"sleep 1 key alt+Home sleep 1 key ctrl+l".split())
        time.sleep(0.5)
        self.output("xdotool", "type", "--delay", "25", str(path))
        self.output("xdotool", *"sleep 1 key Delete sleep 0.5 key Return".split())
        eventually(lambda: not self.find(title), "the folder dialog to close")

    def dismiss(self, title):
        dialog = eventually(lambda: self.find(title), "the dialog")
        self.output("xdotool", "windowactivate", "--sync", dialog, *"sleep 1 key Escape".split())
        eventually(lambda: not self.find(title), "the dialog to close")

    def save_file(self, path, title):
        dialog = eventually(lambda: self.find(title), "the save dialog")
        self.output("xdotool", "windowactivate", "--sync", dialog, *"sleep 1 key ctrl+a".split())
        self.output("xdotool", "type", "--delay", "25", str(path))
        self.output("xdotool", *"sleep 1 key Return".split())
        eventually(lambda: not self.find(title), "the save dialog to close")


class Bus(Processes):
    def __init__(self, environment):
        super().__init__(environment)
        folder = environment["XDG_RUNTIME_DIR"]
        with open(f"{folder}/bus.conf", "w") as config:
            config.write(BUS_CONFIG.format(folder=folder))
        bus = self.start("dbus-daemon", f"--config-file={config.name}", "--print-address", stdout=subprocess.PIPE)
        environment["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()

    def start_notifications(self):
        """Returns a process that prints each notification's title and text as a JSON line."""
        server = self.start("/usr/bin/python3", "-u", "-c", NOTIFICATIONS, stdout=subprocess.PIPE)
        server.stdout.readline()
        return server

    def start_tray(self):
        """Returns a process that prints the bus name and the path of each icon that comes."""
        server = self.start("/usr/bin/python3", "-u", "-c", TRAY, stdout=subprocess.PIPE)
        server.stdout.readline()
        return server

    def ask_keyring(self, method, *arguments):
        target = ["--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"]
        return self.output("dbus-send", "--print-reply", *target, f"org.freedesktop.Secret.Service.{method}", *arguments)

    def start_keyring(self):
        command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
        with self.start(*command, stdin=subprocess.PIPE).stdin as password:
            password.write("password")
        eventually(lambda: "/login" in self.ask_keyring("ReadAlias", "string:default"), "the keyring")

    def lock_keyring(self):
        assert "/login" in self.ask_keyring("Lock", "array:objpath:/org/freedesktop/secrets/collection/login")

    def secrets(self):
        found = self.output("secret-tool", "search", "--all", "service", "Kalfa")
        return [line.removeprefix("secret = ") for line in found.splitlines() if line.startswith("secret = ")]
