"""The one error type. `docs/errors.md` lists every code."""

import errno


class VaultError(Exception):
    """A refusal or failure that the user can act on.

    ``code`` is stable and meant for programs, ``message`` says what is wrong, and ``fix`` names
    the next step.
    """

    def __init__(self, code: str, message: str, fix: str) -> None:
        super().__init__(code, message, fix)
        self.code = code
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return self.message


def how_to_install(extra: str) -> str:
    """Say how to get an extra, in words that hold for uv, pipx and pip alike."""
    return f"install vault-tool again as you did before, with the extra [{extra}]"


def disk_full() -> VaultError:
    return VaultError("disk", "the disk is full", "free some space, then run it again")


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")


def is_read_only(error: OSError) -> bool:
    return isinstance(error, PermissionError) or error.errno == errno.EROFS


def reason_of(error: Exception) -> str:
    """Say what went wrong. For a file, leave out the path, which the caller's message has."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error)
