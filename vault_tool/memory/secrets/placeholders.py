"""Knows the values that stand where a credential could: examples, references, code and ids."""

import re

from vault_tool.memory.secrets.words import STAND_INS, is_plain, is_random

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
    | (?:^|[a-z_=]{2})[(\[{]r?\\?["'] | ^\{[a-z_]+![rs]\}$ | ^\{\d?\}\W | ^%env\(
    | ^(?i:pbkdf2|argon2|[bs]crypt|sha-?\d|aes-?\d|rsa\d{4}|hmac|utf-?\d|jw[est]\()[\w/()-]{0,24}$
    | ^0x[0-9A-F]{16}$ | ^[<>=≥≤~]+\d+[a-z]*$               # the id of a GPG key, or a limit
    | ^[a-z]*[Pp]assword\d$                                 # the second field of a form
    | ^\w+(?:Controller|Service|Handler|Error|Exception|Validator|Hasher|Encoder|Provider|Field)$
    | \]\([\w./\#-]+\.\w+[\w\#-]*\)?$                       # a link
    """,
    re.VERBOSE,
)
# These shapes only count when they are made of words, since a random password can have them too.
_REFERENCE = re.compile(
    r"""
      ^[$@:!&*%\#]\{?[A-Za-z_][A-Za-z_.:/-]*\}?$ | ^\$\w+[-_.]\S+$  # $password, @owner, !vault
    | ^(?:\$\(|\$\{|\#\{|%\(|<|\{|\[|\()[^\W\d][^!@\#%^&*]*$ | ^\[\[  # $(cat f), <token>, {name}
    | ^@[\w.]+@$ | ^\{\w+\}$ | ^\*[a-z]+\*$                         # a template, or emphasis
    | ^[a-z]\w*(?:Password|Key|Secret|Token)(?:V\d)?$ | \w['’]s$      # a variable, or an owner
    | ^(?:[A-Z][a-z]+){2,}\#[a-z]{3} | @v\d[\d.]*$                  # Class#method, action@v3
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


def is_example(value: str) -> bool:
    """Whether a value is masked, cut short, or says that it is an example."""
    return bool(_EXAMPLE.search(value))


def is_placeholder(value: str) -> bool:
    """Whether a value only stands for a credential, or is something public."""
    if is_example(value) or value.lower() in STAND_INS or _NOT_SECRET.search(value):
        return True
    return _is_code(value) or (bool(_REFERENCE.search(value)) and not is_random(value))


def _is_code(value: str) -> bool:
    code = _CODE.fullmatch(value)
    if not code or _CHOSEN_WITH_BRACKETS.search(value) or is_random(value, share=0.6):
        return False
    return (is_plain(code[1]) or "." in code[1]) and not is_random(code[1])
