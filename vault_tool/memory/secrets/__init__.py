"""Finds credentials in text. Start at ``find_secrets`` and ``redact``, in ``check.py``."""

from vault_tool.memory.secrets.check import find_secrets, redact
from vault_tool.memory.secrets.secret import Secret

__all__ = ["Secret", "find_secrets", "redact"]
