"""The entry point. Hooks skip the command-line framework, which is slow to load."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    command = _command_in(arguments)
    if command == "hook" and "--help" not in arguments:
        from vault_tool.hook.main import run_hook

        return run_hook(arguments)
    if arguments[:1] == ["git-hook"]:
        from vault_tool.git_hook import run_git_hook

        return run_git_hook(arguments[1:])
    from vault_tool.cli.main import run

    return run(arguments)


def _command_in(arguments: list[str]) -> str:
    """Return the first word that is not the option `--vault` or its value."""
    words = iter(arguments)
    for word in words:
        if word == "--vault":
            next(words, None)
        elif not word.startswith("--vault="):
            return word
    return ""


if __name__ == "__main__":
    sys.exit(main())
