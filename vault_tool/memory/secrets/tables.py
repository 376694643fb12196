"""Finds credentials in the column of a markdown table whose heading is a label."""

import re
from collections.abc import Iterator

from vault_tool.memory.secrets.label import Announces, Label
from vault_tool.memory.secrets.labelled import KIND, is_credential
from vault_tool.memory.secrets.labels import find_labels
from vault_tool.memory.secrets.reading import read_value, whole_end
from vault_tool.memory.secrets.secret import Secret, secret_at
from vault_tool.memory.secrets.text import prepare
from vault_tool.memory.secrets.ties import Tie

_RULE = re.compile(r"[ ]*+\|?[ :]*+-[ :-]*\|[ :|-]*\r?")
_BORDER = re.compile(r"(?<!\\)\|")


def find(text: str) -> Iterator[Secret]:
    if "|" not in text:
        return
    columns: dict[int, Label] = {}
    previous, position = "", 0
    for line in text.split("\n"):
        if "|" not in line:
            columns = {}
        elif _RULE.fullmatch(line):
            columns = _labelled_columns(previous.lower())
        elif columns:
            yield from _in_row(text, position, line, columns)
        previous = line
        position += len(line) + 1


def _labelled_columns(headings: str) -> dict[int, Label]:
    columns = {}
    for number, cell in enumerate(_BORDER.split(headings)):
        heading = cell.partition("(")[0].strip(" *`\r\n")
        for label in find_labels(prepare(heading)):
            if label.end == len(heading) and label.announces is not Announces.ANY_KEY:
                columns[number] = label
    return columns


def _in_row(text: str, position: int, line: str, columns: dict[int, Label]) -> Iterator[Secret]:
    for number, cell in enumerate(_BORDER.split(line)):
        if number in columns:
            value = read_value(cell, len(cell) - len(cell.lstrip()))
            if value and is_credential(columns[number], Tie.STATED, value):
                yield secret_at(
                    KIND, text, position + value.start, position + whole_end(cell, value)
                )
        position += len(cell) + 1
