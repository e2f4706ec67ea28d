"""HTTP servers on loopback. The scripted one serves the tiny runtime's source, and misbehaves on request."""

import contextlib
import http.server
import ssl
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

import tiny
from roots import host

# A word such as "whole", "cut" or "stall", or an HTTP status.
Action = str | int
# An action may come with headers for the response.
Step = Action | tuple[Action, Mapping[str, object]]


class LoopbackServer(http.server.ThreadingHTTPServer):
    """Listens on a free port of 127.0.0.1. With a `certificate`, a file that also holds the key, it speaks HTTPS."""

    def __init__(self, handler: type[http.server.BaseHTTPRequestHandler], certificate: Path | None) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with self:
            threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
            try:
                yield
            finally:
                self.shutdown()


class ScriptedServer(LoopbackServer):
    """Answers each request with the next step of `script`, and repeats the last step from then on."""

    def __init__(self, script: list[Step], body: bytes, certificate: Path | None) -> None:
        super().__init__(Handler, certificate)
        self.script, self.body = script, body
        # Each request's path and Range header, and its Authorization header.
        self.requests: list[tuple[str, str | None]] = []
        self.logins: list[str | None] = []


class Handler(http.server.BaseHTTPRequestHandler):
    server: ScriptedServer

    def do_GET(self) -> None:
        self.server.requests.append((self.path, self.headers.get("Range")))
        self.server.logins.append(self.headers.get("Authorization"))
        step = self.server.script.pop(0) if len(self.server.script) > 1 else self.server.script[0]
        action, headers = step if isinstance(step, tuple) else (step, {})
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if action != "ignore ranges" else 0
        whole = self.server.body
        body = {"page": b"<html>Log in</html>", "other bytes": b"something else",
                "long page": b"<!DOCTYPE html><!--" + b" " * 2**21}.get(str(action), whole[start:])
        self.send_response(action if isinstance(action, int) else 206 if start else 200)
        ranges = {"Content-Range": f"bytes {start}-{len(whole) - 1}/{len(whole)}"} if start else {}
        for name, value in {"Location": "/moved", "Content-Length": len(body), **ranges, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body[:100] if action in ["cut", "stall"] else body)
            if action == "stall":
                self.rfile.read()  # until the client gives up

    def log_message(self, format: str, *args: object) -> None:
        pass


def make_certificate(folder: Path) -> tuple[Path, str]:
    """Makes a self-signed certificate for 127.0.0.1. Returns a file that also holds the key, and the certificate's text."""
    host("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1",
         "-keyout", folder / "both.pem", "-out", folder / "public.pem", capture_output=True)
    public = (folder / "public.pem").read_text()
    (folder / "both.pem").write_text((folder / "both.pem").read_text() + public)
    return folder / "both.pem", public


@contextlib.contextmanager
def serving(*script: Step, body: bytes | None = None, certificate: Path | None = None) -> Iterator[ScriptedServer]:
    server = ScriptedServer(list(script) or ["whole"], body or tiny.source(), certificate)
    with server.running():
        yield server
