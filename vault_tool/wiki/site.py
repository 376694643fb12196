"""Builds the static site. A note's page costs no more in a large vault, so the time is linear."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress
from vault_tool.memory.link_text import without_link_ids
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import without_repeats
from vault_tool.vault.for_wiki.conflicts import open_conflicts
from vault_tool.vault.for_wiki.links import LinkCache
from vault_tool.vault.for_wiki.notes import Listed, Notes
from vault_tool.vault.for_wiki.opening import WikiVault
from vault_tool.wiki import listing, pages
from vault_tool.wiki.addresses import StaticAddresses
from vault_tool.wiki.plots import plots_of
from vault_tool.wiki.wording import summary_of, title_of

_MARKER_FILE = ".vault-tool-wiki"
"""It holds the audience of the build."""
_FOLDERS = ("m", "p", "t")
"""For the pages of notes, of projects and of tags."""
_OWNERS_PAGES = ("health.html", "conflicts.html")
_AT_THE_TOP = StaticAddresses("")
_IN_A_FOLDER = StaticAddresses("../")


def build(root: Path, audience: Audience, out: Path, progress: Progress) -> int:
    """Write what an audience may see of one vault, and return how many notes that is."""
    notes = Notes(WikiVault(root, audience), LinkCache())
    _clear(out, audience)
    shutil.copytree(Path(__file__).with_name("static"), out / "static", dirs_exist_ok=True)
    for folder in _FOLDERS:
        (out / folder).mkdir(exist_ok=True)
    for name, text in _pages(notes, progress):
        (out / name).write_text(text, encoding="utf-8", errors="replace")
    return len(notes.listed)


def _pages(notes: Notes, progress: Progress) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each file."""

    def at_the_top(name: str, **values: Any) -> tuple[str, str]:
        return _AT_THE_TOP.page(name), pages.render(f"{name}.html", notes, _AT_THE_TOP, **values)

    in_conflict = pages.ids_in_conflict(notes)
    searchable = []
    for done, note in enumerate(listing.newest_first(notes.listed), 1):
        memory = notes.read(note.vault, note.outline.id)
        values = pages.note_page(notes, memory, _IN_A_FOLDER, with_edits=False)
        values["is_in_conflict"] = memory.id in in_conflict
        text = pages.render("note.html", notes, _IN_A_FOLDER, **values)
        yield _AT_THE_TOP.note(memory.id, memory.vault), text
        if memory.live:
            searchable.append(_searchable(memory))
        progress("Writing pages", done, len(notes.listed))
    for scope, members in listing.by_project(notes).items():
        yield from _list_pages(notes, members, project=scope, tag="")
    for tag, members in notes.by_tag.items():
        yield from _list_pages(notes, members, project="", tag=tag)

    projects = listing.in_kinds(listing.projects_of(notes, "name"))
    yield at_the_top("index", **pages.front_page(notes))
    yield at_the_top("projects", page=listing.page_of(projects, 1, size=len(projects) + 1))
    yield at_the_top("tags", **pages.tags_page(notes))
    yield "search.html", pages.render("static_search.html", notes, _AT_THE_TOP)
    yield "static/notes.js", notes.without_hidden_ids(f"const NOTES = {json.dumps(searchable)};\n")
    if not notes.vault.is_public:
        yield at_the_top("conflicts", conflicts=open_conflicts(notes))
        values = {"stats": notes.vault.stats(progress=progress), "plots": plots_of(notes)}
        yield "health.html", pages.render("static_health.html", notes, _AT_THE_TOP, **values)


def _list_pages(notes: Notes, members: list[Listed], **query: str) -> Iterator[tuple[str, str]]:
    members = listing.sorted_notes(members)
    counts = listing.count_groups(members)
    for number in range(1, listing.page_of(members, 1).last + 1):
        values = pages.list_page(notes, members, number)
        text = pages.render("list.html", notes, _IN_A_FOLDER, query=query, counts=counts, **values)
        yield _AT_THE_TOP.notes(page=number, **query), text


def _clear(out: Path, audience: Audience) -> None:
    """Remove an earlier build, since it may show a note that is now more private.

    Raises VaultError if the folder has other files, or if private notes would replace public ones.
    """
    marker = out / _MARKER_FILE
    has_files = out.exists() and any(not file.name.startswith(".") for file in out.iterdir())
    if has_files and not marker.exists():
        message = f"{out} holds files that are not a wiki"
        raise VaultError("not_empty", message, "choose another folder")
    if audience is not Audience.PUBLIC and _holds_a_public_build(out):
        message = f"{out} holds a public build, and this one would have private notes"
        raise VaultError("not_empty", message, "add --public, or choose another folder")
    for folder in (*_FOLDERS, "static"):
        shutil.rmtree(out / folder, ignore_errors=True)
    for name in _OWNERS_PAGES:
        (out / name).unlink(missing_ok=True)
    out.mkdir(parents=True, exist_ok=True)
    marker.write_text(audience.value, encoding="utf-8")


def _holds_a_public_build(out: Path) -> bool:
    marker = out / _MARKER_FILE
    audience = marker.read_bytes().strip() if marker.exists() else b""
    if audience:
        return audience == Audience.PUBLIC.value.encode()
    # An earlier release left the marker empty.
    return (out / "index.html").exists() and not (out / "conflicts.html").exists()


def _searchable(memory: Memory) -> list[str]:
    """Make the row that `search.js` reads.

    Its last item has the tags, and then each word of the description and the body once.
    """
    words = re.findall(r"\w[\w-]*", without_link_ids(f"{memory.description} {memory.body}").lower())
    text = " ".join([*memory.tags, *without_repeats(words)]).lower()
    return [memory.id, title_of(memory), memory.scope, summary_of(memory), text]
