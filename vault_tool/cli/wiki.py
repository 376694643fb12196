"""The commands that show the vault as a site."""

import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from vault_tool.cli.app import Call, Reply, app, command, count_memories, group
from vault_tool.cli.progress import showing_progress
from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.vault import Vault

wiki = group("Read the vault in a browser.")
app.add_typer(wiki, name="wiki", rich_help_panel="Upkeep")
Public = Annotated[bool, typer.Option("--public", help="Only the memories marked public.")]


@command(None, "build", wiki)
def build(
    call: Call,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the site to.")],
    public: Public = False,
) -> Reply:
    """Write a static site that makes no outside requests.

    Example: `vault-tool wiki build --out site --public`
    """
    shown = _build(call, out, public)
    text = f"Wrote {count_memories(shown)}. Open {out.resolve() / 'index.html'}"
    return Reply({"out": str(out.resolve()), "memories": shown}, text)


@command(None, "serve", wiki)
def serve(
    call: Call,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8300,
    public: Public = False,
) -> None:
    """Build the site as it is now, and serve it to this machine only.

    Example: `vault-tool wiki serve`
    """
    from vault_tool.wiki.server import server_for

    with tempfile.TemporaryDirectory() as folder, server_for(Path(folder), port) as server:
        _build(call, Path(folder), public)
        call.tell(f"Serving http://127.0.0.1:{server.server_port}/ until Ctrl+C")
        with suppress(KeyboardInterrupt):
            server.serve_forever()


def _build(call: Call, out: Path, public: bool) -> int:
    """Build the site in ``out``, and return how many memories it shows."""
    if not find_spec("jinja2"):
        raise VaultError("no_extra", "the wiki extra is not installed", 'pip install ".[wiki]"')
    from vault_tool.wiki import site

    audience = Audience.PUBLIC if public else Audience.ONLOOKER
    with showing_progress() as progress:
        return site.build(Vault(call.root, audience=audience), out, progress)
