"""The commands that show the vaults in a browser."""

import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, app, command, count_memories, group
from vault_tool.cli.progress import showing_progress
from vault_tool.errors import VaultError, how_to_install
from vault_tool.memory.audience import Audience
from vault_tool.vault.for_wiki.opening import reader_of

wiki = group("See, correct and approve memories in a browser.")
app.add_typer(wiki, name="wiki", rich_help_panel="Upkeep")
Public = Annotated[bool, typer.Option("--public", help="Only the memories marked public.")]
_PACKAGES = ("jinja2", "linkify_it", "starlette", "uvicorn")
_LIMITS = {
    Audience.ONLOOKER: "It was not started at a terminal, so it cannot approve, pair or show "
    "sensitive memories.",
    Audience.AGENT: "This is an agent's shell, so the page sees and does only what an agent may. "
    "The user can run this in a terminal of their own.",
}


@command(None, "build", wiki)
def build(
    call: Call,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the site to.")],
    public: Public = False,
) -> Reply:
    """Write a static site that makes no outside requests.

    Example: `vault-tool wiki build --out site --public`
    """
    _require_the_extra()
    from vault_tool.wiki import site

    audience = Audience.PUBLIC if public else Audience.ONLOOKER
    with showing_progress() as progress:
        shown = site.build(call.root, audience, out, progress)
    text = f"Wrote {count_memories(shown)}. Open {out.resolve() / 'index.html'}"
    return Reply({"out": str(out.resolve()), "memories": shown}, text)


@command(None, "serve", wiki)
def serve(
    call: Call,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8300,
    public: Public = False,
) -> None:
    """Serve a live page, to this machine only, on which to look after all your vaults.

    Example: `vault-tool wiki serve`
    """
    _require_the_extra()
    from vault_tool.wiki.live import server

    # Whoever reads the token can act on the page, so the output has to go to a terminal too.
    audience = reader_of(is_public=public, is_at_a_terminal=call.can_ask and sys.stdout.isatty())

    def tell(address: str) -> None:
        call.tell(f"Serving {address} until Ctrl+C")
        if audience in _LIMITS:
            call.tell(_LIMITS[audience])

    with suppress(KeyboardInterrupt):
        server.serve(call.given_vault, audience, port, tell)


def _require_the_extra() -> None:
    if not all(map(find_spec, _PACKAGES)):
        raise VaultError("no_extra", "the wiki extra is not installed", how_to_install("wiki"))
