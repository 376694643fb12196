"""Measures how well a prompt matches one sentence of a note, or one of its cue prompts."""

import heapq
import re

from vault_tool.recall import tuning
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.ranking import Match, Ranking
from vault_tool.recall.text.prompt_words import prompt_words
from vault_tool.recall.text.terms import letters_of, term_counts, with_word_pieces

_BODY_CHARACTERS_READ = 12_000
_SENTENCE_END = re.compile(r"\n+|(?<=[.!?]) |[。！？]")
_MOST_TEXTS_ANALYSED = 2


class SentenceMatch:
    """Compares the prompt behind a ranking with the sentences and cue prompts of one memory."""

    def __init__(self, ranking: Ranking, memory: IndexedMemory, matches: list[Match]) -> None:
        self._ranking = ranking
        self._memory = memory
        self._letters_and_worth = [(letters_of(match.term), match.worth) for match in matches]

    def best_sentence(self) -> float:
        """Return the total worth of the prompt's words in the sentence where that is highest."""
        text = f"{self._memory.head}\n{self._memory.body[:_BODY_CHARACTERS_READ]}"
        sentences = self._likeliest_texts(_SENTENCE_END.split(text))
        return max(map(self._worth_within, sentences), default=0)

    def best_cue(self) -> float:
        """Return the share of the best cue prompt that is in the prompt, less what chance gives."""
        prompts = self._memory.cues.prompts
        if not prompts:
            return 0
        by_chance = tuning.CUE_BY_CHANCE * min(1, len(prompts) / tuning.USUAL_CUES)
        signal = max(map(self._share_of, self._likeliest_texts(prompts))) - by_chance
        if signal < 0 and self._share_of(self._memory.title) >= tuning.MOST_OF_A_TITLE:
            return 0  # cues must not make a note harder to find by its name
        return signal

    def _likeliest_texts(self, texts: list[str]) -> list[str]:
        """Pick the texts most likely to match, by substring search, since analysing all is slow."""
        if len(texts) <= _MOST_TEXTS_ANALYSED:
            return texts
        return heapq.nlargest(_MOST_TEXTS_ANALYSED, texts, key=self._rough_worth)

    def _rough_worth(self, text: str) -> float:
        lower = text.lower()
        return sum(worth for letters, worth in self._letters_and_worth if letters in lower)

    def _share_of(self, text: str) -> float:
        """Return the share of a short text that is in the prompt, from 0 to nearly 1."""
        shared = self._worth_within(text)
        if not shared:
            return 0
        whole = sum(map(self._ranking.worth_of, prompt_words(text)))
        return min(shared, whole) / (whole + 1)

    def _worth_within(self, text: str) -> float:
        return self._ranking.worth_within(with_word_pieces(term_counts(text)))
