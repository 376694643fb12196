"""Builds the site. A memory's page costs no more in a large vault, so a build takes linear time."""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from vault_tool.errors import VaultError
from vault_tool.memory.display import Progress, cut
from vault_tool.memory.ids import short_hash, slug
from vault_tool.memory.link_text import WIKILINK, without_link_ids
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line, without_repeats
from vault_tool.vault import Vault
from vault_tool.vault.for_wiki import PROMPT_OUTCOMES, SiteContent
from vault_tool.wiki.prose import to_html

_MARKER_FILE = ".vault-tool-wiki"
_FOLDERS = ("m", "p", "t")
"""For the pages of memories, of projects and of tags."""
_OWNERS_PAGES = ("health.html", "conflicts.html")
_START_OF_BODY = 400  # characters
_LONGEST_SUMMARY = 180


def build(vault: Vault, out: Path, progress: Progress) -> int:
    """Write what the vault's audience may see, and return how many memories that is."""
    site = _Site(vault)
    _clear(out)
    shutil.copytree(Path(__file__).with_name("static"), out / "static", dirs_exist_ok=True)
    for folder in _FOLDERS:
        (out / folder).mkdir(exist_ok=True)
    for done, memory in enumerate(site.memories.values(), 1):
        (out / _memory_page(memory.id)).write_text(site.page_of(memory), encoding="utf-8")
        progress("Writing pages", done, len(site.memories))
    for name, text in site.other_pages(progress):
        (out / name).write_text(text, encoding="utf-8")
    return len(site.memories)


class _Site:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._content = SiteContent(vault)
        self.memories = self._content.memories
        self._by_project: dict[str, list[Memory]] = defaultdict(list)
        self._by_tag: dict[str, list[Memory]] = defaultdict(list)
        self._backlinks: dict[str, list[Memory]] = defaultdict(list)
        for memory in self.memories.values():
            self._by_project[self._content.project_of(memory.scope)].append(memory)
            for tag in set(memory.tags) - {""}:
                self._by_tag[tag].append(memory)
            for linked_id in self._linked_ids(memory):
                self._backlinks[linked_id].append(memory)
        conflicts = self._content.conflicts()
        self._ids_in_conflict = {conflict.memory.id for conflict in conflicts}
        self._templates = Environment(
            loader=PackageLoader("vault_tool.wiki"),
            autoescape=True,
            undefined=StrictUndefined,
            auto_reload=False,
        )
        self._templates.globals |= {"public": self._content.is_public, "conflicts": conflicts}
        self._templates.filters |= {
            "page": _memory_page,
            "project": self._content.project_of,
            "project_page": _project_page,
            "tag_page": _tag_page,
            "summary": _summary,
        }

    def page_of(self, memory: Memory) -> str:
        def link(target: str) -> str | None:
            linked_id = self._content.link_target(target, memory)
            return f"{linked_id}.html" if linked_id else None

        return self._render(
            "memory.html",
            root="../",
            title=memory.title,
            memory=memory,
            body=to_html(memory.body, link),
            timeline=self._content.timeline(memory),
            backlinks=self._backlinks.get(memory.id, []),
            in_conflict=memory.id in self._ids_in_conflict,
        )

    def other_pages(self, progress: Progress) -> Iterator[tuple[str, str]]:
        """Yield the path and the text of each page that is not a single memory."""
        projects = dict(sorted(self._by_project.items()))
        tags = dict(sorted(self._by_tag.items()))
        for name, members in projects.items():
            yield _project_page(name), self._list_page(name, members)
        for name, members in tags.items():
            yield _tag_page(name), self._list_page(name, members)
        live = [memory for memory in self.memories.values() if memory.live]
        front_page = self._render(
            "index.html", title="Memory vault", live=live, projects=projects, tags=tags
        )
        yield "index.html", front_page
        yield "search.html", self._render("search.html", title="Search")
        searchable = [_searchable(memory) for memory in live]
        yield "static/notes.js", f"const NOTES = {json.dumps(searchable)};\n"
        if not self._content.is_public:
            yield "conflicts.html", self._render("conflicts.html", title="Conflicts")
            yield "health.html", self._health_page(progress)

    def _linked_ids(self, memory: Memory) -> set[str]:
        linked = set()
        for target, _label in WIKILINK.findall(memory.body):
            linked_id = self._content.link_target(target, memory)
            if linked_id and linked_id != memory.id:
                linked.add(linked_id)
        return linked

    def _list_page(self, title: str, memories: list[Memory]) -> str:
        return self._render("list.html", root="../", title=title, memories=memories)

    def _health_page(self, progress: Progress) -> str:
        stats = self._vault.stats(progress=progress)
        recalled = []
        for entry in stats["most_recalled"]:
            if entry["id"] in self.memories:
                recalled.append((self.memories[entry["id"]], entry["count"]))
        return self._render(
            "health.html", title="Health", stats=stats, outcomes=PROMPT_OUTCOMES, recalled=recalled
        )

    def _render(self, template: str, root: str = "", **values: Any) -> str:
        """Fill a template. ``root`` is the relative path from the page to the top of the site."""
        return self._templates.get_template(template).render(root=root, **values)


def _clear(out: Path) -> None:
    """Remove an earlier build, since it may show a memory that is now more private.

    Raises VaultError if the folder has files and is not an earlier build.
    """
    has_files = out.exists() and any(not file.name.startswith(".") for file in out.iterdir())
    if has_files and not (out / _MARKER_FILE).exists():
        message = f"{out} holds files that are not a wiki"
        raise VaultError("not_empty", message, "choose another folder")
    for folder in (*_FOLDERS, "static"):
        shutil.rmtree(out / folder, ignore_errors=True)
    for name in _OWNERS_PAGES:
        (out / name).unlink(missing_ok=True)
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER_FILE).touch()


def _memory_page(memory_id: str) -> str:
    return f"m/{memory_id}.html"


def _project_page(scope: str) -> str:
    return f"p/{_file_name(scope)}"


def _tag_page(tag: str) -> str:
    return f"t/{_file_name(tag)}"


def _file_name(name: str) -> str:
    """Make a file name from a slug and a hash, since two names can have the same slug."""
    return f"{slug(name)}-{short_hash(name.encode())[:6]}.html"


def _summary(memory: Memory) -> str:
    text = without_link_ids(memory.description or memory.body)[:_START_OF_BODY]
    return cut(one_line(text), _LONGEST_SUMMARY)


def _searchable(memory: Memory) -> list[str]:
    """Make the row that `search.js` reads.

    Its last item has the tags, and then each word of the description and the body once.
    """
    words = re.findall(r"\w[\w-]*", without_link_ids(f"{memory.description} {memory.body}").lower())
    text = " ".join([*memory.tags, *without_repeats(words)]).lower()
    return [memory.id, memory.title, memory.scope, _summary(memory), text]
