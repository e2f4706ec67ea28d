"""Runs `clbootstrap doctor`, checks its findings, and tries the fixes that it suggests."""

import re

from roots import CHECKOUT


def expect_findings(root, *options, errors=(), warnings=(), **how):
    """Asserts exactly these errors and warnings. Returns the findings by id, notes too."""
    report = root.tool("doctor", "--json", *options, status=None, **how)
    findings = report.json["findings"]
    for severity, expected in [("error", errors), ("warning", warnings)]:
        assert sorted(f["id"] for f in findings if f["severity"] == severity) == sorted(expected), report.text
    assert report.returncode == (1 if errors else 0)
    assert all(f["message"] and f["culprit"] and (f["fix"] or f["severity"] == "note") for f in findings)
    return {finding["id"]: finding for finding in findings}


def apply_fix(root, finding, env=None, user=None, first="true", program="user_program all"):
    """Types the finding's command, which must cure it, and then runs a kernel in the same shell."""
    root.write("/srv/yes.conf", 'APT::Get::Assume-Yes "true";\n')
    agreed = {"CLBOOTSTRAP_YES": "1", "APT_CONFIG": "/srv/yes.conf", **(env or {})}
    script = f"{{ {first}; {finding['fix']} && {program}; }} >&2 && clbootstrap doctor --json"
    after = root.run("sh", "-c", script, env=agreed, user=user)
    assert finding["id"] not in [left["id"] for left in after.json["findings"]]


def finding_ids():
    files = [*(CHECKOUT / "src/doctor").glob("*.cpp"), CHECKOUT / "src/cli/commands/doctor.cpp"]
    words = re.findall(r'"([a-z]+(?:-[a-z]+)+|unexplained)"', "".join(file.read_text() for file in files))
    return set(words) - {"update-alternatives"}
