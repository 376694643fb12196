"""What a prompt brings: a memory's text, one line that names it, or nothing."""

from collections.abc import Mapping
from typing import NamedTuple

from vault_tool.memory.lanes import CURATED, LANES
from vault_tool.recall import tuning
from vault_tool.recall.index.storage import Reader, Stored
from vault_tool.recall.reach import Place, Reach
from vault_tool.recall.relevance import Admits, Candidate, candidates

MOST = 3
_MOST_FOR_AN_ERROR = 2
_WORDS_IN_A_REASON = 4


class Choice(NamedTuple):
    """A memory that is worth the agent's attention."""

    stored: Stored
    with_text: bool
    """If not, it gets a line."""
    reason: str
    """For `why`."""
    worth: Mapping[str, float] = {}
    """Of each term that matched, for choosing a passage of a long memory."""
    is_doubtful: bool = False
    """Whether it is a line that only just made it."""


def for_prompt(
    reader: Reader, prompt: str, place: Place, admits: Admits = lambda _: True
) -> list[Choice]:
    """Best first, lane by lane."""
    chosen: list[Choice] = []
    for lane in LANES:
        if len(chosen) < MOST:
            chosen += choose(candidates(reader, lane, prompt, place, admits), place)
    return chosen[:MOST]


def for_error(reader: Reader, error: str, place: Place, admits: Admits) -> list[Choice]:
    """A failed command's output shares words with many of its project's notes, so it needs more."""
    if not place.is_project:
        return for_prompt(reader, error, place, admits)[:_MOST_FOR_AN_ERROR]
    found = candidates(reader, CURATED, error, place, admits)
    best = max(found, key=lambda candidate: candidate.margin, default=None)
    if not best or best.margin < tuning.DOUBTFUL * best.trust:
        return []
    is_sure = best.margin >= tuning.SURE_OF_AN_ERROR * best.trust
    return [choice_of(best, with_text=is_sure and best.reach != Reach.ELSEWHERE)]


def choose(found: list[Candidate], place: Place) -> list[Choice]:
    """Those above the floor. With one of them, those just below it get a line."""
    found = sorted(found, key=lambda candidate: -candidate.margin)
    if not found or found[0].margin < 0:
        return []
    lowest = -tuning.RUNNER_UP_IN_A_PROJECT if place.is_project else -tuning.RUNNER_UP
    if found[0].reach == Reach.HERE:
        lowest = 0  # the project's other notes share its words, and so come close by chance
    return [
        choice_of(candidate, with_text=_deserves_text(candidate, place))
        for candidate in found
        if candidate.margin >= lowest
    ]


def choice_of(candidate: Candidate, *, with_text: bool) -> Choice:
    worth = {match.term: match.worth for match in candidate.matches}
    is_doubtful = not with_text and candidate.margin < tuning.DOUBTFUL * candidate.trust
    return Choice(candidate.stored, with_text, _reason(candidate), worth, is_doubtful)


def _deserves_text(candidate: Candidate, place: Place) -> bool:
    """In a working conversation most prompts resemble some note, unless there are few notes."""
    if not place.is_project or candidate.reach == Reach.ASKED:
        return candidate.margin >= 0
    if candidate.reach == Reach.ELSEWHERE:
        return False
    sure = tuning.SURE_OF_A_RULE if candidate.stored["is_rule"] else tuning.SURE_OF_A_FACT
    if candidate.stored["cues"]["prompts"] or candidate.reach == Reach.PERHAPS:
        sure += tuning.SURER
    return candidate.margin >= sure * candidate.trust


def _reason(candidate: Candidate) -> str:
    """Names only words that the note has too, since prompts are never kept."""
    exact = [match for match in candidate.matches if match.is_exact]
    exact.sort(key=lambda match: -match.points)
    shared = list(dict.fromkeys(match.word for match in exact))[:_WORDS_IN_A_REASON]
    reason = f"shares {', '.join(shared)}" if shared else "has related words"
    if candidate.signals.cue > 0:
        reason += "; is like a cue prompt"
    return f"{reason}; {candidate.margin:+.1f} from the floor; {candidate.reach}"
