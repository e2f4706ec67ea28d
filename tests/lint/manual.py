"""Checks that the manual's links lead somewhere, and that the users' pages stay short."""

import re
import sys
from pathlib import Path

USERS_PAGES = ["guide", "reference"]
MOST_WORDS = 12000


def prose(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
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
    found = [problem for page in [top / "README.md", *sorted(top.glob("docs/**/*.md"))] for problem in broken_links(page)]
    words = sum(len(page.read_text().split()) for folder in USERS_PAGES for page in top.glob(f"docs/{folder}/*.md"))
    if words > MOST_WORDS:
        found.append(f"the guides and the reference have {words} words, and may have {MOST_WORDS}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
