"""Spares the hook the slow imports that `pathlib`, `hashlib` and Whoosh make, and it does not need.

`tests/recall/test_whoosh.py` fails if Whoosh's imports change.
"""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

# Each module that is imported, with the functions that are taken from it at once.
UNUSED_BY_PATHLIB = {"urllib.parse": ["quote_from_bytes"], "ntpath": []}
UNUSED_BY_WHOOSH = {
    "urllib.request": ["urlretrieve"],
    "html": ["escape"],
    "queue": [],
    "tempfile": [],
    "random": [],
    "decimal": ["Decimal"],
    "copy": ["copy"],
    "whoosh.analysis": ["unstopped", "entoken"],
    "whoosh.automata": ["lev"],
    "whoosh.filedb.compound": ["CompoundStorage"],
    "whoosh.idsets": ["BitSet", "OnDiskBitSet"],
    "whoosh.legacy": ["toc_loaders"],
    "whoosh.matching.binary": [],
    "whoosh.matching.combo": [],
    "whoosh.matching.wrappers": ["MultiMatcher"],
    "whoosh.support.levenshtein": ["distance"],
    "whoosh.util.filelock": ["FileLock"],
    "whoosh.util.text": ["utf8encode", "utf8decode"],
    "whoosh.util.times": ["datetime_to_long", "long_to_datetime"],
}


class _StandIn(ModuleType):
    """Imports the real module if it is used after all, as it is when the hook writes the index."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__") or sys.modules.get(self.__name__) is self:
            raise AttributeError(name)
        return getattr(import_module(self.__name__), name)


@contextmanager
def standing_in(unused: Mapping[str, Sequence[str]]) -> Iterator[None]:
    """Have the imports in the block get stand-ins for these modules.

    A class that is taken from one becomes a function, which breaks Whoosh's numeric fields and its
    queries for the process. We use neither, but a program that calls us might, so only the hook
    does this.
    """
    replaced = [name for name in unused if name not in sys.modules]
    for name in replaced:
        stand_in = _StandIn(name)
        for function in unused[name]:
            setattr(stand_in, function, partial(_call_the_real, name, function))
        sys.modules[name] = stand_in
    try:
        yield
    finally:
        for name in replaced:
            del sys.modules[name]


def import_pathlib_quickly() -> None:
    with standing_in(UNUSED_BY_PATHLIB):
        import_module("pathlib")


def import_hashlib_quickly() -> None:
    """Import it without OpenSSL. It then uses Python's own hashes, which some builds leave out."""
    if "_hashlib" in sys.modules or not find_spec("_sha1"):
        return
    sys.modules["_hashlib"] = None  # type: ignore[assignment]  # this makes its import fail
    try:
        import_module("hashlib")
    finally:
        del sys.modules["_hashlib"]


def import_whoosh_quickly() -> None:
    with standing_in(UNUSED_BY_WHOOSH), warnings.catch_warnings(action="ignore"):
        import_module("whoosh.codec.whoosh3")


def _call_the_real(module: str, function: str, *arguments: object, **options: object) -> object:
    return getattr(import_module(module), function)(*arguments, **options)
