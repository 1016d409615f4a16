"""An index on loopback with one package for pip and one for npm."""

import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WHEEL = "greeting-1.0-py3-none-any.whl"


def wheel():
    files = {
        "greeting.py": 'TEXT = "Fresh simit today"',
        "greeting-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
        "greeting-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "greeting-1.0.dist-info/RECORD": "",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def tarball():
    files = {"package.json": '{"name": "greeting", "version": "1.0.0"}', "index.js": 'exports.text = "Fresh simit today"'}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


class Index(ThreadingHTTPServer):
    def __init__(self):
        # Commands take 127.0.0.1 for their own loopback, and don't send it to the proxy.
        super().__init__(("127.0.0.2", 0), Handler)
        self.host = f"127.0.0.2:{self.server_port}"
        self.url = f"http://{self.host}"
        self.visits = []
        version = {"name": "greeting", "version": "1.0.0", "dist": {"tarball": f"{self.url}/greeting.tgz"}}
        listing = {"name": "greeting", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
        self.pages = {
            "/simple/greeting/": ("text/html", f'<a href="/{WHEEL}">{WHEEL}</a>'.encode()),
            f"/{WHEEL}": ("application/zip", wheel()),
            "/greeting": ("application/json", json.dumps(listing).encode()),
            "/greeting.tgz": ("application/gzip", tarball()),
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def pip_install(self):
        venv = "/usr/bin/python3 -m venv --system-site-packages .venv"
        return f"{venv} && .venv/bin/pip install --disable-pip-version-check --index-url {self.url}/simple greeting"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.visits.append(self.path)
        kind, body = self.server.pages.get(self.path, ("text/plain", b""))
        self.send_response(200 if body else 404)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
