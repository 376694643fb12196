"""Finds credentials by their place in an address, a header, a command or a well-known file."""

import base64
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vault_tool.memory.secrets.secret import Secret, secret_at
from vault_tool.memory.secrets.values import (
    is_any_password,
    is_key,
    is_long_key,
    is_strong_password,
    is_unmistakable_key,
)
from vault_tool.memory.secrets.words import DESCRIBING


class _Place(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # in lower case; the pattern is only tried on lines that have one
    pattern: str  # verbose; the last group that matched is the value
    is_secret: Callable[[str], bool]


def _is_basic_login(value: str) -> bool:
    """Whether this is base64 of a user and a real password."""
    try:
        login = base64.b64decode(value + "==").decode()
    except ValueError:
        return is_unmistakable_key(value)
    if login == "Aladdin:open sesame":  # the example in the standard
        return False
    user, colon, password = login.partition(":")
    if not colon or not login.isprintable():
        return is_unmistakable_key(value)
    return is_any_password(password) or is_key(user)


def _is_code(value: str) -> bool:
    """Whether digits are more than the ones that devices come with."""
    return len(set(value)) > 1 and value not in "1234567890"


def _is_seed_phrase(value: str) -> bool:
    return sum(word in DESCRIBING for word in value.split()) <= 2


# One argument of a command, with or without quotes.
_ARGUMENT = r"""(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|([^\s'"`-][^\s`]{0,199}(?<![.,;"'])))"""
# Other arguments of the same command.
_BETWEEN = r"(?:[ ]+[^\s`|;&]{1,200}){0,12}?[ ]+"
_WORD = r"""[`*"']{0,2}([^\s`"']{6,100}(?<![.,;)*]))[`*"']{0,2}"""

_PLACES = (
    _Place(
        "password in a URL",
        ("://",),
        r"""
        ://[^\s/:?\#]{0,100} : (?!\d{1,5}[/?,"'`)\]])  # a user or none, and then no port
        ([^\s/]{1,200}(?=@)(?:@\w{1,20}/[^\s@]{1,20}(?=@))?|[^\s@]{1,200}) @ [\w\[$<{/]
        """,
        is_any_password,
    ),
    _Place(
        "token in a URL",
        ("://",),
        r"https?://([\w-]{20,200})(?::[\w-]{0,15})?@(?!\S{0,40}sentry)",
        is_long_key,
    ),
    _Place(
        "signature in a URL",
        ("://", "sig="),
        r"(?i)(?:[?&;](?:sig|signature|x-amz-signature|x-goog-signature|code|appid)|^sig)=([\w%+/=-]{20,})",
        is_key,
    ),
    _Place(
        "password in a URL",
        ("@tcp(", "jdbc:oracle", "sqlplus"),
        r"(?:\w:(?=\S{1,100}@tcp\()|(?:thin:|sqlplus[ ]+)\w{1,50}/)(\S{1,100})@",
        is_any_password,
    ),
    _Place(
        "bearer token",
        ("bearer", "authorization"),
        r"""(?i)(?:\bbearer:?|authorization["']?[ ]*[:=,][ ]*["']?(?!basic)[\w-]{3,15})
        [ ]+[`"']?([\w.~+/=:|-]{12,}(?<![.:]))""",
        is_key,
    ),
    _Place("Basic login", ("basic ",), r"(?i)\bbasic[ ]+([A-Za-z0-9+/]{8,}=*)", _is_basic_login),
    _Place(
        "session cookie",
        ("cookie", "sessid=", "sessionid="),
        r"(?i)(?:sess(?:ion)?_?(?:id)?|[._ ]sid|jwt|remember_?me)=([\w%.+/=:-]{16,}(?<!\.))",
        is_key,
    ),
    _Place(
        "password",
        ("curl", " -a "),
        rf"""\b(?:curl|https?){_BETWEEN}(?:-[a-zA-Z]{{0,4}}[uUa]|--(?:proxy-)?user|--auth)[ =]?
        (?:'[^\s:']{{0,100}}:([^'\n]{{1,200}})'|"[^\s:"]{{0,100}}:([^"\n]{{1,200}})"
          |[^\s:]{{0,100}}:{_ARGUMENT})""",
        is_any_password,
    ),
    _Place("API key", ("curl",), r"""[ ](?:-u|--user)[ ]["']?([\w-]{20,200}):""", is_long_key),
    _Place(
        "password",
        (" -p",),
        rf"\b(?:mysql\w{{0,6}}|mariadb[\w-]{{0,6}}|7za?|unrar|rar){_BETWEEN}-p{_ARGUMENT}",
        is_any_password,
    ),
    _Place(
        "password",
        (" -p",),
        rf"""\b(?:sshpass[ ]+-p[ ]*
          | (?:(?:docker|podman|az|oc|cf|registry)[ ]login|mongo(?:sh|dump|restore|export|import)?
              |cqlsh|cypher-shell){_BETWEEN}-p[ ]+
          | (?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|zip|unzip){_BETWEEN}-P[ ]*
        ){_ARGUMENT}""",
        is_any_password,
    ),
    _Place(
        "password",
        (
            " -a ",
            "ldap",
            "smbclient",
            "lftp",
            "/user:",
            "pass:",
            "passw",
            "-asplain",
            "requirepass",
        ),
        rf"""(?:\bredis-cli{_BETWEEN}-a[ ]+ | \bldap[a-z]{{3,6}}{_BETWEEN}-w[ ]+
          | \bsmbclient{_BETWEEN}-U[ ]?[^\s%]{{1,50}}% | -pass(?:in|out|word)?[ ]pass:
          | \bhtpasswd[ ]-[a-zA-Z]{{0,3}}b[a-zA-Z]{{0,3}}(?:[ ]\S{{1,100}}){{1,2}}[ ]
          | (?:^[ ]*|--)requirepass[ ]+ | \blftp[ ]-u[ ][^\s,]{{1,50}}, | /user:\S{{1,50}}[ ](?!/)
          | ConvertTo-SecureString[ ](?:-String[ ])?
          | ^[ \t]+password[ ](?=\S+[ \r]*$)  # a line of .netrc
          | \b(?:machine[ ]\S{{1,100}}|default)[ ]+login[ ]\S{{1,100}}[ ]+password[ ]+  # .netrc
        ){_ARGUMENT}""",
        is_any_password,
    ),
    _Place(
        "password",
        ("passw",),
        r"""\becho[ ]["']?\w{1,50}:([^\s"']{1,100})["']?[ ]?\|[ ]?(?:sudo[ ])?chpasswd""",
        is_any_password,
    ),
    _Place(
        "password",
        ("sudo -s", "passw"),
        rf"\becho[ ](?:-n[ ])?{_ARGUMENT}[ ]?\|[ ]?(?:sudo[ ]-S|[^|]{{0,200}}--password-stdin)",
        is_any_password,
    ),
    _Place(
        "password",
        ("identified ",),
        r"""(?i)\bidentified[ ](?:with[ ]\w{1,50}[ ])?by[ ]
        (?:'([^'\n]{1,200})'|"([^"\n]{1,200})")""",
        is_any_password,
    ),
    _Place(
        "password",
        (":543", ":643", ":*:"),
        r"""(?:^|[\s`"'])(?!arn:)(?:[\w.-]{1,100}|\*):(?:[56]43\d|\*)  # .pgpass: host, port,
        :[\w*-]{1,64}:[\w.@*-]{1,64}:([^\s`"']{1,200})                # database and user""",
        is_any_password,
    ),
    _Place(
        "password",
        ("log in", "login", "sign in", "cred", "zugangsdaten", "passw"),
        rf"""(?i)(?:\b(?:log[ ]?in|sign[ ]in|credentials?|creds|zugangsdaten)|/[ ]?password)\b
        [^\n.]{{0,40}}?
        (?:[:=*]|\b(?:with|as|is|are))[ ]+[`"']?[\w.@+-]{{2,50}}[`"']?  # the user
        (?:[ ]/[ ]|:(?!/)|/(?![a-z_./-]+\d?\b))                           # but not a path
        {_WORD}(?!\S*\w)""",
        is_strong_password,
    ),
    _Place(
        "password",
        ('", "', "', '", '","', "','"),
        r"""(?i)(?:auth=?|authenticate|login|credentials?|getConnection)\((?:[^,()\n]{1,100},[ ]?)?
        ["'][^"'\n]{1,100}["'],[ ]?["']([^"'\n]{1,200})["']\)""",
        is_any_password,
    ),
    _Place(
        "password",
        ("passw",),
        rf"(?<!\S){_WORD}[ ](?:as|is)[ ](?:the|my|our|its|your)[ ](?:\w{{1,20}}[ ]){{0,2}}password"
        r"(?![ ](?!for|on|to|of|when|and)\w)",
        is_strong_password,
    ),
    _Place(
        "password",
        (" / ", "admin:", "root:", "auth="),
        rf"""(?:(?<![\w.])(?:admin|root|neo4j)(?:[ ]/[ ]|:|(?<=neo4j)/)  # a well-known user
          | \w@[\w-]{{1,50}}\.[a-z.]{{2,20}}`?[ ]/[ ]                    # an email address
          | (?i:wi-?fi|wlan|ssid)[^\n/]{{1,40}}[ ]/[ ]
        )(?=\S{{0,40}}(?:[A-Z]\S{{0,40}}[0-9]|[0-9][!\#$%&*])){_WORD}(?!\S{{0,100}}\w)""",
        is_strong_password,
    ),
    _Place(
        "password",
        ("net user", "add_user", "secret ", "community"),
        rf"""\b(?:(?:net[ ]user|add_user)[ ]\S{{1,50}} | enable[ ]secret | secret[ ]0
          | snmp-server[ ]community)[ ]{_ARGUMENT}""",
        is_strong_password,
    ),
    _Place(
        "PIN or code",
        ("pin ", "pin:", "pin=", "pin*", "code:", "codes:", "code is"),
        r"""(?:(?<![A-Za-z])PIN|(?i:passcode|\b(?:door|alarm|backup|recovery)[ ]codes?))\b
        [^\n.:=\d]{0,40}?(?:[:=]|[ ](?:is|ist|lautet|est|es)\b)[ *`"']{0,4}
        ([0-9]{4,12}(?:(?:-|,?[ ])[0-9]{4,12}){0,20})(?![\w-]|[ ](?:digit|char))""",
        _is_code,
    ),
    _Place(
        "one-time password seed",
        ("otp", "2fa", "mfa"),
        r"(?i:otp|2fa|mfa)[^\n]{1,80}?\b([A-Z2-7][A-Z0-9]{15,})\b",
        is_key,
    ),
    _Place(
        "AWS secret key",
        ("akia",),
        r"AKIA[A-Z0-9]{16}[^\n]{1,40}?(?<![\w+/])([A-Za-z0-9+/]{40})(?![\w+/])",
        is_key,
    ),
    _Place(
        "API key",
        ("infura.io", "alchemy.com", "vault login", "dockerconfigjson"),
        r"""(?:infura\.io/v3/|alchemy\.com/v2/|vault[ ]login[ ]|dockerconfigjson"?:[ ]"?)
        ([\w+/=-]{20,})""",
        is_key,
    ),
    _Place(
        "seed phrase",
        ("mnemonic", " phrase"),
        r"""(?i:mnemonic|(?:seed|recovery)[ ]phrase)(?:[ ]is|[*"']{0,2}[ ]?[:=])[ *"'`]{1,4}
        ([a-z]{3,8}(?:[ ][a-z]{3,8}){11,23})\b""",
        _is_seed_phrase,
    ),
)
_HINTS = {hint for place in _PLACES for hint in place.hints}


def find(text: str, lower: str) -> Iterator[Secret]:
    present = {hint for hint in _HINTS if hint in lower}
    for place in _PLACES:
        if present.isdisjoint(place.hints):
            continue
        for start, end in _lines_with(place.hints, lower):
            pattern = re.compile(place.pattern, re.VERBOSE | re.MULTILINE)
            for match in pattern.finditer(text, start, end):
                group = match.lastindex or 0
                if place.is_secret(match[group][:200]):
                    yield secret_at(place.kind, text, *match.span(group))


def _lines_with(hints: tuple[str, ...], lower: str) -> set[tuple[int, int]]:
    lines = set()
    for hint in hints:
        position = lower.find(hint)
        while position >= 0:
            end = lower.find("\n", position)
            if end < 0:
                end = len(lower)
            lines.add((lower.rfind("\n", 0, position) + 1, end))
            position = lower.find(hint, end)
    return lines
