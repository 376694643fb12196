"""The tracebacks of the hook and the background job, which have no terminal to print them on."""

from contextlib import suppress

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.times import format_time

_MOST_LOG_BYTES = 1024 * 1024
_HEADING = "== "


def log_error(state: LocalState, source: str, error: BaseException) -> None:
    """Append the traceback of an error and of its causes. ``source`` says where it happened."""
    import traceback  # slow to import, and nearly every run of the hook does without

    parts = [f"{_HEADING}{format_time(system_clock())} {source}\n"]
    for cause in _with_causes(error):
        parts.append(f"{describe(cause)}\n")
        parts += traceback.format_tb(cause.__traceback__)
    with suppress(OSError):
        older = StateFile.OLDER_ERROR_LOG
        state.append(StateFile.ERROR_LOG, "".join(parts), older=older, largest=_MOST_LOG_BYTES)


def last_logged(state: LocalState) -> str | None:
    """Return the time and the source of the latest entry."""
    for log in (StateFile.ERROR_LOG, StateFile.OLDER_ERROR_LOG):
        with suppress(OSError):
            text = state.path(log).read_text(encoding="utf-8", errors="replace")
            for line in reversed(text.split("\n")):
                if line.startswith(_HEADING):
                    return line.removeprefix(_HEADING)
    return None


def describe(error: BaseException) -> str:
    """Return an error's type, with its message if the type is an expected one.

    Any other message is left out, because it could quote the prompt.
    """
    name = type(error).__name__
    if isinstance(error, VaultError | OSError | ImportError):
        return f"{name}: {error}"
    return name


def _with_causes(error: BaseException) -> list[BaseException]:
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in chain:
        chain.append(cause)
        cause = cause.__cause__ or cause.__context__
    return chain
