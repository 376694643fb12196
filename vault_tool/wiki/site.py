"""Building the site. No page's cost depends on the vault's size, so a build takes linear time."""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from vault_tool.errors import VaultError
from vault_tool.health.stats import OUTCOMES, stats
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress, cut
from vault_tool.memory.ids import short_hash, slug
from vault_tool.memory.links import WIKILINK
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.sync.conflicts import list_conflicts
from vault_tool.wiki.prose import to_html
from vault_tool.wiki.visible import Visible
from vault_tool.workspace import Workspace

_MARK = ".vault-tool-wiki"
_TIMELINE = 20
_DAYS = 30


def build(space: Workspace, out: Path, progress: Progress, *, public: bool = False) -> int:
    """Returns how many memories it shows."""
    site = _Site(space, public)
    _clear(out)
    shutil.copytree(Path(__file__).with_name("static"), out / "static", dirs_exist_ok=True)
    for name in ("m", "p", "t"):
        (out / name).mkdir(exist_ok=True)
    for done, memory in enumerate(site.memories.values(), 1):
        (out / page_of(memory.id)).write_text(site.memory_page(memory), encoding="utf-8")
        progress("Writing pages", done, len(site.memories))
    for name, text in site.other_pages(progress):
        (out / name).write_text(text, encoding="utf-8")
    return len(site.memories)


def page_of(memory_id: str) -> str:
    return f"m/{memory_id}.html"


def _list_page(folder: str) -> Callable[[str], str]:
    return lambda name: f"{folder}/{slug(name)}-{short_hash(name.encode())[:6]}.html"


def _summary(memory: Memory) -> str:
    return cut(one_line(memory.description or memory.body[:400]), 180)


def _clear(out: Path) -> None:
    """A page of an earlier build may be of a memory that has since become private."""
    if (
        out.exists()
        and any(not f.name.startswith(".") for f in out.iterdir())
        and not (out / _MARK).exists()
    ):
        raise VaultError(
            "not_empty", f"{out} holds files that are not a wiki", "choose another folder"
        )
    for name in ("m", "p", "t", "static"):
        shutil.rmtree(out / name, ignore_errors=True)
    for name in ("health.html", "conflicts.html"):
        (out / name).unlink(missing_ok=True)
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARK).touch()


class _Site:
    def __init__(self, space: Workspace, public: bool) -> None:
        self._space, self._public, self._snapshot = space, public, space.snapshot()
        everything = [*map(self._snapshot.memory, self._snapshot.contents.memories)]
        self._visible = Visible(
            sorted(everything, key=lambda m: (m.valid_from, m.id))[::-1], public=public
        )
        self.memories = self._visible.memories
        self._backlinks = self._grouped(
            lambda m: (self._visible.resolve(link[0], m.scope) for link in WIKILINK.findall(m.body))
        )
        self._conflicts = [
            (self.memories[c.current_id or c.id], self._visible.scrub(c.diff, ""))
            for c in ([] if public else list_conflicts(self._snapshot, Audience.OWNER))
            if (c.current_id or c.id) in self.memories and c.id in self.memories
            if "\nprivacy: sensitive\n" not in c.other
        ]
        self._in_conflict = {memory.id for memory, _ in self._conflicts}
        self._templates = Environment(
            loader=PackageLoader("vault_tool.wiki"),
            autoescape=True,
            undefined=StrictUndefined,
            auto_reload=False,
        )
        self._project_of = (lambda scope: scope) if public else self._snapshot.policy.project_of
        self._templates.globals |= {"public": public, "conflicts": self._conflicts}
        self._templates.filters |= {
            "page": page_of,
            "project": self._project_of,
            "project_page": _list_page("p"),
            "tag_page": _list_page("t"),
            "summary": _summary,
        }

    def memory_page(self, memory: Memory) -> str:
        def link(target: str) -> str | None:
            return (found := self._visible.resolve(target, memory.scope)) and f"{found}.html"

        return self._render(
            "memory.html",
            root="../",
            title=memory.title,
            memory=memory,
            body=to_html(memory.body, link),
            timeline=self._timeline(memory),
            backlinks=[
                other for other in self._backlinks.get(memory.id, ()) if other.id != memory.id
            ],
            in_conflict=memory.id in self._in_conflict,
        )

    def other_pages(self, progress: Progress) -> Iterator[tuple[str, str]]:
        projects = self._grouped(lambda memory: [self._project_of(memory.scope)])
        tags = self._grouped(lambda memory: memory.tags)
        for groups, folder in ((projects, "p"), (tags, "t")):
            for name, members in groups.items():
                yield (
                    _list_page(folder)(name),
                    self._render("list.html", root="../", title=name, memories=members),
                )
        live = [memory for memory in self.memories.values() if memory.live]
        yield (
            "index.html",
            self._render(
                "index.html", title="Memory vault", live=live, projects=projects, tags=tags
            ),
        )
        yield "search.html", self._render("search.html", title="Search")
        yield "static/notes.js", f"const NOTES = {json.dumps([*map(self._searchable, live)])};\n"
        if not self._public:
            yield "conflicts.html", self._render("conflicts.html", title="Conflicts")
            figures = stats(self._space, _DAYS, progress)
            recalled = [
                (self.memories[e["id"]], e["count"])
                for e in figures["most_recalled"]
                if e["id"] in self.memories
            ]
            yield (
                "health.html",
                self._render(
                    "health.html",
                    title="Health",
                    stats=figures,
                    outcomes=OUTCOMES,
                    recalled=recalled,
                ),
            )

    def _render(self, template: str, root: str = "", **values: Any) -> str:
        return self._templates.get_template(template).render(root=root, **values)

    def _grouped(self, keys: Callable[[Memory], Iterable[str | None]]) -> dict[str, list[Memory]]:
        groups = defaultdict(list)
        for memory in self.memories.values():
            for key in filter(None, set(keys(memory))):
                groups[key].append(memory)
        return dict(sorted(groups.items()))

    def _timeline(self, memory: Memory) -> list[Memory]:
        before, after = (
            islice(walk(memory.id), 1, _TIMELINE + 1)
            for walk in (
                self._snapshot.contents.with_predecessors,
                self._snapshot.contents.with_successors,
            )
        )
        return [
            self.memories[i] for i in (*[*before][::-1], memory.id, *after) if i in self.memories
        ]

    def _searchable(self, memory: Memory) -> list[str]:
        words = dict.fromkeys(
            re.findall(r"\w[\w-]*", f"{memory.description} {memory.body}".lower())
        )
        text = " ".join([*memory.tags, *words]).lower()
        return [memory.id, memory.title, memory.scope, _summary(memory), text]
