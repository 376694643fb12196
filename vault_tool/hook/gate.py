"""The recall gate: an agent must search memory before it writes a migration or a constraint."""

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
_MIGRATION_GLOBS = ("*/migrations/*", "*/migration/*", "*/db/migrate/*", "*/alembic/versions/*")
_CONSTRAINT_PATTERNS = (
    r"\bUNIQUE\b|(?i:\bunique\s+(?:index|key)\b)",
    r"(?i)\bprimary\s+key\b",
    r"\bCHECK\s*\(",
    r"\bEXCLUDE\s*(?:USING\b|\()",
)
_PROSE_SUFFIXES = (".md", ".mdx", ".rst", ".txt", ".log")
_LONGEST_QUOTE = 40


class Gate(NamedTuple):
    """A project's root, and the keys of its `[gate]` table."""

    root: Path
    paths: tuple[str, ...] = _MIGRATION_GLOBS
    patterns: tuple[str, ...] = _CONSTRAINT_PATTERNS
    outage: bool = False
    """If true, ``patterns`` are ignored, and only ``paths`` are enforced."""

    def objection(self, write: Write, cwd: Path) -> str | None:
        """Return why this write needs a search first, such as "is a migration", or None."""
        file = Path(os.path.normpath(cwd / write.path.replace("\\", "/")))
        if self._is_migration(file):
            return "is a migration"
        is_in_project = file.is_relative_to(self.root) or file.is_relative_to(cwd)
        is_outage = self.outage or os.environ.get("VAULT_TOOL_OUTAGE") == "1"
        if not is_in_project or is_outage or file.suffix in _PROSE_SUFFIXES:
            return None
        old = write.old
        if old is None:
            old = read_text(file) if file.is_file() else ""
        constraint = self._new_constraint(old, write.new)
        if constraint:
            return f"adds a constraint ({constraint.strip('( ')[:_LONGEST_QUOTE]})"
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
    """Return the gate that the nearest `.vault-tool.toml` sets up.

    Without such a file, or without a `[gate]` table in it, return None: nothing is stopped. Raises
    VaultError if the file is wrong.
    """
    for file in gate_files(cwd):
        if os.path.isfile(file):
            try:
                return _read_gate(file)
            except (ValueError, TypeError, re.error) as error:
                message = f"the gate is off, since {file} is wrong: {error}"
                fix = "correct it: [gate] takes `paths`, `patterns` and `outage`"
                raise VaultError("config", message, fix) from None
    return None


def gate_files(cwd: Path) -> list[Path]:
    """Return each place at which a gate for this folder could be set up, the nearest first."""
    return [folder / _GATE_FILE for folder in (cwd, *cwd.parents, project_root(cwd))]


def _read_gate(file: Path) -> Gate | None:
    import tomllib  # slow to import, and most projects have no gate

    table = tomllib.loads(decode(file.read_bytes())).get("gate")
    if table is None:
        return None
    gate = Gate(file.parent, **table)
    for listed in (gate.paths, gate.patterns):
        if isinstance(listed, str) or not all(isinstance(item, str) for item in listed):
            raise ValueError("`paths` and `patterns` must be lists of text")
    for pattern in table.get("patterns", []):
        re.compile(pattern)  # raises re.error if the pattern is invalid
    return gate
