"""Splits a command line into the commands that a shell would run. Nothing is expanded or run."""

import re
from typing import NamedTuple

_DEEPEST = 20
_PLAIN = re.compile(r"""[^\s'"\\`$;&|()<>]+""")
_PLAIN_IN_QUOTES = re.compile(r"""[^"\\`$]+""")
# An array, a sum, and a string with C escapes: none runs anything.
_LITERAL = re.compile(r"""\w+\+?=\([^()`]*\)|\$\(\([^()`]*\)\)|\$'(?:\\.|[^'\\])*'""")
_CONTINUATION = re.compile(r"\\\n")
_READS_A_SCRIPT = (["sh"], ["bash"], ["zsh"], ["bash", "-s"])
_REDIRECTION = re.compile(r"\d*(?:<<<|<<-?|&>>?|>>|>\||[<>]&|<>|[<>])(?!\()")
_POWERSHELL_HERE_STRING = r"""(?s)@(['"])\r?\n.*?\n\1@"""


def split_commands(line: str) -> list[list[str]]:
    """Return the words of each simple command, without quotes, redirections and here-documents.

    A command inside `$(…)` or backticks is among them. A line that does not parse gives what came
    before the fault.
    """
    scanner = _Scanner(line)
    scanner.read_commands()
    return scanner.commands


def from_powershell(line: str) -> str:
    """Bring a line near enough to a POSIX shell's. In PowerShell the backtick is what escapes."""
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
        """Read up to the end of the text, or past ``closer``."""
        self._depth += 1
        if self._depth > _DEEPEST:
            self._at = len(self._text)
        words: list[str] = []
        while self._next() not in ("", closer):
            character = self._next()
            if character in " \t\r":
                self._at += 1
            elif self._take(_CONTINUATION):
                continue
            elif character == "#":
                self._read_until("\n")
            elif _REDIRECTION.match(self._text, self._at):
                self._read_redirection(words, closer)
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
        """Return the next character without taking it. At the end it is empty."""
        return self._text[self._at : self._at + 1]

    def _take(self, pattern: re.Pattern[str]) -> str:
        """Move past what the pattern matches here, and return that. It is empty for no match."""
        match = pattern.match(self._text, self._at)
        if not match:
            return ""
        self._at = match.end()
        return match[0]

    def _finish(self, words: list[str]) -> None:
        if words:
            self.commands.append(words)

    def _read_separator(self, character: str) -> None:
        self._at += 1
        if character == "(":
            self.read_commands(")")
        elif character == "\n":
            self._skip_here_documents()

    def _read_redirection(self, words: list[str], closer: str) -> None:
        operator = self._take(_REDIRECTION)
        while self._next() in (" ", "\t"):
            self._at += 1
        start = self._at
        target = self._read_word(closer)
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            is_quoted = target != self._text[start : self._at]
            self._here_documents.append(_HereDocument(target, is_quoted, words in _READS_A_SCRIPT))

    def _skip_here_documents(self) -> None:
        """Their text is data. But unless the marker was quoted, a `$(…)` in it does run."""
        for document in self._here_documents:
            last_line = re.compile(rf"(?m)^[ \t]*{re.escape(document.marker)}(?=\r?$|\))")
            found = last_line.search(self._text, self._at)
            text_end, marker_end = found.span() if found else (len(self._text), len(self._text))
            inner = _Scanner(self._text[self._at : text_end], self._depth)
            if document.is_a_script:
                inner.read_commands()
            elif not document.is_quoted:
                while inner._next():
                    inner._read_quoted()
            self.commands += inner.commands
            self._at = marker_end
        self._here_documents = []

    def _read_word(self, closer: str) -> str:
        parts = []
        while self._next() and self._next() not in f" \t\r\n;&|()<>{closer}":
            plain = self._take(_LITERAL) or self._take(_PLAIN)
            if plain:
                parts.append(plain)
            elif self._next() == "'":
                self._at += 1
                parts.append(self._read_until("'"))
                self._at += 1
            elif self._next() == '"':
                self._at += 1
                parts.append(self._read_quoted())
            else:
                parts.append(self._read_special())
        return "".join(parts)

    def _read_quoted(self) -> str:
        """Read up to the closing double quote, and past it."""
        parts = []
        while self._next() not in ("", '"'):
            parts.append(self._take(_PLAIN_IN_QUOTES) or self._read_special())
        self._at += 1
        return "".join(parts)

    def _read_special(self) -> str:
        """Read an escape or a substitution. What a substitution prints is unknown, so it is `$`."""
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
