import os
import shutil
import subprocess
import sys

import pytest

from tests.machines import PROJECT, TOOL


def test_a_memory_goes_through_its_life(machine):
    project = machine.checkout("app", "git@github.com:acme/app.git")
    memory = machine.json(
        "remember", "--title", "Port", "--tags", "a, b", stdin="8080", cwd=project
    )
    assert (memory["scope"], memory["tags"], memory["body"]) == (
        "github.com/acme/app",
        ["a", "b"],
        "8080",
    )
    assert machine.json("edit", "port", "--body", "9090")["body"] == "9090"
    assert machine.json("invalidate", "port", "--reason", "gone")["live"] is False
    assert "RETIRED" in machine.run("show", "port").stdout
    assert (machine.json("list"), len(machine.json("list", "--all"))) == ([], 1)
    assert machine.json("restore", "port")["live"] is True
    assert len(machine.json("history", "port")[0]["commits"]) == 4
    assert "history still holds" in machine.run("forget", "port").stdout


@pytest.mark.skipif(os.name == "nt", reason="needs sed")
def test_an_edit_in_the_editor_is_saved_or_kept_aside(machine, vault):
    vault.remember("Port", "8080")
    assert machine.json("edit", "port", EDITOR="sed -i.bak s/8080/9090/")["body"] == "9090"
    message = machine.json("edit", "port", EDITOR="sed -i.bak s/project/x/", code=1)["error"][
        "message"
    ]
    assert os.path.exists(message.rpartition("your text, in ")[2])
    assert machine.json("edit", "port", EDITOR="sed -i.bak s/x$/user/")["type"] == "user"


def test_failures_have_exit_codes_and_json(machine):
    assert machine.json("show", "nothing", code=1)["error"].keys() == {"code", "message", "fix"}
    assert machine.json("remember", code=2)["error"]["code"] == "usage"
    assert machine.json("search", "x", "--as-of", "last week", code=2)["error"]["code"] == "usage"
    assert machine.json("--vault", "nowhere", "list", code=1)["error"]["code"] == "no_vault"


def test_search_names_its_path_and_stays_within_30_lines(machine, vault):
    lines = machine.run("recall", "unicorns").stdout.splitlines()
    assert lines[0].startswith("ADAPTER: recall=whoosh")
    assert lines[1] == "memory has nothing on unicorns"
    for number in range(20):
        machine.write(f"memories/global/zebra {number}.md", "x")
    vault.sync()
    lines = machine.run("search", "zebra", "--limit", "20").stdout.splitlines()
    assert len(lines) == 30
    with open(lines[-1].partition(" in ")[2]) as rest:
        assert len(rest.readlines()) == 12


def test_setup_goes_from_nothing_to_healthy(bare, remote):
    shutil.copytree(PROJECT / "examples/projects", bare.home / ".claude/projects")
    report = bare.json("setup", "--yes", "--remote", remote)
    assert (report["ok"], report["import"]["added"], report["installed"]) == (True, 7, ["claude"])
    assert report["author"].startswith("vault-tool")
    assert bare.git("rev-parse", "main", cwd=remote).stdout == bare.git("rev-parse", "HEAD").stdout


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_setup_asks_what_to_leave_out_before_it_commits(bare):
    bare.note("a.md", "mine", "-home-dev-hobby")
    bare.note("b.md", "confidential", "-home-dev-work")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"7\n2\n" + b"n\n" * 5)
    subprocess.run([*TOOL, "setup"], stdin=terminal, env=bare.env, check=True, timeout=120)
    log = bare.git("log", "-p").stdout
    assert "mine" in log
    assert "confidential" not in log


def test_the_demo_runs_and_leaves_nothing_behind(bare):
    assert (
        "A superseded fact is gone" in bare.spawn([sys.executable, "-m", "vault_tool", "demo"]).text
    )
    assert not list(bare.home.iterdir())


def test_a_note_cannot_send_escapes_to_the_terminal(machine, vault):
    vault.remember("Zebra \u202e", "\x1b]0;owned\x07\x9b2J zebra", description="\x1b[31m")
    for command in (
        "show zebra",
        "list",
        "search zebra",
        "export",
        "export --format index",
        "digest",
    ):
        assert not set(machine.run(*command.split()).text) & set("\x1b\x07\x9b\u202e")


def test_ids_and_commands_complete(machine, vault):
    memory = vault.remember("Zebra").memory

    def completed(words):
        env = {"COMP_WORDS": f"vault-tool {words}", "COMP_CWORD": str(len(words.split()))}
        return machine.run(_VAULT_TOOL_COMPLETE="complete_bash", **env).stdout.split()

    assert (completed("show ze"), completed("rem")) == ([memory.id], ["remember"])


def test_version_help_and_a_closed_pipe_are_clean(machine):
    assert machine.run("--version").stdout.startswith("vault-tool 0.")
    assert "\x1b" not in machine.run("--help", NO_COLOR="1").stdout
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": machine.env}
    with subprocess.Popen([*TOOL, "status"], **options) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_whoosh_compiles_without_a_warning(machine):
    fresh = {"PYTHONPYCACHEPREFIX": str(machine.home / "bytecode"), "PYTHONWARNINGS": "default"}
    assert "whoosh" not in machine.run("remember", "--title", "x", **fresh).stderr
