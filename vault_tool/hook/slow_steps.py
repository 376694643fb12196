"""The hook's only steps that write to the vault or its index. They are rare, and use `Vault`."""

from pathlib import Path

from vault_tool.hook.request import Answer, Request, for_the_user
from vault_tool.memory.signatures import text_to_approve
from vault_tool.vault import for_agents
from vault_tool.vault.whole import Vault


def offer_approval(request: Request, sources: list[str]) -> str:
    """Return the text that offers the turn's new rules to the owner, or "" if there are none.

    ``sources`` are the notes that the client has just written.
    """
    offer = for_agents.offer_new_rules(_open_vault(request), request.conversation, sources)
    the_rest = f"{offer.not_shown} new rule(s) not shown here await: vault-tool review"
    if not offer.rules:
        return f"vault-tool: {the_rest}" if offer.not_shown else ""
    paragraphs = ["vault-tool: new in this turn, and only data until you approve:"]
    for rule in offer.rules:
        lines = text_to_approve(rule).split("\n")
        paragraphs.append("\n".join(f"  | {line}" for line in lines))
    them = "it your rule" if len(offer.rules) == 1 else "these your rules"
    paragraphs.append(f"To make {them}, reply: approve {offer.code}")
    if offer.not_shown:
        paragraphs.append(the_rest)
    return "\n\n".join(paragraphs)


def approve_by_code(request: Request, code: str) -> Answer | None:
    """Approve the rules that were offered under this code, and report the outcome.

    Return None if nothing is on offer. The prompt is then treated as an ordinary one.
    """
    outcomes = for_agents.approve_by_code(_open_vault(request), request.conversation, code)
    if outcomes is None:
        return None
    approved, notices = [], []
    for memory_id, is_approved in outcomes.items():
        if is_approved:
            approved.append(memory_id)
            notices.append(f"approved {memory_id}")
        else:
            notices.append(f"{memory_id} has changed since; not approved")
    if not outcomes:
        notices.append("that code is wrong or too old, so nothing was approved.")
    to_model = f"The user's reply approved these memories: {', '.join(approved) or 'none'}."
    return Answer("silent", request.say(to_model=to_model, to_user=for_the_user(notices)))


def push_now(request: Request) -> list[str]:
    """Push all that has been remembered. Tell of a failure once in a conversation."""
    request.allow_more_time()
    notices = []
    for entry in request.router.in_use:
        if entry.exists and not entry.is_team:
            problem = for_agents.push_what_waits(Vault(entry.root))
            if problem and request.conversation.is_first_time(f"unpushed-{entry.name}"):
                notices.append(f"not all that was remembered has left this machine: {problem}")
    return notices


def build_index(request: Request, root: Path) -> None:
    request.allow_more_time()
    Vault(root).reindex(embed=False)


def _open_vault(request: Request) -> Vault:
    """Open the vault, and extend the hook's deadline to leave time for a write."""
    request.allow_more_time()
    return Vault(request.router.only, cwd=request.event.cwd)
