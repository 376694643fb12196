"""What a note's page says beside its text: its timeline, its source, its cues and its images."""

import posixpath
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from vault_tool.importers.sources import source_file
from vault_tool.machine.findings import SavedFindings
from vault_tool.machine.state import LocalState
from vault_tool.memory.cues import Cues
from vault_tool.memory.findings import Finding
from vault_tool.memory.record import Memory
from vault_tool.recall.cues.editing import muted_in
from vault_tool.recall.cues.records import cues_of
from vault_tool.store.history import texts_in_history
from vault_tool.vault.for_wiki.notes import Notes

_VERSIONS_EACH_WAY = 20
_MOST_EDITS_OF_A_VERSION = 20
_LARGEST_IMAGE = 10_000_000  # bytes


class Revision(NamedTuple):
    """One state of a fact's text: a version as it began, or an edit of it."""

    memory: Memory
    time: datetime
    is_an_edit: bool = False
    machine: str | None = None


class Details(NamedTuple):
    """What only a served page shows, since it is of this machine or soon out of date."""

    cues: Cues
    muted_in: list[str]
    findings: list[Finding]
    source_file: Path | None


def details_of(notes: Notes, memory: Memory) -> Details:
    snapshot = notes.snapshots[memory.vault]
    root = _root_of(notes, memory)
    return Details(
        cues=cues_of(snapshot, memory.id),
        muted_in=muted_in(snapshot, memory.id),
        findings=list(SavedFindings(root).of(snapshot.memory(memory.id))) if memory.live else [],
        source_file=source_file(LocalState.of_vault(root), memory),
    )


def timeline(notes: Notes, memory: Memory, *, with_edits: bool) -> list[Revision]:
    """Return the states of a fact around this version, oldest first."""
    contents = notes.snapshots[memory.vault].contents
    earlier = list(islice(contents.with_predecessors(memory.id), _VERSIONS_EACH_WAY + 1))
    later = list(islice(contents.with_successors(memory.id), _VERSIONS_EACH_WAY + 1))
    revisions = []
    for version_id in earlier[::-1] + later[1:]:  # both lists start with the memory itself
        if not notes.is_shown(memory.vault, version_id):
            continue
        version = notes.read(memory.vault, version_id)
        if with_edits:
            revisions += _revisions_of(notes, version)
        else:
            revisions.append(Revision(version, version.valid_from))
    return revisions


def image_of(notes: Notes, memory: Memory, name: str) -> bytes | None:
    """Find an image as Obsidian does: beside the note, from the top, or by its name alone."""
    root = _root_of(notes, memory).resolve()
    paths = [posixpath.join(posixpath.dirname(memory.path), name), name.lstrip("/")]
    tree = notes.vault._open_tree(_root_of(notes, memory))
    for path in (*notes.snapshots[memory.vault].files, *tree.unknown_files()):
        if path.endswith(f"/{name}"):
            paths.append(path)
    for path in paths:
        with suppress(OSError, ValueError):
            file = (root / path).resolve()
            is_hidden = any(part.startswith(".") for part in file.relative_to(root).parts)
            has_the_suffix = file.suffix == Path(name).suffix  # a link may lead to any file
            is_an_image = has_the_suffix and not is_hidden and file.is_file()
            if is_an_image and file.stat().st_size <= _LARGEST_IMAGE:
                return file.read_bytes()
    return None


def _revisions_of(notes: Notes, version: Memory) -> list[Revision]:
    """Return each text that a version has had, oldest first. None is from before it was hidden."""
    newest_first: list[Revision] = []
    texts = texts_in_history(notes.snapshots[version.vault], version.path)
    for commit, then in islice(texts, _MOST_EDITS_OF_A_VERSION):
        if not notes.vault._audience.may_see(then):
            break
        then = notes.as_shown(replace(then, vault=version.vault, live=version.live))
        if newest_first and _text_of(newest_first[-1].memory) == _text_of(then):
            newest_first.pop()  # the later commit changed something else
        newest_first.append(Revision(then, commit.time, True, commit.machine))
    if not newest_first or _text_of(newest_first[0].memory) != _text_of(version):
        newest_first.insert(0, Revision(version, notes.vault._clock(), True))  # not yet committed
    first, *edits = reversed(newest_first)
    return [first._replace(time=version.valid_from, is_an_edit=False), *edits]


def _text_of(memory: Memory) -> tuple[str, str | None, str]:
    return memory.title, memory.description, memory.body


def _root_of(notes: Notes, memory: Memory) -> Path:
    return notes.vault.within(memory.vault)._in_sight(notes.vault._vaults())[0].root
