"""The filters that a proposed fact has to pass. They apply whatever the summariser claims.

Each raises `RejectedError`. `docs/upkeep.md` lists them by the error's `filter_name`.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from vault_tool.capture import wording
from vault_tool.capture.evidence import USER, Passage
from vault_tool.machine.files import read_text
from vault_tool.machine.projects import project_root
from vault_tool.memory.ids import title_key
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.recall.similarity import has_same_subject, opening_terms
from vault_tool.recall.statement import negated_in, numbers_in
from vault_tool.recall.text.terms import content_terms, share_within

_SHORTEST_QUOTE = 12
_LEAST_SHARE_IN_QUOTE = 0.4
"""The share of the terms in a fact's title that its quoted sentence must have."""
_DOCUMENTED_SHARE = 0.8
"""A fact is documented if one sentence of the docs has this share of the terms in its title."""
_LONGEST_SINGLE_FACT = 600
"""A body with this many characters or more is taken to hold several facts."""
_DOC_GLOBS = ("README*", "CLAUDE.md", "AGENTS.md", "CONTRIBUTING*", "docs/*.md")
_MOST_DOC_FILES = 50
_CHARACTERS_READ_OF_A_DOC = 100_000


class RejectedError(Exception):
    def __init__(self, filter_name: str, why: str) -> None:
        super().__init__(filter_name, why)
        self.filter_name = filter_name
        self.why = why


class Grounds(NamedTuple):
    """Where a fact was said."""

    passage: Passage
    sentence: str
    """The whole sentence or sentences of the quote, since a clipped quote can say the opposite."""


def require_grounds(fact: Memory, quote: str, passages: list[Passage]) -> Grounds:
    """Return where the fact was said.

    Reject the fact unless its quote is in the evidence, states a preference, a decision or a trap,
    and agrees with the fact.
    """
    grounds = _find_quote(quote, passages)
    said = grounds.sentence
    if not _states_something(grounds):
        raise RejectedError("grounded", "the quote states no preference, decision or trap")
    text = f"{fact.title} {fact.body}"
    claimed = content_terms(fact.title)
    invented_numbers = numbers_in(text) - numbers_in(grounds.passage.text)
    if invented_numbers or share_within(claimed, content_terms(said)) < _LEAST_SHARE_IN_QUOTE:
        raise RejectedError("grounded", "the fact says more than its quote")
    terms_negated_in_quote, terms_negated_in_fact = negated_in(said), negated_in(text)
    adds_a_negation = terms_negated_in_fact and not terms_negated_in_quote
    claims_what_was_negated = share_within(terms_negated_in_quote, claimed) > 0.5
    drops_a_negation = claims_what_was_negated and not terms_negated_in_fact
    if adds_a_negation or drops_a_negation:
        raise RejectedError("grounded", "the fact and its quote differ in a negation")
    return grounds


def require_lasting(fact: Memory, grounds: Grounds) -> None:
    temporary = wording.TEMPORARY.search(f"{fact.title}\n{grounds.sentence}")
    if temporary:
        raise RejectedError("lasting", f"it is about the moment ({temporary[0]})")


def require_personal(grounds: Grounds) -> None:
    if not wording.ABOUT_A_PERSON.search(grounds.sentence):
        raise RejectedError("personal", "it is not about a person")


def require_undocumented(fact: Memory, grounds: Grounds) -> None:
    if wording.OF_THE_CODE.search(f"{fact.title}\n{grounds.sentence}"):
        raise RejectedError("undocumented", "it describes the code")
    claimed = content_terms(fact.title)
    for name, sentence in _sentences_of_docs(project_root(Path(grounds.passage.cwd))):
        if share_within(claimed, content_terms(sentence)) >= _DOCUMENTED_SHARE:
            raise RejectedError("undocumented", f"{name} says it")


def require_new(fact: Memory, grounds: Grounds, nearby: Mapping[Memory, float | None]) -> list[str]:
    """Reject a fact that is known. Return the ids that it supersedes: one or none.

    ``nearby`` has the memories that the fact may repeat, each with its cosine if there is a model.
    """
    for known, cosine in nearby.items():
        is_same_scope = known.scope == fact.scope
        has_same_title = is_same_scope and title_key(known.title) == title_key(fact.title)
        if not has_same_title and not has_same_subject(fact.title, grounds.sentence, known, cosine):
            continue
        if not _is_a_change(fact, grounds, known):
            raise RejectedError("new", f"{known.id} has it")
        if known.approved:
            raise RejectedError("new", f"it would retire {known.id}, which the owner approved")
        # A long note holds more than this one fact, so it stays.
        if has_same_title or (is_same_scope and len(known.body) < _LONGEST_SINGLE_FACT):
            return [known.id]
    return []


def _find_quote(quote: str, passages: list[Passage]) -> Grounds:
    """Find the passage and the sentences of a quote. The user's passages are preferred."""
    wanted = _normalise(quote).rstrip(".")
    with_quote = [passage for passage in passages if wanted in _normalise(passage.text)]
    if not with_quote:
        raise RejectedError("grounded", "the quote is not in the evidence")
    if len(wanted) < _SHORTEST_QUOTE:
        raise RejectedError("grounded", "the quote is too short")
    by_the_user = [passage for passage in with_quote if passage.role == USER]
    passage = (by_the_user or with_quote)[0]
    quoted_sentences = []
    for sentence in wording.sentences(passage.text):
        is_within_quote = (
            len(sentence) >= _SHORTEST_QUOTE and _normalise(sentence).rstrip(".") in wanted
        )
        if wanted in _normalise(sentence) or is_within_quote:
            quoted_sentences.append(sentence)
    return Grounds(passage, " ".join(quoted_sentences))


def _states_something(grounds: Grounds) -> bool:
    """Whether the quoted sentence states a trap, a preference or a decision.

    The agent may report a trap, but only the user can state a preference or a decision.
    """
    said = grounds.sentence
    if said.endswith("?"):
        return False
    if wording.TRAP.search(said):
        return True
    is_stated = (
        wording.STANCE.search(said)
        or wording.ABOUT_A_PERSON.search(said)
        or wording.EXPLICIT.match(said)
    )
    return bool(is_stated) and grounds.passage.role == USER


def _is_a_change(fact: Memory, grounds: Grounds, known: Memory) -> bool:
    """Whether the fact changes ``known``, rather than repeating it.

    It does if its title has a new number, or if its title has a new word and its quote is worded as
    a change.
    """
    if numbers_in(fact.title) - numbers_in(f"{known.title} {known.body}"):
        return True
    new_terms = content_terms(fact.title) - opening_terms(known)
    return bool(new_terms and wording.CHANGE.search(grounds.sentence))


def _normalise(text: str) -> str:
    return one_line(text.casefold().replace("’", "'"))


def _sentences_of_docs(root: Path) -> Iterator[tuple[str, str]]:
    """Yield each sentence of a checkout's docs, with the name of its file."""
    files: list[Path] = []
    for pattern in _DOC_GLOBS:
        files += filter(Path.is_file, root.glob(pattern))
    for file in files[:_MOST_DOC_FILES]:
        for sentence in wording.sentences(read_text(file)[:_CHARACTERS_READ_OF_A_DOC]):
            yield file.name, sentence
