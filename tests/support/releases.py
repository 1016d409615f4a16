"""A server of updates, with a signing key of its own."""

import base64
import json
import platform
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class Releases(ThreadingHTTPServer):
    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), Handler)
        self.home, self.asked, self.listed, self.file, self.is_cut = home, [], None, b"", False
        self.url = f"http://127.0.0.1:{self.server_port}"
        for name in ["makers", "stranger"]:
            subprocess.run(["minisign", "-GW", "-p", f"{name}.pub", "-s", name], cwd=home, check=True, capture_output=True)
        Thread(target=self.serve_forever, daemon=True).start()

    @property
    def environment(self):
        return {"KALFA_UPDATE_URL": f"{self.url}/latest.json", "KALFA_UPDATE_KEY": encoded(self.home / "makers.pub")}

    def publish(self, file, version="9.0.0", signer="makers", signed_as=None):
        comment = f"version:{signed_as or version}"
        subprocess.run(["minisign", "-S", "-s", self.home / signer, "-t", comment, "-m", file], check=True)
        own = {"url": f"{self.url}/kalfa", "signature": encoded(file.with_name(f"{file.name}.minisig"))}
        self.file, self.listed = file.read_bytes(), {"version": version, "platforms": {f"linux-{platform.machine()}": own}}


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.asked.append(self.path)
        is_list = self.path == "/latest.json"
        body = json.dumps(self.server.listed).encode() if is_list else self.server.file
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if self.server.is_cut and not is_list else body)
