"""Tells whether two memories are copies, so that recall brings only one of them."""

from functools import lru_cache

from vault_tool.recall.index.record import IndexedMemory

_LEAST_SHARED_BY_A_COPY = 0.6  # a share of the distinct words of the text that has more


def is_copy(one: IndexedMemory, two: IndexedMemory) -> bool:
    """Whether two memories are the same fact, and also share most of their exact words.

    The cheap test of words comes first, because the hook has many unrelated pairs to try.
    """
    first = _plain_words(one.body or one.title)
    second = _plain_words(two.body or two.title)
    least = _LEAST_SHARED_BY_A_COPY * max(len(first), len(second))
    if min(len(first), len(second)) < least or len(first & second) < least:
        return False
    from vault_tool.recall.similarity import is_same_fact  # seldom needed

    return is_same_fact(one, two)


@lru_cache(maxsize=512)
def _plain_words(text: str) -> frozenset[str]:
    return frozenset(text.lower().split())
