"""Finds credentials in text. Start at ``find_secrets`` and ``redact``, in ``check.py``.

Four searches propose values: ``vendors`` by their own shape, ``places`` by what is around them,
``labelled`` by the word before them, and ``tables`` by the heading of their column. ``values``
judges what they propose. ``format_1`` is the earlier check, which is frozen.
"""

from vault_tool.memory.secrets.check import find_secrets, redact
from vault_tool.memory.secrets.secret import Secret

__all__ = ["Secret", "find_secrets", "redact"]
