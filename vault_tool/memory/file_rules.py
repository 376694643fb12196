"""The rules that one file can be checked against alone. `vault_rules` has those that span files."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from vault_tool.memory import schema
from vault_tool.memory.encoding import decode, encoding_of
from vault_tool.memory.faults import EDIT_THE_LINE, RUN_AUTOFIX, Fault
from vault_tool.memory.ids import derive_id
from vault_tool.memory.layout import id_in_path, kind_of
from vault_tool.memory.markdown import read_fields, render
from vault_tool.memory.outline import Outline, outline_of
from vault_tool.memory.policy import read_policy
from vault_tool.memory.record import FIELDS, TIME_FIELDS, Memory, from_fields
from vault_tool.memory.scope import normalise_scope
from vault_tool.memory.secrets import find_secrets, format_1
from vault_tool.memory.secrets.generated import without_generated
from vault_tool.memory.tidy import without_repeats
from vault_tool.memory.times import parse_time

RULES_VERSION = 10
"""Raise this number whenever the rules change, because it is in the key of cached results."""
BELONGS_AT = "this memory belongs at "
MAX_FILE_BYTES = 256 * 1024
_RECORD_KINDS = ("approval", "grade", "cues", "mute", "confirmation", "dismissal")
_CONFLICT_START = re.compile(r"^<{7}(?: .*)?$", re.MULTILINE)
_CONFLICT_END = re.compile(r"^>{7}(?: .*)?$", re.MULTILINE)


class CheckedFile(NamedTuple):
    """What the rules found in one file, and what it holds if it is well formed."""

    outline: Outline | None
    """The outline, if the file is a memory, a conflict copy or a tombstone."""
    faults: list[Fault]
    record: dict[str, Any] | None = None
    """The parsed JSON, if the file is a record, such as an approval or a grade."""
    old_false_alarms: Sequence[str] = ()
    """The fingerprints of what only format 1's secret check objects to."""

    @property
    def is_well_formed(self) -> bool:
        """Whether the file can be parsed and merged. A secret in it does not prevent that."""
        return all(fault.rule == "secret" for fault in self.faults)


def check_file(
    path: str, data: bytes, *, is_link: bool = False, is_newer_format: bool = False
) -> CheckedFile:
    """Apply the rules to one file. In a newer format, a memory's unknown keys are ignored."""
    kind = kind_of(path)
    if kind and is_link:
        fix = "replace the link with the file that it points to"
        return _refusal(Fault(path, 1, "schema", "symbolic links are not allowed", fix))
    try:
        checked = _check_form(path, kind, data, is_newer_format)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "line", 1)
        fix = EDIT_THE_LINE if line > 1 else RUN_AUTOFIX
        checked = _refusal(Fault(path, line, "schema", str(error), fix))
    secrets, old_false_alarms = _check_secrets(path, data)
    return checked._replace(faults=checked.faults + secrets, old_false_alarms=old_false_alarms)


class CheckedMemory(NamedTuple):
    memory: Memory
    data: bytes
    """The file that it makes."""
    checked: CheckedFile


def check_memory(memory: Memory) -> CheckedMemory:
    data = render(memory)
    return CheckedMemory(memory, data, check_file(memory.path, data))


def secret_faults(path: str, data: bytes) -> list[Fault]:
    return _check_secrets(path, data)[0]


def _check_secrets(path: str, data: bytes) -> tuple[list[Fault], list[str]]:
    """Return the faults, and the fingerprints of what only format 1's check would refuse."""
    try:
        text = decode(data)
    except ValueError:
        text = data.decode(errors="replace")

    found_before = {secret.fingerprint for secret in format_1.find_secrets(text)}
    faults = []
    for secret in find_secrets(without_generated(text) if kind_of(path) else text):
        message = f"this looks like a credential ({secret.kind})"
        fix = f"remove it; or, for a false alarm: vault-tool check --allow {secret.fingerprint}"
        line = _line_at(text, secret.start)
        fault = Fault(path, line, "secret", message, fix, secret.fingerprint)
        faults.append(fault._replace(spares_stored_text=secret.fingerprint not in found_before))
    return faults, sorted(found_before - {fault.fingerprint for fault in faults})


def conflict_line(text: str) -> int | None:
    """Return the line at which git's conflict markers start, if the text has them."""
    if "<<<<<<<" not in text:  # this is many times as quick as the pattern
        return None
    start = _CONFLICT_START.search(text)
    if start and _CONFLICT_END.search(text, start.end()):
        return _line_at(text, start.start())
    return None


