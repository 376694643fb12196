"""Splits a command line into the commands that a shell would run. Nothing is expanded or run."""

import re
from typing import NamedTuple

_DEEPEST = 20
_PLAIN = re.compile(r"""[^\s'"\\`$;&|()<>]+""")
_PLAIN_IN_QUOTES = re.compile(r"""[^"\\`$]+""")
# An array, a sum, and a string with C escapes: none runs anything.
_LITERAL = re.compile(r"""\w+\+?=\([^()`]*\)|\$\(\([^()`]*\)\)|\$'(?:\\.|[^'\\])*'""")
_READS_A_SCRIPT = (["sh"], ["bash"], ["zsh"], ["bash", "-s"])
_REDIRECTION = re.compile(r"\d*(?:<<<|<<-?|&>>?|>>|>\||[<>]&|<>|[<>])(?!\()")
_POWERSHELL_HERE_STRING = r"""(?s)@(['"])\r?\n.*?\n\1@"""


def split_commands(line: str) -> list[list[str]]:
    """The words of each simple command, without quotes, redirections and here-documents.

    A command inside `$(…)` or backticks is among them. A line that does not parse gives what came
    before the fault.
    """
    scanner = _Scanner(line)
    scanner.read_commands()
    return scanner.commands


def from_powershell(line: str) -> str:
    """Near enough to a POSIX shell's line: here the backtick escapes, and a backslash does not."""
    line = re.sub(_POWERSHELL_HERE_STRING, "''", line)
    return line.replace("\\", "/").replace("`", "\\")


class _HereDocument(NamedTuple):
    marker: str
    is_quoted: bool
    is_a_script: bool


class _Scanner:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.commands: list[list[str]] = []
        self._text = text
        self._at = 0
        self._depth = depth
        self._here_documents: list[_HereDocument] = []
        """Those that start on the next line."""

    def read_commands(self, closer: str = "") -> None:
        """Up to the end, or past ``closer``."""
        self._depth += 1
        if self._depth > _DEEPEST:
            self._at = len(self._text)
        words: list[str] = []
        while (character := self._next()) and character != closer:
            if character in " \t\r" or self._text.startswith("\\\n", self._at):
                self._at += 2 if character == "\\" else 1
            elif character == "#":
                self._read_until("\n")
            elif redirection := _REDIRECTION.match(self._text, self._at):
                self._read_redirection(redirection[0], words, closer)
            elif character in ";&|()<>\n":
                self._finish(words)
                words = []
                self._read_separator(character)
            else:
                words.append(self._read_word(closer))
        self._finish(words)
        self._at += len(closer)
        self._depth -= 1

    def _next(self) -> str:
        return self._text[self._at : self._at + 1]

    def _finish(self, words: list[str]) -> None:
        if words:
            self.commands.append(words)

    def _read_separator(self, character: str) -> None:
        self._at += 1
        if character == "(":
            self.read_commands(")")
        elif character == "\n":
            self._skip_here_documents()

    def _read_redirection(self, operator: str, words: list[str], closer: str) -> None:
        self._at += len(operator)
        while self._next() in (" ", "\t"):
            self._at += 1
        start = self._at
        target = self._read_word(closer)
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            is_quoted = target != self._text[start : self._at]
            self._here_documents.append(_HereDocument(target, is_quoted, words in _READS_A_SCRIPT))

    def _skip_here_documents(self) -> None:
        """Their text is data, but unless the marker was quoted, a `$(…)` in it does run."""
        documents, self._here_documents = self._here_documents, []
        for marker, is_quoted, is_a_script in documents:
            last_line = re.compile(rf"(?m)^[ \t]*{re.escape(marker)}(?=\r?$|\))|\Z")
            end = last_line.search(self._text, self._at)
            assert end
            if is_a_script:
                inner = _Scanner(self._text[self._at : end.start()], self._depth)
                inner.read_commands()
                self.commands += inner.commands
            elif not is_quoted:
                inner = _Scanner(self._text[self._at : end.start()], self._depth)
                while inner._next():
                    inner._read_quoted()
                self.commands += inner.commands
            self._at = end.end()

    def _read_word(self, closer: str) -> str:
        parts = []
        while (character := self._next()) and character not in f" \t\r\n;&|()<>{closer}":
            if literal := _LITERAL.match(self._text, self._at):
                self._at = literal.end()
                parts.append(literal[0])
            elif plain := _PLAIN.match(self._text, self._at):
                self._at = plain.end()
                parts.append(plain[0])
            elif character == "'":
                self._at += 1
                parts.append(self._read_until("'"))
                self._at += 1
            elif character == '"':
                self._at += 1
                parts.append(self._read_quoted())
            else:
                parts.append(self._read_special())
        return "".join(parts)

    def _read_quoted(self) -> str:
        """Up to the closing double quote, and past it."""
        parts = []
        while (character := self._next()) and character != '"':
            if plain := _PLAIN_IN_QUOTES.match(self._text, self._at):
                self._at = plain.end()
                parts.append(plain[0])
            else:
                parts.append(self._read_special())
        self._at += 1
        return "".join(parts)

    def _read_special(self) -> str:
        """An escape or a substitution. What a substitution prints is unknown, so it gives `$`."""
        for opener, closer in (("$(", ")"), ("`", "`")):
            if self._text.startswith(opener, self._at):
                self._at += len(opener)
                self.read_commands(closer)
                return "$"
        if self._next() == "\\":
            self._at += 1
        character = self._next()
        self._at += 1
        return character.strip("\n")

    def _read_until(self, end: str) -> str:
        start = self._at
        self._at = self._text.find(end, start)
        if self._at < 0:
            self._at = len(self._text)
        return self._text[start : self._at]
