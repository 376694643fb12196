"""What is known of one recent commit, so that a command reads only what has changed since."""

import marshal
import zlib
from typing import NamedTuple

from vault_tool.memory.plain_files import NO_PLAIN_FILES, PlainFiles

Blob = tuple[str, str]
"""A file's git mode and its object id."""


class Baseline(NamedTuple):
    commit: str
    files: dict[str, Blob]
    plain: PlainFiles
    notable: list[str]
    """The paths of all the other files."""

    def to_bytes(self) -> bytes:
        """Every command loads this, and `marshal` does so several times as fast as `json`."""
        data = marshal.dumps((self.commit, self.files, tuple(self.plain), self.notable))
        return _checksum(data) + data


NO_BASELINE = Baseline("", {}, NO_PLAIN_FILES, [])


def baseline_from(saved: bytes) -> Baseline:
    """Read what ``to_bytes`` gave. If it is damaged, or is a later Python's, there is none."""
    checksum, data = saved[:4], memoryview(saved)[4:]
    if checksum != _checksum(data):
        return NO_BASELINE
    try:
        commit, files, plain, notable = marshal.loads(data)
    except (EOFError, ValueError, TypeError):
        return NO_BASELINE
    return Baseline(commit, files, PlainFiles(*plain), notable)


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
