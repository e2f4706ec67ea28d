"""Certificates, redirects, limits and credentials, against servers on loopback. test_fetch.py has the rest."""

import base64
import hashlib

import pytest

import web
from machines import CACHE, PREFIX
from roots import finish, host, wait_until

SOURCES = f"{CACHE}/sources/tiny"


def fetch(root, url, status=1, **options):
    return root.tool("fetch", "tiny", "--mirror", url, status=status, **options).stderr


def make_certificate(root, name, address):
    """Self-signed. The root can trust it as /srv/NAME.pem."""
    file = root / f"/srv/{name}.pem"
    host("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-addext",
         f"subjectAltName={address}", "-keyout", file, "-out", file, capture_output=True)
    return file


def test_a_certificate_must_be_trusted_and_for_the_server(root):
    right, other = make_certificate(root, "right", "IP:127.0.0.1"), make_certificate(root, "other", "DNS:other.invalid")
    with web.serving(certificate=other) as server:
        assert "no alternative certificate subject name" in fetch(root, server.url, env={"SSL_CERT_FILE": "/srv/other.pem"})
        assert not server.requests
    with web.serving(certificate=right) as server:
        output = fetch(root, server.url, env={"SSL_CERT_FILE": "/srv/other.pem"})
        assert "self-signed certificate" in output and "SSL_CERT_FILE" in output and "Trying again" not in output
        # This root has no CA certificates at all.
        assert "ca-certificates" in fetch(root, server.url)
        assert not server.requests
        fetch(root, server.url, status=0, env={"SSL_CERT_FILE": "/srv/right.pem"})


def test_no_redirect_leads_from_https_to_http_or_from_the_web_to_a_file(root):
    root.environment["SSL_CERT_FILE"] = "/srv/ours.pem"
    with web.serving() as plain, web.serving() as first, \
            web.serving(certificate=make_certificate(root, "ours", "IP:127.0.0.1")) as secure:
        first.script = [(302, {"Location": secure.url})]
        for target in [plain.url, plain.url.upper()]:
            secure.script = [(302, {"Location": target})]
            for start in [secure, first]:
                assert "redirects from HTTPS to HTTP" in fetch(root, start.url)
        assert not plain.requests

        plain.script = [(302, {"Location": "file:///srv/tiny.tar.gz"})]
        assert 'Protocol "file"' in fetch(root, plain.url)
        secure.script = ["whole"]
        fetch(root, first.url, status=0)


@pytest.mark.parametrize("action, words, requests", [
    (500, "the server answered 500 (tried 4 times)", 4),
    ((429, {"Retry-After": 3600}), "the server answered 429, and asks for a pause of 3600 s", 1),
    ("long page", "they are a web page", 1),
    (("whole", {"Content-Length": 2**31 + 1}), "it is over the limit of 2.0 GiB", 1),
], ids=["500", "429", "page", "size"])
def test_a_download_that_cannot_succeed_says_why_and_leaves_no_file(root, action, words, requests):
    with web.serving(action) as server:
        assert words in fetch(root, server.url)
    assert len(server.requests) == requests and not list((root / SOURCES).iterdir())


def test_a_short_retry_after_is_honoured(root):
    with web.serving((429, {"Retry-After": 1}), "whole") as server:
        assert "Trying again in 1 s: the server answered 429" in fetch(root, server.url, status=0)


def test_the_next_run_resumes_a_download_that_was_stopped(root):
    part = root / SOURCES / "tiny-9.0.tar.gz.part"
    with web.serving("stall", "whole") as server:
        url = server.url.replace("//", "//name:secret@")
        first = root.start("clbootstrap", f"--mirror={url}", "fetch", "tiny")
        wait_until(lambda: part.exists() and part.stat().st_size)
        second = root.start("clbootstrap", "fetch", "tiny", "--mirror", url)
        waiting = second.stderr.readline()
        first.terminate()
        finish(first, 130)
        finish(second)
    assert "Waiting for process" in waiting and "secret" not in waiting
    assert [asked for _, asked in server.requests] == [None, "bytes=100-"]


@pytest.mark.full
def test_a_transfer_that_stalls_is_given_up_and_resumed(root):
    with web.serving("stall", "whole") as server:
        assert "the server sent nothing for 30 s" in fetch(root, server.url, status=0)
    assert [asked for _, asked in server.requests] == [None, "bytes=100-"]


def test_credentials_reach_their_server_and_nothing_else(root):
    def with_secrets(url, path=""):
        return url.replace("//", "//name:hunter2@") + f"{path}?token=hunter2"

    results = []
    with web.serving() as elsewhere, web.serving(401, 503, (302, {"Location": elsewhere.url})) as mirror:
        for status in [1, 0]:
            results.append(root.tool("install", "tiny", "--json", "--verbose", "--mirror", with_secrets(mirror.url, "/in"),
                                     status=status))
    assert {path for path, _ in mirror.requests} == {"/in/tiny-9.0.tar.gz?token=hunter2"}
    assert set(mirror.logins) == {"Basic " + base64.b64encode(b"name:hunter2").decode()} and elsewhere.logins == [None]

    for url, env, words in [
        ("http://name:hunter2/x@127.0.0.1:9", {}, "%2F for /"),
        ("name:hunter2@127.0.0.1:9", {}, "must start with https://"),
        ("http://127.0.0.1:9", {"http_proxy": "http://name:hunter2@127.0.0.1:x", "no_proxy": ""}, "proxy"),
    ]:
        results.append(root.tool("fetch", "tiny@8", "--json", env={"CLBOOTSTRAP_MIRROR": url, **env}, status=1))
        assert words in results[-1].stderr

    root.tool("export", "tiny", "-o", "/srv/tiny.tar.zst")
    root.tool("uninstall", "tiny")
    bundle = (root / "/srv/tiny.tar.zst").read_bytes()
    with web.serving(403, "page", "cut", "whole", body=bundle) as server:
        for status in [1, 1, 0]:
            results.append(root.tool("import", with_secrets(server.url, "/b"), "--sha256", hashlib.sha256(bundle).hexdigest(),
                                     "--json", "--verbose", status=status))
    results.append(root.tool("status", "--json"))
    assert "hunter2" not in "".join(result.text for result in results)
    assert list((root / CACHE).glob("logs/tiny/*.log")) and list((root / PREFIX).glob("store/*/manifest.json"))
    root.run("grep", "--recursive", "hunter2", CACHE, PREFIX, "/etc/OpenCL", "/tmp", status=1)
