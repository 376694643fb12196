"""``vault.toml``: the format version and the policy that every machine shares."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from vault_tool.memory import schema
from vault_tool.memory.encoding import decode

POLICY_FILE = "vault.toml"
FORMAT = 1


@dataclass(frozen=True)
class Policy:
    format: int = FORMAT
    allowed_secrets: frozenset[str] = frozenset()
    aliases: Mapping[str, str] = field(default_factory=dict)
    targets: Mapping[str, float] = field(default_factory=dict)
    hold: bool = True
    announce: bool = False
    languages: tuple[str, ...] = ()

    def project_of(self, scope: str) -> str:
        """Follow aliases to the project's chosen name."""
        trail = []
        while scope not in trail:
            trail.append(scope)
            scope = self.aliases.get(scope, scope)
        # A merge can make the aliases a ring. Then every machine picks the same member of it.
        ring = trail[trail.index(scope) :]
        return min(ring)

    def names_of(self, scope: str) -> list[str]:
        """Return every scope that means the same project."""
        project = self.project_of(scope)
        aliases = [alias for alias in self.aliases if self.project_of(alias) == project]
        return sorted({project, *aliases})


def read_policy(data: bytes) -> Policy:
    """Raises ValueError if it is invalid. Of a newer format, only the number may be understood."""
    table: dict[str, Any] = tomllib.loads(decode(data))
    if table == {"format": FORMAT}:  # as `init` writes it: no need to load the validator
        return Policy()
    try:
        schema.require_valid("vault", table)
    except ValueError:
        if isinstance(table.get("format"), int) and table["format"] > FORMAT:
            return Policy(format=table["format"])
        raise
    return Policy(
        format=table["format"],
        allowed_secrets=frozenset(table.get("allowed_secrets", ())),
        aliases=table.get("aliases", {}),
        targets=table.get("targets", {}),
        hold=table.get("hold", True),
        announce=table.get("announce", False),
        languages=tuple(table.get("languages", ())),
    )
