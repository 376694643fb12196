"""Judges whether a value is a credential. The surer its place, the less it has to look like one."""

import re

from vault_tool.memory.secrets.words import (
    DESCRIBING,
    NAMING,
    STAND_INS,
    is_plain,
    is_random,
    is_term,
    pieces,
    words,
)

_EXAMPLE = re.compile(
    r"""
      \.\.\.|…|\*{3}|•|●|x{4}|X{4}|\#{4}|_{4}|0{12}|(?<![A-Za-z0-9])(?:xxx|XXX)  # cut or masked
    | (?i:example|placeholder|^dummy|^fake|redacted|change[-_]?me|replace[-_]?me|^your|[-_]your[-_])
    """,
    re.VERBOSE,
)
_NOT_SECRET = re.compile(
    r"""
      \$\{.*\} | \{\{.*\}\} | \{\{$ | ^\$\{\{ | ^<%= | ^<\|.*\|>$ | ://  # a template or an address
    | ^\$[A-Z_][A-Z0-9_]*$ | ^%\w+%$                        # a variable
    | ^\$(?:2[abxy]|argon2\w*|[156y]|apr1|scrypt|pbkdf2[\w-]*)\$ | ^pbkdf2_ | ^\{S?SHA\}  # a hash
    | ^(?i:sha-?(?:1|256|384|512)|md5)[:=-][\w+/=]{20} | ^SCRAM-SHA
    | ^ENC[\[(] | ^\$ANSIBLE_VAULT | ^arn: | ^@Microsoft\.  # encrypted, or kept elsewhere
    | ^(?:pk[_.-]|pub[_-]|phc_|sb_publishable_|age1|ssh-|AAAA[BCE][23]|pubkey-|public-)  # public
    | ^0x[0-9a-fA-F]{40}$ | \.apps\.googleusercontent\.com$
    | ^(?:price|prod|cus|sub|acct|req|msg|toolu|evt|org|proj|user)[_-][A-Za-z0-9]{14,29}$  # an id
    | ^[~^<>=]*v?\d+(?:\.[\dx]+)+(?:[-+.]?[a-z]+[\d.]*)?$   # a version
    | ^\d{4}-\d\d(?:-\d\d(?:T[\d:.+Z-]+)?)?$ | ^\d\d?[./]\d\d?[./]\d{2,4}$  # a date
    | ^[\d<>=≥≤~+/:-]+[<>=≥≤~+/:-][\d+]*$ | ^\d+\+[a-z-]*$  # a range or a limit
    | ^[A-Z]{2,7}-\d{1,6}$ | ^CVE- | ^\#\d+$ | ^\#[0-9a-fA-F]{6}$  # a ticket or a colour
    | ^\^.*\$$ | a-z.*\] | \[A-Z | \[0-9 | \\[dws][{+*]       # a regular expression
    | ^[\w.]{3,}\((?:["']|\*\*|r["']|\)$|$) | ^[fr]["'] | ^[{\[]["'] | PrivateKey|8Array$  # code
    | ^\{[a-z_]+![rs]\}$
    | \]\([\w./\#-]+\.\w+[\w\#-]*\)?$                       # a link
    """,
    re.VERBOSE,
)
# These shapes only count when they are made of words, since a random password can have them too.
_REFERENCE = re.compile(
    r"""
      ^[$@:!&*%\#]\{?[A-Za-z_][A-Za-z_.:/-]*\}?$ | ^\$\w+[-_.]\S+$  # $password, @owner, !vault
    | ^(?:\$\(|\$\{|\#\{|%\(|<|\{|\[|\()[^\W\d][^!@\#%^&*]*$ | ^\[\[  # $(cat f), <token>, {name}
    | <[\w -]+> | \{[A-Za-z_]+\} | \$[A-Z]{2,}_[A-Z]                # key-<id>
    | ^(?:[~.]{0,2}/|[A-Za-z]:\\|--|\.[a-z]) | ^[\w.$-]+(?:/[\w.\#-]+)+/?$  # a path or a flag
    | ^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*_[A-Z][A-Z0-9]*(?:_\d)?$        # the name of a variable
    | ^[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}$                     # an email address
    | ^[a-z]+::?[A-Za-z_/][\w/.:\#-]*$                              # env:NAME
    | ^[\w.-]+\.(?:com|org|net|io|dev|local|internal                # a host
                 |md|txt|json|ya?ml|toml|pem|key|p12|py|[jt]s)\b  # or a file
    | ^(?:self|this|os|process|env|config|cfg|conf|settings|args|opts|options|var|data|req|request
         |ctx|params|form|user|secrets|module|local|random_password|aws_\w+)\??\.[A-Za-z_]
    """,
    re.VERBOSE,
)
# A call, an index or a generic type: getenv(NAME), environ['X'], Optional[str].
_CODE = re.compile(r"([A-Za-z_][\w.:>?-]{2,80})!?[(\[<](?:[\"'].*|[\w\s.,:=$/|()\[\]<>\"'-]*)")
_CHOSEN_WITH_BRACKETS = re.compile(r"^[A-Z][a-z]+\W\w*\d\d|[)\]][A-Za-z0-9]")  # Tiger(42), ab[c]d
_QUANTITY_OR_STANDARD = re.compile(
    r"^\d+[- ][^\W\d]+$|(?i:\b(?:sha|aes|utf|rsa|tls|rfc|iso|nist|fips|pkcs|base)-\d)|^\w*assword\d$"
)
_DESCRIBING_ENDING = re.compile(r"...(?:[^e]ed|[ai]ble|ally|[^i]ly|tions?|less|ing)$")
_SYMBOL_INSIDE = re.compile(r"[^\w\s./:,'’()+-][^\W_]|[^\W_][^\w\s./:,'’()+!?-]|[!?][!?#$%]")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_KEY_ALPHABET = re.compile(r"[\w+/=.~-]+", re.ASCII)


