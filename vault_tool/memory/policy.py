"""``vault.toml``: the format version and the policy that every machine shares."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from vault_tool.memory import schema
from vault_tool.memory.encoding import decode

POLICY_FILE = "vault.toml"
FORMAT = 1


class Policy(NamedTuple):
    format: int = FORMAT
    allowed_secrets: frozenset[str] = frozenset()
    aliases: Mapping[str, str] = {}
    targets: Mapping[str, float] = {}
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
    table = _parse(decode(data))
    if table == {"format": FORMAT}:  # as `init` writes it: no need to load the validator
        return Policy()
    try:
        schema.require_valid("vault", table)
    except ValueError:
        if isinstance(table.get("format"), int) and table["format"] > FORMAT:
            return Policy(format=table["format"])
        raise
    known = {key: value for key, value in table.items() if key in Policy._fields}
    known["allowed_secrets"] = frozenset(table.get("allowed_secrets", ()))
    known["languages"] = tuple(table.get("languages", ()))
    return Policy(**known)


def read_switch(data: bytes, name: Literal["hold", "announce"]) -> bool:
    """Read one setting for the hook, without the validator, which is too slow to load there."""
    with suppress(ValueError):
        text = decode(data)
        if name in text:
            value = _parse(text).get(name)
            if isinstance(value, bool):
                return value
    return bool(Policy._field_defaults[name])


def _parse(text: str) -> dict[str, Any]:
    import tomllib  # slow to import, and the hook seldom needs it

    return tomllib.loads(text)
