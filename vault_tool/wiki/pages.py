"""Fills the templates, and works out the values of the pages that both kinds of wiki have."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from vault_tool.memory.audience import PRIVACY_LEVELS
from vault_tool.memory.ids import ids_in
from vault_tool.memory.properties import texts_in
from vault_tool.memory.record import Memory
from vault_tool.memory.times import parse_time
from vault_tool.vault.for_wiki.conflicts import open_conflicts
from vault_tool.vault.for_wiki.details import Revision, timeline
from vault_tool.vault.for_wiki.notes import Listed, Notes
from vault_tool.vault.for_wiki.searching import with_matches_marked
from vault_tool.wiki import diffs, listing, wording
from vault_tool.wiki.addresses import Addresses, ServedAddresses
from vault_tool.wiki.diffs import DiffRow
from vault_tool.wiki.prose import to_html

Values = dict[str, Any]
_PROJECTS_ON_THE_FRONT_PAGE = 8
_NOTES_ON_THE_FRONT_PAGE = 10


class Step(NamedTuple):
    """One entry of a timeline."""

    revision: Revision
    changes: list[DiffRow]


def render(template: str, notes: Notes, to: Addresses, **values: Any) -> str:
    """Fill a template. As a last guard, this takes any hidden note's id out of the result."""

    def named(text: str) -> Markup:
        return _with_names_linked(text, notes, to)

    def prose(memory: Memory) -> Markup:
        return to_html(_without_repeated_title(memory), notes, memory, to)

    shared = {"notes": notes, "to": to, "named": named, "prose": prose}
    shared |= {"is_served": isinstance(to, ServedAddresses)}
    return notes.without_hidden_ids(_templates().get_template(template).render(shared | values))


def render_alone(template: str, **values: Any) -> str:
    """Fill a template that needs no vault."""
    return _templates().get_template(template).render(values)


def front_page(notes: Notes) -> Values:
    live = [note for note in notes.listed if note.is_live]
    newest = listing.newest_first(live)[:_NOTES_ON_THE_FRONT_PAGE]
    projects = listing.projects_of(notes)
    return {
        "count": len(live),
        "project_count": len(projects),
        "projects": projects[:_PROJECTS_ON_THE_FRONT_PAGE],
        "newest": [notes.read(note.vault, note.outline.id) for note in newest],
    }


def list_page(notes: Notes, members: Sequence[Listed], number: int) -> Values:
    page = listing.page_of(members, number)
    return {"page": page, "groups": listing.read_in_groups(notes, page.items)}


def tags_page(notes: Notes) -> Values:
    counts = {tag: sum(note.is_live for note in members) for tag, members in notes.by_tag.items()}
    return {"tags": dict(sorted(counts.items(), key=lambda item: item[0].casefold()))}


def ids_in_conflict(notes: Notes) -> set[str]:
    return {conflict.memory.id for conflict in open_conflicts(notes) if conflict.memory}


def note_page(notes: Notes, memory: Memory, to: Addresses, *, with_edits: bool) -> Values:
    steps = []
    earlier = None
    for revision in timeline(notes, memory, with_edits=with_edits):
        text = _whole_text(revision.memory)
        steps.append(Step(revision, diffs.diff(earlier, text) if earlier else []))
        earlier = text
    successor_id = None if memory.live else notes.live_version(memory.vault, memory.id)
    return {
        "memory": memory,
        "description": to_html(memory.description or "", notes, memory, to),
        "steps": steps[::-1],
        "successor": notes.read(memory.vault, successor_id) if successor_id else None,
        "backlinks": notes.backlinks(memory),
    }


def _whole_text(memory: Memory) -> str:
    return "\n\n".join(filter(None, [memory.title, memory.description, memory.body]))


def _without_repeated_title(memory: Memory) -> str:
    first_line, _, rest = memory.body.partition("\n")
    if first_line.strip().casefold() == f"# {memory.title}".casefold():
        return rest
    return memory.body


def _with_names_linked(text: str, notes: Notes, to: Addresses) -> Markup:
    """Show one of the tool's own messages, with notes by their titles and code as code."""
    html = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    links = {}
    for memory_id in ids_in(text):
        holder = notes.holder_of(memory_id)
        if holder and "vault-tool " not in text:  # a command needs the id itself
            title = escape(wording.title_of(notes.read(holder, memory_id)))
            links[memory_id] = f'<a href="{escape(to.note(memory_id, holder))}">{title}</a>'
    return Markup(re.sub(r"[\w./-]*\w", lambda word: links.get(word[0], word[0]), html))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("vault_tool.wiki"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "TYPE_HEADINGS": wording.TYPE_HEADINGS,
        "PRIVACY_LEVELS": PRIVACY_LEVELS,
        "NOTE_ORDERS": listing.NOTE_ORDERS,
        "PROJECT_ORDERS": listing.PROJECT_ORDERS,
        "diff": diffs.diff,
        "marked_words": diffs.marked_words,
        "rows_of_unified": diffs.rows_of_unified,
    }
    templates.filters |= {
        "as_title": wording.title_of,
        "counted": wording.counted,
        "day": wording.day,
        "minute": wording.minute,
        "parse_time": parse_time,
        "plain": wording.plain,
        "project_name": wording.project_name,
        "sentence": wording.sentence,
        "summary": wording.summary_of,
        "texts_in": texts_in,
        "with_matches_marked": with_matches_marked,
    }
    return templates
