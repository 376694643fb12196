"""Decides which memories are certainly copies, and so may be retired with nobody looking."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from vault_tool.memory.audience import is_stricter
from vault_tool.memory.cues import AGENT, EVERYWHERE, GUESSED, OWNER, Cues
from vault_tool.memory.layout import id_in_path
from vault_tool.memory.plain_text import links_lead_apart, plain_text
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.cues.records import cues_of
from vault_tool.recall.cues.validation import MOST
from vault_tool.store.cue_records import muted_in
from vault_tool.store.dismissals import Dismissals
from vault_tool.store.snapshot import Snapshot
from vault_tool.upkeep.headings import description_adds_nothing, title_adds_nothing, words_of

_DEFAULT_TYPE = "project"
_BOOKKEEPING = {"originSessionId", "node_type", "created"}
"""Keys of a note's frontmatter that say how it was saved, and nothing about its subject."""


class CertainCopies:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        contents = snapshot.contents
        self._dismissals = Dismissals(contents)
        self._ids_in_conflict = {id_in_path(path) for path in contents.conflict_copies}
        self._approved_texts = {record.get("digest") for record in contents.records["approval"]}
        """Those of unpaired machines too, so that every machine spares the same memories."""

    def among(self, memories: Sequence[Memory]) -> Iterator[tuple[Memory, list[Memory]]]:
        """Yield each memory to keep, with its copies."""
        by_text = defaultdict(list)
        for memory in memories:
            by_text[plain_text(memory.body) or " ".join(words_of(memory.title))].append(memory)
        for twins in by_text.values():
            if len(twins) > 1:
                yield from self._among_twins(twins)

    def doubt(self, copy: Memory, kept: Memory) -> str:
        """Say why it takes the owner to retire ``copy`` for ``kept``. Empty if nothing is lost."""
        if plain_text(copy.body) != plain_text(kept.body) or links_lead_apart(copy.body, kept.body):
            return "their wording differs"
        if not self._reaches(kept, copy.scope):
            return "they are not for the same projects"
        if not title_adds_nothing(copy, kept):
            return "their titles differ"
        if not description_adds_nothing(copy, kept):
            return "their descriptions differ"
        return _doubt_from_fields(copy, kept) or self._doubt_from_records(copy, kept)

    def losses(self, memory: Memory, kept: Memory) -> Iterator[str]:
        """Yield what the owner may overlook in choosing to retire ``memory`` for ``kept``."""
        if self._is_approved(memory) and not self._is_approved(kept):
            yield "The other is not approved."
        if not self._reaches(kept, memory.scope):
            yield f"The other is only for {kept.scope}."
        if set(self._muted_in(kept)) - set(self._muted_in(memory)):
            yield "The other is muted in some project."
        if is_stricter(kept.privacy, memory.privacy):
            yield f"The other is {kept.privacy}."
        if kept.valid_until and kept.valid_until != memory.valid_until:
            yield f"The other expires on {kept.valid_until:%Y-%m-%d}."

    def _reaches(self, kept: Memory, scope: str) -> bool:
        project_of = self._snapshot.policy.project_of
        return kept.scope == GLOBAL or project_of(kept.scope) == project_of(scope)

    def _among_twins(self, twins: list[Memory]) -> Iterator[tuple[Memory, list[Memory]]]:
        weakest_first = sorted(twins, key=self._claim_to_stay)
        staying = {twin.id: twin for twin in reversed(weakest_first)}
        for twin in weakest_first:
            if self._first_to_cover(twin, staying.values()):
                del staying[twin.id]
        copies_of = defaultdict(list)
        for twin in weakest_first:
            kept = self._first_to_cover(twin, staying.values())
            if kept and twin.id not in staying:
                copies_of[kept.id].append(twin)
        for kept_id, copies in copies_of.items():
            yield staying[kept_id], copies

    def _first_to_cover(self, copy: Memory, others: Iterable[Memory]) -> Memory | None:
        for other in others:
            if other.id != copy.id and not self.doubt(copy, other):
                return other
        return None

    def _claim_to_stay(self, memory: Memory) -> tuple[object, ...]:
        """Rank a memory by what its file and records say, which is the same on every machine."""
        has_no_source_to_lose = not memory.source
        is_global = memory.scope == GLOBAL
        is_approved = self._is_approved(memory)
        has_a_clean_title = "copy" not in words_of(memory.title)[-2:]  # as in "Deploy day (copy 2)"
        claims = is_approved, is_global, has_no_source_to_lose, has_a_clean_title
        return *claims, memory.valid_from, memory.id

    def _is_approved(self, memory: Memory) -> bool:
        return self._snapshot.contents.memories[memory.id].approval_hash in self._approved_texts

    def _doubt_from_records(self, copy: Memory, kept: Memory) -> str:
        if self._is_approved(copy):
            return "one is approved"
        if self._dismissals.has(copy.id, kept.id):
            return "the pair is dismissed"
        if self._ids_in_conflict & {copy.id, kept.id}:
            return "one has a conflict to resolve"
        if self._muted_in(copy) != self._muted_in(kept):
            return "one is muted"
        own_cues, kept_cues = cues_of(self._snapshot, copy.id), cues_of(self._snapshot, kept.id)
        if _loses_a_cue(own_cues, kept_cues, is_same_scope=copy.scope == kept.scope):
            return "their cues differ"
        return ""

    def _muted_in(self, memory: Memory) -> list[str]:
        return muted_in(self._snapshot.contents, memory.id, keys=(), signed_only=False)


