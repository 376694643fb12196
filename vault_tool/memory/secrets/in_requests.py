"""The places for a credential in an address, a connection string or an HTTP header."""

import base64

from vault_tool.memory.secrets.places import Place
from vault_tool.memory.secrets.values import (
    is_any_password,
    is_key,
    is_long_key,
    is_strong_password,
    is_unmistakable_key,
)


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


PLACES = (
    Place(  # redis://:VALUE@cache
        "://",
        r"""
        ://[^\s/:?\#]{0,100} : (?!\d{1,5}[/?,"'`)\]])  # a user or none, and then no port
        ( [^\s/]{1,200}(?=@)(?:@\w{1,20}/[^\s@]{1,20}(?=@))? | [^\s@]{1,200} ) @ [\w\[$<{/]
        """,
        kind="password in a URL",
    ),
    Place(  # bob:VALUE@db.internal
        "@",
        r"""(?<![^\s`"'=])(?!mailto|npm)[a-z_]{2,30}:([^\s@/:]{6,100})@[a-z0-9-]{2,50}[.:]\w""",
        is_strong_password,
        "password in a URL",
    ),
    Place(  # app:VALUE@tcp(db), and Oracle's scott/VALUE@db
        "tcp jdbc sqlplus",
        r"(?:\w:(?=\S{1,100}@tcp\()|(?:thin:|sqlplus[ ]+)\w{1,50}/)(\S{1,100})@",
        kind="password in a URL",
    ),
    Place(  # https://VALUE@git.example.com; Sentry's key in that place is public
        "http https",
        r"https?://([\w-]{20,200})(?::[\w-]{0,15})?@(?!\S{0,40}sentry)",
        is_long_key,
        "token in a URL",
    ),
    Place(
        "infura alchemy",
        r"(?:infura\.io/v3/|alchemy\.com/v2/)([\w-]{20,})",
        is_key,
        "token in a URL",
    ),
    Place(
        "http https sig",
        r"(?i)(?:[?&;](?:sig|(?:x-amz-|x-goog-)?signature|code|appid)|^sig)=([\w%+/=-]{20,})",
        is_key,
        "signature in a URL",
    ),
    Place(
        "bearer authorization",
        r"""(?i)(?:\bbearer:?|authorization["']?[ ]*[:=,][ ]*["']?(?!basic)[\w-]{3,15})
        [ ]+[`"']?([\w.~+/=:|-]{12,}(?<![.:]))""",
        is_key,
        "bearer token",
    ),
    Place("basic", r"(?i)\bbasic[ ]+([A-Za-z0-9+/]{8,}=*)", _is_basic_login, "Basic login"),
    Place(
        "cookie cookies phpsessid sessionid jsessionid",
        r"(?i)(?:sess(?:ion)?_?(?:id)?|[._ ]sid|jwt|remember_?me)=([\w%.+/=:-]{16,}(?<!\.))",
        is_key,
        "session cookie",
    ),
)
