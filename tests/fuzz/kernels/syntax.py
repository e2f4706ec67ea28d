"""A kernel as a tree of text templates: all that the generator and the shrinker need to share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

BLOCK, STATEMENT, TARGET = "block", "statement", "target"


@dataclass(frozen=True)
class Node:
    """Each @ in the text stands for one part. An expression's kind is its type.

    What keeps an operation defined, such as the % of an index, is in the text, where the shrinker cannot take it away.
    """

    kind: str
    text: str = ""
    parts: tuple["Node", ...] = ()


def block(statements: Iterable[Node]) -> Node:
    return Node(BLOCK, parts=tuple(statements))


def statement(text: str, *parts: Node) -> Node:
    return Node(STATEMENT, text, parts)


def is_operation(node: Node) -> bool:
    outside = node.text
    while (shorter := re.sub(r"\([^()]*\)|\[[^][]*\]", "_", outside)) != outside:
        outside = shorter
    return " " in outside or outside.startswith("-")


def flat_text(node: Node) -> str:
    if node.kind == BLOCK:
        return "\n".join(map(flat_text, node.parts))
    pieces = node.text.split("@")
    text = pieces[0]
    for part, after in zip(node.parts, pieces[1:], strict=True):
        stands_alone = re.search(r"([([{]|,| [-+^|]?=|return) ?$", text[-8:]) and after.startswith(tuple(")]},;"))
        bare = part.kind in (BLOCK, STATEMENT) or stands_alone or not is_operation(part)
        text += (flat_text(part) if bare else f"({flat_text(part)})") + after
    return text


def source_of(node: Node) -> str:
    lines, depth = [], 0
    for line in filter(None, re.sub(r"\} else \{\n+\}", "}", flat_text(node)).splitlines()):
        depth -= line.startswith("}")
        lines.append("  " * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)
