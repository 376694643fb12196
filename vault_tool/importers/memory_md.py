"""Finds the facts in Claude Code's `MEMORY.md`, among the lines that only point to other notes."""

import os
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from vault_tool.importers.sections import Section, split_sections
from vault_tool.memory.code_blocks import LIST_MARKER, lines_with_code_marked
from vault_tool.memory.foreign_frontmatter import read_note
from vault_tool.memory.ids import ids_in
from vault_tool.memory.tidy import one_line, tidy_body

NOTE_TYPES = ("user", "feedback", "project", "reference")
"""Claude Code often starts the name of a note with its type."""

# A line that starts by naming a note: `- [Title](file.md) — summary`, `- See [[name]] for more`,
# `- Deploys: deploy.md`, or such a row of a table.
_POINTER = re.compile(
    rf"""(?ix) [\s>|]*+ (?:{LIST_MARKER})?+ [^\w\[`]*+
    (?: [^\W\d]+ (?:[ ][^\W\d]+){{0,2}} [*_]* [ ]? (?::|→|->|[ ][—–|-]) [*_ ]* )?
    (?: see[ ] )?
    (?: \[\[ (?P<name>[^\]|]+) [^\]]* \]\]
      | \[ (?: [^\[\]] | \[ [^\[\]]* \] )* \] \( <? (?P<path> [^:<>)]+? \.md ) (?:\#[^)]*)? >? \)
      | `? (?P<bare> [\w./-]+ \.md ) `?
    )
    (?P<rest> (?![\w.]\w) .* )"""
)
_STARTS_A_SUMMARY = re.compile(r"[*_\s]*+(?:\.?\s*$|for |, *\[|[^\w\s`'\".,;])")
_LEAD_IN = re.compile(r"[*_ -]*+(?:[^\W\d]++[ -]?){1,4}[*_]*:[*_ ]*")
_SAYS_NOTHING = re.compile(
    r"(?i)[\W_]*+(?:none|empty|(?:none|nothing|no \w+) (?:yet|so far)"
    r"|\d+ more: `vault-tool search)?[\W_]*"
)
_ABOUT_THE_INDEX = re.compile(
    r"(?i)\b(?:index of|pointers? to|links? to|one line per|this (?:file|index)|topic files)\b"
)
_HEADING = re.compile(r"#{1,6} ")
_FEWEST_WORDS_OF_A_FACT = 4  # a shorter heading with nothing under it is only an empty group
_UNDER_A_TABLE_HEADER = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+")


def sections_with_facts(text: str, folder: Path) -> list[Section]:
    """Return the sections that say something of their own, without their pointers.

    Each is named by its headings, so that the name stays when other sections come and go.
    """
    _, body = read_note(text)
    titles_and_texts = []
    for number, section in enumerate(split_sections(body)):
        titles_and_texts += _headings_that_are_facts(section.text)
        lines = _without_pointers(section.text, folder)
        facts = _facts_among(lines)
        if facts and not (number == 0 and _only_introduces_the_index(facts)):
            titles_and_texts.append((section.title, _from_its_own_heading(lines)))

    times_seen: Counter[str] = Counter()
    sections = []
    for title, its_text in titles_and_texts:
        times_seen[title] += 1
        repeat = times_seen[title]
        name = f"{title} ({repeat})" if repeat > 1 else title
        sections.append(Section(name, title, its_text, repeat))
    return sections


def _headings_that_are_facts(text: str) -> list[tuple[str, str]]:
    """Return the words and the line of each heading that is a sentence with nothing under it."""
    lines = [line for line in text.split("\n") if line.strip()]
    found = []
    for line, following in pairwise([*lines, "#"]):
        if not _HEADING.match(line):
            break
        marks, _, words = line.partition(" ")
        has_nothing_under_it = following.partition(" ")[0] in (marks, marks[1:], "#")
        if marks != "#" and has_nothing_under_it and len(words.split()) >= _FEWEST_WORDS_OF_A_FACT:
            found.append((one_line(words), line))
    return found


def _without_pointers(text: str, folder: Path) -> list[str]:
    """Drop each pointer with the lines that it wraps onto, and with a lead-in such as "Rules:".

    A pointer stays if there are facts in a list under it, since it says what they are about.
    """
    kept: list[str] = []
    pointer = ""  # the last line that was dropped, until a line follows that is no part of it
    for line, is_code in lines_with_code_marked(text):
        is_under_it = bool(pointer) and _indent_of(line) > _indent_of(pointer)
        if not is_code and _is_pointer(line, folder):
            if kept and _LEAD_IN.fullmatch(kept[-1]):
                kept.pop()
            pointer = line
        elif is_under_it and line.strip() and not is_code and not _is_list_item(line):
            continue
        else:
            if is_under_it and line.strip():
                kept.append(pointer)
            kept.append(line)
            pointer = ""
    return kept


def _is_pointer(line: str, folder: Path) -> bool:
    """Whether a line names another of Claude Code's notes, and at most sums it up."""
    pointer = _POINTER.match(line)
    if not pointer or _HEADING.match(line):
        return False
    if not _STARTS_A_SUMMARY.match(pointer["rest"]):
        return False  # the note's name only starts a sentence
    if pointer["name"]:
        return True
    path = unquote(pointer["path"] or pointer["bare"])
    if os.path.exists(folder / os.path.basename(path)):
        return True
    if ids_in(path):  # `export --format index` points to memories
        return True
    if pointer["bare"] and not os.path.exists(folder / path) and not path.startswith(NOTE_TYPES):
        return False  # a file of the project, such as `README.md`
    # A pointer whose note was deleted is still a pointer, or the note would live on in it.
    its_folder = Path(os.path.normpath(folder / path)).parent
    return its_folder.is_relative_to(folder) and os.path.isdir(its_folder)


def _facts_among(lines: list[str]) -> list[str]:
    """Leave out headings, comments, the headers of tables, and blanks such as "(none yet)"."""
    text = re.sub(r"(?s)<!--.*?-->", "", "\n".join(lines))
    facts: list[str] = []
    for line, is_code in lines_with_code_marked(text):
        if is_code:
            facts.append(line)
        elif facts and _UNDER_A_TABLE_HEADER.fullmatch(line):
            facts.pop()
        elif not _HEADING.match(line) and not _SAYS_NOTHING.fullmatch(line):
            facts.append(line)
    return facts


def _only_introduces_the_index(facts: list[str]) -> bool:
    """Whether all that there is is one line such as "One line per note, grouped by kind"."""
    if len(facts) > 1 or _is_list_item(facts[0]) or re.search(r"[`\d/]", facts[0]):
        return False
    return bool(_ABOUT_THE_INDEX.search(facts[0]))


def _from_its_own_heading(lines: list[str]) -> str:
    """Join a section's lines, without the headings of the empty sections before it."""
    start = 0
    for number, line in enumerate(lines):
        if re.match(r"#{1,3} +\S", line):
            start = number
        elif line.strip():
            break
    return tidy_body("\n".join(lines[start:]))


def _is_list_item(line: str) -> bool:
    return bool(re.match(LIST_MARKER, line.lstrip()))


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
