"""How people word what is meant to last, and what is not. Mostly English."""

import re

from vault_tool.recall.text.terms import is_stopword, term, words

EXPLICIT = re.compile(
    r"(?i)^(?:(?:please|and|also|oh),? )*(?:remember|keep in mind)(?: that\b|:)\s*(.+)"
)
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
TRAP = re.compile(
    r"(?i)\b(?:turns out|root cause|gotcha|beware|careful|watch out|silently|only works|workaround"
    r"|(?:fails|breaks|hangs|crashes) (?:if|when|unless|because|without))\b"
)
ABOUT_A_PERSON = re.compile(
    r"(?i)\b(?:i(?:['’]m| am) (?:an?|allergic|based|colou?r|left|from)"
    r"|i (?:live|work|prefer|like|hate)"
    r"|call me|birthday|(?:my|our) (?:name|time ?zone|role|wife|husband|partner|son|daughter|kids?"
    r"|mother|father|sister|brother|friend|manager|boss|colleague|team lead))"
)
PASSING = re.compile(
    r"(?i)\b(?:today|tonight|tomorrow|yesterday|right now|for now|currently|at the moment|so far"
    r"|temporar\w+|this (?:time|once|morning|afternoon|week|sprint|session|pr|branch|commit|run)"
    r"|next step|in progress|(?:is|are) (?:now )?(?:done|finished|passing|green|merged|fixed)"
    r"|just (?:ran|fixed|added|pushed|finished)|yet)\b|\d+ ?% (?:ready|done|complete)"
)
OF_THE_CODE = re.compile(
    r"(?i)\b(?:(?:is|are) (?:defined|located|implemented|declared) in|lives in \S+\.\w+"
    r"|(?:function|method|class|file|module) \S* ?(?:returns|takes|contains|exports|imports|has))\b"
)
CHANGE = re.compile(
    r"(?i)\b(?:now|instead|no longer|any ?more|switch\w*|changed?|actually|moved?)\b"
)


def sentences(text: str) -> list[str]:
    """Without code blocks, which are pasted rather than said."""
    prose = re.sub(r"(?s)```.*?(?:```|\Z)", "\n", text)
    return [
        s
        for part in re.split(r"\n+|(?<=[.!?]) +|(?<=[。！？])", prose)
        if (s := part.strip(" -*\t"))
    ]


def terms(text: str) -> set[str]:
    return {term(word) for word in words(text) if not is_stopword(word)}


def pick_sentences(texts: list[list[str]], budget: int) -> list[list[str]]:
    """From each list of sentences in turn, decisions and traps first, without repeats."""
    queues = [sorted(t, key=lambda s: not (STANCE.search(s) or TRAP.search(s))) for t in texts]
    turns = sorted(
        (not (STANCE.search(s) or TRAP.search(s)), rank, n, s)
        for n, queue in enumerate(queues)
        for rank, s in enumerate(queue)
    )
    taken: list[set[str]] = []
    chosen: set[tuple[int, str]] = set()
    for *_, number, sentence in turns:
        own = terms(sentence)
        if (
            len(own) >= 2
            and len(sentence) + 3 <= budget
            and not any(own <= other for other in taken)
        ):
            budget -= len(sentence) + 3
            taken.append(own)
            chosen.add((number, sentence))
    return [[s for s in dict.fromkeys(text) if (n, s) in chosen] for n, text in enumerate(texts)]
