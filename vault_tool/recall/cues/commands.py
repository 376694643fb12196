"""Which commands a line runs, and whether a cue such as `git push` governs one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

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
# Options that may stand before a subcommand, and whose value must not be taken for it.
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
_LONGEST_LINE = 200_000
_DEEPEST = 8
_KEY_WORDS = 3


class Command(NamedTuple):
    words: tuple[str, ...]
    """The program, then its subcommands and other arguments."""
    options: frozenset[str]
    """With the values of those that are known to take one."""

    def __str__(self) -> str:
        return " ".join(self.words[:_KEY_WORDS])

    def is_governed_by(self, cue: "Command") -> bool:
        """The cue's words begin the command, and the cue's options are anywhere in it."""
        return self.words[: len(cue.words)] == cue.words and cue.options <= self.options

    def beginnings(self) -> list[str]:
        """A cue that governs this command is filed under one of these."""
        return [" ".join(self.words[:length]) for length in range(1, _KEY_WORDS + 1)]


def commands_in(line: str, depth: int = 0) -> list[Command]:
    """All that a line would run, also behind `sudo`, `env`, `bash -c` and their like."""
    found: list[Command] = []
    for words in split_commands(line[:_LONGEST_LINE]):
        found += _unwrapped(words, depth)
    return found


def cue_command(cue: str) -> Command | None:
    """None unless the cue is one command. A `*` at its end, as in a permission rule, is dropped."""
    commands = split_commands(re.sub(r"[ :]\*$", "", cue))
    words = _from_the_program(commands[0]) if len(commands) == 1 else []
    if not words:
        return None
    if words[1:2] == ["-m"] and words[2:] and _program(words[0]) == "python":
        words = words[2:]
    return _command(words)


def _unwrapped(words: list[str], depth: int) -> Iterator[Command]:
    words = _from_the_program(words)
    if not words or depth > _DEEPEST:
        return
    yield _command(words)
    yield from _run_by(_program(words[0]), words[1:], depth + 1)


def _run_by(program: str, arguments: list[str], depth: int) -> Iterator[Command]:
    first = arguments[0] if arguments else ""
    if program == "eval":
        yield from commands_in(" ".join(arguments), depth)
    elif program in SHELLS:
        for position, argument in enumerate(arguments[:-1]):
            if re.fullmatch(r"-[a-z]*c|-Command", argument):
                yield from commands_in(arguments[position + 1], depth)
                return
        yield from _unwrapped(_past_options(arguments, ""), depth)
    elif program == "python" and first != "-c":
        yield from _unwrapped(_past_options(arguments, "-X -W"), depth)
    elif (program, first) == ("uv", "pip"):
        yield from _unwrapped(arguments, depth)
    elif program == "make":
        yield from (_command(["make", target]) for target in _past_options(arguments, "-C -f -j"))
    elif f"{program} {first}" in WRAPPERS:
        yield from _unwrapped(_past_options(arguments[1:], WRAPPERS[f"{program} {first}"]), depth)
    elif program in WRAPPERS and (program, first.lower()) != ("command", "-v"):
        rest = _past_options(arguments, WRAPPERS[program])
        yield from _unwrapped(rest[1:] if program == "timeout" else rest, depth)


def _from_the_program(words: list[str]) -> list[str]:
    for position, word in enumerate(words):
        if word not in KEYWORDS and not _ASSIGNMENT.match(word):
            return words[position:] if _program(word) else []
    return []


def _past_options(arguments: list[str], with_a_value: str) -> list[str]:
    position = 0
    while position < len(arguments) and arguments[position].startswith("-"):
        position += 2 if arguments[position] in with_a_value.split() else 1
    return arguments[position:]


def _command(words: list[str]) -> Command:
    program = _program(words[0])
    positional, options = [program], set()
    if program == "docker-compose":
        positional = ["docker", "compose"]
    with_a_value = _OPTIONS_WITH_A_VALUE.get(positional[0], "").split()
    # Docker has options of its own after `compose` too. Elsewhere `-c` may mean something else.
    subcommand_at = 2 if "compose" in (*positional, *words) else 1
    arguments = iter(words[1:])
    for argument in arguments:
        if not argument.startswith(("-", "+")):
            positional.append(argument.removeprefix("./"))
            continue
        options.update(_spellings(argument))
        if argument in with_a_value and len(positional) <= subcommand_at:
            options.add(next(arguments, argument))
    if program in _SCRIPT_RUNNERS and positional[1:2] == ["run"] and positional[2:]:
        del positional[1]
    return Command(tuple(positional), frozenset(options))


def _spellings(option: str) -> list[str]:
    """`-rf` is `-r` and `-f`, and `--sort=name` is also `--sort`."""
    if re.fullmatch(r"-[A-Za-z]{1,4}", option):
        return [_LONG_FORMS.get(f"-{letter}", f"-{letter}") for letter in option[1:]]
    if re.match(r"-[A-Za-z]", option):  # a letter with its value, such as `-XDELETE`
        return [option, option[:2]]
    return [option, option.partition("=")[0]]


def _program(word: str) -> str:
    name = re.split(r"[/\\]", word)[-1].lower().removesuffix(".exe")
    return re.sub(r"^(python|pip)[\d.]+$", r"\1", name)
