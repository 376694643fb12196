"""Measures how well a prompt matches one sentence of a note, or one of its cue prompts."""

import heapq
import re

from vault_tool.recall import tuning
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.ranking import Match, Ranking
from vault_tool.recall.text.prompt_words import prompt_words
from vault_tool.recall.text.terms import letters_of, term_counts, with_word_pieces

_CHARACTERS_READ = 12_000
_SENTENCE_END = re.compile(r"\n+|(?<=[.!?]) |[。！？]")
_TEXTS_ANALYSED = 2


class SentenceMatch:
    def __init__(self, ranking: Ranking, memory: IndexedMemory, matches: list[Match]) -> None:
        self._ranking = ranking
        self._memory = memory
        self._letters = [(letters_of(match.term), match.worth) for match in matches]

    def best_sentence(self) -> float:
        """Return the most worth of the prompt's words that any one sentence has."""
        text = f"{self._memory.head}\n{self._memory.body[:_CHARACTERS_READ]}"
        sentences = self._likeliest(_SENTENCE_END.split(text))
        return max(map(self._worth_within, sentences), default=0)

    def best_cue(self) -> float:
        """Return how much of one cue prompt the prompt has, less what chance gives."""
        prompts = self._memory.cues.prompts
        if not prompts:
            return 0
        by_chance = tuning.CUE_BY_CHANCE * min(1, len(prompts) / tuning.USUAL_CUES)
        signal = max(map(self._share_of, self._likeliest(prompts))) - by_chance
        if signal < 0 and self._share_of(self._memory.title) >= tuning.MOST_OF_A_TITLE:
            return 0  # cues must not make a note harder to find by its name
        return signal

    def _likeliest(self, texts: list[str]) -> list[str]:
        """Pick a few by a plain search for letters, since to analyse them all is slow."""
        if len(texts) <= _TEXTS_ANALYSED:
            return texts
        return heapq.nlargest(_TEXTS_ANALYSED, texts, key=self._rough_worth)

    def _rough_worth(self, text: str) -> float:
        lower = text.lower()
        return sum(worth for letters, worth in self._letters if letters in lower)

    def _share_of(self, text: str) -> float:
        """Return how much of a short text the prompt has, from 0 to nearly 1."""
        shared = self._worth_within(text)
        if not shared:
            return 0
        whole = sum(map(self._ranking.worth_of, prompt_words(text)))
        return min(shared, whole) / (whole + 1)

    def _worth_within(self, text: str) -> float:
        return self._ranking.worth_within(with_word_pieces(term_counts(text)))
