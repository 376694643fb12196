"""Says whether a command only reads, and whether it is easily undone.

A command that only reads is never held, since nothing is lost if it runs before the agent has seen
the rule.
"""

from vault_tool.recall.cues.commands import Command

PLAIN_READERS = frozenset(
    """
    [ [[ basename cat cd cut date df diff dirname du echo export false file grep head jq less ls
    popd printf ps pushd pwd read readlink realpath rg set sleep sort stat tail test tput tr tree
    true type uname uniq wc which whoami
    """.split()  # noqa: SIM905
)
_READING_SUBCOMMANDS = frozenset(
    """
    blame cat-file check-ignore checks describe diff fetch get grep help history images info
    inspect list log logs ls ls-files ls-remote ls-tree merge-base outdated plan ps reflog rev-list
    rev-parse search shortlog show status top view watch whoami why
    """.split()  # noqa: SIM905
)
# In these, the first word after the program names the action, as in `git log`.
_WITH_A_SUBCOMMAND = frozenset(
    "brew cargo docker git go helm kubectl npm pip pnpm systemctl terraform yarn".split()  # noqa: SIM905
)
# In these, the second word after the program may name the action too, as in `gh pr view`.
_WITH_TWO_SUBCOMMANDS = frozenset(
    {"gh", "glab", "git stash", "git worktree", "git remote", "git submodule", "docker compose"}
)
# With no argument, or with one of the listing options, these do nothing but print a list.
_LISTING_COMMANDS = ("git branch", "git tag", "git remote", "git config")
_LISTING_OPTIONS = {"-l", "--list", "--get", "--get-all", "--contains", "--merged", "--no-merged"}
_EASILY_UNDONE = (
    "git add",
    "git pull",
    "git switch",
    "git stash",
    "git worktree",
    "mkdir",
    "touch",
)
_HARMLESS_OPTIONS = {"--help", "--version", "--dry-run"}
_NOT_A_DRY_RUN = {"--dry-run=none", "--dry-run=false"}
# Each of these commands only reads, unless it is given one of its options here.
_WRITING_OPTIONS = {
    "sed": {"-i", "--in-place"},
    "awk": {"-i"},
    "find": {"-delete", "-execdir", "-x"},  # `-exec` is parsed as `-e -x -e -c`
    "curl": {
        "-X",
        "--request",
        "-d",
        "--data",
        "--data-binary",
        "--data-raw",
        "--data-urlencode",
        "--form",
        "--upload-file",
        "--json",
        "-F",
        "-T",
    },
    "gh api": {"-X", "--method", "--force", "-F", "--field", "--raw-field", "--input"},
}


def is_easily_undone(command: Command) -> bool:
    name = " ".join(command.words[:2])
    is_new_branch = name == "git checkout" and "-b" in command.options
    return name in _EASILY_UNDONE or command.words[0] in _EASILY_UNDONE or is_new_branch


def only_reads(command: Command) -> bool:
    """Whether a command is known to change nothing. An unknown command may write."""
    program, *arguments = command.words
    name = " ".join(command.words[:2])
    if program in PLAIN_READERS or program.startswith("get-"):  # as PowerShell names its readers
        return True
    if command.options & _HARMLESS_OPTIONS:
        return command.options.isdisjoint(_NOT_A_DRY_RUN)
    if name == "gh api" and "graphql" in arguments:
        return not any("mutation" in argument for argument in arguments)
    writing_options = _WRITING_OPTIONS.get(name) or _WRITING_OPTIONS.get(program)
    if writing_options:
        return command.options.isdisjoint(writing_options) or "GET" in arguments
    if name == "git config" and len(arguments) == 2:  # a key, and no value for it
        return "--unset" not in command.options
    if name in _LISTING_COMMANDS and (len(arguments) == 1 or command.options & _LISTING_OPTIONS):
        return True
    subcommands = []
    if name in _WITH_TWO_SUBCOMMANDS or program in _WITH_TWO_SUBCOMMANDS:
        subcommands = arguments[:2]
    elif program in _WITH_A_SUBCOMMAND:
        subcommands = arguments[:1]
    return any(word in _READING_SUBCOMMANDS for word in subcommands)
