"""Finds the value that follows a label, in an assignment or in a sentence."""

import re
from collections.abc import Iterator
from enum import IntEnum

from vault_tool.memory.secrets import values
from vault_tool.memory.secrets.labels import Announces, Label, find_labels
from vault_tool.memory.secrets.reading import Value, read_value, whole_end
from vault_tool.memory.secrets.secret import Secret, secret_at
from vault_tool.memory.secrets.words import word_set

KIND = "password or key"


class Tie(IntEnum):
    """How closely a value is tied to its label."""

    NEARBY = 1  # the token that we use everywhere, VALUE
    BESIDE = 2  # with password VALUE
    STATED = 3  # the password for staging is VALUE
    ASSIGNED = 4  # DB_PASS=VALUE


_ASSIGNMENT = re.compile(
    r"""
      (?:\\?["'`]|[*_\]]){0,3} [ \t\u00a0]{0,40} (?::=|=>|=(?!=)|:-(?=\S{1,200}\})|:(?!:)|：|＝)
        (?:[ ]?(?:str|string|String)[ ]?=)?       # a type before the value
        (?:[*_]{2}(?=\s))? [ \t\u00a0\u3000]{0,40} (?:[bru](?=["']))?
    | >(?:<!\[CDATA\[)?(?=[^\n]{1,300}</)         # <password>VALUE</password>
    | ["'][ ]value=                               # <add key="password" value="VALUE">
    | ["']?,?\s{1,40}["']?value["']?[ ]?[:=][ ]?  # name: DB_PASS, and then value: VALUE
    | \((?=["'])                                  # setPassword("VALUE")
    """,
    re.VERBOSE,
)
_SECOND_ARGUMENT = re.compile(r"""["'],[ ]?(?=["'][^\n]{1,200}["']\))""")
_NEXT_LINE = re.compile(
    r"(?:[|>]-?)?[ ]*\r?\n\s{0,40}(?:```\w{0,10}\s{1,40})?(?=\S{1,2000}[ \r]*$)", re.M
)
# One word of a sentence. In scripts without spaces, a word ends where a value could begin.
_WORD = re.compile(
    r"[ \t\u00a0\u3000]{0,40}([\u3040-\ud7af]{1,30}[:：]?|：|[^\s：\u3040-\ud7af]{1,200}：?)"
)
# What comes between a label and the rest of its sentence.
_GAP = re.compile(r"""(?:'s|[`*"']{0,3})(?:(?:(?<!["']),)?(?=[ \t\u00a0])|(?=[\u3000-\ud7af]))""")
_OTHER_SETTING = re.compile(r"(?:[a-z_.-]{2,40}|[A-Z_]{2,40})=[^=]|[\w.-]{1,40}:(?:\s|$)")
_LINKS = word_set("""
    is was are now be remains becomes reads ist lautet war est sera es era é è er är jest je это
    теперь - – — -> → => = | là adalah
""")
_LINK_ENDINGS = (":", "：", "是", "为", "為", "成", "は", "を", "는", "은")
_PREPOSITIONS = word_set("for of on at")
# What keeps a sentence about the credential: "password *for* staging is", not "password page is".
_STAYS_ON_IT = re.compile(
    r"""(?ix)[ \t]{0,40}(?:
        (?:for|of|on|to|in|at|from|used|i|we|that|which|has|had|will|got|is|was|are|now|remains
          |becomes|set|changed|rotated|updated|reset[ ]to|ist|lautet|est|es|é|è|de|del|do|da|für)\b
      | \W | [^\x00-\x7f]
    )(?<![ \t])"""
)
_CHANGE = re.compile(r"(?i)\b(?:(?:re)?set|changed?|rotated?|updated?)\b")
_ADVERBS = word_set("now still currently just simply always literally jetzt maintenant ahora agora")
# After one of these, a value is something about the credential.
_OTHER_SUBJECTS = word_set("""
    id ids hash hashed hashes digest checksum fingerprint thumbprint commit sha sha256 sha1 md5 rev
    revision version release name named called file path ticket issue branch prefix format public
    publishable uuid etag pattern regex policy algorithm encrypted stored kept lives see under
    item entry address host kid serial
""")
_MOST_WORDS = 13
_LONGEST_REACH = 100
# A value is looked for no further than this many labels on, so that the work stays linear.
_MOST_LABELS = 6


def find(text: str, lower: str) -> Iterator[Secret]:
    labels = find_labels(text, lower)
    reached = 0
    for number, label in enumerate(labels):
        if label.end <= reached:
            continue
        limit = len(text)
        if number + _MOST_LABELS < len(labels):
            limit = labels[number + _MOST_LABELS].end
        for tie, value in _candidates(text, label):
            if value.end > limit:
                break
            if is_credential(label, tie, value):
                reached = whole_end(text, value)
                yield secret_at(KIND, text, value.start, reached)
                break


