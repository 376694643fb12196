"""Says what became of a file or a folder that a note names, from the lives of a project's paths."""

from collections import Counter, defaultdict
from unicodedata import normalize

from vault_tool.memory.findings import Finding
from vault_tool.upkeep.staleness.history import Life, Lives


class Paths:
    """Every path that the default branch ever had. Here a folder's path ends with a slash."""

    def __init__(self, lives: Lives) -> None:
        self._lives = lives
        self._files_in: dict[str, list[str]] = defaultdict(list)
        for path in lives:
            slash = path.find("/")
            while slash >= 0:
                self._files_in[path[: slash + 1]].append(path)
                slash = path.find("/", slash + 1)
        self._by_last_part: dict[str, list[str]] = defaultdict(list)
        for path in (*lives, *self._files_in):
            self._by_last_part[_last_part(normalize("NFC", path))].append(path)

    def knows(self, name: str) -> bool:
        """Whether a name ever stood for a path."""
        return bool(self._ending_in(name))

    def finding(self, name: str, written: int, *, is_from_the_top: bool) -> Finding | None:
        """Return what became of the one path that a name stood for when it was ``written``.

        Unless it ``is_from_the_top`` of the checkout, a name may leave out the folders above it.
        Return None if it stood for no path or for several, or if it is still right.
        """
        candidates = self._ending_in(name)
        exact = [path for path in candidates if not _base(path, name)]
        if is_from_the_top:
            candidates = exact
        then = [path for path in candidates if self._existed(path, written)]
        exact_then = [path for path in then if path in exact]
        if exact_then and "/" in name:
            then = exact_then
        if len(then) != 1:
            return None
        (path,) = then
        if any(map(self._exists, exact if exact_then else candidates)):
            return None

        if path.endswith("/"):
            last, to = self._fate_of_folder(path, written)
        else:
            last, to = self._fate_of_file(path, written)
        if to and not name.endswith("/"):
            to = to.removesuffix("/")
        return Finding(name, to, last.commit, last.end, _base(path, name))

    def _ending_in(self, name: str) -> list[str]:
        name = normalize("NFC", name)
        endings = (f"/{name}", f"/{name}/")
        candidates = self._by_last_part.get(_last_part(name), [])
        return [path for path in candidates if normalize("NFC", f"/{path}").endswith(endings)]

    def _files_of(self, path: str) -> list[str]:
        return self._files_in[path] if path.endswith("/") else [path]

    def _existed(self, path: str, moment: int) -> bool:
        for file in self._files_of(path):
            if any(life.includes(moment) for life in self._lives[file]):
                return True
        return False

    def _exists(self, path: str) -> bool:
        return any(not self._lives[file][-1].commit for file in self._files_of(path))

    def _fate_of_file(self, path: str, written: int) -> tuple[Life, str | None]:
        """Follow a file to today. Return the last life that ended, and where the file is now."""
        number = [life.includes(written) for life in self._lives[path]].index(True)
        life = last = self._lives[path][number]
        while life.commit:
            if life.to:
                last, path, number = life, life.to, life.life_there
            elif number + 1 < len(self._lives[path]):  # it was deleted, and added again
                number += 1
            else:
                return life, None
            life = self._lives[path][number]
        return last, path

    def _fate_of_folder(self, folder: str, written: int) -> tuple[Life, str | None]:
        """Like `_fate_of_file`. A folder moved where most of its files went."""
        visited = {folder}
        while True:
            last, to = self._next_place_of(folder, written)
            if to and self._exists(to):
                return last, to
            if not to or to in visited:
                return last, None
            visited.add(to)
            folder, written = to, last.end

    def _next_place_of(self, folder: str, since: int) -> tuple[Life, str | None]:
        """For a folder that is gone, return the life that ended last, and the folder's new name."""
        departures = []
        for file in self._files_in[folder]:
            for life in self._lives[file]:
                if not (life.to or "").startswith(folder):
                    departures.append((life, _new_folder(folder, file, life.to)))
        last = max((life for life, _ in departures), key=lambda life: life.end)
        # It may have been emptied over time, or have lost many files before the rest moved.
        over_time = [to for life, to in departures if life.end >= since]
        at_the_end = [to for life, to in departures if life.commit == last.commit]
        for destinations in (over_time, at_the_end):
            for to, votes in Counter(filter(None, destinations)).most_common(1):
                if 2 * votes > len(destinations):
                    return last, to
        return last, None


def _new_folder(folder: str, file: str, to: str | None) -> str | None:
    """Return what a file's move makes of a folder above it, or None if it makes nothing of it."""
    if not to:
        return None
    depth = file.removeprefix(folder).count("/") + 1
    return "".join(f"{part}/" for part in to.split("/")[:-depth]) or None


def _last_part(path: str) -> str:
    return path.removesuffix("/").rpartition("/")[2]


def _base(path: str, name: str) -> str:
    """Return the folders of a path that a name for it leaves out."""
    parts_named = name.removesuffix("/").count("/") + 1
    return "".join(f"{part}/" for part in path.removesuffix("/").split("/")[:-parts_named])
