"""Names every lock, and every file that the tool keeps on this machine alone.

Most of them are in the vault's `.git/vault-tool/` folder, which never syncs. `StateFile` lists
those, with the lock that a writer must hold, and with what it costs to delete one. The few that
live elsewhere have a function each, at the end.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from pathlib import Path
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.machine.config import cache_dir, config_dir
from vault_tool.machine.files import age, read_json, write_json
from vault_tool.machine.user_folders import shortcuts_folder
from vault_tool.memory.ids import short_hash

# How many seconds to wait for a lock.
LONG_WAIT = 300.0
NO_WAIT = 0.0
WAIT_FOREVER = -1.0


class Lock(Enum):
    """The locks between processes. The operating system frees them when their holder dies.

    A process that waits for several takes them in the order in which they are listed here.
    """

    JOB = "job"
    """One background job at a time imports and syncs."""
    SYNC = "sync"
    IMPORT = "import"
    CAPTURE = "capture"
    CUES = "cues"
    """Held to write cues, so that the summariser is asked about each note only once."""
    DIGEST = "digest"
    STALENESS = "staleness"
    EMBED = "embed"
    """One process at a time runs the model over the vault. Writers never wait for it."""
    VAULT = "vault"
    """Held to move the branch or to change a tracked file."""
    INDEX = "index"
    """Held to write the index. Its readers take no lock."""


class IfDeleted(Enum):
    """What happens if a file of local state is deleted."""

    REBUILT = "It is built again from the vault."
    FORGOTTEN = "The tool forgets what it says, and goes on working. No memory is lost."
    LOSES_WORK = "Never delete it: it may hold the only copy of a change."


class StateFile(Enum):
    """A file or folder in `.git/vault-tool/`. A `*` in its name stands for a part that varies.

    A file that has no lock is only appended to, is replaced in one step, or is a database that
    SQLite locks by itself.
    """

    def __init__(self, pattern: str, lock: Lock | None, if_deleted: IfDeleted) -> None:
        self.pattern = pattern
        self.lock = lock
        self.if_deleted = if_deleted

    LOCK = "*.lock", None, IfDeleted.FORGOTTEN
    """One for each `Lock`. Delete one only while no process of the tool runs."""

    JOURNAL = "journal.json", Lock.VAULT, IfDeleted.LOSES_WORK
    """A write that has begun. The next command finishes it."""
    STAGING = "staging", Lock.VAULT, IfDeleted.LOSES_WORK
    """The new files of the write in the journal."""
    UNMERGED_EDITS = "held.json", Lock.VAULT, IfDeleted.LOSES_WORK
    """Hand edits to files that a sync has since changed, and the version where each began."""
    RESCUED = "rescued", Lock.VAULT, IfDeleted.LOSES_WORK
    """Edits that had no place after a half-done `git pull` was undone, or after a purge."""
    MOVED_EDITS = "moved-edits", Lock.VAULT, IfDeleted.LOSES_WORK
    """Changes to memories that another machine was moving, until their new vault has them."""
    EDITOR_DRAFTS = "edits", None, IfDeleted.LOSES_WORK
    """The text that is open in an editor, or that a rule refused."""

    PURGING = "purging", Lock.SYNC, IfDeleted.REBUILT
    """The copy of the repository whose history a purge is rewriting."""
    OWN_RECORDS = "own-records.json", Lock.VAULT, IfDeleted.LOSES_WORK
    """In a team vault: this reader's approvals, cues and other records. Teammates get none."""

    HIDDEN = "hidden.json", Lock.VAULT, IfDeleted.FORGOTTEN
    """What was made stricter or forgotten, so that an old version of a file cannot undo that."""
    IS_TEAM_VAULT = "team", None, IfDeleted.REBUILT
    """Exists in a team vault. It is kept here, where no teammate can remove it."""
    AUTHORS = "authors.json", None, IfDeleted.REBUILT
    """In a team vault: who last changed each memory, from git's history."""
    CLEARED = "cleared.json", Lock.INDEX, IfDeleted.REBUILT
    """Which forgotten memories have been cleared out of the other files here."""
    CHECK_CACHE = "verdicts-*.sqlite", None, IfDeleted.REBUILT
    """What the rules found in each version of each file, and the baseline."""
    INDEX = "index-*", Lock.INDEX, IfDeleted.REBUILT
    INDEX_IS_DAMAGED = "index.damaged", None, IfDeleted.REBUILT
    """Whoever finds the index broken leaves this, and the next writer starts afresh."""
    NEIGHBOURS = "neighbours.sqlite", Lock.EMBED, IfDeleted.REBUILT
    """For each word, the words of the vault that are nearest in meaning."""
    NOTE_VECTORS = "vectors-*.sqlite", None, IfDeleted.REBUILT
    """The embeddings for search, in one file for each model."""
    STATEMENT_VECTORS = "statements-*.sqlite", None, IfDeleted.REBUILT
    """The embeddings for `dedupe`."""
    LAPSED = "lapsed.json", Lock.INDEX, IfDeleted.REBUILT
    """The approvals that have lapsed, for the hook to tell the owner."""
    FINDINGS = "findings.json", Lock.STALENESS, IfDeleted.REBUILT
    """What has moved or gone of the things that each memory names, for recall to add."""
    CHECKED_NOTES = "checked-*.json", Lock.STALENESS, IfDeleted.REBUILT
    """For each project: what its notes name, and the commit that they were last checked at."""
    PROJECT_HISTORY = "history-*.json", Lock.STALENESS, IfDeleted.REBUILT
    """For each project: when each of its paths came and went."""

    MACHINE_NAME = "machine-*", None, IfDeleted.FORGOTTEN
    """Touched when this clone commits under that name, so that `undo` knows it after a change."""
    LAPSES_TOLD = "lapsed-told.json", None, IfDeleted.FORGOTTEN
    """The lapses that the owner has been told of."""
    UNTOLD = "untold.json", None, IfDeleted.FORGOTTEN
    """What syncs have repaired or put back while nobody was looking."""
    RECENT_WRITES = "written.json", Lock.VAULT, IfDeleted.FORGOTTEN
    """When memories were written here, so that a turn's new rules can be offered for approval."""
    ORIGINS = "origins.json", Lock.VAULT, IfDeleted.FORGOTTEN
    """Where memories with another scope were written, in case that project proves excluded."""
    LAST_IMPORTED = "imports.sqlite", Lock.IMPORT, IfDeleted.FORGOTTEN
    """Each source as it was last imported. Without it, the next change to one is a conflict."""
    COLLECTIONS = "collections.json", None, IfDeleted.FORGOTTEN
    """The name under which each folder of markdown was imported."""
    CONNECTED = "follow-*", None, IfDeleted.FORGOTTEN
    """Exists once that client is connected. Before that, the job does not import its notes."""
    SHORT_LIVED = "short-lived", None, IfDeleted.FORGOTTEN
    """Exists on a machine that may be gone soon, where the hook pushes at each turn's end."""
    CONVERSATIONS = "conversations", None, IfDeleted.FORGOTTEN
    """What the hook has given to each conversation."""
    EVIDENCE = "evidence", None, IfDeleted.FORGOTTEN
    """What was said in conversations, while capture is on."""
    EVIDENCE_KEY = "evidence.key", None, IfDeleted.FORGOTTEN
    """Signs the receipts that open evidence."""
    CUES_CONSENT = "cues-consent.json", None, IfDeleted.FORGOTTEN
    """Whether the job may write cues with the summariser, which uses the user's model."""
    CUES_UNANSWERED = "cues-unanswered.json", Lock.CUES, IfDeleted.FORGOTTEN
    """How often the summariser has skipped each text."""
    DIGESTED = "digested.json", Lock.DIGEST, IfDeleted.FORGOTTEN
    """The memories that a digest has shown."""
    LEFT_BY_SETUP = "setup-*", None, IfDeleted.FORGOTTEN
    """Asks the job to fetch the model, or to count the look-alikes. It does neither unasked."""
    LOOKALIKES = "lookalikes.json", None, IfDeleted.FORGOTTEN
    """How many pairs the job has counted. `status` tells of them until `dedupe` is run."""
    JOB_DUE = "job-due", None, IfDeleted.FORGOTTEN
    """Exists from a request until the job starts work, so a burst of requests starts one job."""
    JOB_STARTED = "job-started", Lock.JOB, IfDeleted.FORGOTTEN
    """Touched when the job starts a round of work."""
    STEP_OUTCOME = "last-*.json", None, IfDeleted.FORGOTTEN
    """How each step of the job last ended."""
    LONG_ANSWERS = "answers", None, IfDeleted.FORGOTTEN
    """The lines that did not fit into the latest concise answers."""
    HOOK_LOG = "hook.log", None, IfDeleted.FORGOTTEN
    """One line for each run of the hook."""
    OLDER_HOOK_LOG = "hook.log.1", None, IfDeleted.FORGOTTEN
    ERROR_LOG = "errors.log", None, IfDeleted.FORGOTTEN
    """The tracebacks of the hook and of the job."""
    OLDER_ERROR_LOG = "errors.log.1", None, IfDeleted.FORGOTTEN


