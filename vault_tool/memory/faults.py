"""A broken rule, with its file, its line and its fix."""

from typing import Any, NamedTuple

RUN_AUTOFIX = "vault-tool check --fix"
EDIT_THE_LINE = "edit that line, then run: vault-tool check --fix"


class Fault(NamedTuple):
    path: str
    line: int
    rule: str
    message: str
    fix: str
    fingerprint: str = ""
    """Identifies a secret without showing it, for `check --allow`."""
    cause: str = ""
    """The path of the other file, if the fault is between two files."""
    spares_stored_text: bool = False
    """True for a secret that format 1's check did not know. Only new text is refused for it."""

    @property
    def summary(self) -> str:
        """The fault on one line, without the fix."""
        return str(self).partition("\n")[0]

    @property
    def is_unclosed_predecessor(self) -> bool:
        """Whether the file is superseded by ``cause``, and only lacks the right `valid_until`."""
        return self.rule == "superseded" and bool(self.cause)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.rule}: {self.message}\n    fix: {self.fix}"

    def to_json(self) -> dict[str, Any]:
        fields = self._replace(cause="", spares_stored_text=False)._asdict()
        return {key: value for key, value in fields.items() if value}
