"""The time, the project and the settings are looked up for each call, or are given."""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.machines import titles
from vault_tool import Vault, VaultError

pytestmark = pytest.mark.quick

NEW_YEAR = datetime(2030, 1, 1, tzinfo=UTC)


def test_a_vault_that_stays_open_follows_its_clock(machine):
    now = NEW_YEAR
    vault = Vault(machine.root, clock=lambda: now)
    freeze = vault.remember("Release freeze", scope="global").memory
    machine.rewrite(freeze, "\n---\n", "\nvalid_until: 2030-01-05T00:00:00Z\n---\n")
    assert titles(vault.search("freeze")) == ["Release freeze"]

    now += timedelta(days=7)
    assert titles(vault.search("freeze")) == []
    assert (vault.list(), vault.show(freeze.id).live) == ([], False)
    assert freeze.valid_from == NEW_YEAR
    assert vault.remember("Thaw", scope="global").memory.valid_from == now


def test_two_vaults_in_one_process_each_have_their_own_project(machine, shop, blog):
    in_shop, in_blog = Vault(machine.root, cwd=shop), Vault(machine.root, cwd=blog)
    assert in_shop.remember("Port").memory.scope == "local/shop"
    assert in_blog.remember("Port").memory.scope == "local/blog"
    assert Path.cwd() == machine.home


def test_without_a_folder_the_project_follows_the_process(vault, shop, monkeypatch):
    assert vault.current_scope() == "global"
    monkeypatch.chdir(shop)
    assert vault.current_scope() == "local/shop"


def test_a_changed_setting_counts_from_the_next_call(machine, vault):
    vault.remember("Before", scope="example.com/work/app")
    machine.configure('exclude = ["example.com/work/*"]')
    with pytest.raises(VaultError) as refusal:
        vault.remember("After", scope="example.com/work/app")
    assert refusal.value.code == "excluded"


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed")
def test_a_clock_without_a_zone_tells_local_time(machine, monkeypatch):
    vault = Vault(machine.root, clock=lambda: NEW_YEAR.replace(hour=9, tzinfo=None))
    with monkeypatch.context() as in_tokyo:
        in_tokyo.setenv("TZ", "JST-9")
        time.tzset()
        memory = vault.remember("Fact").memory
    time.tzset()
    assert memory.valid_from == NEW_YEAR


def test_a_folder_that_does_not_exist_is_no_project(machine):
    with pytest.raises(VaultError, match="does not exist"):
        Vault(machine.root, cwd=machine.home / "misspelt").remember("Fact")
    assert machine.vault.list() == []


def test_a_vault_that_was_moved_away_says_so(machine, vault):
    machine.root.rename(machine.home / "elsewhere")
    for call in (vault.list, vault.check, lambda: vault.search("x"), lambda: vault.remember("x")):
        with pytest.raises(VaultError) as refusal:
            call()
        assert refusal.value.code == "no_vault"


def test_a_remote_may_be_a_path(bare, remote):
    assert Vault.init(bare.root, remote=remote).remote() == str(remote)
