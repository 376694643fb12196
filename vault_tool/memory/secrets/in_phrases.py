"""The places for a credential in a note's own words, other than after its label."""

from vault_tool.memory.secrets.places import Place
from vault_tool.memory.secrets.values import (
    is_key,
    is_password,
    is_strong_password,
    is_unmistakable_key,
)
from vault_tool.memory.secrets.words import DESCRIBING, has_digit

# One word, without the markup and punctuation around it.
_WORD = r"""[`*"']{0,2}([^\s`"']{6,100}(?<![.,;)*]))[`*"']{0,2}"""
# The label is the last noun: "is the password for", but not "is the password manager".
_LABEL_ENDS = r"\b(?![ ](?!for|on|to|of|when|and)\w)"


def _is_pin(value: str) -> bool:
    """Whether these digits differ from the ones that devices come with."""
    return len(set(value)) > 1 and value not in "1234567890"


def _is_seed_phrase(value: str) -> bool:
    return sum(word in DESCRIBING for word in value.split()) <= 2


def _after_user(hints: str, user: str) -> Place:
    """Return the place in "admin / VALUE". With no label, a value has to be plainly a password."""
    is_mixed = (
        r"(?=\S{0,40}(?:[A-Z][a-z]\S{0,40}[0-9]{2}|[0-9]\w{0,20}[!\#$%&*]|[!\#$%&*]\w{1,20}[0-9]))"
    )
    return Place(hints, rf"{user}{is_mixed}{_WORD}(?!\S{{0,100}}\w)", _is_password_with_a_digit)


def _is_password_with_a_digit(value: str) -> bool:
    return is_strong_password(value) or (has_digit(value) and is_password(value))


PLACES = (
    Place(  # log in with bob / VALUE
        "log_in login sign_in credential credentials creds zugangsdaten password pass",
        rf"""(?i)(?:\b(?:log[ ]?in|sign[ ]in|credentials?|creds|zugangsdaten)
          |(?:/[ ]?|user:)pass(?:word)?)\b
        [^\n.]{{0,40}}?
        (?:[:=*]|\b(?:with|as|is|are))[ ]+[`"']?[\w.@+-]{{2,50}}[`"']?  # the user
        (?:[ ]/[ ]|:(?!/)|/(?![a-z_./-]{{1,100}}\d?\b))                   # but not a path
        {_WORD}(?!\S{{0,100}}\w)""",
        _is_password_with_a_digit,
    ),
    _after_user(  # sign in as bob with VALUE
        "log_in login sign_in",
        r"(?:[Ll]og[ ]?in|[Ss]ign[ ]in)(?::|[ ]as|[ ]with)[ ]\S{2,50}(?:,|[ ]and|[ ]with)[ ]",
    ),
    _after_user("admin", r"admin(?:[ ]/[ ]|:)"),
    _after_user("root", r"root(?<!chown[ ]root)(?:[ ]/[ ]|:)"),
    _after_user("neo4j", "neo4j/"),
    _after_user("@", r"@[\w-]{1,50}\.[a-z.]{2,20}`?[ ]/[ ]"),
    _after_user("wifi fi wlan ssid", r"\b(?i:wi-?fi|wlan|ssid)[^\n/]{1,40}[ ]/[ ]"),
    Place(  # use VALUE as the password
        "password",
        rf"""(?<!\S){_WORD}[ ][ai]s[ ](?:the|my|our|its|your)[ ](?:\w{{1,20}}[ ]){{0,2}}
        password{_LABEL_ENDS}""",
        _is_password_with_a_digit,
    ),
    Place(  # type VALUE when asked for the password
        "password passphrase",
        rf"""\b(?i:enter|type)[ ]{_WORD}[ ](?:at|when|for|in|into)[ ]
        (?:(?:asked|prompted|it|asks|for|the|a)[ ]){{1,4}}pass(?:word|phrase)""",
        _is_password_with_a_digit,
    ),
    Place(  # VALUE is the API key
        "key token secret",
        rf"""(?<![\w/.-])([\w+/-]{{20,200}}+={{0,2}})`?[ ][ai]s[ ]the[ ](?:\w{{1,20}}[ ]){{0,2}}
        (?i:api[ ]key|token|secret){_LABEL_ENDS}""",
        is_unmistakable_key,
        "API key",
    ),
    Place(
        "pin passcode backup recovery",
        r"""(?:(?<![A-Za-z])PIN|(?i:passcode|\b(?:backup|recovery)[ ]codes?))\b
        [^\n.:=\d]{0,40}?(?:[:=]|[ ](?:is|ist|lautet|est|es)\b)[ *`"']{0,4}
        ([0-9]{4,12}(?:(?:-|,?[ ])[0-9]{4,12}){0,20})(?![\w-]|[ ](?:digit|char))""",
        _is_pin,
        "PIN or code",
    ),
    Place(
        "otp totp 2fa mfa authenticator",
        r"(?i:otp|2fa|mfa|authenticator)[^\n]{1,80}?\b([A-Z0-9]{16,})\b",
        is_key,
        "one-time password seed",
    ),
    Place(
        "mnemonic phrase",
        r"""(?i:mnemonic|(?:seed|recovery)[ ]phrase)(?:[ ]is|[*"']{0,2}[ ]?[:=])[ *"'`]{1,4}
        ([a-z]{3,8}(?:[ ][a-z]{3,8}){11,23})\b""",
        _is_seed_phrase,
        "seed phrase",
    ),
)
