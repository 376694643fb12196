"""Makes one recap of each conversation's evidence, and rarely a lasting fact."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from vault_tool.capture import evidence, filters
from vault_tool.capture.echoes import Echoes
from vault_tool.capture.evidence import END, RECALL, USER, Passage
from vault_tool.capture.filters import Grounds, RejectedError
from vault_tool.capture.summaries import Summary, summarise
from vault_tool.capture.summariser import Summariser
from vault_tool.machine.files import read_json, write_json
from vault_tool.machine.state import Lock
from vault_tool.memory import schema
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import cut
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.memory.secrets import redact
from vault_tool.memory.tidy import one_line, tidy_body
from vault_tool.memory.times import from_timestamp, parse_time
from vault_tool.recall.asker import Asker
from vault_tool.recall.lookalikes import nearby
from vault_tool.recall.reach import NO_PLACE
from vault_tool.recall.semantic.availability import cosines_with
from vault_tool.recall.text.terms import content_terms
from vault_tool.store.transaction import Transaction
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces

_IDLE_AFTER = 1800
"""Seconds of quiet after which a conversation counts as ended, since terminals are left open."""
_FEWEST_TYPED_TERMS = 4
"""A conversation in which the user typed fewer distinct content words is not summarised."""
_MOST_CITATIONS = 20
_LONGEST_RECAP_TITLE = 100


@dataclass
class Captured:
    """The report of one run of `capture`."""

    adapter: str
    """The banner, which says what wrote the recaps."""
    recaps: list[str] = field(default_factory=list)
    candidates: list[dict[str, Any]] = field(default_factory=list)
    """The proposed facts, each with its `title`.

    A stored fact has an `id`. For a rejected one, `gate` names the filter and `why` has the reason.
    """

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Waiting(NamedTuple):
    """A conversation that has more to capture."""

    name: str
    passages: list[Passage]

    def has_ended(self, timestamp: float) -> bool:
        last = self.passages[-1]
        return last.role == END or timestamp - last.time > _IDLE_AFTER


def waiting_conversations(workspace: Workspace) -> Iterator[Waiting]:
    for name in evidence.conversations(workspace.state):
        passages = evidence.read(workspace.state, name)
        progress = read_json(evidence.progress_file(workspace.state, name))
        has_more = _spoken_count(passages) > progress.get("read", 0)
        is_retry_due = 0 < progress.get("retry", 0) <= workspace.now().timestamp()
        if has_more or is_retry_due:
            yield Waiting(name, passages)


def capture(workspace: Workspace, *, dry_run: bool = False, ended_only: bool = False) -> Captured:
    """Capture each waiting conversation, after deleting the evidence that has expired.

    If the summariser fails, this raises, and the remaining conversations wait for the next run.
    """
    report = Captured(Summariser(workspace.config).banner())
    with workspace.state.locked(Lock.CAPTURE):
        evidence.expire(workspace.state, workspace.config.evidence_days)
        for waiting in waiting_conversations(workspace):
            if not ended_only or waiting.has_ended(workspace.now().timestamp()):
                _Capture(workspace, waiting, report).run(dry_run)
    return report


class _Capture:
    """Captures one conversation, in one transaction."""

    def __init__(self, workspace: Workspace, waiting: Waiting, report: Captured) -> None:
        self._workspace = workspace
        self._config = workspace.config
        self._waiting = waiting
        self._report = report
        self._progress_file = evidence.progress_file(workspace.state, waiting.name)
        self._quoted: set[str] = set(read_json(self._progress_file).get("quoted", ()))
        """The sentences that facts have been made of, in this run or an earlier one."""
        self._citations = self._usable_passages()
        self._kept: list[Memory] = []
        self._retry_at = 0.0

    def run(self, dry_run: bool) -> None:
        typed = " ".join(passage.text for passage in self._citations if passage.role == USER)
        if len(content_terms(typed)) >= _FEWEST_TYPED_TERMS:
            summary = summarise(Summariser(self._config), list(self._citations))
            self._workspace.index.refresh()
            with self._workspace.writing(dry_run=dry_run) as transaction:
                transaction.message = "Capture a conversation"
                if summary.recap.strip() and not self._config.capture_personal:
                    self._store_recap(transaction, summary)
                for candidate in summary.candidates:
                    self._consider(transaction, candidate)
        if not dry_run:
            progress = {
                "read": _spoken_count(self._waiting.passages),
                "retry": self._retry_at,
                "quoted": list(self._quoted),
            }
            write_json(self._progress_file, progress)

    def _usable_passages(self) -> dict[Passage, str]:
        """Return what the summariser may read, each with the citation of its original."""
        workspace = self._workspace
        others = Workspaces.beside(workspace).snapshots_of_others(workspace, workspace.router.known)
        recalled = set()
        for passage in self._waiting.passages:
            if passage.role == RECALL:
                recalled.update(passage.text.split())
        echoes = Echoes([workspace.snapshot(), *others], recalled, Audience.AGENT)
        belongs_here = cache(workspace.is_home_of)
        usable = {}
        for passage in self._waiting.passages:
            if passage.is_spoken and belongs_here(passage.scope):
                usable[echoes.removed_from(passage)] = passage.citation(self._waiting.name)
        return usable

    def _store_recap(self, transaction: Transaction, summary: Summary) -> None:
        passages = list(self._citations)
        scope, ended = passages[0].scope, passages[-1].time
        citations = [self._citations[passage] for passage in passages if passage.scope == scope]
        recap = Memory(
            title=cut(redact(one_line(summary.title)), _LONGEST_RECAP_TITLE) or "Recap",
            body=redact(tidy_body(summary.recap)),
            type="recap",
            scope=scope,
            valid_from=from_timestamp(ended),
            origin="capture",
            source=f"recap:{self._waiting.name}",
            evidence=tuple(citations[-_MOST_CITATIONS:]),
        )
        recap = with_derived_id(recap)
        contents = transaction.contents
        if contents.is_live(recap.id) and not transaction.view.approvals.is_approved(recap.id):
            # The conversation was resumed, so its recap is updated.
            recap = replace(
                transaction.memory(recap.id),
                title=recap.title,
                body=recap.body,
                evidence=recap.evidence,
                valid_from=recap.valid_from,
            )
        elif recap.id in contents.successors:
            # It was resumed after a dream condensed its recap, so this one needs a new id.
            recap = with_derived_id(replace(recap, source=f"{recap.source}.{ended:.0f}"))
        elif recap.id in contents:
            return  # the owner has approved, retired or forgotten it
        if not transaction.fault_in(recap):
            transaction.put(recap)
            self._report.recaps.append(recap.id)

    def _consider(self, transaction: Transaction, candidate: Any) -> None:
        """Store a proposed fact if it passes the filters, and report the outcome either way."""
        title = candidate.get("title") if isinstance(candidate, dict) else candidate
        outcome = {"title": redact(cut(str(title), 200)), "id": None, "gate": None, "why": None}
        try:
            outcome["id"] = self._store_fact(transaction, candidate).id
        except RejectedError as rejection:
            outcome["gate"] = rejection.filter_name
            outcome["why"] = rejection.why
        self._report.candidates.append(outcome)

    def _store_fact(self, transaction: Transaction, candidate: Any) -> Memory:
        try:
            schema.require_valid("candidate", candidate)
        except ValueError as error:
            raise RejectedError("valid", str(error)) from None
        fact = Memory(
            title=one_line(candidate["title"]),
            body=tidy_body(candidate.get("body", "")),
            type="user" if self._config.capture_personal else candidate.get("type", "project"),
            scope="",
            valid_from=transaction.now,
            origin="capture",
        )
        grounds = filters.require_grounds(fact, candidate["quote"], list(self._citations))
        citation = self._citations[grounds.passage]
        fact = with_derived_id(replace(fact, scope=grounds.passage.scope, evidence=(citation,)))
        filters.require_lasting(fact, grounds)
        filters.require_undocumented(fact, grounds)
        if self._config.capture_personal:
            filters.require_personal(grounds)
        superseded_ids = self._require_new(transaction, fact, grounds)
        fault = transaction.fault_in(fact)
        if fault:
            raise RejectedError("valid", fault.message)
        self._require_room(transaction, is_correction=bool(superseded_ids))
        fact = transaction.add(fact, superseded_ids)
        self._kept.append(fact)
        self._quoted.add(grounds.sentence)
        return fact

    def _require_new(self, transaction: Transaction, fact: Memory, grounds: Grounds) -> list[str]:
        """Reject a fact that the vault already has. Return the ids that a new fact supersedes."""
        if grounds.sentence in self._quoted:
            raise RejectedError("new", "a fact has been made of that quote already")
        owner = Asker(Audience.OWNER, NO_PLACE, transaction.now)
        indexed = self._workspace.index.read(
            lambda reader: nearby(reader, fact, owner), fresh=False
        )
        known = self._kept + indexed
        cosines = dict(zip(known, cosines_with(self._workspace.model, fact, known), strict=True))
        superseded_ids = filters.require_new(fact, grounds, cosines)
        contents = transaction.contents
        for old_id in superseded_ids:
            if transaction.view.approvals.is_approved(old_id) or not contents.is_live(old_id):
                why = "what it would supersede is approved, or only just captured"
                raise RejectedError("new", why)
        if not superseded_ids and contents.live_among(contents.latest_versions(fact.id)):
            raise RejectedError("new", "a live memory has taken over from that title")
        return superseded_ids

    def _require_room(self, transaction: Transaction, *, is_correction: bool) -> None:
        """Reject the fact if the daily cap is reached, or the cooldown is not over.

        Both count across conversations and machines. A correction never waits for the cooldown,
        since the stale fact would be served meanwhile.
        """
        captured_at = []
        for outline in transaction.contents.memories.values():
            if outline.origin == "capture" and LANE_OF[outline.type] == CURATED:
                captured_at.append(parse_time(outline.valid_from))
        cap = self._config.capture_daily_cap
        today = [when for when in captured_at if when.date() >= transaction.now.date()]
        if len(today) + len(self._kept) >= cap:
            raise RejectedError("cap", f"{cap} facts were captured today")
        if is_correction or not captured_at:
            return
        latest = min(transaction.now, max(captured_at))
        ready_at = latest.timestamp() + 60 * self._config.capture_cooldown_minutes
        seconds_left = ready_at - transaction.now.timestamp()
        if seconds_left > 0:
            self._retry_at = ready_at
            raise RejectedError("cooldown", f"it is tried again in {seconds_left:.0f} s")


def _spoken_count(passages: list[Passage]) -> int:
    return sum(passage.is_spoken for passage in passages)
