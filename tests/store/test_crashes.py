import os
import subprocess
import sys

import pytest

from tests.machines import sync_all, titles
from tests.store.ordeals import survive_a_crowd, survive_kills
from vault_tool import Vault, VaultError

posix = pytest.mark.skipif(os.name == "nt", reason="needs signals")

# Dies just before its n-th rename, or its n-th git command of the given name.
DIE_AT = """
import os, sys
from vault_tool import Vault

where, left = sys.argv[1], int(sys.argv[2])
def watch(event, arguments):
    global left
    if event == where or (event == "subprocess.Popen" and where in arguments[1]):
        left -= 1
        if not left:
            os._exit(9)
vault = Vault()
sys.addaudithook(watch)
vault.sync()
"""


@pytest.mark.parametrize(
    ("where", "nth"),
    [
        ("checkout-index", 1),
        ("update-ref", 1),
        ("--stdin", 1),
        *(("os.rename", n) for n in range(2, 8)),
    ],
)
def test_a_merge_that_dies_at_any_step_is_finished_by_the_next_command(pair, where, nth):
    first, second = pair
    second.vault.remember("Fact", "newer")
    second.vault.sync()
    first.vault.remember("Mine", "x")
    first.spawn([sys.executable, "-c", DIE_AT, where, nth], code=9)
    assert len(Vault(first.root).list()) == 2
    assert first.is_clean()
    sync_all(first, second)
    assert sorted(memory.body for memory in first.vault.list()) == ["newer", "x"]


def test_a_hand_edit_made_after_a_crash_is_kept(pair):
    first, second = pair
    fact = second.vault.edit("fact", body="ONE\n\ntwo\n\nthree")
    second.vault.sync()
    first.spawn([sys.executable, "-c", DIE_AT, "update-ref", 1], code=9)
    first.rewrite(fact, "three", "THREE")
    sync_all(first, second)
    assert second.vault.show("fact").body == "ONE\n\ntwo\n\nTHREE"


@posix
def test_kills_at_random_points_lose_nothing(pair):
    acknowledged, _ = survive_kills(*pair, kills=12)
    assert acknowledged >= 12


def test_many_writers_all_land_while_the_hook_runs(machine):
    assert survive_a_crowd(machine, writers=6, each=4) > 0


def test_the_lock_of_a_running_git_command_is_respected(machine, vault, monkeypatch):
    monkeypatch.setattr("vault_tool.store.locks._GIT_WAIT", 0.1)
    (machine.root / ".git/index.lock").touch()
    with pytest.raises(VaultError, match="git has locked"):
        vault.remember("New", "x")
    assert (machine.root / ".git/index.lock").exists()


@pytest.fixture
def small_disk(bare):
    bare.root.mkdir()
    mount = ["/bin/mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", bare.root]
    if not os.path.exists(mount[0]) or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small file system cannot be mounted here")
    yield bare.root
    subprocess.run(["/bin/umount", "--lazy", bare.root], check=True)


@pytest.mark.parametrize("job", ["remember", "import", "sync", "reindex"])
def test_a_full_disk_is_reported_and_recovered_from(small_disk, pair, job):
    first, second = pair
    filler, codes = small_disk / ".git/filler", set()
    for blocks in (0, 2, 4, 6, 8, 10, 13, 17, 22, 200):
        title = f"note{blocks}"
        command = {"remember": ["--title", title], "import": ["claude"]}.get(job, [])
        first.note(f"{title}.md", "x")
        if job in ("sync", "reindex"):
            (second if job == "sync" else first).vault.remember(title)
            second.vault.sync()
        disk = os.statvfs(small_disk)
        filler.write_bytes(bytes((disk.f_bavail - blocks) * disk.f_bsize))
        done = first.run(job, *command, "--json", code=None)
        filler.unlink()
        codes.add(done.returncode)
        assert not done.returncode or '"disk"' in done.stdout, done.text
        found = titles(Vault(first.root).search(title))
        assert done.returncode or title in found
        assert first.is_clean()
    assert codes == {0, 1}
