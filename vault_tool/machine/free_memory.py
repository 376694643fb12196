"""Gives memory that is no longer used back to the system."""

import gc
import sys
from contextlib import suppress


def give_back_free_memory() -> None:
    """Linux's C library keeps all that was freed among blocks still in use, unless it is asked."""
    gc.collect()
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # not every Python or C library has it
            import ctypes

            ctypes.CDLL(None).malloc_trim(0)
