"""Ways to reword a note, for planting copies of it. Each takes a memory and a source of chance."""

import random
import re
from dataclasses import replace

from vault_tool import Memory

_SYNONYMS = """
    use:employ run:execute always:invariably make:create check:verify fix:repair add:include
    user:person before:ahead-of after:following need:require needs:requires keep:retain new:fresh
    change:modify changes:modifications remove:delete error:fault bug:defect issue:problem
    file:document files:documents work:task start:begin stop:halt ask:query wants:prefers
    show:display read:inspect write:author test:trial tests:trials code:source first:initially
    only:solely same:identical every:each because:since when:whenever must:has-to should:ought-to
    never:at-no-time don't:do-not instead:rather small:minor large:big real:actual rule:policy
    project:codebase repo:repository apply:follow why:reason fails:breaks find:locate also:too
"""
SYNONYMS = dict(pair.split(":") for pair in _SYNONYMS.split())
_PROSE_WORD = re.compile(r"(?<![\w`/.-])[A-Za-z][a-z']+(?![\w`/-])")
_ADDED = (
    "This came up again last week, and cost most of an afternoon.",
    "Mention it to whoever joins the team next.",
    "Ask the owner if a case seems to be an exception.",
)


def exact(memory: Memory, chance: random.Random) -> Memory:
    return memory


def new_title(memory: Memory, chance: random.Random) -> Memory:
    return replace(memory, title=f"Lesson {chance.randrange(10**6)}", description=None)


def synonyms(memory: Memory, chance: random.Random) -> Memory:
    def swap(word: re.Match[str]) -> str:
        return SYNONYMS.get(word[0].lower(), word[0]).replace("-", " ")

    return replace(memory, body=_PROSE_WORD.sub(swap, memory.body))


def other_words(memory: Memory, chance: random.Random) -> Memory:
    """Replace a quarter of the longer words, wherever they occur, by words that mean nothing."""
    longer = sorted({word for word in _PROSE_WORD.findall(memory.body) if len(word) > 3})
    swaps = {word: word[::-1].lower() for word in chance.sample(longer, len(longer) // 4)}
    body = _PROSE_WORD.sub(lambda word: swaps.get(word[0], word[0]), memory.body)
    return replace(memory, body=body)


def reordered(memory: Memory, chance: random.Random) -> Memory:
    sentences = sentences_of(memory)
    chance.shuffle(sentences)
    return replace(memory, body=" ".join(sentences))


def shortened(memory: Memory, chance: random.Random) -> Memory:
    """Drop a quarter of the sentences, or at least one if there are several."""
    sentences = sentences_of(memory)
    for _ in range(min(len(sentences) - 1, max(1, len(sentences) // 4))):
        del sentences[chance.randrange(len(sentences))]
    return replace(memory, body="\n".join(sentences))


def lengthened(memory: Memory, chance: random.Random) -> Memory:
    return replace(memory, body=f"{memory.body}\n\n{chance.choice(_ADDED)}")


def reformatted(memory: Memory, chance: random.Random) -> Memory:
    bullets = [f"* {re.sub(r'[`*#]', '', sentence)}" for sentence in sentences_of(memory)]
    return replace(memory, body="\n".join(bullets))


def all_at_once(memory: Memory, chance: random.Random) -> Memory:
    for reword in (new_title, synonyms, shortened, lengthened, reordered, reformatted):
        memory = reword(memory, chance)
    return memory


def sentences_of(memory: Memory) -> list[str]:
    return [part for part in re.split(r"\n+|(?<=[.!?]) +", memory.body) if part.strip()]


REWORDINGS = (
    exact,
    new_title,
    synonyms,
    other_words,
    reordered,
    shortened,
    lengthened,
    reformatted,
    all_at_once,
)
