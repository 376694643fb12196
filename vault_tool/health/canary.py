"""Canaries: questions with a known answer, sent down the same paths as real ones."""

import json
import os
import subprocess
import tempfile
from itertools import islice
from pathlib import Path

from vault_tool.clients.events import CANARY
from vault_tool.errors import VaultError
from vault_tool.health.hook_log import read_runs
from vault_tool.machine.clock import system_clock
from vault_tool.machine.state import LocalState
from vault_tool.memory.audience import Audience
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.asker import Asker
from vault_tool.recall.choosing import for_prompt
from vault_tool.recall.index.documents import documents_of_memories
from vault_tool.recall.index.storage import Reader, reading
from vault_tool.recall.index.writing import update_index
from vault_tool.recall.reach import NO_PLACE, Place
from vault_tool.recall.search import Query
from vault_tool.recall.semantic import availability
from vault_tool.workspace import Workspace

_TIMEOUT = 20
_TRIES = 30
_PARAPHRASE = "feline resting on computer"
_DECOYS_AND_ANSWER = (
    "Invoices are due on the first of the month",
    "The train to the coast leaves at noon",
    "A cat is asleep on the keyboard",
)


def send_canary(space: Workspace, client: str, command: str) -> str:
    """Says what came back. Raises VaultError if it was not what the vault holds."""
    fix = f"vault-tool install {client}"
    prompt, expected = _canary(space)
    session = CANARY + os.urandom(6).hex()
    event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt}
    # A client started from the desktop does not have this shell's variable.
    env = {name: value for name, value in os.environ.items() if name != "VAULT_TOOL_VAULT"}
    try:
        done = subprocess.run(
            command,
            shell=True,
            input=json.dumps(event).encode(),
            capture_output=True,
            cwd=space.root.anchor,
            env=env,
            timeout=_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise VaultError("hook", f"the hook hung for {_TIMEOUT} s", fix) from None
    run = next((run for run in read_runs(space.root) if run.get("canary") == session), None)
    if done.returncode or not run:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise VaultError("hook", f"the hook does not reach this vault: {said or command}", fix)
    if run["outcome"] in ("failed", "timeout"):
        why = run.get("error", "it ran out of time")
        raise VaultError("hook", f"the hook ran, but failed: {why}", "vault-tool reindex")
    if not expected:
        return "the hook runs; there is no memory for it to recall yet"
    if not done.stdout.startswith(b"{") or expected.encode() not in done.stdout:
        raise VaultError("hook", f"the hook ran, but did not deliver {expected}", fix)
    return f"a canary prompt recalled {expected} in {run['ms']} ms"


def paraphrase_canary(space: Workspace) -> str:
    """The whole semantic path, on a throwaway index, with no word shared and no neighbours."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        memories = [
            Memory(id=t, title=t, scope="global", valid_from=system_clock())
            for t in _DECOYS_AND_ANSWER
        ]
        update_index(LocalState(Path(folder)), documents_of_memories(memories))
        with reading(LocalState(Path(folder))) as reader:
            banner, hits = availability.hybrid_search(
                reader,
                Query(_PARAPHRASE, Asker(Audience.OWNER, NO_PLACE, space.now())),
                space.model,
            )
    if [hit.memory.title for hit in hits[:1]] != [_DECOYS_AND_ANSWER[-1]]:
        fix = (
            f"check `model` in the settings, or delete {space.model.folder} "
            "and run: vault-tool reindex"
        )
        raise VaultError("", f"{_PARAPHRASE!r} did not find its paraphrase ({banner})", fix)
    return f"{_PARAPHRASE!r} found {hits[0].memory.title!r}"


def _canary(space: Workspace) -> tuple[str, str | None]:
    """A prompt made of a memory's own words, and what the hook has to answer it with."""
    snapshot = space.snapshot()

    def pick(reader: Reader) -> tuple[str, str | None]:
        live = filter(snapshot.contents.is_live, snapshot.contents.memories)
        for memory in map(snapshot.memory, islice(live, _TRIES)):
            prompt = f"{memory.title} {memory.description or memory.body[:200]}"
            chosen = for_prompt(
                reader, prompt, Asker(Audience.AGENT, Place(GLOBAL, is_project=False), space.now())
            )
            if chosen and chosen[0].memory.id == memory.id:
                return prompt, memory.id
        return "is the memory hook working", None

    return space.index.read(pick, fresh=False)
