"""Spares the hook three slow imports that Whoosh makes and does not need in order to read.

They are a quarter of the hook's time. `tests/recall/test_whoosh.py` fails if Whoosh's imports
change.
"""

import sys
import warnings
from types import ModuleType

UNUSED_IMPORTS = {"urllib.request": ["urlretrieve"], "html": ["escape"], "queue": []}
"""Each module that `whoosh.compat` imports, with the names that it takes from it."""


def import_whoosh_quickly() -> None:
    """Import `whoosh.compat` with empty stand-ins for `UNUSED_IMPORTS`, then remove the stand-ins.

    This breaks Whoosh's highlighting for the process, so only the hook does it.
    """
    replaced = [name for name in UNUSED_IMPORTS if name not in sys.modules]
    for name in replaced:
        stand_in = ModuleType(name)
        for attribute in UNUSED_IMPORTS[name]:
            setattr(stand_in, attribute, None)
        sys.modules[name] = stand_in
    try:
        with warnings.catch_warnings(action="ignore"):
            import whoosh.compat  # noqa: F401
    finally:
        for name in replaced:
            del sys.modules[name]
