"""A memory as the index stores it."""

import pickle
import zlib
from array import array
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.memory.blobs import as_committed, blob_id
from vault_tool.memory.cues import Cues
from vault_tool.memory.policy import DEFAULT_VAULT


class IndexedMemory(NamedTuple):
    """All that the hook knows of a memory, since it parses no file of the vault.

    After a change to these fields, raise `storage.VERSION`. A new one with a default needs none.
    """

    # As in `Memory`.
    id: str
    title: str
    description: str | None
    body: str
    type: str
    scope: str
    tags: tuple[str, ...]
    aliases: tuple[str, ...]
    valid_from: datetime
    valid_until: datetime | None
    reason: str | None
    privacy: str
    source: str | None
    path: str
    approved: bool
    frontmatter: dict[str, Any]
    """Every field, also those that recall does not use, for `search` to make a `Memory` of."""

    # From the rest of the vault.
    blob_id: str | None
    """The git blob id of the file that was indexed."""
    is_retired: bool
    became_false: bool
    """For a retired import: whether it stopped being true, and did not only move."""
    scopes: list[str]
    """Every name of its project."""
    muted_in: list[str]
    grade_factor: float
    """The factor that its grades give its score."""
    cues: Cues
    binds_everywhere: bool
    """Whether the owner's approval, if it has one, counts in every project."""

    # From its own text. `is_standing_rule` depends on its cues and its approval too.
    is_rule: bool
    insists: bool
    """Whether it asks to be followed at all times (see `guess.insists`), or has the type `user`."""
    is_standing_rule: bool
    """Whether it is a rule for the whole conversation, and not for a command or a file."""

    # From where it is kept.
    is_team: bool = False
    author: str | None = None
    vault: str = DEFAULT_VAULT
    """This one is not stored. The reader fills it in."""

    @property
    def key(self) -> str:
        """Tells it from a memory with the same id in another vault."""
        if self.vault == DEFAULT_VAULT:
            return self.id
        return f"{self.vault}.{self.id}"

    @property
    def is_only_a_teammates_word(self) -> bool:
        """Whether it is a team's note that this reader has not approved, and so binds nothing."""
        return self.is_team and not self.approved

    @property
    def head(self) -> str:
        """The title, the description and the tags, which count for more than the body."""
        return "\n".join([self.title, self.description or "", *self.tags])

    @property
    def live(self) -> bool:
        """Whether the memory is live, ignoring its expiry date. ``is_live_at`` checks that too."""
        return not self.is_retired

    def is_live_at(self, now: datetime) -> bool:
        has_expired = self.valid_until is not None and self.valid_until <= now
        return not self.is_retired and not has_expired

    def was_true_at(self, moment: datetime) -> bool:
        if self.valid_until is None:
            return self.valid_from <= moment and not self.is_retired
        return self.valid_from <= moment < self.valid_until

    def matches_its_file(self, root: Path) -> bool:
        """Whether the memory's file is still the file that was indexed.

        If not, the index is out of date, and the memory may have been retired since.
        """
        try:
            data = (root / self.path).read_bytes()
        except OSError:
            return False
        return self.blob_id in (blob_id(as_committed(data)), blob_id(data))

    def packed(self) -> bytes:
        """Return the fields for storing, without our classes, whose pickles break if they move."""
        plain = (tuple(self.cues), {**self._asdict(), "cues": None})
        return zlib.compress(pickle.dumps(plain), level=1)

    @classmethod
    def from_packed(cls, packed: bytes, vault: str) -> "IndexedMemory":
        cues, fields = pickle.loads(zlib.decompress(packed))
        return cls(**{**fields, "cues": Cues(*cues), "vault": vault})


def pack_weights(weights: dict[str, float]) -> bytes:
    """Return a document's weights for storing. They are as exact as those in the postings."""
    return pickle.dumps((" ".join(weights), array("f", weights.values())))


def unpack_weights(packed: bytes) -> dict[str, float]:
    terms, weights = pickle.loads(packed)
    return dict(zip(terms.split(), weights, strict=True))
