"""From evidence to one recap for each conversation, and rarely a lasting fact."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from vault_tool.capture import evidence, filters, summariser
from vault_tool.capture.evidence import AGENT, END, RECALL, USER, Passage
from vault_tool.capture.filters import Stopped
from vault_tool.capture.wording import sentences, terms
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config
from vault_tool.machine.files import read_json, write_json
from vault_tool.machine.state import Lock
from vault_tool.memory import schema
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import cut
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.memory.secrets import redact
from vault_tool.memory.tidy import one_line, tidy_body
from vault_tool.memory.times import format_time, in_utc
from vault_tool.recall.asker import Asker
from vault_tool.recall.lookalikes import nearby
from vault_tool.recall.reach import NO_PLACE
from vault_tool.recall.semantic.availability import cosines_with
from vault_tool.recall.text.terms import share_within
from vault_tool.store.transaction import Transaction
from vault_tool.workspace import Workspace

IDLE_AFTER = 1800
"""Seconds of quiet after which a conversation counts as ended: terminals are left open."""
_FEWEST_TERMS = 4
_ECHO, _ALIKE = 0.7, 0.75


@dataclass
class Captured:
    adapter: str
    recaps: list[str] = field(default_factory=list)
    candidates: list[dict[str, Any]] = field(default_factory=list)
    """Each with its `title`, and the `gate` that stopped it and why, or the `id` that it got."""


def backlog(root: Path, *, ended_only: bool = False) -> Iterator[tuple[str, list[Passage]]]:
    for name in evidence.conversations(root):
        passages, state = evidence.read(root, name), read_json(_state_file(root, name))
        if (
            len(_spoken(passages)) > state.get("read", 0)
            or 0 < state.get("retry", 0) <= time.time()
        ):
            has_ended = passages[-1].role == END or time.time() - passages[-1].time > IDLE_AFTER
            if has_ended or not ended_only:
                yield name, passages


def capture(space: Workspace, *, dry_run: bool = False, ended_only: bool = False) -> Captured:
    """If the summariser fails, this raises, and what it had not reached waits for the next run."""
    report = Captured(summariser.banner())
    with space.state.locked(Lock.CAPTURE):
        evidence.expire(space.root)
        for name, passages in backlog(space.root, ended_only=ended_only):
            _Conversation(space, name, passages, report, dry_run).capture()
    return report


class _Conversation:
    def __init__(
        self, space: Workspace, name: str, passages: list[Passage], report: Captured, dry_run: bool
    ) -> None:
        self._space, self._name, self._report, self._dry_run = space, name, report, dry_run
        self._config, self._passages = load_config(), passages
        self._state = read_json(_state_file(space.root, name))
        self._kept: list[Memory] = []
        self._quoted: set[str] = set(self._state.get("quoted", ()))
        self._retry = 0.0

    def capture(self) -> None:
        usable = self._usable()
        if len(terms(" ".join(p.text for p in usable if p.role == USER))) >= _FEWEST_TERMS:
            summary = summariser.summarise([*usable])
            self._space.index.refresh()
            if self._dry_run:
                self._store(Transaction(self._space.tree), summary, usable)
            else:
                with self._space.writing() as change:
                    self._store(change, summary, usable)
        if not self._dry_run:
            state = {
                "read": len(_spoken(self._passages)),
                "retry": self._retry,
                "quoted": [*self._quoted],
            }
            write_json(_state_file(self._space.root, self._name), self._state | state)

    def _usable(self) -> dict[Passage, str]:
        """With each one's citation, and without what is excluded, sensitive or only an echo."""
        snapshot = self._space.snapshot()
        memories = snapshot.contents.memories
        recalled = {i for p in self._passages if p.role == RECALL for i in p.text.split()}
        sensitive = {i for i, outline in memories.items() if outline.privacy == "sensitive"}
        known = [*map(snapshot.memory, (recalled | sensitive) & memories.keys())]
        texts = [(f"{m.title}\n{m.description or ''}\n{m.body}", m.id in sensitive) for m in known]
        shapes = [(terms(text), [*map(terms, sentences(text))], hide) for text, hide in texts]

        def is_echo(sentence: str, role: str) -> bool:
            """Whether it is within a known text, or has a sentence of one within it."""
            own = terms(sentence)
            for whole, parts, is_sensitive in shapes:
                if role == USER and not is_sensitive:  # a near repeat may be a correction
                    is_held = own <= whole
                else:
                    quoted = (share_within(part, own) for part in parts if len(part) >= 2)
                    is_held = max([share_within(own, whole), *quoted]) >= _ECHO
                if is_held and own:
                    return True
            return False

        usable = {}
        for passage in _spoken(self._passages):
            if not self._config.excludes(*snapshot.policy.names_of(passage.scope)):
                own = (s for s in sentences(passage.text) if not is_echo(s, passage.role))
                usable[passage._replace(text="\n".join(own))] = passage.citation(self._name)
        return usable

    def _store(
        self, change: Transaction, summary: summariser.Summary, usable: dict[Passage, str]
    ) -> None:
        change.message = "Capture a conversation"
        if summary.recap.strip() and not self._config.capture_personal:
            self._recap(change, summary, usable)
        for candidate in summary.candidates:
            title = candidate.get("title") if isinstance(candidate, dict) else candidate
            outcome = {"title": redact(cut(str(title), 200)), "id": None, "gate": None, "why": None}
            try:
                outcome["id"] = self._fact(change, candidate, usable).id
            except Stopped as stop:
                outcome["gate"], outcome["why"] = stop.args
            self._report.candidates.append(outcome)

    def _recap(
        self, change: Transaction, summary: summariser.Summary, usable: dict[Passage, str]
    ) -> None:
        first, last = next(iter(usable)), next(reversed(usable))
        recap = Memory(
            title=cut(redact(one_line(summary.title)), 100) or "Recap",
            body=redact(tidy_body(summary.recap)),
            type="recap",
            scope=first.scope,
            valid_from=in_utc(datetime.fromtimestamp(last.time, UTC)),
            origin="capture",
            source=f"recap:{self._name}",
            evidence=tuple(c for p, c in usable.items() if p.scope == first.scope)[-20:],
        )
        recap = with_derived_id(recap)
        if recap.id in change.contents:
            old = change.memory(recap.id) if change.contents.is_live(recap.id) else None
            if old and not old.approved:
                recap = replace(
                    old,
                    title=recap.title,
                    body=recap.body,
                    evidence=recap.evidence,
                    valid_from=recap.valid_from,
                )
            elif (
                recap.id in change.contents.successors
            ):  # resumed after a dream took the first part
                recap = with_derived_id(replace(recap, source=f"{recap.source}.{last.time:.0f}"))
            else:
                return  # the owner has approved, retired or forgotten it
        if not change.fault_in(recap):
            self._report.recaps.append(change.put(recap).id)

    def _fact(self, change: Transaction, candidate: Any, usable: dict[Passage, str]) -> Memory:
        for _, message in schema.problems("candidate", candidate):
            raise Stopped("valid", message)
        fact = Memory(
            title=one_line(candidate["title"]),
            body=tidy_body(candidate.get("body", "")),
            type="user" if self._config.capture_personal else candidate.get("type", "project"),
            scope="",
            valid_from=system_clock(),
            origin="capture",
        )
        grounds = filters.grounds_for(fact, candidate["quote"], [*usable])
        fact = replace(fact, scope=grounds.passage.scope, evidence=(usable[grounds.passage],))
        filters.require_lasting(fact, grounds)
        filters.require_undocumented(fact, grounds)
        if self._config.capture_personal:
            filters.require_personal(fact, grounds)
        if grounds.sentence in self._quoted:
            raise Stopped("new", "a fact has been made of that quote already")
        known = [
            *self._kept,
            *self._space.index.read(
                lambda r: nearby(r, fact, Asker(Audience.OWNER, NO_PLACE, change.now)), fresh=False
            ),
        ]
        cosines = dict(zip(known, cosines_with(self._space.model, fact, known), strict=True))
        replaces = filters.replaced_by(fact, grounds, known, lambda m: (cosines[m] or 0) >= _ALIKE)
        if any(
            change.view.approvals.is_approved(i) or not change.contents.is_live(i) for i in replaces
        ):
            raise Stopped("new", "what it would supersede is approved, or only just captured")
        if (
            any(map(change.contents.is_live, change.contents.heads(with_derived_id(fact).id)))
            and not replaces
        ):
            raise Stopped("new", "a live memory has taken over from that title")
        if fault := change.fault_in(with_derived_id(fact)):
            raise Stopped("valid", fault.message)
        self._require_room(change, is_correction=bool(replaces))
        self._kept.append(fact := change.add(fact, replaces))
        self._quoted.add(grounds.sentence)
        return fact

    def _require_room(self, change: Transaction, *, is_correction: bool) -> None:
        """Counted in the vault, so across conversations and machines.

        A correction never waits, since the stale fact would be served meanwhile.
        """
        memories = change.contents.memories.values()
        times = [
            m.valid_from for m in memories if m.origin == "capture" and LANE_OF[m.type] == CURATED
        ]
        today = format_time(system_clock())[:10]
        if sum(when >= today for when in times) + len(self._kept) >= self._config.capture_daily_cap:
            raise Stopped("cap", f"{self._config.capture_daily_cap} facts were captured today")
        latest = min(time.time(), datetime.fromisoformat(max(times)).timestamp()) if times else 0
        until = latest + 60 * self._config.capture_cooldown_minutes
        if until > time.time() and not is_correction:
            self._retry = until
            raise Stopped("cooldown", f"it is tried again in {until - time.time():.0f} s")


def _spoken(passages: list[Passage]) -> list[Passage]:
    return [passage for passage in passages if passage.role in (USER, AGENT)]


def _state_file(root: Path, name: str) -> Path:
    return evidence.folder_of(root) / f"{name}.json"
