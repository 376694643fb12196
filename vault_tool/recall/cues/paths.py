"""Works out whether a glob governs a file."""

import os
import re
from fnmatch import fnmatchcase

ANY = "*"
"""The key of a glob with no fixed name or extension. Every file has this key."""
_WILDCARD = re.compile(r"[*?\[]")
_MOST_ALTERNATIVES = 32


def names_of(path: str, cwd: str, checkout: str) -> list[str]:
    """Return the names of a file, starting with its absolute path.

    Its path from `~` follows if it is in the home folder, and then its path from the checkout if it
    is in the checkout.
    """
    file = os.path.normpath(os.path.join(cwd, os.path.expanduser(path.replace("\\", "/"))))
    names = [file]
    for prefix, folder in (("~/", os.path.expanduser("~")), ("", checkout)):
        start = os.path.join(os.path.normpath(folder), "")
        if os.path.normcase(os.path.join(file, "")).startswith(os.path.normcase(start)):
            names.append(prefix + (file[len(start) :] or "."))
    return [name.replace(os.sep, "/") for name in names]


def governs(glob: str, names: list[str]) -> bool:
    """Whether a glob matches the file that has these names, which come from `names_of`.

    `*` stays within a folder and `**` crosses folders. A glob with no slash matches at any depth.
    """
    return any(_alternative_governs(alternative, names) for alternative in alternatives(glob))


def _alternative_governs(glob: str, names: list[str]) -> bool:
    # The last name is the most local, so the folders above the checkout match nothing.
    local_name = names[-1]
    candidates = [local_name]
    pattern = glob
    if not _WILDCARD.search(glob):
        pattern += "/**"  # it may be a folder
    if glob.startswith(("/", "~")):
        candidates = [*names, f"/{local_name}"]
    elif "/" not in glob:
        pattern = f"**/{pattern}"
        if local_name.startswith(("/", "~")):
            # Outside the checkout, only the file's own name counts.
            candidates = [local_name.rpartition("/")[2]]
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
    """Return the keys that the index lists a glob under: a name or extension its files all have."""
    keys = set()
    for alternative in alternatives(glob):
        parts = alternative.split("/")
        plain = [part for part in parts if part and not _WILDCARD.search(part)]
        extension = _extension(parts[-1])
        if plain:
            keys.add(plain[-1])
        elif extension and not _WILDCARD.search(extension):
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
            positions = {
                position + 1 for position in unfinished if _part_matches(glob, path_parts[position])
            }
        if not positions:
            return False
    return len(path_parts) in positions


def _part_matches(glob: str, part: str) -> bool:
    return glob == part or fnmatchcase(part, glob)  # `[id].tsx` is a name as well as a glob
