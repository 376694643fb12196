"""Remembers the checkouts that this machine has seen, so that a rename makes no new project.

The record also keeps two projects from sharing a scope, and traces a folder of notes to a checkout
that has since been moved or deleted.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from vault_tool.machine.files import read_json, write_json
from vault_tool.machine.state import checkouts_file, checkouts_lock_file
from vault_tool.memory.ids import short_hash
from vault_tool.memory.scope import is_local
from vault_tool.memory.tidy import without_repeats

_SECONDS_TO_WAIT = 2


class Checkout(NamedTuple):
    """A project's folder, as it was last seen. It need not be a git repository."""

    folder: str
    fingerprint: str
    """Tells this repository from any other, wherever it is moved. Empty for a plain folder."""
    scope: str
    names: list[str]
    """Its folder and the addresses of its remotes, which is what patterns are matched with."""
    former_scopes: list[str]
    former_names: list[str]

    @property
    def is_still_there(self) -> bool:
        folder = Path(self.folder)
        return folder.is_dir() and fingerprint_of(folder) == self.fingerprint


def fingerprint_of(folder: Path) -> str:
    """Identify a repository by a file that git writes once, when it creates the repository.

    The file's number alone would not do, because a file system uses it again after a deletion.
    """
    try:
        status = os.stat(folder / ".git" / "description")
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_mtime_ns}"


def known_checkouts() -> list[Checkout]:
    checkouts = []
    for fields in read_json(checkouts_file()).get("checkouts", []):
        with suppress(TypeError):  # the user has edited the file, and left a mistake
            checkouts.append(Checkout(**fields))
    return checkouts


def recognise(seen: Checkout, *, keep_record: bool) -> Checkout:
    """Return a checkout with what is known of its past, and put any change on record."""
    known = known_checkouts()
    checkout = _with_its_past(seen, known)
    if keep_record and checkout not in known and os.path.isdir(seen.folder):
        with suppress(OSError), _locked():  # where nothing can be saved, work goes on without
            known = known_checkouts()
            checkout = _with_its_past(seen, known)
            earlier = _earlier_record(seen, known)
            others = [other for other in known if other is not earlier]
            _save("checkouts", [each._asdict() for each in (*others, checkout)])
    return checkout


def vacated(scopes: Sequence[str]) -> tuple[str, ...]:
    """Return those of these scopes that no checkout on this machine has any more."""
    if not scopes:
        return ()
    in_use = {checkout.scope for checkout in known_checkouts() if checkout.is_still_there}
    return tuple(scope for scope in scopes if scope not in in_use)


def assigned_scopes() -> dict[str, str]:
    """Return the scopes that the owner gave to folders of Claude Code's notes, by folder name."""
    return dict(read_json(checkouts_file()).get("assigned", {}))


def assign_scopes(scopes: dict[str, str]) -> None:
    with _locked():
        _save("assigned", assigned_scopes() | scopes)


def _with_its_past(seen: Checkout, known: list[Checkout]) -> Checkout:
    earlier = _earlier_record(seen, known)
    others = [other for other in known if other is not earlier]
    if earlier is None:
        return seen._replace(scope=_unclaimed_scope(seen, others))
    is_same_folder = earlier.folder == seen.folder or earlier.is_still_there  # through a link
    if is_same_folder and is_local(seen.scope) and is_local(earlier.scope):
        scope = earlier.scope
    else:
        scope = _unclaimed_scope(seen, others)
    if is_same_folder and earlier.folder != seen.folder and scope == earlier.scope:
        return earlier
    former_scopes = without_repeats([earlier.scope, *earlier.former_scopes])
    former_names = without_repeats([*earlier.names, *earlier.former_names])
    return seen._replace(
        scope=scope,
        former_scopes=[former for former in former_scopes if former != scope],
        former_names=[name for name in former_names if name not in seen.names],
    )


def _earlier_record(seen: Checkout, known: list[Checkout]) -> Checkout | None:
    """Find the record of the same repository, or else of the same project in the same folder."""
    for checkout in known:
        if seen.fingerprint and checkout.fingerprint == seen.fingerprint:
            return checkout
    for checkout in reversed(known):
        if checkout.folder != seen.folder:
            continue
        is_another_repository = bool(checkout.fingerprint and seen.fingerprint)
        have_no_remote = is_local(checkout.scope) and is_local(seen.scope)
        if not is_another_repository or have_no_remote or checkout.scope == seen.scope:
            return checkout
    return None


def _unclaimed_scope(seen: Checkout, others: list[Checkout]) -> str:
    """Return the checkout's scope, with a suffix if another folder's path gives the same one.

    Checkouts of one remote are one project, so they do share a scope.
    """
    if is_local(seen.scope):
        for other in others:
            if seen.scope == other.scope or seen.scope in other.former_scopes:
                inside_home = seen.folder.removeprefix(str(Path.home())).replace("\\", "/")
                return f"{seen.scope}-{short_hash(os.fsencode(inside_home))[:6]}"
    return seen.scope


def _save(key: str, value: object) -> None:
    write_json(checkouts_file(), read_json(checkouts_file()) | {key: value})


@contextmanager
def _locked() -> Iterator[None]:
    from vault_tool.machine.file_lock import file_lock  # the record seldom changes

    checkouts_lock_file().parent.mkdir(parents=True, exist_ok=True)
    with file_lock(checkouts_lock_file(), _SECONDS_TO_WAIT):
        yield
