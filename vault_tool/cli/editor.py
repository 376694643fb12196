"""Editing a memory in the user's editor. The editor gets a copy, so no lock is held meanwhile."""

import os
import shlex
import subprocess
import sys

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.memory.audience import Audience
from vault_tool.memory.find import find_id
from vault_tool.memory.handwritten import complete, read_handwritten
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.merge import merge_memories
from vault_tool.memory.record import Memory
from vault_tool.store import lifecycle
from vault_tool.workspace import Workspace


def edit_in_editor(space: Workspace, memory: Memory) -> Memory:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor and not sys.stdin.isatty():
        raise VaultError("usage", "there is no terminal for an editor", "give --body or --file")
    copy = space.tree.state / "edits" / f"{memory.id}.md"
    base = copy.with_suffix(".base")
    if not (copy.exists() and base.exists()):  # else carry on with the text that was refused
        write_file(base, render(memory))
        write_file(copy, render(memory))
    if sys.platform == "win32":
        command = f'{editor or "notepad"} "{copy}"'
    else:
        command = f"{editor or 'vi'} {shlex.quote(str(copy))}"
    try:
        if subprocess.run(command, shell=True).returncode:
            raise VaultError("editor", "the editor failed", "check $EDITOR")
        saved = _save(space, parse(base.read_bytes()), copy.read_bytes())
    except VaultError as error:
        raise VaultError(
            error.code,
            f"{error.message}\nThe next edit carries on with your text, in {copy}",
            error.fix,
        ) from None
    copy.unlink()
    base.unlink()
    return saved


def _save(space: Workspace, before: Memory, data: bytes) -> Memory:
    try:
        fields, body = read_handwritten(data)
        edited = complete(fields | {"id": before.id}, body, before.title, {})
    except ValueError as error:
        raise VaultError("schema", str(error), f"vault-tool edit {before.id}") from None
    with space.writing() as change:
        current = change.memory(find_id(change.contents, before.id, Audience.OWNER))
        merged, clean = (
            (edited, True) if current == before else merge_memories(before, edited, current)
        )
        if not clean:
            message = "the memory was changed in the same place while you were editing"
            raise VaultError(
                "conflict", message, "copy what you need, delete that file, edit again"
            )
        return lifecycle.edit(change, current, merged)
