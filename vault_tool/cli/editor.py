"""Editing a memory in the user's editor. The editor gets a copy, so no lock is held meanwhile."""

import os
import shlex
import subprocess
import sys

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.machine.state import StateFile
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.record import Memory
from vault_tool.store import lifecycle
from vault_tool.workspace import Workspace


def edit_in_editor(space: Workspace, memory: Memory) -> Memory:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor and not sys.stdin.isatty():
        raise VaultError("usage", "there is no terminal for an editor", "give --body or --file")
    copy = space.state.path(StateFile.EDITOR_DRAFTS) / f"{memory.id}.md"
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
        with space.writing() as change:
            saved = lifecycle.edit_from_text(
                change, parse(base.read_bytes()), copy.read_bytes(), space.config
            )
    except VaultError as error:
        raise VaultError(
            error.code,
            f"{error.message}\nThe next edit carries on with your text, in {copy}",
            error.fix,
        ) from None
    copy.unlink()
    base.unlink()
    return saved
