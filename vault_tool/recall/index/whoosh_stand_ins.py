"""Spares the hook the slow imports that Whoosh makes and does not need in order to read.

They are a quarter of the hook's time. `tests/recall/test_whoosh.py` fails if Whoosh's imports
change.
"""

import sys
import warnings
from importlib import import_module
from types import ModuleType

UNUSED_IMPORTS = {
    "urllib.request": ["urlretrieve"],
    "html": ["escape"],
    "queue": [],
    "tempfile": [],
    "calendar": [],
    "random": [],
    "decimal": ["Decimal"],
    "whoosh.lang.porter": ["stem"],
    "whoosh.lang.dmetaphone": ["double_metaphone"],
}
"""Each module that Whoosh imports, with the names that it takes from it at once."""


class _StandIn(ModuleType):
    """Imports the real module if it is used after all, as it is when the hook writes the index."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__") or sys.modules.get(self.__name__) is self:
            raise AttributeError(name)
        return getattr(import_module(self.__name__), name)


def import_whoosh_quickly() -> None:
    """Import Whoosh with stand-ins for `UNUSED_IMPORTS`, then remove the stand-ins.

    This breaks Whoosh's highlighting, stemming and numeric fields for the process. We use none of
    them, but a program that calls us might, so only the hook does it.
    """
    replaced = [name for name in UNUSED_IMPORTS if name not in sys.modules]
    for name in replaced:
        stand_in = _StandIn(name)
        for attribute in UNUSED_IMPORTS[name]:
            setattr(stand_in, attribute, None)
        sys.modules[name] = stand_in
    try:
        with warnings.catch_warnings(action="ignore"):
            import whoosh.codec.whoosh3
            import whoosh.filedb.filestore
            import whoosh.index  # noqa: F401
    finally:
        for name in replaced:
            del sys.modules[name]
