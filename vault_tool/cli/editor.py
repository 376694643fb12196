"""Opens a memory in the user's editor. The editor gets a copy, so no lock is held meanwhile."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.record import Memory
from vault_tool.vault import for_cli
from vault_tool.vault.whole import Vault


def edit_in_editor(vault: Vault, memory: Memory) -> Memory:
    """Let the user edit a copy of the memory, and save the result.

    If the text is refused, the copy stays, and the next edit carries on with it.
    """
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor and not sys.stdin.isatty():
        raise VaultError("usage", "there is no terminal for an editor", "give --body or --file")
    draft = for_cli.editor_draft(vault, memory)
    original = draft.with_suffix(".base")
    if not (draft.exists() and original.exists()):
        write_file(original, render(memory))
        write_file(draft, render(memory))
    try:
        _run_editor(editor, draft)
        saved = vault.edit_file(parse(original.read_bytes()), draft.read_bytes())
    except VaultError as error:
        message = f"{error.message}\nThe next edit carries on with your text, in {draft}"
        raise VaultError(error.code, message, error.fix) from None
    draft.unlink()
    original.unlink()
    return saved


def _run_editor(editor: str | None, file: Path) -> None:
    if sys.platform == "win32":
        command = f'{editor or "notepad"} "{file}"'
    else:
        command = f"{editor or 'vi'} {shlex.quote(str(file))}"
    if subprocess.run(command, shell=True).returncode:
        raise VaultError("editor", "the editor failed", "check $EDITOR")
