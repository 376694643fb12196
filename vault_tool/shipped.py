"""The ``schemas``, ``hooks`` and ``examples`` folders, in a wheel or in a checkout."""

from pathlib import Path


def shipped(name: str) -> Path:
    package = Path(__file__).parent
    in_wheel = package / "_shipped"
    return (in_wheel if in_wheel.is_dir() else package.parent) / name
