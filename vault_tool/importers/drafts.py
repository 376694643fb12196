"""Turns a note into a draft: the memory that it would be if the vault did not have it yet."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from vault_tool.importers.notes import Note
from vault_tool.memory.file_rules import conflict_line
from vault_tool.memory.properties import with_texts_changed
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.memory.secrets import find_secrets, format_1, redact
from vault_tool.memory.tidy import sorted_union

_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>")


def source_hash(text: str) -> str:
    """Return the hash that identifies one version of a source.

    A memory lists the hash of each version that it has had, in `source_digests`.
    """
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()[:16]


def earlier_source_hash(note: Note, allowed_secrets: Collection[str]) -> str:
    """Return the hash that a release with format 1's secret check gives the note's version."""
    return source_hash(format_1.redact(note.text, allowed_secrets))


def draft_of(note: Note, text: str, allowed_secrets: Collection[str], now: datetime) -> Memory:
    """Make a note's draft, without the secrets and conflict markers that the rules would refuse.

    ``text`` is the note's text, already redacted.
    """
    memory = note.read(text, now)

    def redacted(value: str) -> str:
        return redact(value, allowed_secrets)

    draft = replace(
        memory,
        # Redact again, because YAML escapes in the raw text may have hidden a secret.
        title=redacted(memory.title),
        description=memory.description and redacted(memory.description),
        extra=with_texts_changed(memory.extra, redacted),
        body=_with_markers_indented(memory.body),
        scope=note.scope,
        origin="import",
        source=note.source,
        source_digests=_versions_of(note, text, allowed_secrets),
    )
    return with_derived_id(draft)


def _versions_of(note: Note, text: str, allowed_secrets: Collection[str]) -> tuple[str, ...]:
    """Return the hashes by which this release and an earlier one will know the note's version.

    The earlier one's false alarms are allowed in the same commit, so it will not redact those.
    """
    allowed = {secret.fingerprint for secret in format_1.find_secrets(note.text)}
    if not allowed:
        return sorted_union([source_hash(text), source_hash(note.text)])
    allowed -= {secret.fingerprint for secret in find_secrets(note.text)}
    earlier = earlier_source_hash(note, allowed.union(allowed_secrets))
    return sorted_union([source_hash(text), earlier])


def _with_markers_indented(body: str) -> str:
    """Indent git's conflict markers, so that a note that quotes them does not look half merged."""
    if not conflict_line(body):
        return body
    lines = []
    for line in body.split("\n"):
        if line.startswith(_CONFLICT_MARKERS):
            line = f" {line}"
        lines.append(line)
    return "\n".join(lines)
