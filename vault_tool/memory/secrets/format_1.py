"""The secret check of the releases so far. It is frozen: no result may change.

Machines on those releases still apply it, so we have to know what they would object to.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from vault_tool.memory.ids import short_hash
from vault_tool.memory.secrets.secret import Secret

_START = r"(?<![A-Za-z0-9])"
# Each row has the kind of secret, some hints, and a pattern whose first group is the secret. The
# pattern is only tried on text that contains one of the hints, which is much quicker to test.
_KNOWN_FORMATS = (
    ("AWS access key", ("akia", "asia"), rf"{_START}((?:AKIA|ASIA)[A-Z0-9]{{16}})\b"),
    (
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        rf"{_START}(gh[pousr]_[A-Za-z0-9]{{30,}}|github_pat_\w{{22,}})",
    ),
    ("GitLab token", ("glpat-",), r"(glpat-[\w-]{20,})"),
    ("Anthropic key", ("sk-ant-",), r"(sk-ant-[\w-]{20,})"),
    (
        "OpenAI key",
        ("sk-",),
        rf"{_START}(sk-(?:proj|svcacct|admin|or-v1)-[\w-]{{20,}}|sk-[A-Za-z0-9]{{32,}})",
    ),
    ("Google key", ("aiza",), rf"{_START}(AIza[\w-]{{35}})"),
    ("Hugging Face token", ("hf_",), rf"{_START}(hf_[A-Za-z0-9]{{30,}})"),
    ("Slack token", ("xox",), r"(xox[abeprs]-[A-Za-z0-9-]{15,})"),
    ("Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    ("Stripe key", ("k_live_",), r"([sr]k_live_[A-Za-z0-9]{20,})"),
    ("npm token", ("npm_",), rf"{_START}(npm_[A-Za-z0-9]{{36,}})"),
    ("PyPI token", ("pypi-ag",), r"(pypi-Ag[\w-]{50,})"),
    ("JSON web token", ("eyj",), r"(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})"),
    (
        "private key",
        ("private key",),
        r"(-----BEGIN (?=[A-Z ]*PRIVATE KEY)[A-Z ]*-----(?:[^-]|-(?!----)){16,}"
        r"(?:-----END [A-Z ]+-----)?)",
    ),
)
# These rows match places where a secret is often written, such as after `password:`. The value
# found there only counts if it also passes ``_could_be_a_secret``.
_LIKELY_PLACES = (
    ("password in a URL", ("://",), r"://[^\s/:@]{1,100}:([^\s/@]{6,200})@"),
    ("bearer token", ("bearer ",), r"(?i)\bbearer ([\w.~+/=-]{24,})"),
)
_AFTER_A_LABEL = (
    (
        "password or key",
        ("passw", "secret", "token", "apikey", "_key", "-key", " key"),
        r"(?i)(?:passw(?:or)?d|secret|token|(?:api|access|secret)[ _-]?key)[\"'`*]*"
        r"(?: *[:=]| is )[ *]*[\"'`]?([^\s\"'`,;]{10,200})",
    ),
)
# That last pattern is slow, and can match only if one of these quick ones does, in lower case.
# Where it ignores case, Python takes the Turkish dotless letter for an "i".
_ENDS_OF_A_LABEL = [
    re.compile(rf"{end}[\"'`*]*(?: *[:=]| [iı])") for end in ("wd", "word", "ecret", "token", "key")
]
_PLACEHOLDER = re.compile(
    r"""
      ^[$<{%\[/~.*]              # a variable, a template, a path or a mask: $TOKEN, ~/key, ****
    | [<({\[]                    # code or a template: getenv(NAME), key-<id>
    | ://                        # an address
    | \.\.\.|xxx|example|^your   # an obvious example: abc123..., your-key-1
    | ^\w+\.\w+\.                # a dotted name: settings.db.password
    """,
    re.IGNORECASE | re.VERBOSE,
)


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in order of position. A secret that starts inside another extends it."""
    lower = text.lower()
    matches = list(_matches(text, lower, _KNOWN_FORMATS))
    in_places = list(_matches(text, lower, _LIKELY_PLACES))
    if any(end.search(lower) for end in _ENDS_OF_A_LABEL):
        in_places += _matches(text, lower, _AFTER_A_LABEL)
    for secret in in_places:
        if _could_be_a_secret(text[secret.start : secret.end]):
            matches.append(secret)
    found: list[Secret] = []
    for secret in sorted(matches, key=lambda secret: secret.start):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.start > found[-1].start and secret.end > found[-1].end:
            found[-1] = found[-1]._replace(end=secret.end)
    return found


def _matches(
    text: str, lower: str, rows: Iterable[tuple[str, tuple[str, ...], str]]
) -> Iterator[Secret]:
    for kind, hints, pattern in rows:
        if any(map(lower.__contains__, hints)):
            for match in re.finditer(pattern, text):
                fingerprint = short_hash(match[1].encode(errors="replace"))
                yield Secret(kind, match.start(1), match.end(1), fingerprint)


def _could_be_a_secret(value: str) -> bool:
    """Whether a value is ASCII, has both a letter and a digit, and is not a placeholder."""
    if not value.isascii() or _PLACEHOLDER.search(value):
        return False
    return bool(re.search(r"[0-9]", value) and re.search(r"[A-Za-z]", value))


def redact(text: str, allowed: Collection[str]) -> str:
    for secret in reversed(find_secrets(text)):
        if secret.fingerprint not in allowed:
            text = f"{text[: secret.start]}(redacted {secret.kind}){text[secret.end :]}"
    return text
