"""Reading snapshots out of any git repository, a bare one included."""

from contextlib import suppress
from pathlib import Path

from vault_tool.store.check_cache import CheckCache
from vault_tool.store.git import Git
from vault_tool.store.snapshot import Snapshot


class Repository:
    def __init__(self, git: Git, git_dir: Path) -> None:
        self.git = git
        self.git_dir = git_dir
        self.state = git_dir / "vault-tool"
        with suppress(OSError):  # a read-only vault can still be read
            self.state.mkdir(exist_ok=True)
        self.empty = Snapshot(git, CheckCache(self.state))
        self._recent: dict[str, Snapshot] = {}

    @staticmethod
    def of_running_hook() -> "Repository":
        git = Git(Path.cwd(), in_hook=True)
        return Repository(git, Path(git.run("rev-parse", "--absolute-git-dir")))

    def head(self) -> str | None:
        return self.git.commit_id("HEAD")

    def at(self, commit: str | None) -> Snapshot:
        """``commit`` is an object id; None is the empty vault before the first commit."""
        if not commit:
            return self.empty
        if commit not in self._recent:
            self._recent = {**dict(list(self._recent.items())[-3:]), commit: self._tree(commit)}
        return self._recent[commit]

    def staged(self) -> Snapshot:
        """A file that is in conflict counts as our side of it."""
        lines = self.git.paths("ls-files", "-z", "--stage")
        files = {line[50:]: (line[:6], line[7:47]) for line in lines if line[48] in "02"}
        return Snapshot(self.git, self.empty.cache, files)

    def _tree(self, commit: str) -> Snapshot:
        lines = (line.partition("\t") for line in self.git.paths("ls-tree", "-rz", commit))
        files = {path: (entry[:6], entry[-40:]) for entry, _, path in lines}
        return Snapshot(self.git, self.empty.cache, files)
