"""The two ways to be rid of a finding: to correct the note's paths, or to confirm the note."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from vault_tool.errors import VaultError
from vault_tool.machine.findings import CONFIRMATIONS, SavedFindings
from vault_tool.machine.keys import load_keys
from vault_tool.memory.code_blocks import CODE_SPAN, lines_with_code_marked
from vault_tool.memory.cues import GUESSED, OWNER, StatedCues
from vault_tool.memory.findings import Finding
from vault_tool.memory.ids import title_key
from vault_tool.memory.layout import record_file
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.memory.times import format_time, from_timestamp
from vault_tool.recall.cues.records import give_cues
from vault_tool.store import cue_records
from vault_tool.store.transaction import Transaction
from vault_tool.upkeep.staleness.check import (
    check,
    checkouts_of,
    newest_repository,
    standing_findings,
    ways_to_write,
)
from vault_tool.upkeep.staleness.mentions import mentions_in
from vault_tool.upkeep.staleness.repository import CannotCheckError
from vault_tool.workspace import Workspace

_PLAIN_PATH = re.compile(r"[\w ./@+$()\[\]\u0300-\u036f-]+")
"""A file's name is anyone's text. Only a name like this is written into a note."""


@dataclass(frozen=True)
class StaleNote:
    id: str
    scope: str
    vault: str
    findings: tuple[Finding, ...]
    fixed: str | None = None
    """After a fix: the id of the memory that has the new paths."""
    obstacle: str | None = None
    """After a fix: why this note was left as it is."""
    lost_approval: bool = False
    """After a fix: whether the owner had approved the old text."""

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "findings": [each.to_json() for each in self.findings]}


def fix_notes(
    workspace: Workspace, notes: Sequence[StaleNote], *, is_owner: bool
) -> list[StaleNote]:
    """Give the new paths to each note whose files only moved, in one commit."""
    results = []
    with workspace.writing() as transaction:
        transaction.message = "Follow files that moved"
        fixer = _Fixer(workspace, transaction, is_owner=is_owner)
        for note in notes:
            results.append(fixer.fix(note))
    return results


def confirm(workspace: Workspace, memory_id: str) -> None:
    """Record that a memory holds, in spite of all that has happened to its project so far."""
    snapshot = workspace.snapshot()
    memory = snapshot.memory(memory_id)
    if not memory.live:
        fix = f"see what is true now: vault-tool history {memory_id}"
        raise VaultError("retired", f"{memory_id} is retired, so it cannot be confirmed", fix)
    check(workspace)
    findings = SavedFindings(workspace.root).of(memory)
    # If the owner was shown findings here, the word is about what this checkout knows. If not,
    # they were seen on another machine, and it is about all that has happened.
    covers = workspace.now()
    if findings:
        with suppress(CannotCheckError):
            repository = newest_repository(checkouts_of(workspace, snapshot, memory.scope))
            covers = min(covers, from_timestamp(repository.tip_time))
    with workspace.writing() as transaction:
        transaction.message = f"Confirm {memory_id}"
        record = {
            "id": memory_id,
            "time": format_time(transaction.now),
            "covers": format_time(covers),
            "findings": sorted(finding.fingerprint for finding in findings),
        }
        transaction.changes |= record_file(CONFIRMATIONS, record)


class _Fixer:
    def __init__(self, workspace: Workspace, transaction: Transaction, *, is_owner: bool) -> None:
        self._workspace = workspace
        self._transaction = transaction
        self._is_owner = is_owner
        self._standing = standing_findings(workspace.root, transaction.contents)
        self._titles = set()
        for outline in transaction.contents.live():
            self._titles.add(self._title_in_project(outline.title_key, outline.scope))

    def fix(self, note: StaleNote) -> StaleNote:
        transaction = self._transaction
        if self._standing.get(note.id) != list(note.findings):
            return replace(note, obstacle="it has just changed")
        old = transaction.view.memory(note.id)
        obstacle = self._obstacle_to(old, note.findings)
        if obstacle:
            return replace(note, obstacle=obstacle)
        new = self._with_new_paths(old, note.findings)
        title = self._title_in_project(title_key(new.title), new.scope)
        if title in self._titles and title_key(new.title) != title_key(old.title):
            return replace(note, obstacle="another memory has its new title")
        fault = transaction.fault_in(with_derived_id(new))
        if fault:
            return replace(note, obstacle=fault.message)

        self._titles.add(title)
        if old.source:  # it keeps its id, and so goes on following its source
            new = transaction.put(new)
        else:
            new = transaction.add(replace(new, valid_from=transaction.now), [old.id])
        cues = self._path_cues_of(old)
        globs = [_moved_glob(glob, note.findings) for glob in cues["paths"]]
        is_unverified = cues["by"] == OWNER and not cues["is_signed"]  # so it must not be signed
        if globs != cues["paths"] and not is_unverified:
            give_cues(transaction, new, cues["by"], {"paths": globs})
        return replace(note, fixed=new.id, lost_approval=old.approved)

    def _obstacle_to(self, memory: Memory, findings: Sequence[Finding]) -> str | None:
        view = self._transaction.view
        if not all(finding.to for finding in findings):
            return "something that it names was deleted"
        if not all(_PLAIN_PATH.fullmatch(finding.to or "") for finding in findings):
            return "a new name has unusual characters"
        if any(_would_split_a_command(memory.body, finding) for finding in findings):
            return "a new name has a space, and is in a command"
        if view.is_team:
            return "it is the team's"
        if self._workspace.refuses(memory.scope):
            return "its project is excluded"
        has_owners_word = memory.approved or self._path_cues_of(memory)["by"] == OWNER
        if has_owners_word and not self._is_owner:
            return "only the owner may change what they approved or set cues for"
        return None

    def _path_cues_of(self, memory: Memory) -> StatedCues:
        """Return the record that gives a memory its path cues. Guessed ones follow the text."""
        for record in cue_records.cues_of(self._transaction.contents, memory.id, load_keys()):
            if "paths" in record:
                return record
        return {"paths": [], "by": GUESSED}

    def _with_new_paths(self, memory: Memory, findings: Sequence[Finding]) -> Memory:
        folders = ways_to_write(checkouts_of(self._workspace, self._transaction.view, memory.scope))
        texts: dict[str, Any] = {}
        for field in ("title", "description", "body"):
            if getattr(memory, field):
                texts[field] = _replace_paths(getattr(memory, field), findings, folders)
        return replace(memory, **texts)

    def _title_in_project(self, key: str, scope: str) -> tuple[str, str]:
        return key, self._transaction.view.policy.project_of(scope)


def _would_split_a_command(text: str, finding: Finding) -> bool:
    """Whether a path that gains a space stands in code, among other words and without quotes."""
    if " " not in (finding.to or "") or " " in finding.name:
        return False
    code = [span[0].strip("`") for span in re.finditer(CODE_SPAN, text)]
    code += [line for line, is_code in lines_with_code_marked(text) if is_code]
    return any(finding.name in piece and piece.strip() != finding.name for piece in code)


def _replace_paths(text: str, findings: Sequence[Finding], folders: Sequence[str]) -> str:
    new_names = {each.name: (each.to or "").removeprefix(each.base) for each in findings}
    parts, done = [], 0
    for mention in mentions_in(text, folders):
        if mention.name in new_names and mention.start >= done:
            new_name = new_names[mention.name]
            if text[: mention.start].removesuffix("./").endswith("](") and " " in new_name:
                new_name = quote(new_name)
            parts += [text[done : mention.start], new_name]
            done = mention.end
    return "".join(parts) + text[done:]


def _moved_glob(glob: str, findings: Sequence[Finding]) -> str:
    """Move a glob that is a moved path, or that starts with a moved folder."""
    for finding in findings:
        new = (finding.to or "").removesuffix("/")
        for old in (finding.base + finding.name, finding.name):
            old = old.removesuffix("/")
            if glob == old or glob.startswith(f"{old}/"):
                return new + glob.removeprefix(old)
    return glob
