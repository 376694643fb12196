"""Whether a glob governs a file."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

ANY = "*"
_WILD = re.compile(r"[*?\[]")
_MOST_ALTERNATIVES = 32


def names_of(path: str, cwd: Path, checkout: Path) -> list[str]:
    """How a glob may name a file: in full, from the home folder, and last from the checkout."""
    file = Path(os.path.normpath(cwd / os.path.expanduser(path.replace("\\", "/"))))
    names = [file.as_posix()]
    if file.is_relative_to(Path.home()):
        names.append(f"~/{file.relative_to(Path.home()).as_posix()}")
    if file.is_relative_to(checkout):
        names.append(file.relative_to(checkout).as_posix())
    return names


def governs(glob: str, names: list[str]) -> bool:
    """`*` stays within a folder and `**` crosses them. With no slash, it matches at any depth."""
    for alternative in alternatives(glob):
        is_a_name = "/" not in alternative
        if not _WILD.search(alternative):
            alternative += "/**"  # it may be a folder
        nearest = names[-1]  # so that the folders above the checkout match nothing
        if alternative.startswith(("/", "~")):
            fitting = [*names, f"/{nearest}"]
        elif is_a_name:
            is_outside = nearest.startswith(("/", "~"))
            fitting = [nearest.rpartition("/")[2] if is_outside else nearest]
            alternative = f"**/{alternative}"
        else:
            fitting = [nearest]
        if any(_matches(alternative.split("/"), name.split("/")) for name in fitting):
            return True
    return False


def alternatives(glob: str) -> list[str]:
    """Without braces: `*.{js,ts}` is two globs. A folder stands for all that is in it."""
    glob = re.sub(r"\*\*(?=[^/*])", "**/*", glob.removeprefix("./"))
    if glob.endswith("/"):
        glob += "**"
    braces = re.search(r"\{([^{}]*)\}", glob)
    if not braces:
        return [glob]
    found: list[str] = []
    for choice in braces[1].split(","):
        found += alternatives(glob[: braces.start()] + choice.strip() + glob[braces.end() :])
        if len(found) >= _MOST_ALTERNATIVES:
            break
    return found


def keys_of_glob(glob: str) -> set[str]:
    """What a glob is filed under: a name or an extension that all its files have."""
    keys = set()
    for alternative in alternatives(glob):
        parts = alternative.split("/")
        plain = [part for part in parts if part and not _WILD.search(part)]
        extension = _extension(parts[-1])
        if plain:
            keys.add(plain[-1])
        elif extension and not _WILD.search(extension):
            keys.add(extension)
        else:
            keys.add(ANY)
    return keys


def keys_of_file(names: list[str]) -> set[str]:
    """A glob that governs this file is filed under one of these."""
    parts = {part for name in names for part in name.split("/") if part}
    return {*parts, _extension(names[0].rpartition("/")[2]) or ANY, ANY}


def _extension(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return f".{extension}" if dot else ""


def _matches(globs: list[str], parts: list[str]) -> bool:
    # How many parts of the path the globs so far can have taken.
    taken = {0}
    for glob in globs:
        if glob == "**":
            taken = set(range(min(taken), len(parts) + 1))
        else:
            taken = {n + 1 for n in taken if n < len(parts) and _part_matches(glob, parts[n])}
        if not taken:
            return False
    return len(parts) in taken


def _part_matches(glob: str, part: str) -> bool:
    return glob == part or fnmatchcase(part, glob)  # `[id].tsx` is a name as well as a glob
