"""Making a commit of exactly the validated bytes, without the staging area or the work tree."""

import socket
import time
from collections.abc import Sequence

from vault_tool.memory.ids import short_hash, slug
from vault_tool.store.repository import Repository
from vault_tool.store.snapshot import Snapshot

_SCRATCH_REF = "refs/vault-tool/scratch"


def machine_name(repository: Repository) -> str:
    """Tells clones apart in `history` and `stats`."""
    host = slug(socket.gethostname().partition(".")[0]) or "machine"
    return f"{host}-{short_hash(bytes(repository.git_dir.resolve()))[:4]}"


def identity(repository: Repository, role: str = "AUTHOR") -> str:
    """`Name <email>` as git has it, or ours for someone who has set none."""
    ident = repository.git.ask("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT")
    return ident.rsplit(" ", 2)[0] if ident else "vault-tool <vault-tool@localhost>"


def write_commit(
    repository: Repository, target: Snapshot, message: str, parents: Sequence[str]
) -> str:
    """Returns the commit's id; no branch moves. The cost follows the change, not the vault."""
    stamp = f"{int(time.time())} +0000"
    stream = [
        _line(f"commit {_SCRATCH_REF}\nmark :1"),
        _line(f"author {identity(repository)} {stamp}"),
        _line(f"committer {identity(repository, 'COMMITTER')} {stamp}"),
        _data(_line(f"{message}\n\nMachine: {machine_name(repository)}")),
        *(_line(f"{'merge' if n else 'from'} {parent}") for n, parent in enumerate(parents)),
    ]
    changed = target.differing(repository.at(parents[0] if parents else None))
    for path in sorted(changed, key=target.files.__contains__):  # removals first
        mode, oid = target.files.get(path, ("", ""))
        if not oid:
            stream.append(_line(f"D {_quote(path)}"))
        elif oid in target.unstored:
            stream += [_line(f"M {mode} inline {_quote(path)}"), _data(target.unstored[oid])]
        else:
            stream.append(_line(f"M {mode} {oid} {_quote(path)}"))
    stream.append(_line(f"\nget-mark :1\nreset {_SCRATCH_REF}\n\ndone"))
    return repository.git.run("fast-import", "--quiet", "--done", stdin=b"".join(stream))


def _line(text: str) -> bytes:
    return text.encode(errors="surrogateescape") + b"\n"


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)


def _quote(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