class LocalState:
    """The folder of one vault's local state."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of_vault(cls, root: Path) -> "LocalState":
        return cls.of_git_dir(root / ".git")

    @classmethod
    def of_git_dir(cls, git_dir: Path) -> "LocalState":
        """The state of a read-only vault is kept in the user's cache, if that can be written."""
        if _is_read_only(git_dir):
            with suppress(OSError):
                folder = cache_dir() / "read-only" / short_hash(bytes(git_dir.resolve()))
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                return cls(folder)
        return cls(git_dir / "vault-tool")

    def path(self, file: StateFile, part: str = "") -> Path:
        """Return where a file is. ``part`` takes the place of the `*` in its name."""
        return self.folder / file.pattern.replace("*", part)

    def all_paths(self, file: StateFile) -> list[Path]:
        return list(self.folder.glob(file.pattern))

    def has(self, file: StateFile, part: str = "") -> bool:
        return self.path(file, part).exists()

    def read(self, file: StateFile, part: str = "") -> dict[str, Any]:
        """Read a JSON object. A missing or damaged file gives an empty dict."""
        return read_json(self.path(file, part))

    def write(self, file: StateFile, table: dict[str, Any], part: str = "") -> None:
        write_json(self.path(file, part), table)

    def touch(self, file: StateFile, part: str = "") -> None:
        self.folder.mkdir(exist_ok=True)
        self.path(file, part).touch()

    def remove(self, file: StateFile, part: str = "") -> None:
        self.path(file, part).unlink(missing_ok=True)

    def append(self, log: StateFile, text: str, *, older: StateFile, largest: int) -> None:
        """Append to a log. Once the log is over ``largest`` bytes, rename it to ``older``."""
        self.folder.mkdir(exist_ok=True)
        with open(self.path(log), "ab") as file:
            file.write(text.encode(errors="backslashreplace"))
            is_full = file.tell() > largest
        if is_full:
            self.path(log).replace(self.path(older))

    def is_locked(self, lock: Lock) -> bool:
        try:
            with self.locked(lock, NO_WAIT):
                return False
        except VaultError:
            return True
        except OSError:  # the vault is read-only
            return False

    @contextmanager
    def locked(self, lock: Lock, wait: float = LONG_WAIT) -> Iterator[None]:
        """Hold a lock. Raises the VaultError `busy` after ``wait`` seconds."""
        from vault_tool.machine.file_lock import file_lock  # the hook takes no lock

        self.folder.mkdir(exist_ok=True)
        with ExitStack() as held:
            try:
                held.enter_context(file_lock(self.path(StateFile.LOCK, lock.value), wait))
            except TimeoutError:
                message = f"another vault-tool process still holds the {lock.value} lock"
                fix = "wait for it to end, then run this again"
                raise VaultError("busy", message, fix) from None
            yield


