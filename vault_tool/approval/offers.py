"""Approval in chat: the owner alone sees new rules and a one-time code, and replies with it.

A fixed word would not do, because the model can schedule a prompt to itself.
"""

import secrets
from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from vault_tool.machine.conversations import Conversation
from vault_tool.machine.files import read_json, write_json
from vault_tool.machine.keys import signing_key
from vault_tool.memory.audience import Audience
from vault_tool.memory.lanes import RULE_TYPES
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import approval_hash, is_signed, mac_of, text_to_approve
from vault_tool.store.snapshot import Snapshot

_OFFER_FILE = "offer.json"
_MOST_RULES_OFFERED = 3
_MOST_RULE_CHARACTERS = 2800
_OFFER_LIFETIME_SECONDS = 12 * 3600
_MOST_GUESSES = 3
_CODE_LENGTH = 6
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # without those that are easily confused


class Offer(NamedTuple):
    """The rules to show to the owner, and the code that approves them."""

    rules: list[Memory]
    code: str
    """Empty if no rule is short enough to show."""
    not_shown: int
    """How many more new rules there are, which were too long or too many to show."""


def offer_new_rules(
    snapshot: Snapshot,
    conversation: Conversation,
    written: Collection[str],
    sources: Collection[str],
    audience: Audience,
) -> Offer:
    """Offer the rules among the memories ``written`` in this turn, each text only once.

    An imported memory only counts if its source is among ``sources``, the notes that changed in
    this turn. Any other was merely imported during the turn.
    """
    new = []
    for memory in snapshot.memories(snapshot.contents.live_among(written)):
        is_from_this_turn = memory.source is None or memory.source in sources
        is_waiting = memory.type in RULE_TYPES and not memory.approved
        if not (is_from_this_turn and is_waiting and audience.may_see(memory)):
            continue
        if conversation.is_first_time(f"offer-{approval_hash(memory)[:16]}"):
            new.append(memory)
    short = [memory for memory in new if len(text_to_approve(memory)) <= _MOST_RULE_CHARACTERS]
    shown = short[:_MOST_RULES_OFFERED]
    if not shown:
        return Offer([], "", len(new))
    code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
    terms = {
        "rules": {memory.id: approval_hash(memory) for memory in shown},
        "time": snapshot.clock().timestamp(),
    }
    # The file holds a MAC in place of the code, so it cannot give the code away or be forged.
    mac = mac_of(signing_key(), _signed_part(terms, code, conversation))
    write_json(conversation.folder / _OFFER_FILE, {"terms": terms, "mac": mac, "guesses": 0})
    return Offer(shown, code, len(new) - len(shown))


def has_offer(conversation: Conversation) -> bool:
    return bool(read_json(conversation.folder / _OFFER_FILE))


def offered_with(conversation: Conversation, code: str, now: datetime) -> dict[str, str]:
    """Return the `approval_hash` of each rule that was offered with this code, by id.

    A wrong or expired code gives an empty dict, and counts as a guess. Too many guesses close the
    offer. Check `has_offer` first, because this raises KeyError if there is none.
    """
    file = conversation.folder / _OFFER_FILE
    offer = read_json(file)
    terms = offer["terms"]
    claim = _signed_part(terms, code.upper(), conversation) | {"mac": offer["mac"]}
    if (
        is_signed(signing_key(), claim)
        and now.timestamp() - terms["time"] <= _OFFER_LIFETIME_SECONDS
    ):
        return dict(terms["rules"])
    offer["guesses"] += 1
    if offer["guesses"] < _MOST_GUESSES:
        write_json(file, offer)
    else:
        close_offer(conversation)
    return {}


def close_offer(conversation: Conversation) -> None:
    (conversation.folder / _OFFER_FILE).unlink(missing_ok=True)


def _signed_part(terms: dict[str, Any], code: str, conversation: Conversation) -> dict[str, Any]:
    """Return what an offer's MAC covers: its terms, its code and its conversation."""
    return terms | {"code": code, "conversation": conversation.folder.name}
