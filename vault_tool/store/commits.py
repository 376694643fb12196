"""Makes a commit of exactly the validated bytes, without the staging area or the work tree."""

import math
import socket
from collections.abc import Sequence
from contextlib import suppress

from vault_tool.machine.state import StateFile
from vault_tool.memory.ids import short_hash, slug
from vault_tool.store.repository import Repository
from vault_tool.store.snapshot import Snapshot

UNATTENDED = "Unattended: true"
"""A line in the message of each write that the background job makes of its own accord."""
_SCRATCH_REF = "refs/vault-tool/scratch"
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(16 * 1024 * 1024)}
"""Or glibc hands zlib's buffers back to the system after each file, which is 40% of git's time."""


def machine_name(repository: Repository) -> str:
    """Name this clone, to tell it from others in `history` and `stats`."""
    host = slug(socket.gethostname().partition(".")[0]) or "machine"
    return f"{host}-{short_hash(bytes(repository.git_dir.resolve()))[:4]}"


def machine_names(repository: Repository) -> dict[str, float]:
    """Return the names that this clone has had, each with the time until which it was this one's.

    The name changes with the folder, and with the host's name, which a network can set.
    """
    names = {}
    for file in repository.state.all_paths(StateFile.MACHINE_NAME):
        with suppress(OSError):
            names[file.name.removeprefix("machine-")] = file.stat().st_mtime + 1
    return names | {machine_name(repository): math.inf}


def identity(repository: Repository, role: str = "AUTHOR") -> str:
    """Return `Name <email>` from git's settings, or the tool's own if the user has set none."""
    ident = repository.git.try_run("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT")
    if not ident:
        return "vault-tool <vault-tool@localhost>"
    name_and_email, _time, _zone = ident.rsplit(" ", 2)
    return name_and_email


def write_commit(
    repository: Repository, target: Snapshot, message: str, parents: Sequence[str | None]
) -> str:
    """Store ``target`` as a commit, through `git fast-import`, and return the commit's id.

    No branch moves, and the time taken grows with the size of the change. The first parent is
    None for a commit that has no parent.
    """
    with suppress(OSError):
        repository.state.path(StateFile.MACHINE_NAME, machine_name(repository)).touch()
    stamp = f"{int(repository.clock().timestamp())} +0000"
    stream = [
        _line(f"commit {_SCRATCH_REF}"),
        _line("mark :1"),
        _line(f"author {identity(repository)} {stamp}"),
        _line(f"committer {identity(repository, 'COMMITTER')} {stamp}"),
        *_data(_line(f"{message}\n\nMachine: {machine_name(repository)}")),
    ]
    first_parent, *other_parents = parents
    if first_parent:
        stream.append(_line(f"from {first_parent}"))
    for parent in other_parents:
        stream.append(_line(f"merge {parent}"))
    stream += _file_commands(target, repository.snapshot_at(first_parent))
    stream.append(_line(f"\nget-mark :1\nreset {_SCRATCH_REF}\n\ndone"))
    # Without `--depth=0`, git would try in vain to store each file as a change to the one before.
    options = ("--quiet", "--done", "--depth=0")
    return repository.git.run("fast-import", *options, stdin=stream, env=_KEEP_FREED_MEMORY)


def _file_commands(target: Snapshot, parent: Snapshot) -> list[bytes]:
    """Return the `fast-import` commands that turn ``parent`` into ``target``.

    Removals come first, since a new file may take the place of a removed folder.
    """
    removals, writes = [], []
    for path in target.paths_differing_from(parent):
        if path not in target.files:
            removals.append(_line(f"D {_quote(path)}"))
            continue
        mode, oid = target.files[path]
        if oid in target.unstored:
            writes += [_line(f"M {mode} inline {_quote(path)}"), *_data(target.unstored[oid])]
        else:
            writes.append(_line(f"M {mode} {oid} {_quote(path)}"))
    return removals + writes


def _line(text: str) -> bytes:
    return text.encode(errors="surrogateescape") + b"\n"


def _data(data: bytes) -> list[bytes]:
    """Return the pieces apart, since a large import has no room for a copy of every file."""
    return [_line(f"data {len(data)}"), data, b"\n"]


def _quote(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
