"""An OpenAI-compatible server on loopback that replies from a script."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply(text, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": text, **message},
    }
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 120, "completion_tokens": 15}}


def streamed(*pieces, finish_reason="stop"):
    """With no `finish_reason`, the stream just ends, as when the server dies."""
    choices = [{"index": 0, "delta": {"content": piece}} for piece in pieces]
    chunks = [{"choices": [choice]} for choice in choices]
    if finish_reason:
        chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]})
        chunks.append({"choices": [], "usage": {"prompt_tokens": 120, "completion_tokens": 15}})
    return 200, "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode()


def failure(status, message="no"):
    return status, {"error": {"message": message}}


class ScriptedServer(ThreadingHTTPServer):
    """`script` is a reply, or a function from a request's body to one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = reply("Hello.")
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        script = self.server.script
        status, body = script(request) if callable(script) else script
        with suppress(ConnectionError):  # the client may have given up
            self._send(status, body)

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass
