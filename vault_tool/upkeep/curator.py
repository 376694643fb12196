"""The digest: a few recent memories that are worth the owner's look, each shown once."""

import subprocess
from collections.abc import Callable
from datetime import timedelta

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import config_file, load_config
from vault_tool.machine.files import read_json, write_json
from vault_tool.machine.processes import detached
from vault_tool.machine.state import Lock, StateFile
from vault_tool.memory.display import cut, harmless
from vault_tool.memory.lanes import LANE_OF, RULE_TYPES
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.memory.times import format_time
from vault_tool.workspace import Workspace

_RECENT = timedelta(days=14)


def digest(space: Workspace, most: int, deliver: Callable[[str], object] | None) -> list[Memory]:
    """Those that ``deliver`` has taken without an error never come again on this machine."""
    file = space.state.path(StateFile.DIGESTED)
    with space.state.locked(Lock.DIGEST):
        snapshot, shown = space.snapshot(), read_json(file)
        contents, since = snapshot.contents, format_time(system_clock() - _RECENT)
        graded = {grade["id"] for grade in contents.records["grade"] if grade["by"] == "owner"}
        unseen = [
            outline
            for outline in contents.memories.values()
            if outline.valid_from >= since and contents.is_live(outline.id)
            if LANE_OF[outline.type] != "observations" and outline.privacy != "sensitive"
            if outline.id not in shown and outline.id not in graded and outline.origin != "owner"
            if not snapshot.approvals.is_approved(outline.id)
        ]
        # What nobody asked for, rules, and changed facts can do the most harm unseen.
        unseen.sort(
            key=lambda m: (
                (m.origin == "capture") + (m.type in RULE_TYPES) + bool(m.supersedes),
                m.valid_from,
            )
        )
        picked = [snapshot.memory(outline.id) for outline in unseen[::-1][:most]]
        if picked and deliver:
            deliver(described(picked))
            write_json(file, shown | dict.fromkeys((memory.id for memory in picked), True))
    return picked


def described(memories: list[Memory]) -> str:
    entries = (
        f"{m.id} ({m.scope})\n  {m.title}\n  {cut(one_line(m.description or m.body), 200)}".rstrip()
        for m in memories
    )
    return harmless(
        "\n".join([*entries, "Say how they did: vault-tool grade ID worked|did-not-work"])
    )


def notify(text: str) -> None:
    try:
        options = {"capture_output": True, "check": True, "timeout": 60, **detached()}
        subprocess.run(load_config().notify, input=text.encode(), **options)
    except (OSError, subprocess.SubprocessError) as error:
        fix = f"check `notify` in {config_file()}, then: vault-tool digest"
        raise VaultError("notify", f"the digest was not delivered: {error}", fix) from None
