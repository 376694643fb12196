"""What the MCP server and the hook need beyond the public methods."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_tool.approval import offers, trust
from vault_tool.approval.offers import Offer
from vault_tool.clients import registry
from vault_tool.errors import VaultError
from vault_tool.importers.catch_up import catch_up
from vault_tool.importers.sources import source_file
from vault_tool.machine.background import repeated_failure
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.findings import SavedFindings
from vault_tool.machine.projects import project_at
from vault_tool.machine.recent_writes import written_since
from vault_tool.machine.state import LocalState, is_read_only_vault
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import first_line
from vault_tool.memory.findings import warning_of
from vault_tool.memory.frame import PickPassage
from vault_tool.memory.ids import WITHHELD, replace_ids
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.recall.text.passages import best_passage, equal_word_weights
from vault_tool.sync.remote import unpushed_commit_times
from vault_tool.upkeep.staleness.check import standing_findings
from vault_tool.vault.whole import Vault
from vault_tool.workspace import Workspace

_LONGEST_PASSAGE = 700  # characters
_SECONDS_FOR_A_PUSH_IN_THE_HOOK = 10.0


class Overview(NamedTuple):
    adapter: str
    live: int
    """How many live memories the audience may see."""
    is_job_failing: bool


def overview(vault: Vault) -> Overview:
    """Return the part of `status` that any audience may have."""

    def overview_of(workspace: Workspace) -> Overview:
        live = sum(map(vault._audience.may_see, workspace.snapshot().contents.live()))
        is_failing = repeated_failure(workspace.state) is not None
        return Overview(workspace.search_banner(), live, is_failing)

    vaults = vault._vaults()
    each = vaults.each(vault._read_here(vaults), overview_of)
    is_failing = bool(vaults.problems) or any(one.is_job_failing for one in each)
    return Overview(each[0].adapter, sum(one.live for one in each), is_failing)


def push_what_waits(vault: Vault) -> str | None:
    """Import the clients' new notes and sync, if there is anything to push. Say why that failed."""
    workspace = vault._default_workspace()
    if is_read_only_vault(workspace.root):
        return None
    workspace.config = workspace.config._replace(sync_timeout=_SECONDS_FOR_A_PUSH_IN_THE_HOOK)
    problem = None
    workspace.is_unattended = True
    for step in (partial(catch_up, workspace, unattended=True), partial(_push, workspace)):
        try:
            step()
        except VaultError as error:
            problem = first_line(error.message).removesuffix(" Git said:")
    return problem


def _push(workspace: Workspace) -> None:
    if unpushed_commit_times(workspace.tree):
        workspace.sync()


def is_superseded(vault: Vault, memory: Memory) -> bool:
    """Whether the memory has a successor, even one that is hidden from the audience."""
    return memory.id in vault._holder_of(memory.id).snapshot().contents.successors


def stale_warnings(vault: Vault, memories: Sequence[Memory]) -> list[str]:
    """Return, for each memory, the line on what has moved or gone since it was written, or ""."""
    vaults = vault._vaults()
    warnings = {}
    for entry in vaults.router.in_use:
        ids = {memory.id for memory in memories if memory.vault == entry.name}
        if ids.isdisjoint(SavedFindings(entry.root).ids):
            continue
        contents = vaults.open(entry).snapshot().contents
        is_hidden = partial(vault._is_hidden, contents)
        for memory_id, findings in standing_findings(entry.root, contents).items():
            if memory_id in ids:
                warning = replace_ids(warning_of(findings), is_hidden, WITHHELD)
                warnings[entry.name, memory_id] = warning
    return [warnings.get((memory.vault, memory.id), "") for memory in memories]


def source_line(vault: Vault, memory: Memory) -> str:
    """Return a line that says where an imported memory came from, or "" for any other."""
    if not memory.source:
        return ""
    state = LocalState.of_vault(vault._vaults().router.named(memory.vault).root)
    file = source_file(state, memory)
    if file:
        return f"Imported from {one_line(str(file))}"
    return f"Imported from {one_line(memory.source)}, which this machine does not have"


def passage_picker(query: str) -> PickPassage:
    """Return a function that picks the part of a body that best answers the query."""
    worth = equal_word_weights(query)
    return lambda body, size: best_passage(body, worth, min(size, _LONGEST_PASSAGE))


def clients_project() -> Path | None:
    """Return the folder that the client announces, or else the one that it started us in.

    The home folder and the root of the file system give None, since some clients start every
    server there.
    """
    announced = registry.announced_project()
    if announced:
        return announced
    folder = Path.cwd()
    if folder.resolve() in (Path.home().resolve(), Path(folder.anchor)):
        return None
    return folder


def is_safe_without_a_project(vault: Vault, scope: str | None) -> bool:
    """Whether a write cannot go to the wrong vault, although the agent's project is not known.

    An agent may spell a scope in any way, so it has to be a whole address, or a known checkout's.
    """
    router = vault._vaults().router
    if not router.has_patterns:
        return True
    if not scope:
        return False
    has_a_host = "." in scope.partition("/")[0]
    return has_a_host or bool(router.project_named(scope).names)


def require_same_side(vault: Vault, started_in: Path) -> None:
    """Refuse a write for a project whose vault takes no text from the conversation's project."""
    router = vault._vaults().router
    if not router.has_patterns:
        return
    home = router.read_in(vault._project())[0]
    if not router.may_write_from(project_at(started_in), home):
        message = f"this conversation is in {started_in}, whose notes the vault {home.name} refuses"
        raise VaultError("excluded", message, "leave out `project`, or start a conversation there")


def offer_new_rules(vault: Vault, conversation: Conversation, sources: Collection[str]) -> Offer:
    """Offer this turn's new rules for approval. ``sources`` are the client's new notes."""
    workspace = vault._workspace()
    started = conversation.turn_started()
    if sources:
        catch_up(workspace)
    written = written_since(workspace.state, started)
    snapshot = workspace.snapshot()
    return offers.offer_new_rules(snapshot, conversation, written, sources, Audience.ONLOOKER)


def approve_by_code(vault: Vault, conversation: Conversation, code: str) -> dict[str, bool] | None:
    """Approve the rules that were offered with this code, and say for each id whether that worked.

    The result is empty for a wrong code, and None if nothing is on offer.
    """
    if not offers.has_offer(conversation):
        return None
    offered = offers.offered_with(conversation, code, vault._clock())
    if not offered:
        return {}
    with vault._workspace().writing() as transaction:
        approved = trust.trust(transaction, offered)
    offers.close_offer(conversation)
    return {memory_id: memory_id in approved for memory_id in offered}
