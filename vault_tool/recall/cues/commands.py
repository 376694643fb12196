"""Works out which commands a line runs, and whether a cue such as `git push` governs one."""

import re
from collections import namedtuple
from functools import lru_cache
from itertools import pairwise

from vault_tool.recall.cues.shell import split_commands

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell"})
KEYWORDS = frozenset({"if", "then", "elif", "else", "do", "while", "until", "!", "{", "}"})
# Programs that run the rest of their line, each with its options that take a value.
WRAPPERS = {
    "sudo": "-u -g -h -p",
    "doas": "-u",
    "env": "-u -C",
    "command": "",
    "exec": "",
    "time": "-f -o",
    "stdbuf": "",
    "nohup": "",
    "nice": "-n",
    "timeout": "-s -k",
    "xargs": "-I -n -P -L -d -a",
    "npx": "-p --package",
    "uvx": "--from --with",
    "uv run": "--with --project --directory --python --extra --group -p",
    "pipenv run": "",
    "conda run": "-n --name -p",
    "mise exec": "",
    "poetry run": "",
    "pnpm exec": "",
    "bundle exec": "",
}
# Options that may come before a subcommand, and whose value must not be mistaken for one.
_OPTIONS_WITH_A_VALUE = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "gh": "-R --repo",
    "docker": "-H --host --context -f --file -p --project-name --env-file --profile",
    "kubectl": "-n --namespace --context --kubeconfig",
    "helm": "-n --namespace --kube-context",
    "npm": "-w --workspace --prefix",
    "pnpm": "-F --filter -C --dir",
    "yarn": "--cwd",
    "make": "-C -f",
    "aws": "--profile --region",
    "uv": "--project --directory",
}
_LONG_FORMS = {"-f": "--force", "-r": "--recursive", "-R": "--recursive"}
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_ASSIGNMENT = re.compile(r"\w+\+?=")
_LONGEST_LINE = 200_000  # characters
_DEEPEST_NESTING = 8  # how many wrappers, such as `sudo` or `bash -c`, are looked through
_WORDS_IN_A_KEY = 3  # the index lists a command cue under this many of its first words


class Command(namedtuple("Command", ["words", "options"])):  # `typing` is slow to import
    words: tuple[str, ...]
    """The program, then its subcommands and other arguments."""
    options: frozenset[str]
    """Its options, and the values of those that are known to take one."""

    def __str__(self) -> str:
        return " ".join(self.words[:_WORDS_IN_A_KEY])

    def is_governed_by(self, cue: "Command") -> bool:
        """Whether the command starts with the cue's words, and has all of the cue's options."""
        return self.words[: len(cue.words)] == cue.words and cue.options <= self.options

    def beginnings(self) -> list[str]:
        """Return the first one, two and three words: the keys to look up governing cues under."""
        return [" ".join(self.words[:length]) for length in range(1, _WORDS_IN_A_KEY + 1)]


def commands_in(line: str, depth: int = 0) -> list[Command]:
    """Return every command that a line would run, also behind `sudo`, `env` or `bash -c`."""
    found: list[Command] = []
    for words in split_commands(line[:_LONGEST_LINE]):
        found += _command_and_inner_commands(words, depth)
    return found


@lru_cache(maxsize=4096)  # many memories have the same cue
def cue_command(cue: str) -> Command | None:
    """Parse a cue as a command, or return None if it is not exactly one command.

    A final `*`, as in a client's permission rule, is dropped.
    """
    commands = split_commands(re.sub(r"[ :]\*$", "", cue))
    if len(commands) != 1:
        return None
    words = _from_the_program(commands[0])
    if not words:
        return None
    if len(words) > 2 and _program(words[0]) == "python" and words[1] == "-m":
        words = words[2:]
    return _parse_command(words)


