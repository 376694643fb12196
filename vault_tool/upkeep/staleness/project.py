"""Checks the notes of one project against one checkout, and does again only what has changed."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from vault_tool.machine.findings import SIGNS_OF_DAMAGE
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.findings import Finding
from vault_tool.memory.ids import short_hash
from vault_tool.memory.outline import Outline
from vault_tool.memory.record import Memory
from vault_tool.store.snapshot import Snapshot
from vault_tool.upkeep.staleness import identifiers
from vault_tool.upkeep.staleness.claims import Claim, ClaimReader, text_of
from vault_tool.upkeep.staleness.history import Life, Lives, read_lives
from vault_tool.upkeep.staleness.mentions import IDENTIFIER, TOP_PATH, mentions_in
from vault_tool.upkeep.staleness.paths import Paths
from vault_tool.upkeep.staleness.removals import said_to_be_gone
from vault_tool.upkeep.staleness.repository import Repository

_VERSION = 1
"""Raise this after a change to what is found, so that the saved results are dropped."""


class CheckedNote(NamedTuple):
    mark: str
    """Changes when the note's text or date does."""
    claims: list[Claim]
    gone: list[Finding]
    """All that the history has to say of its claims."""
    findings: list[Finding]
    """The part of that which the note does not say itself."""


class ProjectCheck:
    def __init__(
        self, state: LocalState, project: str, repository: Repository, folders: Sequence[str]
    ) -> None:
        """``folders`` is as for `mentions_in`."""
        self._state = state
        self._name = short_hash(project.encode(errors="replace"))
        self._repository = repository
        self._folders = folders
        self._premises = [_VERSION, *folders]

    def run(self, snapshot: Snapshot, outlines: Sequence[Outline]) -> dict[str, CheckedNote]:
        """Return what is known of each of these notes, by its id."""
        last_tip, saved = self._load_notes()
        notes = {}
        for outline in outlines:
            if outline.id in saved and saved[outline.id].mark == _mark_of(outline):
                notes[outline.id] = saved[outline.id]
        new = [outline for outline in outlines if outline.id not in notes]
        if last_tip == self._repository.tip and not new and len(notes) == len(saved):
            return notes

        answers = self._answers_that_stand(notes, last_tip)
        to_judge = [outline.id for outline in new]
        if last_tip != self._repository.tip:
            to_judge += notes
        reader = ClaimReader(snapshot, [outline.id for outline in new], self._folders)
        memories = {}
        for outline in new:
            memory = memories[outline.id] = snapshot.memory(outline.id)
            notes[outline.id] = CheckedNote(_mark_of(outline), reader.claims_of(memory), [], [])

        claims = [claim for memory_id in to_judge for claim in notes[memory_id].claims]
        answers |= self._ask_the_history([claim for claim in claims if claim not in answers])
        for memory_id in to_judge:
            note = notes[memory_id]
            gone = list(filter(None, map(answers.get, note.claims)))
            if gone != note.gone:
                memory = memories.get(memory_id) or snapshot.memory(memory_id)
                notes[memory_id] = note._replace(gone=gone, findings=self._untold(memory, gone))
        table = {"premises": self._premises, "tip": self._repository.tip, "notes": notes}
        self._state.write(StateFile.CHECKED_NOTES, table, self._name)
        return notes

    def _answers_that_stand(
        self, notes: dict[str, CheckedNote], last_tip: str
    ) -> dict[Claim, Finding | None]:
        """Return the earlier answers for the identifiers that no commit has touched since."""
        if last_tip in ("", self._repository.tip) or not self._repository.has_grown_from(last_tip):
            return {}
        answers = {}
        for note in notes.values():
            gone = {finding.name: finding for finding in note.gone}
            for claim in note.claims:
                if claim.kind == IDENTIFIER:
                    answers[claim] = gone.get(claim.name)
        names = {claim.name for claim in answers}
        touched = identifiers.changed_since(self._repository, last_tip, names)
        return {claim: answer for claim, answer in answers.items() if claim.name not in touched}

    def _ask_the_history(self, claims: list[Claim]) -> dict[Claim, Finding | None]:
        words = [claim for claim in claims if claim.kind == IDENTIFIER]
        questions = [(claim.name, claim.time) for claim in words]
        deleted = identifiers.deleted_identifiers(self._repository, questions)
        answers = {claim: deleted.get((claim.name, claim.time)) for claim in words}
        return answers | self._findings_for_paths(set(claims) - set(words))

    def _findings_for_paths(self, claims: set[Claim]) -> dict[Claim, Finding]:
        if not claims:
            return {}
        paths = Paths(self._lives())
        found = {}
        for claim in claims:
            finding = paths.finding(claim.name, claim.time, is_from_the_top=claim.kind == TOP_PATH)
            if finding and not (claim.within and paths.knows(claim.within)):
                found[claim] = finding
        # After `git rm --cached`, the history says "deleted" of a file that is still there.
        deleted = {claim: each.base + each.name for claim, each in found.items() if not each.to}
        kept = self._repository.kept_untracked(list(deleted.values()))
        return {claim: each for claim, each in found.items() if deleted.get(claim) not in kept}

    def _untold(self, memory: Memory, gone: list[Finding]) -> list[Finding]:
        """Leave out what the note knows: it says that the name is gone, or names the new place."""
        text = text_of(memory)
        mentions = mentions_in(text, self._folders)
        files = {mention.name for mention in mentions if not mention.name.endswith("/")}
        untold = []
        for finding in gone:
            own = [mention for mention in mentions if mention.name == finding.name]
            is_told = any(said_to_be_gone(text, mention, mentions) for mention in own)
            to = finding.to or ""
            if not is_told and files.isdisjoint([to, to.removeprefix(finding.base)]):
                untold.append(finding)
        return untold

    def _lives(self) -> Lives:
        saved = self._state.read(StateFile.PROJECT_HISTORY, self._name)
        known: Lives = {}
        known_tip = ""
        with suppress(*SIGNS_OF_DAMAGE):
            if saved["version"] == _VERSION:
                known = {path: _each(Life, rows) for path, rows in saved["lives"].items()}
                known_tip = saved["tip"]
        lives = read_lives(self._repository, known, known_tip)
        if known_tip != self._repository.tip:
            table = {"version": _VERSION, "tip": self._repository.tip, "lives": lives}
            self._state.write(StateFile.PROJECT_HISTORY, table, self._name)
        return lives

    def _load_notes(self) -> tuple[str, dict[str, CheckedNote]]:
        """Return the tip at the last check, and what was known of each note then."""
        saved = self._state.read(StateFile.CHECKED_NOTES, self._name)
        with suppress(*SIGNS_OF_DAMAGE):
            if saved["premises"] == self._premises:
                notes = {}
                for memory_id, (mark, claims, gone, findings) in saved["notes"].items():
                    lists = _each(Claim, claims), _each(Finding, gone), _each(Finding, findings)
                    notes[memory_id] = CheckedNote(mark, *lists)
                return saved["tip"], notes
        return "", {}


def _mark_of(outline: Outline) -> str:
    return f"{outline.text_hash} {outline.valid_from}"


def _each(kind: Any, rows: list[list[Any]]) -> list[Any]:
    return [kind(*row) for row in rows]
