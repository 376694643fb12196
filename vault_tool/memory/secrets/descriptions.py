"""Knows the values that say something about a credential: bcrypt-hashed, required, db_password."""

import re

from vault_tool.memory.secrets.words import (
    DESCRIBING,
    NAMING,
    has_digit,
    is_participle,
    is_term,
    pieces,
    words,
)

_QUANTITY_OR_STANDARD = re.compile(
    r"^\d+(?:[- ][^\W\d]+)+$|(?i:\b(?:sha|aes|utf|rsa|tls|rfc|iso|nist|fips|pkcs|base)-\d)"
)
# A common way to choose a password. Its number can look like a quantity: Otter-92x.
_WORD_AND_NUMBER = re.compile(r"(?!Base)[A-Z][a-z]{3,}[-_.]\d{2,4}[a-z]?!?")
# Nobody writes a remark this way, whatever its words are: Reset-Me-2024.
_WORDS_AND_NUMBER = re.compile(r"(?:[A-Z][a-z]+[-_.]){2,3}\d{2,4}!?")
_DESCRIBING_ENDING = re.compile(r"...(?:[^e]ed|[ai]ble|ally|[^i]ly|tions?|less|ing)$")
# The last half of an adjective such as "Windows11-specific", where no ending gives it away.
_ADJECTIVE = re.compile(
    r"""-(?:only|specific|compliant|sensitive|safe|long|bound|style|like|free|proof|aware|ready
         |driven|dependent|resistant|friendly|native|wide|side|level|grade|ge[a-zäöü]{3,}t)$""",
    re.VERBOSE,
)


def is_remark(value: str) -> bool:
    """Whether a value is a remark with a name in it, such as see-host12 or GPG2-encrypted."""
    parts = pieces(value)
    if len(parts) < 2:
        return False
    if parts[0].lower() in DESCRIBING or is_participle(parts[0]):
        return True
    last = value.rpartition("-")[2]
    return is_participle(last) or bool(_ADJECTIVE.search(value))


def is_description(value: str) -> bool:
    """Whether the words of a value say what a credential is like, or what it is called."""
    parts = pieces(value)
    if _WORD_AND_NUMBER.fullmatch(value) and not is_remark(value):
        return False
    if _WORDS_AND_NUMBER.fullmatch(value):
        return False
    if any(map(is_term, parts)) or _QUANTITY_OR_STANDARD.search(value):
        return True
    found = words(value)
    if not found:
        return False
    if has_digit(value):
        return is_remark(value) or (len(parts) > 2 and found[-1] in DESCRIBING)
    if len(found) >= 3 and value[0].isupper() and value.isalpha() and found[0] not in DESCRIBING:
        return False  # MySuperSecretPassword, which is not how variables are written
    if NAMING.intersection(found) or value.lower().endswith(("password", "passwd")):
        return True
    if len(found) >= 4 and " " not in value:  # a passphrase may well have one such word
        if {"with", "from", "via", "by", "per"}.intersection(found):
            return True
        return found[0] in DESCRIBING or sum(map(_describes, found)) >= 2
    if DESCRIBING.intersection(found) or _ADJECTIVE.search(value):
        return True
    return _describes(found[-1]) or is_participle(found[0])


def _describes(word: str) -> bool:
    if word in DESCRIBING:
        return True
    return len(word) < 16 and (is_participle(word) or bool(_DESCRIBING_ENDING.search(word)))