def _command_and_inner_commands(words: list[str], depth: int) -> list[Command]:
    """Return the command that these words make, followed by any that it runs in turn."""
    words = _from_the_program(words)
    if not words or depth > _DEEPEST_NESTING:
        return []
    program, arguments = _program(words[0]), words[1:]
    script = _inline_script(program, arguments)
    if script is not None:
        inner = commands_in(script, depth + 1)
    elif program == "make":
        inner = [
            _parse_command(["make", target]) for target in _past_options(arguments, "-C -f -j")
        ]
    else:
        inner = _command_and_inner_commands(_wrapped_words(program, arguments), depth + 1)
    return [_parse_command(words), *inner]


def _inline_script(program: str, arguments: list[str]) -> str | None:
    """Return the text that `eval` or `bash -c` is given to run."""
    if program == "eval":
        return " ".join(arguments)
    if program in SHELLS:
        for option, value in pairwise(arguments):
            if re.fullmatch(r"-[a-z]*c|-Command", option):
                return value
    return None


def _wrapped_words(program: str, arguments: list[str]) -> list[str]:
    """Return the words of the command that a wrapper such as `sudo` runs, or else no words."""
    first = arguments[0] if arguments else ""
    with_subcommand = f"{program} {first}"
    if program in SHELLS:
        return _past_options(arguments, "")
    if program == "python" and first != "-c":
        return _past_options(arguments, "-X -W")
    if with_subcommand == "uv pip":
        return arguments
    if with_subcommand in WRAPPERS:
        return _past_options(arguments[1:], WRAPPERS[with_subcommand])
    if program not in WRAPPERS or with_subcommand.lower() == "command -v":
        return []
    rest = _past_options(arguments, WRAPPERS[program])
    if program == "timeout":
        return rest[1:]  # past the duration
    return rest


def _from_the_program(words: list[str]) -> list[str]:
    """Drop the shell's keywords and assignments that come before the program."""
    for position, word in enumerate(words):
        if word not in KEYWORDS and not _ASSIGNMENT.match(word):
            return words[position:] if _program(word) else []
    return []


def _past_options(arguments: list[str], with_a_value: str) -> list[str]:
    """Return the arguments that follow the leading options.

    ``with_a_value`` names the options that take a value, separated by spaces.
    """
    position = 0
    while position < len(arguments) and arguments[position].startswith("-"):
        position += 2 if arguments[position] in with_a_value.split() else 1
    return arguments[position:]


def _parse_command(words: list[str]) -> Command:
    """Sort a command's words into positional words and options, each in its standard spelling."""
    program = _program(words[0])
    positional = [program]
    if program == "docker-compose":
        positional = ["docker", "compose"]
    with_a_value = _OPTIONS_WITH_A_VALUE.get(positional[0], "").split()
    # Those options take a value only before the subcommand: `git commit -c` is not `git -c`.
    is_compose = "compose" in positional or "compose" in words
    words_before_subcommand = 2 if is_compose else 1
    options = set()
    arguments = iter(words[1:])
    for argument in arguments:
        if not argument.startswith(("-", "+")):
            positional.append(argument.removeprefix("./"))
            continue
        options.update(_spellings(argument))
        if argument in with_a_value and len(positional) <= words_before_subcommand:
            options.add(next(arguments, argument))
    if program in _SCRIPT_RUNNERS and len(positional) > 2 and positional[1] == "run":
        del positional[1]  # `npm run test` is `npm test`
    return Command(tuple(positional), frozenset(options))


def _spellings(option: str) -> list[str]:
    """Return the options that one argument counts as.

    `-rf` is `--recursive` and `--force`, and `--sort=name` is also `--sort`.
    """
    if re.fullmatch(r"-[A-Za-z]{1,4}", option):
        return [_LONG_FORMS.get(f"-{letter}", f"-{letter}") for letter in option[1:]]
    if re.match(r"-[A-Za-z]", option):  # a letter with its value, such as `-XDELETE`
        return [option, option[:2]]
    return [option, option.partition("=")[0]]


def _program(word: str) -> str:
    """Reduce `/usr/bin/python3.11` to `python`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    without_version = name.rstrip("0123456789.")
    return without_version if without_version in ("python", "pip") else name
