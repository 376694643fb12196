"""Picks out of a note's text all that could be a path, and the identifiers that are distinctive.

It can afford to be generous with paths: `and/or` comes to nothing, as no history has such a file.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

PATH = "path"
"""A path that may leave out the folders above it."""
TOP_PATH = "top path"
"""A path that is only taken to start at the top of the checkout."""
IDENTIFIER = "identifier"

_FENCED = re.compile(r"(?ms)^[ \t]*(`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t]*\1|\Z)")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,2})(?!`)([^\n]+?)(?<!`)\1(?!`)")
_URL = re.compile(r"(?:\b(?:https?|ftp|ssh|git|s3)://|\bgit@)[^\s`)>\]]+")
_WORD_WITH_A_DOT_OR_SLASH = re.compile(r"(?<![^\s`])[^\s`./\\]*+(?:[/\\]|\.(?![\s`]))[^\s`]*")
# Brackets belong to a path only as in `app/(shop)/[id].tsx`.
_PATH = re.compile(
    r"(?:[A-Za-z]:(?=[\\/]))?"
    r"(?:[\w.@+$%~/\\\u0300-\u036f-]|(?<=/)(?:\([\w.-]+\)(?=/)|\[+[\w.-]+\]+(?=[/.])))+"
)
# Chinese, Japanese and Korean put no space between a path and the next word.
_ASCII_PATH = re.compile(_PATH.pattern, re.ASCII)
_CJK = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")
_ENDING = r"(?:\.[A-Za-z]\w{0,9}|/)"
_QUOTED_WITH_SPACES = re.compile(
    rf"""[`"'“<(]([\w.~/][\w./()&,'-]*+(?: [\w./()&,'-]+){{1,7}}?{_ENDING})(?=[`"'”>):#])"""
)
_REST_WITH_SPACES = re.compile(r"(?: [\w-]++){1,3}(?:/[\w/-]+)?\.[A-Za-z]\w{0,9}\b")
# What stands before a path that is not in the checkout as it is now: `git show v1.0:src/a.ts`.
_REVISION_OR_HOST = re.compile(
    r"(?:HEAD[~^\d]*|\w@[\w.-]+|\bv\d[\w.-]*|\b[0-9a-f]{7,40}[~^\d]*|git show +[\w./~^-]+):$"
)
_FILE_NAME = re.compile(r"[^/]*\.[A-Za-z][\w-]*")
_FILE_WITHOUT_EXTENSION = re.compile(r"(?<![\w/.-])[A-Z][a-z]+file(?![\w/-]|\.\w)")
_NOT_AN_IDENTIFIER = re.compile(r"[^\s:(),]*(?:[/\\][^\s:(),]*|\.[a-z]{1,5}\b(?![.(]))")
_NAME = re.compile(r"(?<![\w*])[A-Za-z_][A-Za-z0-9_]*+(?![\w*])")
_TWO_WORDS = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_SHORTEST_IDENTIFIER = 6
_LONGEST_NAME = 300


class Mention(NamedTuple):
    name: str
    kind: str
    start: int
    end: int
    """With ``start``: the part of the text to replace if the path has moved."""


def mentions_in(text: str, folders: Sequence[str]) -> list[Mention]:
    """Return the mentions in their order, each before any shorter one that is a part of it.

    ``folders`` are the ways to write the checkout's own folder, each with a final slash.
    """
    text = _URL.sub(_blanked, text)
    spans = [match.span(2) for match in _CODE_SPAN.finditer(_FENCED.sub(_blanked, text))]
    mentions = set()
    for start, end in _path_candidates(text):
        is_code = text[start - 1 : start] == "`"
        mention = _as_path(text, start, end, folders, is_code=is_code)
        if mention:
            mentions.add(mention)
    for start, end in spans:
        mentions.update(_identifiers(text[start:end], start))
    return sorted(mentions, key=lambda mention: (mention.start, -mention.end))


def _path_candidates(text: str) -> Iterator[tuple[int, int]]:
    for word in _WORD_WITH_A_DOT_OR_SLASH.finditer(text):
        patterns = [_PATH, _ASCII_PATH] if _CJK.search(word[0]) else [_PATH]
        for pattern in patterns:
            for match in pattern.finditer(text, *word.span()):
                if _is_part_of_a_pattern(text, *match.span()):
                    continue
                yield match.span()
                rest = _REST_WITH_SPACES.match(text, match.end())
                if rest and "/" in match[0] and "." not in match[0].rpartition("/")[2]:
                    yield match.start(), rest.end()
    for match in _QUOTED_WITH_SPACES.finditer(text):
        yield match.span(1)
    if "file" in text:
        for match in _FILE_WITHOUT_EXTENSION.finditer(text):
            yield match.span()


def _is_part_of_a_pattern(text: str, start: int, end: int) -> bool:
    """Whether it ends a glob or a template, as in `*.test.ts`, or is a call, as in `res.json()`."""
    before, after = text[start - 1 : start], text[end : end + 2]
    if before in ("*", ">", "}") and text[start] in "./_-":
        return True
    is_in_a_revision = _REVISION_OR_HOST.search(text[max(0, start - 60) : start])
    return bool(is_in_a_revision) or after == "()"


def _as_path(
    text: str, start: int, end: int, folders: Sequence[str], *, is_code: bool
) -> Mention | None:
    written = text[start:end].rstrip(".").replace("\\", "/")
    if written.startswith("_") and written.endswith("_") and not is_code:  # it is in italics
        start += len(written) - len(written.lstrip("_"))
        written = written.strip("_")
    end = start + len(written)

    kind = PATH
    prefixes = ("@/", "@", "./", *folders)
    prefix = max(filter(written.startswith, prefixes), key=len, default="")
    name = unquote(written.removeprefix(prefix))
    is_file = _FILE_NAME.fullmatch(name.rpartition("/")[2]) or _FILE_WITHOUT_EXTENSION.match(name)
    if prefix in folders or not (is_file or is_code):
        kind = TOP_PATH
    is_outside = name.startswith(("/", "~", "../"))
    looks_like_a_path = is_file or "/" in written
    if is_outside or not looks_like_a_path or not 0 < len(name) <= _LONGEST_NAME:
        return None
    return Mention(name, kind, start + len(prefix), end)


def _identifiers(code: str, offset: int) -> Iterator[Mention]:
    """Yield the names of several words, such as `load_config` or `CartView`, outside any path."""
    if len(code) > _LONGEST_NAME or not _TWO_WORDS.search(code):
        return
    for match in _NAME.finditer(_NOT_AN_IDENTIFIER.sub(_blanked, code)):
        name = match[0]
        is_whole = not name.endswith("_")  # as in `door_<side>` and `__init__`
        if is_whole and len(name) >= _SHORTEST_IDENTIFIER and _TWO_WORDS.search(name):
            yield Mention(name, IDENTIFIER, offset + match.start(), offset + match.end())


def _blanked(match: re.Match[str]) -> str:
    return " " * len(match[0])
