"""Chooses what a prompt brings: a memory's text, one line that names it, or nothing."""

from vault_tool.memory.lanes import CURATED, LANES
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall import tuning
from vault_tool.recall.asker import Asker
from vault_tool.recall.choice import Choice
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.reach import Place, Reach
from vault_tool.recall.relevance import Candidate, IsCurrent, always_current, candidates

MOST_FOR_A_PROMPT = 3
_MOST_FOR_AN_ERROR = 2
_WORDS_IN_A_REASON = 4


def for_prompt(
    reader: Reader, prompt: str, asker: Asker, is_current: IsCurrent = always_current
) -> list[Choice]:
    """Return the few memories that a prompt should bring: lane by lane, and the best first."""
    chosen: list[Choice] = []
    for lane in LANES:
        if len(chosen) < MOST_FOR_A_PROMPT:
            chosen += choose(candidates(reader, lane, prompt, asker, is_current), asker.place)
    return chosen[:MOST_FOR_A_PROMPT]


def for_error(reader: Reader, error: str, asker: Asker, is_current: IsCurrent) -> list[Choice]:
    """Return the memories that a failed command's output should bring.

    In a project, at most one memory is returned. It needs a wider margin, because the output shares
    words with many of the project's notes.
    """
    if not asker.place.is_project:
        return for_prompt(reader, error, asker, is_current)[:_MOST_FOR_AN_ERROR]
    found = candidates(reader, CURATED, error, asker, is_current)
    best = max(found, key=lambda candidate: candidate.margin, default=None)
    if not best or not best.is_above_floor_by(tuning.DOUBTFUL_MARGIN):
        return []
    is_sure = best.is_above_floor_by(tuning.TEXT_MARGIN_AFTER_AN_ERROR)
    return [choice_of(best, with_text=is_sure and best.reach != Reach.ELSEWHERE)]


def choose(found: list[Candidate], place: Place) -> list[Choice]:
    """Choose the candidates above the floor, and then a line for each runner-up just below it.

    If no candidate is above the floor, nothing is chosen.
    """
    found = sorted(found, key=lambda candidate: candidate.margin, reverse=True)
    if not found or found[0].margin < 0:
        return []
    if found[0].reach == Reach.HERE:
        # No runners-up: the project's other notes share its words, and so come close by chance.
        lowest_margin = 0.0
    elif place.is_project:
        lowest_margin = -tuning.RUNNER_UP_IN_A_PROJECT
    else:
        lowest_margin = -tuning.RUNNER_UP
    return [
        choice_of(candidate, with_text=_deserves_text(candidate, place))
        for candidate in found
        if candidate.margin >= lowest_margin
    ]


def choice_of(candidate: Candidate, *, with_text: bool) -> Choice:
    worth = {match.term: match.worth for match in candidate.matches}
    is_doubtful = not with_text and not candidate.is_above_floor_by(tuning.DOUBTFUL_MARGIN)
    return Choice(candidate.memory, with_text, _reason(candidate), worth, is_doubtful)


def _deserves_text(candidate: Candidate, place: Place) -> bool:
    """Whether a candidate should arrive with its text, and not just as a line.

    In a project most prompts resemble some note, so there the text needs a clear match.
    """
    if not place.is_project or candidate.reach == Reach.NAMED_OR_NO_PROJECT:
        return candidate.margin >= 0
    if candidate.reach == Reach.ELSEWHERE:
        return False
    needed = tuning.TEXT_MARGIN_FOR_A_FACT
    if candidate.memory.is_rule:
        needed = tuning.TEXT_MARGIN_FOR_A_RULE
    if candidate.memory.cues.prompts or candidate.reach == Reach.PERHAPS:
        needed += tuning.EXTRA_TEXT_MARGIN
    return candidate.is_above_floor_by(needed)


def _reason(candidate: Candidate) -> str:
    """Say why a candidate was chosen, for the command `why`.

    Prompts are never kept, so the reason names only words that the note has too.
    """
    exact = [match for match in candidate.matches if match.is_exact]
    exact.sort(key=lambda match: match.points, reverse=True)
    shared = without_repeats(match.word for match in exact)[:_WORDS_IN_A_REASON]
    reason = f"shares {', '.join(shared)}" if shared else "has related words"
    if candidate.signals.cue > 0:
        reason += "; is like a cue prompt"
    return f"{reason}; {candidate.margin:+.1f} from the floor; {candidate.reach}"
