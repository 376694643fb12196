"""Splits a file of many facts at its headings."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from vault_tool.memory.code_blocks import lines_with_code_marked
from vault_tool.memory.tidy import one_line

_HEADING = re.compile(r"(#{1,3}) +(\S.*)")


class Section(NamedTuple):
    name: str
    """Its heading, numbered if the file repeats it. Empty for what comes before the first."""
    title: str
    """Its parent headings and its own, as in `Deploys: Staging`. A level 1 parent is left out."""
    text: str
    repeat: int = 1
    """The number in its name."""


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
        repeat = times_seen[name]
        if repeat > 1:
            name = f"{name} ({repeat})"
        sections.append(Section(name, title, "\n".join(lines), repeat))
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
    """Yield each line with its parsed heading, or None. There is none in code or in a comment."""
    is_in_comment = False
    for line, is_code in lines_with_code_marked(body):
        heading = _HEADING.match(line)
        if heading and not is_code and not is_in_comment:
            yield line, _Heading(len(heading[1]), one_line(heading[2]))
        else:
            yield line, None
        if "-->" in line:
            is_in_comment = False
        elif line.lstrip().startswith("<!--") and not is_code:
            is_in_comment = True
