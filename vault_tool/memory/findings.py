"""A finding: a file or an identifier that a memory names, and that its project no longer has."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from vault_tool.memory.display import cut
from vault_tool.memory.frame import defuse_tags
from vault_tool.memory.ids import short_hash
from vault_tool.memory.tidy import one_line
from vault_tool.memory.times import from_timestamp

MOVED = "moved"
DELETED = "deleted"
_END_OF_THE_CALENDAR = 253_402_300_799  # the year 9999; a commit can claim any time
_MOST_IN_A_WARNING = 3
_LONGEST_NAME = 120  # characters
_ROOM_IN_A_WARNING = 300  # characters; the first finding is given even if it takes more


class Finding(NamedTuple):
    name: str
    """The name as the memory has it, without `./`, the checkout's folder or a line number."""
    to: str | None
    """Where it is now, from the top of the checkout. None if it was deleted."""
    commit: str
    """The commit of the default branch that last moved it, or that deleted it."""
    time: int
    """When that commit was made, in seconds since 1970."""
    base: str = ""
    """The subfolder that ``name`` is relative to, such as `web/`."""

    @property
    def fate(self) -> str:
        return MOVED if self.to else DELETED

    @property
    def fingerprint(self) -> str:
        """Tells it from other findings on every machine, even after its commit was rebased."""
        return short_hash(f"{self.name}\0{self.to or ''}".encode(errors="replace"))

    @property
    def sentence(self) -> str:
        moment = from_timestamp(min(self.time, _END_OF_THE_CALENDAR))
        day = f"{moment.day} {moment:%B %Y}"
        if self.to:
            return f"{_quoted(self.name)} moved to {_quoted(self.to)} on {day}"
        return f"{_quoted(self.name)} was deleted on {day}"

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "fate": self.fate, "to": self.to, "commit": self.commit}


def warning_of(findings: Sequence[Finding]) -> str:
    """Return the one line that goes with a memory, or "" if it has no findings."""
    if not findings:
        return ""
    sentences = [findings[0].sentence]
    for finding in findings[1:_MOST_IN_A_WARNING]:
        if len("".join([*sentences, finding.sentence])) <= _ROOM_IN_A_WARNING:
            sentences.append(finding.sentence)
    if len(findings) > len(sentences):
        sentences.append(f"and {len(findings) - len(sentences)} more (vault-tool stale)")
    return f"May be stale: {'; '.join(sentences)}."


def _quoted(name: str) -> str:
    """Anyone who can commit to a project can name a file, so a name must not leave its quotes."""
    plain = defuse_tags(one_line(name)).replace("`", "'")
    return f"`{cut(plain, _LONGEST_NAME)}`"
