"""Starts the tool and holds it at a known point, so that a test can change the machine meanwhile."""

import os
import pty

from roots import finish, wait_until


def start_paused_build(root, *options):
    """An install whose build waits for /tmp/go."""
    root.write("/srv/stuck", "#!/bin/sh\ntouch /tmp/building\nuntil [ -e /tmp/go ]; do sleep 0.05; done\n", 0o755)
    child = root.start("clbootstrap", "install", "tiny", "-DTINY_BUILD_COMMAND=/srv/stuck", *options)
    wait_until((root / "/tmp/building").exists)
    return child


def pause_at_prompt(root, *command):
    """An ordinary user's run. Returns a function that says yes, and gives its result."""
    ours, theirs = pty.openpty()
    child = root.start("clbootstrap", *command, "--json", user="ordinary", stdin=theirs, stderr=theirs)
    shown = b""
    while b"Go ahead?" not in shown:
        shown += os.read(ours, 4096)

    def agree(status):
        os.write(ours, b"y\n")
        return finish(child, status)

    return agree
