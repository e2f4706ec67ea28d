"""A server on loopback that serves the tiny source, and misbehaves on request."""

import contextlib
import http.server
import ssl
import threading

import tiny
from roots import host


class Handler(http.server.BaseHTTPRequestHandler):
    """Answers each request with the next of the server's `script`, and with the last from then on.

    An action is a word, a status, or a status and its headers.
    """

    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("Range")))
        self.server.logins.append(self.headers.get("Authorization"))
        action = self.server.script.pop(0) if len(self.server.script) > 1 else self.server.script[0]
        action, headers = action if isinstance(action, tuple) else (action, {})
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if action != "ignore ranges" else 0
        whole = self.server.body
        body = {"page": b"<html>Log in</html>", "other bytes": b"something else",
                "long page": b"<!DOCTYPE html><!--" + b" " * 2**21}.get(action, whole[start:])
        self.send_response(action if isinstance(action, int) else 206 if start else 200)
        ranges = {"Content-Range": f"bytes {start}-{len(whole) - 1}/{len(whole)}"} if start else {}
        for name, value in {"Location": "/moved", "Content-Length": len(body), **ranges, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body[:100] if action in ["cut", "stall"] else body)
            if action == "stall":
                self.rfile.read()  # until the client gives up

    def log_message(self, *_):
        pass


def make_certificate(folder):
    """For 127.0.0.1, signed by itself. Returns a file with the key too, and the public text."""
    host("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1",
         "-keyout", folder / "both.pem", "-out", folder / "public.pem", capture_output=True)
    public = (folder / "public.pem").read_text()
    (folder / "both.pem").write_text((folder / "both.pem").read_text() + public)
    return folder / "both.pem", public


def set_address(server, certificate):
    """`certificate` is a file with the key too, and makes it HTTPS."""
    server.url = f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        server.socket = context.wrap_socket(server.socket, server_side=True)


@contextlib.contextmanager
def serving(*script, body=None, certificate=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.logins, server.script = [], [], list(script or ["whole"])
        server.body = body or tiny.source()
        set_address(server, certificate)
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
