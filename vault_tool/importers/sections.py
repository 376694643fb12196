"""Splits a file of many facts at its headings."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from vault_tool.memory.tidy import one_line

_HEADING = re.compile(r"(#{1,3}) +(\S.*)")
_FENCE = re.compile(r" *(```|~~~)")


class Section(NamedTuple):
    name: str
    """Its heading, numbered if the file repeats it. Empty for what comes before the first."""
    title: str
    """Its parent headings and its own, as in `Deploys: Staging`. A level 1 parent is left out."""
    text: str


class _Heading(NamedTuple):
    level: int
    text: str


def split_sections(body: str) -> list[Section]:
    """Split markdown at its headings of levels 1 to 3, so that each line is in one section.

    A heading with no text of its own joins the next section.
    """
    times_seen: Counter[str] = Counter()
    sections = []
    for headings, lines in _headings_and_lines_of_sections(body):
        name = headings[-1].text if headings else ""
        parents = [heading.text for heading in headings[:-1] if heading.level > 1]
        title = ": ".join([*parents, name])
        times_seen[name] += 1
        if times_seen[name] > 1:
            name = f"{name} ({times_seen[name]})"
        sections.append(Section(name, title, "\n".join(lines)))
    return sections


def _headings_and_lines_of_sections(body: str) -> Iterator[tuple[list[_Heading], list[str]]]:
    """Yield the lines of each section, with the headings that it is under, outermost first."""
    headings: list[_Heading] = []
    lines: list[str] = []
    has_text = False
    for line, heading in _lines_with_headings(body):
        if heading:
            if has_text:
                yield headings, lines
                lines, has_text = [], False
            headings = [above for above in headings if above.level < heading.level]
            headings.append(heading)
        elif line.strip():
            has_text = True
        lines.append(line)
    yield headings, lines


def _lines_with_headings(body: str) -> Iterator[tuple[str, _Heading | None]]:
    """Yield each line with its parsed heading, or None. A `#` in a code block is no heading."""
    open_fence = ""
    for line in body.split("\n"):
        heading = _HEADING.match(line)
        if heading and not open_fence:
            yield line, _Heading(len(heading[1]), one_line(heading[2]))
            continue
        fence = _FENCE.match(line)
        if fence and not open_fence:
            open_fence = fence[1]
        elif fence and fence[1] == open_fence:
            open_fence = ""
        yield line, None
