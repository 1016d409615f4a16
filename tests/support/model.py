"""One loopback server that stands in for all three providers."""

import base64
import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from . import IS_WINE
from .replies import Refusal, chat_events, messages_events, responses_events

PROTOCOLS = {"messages": messages_events, "completions": chat_events, "responses": responses_events}
KEY = "sk-test-4f9a1c7e52d8"


@dataclass
class Request:
    body: dict
    size: int
    headers: dict

    @property
    def messages(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def text(self):
        return json.dumps(self.messages, ensure_ascii=False)

    @property
    def limit(self):
        return self.body["max_tokens"]

    @property
    def is_summary(self):
        return "tools" not in self.body

    @property
    def media(self):
        """The bytes of every picture and document, in either protocol."""
        return [base64.b64decode(data) for data in re.findall(r'(?:"data": "|;base64,)([\w+/=]+)"', self.text)]

    @property
    def results(self):
        """The texts of all tool results so far."""
        found = []
        for message in self.messages:
            if "role" not in message:
                found += [message["output"]] if "output" in message else []
            elif message["role"] == "tool":
                found.append(message["content"])
            elif isinstance(message["content"], list):
                found += [block["content"] for block in message["content"] if block["type"] == "tool_result"]
        return [result if isinstance(result, str) else result[0]["text"] for result in found]


class Model(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = deque()
        self.requests = []
        self.listed = [{"id": "test-model"}]
        self.needs_key = True
        # Answers for other paths, each a function of the request's JSON body.
        self.routes = {}
        # Answers once the queue is empty.
        self.always = Refusal(400, "the script has ended")
        self.hung_up = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def will(self, *replies):
        """Queues replies. A function among them is given the request, and returns the reply."""
        if IS_WINE and any(getattr(reply, "needs_bash", False) for reply in replies):
            pytest.skip("it runs a command in bash")
        self.replies.extend(replies)

    @property
    def results(self):
        return self.requests[-1].results

    @property
    def environment(self):
        urls = {f"{name.upper()}_BASE_URL": f"{self.url}/{name}/v1" for name in ["anthropic", "openrouter", "openai"]}
        return {**urls, "KALFA_LOCAL_PORTS": str(self.server_port)}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path in self.server.routes:
            self.send_json(200, self.server.routes[self.path](None))
        elif self.has_key():
            self.send_json(200, {"data": self.server.listed})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        if self.path in self.server.routes:
            return self.send_json(200, self.server.routes[self.path](json.loads(raw)))
        if not self.path.endswith(("/messages", "/chat/completions", "/responses")):
            return self.refuse(Refusal(404, "no such route"))
        if not self.has_key():
            return
        request = Request(json.loads(raw), len(raw), self.headers)
        self.server.requests.append(request)
        reply = self.server.replies.popleft() if self.server.replies else self.server.always
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Refusal):
            return self.refuse(reply)
        try:
            self.stream(reply, request.body["model"])
        except OSError:
            self.server.hung_up.set()

    def has_key(self):
        given = self.headers.get("authorization", "").removeprefix("Bearer ")
        if self.server.needs_key and given != KEY:
            self.refuse(Refusal(401, f"{given} is not a key"))
            return False
        return True

    def refuse(self, refusal):
        self.send_json(refusal.status, {"error": {"message": refusal.message}}, refusal.headers)

    def send_json(self, status, value, headers=None):
        self.send_head(status, {"content-type": "application/json", **(headers or {})})
        self.wfile.write(json.dumps(value).encode())

    def send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def stream(self, reply, model):
        self.send_head(200, {"content-type": "text/event-stream"})
        protocol = PROTOCOLS[self.path.rsplit("/", 1)[1]]
        started = time.monotonic()
        for number, event in enumerate(protocol(reply, model)):
            if reply.pace:
                time.sleep(max(0, started + number / reply.pace - time.monotonic()))
            if event is None:
                while reply.hold and not reply.hold.wait(0.05):
                    self.wfile.write(b": still here\n\n")
            else:
                name = f"event: {event['type']}\n" if protocol is not chat_events else ""
                self.wfile.write(f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode())
