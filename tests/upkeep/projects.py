"""A project whose commits and notes are made on chosen days of May 2024."""

import shutil
from datetime import UTC, datetime

from vault_tool import Vault


def may(day):
    return datetime(2024, 5, day, 12, tzinfo=UTC)


def lines_of(name):
    """Content that is like no other file's."""
    return "".join(f"{name} {number} {name[::-1]}\n" for number in range(20))


class Project:
    def __init__(self, machine, name="shop", url=None, branch="main"):
        self.machine = machine
        self.folder = machine.checkout(name, url)
        self.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        self.notes = 0

    def git(self, *arguments, day=1, authored=None):
        dates = {
            "GIT_COMMITTER_DATE": may(day).isoformat(),
            "GIT_AUTHOR_DATE": may(authored or day).isoformat(),
        }
        return self.machine.git(*arguments, cwd=self.folder, **dates).stdout.strip()

    def commit(self, day, *, add=(), write=None, move=None, remove=(), authored=None):
        """Make one commit, and return its id."""
        for old, new in (move or {}).items():
            (self.folder / new).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / old).rename(self.folder / new)
        for path in remove:
            if (self.folder / path).is_dir():
                shutil.rmtree(self.folder / path)
            else:
                (self.folder / path).unlink()
        for path, text in ({path: lines_of(path) for path in add} | (write or {})).items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text, encoding="utf-8")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Work", day=day, authored=authored)
        return self.git("rev-parse", "HEAD")

    def on(self, day):
        """The vaults, as they are used in this checkout on a day."""
        return Vault(cwd=self.folder, clock=lambda: may(day))

    def note(self, day, body, title=None, **options):
        self.notes += 1
        return self.on(day).remember(title or f"Note {self.notes}", body, **options).memory

    def fates(self, folder=None):
        """Where each name that has a finding went."""
        notes = Vault(cwd=folder or self.folder).stale().notes
        return {finding.name: finding.to for note in notes for finding in note.findings}
