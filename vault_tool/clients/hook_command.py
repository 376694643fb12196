"""Writes the hook's command line for the shell that a client runs it in."""

import json
import re
import shlex
import sys
from collections.abc import Mapping, Sequence

BROKEN = "vault-tool is broken. Run: vault-tool doctor --fix"
_CALL_IN_POWERSHELL = "& "
_SAFE_IN_ANY_SHELL = r"[\w./:~-]+"


def for_this_system(words: Sequence[str], if_broken: Mapping[str, str]) -> str:
    """Return one string, which is the only form of a command that every client runs."""
    if sys.platform == "win32":
        return for_windows(words)
    return for_sh(words, if_broken)


def for_sh(words: Sequence[str], if_broken: Mapping[str, str]) -> str:
    """Return the command with an answer to print if it cannot run.

    Exit code 2 from a broken interpreter would block the prompt, and silence would hide the fault.
    """
    return f"{shlex.join(words)} || echo {shlex.quote(json.dumps(if_broken))}"


def for_windows(words: Sequence[str]) -> str:
    """Return a command that any shell runs or, if a word needs quotes, one for PowerShell."""
    words = [word.replace("\\", "/") for word in words]
    if all(re.fullmatch(_SAFE_IN_ANY_SHELL, word) for word in words):
        return " ".join(words)
    return _CALL_IN_POWERSHELL + " ".join(map(_quoted_for_powershell, words))


def for_powershell(words: Sequence[str], if_broken: Mapping[str, str]) -> str:
    """Like `for_sh`, for a client that names PowerShell as the shell."""
    notice = _quoted_for_powershell(json.dumps(if_broken))
    return f"try {{ {for_windows(words)}; if ($LASTEXITCODE) {{ throw }} }} catch {{ {notice} }}"


def needs_powershell(command: str) -> bool:
    return command.startswith((_CALL_IN_POWERSHELL, "try {"))


def _quoted_for_powershell(word: str) -> str:
    """PowerShell takes curly quotes for straight ones, so those are doubled too."""
    if re.fullmatch(_SAFE_IN_ANY_SHELL, word):
        return word
    return "'" + re.sub("(['‘’])", r"\1\1", word) + "'"
