import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """The default config names real addresses, and no test may reach for them."""
    resolve = socket.getaddrinfo

    def guarded(host, *args, **options):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")
    for name in ("EUROBENCH_ARCHIVES", "EUROBENCH_RECLOR_PASSWORD"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server(monkeypatch):
    """Serves `replies[path]` in turn, the last for ever. A reply is bytes, or a status, headers and bytes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            replies = server.replies.get(self.path, [(404, {}, b"")])
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
            status, headers, body = (200, {}, reply) if isinstance(reply, bytes) else reply
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.replies, server.requests, server.waits = f"http://127.0.0.1:{server.server_port}", {}, [], []
        monkeypatch.setattr("time.sleep", server.waits.append)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
