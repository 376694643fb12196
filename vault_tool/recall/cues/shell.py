"""Splits a command line into the commands that a shell would run. Nothing is expanded or run."""

import re

_DEEPEST_NESTING = 20
_PLAIN = re.compile(r"""[^\s'"\\`$;&|()<>]+""")
_PLAIN_IN_QUOTES = re.compile(r"""[^"\\`$]+""")
# An array `a=(1 2)`, arithmetic `$((1 + 2))` or a string `$'a\n'`. None of them runs anything.
_LITERAL = re.compile(r"""\w+\+?=\([^()`]*\)|\$\(\([^()`]*\)\)|\$'(?:\\.|[^'\\])*'""")
_CONTINUATION = re.compile(r"\\\n")
# The commands that run a here-document as a script.
_READS_A_SCRIPT = (["sh"], ["bash"], ["zsh"], ["bash", "-s"])
# An operator such as `>`, `2>>`, `>&` or `<<-`, but not the process substitution `<(…)`.
_REDIRECTION = re.compile(r"\d*(?:<<<|<<-?|&>>?|>>|>\||[<>]&|<>|[<>])(?!\()")
_POWERSHELL_HERE_STRING = r"""(?s)@(['"])\r?\n.*?\n\1@"""


def split_commands(line: str) -> list[list[str]]:
    """Return the words of each simple command, without quotes, redirections and here-documents.

    A command inside `$(…)` or backticks is among them. A malformed line is no error: a quote or a
    bracket that is left open takes in the rest of the text.
    """
    scanner = _Scanner(line)
    scanner.read_commands()
    return scanner.commands


def from_powershell(line: str) -> str:
    """Rewrite a PowerShell line so that `split_commands` can read it.

    Here-strings are emptied, backslashes become slashes, and the backtick, which is PowerShell's
    escape, becomes a backslash.
    """
    line = re.sub(_POWERSHELL_HERE_STRING, "''", line)
    return line.replace("\\", "/").replace("`", "\\")


class _HereDocument:
    def __init__(self, marker: str, is_quoted: bool, is_a_script: bool) -> None:
        self.marker = marker
        self.is_quoted = is_quoted
        self.is_a_script = is_a_script


class _Scanner:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.commands: list[list[str]] = []
        self._text = text
        self._position = 0
        self._depth = depth
        self._here_documents: list[_HereDocument] = []
        """The here-documents whose text starts on the next line."""

    def read_commands(self, closer: str = "") -> None:
        """Read up to the end of the text, or past ``closer``."""
        self._depth += 1
        if self._depth > _DEEPEST_NESTING:
            self._position = len(self._text)
        words: list[str] = []
        while self._peek() not in ("", closer):
            character = self._peek()
            if character in " \t\r":
                self._position += 1
            elif self._take(_CONTINUATION):
                continue
            elif character == "#":
                self._read_until("\n")
            elif _REDIRECTION.match(self._text, self._position):
                self._read_redirection(words, closer)
            elif character in ";&|()<>\n":
                self._add_command(words)
                words = []
                self._read_separator(character)
            else:
                words.append(self._read_word(closer))
        self._add_command(words)
        self._position += len(closer)
        self._depth -= 1

    def _peek(self) -> str:
        """Return the next character without taking it. At the end it is empty."""
        return self._text[self._position : self._position + 1]

    def _take(self, pattern: re.Pattern[str]) -> str:
        """Move past what the pattern matches here, and return that. It is empty for no match."""
        match = pattern.match(self._text, self._position)
        if not match:
            return ""
        self._position = match.end()
        return match[0]

    def _add_command(self, words: list[str]) -> None:
        if words:
            self.commands.append(words)

    def _read_separator(self, character: str) -> None:
        self._position += 1
        if character == "(":
            self.read_commands(")")
        elif character == "\n":
            self._skip_here_documents()

    def _read_redirection(self, words: list[str], closer: str) -> None:
        operator = self._take(_REDIRECTION)
        while self._peek() in (" ", "\t"):
            self._position += 1
        start = self._position
        target = self._read_word(closer)
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            is_quoted = target != self._text[start : self._position]
            self._here_documents.append(_HereDocument(target, is_quoted, words in _READS_A_SCRIPT))

    def _skip_here_documents(self) -> None:
        """Move past the pending here-documents, and collect any commands that they run.

        Their text is data, unless a shell reads it as a script. But a `$(…)` in the text does run,
        if the marker was not quoted.
        """
        for document in self._here_documents:
            last_line = re.compile(rf"(?m)^[ \t]*{re.escape(document.marker)}(?=\r?$|\))")
            found = last_line.search(self._text, self._position)
            text_end, marker_end = found.span() if found else (len(self._text), len(self._text))
            inner = _Scanner(self._text[self._position : text_end], self._depth)
            if document.is_a_script:
                inner.read_commands()
            elif not document.is_quoted:
                while inner._peek():
                    inner._read_quoted()
            self.commands += inner.commands
            self._position = marker_end
        self._here_documents = []

    def _read_word(self, closer: str) -> str:
        parts = []
        while self._peek() and self._peek() not in f" \t\r\n;&|()<>{closer}":
            plain = self._take(_LITERAL) or self._take(_PLAIN)
            if plain:
                parts.append(plain)
            elif self._peek() == "'":
                self._position += 1
                parts.append(self._read_until("'"))
                self._position += 1
            elif self._peek() == '"':
                self._position += 1
                parts.append(self._read_quoted())
            else:
                parts.append(self._read_special())
        return "".join(parts)

    def _read_quoted(self) -> str:
        """Read up to the closing double quote, and past it."""
        parts = []
        while self._peek() not in ("", '"'):
            parts.append(self._take(_PLAIN_IN_QUOTES) or self._read_special())
        self._position += 1
        return "".join(parts)

    def _read_special(self) -> str:
        """Read an escape, a substitution, or else one character.

        What a substitution prints is unknown, so `$` is returned for it.
        """
        for opener, closer in (("$(", ")"), ("`", "`")):
            if self._text.startswith(opener, self._position):
                self._position += len(opener)
                self.read_commands(closer)
                return "$"
        if self._peek() == "\\":
            self._position += 1
        character = self._peek()
        self._position += 1
        return character.strip("\n")

    def _read_until(self, end: str) -> str:
        start = self._position
        self._position = self._text.find(end, start)
        if self._position < 0:
            self._position = len(self._text)
        return self._text[start : self._position]