def is_credential(label: Label, tie: Tie, value: Value) -> bool:
    if tie is Tie.NEARBY:
        if label.announces is Announces.PASSWORD and values.is_unmistakable_password(value.text):
            return True
        return label.announces is not Announces.ANY_KEY and values.is_unmistakable_key(value.text)
    if label.announces is Announces.PASSWORD:
        return _is_password(label, tie, value)
    if label.announces is Announces.ANY_KEY:
        if tie is Tie.BESIDE:
            return values.is_unmistakable_key(value.text)
        return values.is_long_key(value.text) or _is_chosen_key(label, tie, value)
    if tie is Tie.BESIDE:
        return values.is_key(value.text, shortest=20) or values.is_unmistakable_password(value.text)
    if values.is_key(value.text):
        return True
    if label.announces is Announces.SECRET:
        if tie is Tie.ASSIGNED and label.is_identifier and value.follows_equals:
            return values.is_password(value.text)
        return _is_no_name(value.text) and values.is_strong_password(value.text)
    return _is_chosen_key(label, tie, value)


def _is_chosen_key(label: Label, tie: Tie, value: Value) -> bool:
    """Whether a setting for a token holds something that a person made up."""
    if tie is not Tie.ASSIGNED or len(value.text) < 10:
        return False
    if label.announces is Announces.ANY_KEY:
        is_setting = label.is_identifier and value.follows_equals
        return is_setting and values.is_key(value.text, shortest=16)
    if not label.is_identifier and not re.search(r"\d\d", value.text):
        return False
    return _is_no_name(value.text) and values.is_strong_password(value.text)


def _is_no_name(text: str) -> bool:
    """Whether a value lacks the shape of a name in code or in a cluster: TestLogin2, pg15-auth."""
    return not re.fullmatch(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)+|(?:[A-Za-z][a-z]+){2,}\d", text)


def _is_password(label: Label, tie: Tie, value: Value) -> bool:
    if values.is_strong_password(value.text):
        return True
    if tie is Tie.BESIDE:
        if value.quote == "'" or (label.is_flag and (value.ends_line or value.precedes_flag)):
            return values.is_any_password(value.text)
        return bool(value.quote or label.is_flag) and values.is_password(value.text)
    if tie is Tie.STATED:
        if value.quote and " " not in value.text and value.ends_clause and label.is_english:
            return values.is_any_password(value.text)
        has_digit = any(letter.isdigit() for letter in value.text)
        is_complete = value.quote or value.ends_clause or has_digit or value.text.count("-") >= 3
        return bool(is_complete) and values.is_password(value.text)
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
    has_digit = any(letter.isdigit() for letter in value.text)
    is_complete = value.ends_clause or has_digit or value.text.count("-") >= 3
    if " " in value.text and not label.is_english:
        return False  # the words that describe a password are only known in English
    return is_complete and values.is_password(value.text)


def _candidates(text: str, label: Label) -> Iterator[tuple[Tie, Value]]:
    """Yield the values that a label may announce, the likeliest first."""
    assignment = _ASSIGNMENT.match(text, label.end)
    if not assignment and label.is_identifier:
        assignment = _SECOND_ARGUMENT.match(text, label.end)
    if not assignment:
        gap = _GAP.match(text, label.end)
        if gap:
            yield from _in_sentence(text, label, gap.end())
        return
    next_line = _NEXT_LINE.match(text, assignment.end())
    if next_line:
        value = read_value(text, next_line.end())
        if value and not _OTHER_SETTING.match(text, value.start):
            yield Tie.BESIDE, value
        return
    value = read_value(text, assignment.end())
    if value:
        yield Tie.ASSIGNED, value
    if value and label.announces is Announces.PASSWORD:  # password: admin / VALUE
        for tie, later in _in_sentence(text, label, value.end):
            yield min(tie, Tie.NEARBY), later


def _in_sentence(text: str, label: Label, position: int) -> Iterator[tuple[Tie, Value]]:
    """Yield the words after a label, each with how closely the sentence ties it to the label."""
    tie = Tie.BESIDE
    is_about_it = not label.is_english or bool(_STAYS_ON_IT.match(text, position))
    links = _LINKS
    if _CHANGE.search(text, max(0, position - 40), position + 30):
        links = _LINKS | {"to"}
    for start, word in _words(text, position):
        is_link = word in links or word.endswith(_LINK_ENDINGS)
        if not is_link and (tie is not Tie.NEARBY or _could_be_nearby_value(word)):
            value = read_value(text, start)
            if value and not _OTHER_SETTING.match(text, value.start):
                yield tie, value
        if is_link and is_about_it:
            tie = Tie.STATED
        elif word not in _ADVERBS:
            if tie is Tie.STATED and not _CHANGE.match(word):
                is_about_it = word in _PREPOSITIONS or not label.is_english
            tie = Tie.NEARBY


def _could_be_nearby_value(word: str) -> bool:
    return len(word) >= 20 or (len(word) >= 8 and not word.isalpha())


def _words(text: str, position: int) -> Iterator[tuple[int, str]]:
    """Yield the next words in lower case, until the sentence ends or turns to something else."""
    limit = position + _LONGEST_REACH
    for _ in range(_MOST_WORDS):
        match = _WORD.match(text, position)
        if not match or match.start() > limit:
            return
        word = match[1].lower().strip("*`")
        if word.strip("():,") in _OTHER_SUBJECTS:
            return
        yield match.start(1), word
        if word.endswith((".", "。", ";", "?", "!")):
            return
        position = match.end()
