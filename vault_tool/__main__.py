"""The entry point. Hooks skip the command-line framework, which is slow to load."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    first = arguments[0] if arguments else ""
    name = arguments[2 if first == "--vault" else int(first.startswith("--vault=")) :][:1]
    if name == ["hook"] and "--help" not in arguments:
        from vault_tool.hook.main import run_hook

        return run_hook(arguments)
    if first == "git-hook":
        from vault_tool.git_hook import run_git_hook

        return run_git_hook(arguments[1:])
    from vault_tool.cli.main import run

    return run(arguments)


if __name__ == "__main__":
    sys.exit(main())
