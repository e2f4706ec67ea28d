"""Downloads, against a server on loopback."""

import hashlib

import pytest

import tiny
import web
from machines import CACHE, PREFIX

CACHED = f"{CACHE}/sources/tiny/tiny-9.0.tar.gz"


@pytest.fixture
def server(root):
    with web.serving() as running:
        tiny.add_recipe(root, url=f"{running.url}/upstream.tar.gz")
        yield running


@pytest.mark.parametrize("script, requests", [
    ([302, "whole"], [("/upstream.tar.gz", None), ("/moved", None)]),
    ([500, 429, "whole"], [("/upstream.tar.gz", None)] * 3),
    (["cut", "whole"], [("/upstream.tar.gz", None), ("/upstream.tar.gz", "bytes=100-")]),
    (["cut", "ignore ranges"], [("/upstream.tar.gz", None), ("/upstream.tar.gz", "bytes=100-"), ("/upstream.tar.gz", None)]),
])
def test_a_download_survives_transient_errors(root, server, script, requests):
    server.script = script
    root.tool("fetch", "tiny")
    assert (root / CACHED).read_bytes() == tiny.source()
    assert server.requests == requests


@pytest.mark.parametrize("action, words, requests", [
    (404, "the server answered 404", 1),
    (302, "redirects", 11),
    ("cut", "cut short", 4),
    ("other bytes", f"wrong SHA-256: expected {hashlib.sha256(tiny.source()).hexdigest()}", 1),
    ("page", "they are a web page", 1),
], ids=["missing", "loop", "cut", "hash", "page"])
def test_a_bad_download_stops_the_install(root, server, action, words, requests):
    server.script = [action]
    result = root.tool("install", "tiny", status=1)
    assert words in result.stderr and "Nothing was changed." in result.stderr
    assert len(server.requests) == requests
    assert not (root / CACHED).exists() and not (root / PREFIX).exists()

    server.script = ["whole"]
    root.tool("fetch", "tiny")


def test_a_mirror_is_the_only_place_asked_and_its_password_is_not_shown(root, server):
    server.script = [404]
    result = root.tool("fetch", "tiny", "--mirror", server.url.replace("//", "//name:secret@") + "/mirror", status=1)
    assert server.requests == [("/mirror/tiny-9.0.tar.gz", None)]
    assert "secret" not in result.text


def test_a_proxy_is_used(root, server):
    tiny.add_recipe(root, url="http://127.0.0.2:9/far.tar.gz")
    root.tool("fetch", "tiny", env={"http_proxy": server.url})
    assert server.requests == [("http://127.0.0.2:9/far.tar.gz", None)]


def test_fetch_fills_the_cache_for_offline_use_and_replaces_a_damaged_copy(root, server):
    root.write(CACHED, "damaged")
    assert "does not have the pinned SHA-256" in root.tool("fetch", "tiny").stderr
    root.tool("install", "tiny", "--offline")
    assert len(server.requests) == 1
