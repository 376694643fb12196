"""Finds who calls a symbol in a checkout: from syntax trees, or by text where there are none."""

import re
import subprocess
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.errors import VaultError, how_to_install
from vault_tool.machine.processes import clean_environment
from vault_tool.memory.tidy import without_repeats

_SUFFIXES_BY_LANGUAGE = {
    "python": (".py", ".pyi"),
    "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    "typescript": (".ts", ".mts", ".cts"),
    "tsx": (".tsx",),
    "go": (".go",),
    "rust": (".rs",),
    "java": (".java",),
    "c": (".c",),
    "cpp": (".h", ".cc", ".cpp", ".cxx", ".hpp"),
    "csharp": (".cs",),
    "ruby": (".rb",),
    "php": (".php",),
    "kotlin": (".kt",),
    "swift": (".swift",),
}
_NON_CODE_SUFFIXES = (
    ".md",
    ".rst",
    ".txt",
    ".json",
    ".lock",
    ".yaml",
    ".yml",
    ".toml",
    ".csv",
    ".html",
)
# What the languages' grammars call their nodes and fields.
_CALL = re.compile(r"call$|call_expression$|invocation(_expression)?$|(new|creation)_expression$")
_FUNCTION = re.compile(r"(function|method|constructor)_(definition|declaration|item)|^method$")
_CALLEE_FIELDS = ("function", "constructor", "method", "name", "type", "macro")
_GENERIC_KINDS = (
    "generic_function",
    "generic_name",
    "generic_type",
    "template_function",
    "template_method",
)
_MOST_LINE_CHARACTERS = 200
_Site = tuple[int, str | None]
"""A line, counted from 0, and the function that it is in."""


class Caller(NamedTuple):
    path: str
    line: int
    text: str
    within: str | None
    """The function that makes the call, if a syntax tree shows it."""


class Callers(NamedTuple):
    adapter: str
    """The banner: which method found the calls, and whether it is degraded."""
    results: list[Caller]

    def to_json(self) -> dict[str, Any]:
        return {"adapter": self.adapter, "results": [caller._asdict() for caller in self.results]}


def find_callers(symbol: str, folder: Path) -> Callers:
    """Find the calls of ``symbol`` in the whole checkout or worktree that ``folder`` is in."""
    # Keep only the last part: `Store.save()`, `Store::save` and `Store#save` give `save`.
    name = re.split(r"\.|::|#", symbol.removesuffix("()"))[-1]
    if not re.fullmatch(r"[\w$]+[!?]?", name):
        fix = "give the name of a function or class"
        raise VaultError("usage", f"{symbol!r} is not a symbol", fix)
    root = Path(_git(folder, "rev-parse", "--show-toplevel").strip())
    has_parsers = find_spec("ast_grep_py") is not None
    unparsed = set()
    found = []
    for path in _code_files_with(name, root):
        suffix = Path(path).suffix.lower()
        language = _language_of(suffix)
        source = (root / path).read_text(encoding="utf-8", errors="replace")
        if has_parsers and language:
            sites = list(_call_sites_by_tree(source, language, name))
        else:
            sites = list(_call_sites_by_text(source, name))
            if sites:
                unparsed.add(suffix or path)
        lines = source.split("\n")
        for line, within in without_repeats(sites):
            text = lines[line].strip()[:_MOST_LINE_CHARACTERS]
            found.append(Caller(path, line + 1, text, within))
    return Callers(_banner(has_parsers, unparsed), found)


def _code_files_with(name: str, root: Path) -> Iterator[str]:
    """Yield the paths of the source files, tracked or not, that have ``name`` as a whole word."""
    for path in _git(root, "grep", "-lzIwF", "--untracked", "-e", name).split("\0")[:-1]:
        if Path(path).suffix.lower() not in _NON_CODE_SUFFIXES and (root / path).is_file():
            yield path


def _language_of(suffix: str) -> str | None:
    for language, suffixes in _SUFFIXES_BY_LANGUAGE.items():
        if suffix in suffixes:
            return language
    return None


def _banner(has_parsers: bool, unparsed: set[str]) -> str:
    if not has_parsers:
        why = f"the graph extra is not installed, so this is grep; fix: {how_to_install('graph')}"
        return f"graph=git-grep [DEGRADED: {why}]"
    if unparsed:
        why = f"no parser for {', '.join(sorted(unparsed))}, so those are grep's; fix: read them"
        return f"graph=ast-grep [DEGRADED: {why}]"
    return "graph=ast-grep [available]"


def _call_sites_by_tree(source: str, language: str, name: str) -> Iterator[_Site]:
    from ast_grep_py import SgRoot

    for node in SgRoot(source, language).root().find_all(regex=f"^{re.escape(name)}$"):
        is_code = node.is_leaf() and not re.search("string|comment", node.kind())
        if is_code and _is_called(node):
            yield node.range().start.line, _enclosing_function(node)


def _enclosing_function(node: Any) -> str | None:
    for ancestor in node.ancestors():
        if _FUNCTION.search(ancestor.kind()):
            name = ancestor.field("name")
            return name.text() if name else None
    return None


def _is_called(node: Any) -> bool:
    """Whether the name at ``node`` is what a call invokes.

    This climbs the tree while the name is the last part of its parent, as in `a.b.name`, until it
    reaches a call.
    """
    for parent in node.ancestors():
        if _CALL.search(parent.kind()):
            return bool(_callee_of(parent).range() == node.range())
        if parent.range().end != node.range().end and parent.kind() not in _GENERIC_KINDS:
            return False
        node = parent
    return False


def _callee_of(call: Any) -> Any:
    """Return the node that a call invokes. Each grammar has its own name for that field."""
    for name in _CALLEE_FIELDS:
        if call.field(name):
            return call.field(name)
    return next(child for child in call.children() if child.is_named())


def _call_sites_by_text(source: str, name: str) -> Iterator[_Site]:
    call = re.compile(rf"(?<![\w$]){re.escape(name)}\s*\(")
    definition = re.compile(rf"\b(?:def|function|func|fn|fun|class|sub)\s+{re.escape(name)}\b")
    for number, line in enumerate(source.split("\n")):
        if call.search(line) and not definition.search(line):
            yield number, None


def _git(folder: Path, *args: str) -> str:
    process = subprocess.run(
        ["git", *args], cwd=folder, env=clean_environment(), capture_output=True
    )
    if process.returncode > 1:  # grep exits with 1 when it finds nothing
        message = f"{folder} is not in a git checkout"
        raise VaultError("no_repository", message, "run it in the project")
    return process.stdout.decode(errors="surrogateescape")
