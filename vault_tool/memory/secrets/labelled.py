"""Finds the credential that follows a label, in an assignment or in a sentence."""

import re
from collections.abc import Iterator

from vault_tool.memory.secrets import values
from vault_tool.memory.secrets.label import Announces, Label
from vault_tool.memory.secrets.labels import find_labels
from vault_tool.memory.secrets.reading import Value, whole_end
from vault_tool.memory.secrets.secret import Secret, secret_at
from vault_tool.memory.secrets.text import Text
from vault_tool.memory.secrets.ties import Tie, values_after
from vault_tool.memory.secrets.words import has_digit, is_participle, words

KIND = "password or key"
# A value is looked for no further than this many labels on, so that the work stays linear.
_MOST_LABELS = 6


def find(prepared: Text) -> Iterator[Secret]:
    """Yield the first value after each label that is a credential."""
    text = prepared.original
    labels = find_labels(prepared)
    reached = 0
    for number, label in enumerate(labels):
        if label.end <= reached:
            continue
        limit = len(text)
        if number + _MOST_LABELS < len(labels):
            limit = labels[number + _MOST_LABELS].end
        for tie, value in values_after(text, label):
            if value.end > limit:
                break
            if is_credential(label, tie, value):
                reached = whole_end(text, value)
                yield secret_at(KIND, text, value.start, reached)
                break


def is_credential(label: Label, tie: Tie, value: Value) -> bool:
    """Judge a value. The looser its tie to the label, the more it has to look like a credential."""
    if tie is Tie.NEARBY:
        if label.may_be_a_password and values.is_unmistakable_password(value.text):
            return True
        return label.announces is not Announces.ANY_KEY and values.is_unmistakable_key(value.text)
    if _is_part_of_a_remark(value):
        return False
    if label.announces is Announces.PASSWORD:
        return _is_password(label, tie, value)
    if label.announces is Announces.ANY_KEY:
        return _is_secret_key(label, tie, value)
    if tie is Tie.BESIDE:
        return values.is_key(value.text, shortest=16) or values.is_unmistakable_password(value.text)
    if values.is_key(value.text):
        return True
    if label.announces is Announces.SECRET:
        return _is_chosen_secret(label, tie, value)
    return _is_chosen_token(label, tie, value)


def _is_part_of_a_remark(value: Value) -> bool:
    """Whether the next word makes a name say how or where: "Fernet256 encrypted", "vault01に"."""
    if value.quote or values.is_key(value.text) or not value.text.replace("-", "").isalnum():
        return False
    return is_participle(value.next_word) or not value.next_word.isascii()


def _is_secret_key(label: Label, tie: Tie, value: Value) -> bool:
    """Judge the value of a label that could also announce the key of a cache or a table."""
    if tie is Tie.BESIDE:
        return values.is_unmistakable_key(value.text)
    if values.is_long_key(value.text) or values.is_unmistakable_password(value.text):
        return True
    is_setting = tie is Tie.ASSIGNED and label.is_identifier and value.follows_equals
    return is_setting and values.is_key(value.text, shortest=16)


def _is_chosen_secret(label: Label, tie: Tie, value: Value) -> bool:
    """Whether a secret is one that a person made up, and not the name of one."""
    is_setting = tie is Tie.ASSIGNED and label.is_identifier
    if is_setting and (value.follows_equals or len(words(value.text)) >= 4):
        return values.is_password(value.text)
    return not _is_name(value.text) and values.is_strong_password(value.text)


def _is_chosen_token(label: Label, tie: Tie, value: Value) -> bool:
    """Whether a setting for a token holds something that a person made up."""
    if values.is_unmistakable_password(value.text):
        return True
    if tie is not Tie.ASSIGNED or len(value.text) < 10:
        return False
    if not label.is_identifier and not re.search(r"\d\d", value.text):
        return False
    return not _is_name(value.text) and values.is_strong_password(value.text)


def _is_name(text: str) -> bool:
    """Whether a value has the shape of a name in code or in a cluster: TestLogin2, pg15-auth."""
    return bool(re.fullmatch(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)+|(?:[A-Z]?[a-z]{2,}+){2,}\d", text))


def _is_password(label: Label, tie: Tie, value: Value) -> bool:
    if values.is_strong_password(value.text):
        return True
    if tie is Tie.BESIDE:
        if value.quote == "'" or (label.is_flag and (value.ends_line or value.precedes_flag)):
            return values.is_any_password(value.text)
        is_passphrase = value.ends_clause and value.text.count("-") >= 3
        is_set_apart = bool(value.quote) or label.is_flag or is_passphrase
        return is_set_apart and values.is_password(value.text)
    if tie is Tie.STATED:
        if value.quote and value.ends_clause and label.is_english and value.text.count(" ") != 1:
            return values.is_any_password(value.text)
        return _is_complete(value) and values.is_password(value.text)
    return _is_assigned_password(label, value)


def _is_assigned_password(label: Label, value: Value) -> bool:
    """Judge a value that is only words. It counts where neither prose nor code would have it."""
    if value.quote:
        if " " in value.text and not value.text.islower():
            return values.is_password(value.text)
        return values.is_any_password(value.text)
    if re.fullmatch(r"[A-Za-z]+[_.][A-Za-z]+", value.text):  # a variable
        return False
    if value.follows_equals and not value.is_argument:
        return values.is_any_password(value.text)
    is_setting = label.is_identifier or (label.is_english and value.text.islower())
    if value.ends_line and is_setting and len(value.text) >= 8 and " " not in value.text:
        return values.is_any_password(value.text)
    if " " in value.text and not label.is_english:
        return False  # the words that describe a password are only known in English
    return _is_complete(value) and values.is_password(value.text)


def _is_complete(value: Value) -> bool:
    """Whether a value stands by itself, and is not the first word of a phrase."""
    if value.quote or value.ends_clause:
        return True
    return has_digit(value.text) or value.text.count("-") >= 3
