"""The digest of a file, which is also its name in git."""

import hashlib


def as_committed(data: bytes) -> bytes:
    """What git stores under ``text=auto eol=lf``, which leaves binary-looking files alone."""
    text = data.replace(b"\r\n", b"\n")
    return data if b"\0" in text or b"\r" in text else text


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
