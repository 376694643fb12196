"""Who calls a symbol: from syntax trees, or from `git grep` where there are none."""

import re
import subprocess
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.processes import clean_environment

_LANGUAGES = {
    "python": ".py .pyi",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "c": ".c",
    "cpp": ".h .cc .cpp .cxx .hpp",
    "csharp": ".cs",
    "ruby": ".rb",
    "php": ".php",
    "kotlin": ".kt",
    "swift": ".swift",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _LANGUAGES.items() for suffix in suffixes.split()}
_NOT_CODE = (".md", ".rst", ".txt", ".json", ".lock", ".yaml", ".yml", ".toml", ".csv", ".html")
_CALL = re.compile(r"call$|call_expression$|invocation(_expression)?$|(new|creation)_expression$")
_CALLEE_FIELDS = ("function", "constructor", "method", "name", "type", "macro")
_GENERIC = (
    "generic_function",
    "generic_name",
    "generic_type",
    "template_function",
    "template_method",
)


class Caller(NamedTuple):
    path: str
    line: int
    text: str
    within: str | None
    """The function that makes the call, where a syntax tree tells."""


def callers(symbol: str, folder: Path) -> tuple[str, list[Caller]]:
    """The banner and the call sites, in all of the checkout or worktree that ``folder`` is in."""
    name = re.split(r"\.|::|#", symbol.removesuffix("()"))[-1]
    if not re.fullmatch(r"[\w$]+[!?]?", name):
        raise VaultError(
            "usage", f"{symbol!r} is not a symbol", "give the name of a function or class"
        )
    root = Path(_git(folder, "rev-parse", "--show-toplevel").strip())
    has_trees, unparsed = find_spec("ast_grep_py") is not None, set()
    found: list[Caller] = []
    for path in _git(root, "grep", "-lzIwF", "--untracked", "-e", name).split("\0")[:-1]:
        suffix = Path(path).suffix.lower()
        if suffix in _NOT_CODE or not (root / path).is_file():
            continue
        source = (root / path).read_text(encoding="utf-8", errors="replace")
        if has_trees and suffix in _BY_SUFFIX:
            sites = [*_by_tree(source, _BY_SUFFIX[suffix], name)]
        elif sites := [*_by_text(source, name)]:
            unparsed.add(suffix or path)
        lines = source.split("\n")
        found += (
            Caller(path, n + 1, lines[n].strip()[:200], within)
            for n, within in dict.fromkeys(sites)
        )
    if not has_trees:
        why = 'the graph extra is not installed, so this is grep; fix: pip install ".[graph]"'
        return f"graph=git-grep [DEGRADED: {why}]", found
    if unparsed:
        why = f"no parser for {', '.join(sorted(unparsed))}, so those are grep's; fix: read them"
        return f"graph=ast-grep [DEGRADED: {why}]", found
    return "graph=ast-grep [available]", found


def _by_tree(source: str, language: str, name: str) -> Iterator[tuple[int, str | None]]:
    from ast_grep_py import SgRoot

    for leaf in SgRoot(source, language).root().find_all(regex=f"^{re.escape(name)}$"):
        if leaf.is_leaf() and not re.search("string|comment", leaf.kind()) and _is_called(leaf):
            kinds = r"(function|method|constructor)_(definition|declaration|item)|^method$"
            outer = next((node for node in leaf.ancestors() if re.search(kinds, node.kind())), None)
            own_name = outer and outer.field("name")
            yield leaf.range().start.line, own_name.text() if own_name else None


def _is_called(node: Any) -> bool:
    """Climb while the name is the last part of something, as in `a.b.name`, up to a call."""
    while parent := node.parent():
        if _CALL.search(parent.kind()):
            callee = next(filter(None, map(parent.field, _CALLEE_FIELDS)), None)
            callee = callee or next(child for child in parent.children() if child.is_named())
            return bool(callee.range() == node.range())
        if parent.range().end != node.range().end and parent.kind() not in _GENERIC:
            return False
        node = parent
    return False


def _by_text(source: str, name: str) -> Iterator[tuple[int, None]]:
    call = re.compile(rf"(?<![\w$]){re.escape(name)}\s*\(")
    definition = re.compile(rf"\b(?:def|function|func|fn|fun|class|sub)\s+{re.escape(name)}\b")
    for number, line in enumerate(source.split("\n")):
        if call.search(line) and not definition.search(line):
            yield number, None


def _git(folder: Path, *args: str) -> str:
    done = subprocess.run(["git", *args], cwd=folder, env=clean_environment(), capture_output=True)
    if done.returncode > 1:
        raise VaultError(
            "no_repository", f"{folder} is not in a git checkout", "run it in the project"
        )
    return done.stdout.decode(errors="surrogateescape")
