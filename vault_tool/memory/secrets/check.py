"""Joins what the searches find into a list of secrets, and takes them out of text."""

from collections.abc import Collection

from vault_tool.memory.secrets import format_1
from vault_tool.memory.secrets.secret import Secret

# Taking a value out can bring another one near a label. Only contrived text needs more passes.
_MOST_PASSES = 8


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in order of position. A secret that starts inside another extends it."""
    # Imported here, so that commands which check no text do not compile the patterns.
    from vault_tool.memory.secrets.searches import find_all

    found: list[Secret] = []
    for secret in sorted(find_all(text), key=lambda secret: secret.start):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.end > found[-1].end:
            found[-1] = found[-1]._replace(end=secret.end)
    if not found:
        return []
    return _with_released_fingerprints(text, found)


def redact(text: str, allowed: Collection[str] = ()) -> str:
    """Replace each secret with its kind, unless its fingerprint is ``allowed``."""
    for _ in range(_MOST_PASSES):
        pieces, position = [], 0
        for secret in find_secrets(text):
            if secret.fingerprint not in allowed:
                pieces += [text[position : secret.start], f"(redacted {secret.kind})"]
                position = secret.end
        if not pieces:
            break
        text = "".join(pieces) + text[position:]
    return text


def _with_released_fingerprints(text: str, found: list[Secret]) -> list[Secret]:
    """Give each secret the fingerprint that the released check gives it, if that finds it too.

    People have those in `allowed_secrets`. They can differ from ours, because the released check
    may end a value elsewhere: after the full stop of its sentence, for example.
    """
    released = format_1.find_secrets(text)[::-1]
    secrets = []
    for secret in found:
        while released and released[-1].end <= secret.start:
            released.pop()
        if released and released[-1].start < secret.end:
            secret = secret._replace(fingerprint=released.pop().fingerprint)
        secrets.append(secret)
    return secrets
