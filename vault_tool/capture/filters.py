"""The gates that a proposed fact has to pass. They hold whatever the summariser claims."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from vault_tool.capture import wording
from vault_tool.capture.evidence import USER, Passage
from vault_tool.capture.wording import terms
from vault_tool.machine.projects import project_root
from vault_tool.memory.ids import title_key
from vault_tool.memory.record import Memory
from vault_tool.recall.similarity import negated_in, numbers_in
from vault_tool.recall.text.terms import share_within

_SHORTEST_QUOTE = 12
_SUPPORTED, _DOCUMENTED, _SAME_SUBJECT = 0.4, 0.8, 0.6
_DOCS = ("README*", "CLAUDE.md", "AGENTS.md", "CONTRIBUTING*", "docs/*.md")


class Stopped(Exception):  # noqa: N818
    """With the name of the gate, and why."""


class Grounds(NamedTuple):
    passage: Passage
    sentence: str
    """The whole of what the quote is from, since a clipped quote can say the opposite."""


def grounds_for(fact: Memory, quote: str, passages: list[Passage]) -> Grounds:
    """It is a real preference, decision or trap, and someone said it."""
    wanted = _plain(quote).rstrip(".")
    sources = [p for p in passages if len(wanted) >= _SHORTEST_QUOTE and wanted in _plain(p.text)]
    if not sources:
        raise Stopped("grounded", "the quote is not in the evidence")
    passage = min(sources, key=lambda source: source.role != USER)
    parts = (
        s
        for s in wording.sentences(passage.text)
        if wanted in _plain(s) or (len(s) >= _SHORTEST_QUOTE and _plain(s).rstrip(".") in wanted)
    )
    said = " ".join(parts)
    is_stated = (
        wording.STANCE.search(said)
        or wording.ABOUT_A_PERSON.search(said)
        or wording.EXPLICIT.match(said)
    )
    if said.endswith("?") or not (
        wording.TRAP.search(said) or (is_stated and passage.role == USER)
    ):
        raise Stopped("grounded", "the quote states no preference, decision or trap")
    text = f"{fact.title} {fact.body}"
    if share_within(terms(fact.title), terms(said)) < _SUPPORTED or numbers_in(text) - numbers_in(
        passage.text
    ):
        raise Stopped("grounded", "the fact says more than its quote")
    denied, claimed = negated_in(said), terms(fact.title)
    if bool(denied) != bool(negated_in(text)) and (
        not denied or share_within(denied, claimed) > 0.5
    ):
        raise Stopped("grounded", "the fact and its quote differ in a negation")
    return Grounds(passage, said)


def require_lasting(fact: Memory, grounds: Grounds) -> None:
    if passing := wording.PASSING.search(f"{fact.title}\n{grounds.sentence}"):
        raise Stopped("lasting", f"it is about the moment ({passing[0]})")


def require_personal(fact: Memory, grounds: Grounds) -> None:
    if not wording.ABOUT_A_PERSON.search(grounds.sentence):
        raise Stopped("personal", "it is not about a person")


def require_undocumented(fact: Memory, grounds: Grounds) -> None:
    if wording.OF_THE_CODE.search(f"{fact.title}\n{grounds.sentence}"):
        raise Stopped("undocumented", "it describes the code")
    own = terms(fact.title)
    for name, sentence in _documented(project_root(Path(grounds.passage.cwd))):
        if share_within(own, sentence) >= _DOCUMENTED:
            raise Stopped("undocumented", f"{name} says it")


def replaced_by(
    fact: Memory, grounds: Grounds, nearby: list[Memory], is_alike: Callable[[Memory], bool]
) -> list[str]:
    """Nothing, for a new fact; the old version, for a changed one. A known one is stopped."""
    for known in nearby:
        subject = terms(f"{known.title} {known.description or ''} {known.body[:300]}")
        is_namesake = title_key(known.title) == title_key(fact.title) and known.scope == fact.scope
        shared = (
            share_within(terms(fact.title), subject),
            share_within(terms(known.title), terms(grounds.sentence)),
        )
        if not (is_namesake or is_alike(known) or max(shared) >= _SAME_SUBJECT):
            continue
        has_new_number = numbers_in(fact.title) - numbers_in(f"{known.title} {known.body}")
        has_new_word = not terms(fact.title) <= subject
        is_change = has_new_number or (has_new_word and wording.CHANGE.search(grounds.sentence))
        if not is_change:
            raise Stopped("new", f"{known.id} has it")
        if known.approved:
            raise Stopped("new", f"it would retire {known.id}, which the owner approved")
        if known.scope == fact.scope and (is_namesake or len(known.body) < 600):
            return [known.id]  # a long note holds more than this one fact, so it stays
    return []


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def _documented(root: Path) -> Iterator[tuple[str, set[str]]]:
    for file in [file for pattern in _DOCS for file in root.glob(pattern) if file.is_file()][:50]:
        text = file.read_text(encoding="utf-8", errors="replace")[:100_000]
        yield from ((file.name, terms(sentence)) for sentence in wording.sentences(text))
