"""What is known of one recent commit, so that a command reads only what has changed since."""

import marshal
import zlib
from typing import Any, NamedTuple

from vault_tool.memory.packed_dict import PackedDict
from vault_tool.memory.plain_files import NO_PLAIN_FILES, PlainFiles

Blob = tuple[str, str]
"""A file's git mode and its object id."""


class Baseline(NamedTuple):
    commit: str
    files: PackedDict[Blob]
    plain: PlainFiles
    notable: list[str]
    """The paths of all the other files."""

    def to_bytes(self) -> bytes:
        dicts = [each.packed() for each in (self.files, *self.plain)]
        data = marshal.dumps((self.commit, self.notable, dicts))
        return _checksum(data) + data


NO_BASELINE = Baseline("", PackedDict(), NO_PLAIN_FILES, [])


def baseline_from(saved: bytes) -> Baseline:
    """Read what ``to_bytes`` gave. If it is damaged, or is a later Python's, there is none."""
    checksum, data = saved[:4], memoryview(saved)[4:]
    if checksum != _checksum(data):
        return NO_BASELINE
    try:
        commit, notable, dicts = marshal.loads(data)
    except (EOFError, ValueError, TypeError):
        return NO_BASELINE
    files, memories, records, titles = (PackedDict[Any](*packed) for packed in dicts)
    return Baseline(commit, files, PlainFiles(memories, records, titles), notable)


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
