"""Approval in chat: the owner alone sees new rules and a one-time code, and replies with it.

A fixed word would not do, because the model can schedule a prompt to itself. These two steps are
rare and write to the vault, so unlike the rest of the hook they load the store.
"""

import secrets
import time
from pathlib import Path

from vault_tool.approval.trust import trust
from vault_tool.importers.catch_up import catch_up
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.files import read_json, write_json
from vault_tool.machine.keys import signing_key
from vault_tool.machine.recent_writes import written_since
from vault_tool.memory.lanes import RULE_TYPES
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import approval_hash, is_signed, mac_of, text_to_approve
from vault_tool.workspace import open_workspace

_OFFER = "offer.json"
_MOST, _LONGEST = 3, 2800
_VALID_FOR, _GUESSES = 12 * 3600, 3
_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def offer(root: Path, conversation: Conversation, native: list[str]) -> str:
    """What to show the owner. ``native`` has the sources that Claude Code wrote in this turn."""
    space, started = open_workspace(root), conversation.turn_started()
    if native:
        catch_up(space)
    snapshot = space.snapshot()
    written = map(
        snapshot.memory, filter(snapshot.contents.is_live, written_since(space.state, started))
    )
    new = [m for m in written if _is_new_rule(m, native) and _is_unoffered(conversation, m)]
    shown = [memory for memory in new if len(text_to_approve(memory)) <= _LONGEST][:_MOST]
    rest = f"{len(new) - len(shown)} new rule(s) not shown here await: vault-tool review"
    if not shown:
        return f"vault-tool: {rest}" if new else ""
    code = "".join(secrets.choice(_ALPHABET) for _ in range(6))
    terms = {"rules": {memory.id: approval_hash(memory) for memory in shown}, "time": time.time()}
    # Only the MAC is kept: the file gives the code away to nobody, and cannot be forged.
    mac = mac_of(signing_key(), terms | {"code": code, "conversation": conversation.folder.name})
    write_json(conversation.folder / _OFFER, {"terms": terms, "mac": mac, "guesses": 0})
    texts = ["\n".join(f"  | {line}" for line in text_to_approve(m).split("\n")) for m in shown]
    return "\n\n".join(
        [
            "vault-tool: new in this turn, and only data until you approve:",
            *texts,
            f"To make {'these your rules' if shown[1:] else 'it your rule'}, reply: approve {code}",
            *([rest] if len(new) > len(shown) else []),
        ]
    )


def accept(root: Path, conversation: Conversation, code: str) -> tuple[list[str], str] | None:
    """The ids approved, and what to tell the owner. None if nothing is on offer."""
    file = conversation.folder / _OFFER
    pending = read_json(file)
    if not pending:
        return None
    terms = pending["terms"]
    claim = terms | {
        "code": code.upper(),
        "conversation": conversation.folder.name,
        "mac": pending["mac"],
    }
    if not is_signed(signing_key(), claim) or time.time() - terms["time"] > _VALID_FOR:
        pending["guesses"] += 1
        write_json(file, pending if pending["guesses"] < _GUESSES else {})
        return [], "vault-tool: that code is wrong or too old, so nothing was approved."
    with open_workspace(root).writing() as change:
        approved = trust(change, terms["rules"])
    file.unlink(missing_ok=True)
    lines = [
        f"vault-tool: approved {i}"
        if i in approved
        else f"vault-tool: {i} has changed since; not approved"
        for i in terms["rules"]
    ]
    return approved, "\n".join(lines)


def _is_new_rule(memory: Memory, native: list[str]) -> bool:
    is_rule = memory.type in RULE_TYPES and not memory.approved and memory.privacy != "sensitive"
    return is_rule and memory.source in (None, *native)  # a backfill is not this turn's work


def _is_unoffered(conversation: Conversation, memory: Memory) -> bool:
    return conversation.is_first_time(f"offer-{approval_hash(memory)[:16]}")
