"""A remote MCP server behind a sign-in, with its authorization server: discovery, registration, PKCE and refresh."""

import base64
import hashlib
import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


class Service(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/mcp"
        self.redirects, self.challenges = {}, {}
        self.access_tokens, self.refresh_tokens = set(), set()
        # Every token that was ever given.
        self.issued = []
        self.is_declining = False
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def issue(self):
        access, refresh = secrets.token_hex(16), secrets.token_hex(16)
        self.access_tokens.add(access)
        self.refresh_tokens.add(refresh)
        self.issued += [access, refresh]
        return {"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": 3600}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, value=None, **headers):
        self.send_response(status)
        for name, content in {"content_type": "application/json", **headers}.items():
            self.send_header(name.replace("_", "-"), content)
        self.end_headers()
        self.wfile.write(b"" if value is None else json.dumps(value).encode())

    def challenge(self):
        self.answer(401, www_authenticate=f'Bearer resource_metadata="{self.server.origin}/.well-known/oauth-protected-resource"')

    def do_GET(self):
        origin, address = self.server.origin, urlsplit(self.path)
        if address.path.startswith("/.well-known/oauth-protected-resource"):
            self.answer(200, {"resource": self.server.url, "authorization_servers": [origin]})
        elif address.path == "/.well-known/oauth-authorization-server":
            endpoints = {f"{name}_endpoint": f"{origin}/{name}" for name in ["authorization", "token", "registration"]}
            self.answer(200, {"issuer": origin, **endpoints, "response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]})
        elif address.path == "/authorization":
            self.authorize(dict(parse_qsl(address.query)))
        elif address.path == "/mcp" and not self.token():
            self.challenge()
        else:
            self.answer(405 if address.path == "/mcp" else 404)

    def authorize(self, asked):
        assert asked["redirect_uri"] in self.server.redirects[asked["client_id"]] and asked["resource"] == self.server.url
        code = secrets.token_hex(8)
        self.server.challenges[code] = asked["code_challenge"]
        verdict = {"error": "access_denied"} if self.server.is_declining else {"code": code}
        self.answer(302, location=f"{asked['redirect_uri']}?{urlencode({**verdict, 'state': asked['state']})}")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        if self.path == "/registration":
            client = secrets.token_hex(8)
            self.server.redirects[client] = json.loads(body)["redirect_uris"]
            self.answer(201, {"client_id": client, "redirect_uris": self.server.redirects[client]})
        elif self.path == "/token":
            self.answer(*((200, self.server.issue()) if self.is_granted(dict(parse_qsl(body))) else (400, {"error": "invalid_grant"})))
        elif self.token():
            self.serve(json.loads(body))
        else:
            self.challenge()

    def is_granted(self, asked):
        """A code or a refresh token is good once."""
        if asked["grant_type"] == "refresh_token":
            is_known = asked["refresh_token"] in self.server.refresh_tokens
            self.server.refresh_tokens.discard(asked["refresh_token"])
            return is_known
        proof = base64.urlsafe_b64encode(hashlib.sha256(asked["code_verifier"].encode()).digest()).rstrip(b"=").decode()
        return self.server.challenges.pop(asked["code"], None) == proof

    def token(self):
        given = self.headers.get("authorization", "").removeprefix("Bearer ")
        return given if given in self.server.access_tokens else None

    def serve(self, request):
        result = {
            "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "calendar", "version": "1"}},
            "tools/list": {"tools": [{"name": "today", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": f"Dentist at ten, says {self.token()}"}]},
        }.get(request["method"])
        if "id" not in request:
            return self.answer(202)
        outcome = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        self.answer(200, {"jsonrpc": "2.0", "id": request["id"], **outcome})
