"""Where each page is, on the server and in a static site. Templates know this as `to`."""

from typing import Any, Protocol
from urllib.parse import urlencode

from vault_tool.memory.ids import short_hash, slug
from vault_tool.memory.policy import DEFAULT_VAULT


class Addresses(Protocol):
    def page(self, name: str) -> str:
        """Return the address of a page of which there is one, such as "projects" or "index"."""

    def asset(self, name: str) -> str: ...

    def note(self, memory_id: str, vault: str) -> str: ...

    def notes(self, **query: Any) -> str:
        """Return the address of a list of notes, such as one with a `project` or a `tag`."""


class ServedAddresses:
    def page(self, name: str, **query: Any) -> str:
        return _with_query("/" if name == "index" else f"/{name}", query)

    def asset(self, name: str) -> str:
        return f"/static/{name}"

    def note(self, memory_id: str, vault: str, action: str = "", **query: Any) -> str:
        if vault != DEFAULT_VAULT:
            query["vault"] = vault
        return _with_query(f"/m/{memory_id}/{action}".rstrip("/"), query)

    def notes(self, **query: Any) -> str:
        return self.page("notes", **query)


class StaticAddresses:
    def __init__(self, root: str) -> None:
        """``root`` is the relative path from the page to the top of the site."""
        self._root = root

    def page(self, name: str) -> str:
        return f"{self._root}{name}.html"

    def asset(self, name: str) -> str:
        return f"{self._root}static/{name}"

    def note(self, memory_id: str, vault: str) -> str:
        return f"{self._root}m/{memory_id}.html"

    def notes(self, **query: Any) -> str:
        folder, name = ("t", query["tag"]) if query.get("tag") else ("p", query["project"])
        # Two names can have the same slug.
        stem = f"{slug(name)}-{short_hash(name.encode())[:6]}"
        if query.get("page", 1) > 1:
            stem += f"-{query['page']}"
        return f"{self._root}{folder}/{stem}.html"


def _with_query(path: str, query: dict[str, Any]) -> str:
    given = {name: value for name, value in query.items() if value}
    if given.get("page") == 1:
        del given["page"]
    if not given:
        return path
    return f"{path}?{urlencode(given, safe='/')}"
