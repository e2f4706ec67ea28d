"""A state file or a journal that is damaged, or that a newer release wrote."""

import json

import pytest

from machines import PREFIX

STATE = f"{PREFIX}/.clbootstrap/state.json"
JOURNAL = f"{PREFIX}/.clbootstrap/journal.json"


@pytest.mark.parametrize("file, damage, words", [
    (STATE, lambda text: text[: len(text) // 2], "is damaged"),
    (STATE, lambda text: "", "is damaged"),
    (STATE, lambda text: json.dumps({**json.loads(text), "current": 9}), "is damaged"),
    (STATE, lambda text: json.dumps({**json.loads(text), "format": 3}), "a newer clbootstrap"),
    (JOURNAL, lambda text: "{", "is damaged"),
    (JOURNAL, lambda text: '{"format": 3}', "a newer clbootstrap"),
], ids=["cut", "empty", "inconsistent", "newer", "journal-cut", "journal-newer"])
def test_damaged_or_newer_records_are_reported_and_never_overwritten(root, file, damage, words):
    root.tool("install", "tiny")
    root.write(file, damage((root / STATE).read_text()))
    before = root.snapshot("/etc", PREFIX)
    for command in [["status"], ["install", "tiny@8"], ["rollback"], ["gc"], ["uninstall", "tiny", "--purge"]]:
        output = root.tool(*command, status=1).stderr
        assert file in output and words in output
    assert root.snapshot("/etc", PREFIX) == before
