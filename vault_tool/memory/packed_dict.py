"""A large dict that is quick to load, to copy and to compare, if few of its keys are used."""

import marshal
import zlib
from collections.abc import Iterator, MutableMapping, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
_KEYS_IN_A_PART = 16


class PackedDict(MutableMapping[str, T]):
    """What was packed, with the changes since then on top. No value may be None.

    The packed items are dealt out to many small parts, by their key's hash. A part is unpacked when
    one of its keys is first asked for. Iteration goes in the order of the keys.
    """

    def __init__(self, parts: Sequence[bytes] = (), length: int = 0) -> None:
        """Make an empty one, or load the two values that `packed` gave."""
        self._parts = parts
        self._length = length
        self._unpacked: dict[int, dict[str, T]] = {}
        """The parts that have been unpacked, by their number. All copies share this."""
        self._changes: dict[str, T | None] = {}
        """None stands for a key that was deleted."""

    def packed(self) -> tuple[list[bytes], int]:
        parts: list[dict[str, T]] = [{} for _ in range(len(self) // _KEYS_IN_A_PART + 1)]
        for key, value in self._as_dict().items():
            parts[_hash(key) % len(parts)][key] = value
        return [marshal.dumps(part) for part in parts], len(self)  # `json` is several times slower

    def copy(self) -> "PackedDict[T]":
        copy: PackedDict[T] = PackedDict(self._parts, self._length)
        copy._unpacked = self._unpacked
        copy._changes = self._changes.copy()
        return copy

    def changed_keys(self) -> list[str]:
        """Return the keys that were set or deleted since it was packed."""
        return list(self._changes)

    def keys_differing_from(self, other: "PackedDict[T]") -> list[str]:
        """Return the keys whose values differ, or that only one of the two has."""
        if self._parts == other._parts:
            keys = {*self._changes, *other._changes}
        else:
            keys = {*self._as_dict(), *other._as_dict()}
        return sorted(key for key in keys if self.get(key) != other.get(key))

    def get(self, key: str, default: Any = None) -> Any:
        if key in self._changes or not self._parts:
            value = self._changes.get(key)
        else:
            value = self._part(_hash(key) % len(self._parts)).get(key)
        if value is None:
            return default
        return value

    def __getitem__(self, key: str) -> T:
        value: T | None = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self.get(key) is not None

    def __setitem__(self, key: str, value: T) -> None:
        if key not in self:
            self._length += 1
        self._changes[key] = value

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._length -= 1
        self._changes[key] = None

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._as_dict()))

    def __len__(self) -> int:
        return self._length

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PackedDict):
            return NotImplemented
        return len(self) == len(other) and not self.keys_differing_from(other)

    def _part(self, number: int) -> dict[str, T]:
        if number not in self._unpacked:
            self._unpacked[number] = marshal.loads(self._parts[number])
        return self._unpacked[number]

    def _as_dict(self) -> dict[str, T]:
        items: dict[str, T | None] = {}
        for number in range(len(self._parts)):
            items.update(self._part(number))
        items.update(self._changes)
        return {key: value for key, value in items.items() if value is not None}


def _hash(key: str) -> int:
    """Python's own hash of a text differs in each process."""
    return zlib.crc32(key.encode(errors="surrogatepass"))
