"""The entry point. Hooks skip the command-line framework, which is slow to load."""

import gc
import os
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # the usual 700 costs a short process a tenth of its time
_FREQUENT_COMMANDS = ("hook", "git-hook", "remember", "search", "recall", "sync")


def main() -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # numpy would start a thread for each core, which takes longer than any product of ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        return _run(sys.argv[1:])
    finally:
        gc.freeze()  # this skips the last garbage collection, at exit


def _run(arguments: list[str]) -> int:
    command = _command_in(arguments)
    if command == "hook" and "--help" not in arguments:
        from vault_tool.hook.main import run_hook

        return run_hook(arguments)
    if arguments[:1] == ["git-hook"]:
        return _run_git_hook(arguments[1:])
    if command in ("remember", "sync"):
        _scan_the_given_vault(arguments)
    from vault_tool.cli.main import run

    return run(command, arguments)


def _scan_the_given_vault(arguments: list[str]) -> None:
    """Have git look for edits while the command's code is loaded."""
    from contextlib import suppress

    from vault_tool.machine.config import vault_path
    from vault_tool.machine.vaults import given_vault, vault_option
    from vault_tool.store.scans import start_early_scan

    with suppress(Exception):  # the command meets the same fault, and reports it
        start_early_scan(given_vault(vault_option(arguments)) or vault_path())


def _run_git_hook(arguments: list[str]) -> int:
    from vault_tool.machine.processes import ALREADY_CHECKED

    if arguments[:1] == ["pre-push"] and os.environ.get(ALREADY_CHECKED):
        return 0
    if arguments[:1] == ["post-commit"]:
        from pathlib import Path

        from vault_tool.store.scans import start_early_scan

        start_early_scan(Path.cwd())  # noqa: TID251, since git runs a hook in the vault's folder
    from vault_tool.git_hook import run_git_hook

    return run_git_hook(arguments)


def _command_in(arguments: list[str]) -> str:
    """Return the first word that is not the option `--vault` or its value."""
    words = iter(arguments)
    for word in words:
        if word == "--vault":
            next(words, None)
        elif not word.startswith("--vault="):
            return word
    return ""


def main_and_exit() -> None:
    """The program. After a frequent command it skips Python's slow tidying of its own memory."""
    code = main()
    if _command_in(sys.argv[1:]) not in _FREQUENT_COMMANDS:
        sys.exit(code)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(code)


if __name__ == "__main__":
    main_and_exit()