def is_read_only_vault(root: Path) -> bool:
    return _is_read_only(root / ".git")


def _is_read_only(git_dir: Path) -> bool:
    return not os.access(git_dir, os.W_OK) and os.path.isdir(git_dir)


def keys_file() -> Path:
    """The keys that sign approvals. Never delete it: every approval would stop counting here."""
    return config_dir() / "keys"


def keys_lock_file() -> Path:
    """Held while the first key is made."""
    return config_dir() / "keys.lock"


def revocations_file(git_dir: Path) -> Path:
    """The withdrawn approvals seen in one vault. Without it, a rollback goes unnoticed."""
    return config_dir() / "revoked" / f"{short_hash(bytes(git_dir.resolve()))}.json"


def shared_revocations_file() -> Path:
    """Where earlier releases kept the withdrawn approvals of all vaults. It is only read."""
    return config_dir() / "revoked.json"


def checkouts_file() -> Path:
    """The checkouts that this machine has seen. Without it, a renamed one is a new project."""
    return config_dir() / "checkouts.json"


def checkouts_lock_file() -> Path:
    return config_dir() / "checkouts.lock"


def drop_shortcuts(*, older_than: float | None = None) -> None:
    """Delete what the hook knows of each folder. Its next run there works that out again."""
    for file in Path(shortcuts_folder()).glob("*"):
        if older_than is None or age(file) > older_than:
            with suppress(OSError):
                file.unlink()


def accepted_hook_config_file(git_dir: Path) -> Path:
    """The pre-commit config that the owner accepted. Without it, the shipped one runs."""
    return git_dir / "accepted-pre-commit-config.yaml"


def hooks_config_folder(git_dir: Path) -> Path:
    """The git configs that set `core.hooksPath`. The next sync writes them again.

    They are not in the local state, which may be deleted.
    """
    return git_dir / "vault-tool-hooks"


def model_folder(cache_name: str) -> Path:
    """A fetched model. `reindex` fetches it again."""
    return cache_dir() / "models" / cache_name


def model_words_file(cache_name: str) -> Path:
    """The embeddings of a model's own vocabulary. They are computed again when needed."""
    return cache_dir() / f"words-{cache_name}.npz"