def _doubt_from_fields(copy: Memory, kept: Memory) -> str:
    if copy.privacy != kept.privacy:
        return "their privacy differs"
    if copy.valid_until or kept.valid_until:
        return "one expires"
    if copy.type not in (kept.type, _DEFAULT_TYPE):
        return "their types differ"
    if not set(copy.tags) <= set(kept.tags):
        return "their tags differ"
    if not _aliases_of(copy) <= {*kept.aliases, kept.title}:
        return "their aliases differ"
    if not _properties_of(copy.extra).items() <= _properties_of(kept.extra).items():
        return "their properties differ"
    return ""


def _aliases_of(memory: Memory) -> set[str]:
    """Return a memory's aliases, without the name of its source file, which an import adds."""
    file_name = (memory.source or "").partition(":")[2].rpartition("/")[2]
    return set(memory.aliases) - {file_name.rpartition(".")[0]}


def _properties_of(extra: Mapping[str, Any]) -> dict[str, Any]:
    properties: dict[str, Any] = {}
    for key, value in extra.items():
        if key == "metadata" and isinstance(value, Mapping):
            properties |= _properties_of(value)
        elif key not in _BOOKKEEPING:
            properties[key] = value
    return properties


def _loses_a_cue(own: Cues, kept: Cues, *, is_same_scope: bool) -> bool:
    """Whether the kept memory would miss an occasion on which the copy arrives.

    What a model or a guess drew from the text is not the copy's own. Commands and paths are handed
    on, but not to a wider scope, and not from or to cues that the owner has set.
    """
    if own.applies == EVERYWHERE and kept.applies != EVERYWHERE:
        return True
    if own.authors["applies"] == OWNER and own.applies != kept.applies:
        return True
    if own.authors["prompts"] in (OWNER, AGENT) and not set(own.prompts) <= set(kept.prompts):
        return True
    for key in ("commands", "paths"):
        together = {*getattr(own, key), *getattr(kept, key)}
        if together == set(getattr(kept, key)):
            continue
        is_handed_on = own.authors[key] not in (OWNER, GUESSED) and kept.authors[key] != OWNER
        if not is_handed_on or not is_same_scope or len(together) > MOST[key]:
            return True
    return False
