import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import IS_WINE
from support.cli import Cli
from support.desktop import Bus, Display
from support.model import KEY, Model
from support.packages import Index
from support.web import Site
from support.window import Window


def pytest_runtest_setup(item):
    if item.get_closest_marker("unix" if IS_WINE else "windows"):
        pytest.skip("for the other system")


@pytest.fixture
def scratch():
    # Not under /tmp, which commands see a private one of.
    path = Path(tempfile.mkdtemp(prefix="kalfa", dir="/var/tmp"))
    yield path
    subprocess.run(["chmod", "-R", "u+rwX", path], stderr=subprocess.DEVNULL)
    subprocess.run(["rm", "-rf", path], check=True)


@pytest.fixture
def folder(scratch):
    (scratch / "bakery").mkdir()
    return scratch / "bakery"


@pytest.fixture
def documents(folder):
    """The folder, holding the sample documents."""
    return shutil.copytree(Path(__file__).parent / "documents", folder, ignore=lambda *_: ["make"], dirs_exist_ok=True)


@pytest.fixture
def data(scratch):
    return scratch / "data"


@pytest.fixture
def model():
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture
def index():
    with Index() as server:
        yield server
        server.shutdown()


@pytest.fixture
def web(environment):
    site = Site()
    environment.update(HTTP_PROXY=site.url, HTTPS_PROXY=site.url)
    yield site
    site.close()


@pytest.fixture
def opened(environment, scratch):
    """A file that gets whatever Kalfa hands to the system's browser or other programs, which never start."""
    (scratch / "bin").mkdir()
    (scratch / "bin/xdg-open").write_text(f'#!/bin/sh\nprintf %s "$1" > {scratch}/new; mv {scratch}/new {scratch}/opened\n')
    (scratch / "bin/xdg-open").chmod(0o755)
    environment["PATH"] = f"{scratch}/bin:{environment['PATH']}"
    return scratch / "opened"


@pytest.fixture
def environment(scratch, data, model):
    """Inherits nothing but `PATH`, so that no test can reach a real provider, key or keyring."""
    for name in ["home", "run"]:
        (scratch / name).mkdir(mode=0o700)
    return {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "HOME": str(scratch / "home"),
        "XDG_RUNTIME_DIR": str(scratch / "run"),
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={scratch}/run/no-bus",
        "KALFA_HOME": str(data),
        "ANTHROPIC_API_KEY": KEY,
        **model.environment,
        **{name: value for name, value in os.environ.items() if IS_WINE and name.startswith("WINE")},
    }


@pytest.fixture
def image(environment):
    """Lets Kalfa use this user's Podman, and gives an image in it."""
    support = Path(__file__).parent / "support"
    del environment["XDG_RUNTIME_DIR"]
    environment.update(CONTAINERS_CONF=str(support / "containers.conf"), XDG_DATA_HOME=f"{Path.home()}/.local/share")
    environment.update({name: value for name, value in os.environ.items() if name.startswith("XDG_")})
    return subprocess.check_output([support / "make-image"], env=environment, text=True).strip()


@pytest.fixture
def cli(environment, folder):
    program = Cli(environment, folder)
    yield program
    program.close()


@pytest.fixture(scope="session")
def display(tmp_path_factory):
    screen = Display(tmp_path_factory.mktemp("display"))
    yield screen
    screen.close()


@pytest.fixture
def bus(environment):
    session = Bus(environment)
    yield session
    session.close()


@pytest.fixture
def window(environment, display, bus):
    """Not yet open, so that a test can prepare the computer first."""
    environment.update(DISPLAY=display.name, NO_AT_BRIDGE="1", GSETTINGS_BACKEND="memory")
    # WebDriver reaches the window over loopback, and would take a test's proxy for that too.
    environment.update(no_proxy="127.0.0.1")
    app = Window(environment)
    yield app
    app.close()
