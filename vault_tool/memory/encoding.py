"""Turns bytes, as people's editors save them, into text."""

import codecs
import re

WESTERN = "cp1252"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Signs that bytes are not Windows-1252. The three lines of the pattern match, in order:
# - runs of accents or other high bytes, and sequences that are typical of UTF-8;
# - a symbol inside a word;
# - the bytes that Windows-1252 does not define.
_NOT_WESTERN = (
    rb"[\xc0-\xff]{3}|[\x80-\xff]{4}|[\xc2-\xdf][\xa1-\xaa\xac-\xba\xbc-\xbf]|\xe2\x80"
    rb"|[A-Za-z][\x81-\x83\x86-\x89\xa1-\xac\xaf-\xb3\xb5\xb6\xb8\xb9\xbc-\xbf][A-Za-z\x80-\xff]"
    rb"|[\x81\x8d\x8f\x90\x9d]"
)


def encoding_of(data: bytes) -> str:
    """Return the name of the encoding. Raises ValueError where that would be a blind guess."""
    for mark, name in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return name
    if 0 in data:
        even_bytes, odd_bytes = data[::2], data[1::2]
        if _looks_like_utf16(high_bytes=odd_bytes, low_bytes=even_bytes):
            return "utf-16-le"
        if _looks_like_utf16(high_bytes=even_bytes, low_bytes=odd_bytes):
            return "utf-16-be"
    try:
        data.decode()
    except UnicodeDecodeError as error:
        if re.search(_NOT_WESTERN, data):
            line = data.count(b"\n", 0, error.start) + 1
            message = f"line {line} is not UTF-8, and its code page is unclear; save it as UTF-8"
            raise ValueError(message) from None
        return WESTERN
    return "utf-8"


def decode(data: bytes) -> str:
    """Return the text, with LF line ends. Raises ValueError, which names the cause."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        message = f"it starts as {encoding}, but does not go on so; save it as UTF-8"
        raise ValueError(message) from None
    if "\0" in text:
        raise ValueError("it holds NUL bytes, so it is not text; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")


def _looks_like_utf16(high_bytes: bytes, low_bytes: bytes) -> bool:
    """Whether most high bytes are zero and no low byte is, as in UTF-16 of Latin letters."""
    return high_bytes.count(0) > len(high_bytes) / 2 and 0 not in low_bytes
