"""How close a prompt is to one sentence of a note, or to one of its cue prompts."""

import heapq
import re

from vault_tool.recall import tuning
from vault_tool.recall.index.storage import Stored
from vault_tool.recall.index.weights import head_of
from vault_tool.recall.ranking import Match, Ranking
from vault_tool.recall.text.prompt_words import prompt_words
from vault_tool.recall.text.terms import letters_of, term_counts, with_pieces

_READ = 12_000
_SENTENCE_END = re.compile(r"\n+|(?<=[.!?]) |[。！？]")
_ANALYSED = 2


class SentenceMatch:
    def __init__(self, ranking: Ranking, stored: Stored, matches: list[Match]) -> None:
        self._ranking, self._stored = ranking, stored
        self._letters = [(letters_of(match.term), match.worth) for match in matches]

    def best_sentence(self) -> float:
        """What the prompt's words are worth that one sentence has."""
        text = f"{head_of(self._stored)}\n{self._stored['body'][:_READ]}"
        return max(map(self._worth_within, self._likeliest(_SENTENCE_END.split(text))), default=0)

    def best_cue(self) -> float:
        """How much of one cue prompt the prompt has, less what chance gives."""
        prompts = self._stored["cues"]["prompts"]
        if not prompts:
            return 0
        by_chance = tuning.CUE_BY_CHANCE * min(1, len(prompts) / tuning.USUAL_CUES)
        signal = max(map(self._share_of, self._likeliest(prompts)), default=0) - by_chance
        if signal < 0 and self._share_of(self._stored["title"]) >= tuning.MOST_OF_A_TITLE:
            return 0  # cues must not make a note harder to find by its name
        return signal

    def _likeliest(self, texts: list[str]) -> list[str]:
        """Picked by a search for letters, since to analyse them all took a third of the hook."""
        if len(texts) <= _ANALYSED:
            return texts
        return heapq.nlargest(_ANALYSED, texts, key=self._rough_worth)

    def _rough_worth(self, text: str) -> float:
        lower = text.lower()
        return sum(worth for letters, worth in self._letters if letters in lower)

    def _share_of(self, text: str) -> float:
        """How much of a short text the prompt has."""
        shared = self._worth_within(text)
        if not shared:
            return 0
        whole = sum(map(self._ranking.worth_of, prompt_words(text)))
        return min(shared, whole) / (whole + 1)

    def _worth_within(self, text: str) -> float:
        return self._ranking.worth_within(with_pieces(term_counts(text)))
