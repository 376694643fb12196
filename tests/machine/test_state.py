"""What `machine/state.py` says about the local files is true."""

import shutil
from fnmatch import fnmatch

import pytest

from tests.machines import titles
from vault_tool.machine.state import IfDeleted, StateFile

pytestmark = pytest.mark.quick


@pytest.fixture
def used(bare, remote):
    """A machine after a day's work."""
    machine = bare.init(remote).with_examples()
    machine.configure("capture = true\nsummariser = []")
    machine.run("install", "claude")
    machine.run("remember", "--title", "Ask before pushing", "--type", "feedback")
    machine.prompt("why does npm fail in this shell", session_id="s")
    machine.event("SessionEnd", session_id="s")
    machine.run("background")
    machine.run("digest")
    machine.run("dedupe", "--dry-run")
    return machine


def test_every_file_is_named_and_all_but_unsaved_work_may_be_deleted(used):
    names = [path.name for path in used.state.iterdir()]
    assert len(names) > 15
    for name in names:
        assert any(fnmatch(name, file.pattern) for file in StateFile), name

    before = used.vault.list(all=True)
    for file in StateFile:
        if file.if_deleted is IfDeleted.LOSES_WORK:
            continue
        for path in used.local_state.all_paths(file):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    assert used.json("import", "claude")["added"] == 0
    assert used.vault.list(all=True) == before
    assert "npm is aliased to npq-hero" in titles(used.vault.search("npm"))
    assert used.json("doctor")["ok"]


def test_no_two_names_claim_one_file():
    assert len(StateFile) == len(StateFile.__members__)
    for file in StateFile:
        example = file.pattern.replace("*", "x")
        assert [other for other in StateFile if fnmatch(example, other.pattern)] == [file]
