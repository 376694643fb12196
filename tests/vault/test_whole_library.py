"""A program can do what the commands do. `tests/cli` and the features' own tests go deeper."""

import json

import pytest

from vault_tool import Vault

pytestmark = pytest.mark.quick


def test_a_program_imports_approves_grades_and_exports(machine, vault, tmp_path):
    machine.note("ask.md", "---\nname: Ask before pushing\ntype: feedback\n---\nAlways.")
    assert vault.import_claude().added == 1
    (waiting,) = vault.review().waiting
    assert vault.trust([waiting.memory]) == [waiting.memory.id]
    assert vault.show("ask").approved
    assert vault.grade("ask", "worked") == waiting.memory.id
    assert vault.status().to_json()["live"] == 1

    file = tmp_path / "export.jsonl"
    file.write_text("\n".join(map(json.dumps, vault.export())))
    copy = Vault.init(tmp_path / "copy")
    copy.import_jsonl(file)
    assert copy.show("ask").approved


def test_approval_is_for_the_text_that_was_read(vault):
    read = vault.remember("Ask before pushing", "Always.", type="feedback").memory
    vault.edit(read.id, body="Never mind.")
    assert vault.trust([read]) == []
    assert not vault.show(read.id).approved


def test_dedupe_retires_nothing_until_it_is_asked_to(vault):
    for title in ("Deploy day", "The deploy day"):
        vault.remember(title, "We deploy the shop on Tuesday mornings only.", scope="global")
    groups = vault.dedupe()
    assert len(vault.list()) == 2
    assert len(vault.retire_outdated(groups)) == len(vault.list()) == 1


def test_a_program_connects_a_client_and_tests_it(machine, vault):
    assert str(machine.settings) in vault.install("claude").changed
    checks = {check.name: check for check in vault.doctor()}
    assert checks["claude hook"].ok
    Vault.uninstall("claude")
    checks = {check.name: check for check in vault.doctor()}
    assert checks["claude hook"].code == "not_installed"