def _check_form(path: str, kind: str | None, data: bytes, is_newer_format: bool) -> CheckedFile:
    """Apply every rule but the one on secrets.

    Some faults are returned. Others, such as a file that does not parse or an invalid record, are
    raised as ValueError.
    """
    if kind is None or kind == "file conflict":
        return CheckedFile(None, [])
    if len(data) > MAX_FILE_BYTES:
        message = f"the file is over {MAX_FILE_BYTES // 1024} KiB"
        return _refusal(Fault(path, 1, "schema", message, "split it in parts"))
    if kind in _RECORD_KINDS:
        return CheckedFile(None, [], _read_record(path, kind, data))
    text = decode(data)
    marker_line = conflict_line(text)
    if marker_line:
        fix = "keep one side and delete the markers (or indent them, if they are an example)"
        return _refusal(Fault(path, marker_line, "schema", "git conflict markers", fix))
    if kind == "policy":
        read_policy(data)  # raises if the file is invalid
        return CheckedFile(None, [])
    if not encoding_of(data).startswith("utf-8"):
        raise ValueError("the file is not saved as UTF-8")
    if kind == "tombstone":
        record = _read_record(path, kind, data)
        outline = Outline(record["id"], record["supersedes"], record.get("source_digests", []))
        return CheckedFile(outline, [])
    return _check_memory_file(path, text, is_newer_format)


def _read_record(path: str, kind: str, data: bytes) -> dict[str, Any]:
    """Parse a JSON record. Raises ValueError if it is invalid or its file is misnamed."""
    record: dict[str, Any] = json.loads(data)
    schema.require_valid(kind, record)
    parse_time(record["time"])  # raises if the time is invalid
    if record["id"] != id_in_path(path):
        raise ValueError("the file's name does not start with its `id`")
    return record


def _check_memory_file(path: str, text: str, is_newer_format: bool) -> CheckedFile:
    fields, body = read_fields(text)
    if is_newer_format:
        fields = {key: value for key, value in fields.items() if key in FIELDS}
    faults = []
    for key, message in without_repeats(_field_problems(fields)):
        fix = EDIT_THE_LINE if key else RUN_AUTOFIX
        faults.append(Fault(path, _line_of_key(text, key), "schema", message, fix))
    if faults:
        return _refusal(*faults)
    memory = from_fields(fields, body)
    faults = list(_memory_faults(path, memory, text))
    if faults:
        return _refusal(*faults)
    return CheckedFile(outline_of(memory), [])


def _field_problems(fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the key and the message for each problem that shows in the raw fields."""
    yield from schema.problems("memory", fields)
    for key in TIME_FIELDS:
        if isinstance(fields.get(key), str):
            try:
                parse_time(fields[key])
            except ValueError as error:
                yield key, f"`{key}`: {error}"
    scope = fields.get("scope")
    if isinstance(scope, str) and _can_be_normalised(scope) and scope != normalise_scope(scope):
        yield "scope", f"the scope is written `{normalise_scope(scope)}`"
    if "reason" in fields and "valid_until" not in fields:
        yield "reason", "`reason` says why it stopped being true, so it needs `valid_until`"


def _can_be_normalised(scope: str) -> bool:
    """Whether a scope is neither empty nor a relative path. `normalise_scope` raises for those."""
    name = scope.strip("/\\ ")
    return bool(name) and not name.startswith(".")


def _memory_faults(path: str, memory: Memory, text: str) -> Iterator[Fault]:
    """Yield the faults of a memory whose fields are each valid."""
    derived_id = derive_id(memory.scope, memory.title, memory.supersedes, memory.source)
    if memory.id != derived_id:
        message = f"ids are derived, never typed; this one would be {derived_id}"
        yield Fault(path, _line_of_key(text, "id"), "id", message, RUN_AUTOFIX)
    elif kind_of(path) == "memory" and path != memory.path:
        yield Fault(path, 1, "id", f"{BELONGS_AT}{memory.path}", RUN_AUTOFIX)
    elif id_in_path(path) != memory.id:
        yield Fault(path, 1, "id", "the file's name does not start with its `id`", "rename it")
    if memory.valid_until and memory.valid_until < memory.valid_from:
        line = _line_of_key(text, "valid_until")
        yield Fault(path, line, "superseded", "`valid_until` is before `valid_from`", EDIT_THE_LINE)


def _refusal(*faults: Fault) -> CheckedFile:
    return CheckedFile(None, list(faults))


def _line_of_key(text: str, key: str) -> int:
    match = re.search(rf"^{re.escape(key)} *:", text, re.MULTILINE)
    if not match:
        return 1
    return _line_at(text, match.start())


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
