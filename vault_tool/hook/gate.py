"""The recall gate: no new storage invariant until the agent has asked what memory knows."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from vault_tool.clients.tools import Write
from vault_tool.errors import VaultError
from vault_tool.machine.projects import project_root
from vault_tool.memory.encoding import decode

FILE = ".vault-tool.toml"
OUTAGE = "VAULT_TOOL_OUTAGE"
PATHS = ("*/migrations/*", "*/migration/*", "*/db/migrate/*", "*/alembic/versions/*")
PATTERNS = (
    r"\bUNIQUE\b|(?i:\bunique\s+(?:index|key)\b)",
    r"(?i)\bprimary\s+key\b",
    r"\bCHECK\s*\(",
    r"\bEXCLUDE\s*(?:USING\b|\()",
)
_PROSE = (".md", ".mdx", ".rst", ".txt", ".log")


class Gate(NamedTuple):
    root: Path
    paths: tuple[str, ...] = PATHS
    patterns: tuple[str, ...] = PATTERNS
    outage: bool = False

    def objection(self, write: Write, cwd: Path) -> str | None:
        """What about this write needs a recall first, if anything."""
        file = Path(os.path.normpath(cwd / write.path.replace("\\", "/")))
        name = (
            (file.relative_to(self.root) if file.is_relative_to(self.root) else file)
            .as_posix()
            .lower()
        )
        globs = [glob.lower().replace("**/", "*/") for glob in self.paths]
        if any(fnmatchcase(path, glob) for glob in globs for path in (name, f"/{name}")):
            return "is a migration"
        if not (file.is_relative_to(self.root) or file.is_relative_to(cwd)):
            return None
        if self.outage or os.environ.get(OUTAGE) == "1" or file.suffix in _PROSE:
            return None
        old = write.old
        if old is None:
            old = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
        for pattern in self.patterns:
            before = {line.strip() for line in old.split("\n")}
            for match in re.finditer(pattern, write.new):
                start = write.new.rfind("\n", 0, match.start()) + 1
                if write.new[start:].partition("\n")[0].strip() not in before:
                    return f"adds a constraint ({match[0].strip('( ')[:40]})"
        return None


def gate_for(cwd: Path) -> Gate | None:
    """None, and so passive, unless the project's file has a ``[gate]`` table."""
    for folder in (cwd, *cwd.parents, project_root(cwd)):
        if os.path.isfile(folder / FILE):
            return _read(folder)
    return None


def _read(folder: Path) -> Gate | None:
    import tomllib

    try:
        table = tomllib.loads(decode((folder / FILE).read_bytes())).get("gate")
        if table is None:
            return None
        gate = Gate(folder, **table)
        for listed in (gate.paths, gate.patterns):
            if isinstance(listed, str) or not all(isinstance(item, str) for item in listed):
                raise ValueError("`paths` and `patterns` must be lists of text")
        for pattern in gate.patterns if "patterns" in table else ():
            re.compile(pattern)
    except (ValueError, TypeError, re.error) as error:
        fix = "correct it: [gate] takes `paths`, `patterns` and `outage`"
        raise VaultError(
            "config", f"the gate is off, since {folder / FILE} is wrong: {error}", fix
        ) from None
    return gate
