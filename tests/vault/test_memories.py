from datetime import UTC, datetime

import pytest

from tests.machines import TOKEN, titles
from vault_tool import Vault, VaultError

pytestmark = pytest.mark.quick


def test_remembering_commits_without_a_git_identity(machine, vault):
    memory = vault.remember("Port", "8080", tags=["net"]).memory
    assert (memory.live, memory.scope, memory.tags) == (True, "global", ("net",))
    assert machine.is_clean()
    assert "8080" in machine.git("show", f"HEAD:{memory.path}").stdout


def test_the_same_title_and_body_again_is_a_no_op(machine, vault):
    first, tree = vault.remember("Port", "8080").memory, machine.tree()
    again = vault.remember("port", "8080\n")
    assert (again.memory, again.created, machine.tree()) == (first, False, tree)


def test_superseding_closes_the_old_memory(vault):
    old = vault.remember("Port", "8080", privacy="sensitive", tags=["net"]).memory
    new = vault.remember("Port", "9090", privacy="public").memory
    assert (new.supersedes, new.privacy, new.tags) == ((old.id,), "sensitive", ("net",))
    assert vault.show(old.id).valid_until == new.valid_from
    assert [version.id for version in vault.history(old.id)] == [old.id, new.id]
    assert [len(version.commits) for version in vault.history(new.id)] == [2, 1]
    assert vault.list() == [new]


def test_superseding_an_old_version_continues_its_chain(vault):
    first = vault.remember("One", "1").memory
    second = vault.remember("Two", "2", supersedes=[first.id]).memory
    assert vault.remember("Three", "3", supersedes=[first.id]).memory.supersedes == (second.id,)


def test_a_past_end_is_never_moved_later(machine, vault):
    old = vault.remember("Port", "8080").memory
    machine.rewrite(old, "valid_from:", "valid_until: 2021-01-01\nvalid_from: 2020-01-01\nreason:")
    vault.remember("Port", "9090")
    assert vault.show(old.id).valid_until == datetime(2021, 1, 1, tzinfo=UTC)


def test_a_clock_that_runs_ahead_neither_hides_nor_revives_a_fact(machine, vault):
    Vault(machine.root, clock=lambda: datetime(2099, 1, 1, tzinfo=UTC)).remember("Port", "8080")
    assert titles(vault.search("port")) == ["Port"]
    new = vault.remember("Port", "9090").memory
    assert new.valid_from.year == 2099
    assert [hit.memory.id for hit in vault.search("port").hits] == [new.id]


def test_a_future_end_alone_is_an_expiry(machine, vault):
    memory = vault.remember("Freeze", "no deploys").memory
    machine.rewrite(memory, "valid_from:", "valid_until: 2999-01-01\nvalid_from:")
    assert vault.show(memory.id).live
    assert not vault.invalidate(memory.id, "lifted").live


@pytest.mark.parametrize("end", [lambda v, i: v.invalidate(i, "gone"), lambda v, i: v.forget(i)])
def test_an_ended_title_is_remembered_again_as_a_successor(vault, end):
    old = vault.remember("Port", "8080").memory
    end(vault, old.id)
    new = vault.remember("Port", "8080").memory
    assert (new.live, new.supersedes) == (True, (old.id,))
    assert not vault.check()


def test_restoring_reopens_an_invalidated_memory(vault):
    memory = vault.remember("Port", "8080").memory
    vault.invalidate("po", "gone")
    assert vault.restore("po") == memory


def test_restoring_a_superseded_memory_supersedes_the_head(vault):
    old, head = vault.remember("Port", "8080").memory, vault.remember("Port", "9090").memory
    restored = vault.restore(old.id)
    assert (restored.body, restored.supersedes) == ("8080", (head.id,))
    assert vault.restore(old.id) == restored
    assert vault.list() == [restored]


def test_a_body_edit_keeps_the_id_and_a_retitle_supersedes(vault):
    memory = vault.remember("Port", "8080").memory
    assert vault.edit(memory.id, body="8081").id == memory.id
    renamed = vault.edit(memory.id, title="Dev port")
    assert (renamed.body, renamed.supersedes) == ("8081", (memory.id,))


def test_forgetting_a_successor_does_not_revive_the_old_fact(machine, vault):
    old, new = vault.remember("Port", "8080").memory, vault.remember("Port", "9090").memory
    vault.forget(new.id)
    assert not vault.list()
    assert not (machine.root / new.path).exists()
    assert [version.memory for version in vault.history(old.id)][1] is None


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"body": f"use {TOKEN}"}, "secret"),
        ({"body": "x" * 300_000}, "schema"),
        ({"body": "\udcff"}, "schema"),
        ({"type": "bogus"}, "schema"),
        ({"privacy": "bogus"}, "schema"),
        ({"supersedes": ["nothing"]}, "not_found"),
        ({"scope": "git@github.com:Employer/x.git"}, "excluded"),
    ],
)
def test_a_refused_write_changes_nothing(machine, vault, arguments, code):
    machine.configure('exclude = ["github.com/employer/*"]')
    with pytest.raises(VaultError) as refusal:
        vault.remember("Title", **arguments)
    assert refusal.value.code == code
    assert TOKEN not in refusal.value.message
    assert not vault.list()
    assert machine.is_clean()


def test_an_unclear_id_names_the_candidates(vault):
    one, two = (vault.remember(f"Deploy {n}", "x").memory for n in ("one", "two"))
    with pytest.raises(VaultError, match=f"(?s){one.id}.*{two.id}"):
        vault.show("deploy")
    with pytest.raises(VaultError) as refusal:
        vault.show("depoly-one")
    assert one.id in refusal.value.fix


def test_a_write_never_overwrites_an_unfinished_hand_edit(machine, vault):
    memory = vault.remember("Port", "8080").memory
    machine.write(memory.path, "---\nhalf written")
    with pytest.raises(VaultError, match="needs mending"):
        vault.remember("Port", "9090")
    assert machine.read(memory.path) == "---\nhalf written"


def test_a_write_commits_only_its_own_files(machine, vault):
    machine.write("memories/global/staged.md", "not valid")
    machine.git("add", "-A")
    vault.remember("Port", "8080")
    assert machine.git("status", "--porcelain").stdout == "A  memories/global/staged.md\n"


def test_a_newer_format_is_read_and_never_written(machine, vault):
    memory = vault.remember("Port", "8080").memory
    machine.write("vault.toml", "format = 2\n")
    machine.rewrite(memory, "type:", "novelty: x\ntype:")
    assert titles(vault.search("port")) == ["Port"]
    with pytest.raises(VaultError, match="format 2"):
        vault.remember("Other", "x")


def test_git_variables_of_another_repository_are_ignored(machine, monkeypatch):
    other = machine.checkout("other")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    Vault(machine.root).remember("Port", "8080")
    assert machine.is_clean()
    assert not (other / ".git/index").exists()


def test_init_leaves_a_folder_of_other_things_alone(home):
    (home / "thesis.txt").write_text("x")
    with pytest.raises(VaultError, match="not empty"):
        Vault.init(home)
    assert not (home / ".git").exists()


def test_a_new_body_drops_the_old_description_and_no_body_keeps_the_fact(vault):
    vault.remember("Database", "14", description="Runs Postgres 14")
    assert vault.remember("Database", "16").memory.description is None
    assert not vault.remember("Database").created
