"""Checks that the manual's links lead somewhere."""

import re
import sys
from pathlib import Path


def prose(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    found = []
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        if not target.exists():
            found.append(f"{page}: there is no {path}")
        elif anchor and anchor not in anchors(target):
            found.append(f"{page}: {target.name} has no heading #{anchor}")
    return found


def problems(top: Path) -> list[str]:
    pages = [*sorted(top.glob("*.md")), *sorted(top.glob("docs/**/*.md"))]
    return [problem for page in pages for problem in broken_links(page)]


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
