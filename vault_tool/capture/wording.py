"""Tells from its wording whether a sentence is worth keeping. The patterns are mostly English."""

import re

from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.text.terms import content_terms

# A request to remember: "Please remember that we use tabs". Group 1 is the fact.
EXPLICIT = re.compile(
    r"(?i)^(?:(?:please|and|also|oh),? )*(?:remember|keep in mind)(?: that\b|:)\s*(.+)"
)
# A preference or a decision: "never force-push", "we decided on Postgres".
STANCE = re.compile(
    r"(?i)\b(?:always|never|prefer\w*|rather|instead of|from now on|going forward|in future"
    r"|by default|whenever|every time"
    r"|don['’]?t ever|avoid|stop \w+ing|i (?:like|hate|dislike|expect|insist)"
    r"|i (?:don['’]t|do not) (?:like|want)"
    r"|(?:we|i)(?:['’]ve| have)? (?:decided|agreed|chose|settled)"
    r"|decision|let['’]s (?:go with|stick|standardi[sz]e)|we(?:['’]ll| will) (?:use|go with|keep)"
    r"|we(?:['’]re| are) (?:going with|switching|moving to)|no longer|convention|policy|must"
    r"|remember that|keep in mind|immer|niemals|ab jetzt|всегда|никогда|запомни)\b"
    r"|^(?:please )?(?:don['’]t|do not)\b|总是|永远|不要|记住|必ず|항상|절대"
)
# A pitfall: "turns out the cache is shared", "it fails unless Docker runs".
TRAP = re.compile(
    r"(?i)\b(?:turns out|root cause|gotcha|beware|careful|watch out|silently|only works|workaround"
    r"|(?:fails|breaks|hangs|crashes) (?:if|when|unless|because|without))\b"
)
# A personal detail: "I live in Leeds", "my manager is Sam".
ABOUT_A_PERSON = re.compile(
    r"(?i)\b(?:i(?:['’]m| am) (?:an?|allergic|based|colou?r|left|from)"
    r"|i (?:live|work|prefer|like|hate)"
    r"|call me|birthday|(?:my|our) (?:name|time ?zone|role|wife|husband|partner|son|daughter|kids?"
    r"|mother|father|sister|brother|friend|manager|boss|colleague|team lead))"
)
# Something that is true only for the moment: "for now", "the tests are green", "80% done".
TEMPORARY = re.compile(
    r"(?i)\b(?:today|tonight|tomorrow|yesterday|right now|for now|currently|at the moment|so far"
    r"|temporar\w+|this (?:time|once|morning|afternoon|week|sprint|session|pr|branch|commit|run)"
    r"|next step|in progress|(?:is|are) (?:now )?(?:done|finished|passing|green|merged|fixed)"
    r"|just (?:ran|fixed|added|pushed|finished)|yet)\b|\d+ ?% (?:ready|done|complete)"
)
# A description of the code: "is defined in", "the function parse returns".
OF_THE_CODE = re.compile(
    r"(?i)\b(?:(?:is|are) (?:defined|located|implemented|declared) in|lives in \S+\.\w+"
    r"|(?:function|method|class|file|module) \S* ?(?:returns|takes|contains|exports|imports|has))\b"
)
# A sign that a fact has changed: "we now use", "switched to".
CHANGE = re.compile(
    r"(?i)\b(?:now|instead|no longer|any ?more|switch\w*|changed?|actually|moved?)\b"
)


def sentences(text: str) -> list[str]:
    """Split text into sentences. Code blocks are left out, since they are pasted, not said."""
    prose = re.sub(r"(?s)```.*?(?:```|\Z)", "\n", text)
    parts = re.split(r"\n+|(?<=[.!?]) +|(?<=[。！？])", prose)
    stripped = [part.strip(" -*\t") for part in parts]
    return [sentence for sentence in stripped if sentence]


def is_decision_or_trap(sentence: str) -> bool:
    return bool(STANCE.search(sentence) or TRAP.search(sentence))


def pick_sentences(texts: list[list[str]], budget: int) -> list[list[str]]:
    """Cut several texts down to ``budget`` characters in all, without repeats.

    Each text is a list of sentences. Decisions and traps are picked first, and the texts take
    turns. The result has the picked sentences of each text, in their original order.
    """
    queue = []
    for number, text in enumerate(texts):
        best_first = sorted(text, key=is_decision_or_trap, reverse=True)
        for turn, sentence in enumerate(best_first):
            is_ordinary = not is_decision_or_trap(sentence)
            queue.append((is_ordinary, turn, number, sentence))
    picked_terms: list[set[str]] = []
    picked: list[set[str]] = [set() for _ in texts]
    for _is_ordinary, _turn, number, sentence in sorted(queue):
        terms = content_terms(sentence)
        cost = len(sentence) + len("- \n")  # as an item of a list
        is_repeat = any(terms <= earlier for earlier in picked_terms)
        if len(terms) >= 2 and cost <= budget and not is_repeat:
            budget -= cost
            picked_terms.append(terms)
            picked[number].add(sentence)
    result = []
    for text, picked_from_text in zip(texts, picked, strict=True):
        result.append(
            [sentence for sentence in without_repeats(text) if sentence in picked_from_text]
        )
    return result
