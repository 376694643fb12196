"""The rules that one file can be judged by alone. ``contents`` has those that span files."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from vault_tool.memory import schema
from vault_tool.memory.encoding import decode, encoding_of
from vault_tool.memory.frontmatter import HeaderError
from vault_tool.memory.ids import title_key
from vault_tool.memory.layout import INHERITED, kind_of, subject_of
from vault_tool.memory.markdown import read_fields
from vault_tool.memory.policy import read_policy
from vault_tool.memory.record import (
    FIELDS,
    TIME_FIELDS,
    Memory,
    from_fields,
    identified,
    text_hash,
)
from vault_tool.memory.scope import normalise_scope
from vault_tool.memory.secrets import find_secrets
from vault_tool.memory.signatures import approval_hash
from vault_tool.memory.times import format_time, parse_time

RULES_VERSION = 6
"""Raise it with any change to what this module decides: verdicts are cached under it."""
MAX_FILE_BYTES = 256 * 1024
FIX = "vault-tool check --fix"
EDIT = "edit that line, then run: vault-tool check --fix"
CONFLICT_START = re.compile(r"^<{7}(?: .*)?$", re.MULTILINE)
_CONFLICT_END = re.compile(r"^>{7}(?: .*)?$", re.MULTILINE)


class Fault(NamedTuple):
    path: str
    line: int
    rule: str
    message: str
    fix: str
    fingerprint: str = ""
    """Of the secret, for `check --allow`."""
    cause: str = ""
    """The other file in a fault that takes two."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.rule}: {self.message}\n    fix: {self.fix}"

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value and key != "cause"}


class Outline(NamedTuple):
    """What the rules across files need of a memory or tombstone: small enough to hold for all."""

    id: str
    supersedes: list[str]
    source_digests: list[str]
    scope: str = ""
    title_key: str = ""
    source: str | None = None
    type: str = ""
    valid_from: str = ""
    valid_until: str | None = None
    has_reason: bool = False
    privacy: str = ""
    origin: str | None = None
    digest: str = ""
    """What an approval would have to cover."""
    text_hash: str = ""


class Checked(NamedTuple):
    outline: Outline | None
    faults: list[Fault]
    record: dict[str, Any] | None = None
    """An approval, a grade, a mute or a record of cues, whole."""


def check_file(path: str, data: bytes, *, is_link: bool = False, newer: bool = False) -> Checked:
    """In a vault of a ``newer`` format, keys that this release does not know are passed over."""
    kind = kind_of(path)
    if kind and is_link:
        fix = "replace the link with the file that it points to"
        return Checked(None, [Fault(path, 1, "schema", "symbolic links are not allowed", fix)])
    secrets = list(secret_faults(path, data))
    if kind in (None, "file conflict"):
        return Checked(None, secrets)
    if len(data) > MAX_FILE_BYTES:
        message = f"the file is over {MAX_FILE_BYTES // 1024} KiB"
        return Checked(None, [Fault(path, 1, "schema", message, "split it in parts"), *secrets])
    try:
        if kind in ("approval", "grade", *INHERITED):
            return Checked(None, secrets, _record(path, kind, data))
        outline, faults = _judge_text(path, kind, data, newer)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "line", 1)
        outline, faults = None, [Fault(path, line, "schema", str(error), EDIT if line > 1 else FIX)]
    return Checked(outline, faults + secrets)


def secret_faults(path: str, data: bytes) -> Iterator[Fault]:
    text = data.decode(errors="replace")
    with suppress(ValueError):
        text = decode(data)
    for secret in find_secrets(text):
        yield Fault(
            path,
            text.count("\n", 0, secret.start) + 1,
            "secret",
            f"this looks like a credential ({secret.kind})",
            f"remove it; or, for a false alarm: vault-tool check --allow {secret.fingerprint}",
            secret.fingerprint,
        )


def conflict_line(text: str) -> int | None:
    start = CONFLICT_START.search(text)
    if start and _CONFLICT_END.search(text, start.end()):
        return text.count("\n", 0, start.start()) + 1
    return None


def line_of(text: str, key: str) -> int:
    match = re.search(rf"^{re.escape(key)} *:", text, re.MULTILINE)
    return text.count("\n", 0, match.start()) + 1 if match else 1


def _judge_text(
    path: str, kind: str | None, data: bytes, newer: bool
) -> tuple[Outline | None, list[Fault]]:
    text = decode(data)
    if line := conflict_line(text):
        fix = "keep one side and delete the markers (or indent them, if they are an example)"
        return None, [Fault(path, line, "schema", "git conflict markers", fix)]
    if kind == "policy":
        read_policy(data)
        return None, []
    if not encoding_of(data).startswith("utf-8"):
        raise HeaderError("the file is not saved as UTF-8")
    if kind == "tombstone":
        record = _record(path, kind, data)
        return Outline(record["id"], record["supersedes"], record.get("source_digests", [])), []
    fields, body = read_fields(text)
    if newer:
        fields = {key: value for key, value in fields.items() if key in FIELDS}
    if wrong := dict.fromkeys(_field_problems(fields)):
        return None, [
            Fault(path, line_of(text, key), "schema", message, EDIT if key else FIX)
            for key, message in wrong
        ]
    memory = from_fields(fields, body)
    faults = list(_memory_faults(path, memory, text))
    return None if faults else _outline(memory), faults


def _record(path: str, kind: str, data: bytes) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(data)
    for _, message in schema.problems(kind, record):
        raise ValueError(message)
    parse_time(record["time"])
    if record["id"] != subject_of(path):
        raise ValueError("the file's name does not start with its `id`")
    return record


def _field_problems(fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield from schema.problems("memory", fields)
    for key in TIME_FIELDS:
        if isinstance(fields.get(key), str):
            try:
                parse_time(fields[key])
            except ValueError as error:
                yield key, f"`{key}`: {error}"
    scope = fields.get("scope")
    if (
        isinstance(scope, str)
        and scope.strip("/\\ ")[:1] not in "."
        and scope != normalise_scope(scope)
    ):
        yield "scope", f"the scope is written `{normalise_scope(scope)}`"
    if "reason" in fields and "valid_until" not in fields:
        yield "reason", "`reason` says why it stopped being true, so it needs `valid_until`"


def _memory_faults(path: str, memory: Memory, text: str) -> Iterator[Fault]:
    derived = identified(memory)
    if memory.id != derived.id:
        message = f"ids are derived, never typed; this one would be {derived.id}"
        yield Fault(path, line_of(text, "id"), "id", message, FIX)
    elif kind_of(path) == "memory" and path != memory.path:
        yield Fault(path, 1, "id", f"this memory belongs at {memory.path}", FIX)
    elif subject_of(path) != memory.id:
        yield Fault(path, 1, "id", "the file's name does not start with its `id`", "rename it")
    if memory.valid_until and memory.valid_until < memory.valid_from:
        line = line_of(text, "valid_until")
        yield Fault(path, line, "superseded", "`valid_until` is before `valid_from`", EDIT)


def _outline(memory: Memory) -> Outline:
    return Outline(
        memory.id,
        list(memory.supersedes),
        list(memory.source_digests),
        memory.scope,
        title_key(memory.title),
        memory.source,
        memory.type,
        format_time(memory.valid_from),
        format_time(memory.valid_until) if memory.valid_until else None,
        bool(memory.reason),
        memory.privacy,
        memory.origin,
        approval_hash(memory),
        text_hash(memory),
    )
