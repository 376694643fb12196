"""Splitting a file of many facts at its headings."""

import re
from collections import Counter
from typing import NamedTuple

from vault_tool.memory.tidy import one_line

_DEEPEST = 3


class Section(NamedTuple):
    name: str
    """Its heading, numbered if the file repeats it. Empty for what comes before the first."""
    title: str
    """With the heading above it, if that is not the file's own."""
    text: str


def split_sections(body: str) -> list[Section]:
    """Every line is in just one section. A heading with no text of its own goes with the next."""
    found: list[tuple[list[str], list[str]]] = [([], [])]
    above: dict[int, str] = {}
    fence, has_text = "", False
    for line in body.split("\n"):
        heading = None if fence else re.match(rf"(#{{1,{_DEEPEST}}}) +(\S.*)", line)
        if mark := re.match(r" *(```|~~~)", line):
            fence = "" if fence == mark[1] else fence or mark[1]
        if heading:
            level = len(heading[1])
            above = {n: name for n, name in above.items() if n < level} | {
                level: one_line(heading[2])
            }
            if has_text:
                found.append(([], []))
            found[-1][0][:] = [name for n, name in above.items() if n > 1 or n == level]
        has_text = not heading and (has_text or bool(line.strip()))
        found[-1][1].append(line)
    seen: Counter[str] = Counter()
    sections = []
    for names, lines in found:
        name = names[-1] if names else ""
        seen[name] += 1
        numbered = name if seen[name] == 1 else f"{name} ({seen[name]})"
        sections.append(Section(numbered, ": ".join(names), "\n".join(lines)))
    return sections
