"""Finds the words that announce a credential, such as `DB_PASS`, "API key" or "Пароль"."""

import re

from vault_tool.memory.secrets.foreign_labels import find_foreign_labels
from vault_tool.memory.secrets.label import Announces, Label
from vault_tool.memory.secrets.text import Text, positions
from vault_tool.memory.secrets.words import word_set, words

_ENGLISH_STEMS = ("pass", "pw", "psk", "secret", "token", "key", "auth", "cred")
_ENGLISH = {
    Announces.PASSWORD: word_set(
        "password passwords passwd passphrase passcode pass pwd pw pword psk"
    ),
    Announces.SECRET: word_set("secret secrets secretkey credential credentials creds"),
    Announces.TOKEN: word_set("token tokens auth authorization authtoken"),
    Announces.ANY_KEY: word_set("key keys"),
}
_ANNOUNCED_BY = {name: announces for announces, names in _ENGLISH.items() for name in names}
# In lower case these are ordinary words.
_ABBREVIATIONS = {"PAT": Announces.TOKEN, "SALT": Announces.SECRET, "PEPPER": Announces.SECRET}

# What may be glued to the front of a short label: dbpass and apikey, but not bypass or monkey.
_GLUED = word_set("""
    db pg sql ssh ftp smtp mail user admin root store key require master bind app api access auth
    secret private account license basic redis proxy
""")
# Words that make "key" a credential.
_SECRET_KEYS = word_set("""
    api access account admin app application auth client consumer encryption hmac license licence
    master private service shared signing subscription write storage unseal recovery
""")
# Words that make any label something else: a cache key, a page token, the first pass.
_HARMLESS = word_set("""
    public pub publishable anon site cache primary foreign partition sort row idempotency object s3
    gpg pgp host kms issue project translation lookup unique dedup routing map lock hash page
    next continuation cursor pagination design color colour cancellation existing sealed request
    starting sequence sync
""")
_OTHER_PASSES = word_set("first second third last final one single render test tests to a the all")
# Endings of a name that leave its label as it is, as in DB_PASSWORD_PROD.
_SUFFIX = re.compile(
    r"""(?:
        [_.-]?\d{1,2} | [ ]\d(?=:)
      | [_.-]?(?:prod(?:uction)?|staging|stage|dev|test|live|old|new|value|base|b64|base64|data
                |plain|string|admin|root|db)
    ){0,2}(?![A-Za-z0-9]|_[A-Za-z0-9])""",
    re.IGNORECASE | re.VERBOSE,
)
# Any other ending makes a weaker label, as in API_KEY_WEATHER, unless it names a property.
_OTHER_SUFFIX = re.compile(r"(?:_[A-Z0-9]{2,20}){1,3}\b")
_PROPERTIES = word_set("""
    id ids file path dir url uri name names ref arn hash hasher digest sha fingerprint checksum
    algorithm algo alg method type format prefix pattern regex policy version length len min max
    ttl expiry expires header field label alias public pub env var store provider backend encrypted
    enc issuer audience endpoint host user username email address rotation reset cache chars
    mint contract bucket tenant project
""")
_DIGEST_OF = re.compile(
    r"(?i)(?:hash|digest|fingerprint|sha-?\d+|md5|\bid|name) (?:of|for) (?:\w+ ){0,2}$"
)
# After a user's name, "pass" is a password: user bob, pass VALUE.
_USER = re.compile(
    r"(?i)\b(?:user(?:name)?|login)[:= ]{1,2}(?!must|can|should|will|may|to)\S+ [/|]? ?$"
)
_REST_OF_WORD = re.compile(r"(?<=[A-Z]{2})[A-Z]*(?![a-z])|[a-z]*")


def find_labels(prepared: Text) -> list[Label]:
    """Return the labels in order of position."""
    text = prepared.original
    labels = list(find_foreign_labels(prepared))
    for stem in _ENGLISH_STEMS:
        for start in positions(stem, prepared.lower):
            label = _english_label(text, start, start + len(stem))
            if label:
                labels.append(label)
    for abbreviation, announces in _ABBREVIATIONS.items():
        for start in positions(abbreviation, text):
            end = start + len(abbreviation)
            if not text[start - 1 : start].isalpha() and not text[end : end + 1].isalpha():
                is_identifier = text[start - 1 : start] == "_"
                labels.append(Label(announces, end, True, is_identifier))
    return sorted(labels, key=lambda label: label.end)


def _english_label(text: str, start: int, stem_end: int) -> Label | None:
    rest = _REST_OF_WORD.match(text, stem_end, stem_end + 12)
    word = text[start : rest.end() if rest else stem_end]
    name = word.lower()
    announces = _ANNOUNCED_BY.get(name)
    if not announces:
        return None
    suffix = _SUFFIX.match(text, start + len(word))
    is_weak = not suffix
    suffix = suffix or _OTHER_SUFFIX.match(text, start + len(word))
    if not suffix or _PROPERTIES.intersection(words(suffix[0])):
        return None
    before = text[max(0, start - 32) : start]
    qualifier = _last_word(before)
    if before.endswith(":") and text.startswith(":", suffix.end()):  # a part of an ARN
        return None
    if (" of " in before or " for " in before) and _DIGEST_OF.search(before):
        return None
    is_glued = before[-1:].isascii() and before[-1:].isalpha()
    is_camel_case = is_glued and word.istitle()
    if is_glued and not is_camel_case and len(name) <= 4 and qualifier not in _GLUED:
        return None
    is_identifier = is_glued or before.endswith(("_", "-", ".", "#")) or bool(suffix[0])
    if name == "pass" and _USER.search(before):
        name = "password"
    announces = _qualified(announces, name, qualifier, is_identifier)
    if not announces:
        return None
    if is_weak and (announces is Announces.ANY_KEY or name == "auth"):
        return None
    if is_weak:
        announces = Announces.TOKEN
    is_flag = before.rpartition(" ")[2].startswith("-")
    return Label(announces, suffix.end(), True, is_identifier, is_flag)


def _last_word(before: str) -> str:
    """Return the word that stands right before a label, if there is one."""
    if not before[-2:].strip(" _.-")[-1:].isalnum():
        return ""
    if before.lower().rstrip(" _.-").endswith("s3"):
        return "s3"
    return "".join(words(before.replace("\n", " ").rstrip().rpartition(" ")[2])[-1:])


def _qualified(
    announces: Announces, name: str, qualifier: str, is_identifier: bool
) -> Announces | None:
    """Return what a label announces, given the word before it."""
    if name == "pass" and qualifier in _OTHER_PASSES and not is_identifier:
        return None
    if name == "pass" and not is_identifier:
        return Announces.SECRET
    if name == "passwords":  # what follows is more often a rule for them than one of them
        return Announces.SECRET
    if announces is Announces.PASSWORD:
        return announces
    if qualifier in _HARMLESS or (name, qualifier) == ("token", "key"):
        return None
    if name == "key" and qualifier == "secret":
        return Announces.SECRET
    if name in ("key", "keys") and qualifier in _SECRET_KEYS:
        return Announces.TOKEN
    return announces
