"""A web of a test's own. It is Kalfa's proxy, answers for every name itself, and passes nothing on."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROSE = "<p>Flour, butter and time are all that a good pastry asks for, and the last of them is the dearest.</p>" * 8


def article(content, title="A page"):
    return f"<!doctype html><title>{title}</title><nav>Home</nav><article>{content}{PROSE}</article><footer>Imprint</footer>"


class Site(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.visits = []
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def has(self, url, body=b"", status=200, **headers):
        """`body` may also be an iterator of bytes."""
        headers = {"content_type": "text/html; charset=utf-8", **headers}
        self.pages[url] = (status, headers, body.encode() if isinstance(body, str) else body)
        return url

    def redirects(self, url, to):
        return self.has(url, status=302, location=to, set_cookie="visitor=1")

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()

    @property
    def seen(self):
        return [url for url, _ in self.visits]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url = self.path if "://" in self.path else f"http://{self.headers['host']}{self.path}"
        self.server.visits.append((url, self.headers))
        status, headers, body = self.server.pages.get(url, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        try:
            self.wfile.writelines([body] if isinstance(body, bytes) else body)
        except OSError:
            pass
