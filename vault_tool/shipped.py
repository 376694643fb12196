"""The ``schemas``, ``hooks`` and ``examples`` folders, in a wheel or in a checkout."""

from pathlib import Path


def shipped(name: str) -> Path:
    """Return the path of a shipped file, such as `schemas/memory.schema.json`."""
    package = Path(__file__).parent
    in_a_wheel = package / "_shipped"
    if in_a_wheel.is_dir():
        return in_a_wheel / name
    return package.parent / name
