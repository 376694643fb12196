"""The commands that take a change back."""

from typing import Annotated

import typer

from vault_tool.cli.app import Call, DryRun, Id, Reply, command, counted
from vault_tool.cli.remember import PANEL
from vault_tool.memory.layout import READERS_KINDS, id_in_path, kind_of
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.tidy import without_repeats

_MOST_UNDONE_LISTED = 10


@command(PANEL, "restore")
def restore(
    call: Call,
    id: Id,
    beside: Annotated[
        bool, typer.Option("--beside", help="It was superseded by mistake: keep both live.")
    ] = False,
) -> Reply:
    """Make a retired memory live again.

    Example: `vault-tool restore staging-runs`
    """
    versions = call.vault.history(id)
    were_live = [version.id for version in versions if version.memory and version.memory.live]
    memory = call.vault.restore(id, beside=beside)
    lines = [f"{memory.id} is live"]
    for other in map(call.vault.show, were_live):
        if other.id == memory.id:
            lines = [f"{memory.id} is live already. For its earlier versions: vault-tool history"]
        elif other.live:
            lines.append(f"{other.id} stays live, as another fact.")
        else:
            lines.append(f"It supersedes {other.id}")
            if other.title != memory.title:
                lines.append(f"  if both are true: vault-tool restore {other.id} --beside")
    return Reply(memory.to_json(), "\n".join(lines))


@command(PANEL, "undo")
def undo(
    call: Call,
    commit: Annotated[
        str | None, typer.Argument(help="Another write, by a commit that `history` lists.")
    ] = None,
    dry_run: DryRun = False,
) -> Reply:
    """Take back this machine's last write, in a new commit. Repeat it to go further back.

    Example: `vault-tool undo --dry-run`
    """
    undone = call.vault.undo(commit, dry_run=dry_run)
    heading = f'{"Would undo" if dry_run else "Undid"} "{undone.subject}"'
    heading += f" of {undone.time:%Y-%m-%d %H:%M} UTC"
    if undone.vault != DEFAULT_VAULT:
        heading += f" [{undone.vault}]"
    lines = [heading]
    for label, names in (
        ("retired", undone.retired),
        ("live again", undone.restored),
        ("changed", undone.changed + without_repeats(map(_what_it_is, undone.files))),
        ("less private", undone.less_private),
    ):
        lines += [f"  {label:12}  {name}" for name in names[:_MOST_UNDONE_LISTED]]
        if len(names) > _MOST_UNDONE_LISTED:
            lines.append(f"  {label:12}  {len(names) - _MOST_UNDONE_LISTED:,} more")
    if undone.uncommitted:
        lines.append(
            f"It passes over your uncommitted edits to {counted(len(undone.uncommitted), 'file')}. "
            "To take those back, use git restore."
        )
    return Reply(undone.to_json(), "\n".join(lines))


def _what_it_is(path: str) -> str:
    """Say "the approval of ID" for the path of a record."""
    kind = kind_of(path)
    if kind in READERS_KINDS:
        return f"the {kind} of {id_in_path(path)}"
    return path
