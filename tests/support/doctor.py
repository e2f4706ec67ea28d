"""Runs `clbootstrap doctor`, checks its findings, and tries the fixes that it suggests."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from roots import CHECKOUT, Root

# One entry of `findings` in the output of `doctor --json`.
Finding = dict[str, Any]


def expect_findings(root: Root, *options: str, errors: Sequence[str] = (), warnings: Sequence[str] = (),
                    **run_options: Any) -> dict[str, Finding]:
    """Runs doctor, and asserts that it reports exactly these errors and warnings. Returns all findings by id, notes included."""
    report = root.tool("doctor", "--json", *options, status=None, **run_options)
    findings = report.json["findings"]
    for severity, expected in [("error", errors), ("warning", warnings)]:
        assert sorted(f["id"] for f in findings if f["severity"] == severity) == sorted(expected), report.text
    assert report.returncode == (1 if errors else 0)
    assert all(f["message"] and f["culprit"] and (f["fix"] or f["severity"] == "note") for f in findings)
    return {finding["id"]: finding for finding in findings}


def apply_fix(root: Root, finding: Finding, env: Mapping[str, str | None] | None = None, user: str | None = None,
              first: str = "true", program: str = "user_program all") -> None:
    """Runs the command that a finding suggests, and then `program` in the same shell. The finding must be gone afterwards."""
    root.write("/srv/yes.conf", 'APT::Get::Assume-Yes "true";\n')
    assume_yes: dict[str, str | None] = {"CLBOOTSTRAP_YES": "1", "APT_CONFIG": "/srv/yes.conf", **(env or {})}
    script = f"{{ {first}; {finding['fix']} && {program}; }} >&2 && clbootstrap doctor --json"
    after = root.run("sh", "-c", script, env=assume_yes, user=user)
    assert finding["id"] not in [left["id"] for left in after.json["findings"]]


def finding_ids() -> set[str]:
    """The id of every finding, read from doctor's source."""
    files = [*(CHECKOUT / "src/doctor").rglob("*.cpp"), CHECKOUT / "src/cli/commands/doctor.cpp"]
    words = re.findall(r'"([a-z]+(?:-[a-z]+)+|unexplained)"', "".join(file.read_text() for file in files))
    return set(words) - {"update-alternatives"}
