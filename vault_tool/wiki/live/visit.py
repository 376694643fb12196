"""One request, as a handler has it: what was asked, the vaults, and the ways to answer."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from starlette.datastructures import URL, QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from vault_tool.memory.record import Memory
from vault_tool.vault import for_any_command
from vault_tool.vault.for_wiki import approvals
from vault_tool.vault.for_wiki.activity import state_of_the_files
from vault_tool.vault.for_wiki.conflicts import open_conflicts
from vault_tool.vault.for_wiki.invalid_files import count_invalid_files
from vault_tool.vault.for_wiki.notes import Notes
from vault_tool.vault.for_wiki.opening import WikiVault
from vault_tool.vault.for_wiki.stale_notes import stale_notes
from vault_tool.wiki import pages
from vault_tool.wiki.addresses import ServedAddresses
from vault_tool.wiki.live.shared import Notice, Shared

TO = ServedAddresses()
_MOST_DIGITS = 6


class Visit:
    def __init__(
        self, request: Request, form: QueryParams, vault: WikiVault, shared: Shared
    ) -> None:
        self.request = request
        self.form = form
        self.vault = vault
        self.shared = shared
        self._state_of_the_files = ""

    @cached_property
    def notes(self) -> Notes:
        # The state is taken first, so that a change in between is noticed and not missed.
        self._state_of_the_files = state_of_the_files(self.vault)
        return Notes(self.vault, self.shared.links)

    def read_again(self) -> None:
        """Have `notes` show what this request has written."""
        vars(self).pop("notes", None)

    @cached_property
    def note(self) -> Memory:
        """The note that the address names."""
        vault_name = self.request.query_params.get("vault")
        return self.notes.find(self.request.path_params["id"], vault_name)

    @property
    def notes_vault(self) -> WikiVault:
        """The vault that has `note`."""
        return self.vault.within(self.note.vault)

    @property
    def is_in_place(self) -> bool:
        """Whether the page's script sent this, and wants only a piece of a page back."""
        return "x-in-place" in self.request.headers

    def text(self, name: str, default: str = "") -> str:
        """Return a field of the form, or else of the address."""
        return self.form.get(name, self.request.query_params.get(name, default))

    def number(self, name: str, default: int) -> int:
        text = self.text(name)
        return int(text) if text.isdecimal() and len(text) <= _MOST_DIGITS else default

    def inbox_counts(self) -> dict[str, int]:
        """Count what waits in each part of the inbox, except the look-alikes, which are slow."""
        if self.vault.is_public:
            return {}
        return {
            "conflicts": len(open_conflicts(self.notes)),
            "invalid": count_invalid_files(self.notes),
            "stale": len(stale_notes(self.notes)),
            "approvals": len(approvals.waiting(self.notes)) + len(approvals.lapses(self.notes)),
        }

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        inbox = self.inbox_counts()
        notice, self.shared.notice = self.shared.notice, None
        values |= {"inbox": inbox, "notice": notice, "state": self._state_of_the_files}
        return self.piece(template, status, **values)

    def piece(self, template: str, status: int = 200, **values: Any) -> Response:
        """Answer with a template that is only a part of a page."""
        html = pages.render(template, self.notes, TO, visit=self, **values)
        return HTMLResponse(html.encode(errors="replace"), status)

    def done(
        self, text: str, address: str, details: Sequence[str] = (), *, can_undo: bool = True
    ) -> Response:
        """Say what an action did: in place, or else on the page at ``address``."""
        details = [*details, *for_any_command.branch_warnings(self.vault)]
        commit = self.vault.take_last_commit()
        notice = Notice(text, details, commit if can_undo else None)
        if self.is_in_place:
            self.read_again()
            inbox = self.inbox_counts()
            return self.piece(
                "live/settled.html", notice=notice, inbox=inbox, state=self._state_of_the_files
            )
        self.shared.notice = notice
        return RedirectResponse(address, 303)

    def back(self, default: str) -> str:
        """Return the page that the request came from, if it is one of ours that can be loaded."""
        return self.text("back") if _is_own_path(self.text("back")) else default

    @property
    def address(self) -> str:
        return f"{self.request.url.path}?{self.request.url.query}".removesuffix("?")

    def edit_address(self, memory: Memory) -> str:
        """Return the address of a note's editor, which then leads back to this page."""
        editor = URL(address_of(memory, "edit"))
        return str(editor.include_query_params(back=self.address))


def address_of(memory: Memory, action: str = "") -> str:
    return TO.note(memory.id, memory.vault, action)


def _is_own_path(address: str) -> bool:
    return address.startswith("/") and address[1:2] not in ("/", "\\") and address.isprintable()
