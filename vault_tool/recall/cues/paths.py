"""Works out whether a glob governs a file."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

ANY = "*"
_WILD = re.compile(r"[*?\[]")
_MOST_ALTERNATIVES = 32


def names_of(path: str, cwd: Path, checkout: Path) -> list[str]:
    """Return a file's names: in full, from the home folder, and last from the checkout."""
    file = Path(os.path.normpath(cwd / os.path.expanduser(path.replace("\\", "/"))))
    names = [file.as_posix()]
    if file.is_relative_to(Path.home()):
        names.append(f"~/{file.relative_to(Path.home()).as_posix()}")
    if file.is_relative_to(checkout):
        names.append(file.relative_to(checkout).as_posix())
    return names


def governs(glob: str, names: list[str]) -> bool:
    """`*` stays within a folder and `**` crosses them. With no slash, it matches at any depth."""
    return any(_governs(alternative, names) for alternative in alternatives(glob))


def _governs(glob: str, names: list[str]) -> bool:
    nearest = names[-1]  # so that the folders above the checkout match nothing
    candidates = [nearest]
    pattern = glob
    if not _WILD.search(glob):
        pattern += "/**"  # it may be a folder
    if glob.startswith(("/", "~")):
        candidates = [*names, f"/{nearest}"]
    elif "/" not in glob:
        pattern = f"**/{pattern}"
        if nearest.startswith(("/", "~")):  # outside the checkout, only the file's own name counts
            candidates = [nearest.rpartition("/")[2]]
    return any(_matches(pattern.split("/"), name.split("/")) for name in candidates)


def alternatives(glob: str) -> list[str]:
    """Expand braces, so that `*.{js,ts}` is two globs. A folder stands for all that is in it."""
    glob = re.sub(r"\*\*(?=[^/*])", "**/*", glob.removeprefix("./"))  # `**.py` is `**/*.py`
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
    """Return what a glob is listed under: a name or an extension that all its files have."""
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
    """Return the keys of every glob that could govern this file."""
    keys = {ANY, _extension(names[0].rpartition("/")[2])}
    for name in names:
        keys.update(name.split("/"))
    keys.discard("")
    return keys


def _extension(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return f".{extension}" if dot else ""


def _matches(glob_parts: list[str], path_parts: list[str]) -> bool:
    positions = {0}  # every place in the path that the glob's parts so far can have reached
    for glob in glob_parts:
        if glob == "**":
            positions = set(range(min(positions), len(path_parts) + 1))
        else:
            unfinished = positions - {len(path_parts)}
            positions = {at + 1 for at in unfinished if _part_matches(glob, path_parts[at])}
        if not positions:
            return False
    return len(path_parts) in positions


def _part_matches(glob: str, part: str) -> bool:
    return glob == part or fnmatchcase(part, glob)  # `[id].tsx` is a name as well as a glob
