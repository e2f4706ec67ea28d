"""Starts the tool and holds it at a known point, so that a test can change the machine meanwhile."""

import os
import pty
from collections.abc import Callable

from roots import Process, Result, Root, finish, wait_until


def start_paused_build(root: Root, *options: str) -> Process:
    """Starts an install whose build waits until /tmp/go exists."""
    root.write("/srv/stuck", "#!/bin/sh\ntouch /tmp/building\nuntil [ -e /tmp/go ]; do sleep 0.05; done\n", 0o755)
    child = root.start("clbootstrap", "install", "tiny", "-DTINY_BUILD_COMMAND=/srv/stuck", *options)
    wait_until((root / "/tmp/building").exists)
    return child


def pause_at_prompt(root: Root, *command: str) -> Callable[[int], Result]:
    """Starts the tool as an ordinary user, up to its question. Returns a function that answers yes and gives the result."""
    ours, theirs = pty.openpty()
    child = root.start("clbootstrap", *command, "--json", user="ordinary", stdin=theirs, stderr=theirs)
    shown = b""
    while b"Go ahead?" not in shown:
        shown += os.read(ours, 4096)

    def agree(status: int) -> Result:
        os.write(ours, b"y\n")
        return finish(child, status)

    return agree
