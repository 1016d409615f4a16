"""MCP servers for tests: the protocol's reference server, and one that misbehaves."""

import json
import shutil
import socket
import sqlite3
import subprocess
from pathlib import Path

from . import eventually
from .window import is_listening

NODE = shutil.which("node")
EVERYTHING = str(Path(__file__).parents[1] / "node_modules/@modelcontextprotocol/server-everything/dist/index.js")
# It would listen on every interface.
ON_LOOPBACK = """data:text/javascript,import { Server } from "node:net"; const { listen } = Server.prototype;
Server.prototype.listen = function (port, done) { return listen.call(this, Number(port), "127.0.0.1", done); };"""

UNRELIABLE = """
import json, os, sys, time
for line in sys.stdin:
    request = json.loads(line)
    name = request.get("params", {}).get("name")
    if name == "die":
        os._exit(1)
    if name == "hang":
        time.sleep(86417)
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ["die", "hang", "flood"]]
    answer = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "x", "version": "1"}},
        "tools/list": {"tools": tools},
        "tools/call": {"content": [{"type": "text", "text": "ğ" * 500_000}]},
    }.get(request["method"])
    if "id" in request:
        outcome = {"result": answer} if answer else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}), flush=True)
"""

# It speaks only the newer protocol, which has no greeting.
MODERN = """
import json, os, sys, time
def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
for request in map(json.loads, sys.stdin):
    method, usual = request["method"], {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    if method == "server/discover":
        send(id=request["id"], result={**usual, "supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
    elif method == "tools/list":
        send(id=request["id"], result={**usual, "tools": [{"name": "convert", "inputSchema": {"type": "object"}}]})
    elif method == "tools/call":
        for step in range(12):
            time.sleep(0.3)
            send(method="notifications/progress", params={"progressToken": request["params"]["_meta"]["progressToken"], "progress": step})
        said = [{"type": "text", "text": "Saved in " + os.environ["TZ"]}]
        send(id=request["id"], result={"resultType": "complete", "content": said, "structuredContent": {"pages": 7}})
    elif "id" in request:
        send(id=request["id"], error={"code": -32601, "message": "unknown"})
"""


def serve_everything():
    """Returns the process and its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [NODE, "--import", ON_LOOPBACK, EVERYTHING, "streamableHttp"]
    process = subprocess.Popen(command, env={"PORT": str(port)}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    eventually(lambda: is_listening(port), "the reference server")
    return process, f"http://127.0.0.1:{port}/mcp"


def store_server(data, name, launch, tools, always):
    """Leaves in an existing history what Settings would."""
    listed = [{"name": tool, "description": "", "schema": {"type": "object"}} for tool in tools]
    server = {"name": name, "place": "test", "tools": listed, "always": always}
    settings = {"tool_servers": [server], "plain_launches": {name: json.dumps(launch)}}
    with sqlite3.connect(data / "history.db") as db:
        db.execute("INSERT OR REPLACE INTO settings VALUES ('app', ?)", [json.dumps(settings)])
