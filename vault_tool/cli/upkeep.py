"""The commands that keep the vault small and true."""

from typing import Annotated

import typer

from vault_tool.cli.app import Call, DryRun, Id, Reply, Yes, command, counted
from vault_tool.cli.dedupe_questions import go_through
from vault_tool.cli.dedupe_report import group_text, next_steps
from vault_tool.cli.progress import showing_progress
from vault_tool.errors import VaultError
from vault_tool.machine.config import config_file, load_config
from vault_tool.vault import for_cli

PANEL = "Upkeep"


@command(PANEL, "dedupe")
def dedupe(
    call: Call,
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID", help="For `--dismiss`.")] = None,
    dismiss: Annotated[
        bool, typer.Option("--dismiss", help="Keep these, and never report them again.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> Reply:
    """Show look-alikes, and ask what to do with each. `--yes` retires only certain copies.

    Example: `vault-tool dedupe`
    """
    if bool(ids) != dismiss or (dismiss and dry_run):
        message = "`--dismiss` and ids go together, and have no dry run"
        raise VaultError("usage", message, "vault-tool dedupe --dismiss ID ID")
    if ids:
        dismissed = call.vault.dismiss(ids)
        text = f"{' and '.join(dismissed)} stay, and will not be reported as look-alikes again."
        return Reply({"groups": [], "retired": [], "dismissed": dismissed}, text)

    with showing_progress() as progress:
        groups = call.vault.dedupe(progress=progress)
    retired: list[str] = []
    lines = []
    if not groups:
        lines.append("No memories look alike.")
    elif call.can_ask and not yes and not dry_run:
        retired = go_through(call, groups)
    else:
        if yes and not dry_run:
            retired += call.vault.retire_outdated(groups)
        lines += [f"{group_text(group)}\n" for group in groups]
        lines += next_steps(groups, retired)
    if retired:
        lines.append(f"Retired {len(retired)}. `vault-tool restore ID` brings one back.")
    report = {"groups": [group.to_json() for group in groups], "retired": retired, "dismissed": []}
    return Reply(report, "\n".join(lines))


@command(PANEL, "capture")
def capture(call: Call, dry_run: DryRun = False) -> Reply:
    """Turn waiting evidence into recaps and, rarely, facts. A dry run shows what each filter did.

    Example: `vault-tool capture --dry-run`
    """
    report = call.vault.capture(dry_run=dry_run)
    verb = "Would keep" if dry_run else "Kept"
    lines = [f"{verb} the recap {memory_id}" for memory_id in report.recaps]
    for candidate in report.candidates:
        if candidate["id"]:
            lines.append(f"{verb} {candidate['id']}")
        else:
            lines.append("Stopped at {gate}: {title}: {why}".format(**candidate))
    if not load_config().capture:
        lines.append(f"Capture is off. To turn it on, set `capture = true` in {config_file()}")
    text = "\n".join(lines) or "Nothing to capture."
    return Reply(report.to_json(), f"ADAPTER: {report.adapter}\n{text}")


@command(PANEL, "evidence")
def evidence(
    call: Call, id: Id, receipt: Annotated[str, typer.Option(help="From a recent `search`.")] = ""
) -> Reply:
    """Show the passages of conversation that a captured memory was made from.

    Example: `vault-tool evidence use-tabs --receipt RECEIPT`
    """
    memory_id = call.vault.show(id).id
    passages = call.vault.evidence(memory_id, receipt)
    as_json = [{"role": passage.role, "text": passage.text} for passage in passages]
    text = "\n\n".join(f"{passage.role}: {passage.text}" for passage in passages)
    if not passages:
        text = "Its evidence has expired, or is on another machine."
    return Reply({"id": memory_id, "passages": as_json}, text)


@command(PANEL, "dream")
def dream(
    call: Call,
    limit: Annotated[
        int, typer.Option(min=2, help="The most memories to condense.")
    ] = for_cli.DREAM_LIMIT,
    dry_run: DryRun = False,
) -> Reply:
    """Condense old recaps and observations into one reflection for each project and period.

    Example: `vault-tool dream --dry-run`
    """
    report = call.vault.dream(limit=limit, dry_run=dry_run)
    verb = "Would write" if dry_run else "Wrote"
    text = (
        f"Read {report.read}, eligible {report.eligible}, capped {report.capped}. "
        f"{verb} {counted(len(report.reflections), 'reflection')}."
    )
    return Reply(report.to_json(), text)


@command(PANEL, "digest")
def digest(
    call: Call,
    limit: Annotated[int, typer.Option(min=1)] = for_cli.DIGEST_SIZE,
    dry_run: DryRun = False,
) -> Reply:
    """Show a few recent memories that are worth your look, or hand them to your notify command.

    Example: `vault-tool digest`
    """
    picked = call.vault.digest(limit=limit, dry_run=dry_run)
    text = for_cli.digest_text(picked) if picked else "Nothing new needs your look."
    return Reply([memory.to_json() for memory in picked], text)


@command(PANEL, "grade")
def grade(
    call: Call, id: Id, result: Annotated[str, typer.Argument(metavar="worked|did-not-work")]
) -> Reply:
    """Say whether a memory helped. It nudges the ranking by at most a tenth.

    Example: `vault-tool grade npm-is-aliased worked`
    """
    memory_id = call.vault.grade(id, result)
    return Reply({"id": memory_id, "grade": result}, f"Graded {memory_id}")
