"""Judges whether a value is a credential. The surer its place, the less it has to look like one."""

import re

from vault_tool.memory.secrets.descriptions import is_description, is_remark
from vault_tool.memory.secrets.placeholders import is_example, is_placeholder
from vault_tool.memory.secrets.words import has_digit, is_plain, is_random, words

_SYMBOL_INSIDE = re.compile(r"[^\w\s./:,'’()+-][^\W_]|[^\W_][^\w\s./:,'’()+!?-]|[!?][!?#$%]")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_KEY_ALPHABET = re.compile(r"[\w+/=.~-]+", re.ASCII)


def is_key(value: str, shortest: int = 12) -> bool:
    """Whether a value looks as if a machine generated it."""
    if len(value) < shortest or " " in value or not value.isascii():
        return False
    if re.fullmatch(r"\d+(?:-\d{4,})*", value):
        return len(value) >= 20 and not is_example(value)
    return is_random(value) and not is_placeholder(value)


def is_long_key(value: str) -> bool:
    """Whether a value is long enough to be a key where ids stand too, and is not a UUID."""
    return is_key(value, 20) and bool(_KEY_ALPHABET.fullmatch(value)) and not _UUID.search(value)


def is_unmistakable_key(value: str) -> bool:
    """Whether a value is a long key that cannot be the hash of a commit or an image."""
    if len(value) == 32 and value.isalnum():
        return is_long_key(value)
    longest = max(re.split("[-_./]", value), key=len)
    if len(longest) < 14 or longest in (longest.lower(), longest.upper()):
        return False
    return is_long_key(value)


def is_strong_password(value: str) -> bool:
    """Whether a value mixes letters with digits or symbols in a way that no word or name does."""
    if len(value) < 6 or " " in value or is_placeholder(value):
        return False
    if _UNSPACED_SCRIPT.search(value):  # such a value can be a whole sentence
        return bool(re.fullmatch(r"\w{2,8}[!@#]?[0-9]{3,}[!@#$%&*]*", value))
    bare = value.rstrip('!?"}]')
    if is_plain(bare) or is_plain(re.sub("[+=<>]", "-", bare)):
        return False
    if re.fullmatch(r"\(?[a-z]{1,9}\)?", value):  # an abbreviation, however odd its letters
        return False
    if _SYMBOL_INSIDE.search(bare):
        return True
    if is_remark(bare):
        return is_random(value, share=0.7)
    return is_random(value) or has_digit(value)


def is_unmistakable_password(value: str) -> bool:
    """Whether a value has both cases, a digit and a symbol, as no name or id has."""
    kinds = ("[a-z]", "[A-Z]", "[0-9]", "[!@#$%^&*]")
    return all(re.search(kind, value) for kind in kinds) and is_strong_password(value)


def is_password(value: str) -> bool:
    """Whether a value that ends a statement about a password is one. Passphrases count too."""
    if is_strong_password(value):
        return True
    if len(value) < 6 or is_placeholder(value) or is_description(value):
        return False
    if _UNSPACED_SCRIPT.search(value):
        return False
    if has_digit(value):
        return " " not in value or len(words(value)) >= 3
    if value.endswith("!"):
        return len(words(value)) >= 2 and " " not in value
    if " " in value:
        return len(words(value)) >= 4
    is_run_together = len(value) >= 18 and value.isascii() and value.isalpha() and value.islower()
    return is_run_together or len(words(value)) >= 3


def is_any_password(value: str) -> bool:
    """Whether a value in a place that only holds passwords is one. A single word counts too."""
    if is_strong_password(value):
        return True
    if len(value) < 5 or not any(map(str.isalnum, value)):
        return False
    return not is_placeholder(value) and not is_description(value)
