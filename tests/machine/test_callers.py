import sys

import pytest

from vault_tool.machine.callers import find_callers

pytestmark = pytest.mark.quick


SOURCES = {
    "a.py": "def assign(): ...\ndef run():\n    roles.assign(1)  # here\n"
    "# assign(2)\nf('assign()', assign)",
    "a.ts": "function assign() {}\nawait this.roles?.assign<T>(1) // here\nconst x = f(assign)",
    "a.go": "package a\nfunc assign() {}\nfunc b() { r.assign(1) } // here",
    "a.rs": "fn assign() {}\nfn b() { roles::assign::<u8>(1); } // here",
    "A.java": "class A { void assign() {}\nvoid b() { r.assign(1); } // here\n"
    "void c() { assign.go(); } }",
    "a.rb": "def assign; end\nroles.assign 1 # here",
    "a.cs": "class A { void assign() {}\nvoid B() { r.assign(1); } } // here",
    "a.c": "void assign(void);\nvoid b(void) { assign(); } // here",
    "a.kt": "fun assign() {}\nfun b() { r.assign(1) } // here",
    "a.php": "<?php function assign() {}\n$r->assign(1); // here",
}


@pytest.fixture
def worktree(bare):
    project = bare.checkout("app")
    bare.git("commit", "--allow-empty", "-m", "x", cwd=project)
    bare.git("worktree", "add", "../feature", cwd=project)
    for name, source in SOURCES.items():
        (bare.home / "feature" / name).write_text(source)
    return bare.home / "feature"


def test_only_real_calls_are_found(bare, worktree):
    answer = bare.json("graph", "callers", "Roles.assign", cwd=worktree)
    assert answer["adapter"] == "graph=ast-grep [available]"
    assert sorted(result["path"] for result in answer["results"]) == sorted(SOURCES)
    assert all(result["text"].endswith("here") for result in answer["results"])
    assert "a.py:3: in run: " in bare.run("graph", "callers", "assign", cwd=worktree).stdout


def test_without_the_extra_text_matches_answer_in_the_same_shape(worktree, monkeypatch):
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    banner, found = find_callers("assign", worktree)
    assert "DEGRADED" in banner
    assert ("a.py", 3) in {caller[:2] for caller in found}
