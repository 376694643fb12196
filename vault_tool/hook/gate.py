"""The recall gate: no new storage invariant until the agent has asked what memory knows."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from vault_tool.clients.tools import Write
from vault_tool.errors import VaultError
from vault_tool.machine.files import read_text
from vault_tool.machine.projects import project_root
from vault_tool.memory.display import first_line
from vault_tool.memory.encoding import decode

_GATE_FILE = ".vault-tool.toml"
_MIGRATIONS = ("*/migrations/*", "*/migration/*", "*/db/migrate/*", "*/alembic/versions/*")
_CONSTRAINTS = (
    r"\bUNIQUE\b|(?i:\bunique\s+(?:index|key)\b)",
    r"(?i)\bprimary\s+key\b",
    r"\bCHECK\s*\(",
    r"\bEXCLUDE\s*(?:USING\b|\()",
)
_PROSE = (".md", ".mdx", ".rst", ".txt", ".log")


class Gate(NamedTuple):
    """A project's root, and the keys of its `[gate]` table."""

    root: Path
    paths: tuple[str, ...] = _MIGRATIONS
    patterns: tuple[str, ...] = _CONSTRAINTS
    outage: bool = False

    def objection(self, write: Write, cwd: Path) -> str | None:
        """Say what about this write needs a recall first, if anything does."""
        file = Path(os.path.normpath(cwd / write.path.replace("\\", "/")))
        if self._is_migration(file):
            return "is a migration"
        is_the_projects = file.is_relative_to(self.root) or file.is_relative_to(cwd)
        is_outage = self.outage or os.environ.get("VAULT_TOOL_OUTAGE") == "1"
        if not is_the_projects or is_outage or file.suffix in _PROSE:
            return None
        old = write.old
        if old is None:
            old = read_text(file) if file.is_file() else ""
        constraint = self._new_constraint(old, write.new)
        if constraint:
            return f"adds a constraint ({constraint.strip('( ')[:40]})"
        return None

    def _is_migration(self, file: Path) -> bool:
        if file.is_relative_to(self.root):
            file = file.relative_to(self.root)
        name = file.as_posix().lower()
        for glob in self.paths:
            pattern = glob.lower().replace("**/", "*/")  # here a `*` crosses folders
            if fnmatchcase(name, pattern) or fnmatchcase(f"/{name}", pattern):
                return True
        return False

    def _new_constraint(self, old: str, new: str) -> str | None:
        """Return the first match of a pattern on a line that the old text does not have."""
        old_lines = {line.strip() for line in old.split("\n")}
        for pattern in self.patterns:
            for match in re.finditer(pattern, new):
                line_start = new.rfind("\n", 0, match.start()) + 1
                if first_line(new[line_start:]).strip() not in old_lines:
                    return match[0]
        return None


def gate_for(cwd: Path) -> Gate | None:
    """Return None, so that nothing is stopped, unless the project's file has a `[gate]` table."""
    for folder in (cwd, *cwd.parents, project_root(cwd)):
        if os.path.isfile(folder / _GATE_FILE):
            try:
                return _read(folder)
            except (ValueError, TypeError, re.error) as error:
                message = f"the gate is off, since {folder / _GATE_FILE} is wrong: {error}"
                fix = "correct it: [gate] takes `paths`, `patterns` and `outage`"
                raise VaultError("config", message, fix) from None
    return None


def _read(folder: Path) -> Gate | None:
    import tomllib  # slow to import, and most projects have no gate

    table = tomllib.loads(decode((folder / _GATE_FILE).read_bytes())).get("gate")
    if table is None:
        return None
    gate = Gate(folder, **table)
    for listed in (gate.paths, gate.patterns):
        if isinstance(listed, str) or not all(isinstance(item, str) for item in listed):
            raise ValueError("`paths` and `patterns` must be lists of text")
    for pattern in table.get("patterns", []):
        re.compile(pattern)
    return gate
