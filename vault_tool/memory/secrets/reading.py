"""Reads one value from text, without the quotes, markup and punctuation around it."""

import re
from typing import NamedTuple

_LONGEST_JUDGED = 200
_QUOTED = re.compile(
    r"""(?:\*\*|\((?=`))?(?:
        \\"([^"\n]{1,2000}?)\\" | "((?:[^"\\\n]|\\.){1,2000})" | '([^'\n]{1,2000})'
      | `([^`\n]{1,2000})` | [“„]([^“”\n]{1,200})[”“] | ‘([^’\n]{1,200})’
      | «[ ]?([^»\n]{1,200}?)[ ]?» | 「([^」\n]{1,200})」
    )(?![A-Za-z0-9]) | \*\*([^\s*]{1,2000})\*\*""",
    re.VERBOSE,
)
# A value that starts in ASCII ends at Chinese, Japanese or Korean text, which has no spaces.
_BARE = re.compile(
    r"""
      [a-z]{2,12}(?:[ ][a-z]{2,12}){3,7}(?=[ \r]*$)  # a passphrase that fills the line
    | [\u3040-\ud7af][^\s`\u3000-\u303f\uff00-\uffef]{0,200}
    | [^\s`\u3000-\ud7af\uff00-\uffef]{1,200}
    """,
    re.VERBOSE | re.MULTILINE,
)
_OPENING_MARK = re.compile(r"""["'`]|\((?=\w+,?[ ])""")
_REST_OF_KEY = re.compile(r"(?:[\w+/=%-]|\.(?=\w))*", re.ASCII)
# Where the next setting, a closing tag, or the end of an enclosing string begins.
_END = re.compile(
    r"""[;&,][A-Za-z_][a-z_A-Z-]{1,30}=|;(?:User|Initial|Data|Integrated)$|</|\]\]>|<br|\\n
    |(?<![(\[])["'](?:[,;.)\]}/>]|$)""",
    re.VERBOSE,
)
_CLAUSE_END = re.compile(
    r"[*\"'`]*(?:[.,;)。，]|[ \t\r]*(?:$|[|(#—–]|- |です|입니다))", re.MULTILINE
)
_LINE_END = re.compile(r"[ \t\r]*(?:$|#)", re.MULTILINE)
_NEXT_WORD = re.compile(" [a-z]{1,20}|[に에里中]")
_OPENERS = {")": "(", "]": "[", "}": "{"}


class Value(NamedTuple):
    text: str  # only its start, if it is very long
    start: int
    end: int
    quote: str  # the mark before it, if it is quoted
    follows_equals: bool  # with no space, as in a shell or a connection string
    ends_clause: bool
    ends_line: bool
    is_argument: bool  # a comma or a closing bracket follows, as in a call
    precedes_flag: bool
    next_word: str  # if it is in lower case, or is "in" in Chinese, Japanese or Korean


def read_value(text: str, position: int) -> Value | None:
    """Return the value that starts at this position, if one does."""
    quoted = _QUOTED.match(text, position)
    if quoted:
        start, end = quoted.span(quoted.lastindex or 0)
        quote, after = text[start - 1], quoted.end()
    else:
        start = position
        if _OPENING_MARK.match(text, start):
            start += 1
        end = _end_of_bare_value(text, start)
        quote, after = "", end
    if end - start < 4 or "(redacted " in text[start : end + 1]:
        return None
    following = _NEXT_WORD.match(text, after)
    return Value(
        text=text[start : min(end, start + _LONGEST_JUDGED)],
        start=start,
        end=end,
        quote=quote,
        follows_equals=text[position - 1] in "=>",
        ends_clause=bool(_CLAUSE_END.match(text, after)),
        ends_line=bool(_LINE_END.match(text, after)),
        is_argument=text.startswith((",", ")"), after),
        precedes_flag=text.startswith((" -", " \\", "`"), after),
        next_word=following[0].strip() if following else "",
    )


def whole_end(text: str, value: Value) -> int:
    """Return where a value ends. ``read_value`` stops early in a long one that has no quotes."""
    rest = _REST_OF_KEY.match(text, value.end)
    if rest and not value.quote and len(value.text) == _LONGEST_JUDGED:
        return rest.end()
    return value.end


def _end_of_bare_value(text: str, start: int) -> int:
    match = _BARE.match(text, start)
    if not match:
        return start
    value = match[0]
    end = _END.search(value)
    if end:
        value = value[: end.start()]
    elif len(value) == _LONGEST_JUDGED:
        return match.end()
    value = value.rstrip(".,;:")
    if value.endswith("**") and not value.endswith("***"):
        value = value[:-2].rstrip(".,;:")
    opener = _OPENERS.get(value[-1:])
    if opener and opener not in value and opener in text[max(0, start - 200) : start]:
        value = value.rstrip(")]}").rstrip(".,;:")
    return start + len(value)