def is_example(value: str) -> bool:
    """Whether a value is masked, cut short, or says that it is an example."""
    return bool(_EXAMPLE.search(value))


def is_key(value: str, shortest: int = 12) -> bool:
    """Whether a value looks as if a machine generated it."""
    if len(value) < shortest or " " in value or not value.isascii():
        return False
    if value.isdigit():
        return len(value) >= 20 and not is_example(value)
    return is_random(value) and not _is_placeholder(value)


def is_long_key(value: str) -> bool:
    """Whether a value is long enough to be a key where ids stand too, and is not a UUID."""
    return is_key(value, 20) and bool(_KEY_ALPHABET.fullmatch(value)) and not _UUID.search(value)


def is_unmistakable_key(value: str) -> bool:
    """Whether a value is a long key in mixed case, which no commit hash or hex digest is."""
    longest = max(re.split("[-_./]", value), key=len)
    if len(longest) < 14 or longest in (longest.lower(), longest.upper()):
        return False
    return is_long_key(value)


def is_strong_password(value: str) -> bool:
    """Whether a value mixes letters with digits or symbols in a way that no word or name does."""
    if len(value) < 6 or " " in value or _is_placeholder(value):
        return False
    if re.fullmatch(r"[a-z]*[Pp]assword\d", value):  # the second field of a form
        return False
    if _UNSPACED_SCRIPT.search(value):  # such a value can be a whole sentence
        return bool(re.fullmatch(r"\w{2,8}[!@#]?[0-9]{3,}[!@#$%&*]*", value))
    bare = value.rstrip("!?")
    if is_plain(bare) or is_plain(re.sub("[+=<>]", "-", bare)):
        return False
    if re.fullmatch(r"\(?[a-z]{1,9}\)?", value):  # an abbreviation, however odd its letters
        return False
    if is_random(value) or _SYMBOL_INSIDE.search(value):
        return True
    if len(pieces(bare)) > 1 and pieces(bare)[0].lower() in DESCRIBING:
        return False  # a remark with a name in it: see-host12
    return any(letter.isdigit() for letter in value)


def is_unmistakable_password(value: str) -> bool:
    """Whether a value has both cases, a digit and a symbol, as no name or id has."""
    kinds = ("[a-z]", "[A-Z]", "[0-9]", "[!@#$%^&*]")
    return all(re.search(kind, value) for kind in kinds) and is_strong_password(value)


def is_password(value: str) -> bool:
    """Whether a value that ends a statement about a password is one. Passphrases count too."""
    if is_strong_password(value):
        return True
    if len(value) < 6 or _is_placeholder(value) or _is_description(value):
        return False
    if _UNSPACED_SCRIPT.search(value):
        return False
    if any(letter.isdigit() for letter in value):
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
    return not _is_placeholder(value) and not _is_description(value)


def _is_placeholder(value: str) -> bool:
    """Whether a value only stands for a credential, or is something public."""
    if is_example(value) or value.lower() in STAND_INS or _NOT_SECRET.search(value):
        return True
    return _is_code(value) or (bool(_REFERENCE.search(value)) and not is_random(value))


def _is_code(value: str) -> bool:
    code = _CODE.fullmatch(value)
    if not code or _CHOSEN_WITH_BRACKETS.search(value) or is_random(value, share=0.6):
        return False
    return (is_plain(code[1]) or "." in code[1]) and not is_random(code[1])


def _is_description(value: str) -> bool:
    """Whether the words of a value say what a credential is like, or what it is called."""
    parts = pieces(value)
    if any(map(is_term, parts)) or _QUANTITY_OR_STANDARD.search(value):
        return True
    found = words(value)
    if not found:
        return False
    if any(letter.isdigit() for letter in value):
        is_remark = found[0] in DESCRIBING or _is_participle(found[0])
        return is_remark or (len(parts) > 2 and found[-1] in DESCRIBING)
    if len(found) >= 3 and value[0].isupper() and value.isalpha() and found[0] not in DESCRIBING:
        return False  # MySuperSecretPassword, which is not how variables are written
    if NAMING.intersection(found) or value.lower().endswith(("password", "passwd")):
        return True
    if len(found) >= 4 and " " not in value:  # a passphrase may well have one such word
        return found[0] in DESCRIBING or sum(map(_describes, found)) >= 2
    return bool(DESCRIBING.intersection(found)) or _describes(found[-1]) or _is_participle(found[0])


def _is_participle(word: str) -> bool:
    return len(word) > 4 and word.endswith("ed")


def _describes(word: str) -> bool:
    return word in DESCRIBING or (len(word) < 16 and bool(_DESCRIBING_ENDING.search(word)))
