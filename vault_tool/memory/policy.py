"""Reads `vault.toml`, which holds the format version and the settings that all machines share."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from vault_tool.memory import schema
from vault_tool.memory.encoding import decode

POLICY_FILE = "vault.toml"
FORMAT = 1
DEFAULT_VAULT = "default"
"""The name of the vault that takes all that no other is for."""


class Policy(NamedTuple):
    """The settings in `vault.toml`."""

    format: int = FORMAT
    allowed_secrets: frozenset[str] = frozenset()
    """The fingerprints of strings that look like secrets, but are false alarms."""
    aliases: Mapping[str, str] = {}
    """Maps another name of a project to the scope that should be used for it."""
    targets: Mapping[str, float] = {}
    """The goals that `stats` compares its figures with."""
    hold: bool = True
    """Whether the hook may stop a command once, so that the agent reads its rule first."""
    announce: bool = False
    """Whether the hook tells the user which memories it recalled."""
    languages: tuple[str, ...] = ()
    """The languages in which the summariser writes cues."""
    exclude: tuple[str, ...] = ()
    """The patterns of the projects that this vault refuses, on every machine."""
    team: bool = False
    """Whether it is a team's vault, which gets only what someone shares."""
    review: bool = False
    """Whether changes to a team vault go to a branch, for a pull request."""
    sign: bool = False
    """Whether commits are signed before they are pushed."""

    def project_of(self, scope: str) -> str:
        """Follow aliases to the project's chosen name."""
        trail = []
        while scope not in trail:
            trail.append(scope)
            scope = self.aliases.get(scope, scope)
        # A merge can make the aliases a cycle, and every machine must pick the same member of it.
        # Without a cycle, this is just the last name on the trail.
        cycle = trail[trail.index(scope) :]
        return min(cycle)

    def names_of(self, scope: str) -> list[str]:
        """Return every scope that means the same project."""
        project = self.project_of(scope)
        aliases = [alias for alias in self.aliases if self.project_of(alias) == project]
        return sorted({project, *aliases})


def read_policy(data: bytes) -> Policy:
    """Parse and validate `vault.toml`. Raises ValueError if it is invalid.

    If a file of a newer format does not fit the schema, only its format number is returned.
    """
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
    known["exclude"] = tuple(table.get("exclude", ()))
    return Policy(**known)


def read_boundaries(data: bytes) -> Policy:
    """Read only what decides where memories go, without the validator, as the hook has to.

    Raises ValueError if the file may exclude something, but cannot be read.
    """
    text = decode(data)
    if not any(key in text for key in ("exclude", "aliases", "team")):
        return Policy()
    try:
        table = _parse(text)
    except ValueError:
        if "exclude" in text:
            raise
        return Policy()
    aliases = table.get("aliases")
    if not isinstance(aliases, dict):
        aliases = {}
    exclude = table.get("exclude", [])
    if not isinstance(exclude, list) or not all(isinstance(item, str) for item in exclude):
        raise ValueError('`exclude` must be a list of text, like ["a", "b"]')
    for name, inner in table.items():  # a line added at the end of the file lands in a table
        if isinstance(inner, dict) and "exclude" in inner:
            raise ValueError(f"`exclude` must stand above [{name}]")
    aliases = {name: str(scope) for name, scope in aliases.items()}
    return Policy(aliases=aliases, exclude=tuple(exclude), team=table.get("team") is True)


def read_switch(data: bytes, name: Literal["hold", "announce"]) -> bool:
    """Read one setting for the hook, without the validator, which is too slow to load there."""
    with suppress(ValueError):
        text = decode(data)
        if name in text:  # otherwise there is no need to load the parser
            value = _parse(text).get(name)
            if isinstance(value, bool):
                return value
    return bool(Policy._field_defaults[name])


def _parse(text: str) -> dict[str, Any]:
    import tomllib  # slow to import, and the hook seldom needs it

    return tomllib.loads(text)
