import json
import shutil
import sys

import pytest

from vault_tool.recall.index.storage import index_folder


def failures(machine, *options):
    done = machine.run("doctor", "--json", *options, code=None)
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    return {check["name"]: check["fix"] for check in report["checks"] if not check["ok"]}


def move_the_interpreter(machine):
    text = machine.settings.read_text()
    machine.settings.write_text(text.replace(sys.executable.replace("\\", "/"), "/gone/python"))


BREAKAGES = {
    "claude hook": move_the_interpreter,
    "git hooks": lambda machine: (machine.root / ".git/hooks/pre-commit").unlink(),
    "index": lambda machine: shutil.rmtree(index_folder(machine.local_state)),
    "files": lambda machine: machine.write("memories/global/note.md", "by hand"),
    "import": lambda machine: machine.note("new.md", "written since"),
}


@pytest.mark.parametrize("name", BREAKAGES)
def test_each_breakage_is_named_and_mended(machine, name):
    machine.with_examples().run("install", "claude")
    BREAKAGES[name](machine)
    assert failures(machine)[name].startswith("vault-tool ")
    assert failures(machine, "--fix") == {}


def test_a_hook_that_reads_another_vault_fails_the_canary(machine):
    machine.run("install", "claude")
    other = machine.home / "other"
    machine.run("init", other)
    assert "claude hook" in failures(machine, "--vault", other)


def test_a_failed_sync_and_a_missing_vault_are_unhealthy(bare):
    assert failures(bare) == {"vault": "vault-tool setup (or pass --vault PATH)"}
    bare.init().git("remote", "add", "origin", bare.home / "gone")
    bare.run("sync", code=1)
    assert "sync" in failures(bare)
