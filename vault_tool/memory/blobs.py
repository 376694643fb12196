"""A file as git stores it: its bytes, and the id that git gives them."""

import hashlib


def as_committed(data: bytes) -> bytes:
    """Return the bytes that git stores under ``text=auto eol=lf``.

    Line ends become LF, unless the data looks binary.
    """
    text = data.replace(b"\r\n", b"\n")
    if b"\0" in text or b"\r" in text:
        return data
    return text


def blob_id(data: bytes) -> str:
    header = f"blob {len(data)}\0".encode()
    return hashlib.sha1(header + data, usedforsecurity=False).hexdigest()
