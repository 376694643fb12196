"""Reads the values that follow a label, and says how closely the text ties each one to it."""

import re
from collections.abc import Iterator
from enum import IntEnum

from vault_tool.memory.secrets.label import Announces, Label
from vault_tool.memory.secrets.reading import Value, read_value
from vault_tool.memory.secrets.words import word_set


class Tie(IntEnum):
    """How closely a value is tied to its label."""

    NEARBY = 1  # the token that we use everywhere, VALUE
    BESIDE = 2  # with password VALUE
    STATED = 3  # the password for staging is VALUE
    ASSIGNED = 4  # DB_PASS=VALUE


_ASSIGNMENT = re.compile(
    r"""
      (?:\\?["'`]|[*_\]]|\[\d{0,3}\]){0,3} [ \t\u00a0]{0,40}  # the end of the name
        (?::=|=>|=(?!=)|<-|%3D|:-(?=\S{1,200}\})|:(?![:?])|：|＝)
        (?:[ ]?[\w&\[]{0,12}[Ss]tr(?:ing)?[\]?]?[ ]?=)?       # a type before the value
        (?:[*_]{2}(?=\s))? [ \t\u00a0\u3000]{0,40}
        (?:(?:[bru]|SecretStr\()(?=["']))?                    # the start of a string
    | </key>\s{0,40}<string>                      # a property list
    | "?>(?:<!\[CDATA\[)?(?=[^\n]{1,300}</)       # <password>VALUE</password>
    | ["'\]]{1,3}\)\.(?:type|fill|send_keys)\(    # a test that types into a form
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
_OTHER_SETTING = re.compile(r"(?:[a-z_.-]{3,40}|[A-Z_]{3,40})=[^=]|[\w.-]{1,40}:(?:\s|$)")
_LINKS = word_set("""
    is was are now be remains becomes reads ist lautet war est sera es era é è er är jest je это
    теперь lyder lyde luidt ialah contains c'est هي هو - – — -> → => = | là adalah
""")
_LINK_ENDINGS = (":", "：", "是", "为", "為", "成", "は", "を", "는", "은")
_SENTENCE_ENDS = (".", "。", ";", "?", "!")
_PREPOSITIONS = word_set("for of on at")
# What keeps a sentence about the credential: "password *for* staging is", not "password page is".
_STAYS_ON_IT = re.compile(
    r"""(?ix)[ \t]{0,40}(?:
        (?:for|of|on|to|in|at|from|used|i|we|that|which|has|had|will|got|is|was|are|now|remains
          |becomes|set|changed|rotated|updated|reset[ ]to|defaults|should|after|when|with|as
          |over|by|via|type|enter|copied|issued|generated|created|contains
          |ist|lautet|est|es|é|è|de|du|del|do|da|für)\b
      | \W | [^\x00-\x7f]
    )(?<![ \t])"""
)
_CHANGE = re.compile(r"(?i)\b(?:(?:re)?set|changed?|rotated?|updated?|defaults)\b")
_ADVERBS = word_set("now still currently just simply always literally jetzt maintenant ahora agora")
# After one of these, a value is something about the credential.
_OTHER_SUBJECTS = word_set("""
    id ids hash hashed hashes digest checksum fingerprint thumbprint commit sha sha256 sha1 md5 rev
    revision version release name named called file path ticket issue branch prefix format public
    publishable uuid etag pattern regex policy algorithm encrypted stored kept lives see under
    item entry address host kid serial trace request endpoint build
""")
_MOST_WORDS = 13
_LONGEST_REACH = 100


def values_after(text: str, label: Label) -> Iterator[tuple[Tie, Value]]:
    """Yield the values that a label may announce, the likeliest first."""
    assignment = _ASSIGNMENT.match(text, label.end)
    if not assignment and label.is_identifier:
        assignment = _SECOND_ARGUMENT.match(text, label.end)
    if not assignment:
        gap = _GAP.match(text, label.end)
        if gap:
            yield from _in_sentence(text, label, gap.end())
        elif _reads_on(label, text[label.end : label.end + 1]):
            yield from _nearby(text, label, label.end + 1)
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
    if value and label.may_be_a_password:  # password: admin / VALUE
        yield from _nearby(text, label, value.end)


def _nearby(text: str, label: Label, position: int) -> Iterator[tuple[Tie, Value]]:
    for _, value in _in_sentence(text, label, position):
        yield Tie.NEARBY, value


def _in_sentence(text: str, label: Label, position: int) -> Iterator[tuple[Tie, Value]]:
    """Yield the words after a label, each with how closely the sentence ties it to the label."""
    tie = Tie.BESIDE
    is_about_it = not label.is_english or bool(_STAYS_ON_IT.match(text, position))
    links = _LINKS
    if label.announces is Announces.PASSWORD:
        links = links | {"type", "enter"}
    if _CHANGE.search(text, max(0, position - 40), position + 30):
        links = links | {"to", "as"}
    for start, word in _words(text, position, label):
        is_link = word in links or word.endswith(_LINK_ENDINGS)
        if not is_link and (tie is not Tie.NEARBY or _could_be_nearby_value(word)):
            value = read_value(text, start)
            if value and not _OTHER_SETTING.match(text, value.start):
                yield tie, value
        if word.endswith(_SENTENCE_ENDS):
            tie, is_about_it = Tie.NEARBY, False
        elif is_link and is_about_it:
            tie = Tie.STATED
        elif word not in _ADVERBS:
            if tie is Tie.STATED and not _CHANGE.match(word):
                is_about_it = word in _PREPOSITIONS or not label.is_english
            tie = Tie.NEARBY


def _reads_on(label: Label, mark: str) -> bool:
    """Whether the value may come after this mark: "I reset the password. It is now VALUE"."""
    if label.announces is Announces.PASSWORD:
        return mark in _SENTENCE_ENDS
    return mark == ";"


def _could_be_nearby_value(word: str) -> bool:
    return len(word) >= 20 or (len(word) >= 8 and not word.isalpha())


def _words(text: str, position: int, label: Label) -> Iterator[tuple[int, str]]:
    """Yield the next words in lower case, until the sentence ends or turns to something else."""
    limit = position + _LONGEST_REACH
    for _ in range(_MOST_WORDS):
        match = _WORD.match(text, position)
        if not match or match.start() > limit:
            return
        word = match[1].lower().strip("*`").lstrip("(")
        if word.strip("():,") in _OTHER_SUBJECTS:
            return
        yield match.start(1), word
        if word.endswith(_SENTENCE_ENDS) and not _reads_on(label, word[-1]):
            return
        position = match.end()
