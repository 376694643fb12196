"""The commands that remove memories."""

from typing import Annotated

import typer

from vault_tool.cli.app import ID_ARGUMENT, Call, DryRun, Id, Reply, Yes, command, count_memories
from vault_tool.cli.marks import origin_mark
from vault_tool.cli.memories import team_copy_lines
from vault_tool.cli.remember import PANEL
from vault_tool.cli.syncing import projects
from vault_tool.vault import for_cli
from vault_tool.vault.results import Purge

_STILL_IN_HISTORY = (
    "Git history still holds its text, here and on the remote, until `vault-tool purge`. "
    "If it was a secret, change it."
)


@command(PANEL, "forget")
def forget(
    call: Call,
    id: Id,
    only: Annotated[bool, typer.Option("--only", help="Keep its earlier versions.")] = False,
) -> Reply:
    """Remove a memory and its earlier versions from every machine. Git history keeps the text.

    Example: `vault-tool forget staging-runs`
    """
    before = [version.id for version in call.vault.history(id) if version.memory]
    memory = call.vault.forget(id, only=only)
    kept = for_cli.still_there(call.vault, memory, before)
    gone = [memory_id for memory_id in before if memory_id not in kept]
    if call.can_ask:  # the owner did it in person, and need not be told of it later
        for memory_id in gone:
            call.vault.accept_lapse(memory_id)

    lines = [f"Forgot {memory_id}{origin_mark(memory)}" for memory_id in gone]
    lines.append(_STILL_IN_HISTORY)
    if kept:
        lines.append(f"Other versions of it are still in the vault: {', '.join(kept)}")
    lines += team_copy_lines(call, memory)
    answer = {
        "id": memory.id,
        "forgotten": True,
        "note": _STILL_IN_HISTORY,
        "other_versions": kept,
        "versions": gone,
    }
    return Reply(answer, "\n".join(lines))


@command(None, "forget", projects)
def project_forget(
    call: Call,
    scope: Annotated[str, typer.Argument(help="The project.")],
    yes: Yes = False,
) -> Reply:
    """Forget every memory of a project. Git history keeps the text.

    Example: `vault-tool project forget github.com/acme/app`
    """
    memories = call.vault.forget_project(scope, dry_run=True)
    call.tell("\n".join(f"{each.id}  {each.title}{origin_mark(each)}" for each in memories))
    call.confirm(f"Forget {count_memories(len(memories))}?", yes)
    memories = call.vault.forget_project(scope)
    lines = [
        f"Forgot {count_memories(len(memories))}.",
        f"Git history still holds their text. To take it out: vault-tool purge --project {scope}",
        "New notes of the project still come in, unless `exclude` in vault.toml names it.",
    ]
    return Reply({"forgotten": [memory.id for memory in memories]}, "\n".join(lines))


@command(PANEL, "purge")
def purge(
    call: Call,
    ids: Annotated[list[str] | None, ID_ARGUMENT] = None,
    project: Annotated[str | None, typer.Option(metavar="SCOPE", help="A whole project.")] = None,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> Reply:
    """Take memories out of git's history, here and on the remote. This force-pushes.

    Example: `vault-tool purge staging-runs`
    """
    plan = call.vault.purge(ids or (), project=project, dry_run=True)
    if dry_run:
        return Reply(plan.to_json(), _plan_text(plan))
    call.tell(_plan_text(plan))
    call.confirm("Purge these? It cannot be undone.", yes)
    done = call.vault.purge(ids or (), project=project, shown=plan)
    lines = [f"Purged {count_memories(len(done.titles))} from {done.vault}.", *done.notices]
    if done.remote:
        lines.append("On each other machine: vault-tool sync --accept-purge")
    return Reply(done.to_json(), "\n".join(lines))


def _plan_text(plan: Purge) -> str:
    what = f"This rewrites the history of the vault {plan.vault}"
    if plan.remote:
        what += f", and force-pushes it to {plan.remote},"
    lines = [f"{what} without the text and the titles of:"]
    lines += [f"  {memory_id}  {title}" for memory_id, title in plan.titles.items()]
    lines.append("It cannot reach:")
    lines += [f"  {place}" for place in plan.cannot_reach]
    return "\n".join(lines)
