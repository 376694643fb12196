"""Rewrites a memory's links to name ids, and keeps that from looking like an edit in a merge."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from urllib.parse import unquote

from vault_tool.memory.code_blocks import CODE_SPAN, lines_with_code_marked
from vault_tool.memory.link_text import NOTE_LINK, WIKILINK, as_read, linked_ids, may_have_links
from vault_tool.memory.properties import texts_in, with_texts_changed
from vault_tool.memory.record import Memory

FindId = Callable[[str], str | None]
"""From a link's target to the id that it should name, or to None if it should stay as it is."""

# Code and escapes are matched too, so that the search passes over a link inside them.
_CODE_OR_LINK = rf"{CODE_SPAN}|\\\[|{WIKILINK}|{NOTE_LINK}"
_UNDER_A_TABLE_HEADER = r"(?m)^(?=.*\|)(?=.*-)[ \t>|:-]+$"


def has_links(memory: Memory) -> bool:
    return any(as_read(text) != text for text in _texts_of(memory))


def with_links_by_id(memory: Memory, by_name: FindId, by_path: FindId) -> Memory:
    """Rewrite the links in the description, the properties and the body, except those in code.

    ``by_name`` is asked about wikilinks, and ``by_path`` about markdown links.
    """

    def of_another_note(target: str) -> str | None:
        """A property that names the note itself, as a template's `type` does, is only a label."""
        memory_id = by_name(target)
        return None if memory_id == memory.id else memory_id

    def rewritten_property(text: str) -> str:
        return _rewritten(text, of_another_note, by_path)

    return replace(
        memory,
        description=memory.description and _rewritten(memory.description, by_name, by_path),
        extra=with_texts_changed(memory.extra, rewritten_property),
        body=_rewritten(memory.body, by_name, by_path),
    )


def with_links_aligned(base: Memory, first: Memory, second: Memory) -> list[Memory]:
    """Return the three versions of a merge, with each line as linked as either side has it.

    A line whose links were only rewritten is then the same in all three, and is no conflict.
    """
    in_base, in_first, in_second = map(_linking_lines, (base, first, second))
    better: dict[str, str] = {}
    for own, other in ((in_first, in_second), (in_second, in_first)):
        for reading, linked in own.items():
            # If the base has the line, another form of it on the other side is a real edit.
            line = in_base.get(reading) or other.get(reading)
            if line and linked_ids(line) < linked_ids(linked):
                better[line] = max(linked, better.get(line, ""), key=_how_linked)
    if not better:
        return [base, first, second]

    def aligned(text: str) -> str:
        return "\n".join(better.get(line, line) for line in text.split("\n"))

    versions = []
    for memory in (base, first, second):
        description = memory.description and aligned(memory.description)
        extra = with_texts_changed(memory.extra, aligned)
        body = aligned(memory.body)
        versions.append(replace(memory, description=description, extra=extra, body=body))
    return versions


def _rewritten(text: str, by_name: FindId, by_path: FindId) -> str:
    if not may_have_links(text):
        return text

    def is_prose(marked: tuple[str, bool]) -> bool:
        line, is_code = marked
        return bool(line.strip()) and not is_code

    blocks = []
    for is_paragraph, lines in groupby(lines_with_code_marked(text), is_prose):
        block = "\n".join(line for line, _ in lines)
        if is_paragraph and may_have_links(block):
            block = _rewritten_paragraph(block, by_name, by_path)
        blocks.append(block)
    return "\n".join(blocks)


def _rewritten_paragraph(paragraph: str, by_name: FindId, by_path: FindId) -> str:
    table = re.search(_UNDER_A_TABLE_HEADER, paragraph)
    table_start = len(paragraph)
    if table:
        table_start = paragraph.rfind("\n", 0, max(0, table.start() - 1))

    def rewritten(link: re.Match[str]) -> str:
        if link["target"]:
            target, label = link["target"], link["label"] or link["target"]
            memory_id = by_name(target)
        elif link["path"]:
            target, label = unquote(link["path"]), link["text"]
            memory_id = by_path(target)
        else:
            return link[0]
        name, hash_sign, heading = target.partition("#")
        if not memory_id or memory_id == name or re.search(r"[\[\]|\n]", heading):
            return link[0]
        is_in_table = link.start() > table_start or "\\|" in link[0]
        bar = "\\|" if is_in_table else "|"
        return f"[[{memory_id}{hash_sign}{heading}{bar}{label}]]"

    return re.sub(_CODE_OR_LINK, rewritten, paragraph)


def _linking_lines(memory: Memory) -> dict[str, str]:
    """Return the lines that have links, by how they read. Leave out any two that read alike."""
    lines = defaultdict(set)
    for text in _texts_of(memory):
        for line in text.split("\n"):
            reading = as_read(line)
            if reading != line:
                lines[reading].add(line)
    return {reading: forms.pop() for reading, forms in lines.items() if len(forms) == 1}


def _how_linked(line: str) -> tuple[int, str]:
    return len(linked_ids(line)), line


def _texts_of(memory: Memory) -> Iterator[str]:
    yield memory.description or ""
    yield memory.body
    yield from texts_in(memory.extra)
