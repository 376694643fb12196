import shutil

import pytest

from tests.machines import TOKEN, sync_all
from vault_tool.importers import claude
from vault_tool.importers.homes import import_to_homes
from vault_tool.workspaces import Workspaces

pytestmark = pytest.mark.quick


NOTE = (
    "---\nname: Role\ndescription: Who: PR #5\nmetadata:\n  type: user\n---\none\n\ntwo\n\nthree\n"
)


def bring(machine, **options):
    found = claude.find(machine.home / ".claude/projects")
    return import_to_homes(Workspaces.beside(machine.workspace()), found, **options)


def counts(report):
    return report.added, report.updated, report.unchanged, report.retired


def test_every_file_is_accounted_for_and_no_source_changes(machine, vault):
    source = machine.note("role.md", NOTE)
    machine.note("MEMORY.md", "- [Role](role.md)")
    machine.note("sub/feedback_plain.md", "# No frontmatter\ntext")
    machine.note("odd.md", "---\ntype: invented\nowner: x\n---\n<<<<<<< a\nb\n>>>>>>> c")
    machine.note("binary.md", b"\x00\x01\x81")
    machine.note("large.md", "x " * 150_000)
    report = machine.json("import", "claude")
    assert (report["added"], len(report["ignored"]), len(report["skipped"])) == (3, 1, 2)
    role, plain = vault.show("role"), vault.show("feedback-plain")
    assert (role.description, role.type, role.scope) == ("Who: PR #5", "user", "local/app")
    assert (plain.title, plain.source) == ("No frontmatter", "claude:sub/feedback_plain.md")
    assert vault.show("odd").extra == {"type": "invented", "owner": "x"}
    assert source.read_text() == NOTE
    tree = machine.tree()
    assert counts(bring(machine)) == (0, 0, 3, 0)
    assert (machine.tree(), vault.check()) == (tree, [])


def test_a_dry_run_changes_nothing(machine, vault):
    machine.note("role.md", NOTE)
    assert bring(machine, dry_run=True).added == 1
    assert not vault.list()
    assert bring(machine).added == 1


@pytest.mark.parametrize("project", ["C--Users-sam-app", "-Users-sam-code-app"])
def test_a_second_machine_adds_no_duplicates(pair, project):
    first, second = pair
    first.note("role.md", NOTE)
    second.note("role.md", NOTE.replace("\n", "\r\n"), project)
    bring(first)
    sync_all(first, second)
    assert counts(bring(second)) == (0, 0, 1, 0)
    second.note("role.md", NOTE.replace("two", "2"), project)
    assert counts(bring(second)) == (0, 1, 0, 0)
    sync_all(second, first)
    assert counts(bring(first)) == (0, 0, 1, 0), "a stale copy must not revert the newer text"
    assert first.vault.show("role").body == "one\n\n2\n\nthree"


@pytest.mark.parametrize("synced_first", [True, False])
def test_different_notes_of_one_name_keep_both_texts(pair, synced_first):
    first, second = pair
    first.note("user_role.md", "Likes tea.")
    second.note("user_role.md", "Likes coffee.")
    bring(first)
    if synced_first:
        sync_all(first, second)
    bring(second)
    sync_all(first, second)
    (conflict,) = first.vault.conflicts()
    assert "tea" in conflict.diff
    assert "coffee" in conflict.diff
    assert bring(first).unchanged == bring(second).unchanged == 1


def test_a_changed_source_merges_with_an_edit_in_the_vault(machine, vault):
    machine.note("role.md", NOTE)
    bring(machine)
    vault.edit("role", body="ONE\n\ntwo\n\nthree", tags=["mine"])
    machine.note("role.md", NOTE.replace("three", "THREE"))
    assert not bring(machine).conflicts
    assert (vault.show("role").body, vault.show("role").tags) == ("ONE\n\ntwo\n\nTHREE", ("mine",))


def test_a_changed_source_does_not_revive_a_retired_memory(machine, vault):
    machine.note("role.md", NOTE)
    bring(machine)
    vault.invalidate("role", "wrong")
    machine.note("role.md", NOTE + "four")
    bring(machine)
    assert not vault.list()
    assert "four" in vault.conflicts()[0].other


def test_a_forgotten_note_stays_out_under_any_name_or_scope(machine, vault):
    file = machine.note("role.md", NOTE)
    bring(machine)
    vault.forget("role")
    machine.note("role.md", NOTE, "-home-dev-elsewhere")
    assert [entry["code"] for entry in bring(machine).skipped] == ["forgotten"] * 2
    file.rename(file.with_name("renamed.md"))
    bring(machine)
    assert not vault.list(all=True)


def test_a_deleted_source_is_retired_and_returns_with_its_file(machine, vault):
    machine.note("role.md", NOTE)
    bring(machine)
    machine.note("role.md", NOTE).unlink()
    assert counts(bring(machine)) == (0, 0, 0, 1)
    assert counts(bring(machine)) == (0, 0, 0, 0)
    machine.note("role.md", NOTE)
    bring(machine)
    assert vault.show("role").live


def test_a_missing_folder_or_unreadable_note_retires_nothing(machine, vault):
    folder = machine.note("role.md", NOTE).parent
    bring(machine)
    machine.note("role.md", b"\x00")
    assert bring(machine).retired == 0
    shutil.rmtree(folder)
    assert bring(machine).retired == 0


def test_a_machine_that_never_had_a_source_does_not_retire_it(pair):
    first, second = pair
    first.note("role.md", NOTE)
    second.note("other.md", "x")
    bring(first)
    sync_all(first, second)
    assert counts(bring(second)) == (1, 0, 0, 0)


def test_a_rename_supersedes_and_a_rename_back_loses_nothing(machine, vault):
    file = machine.note("role.md", NOTE)
    bring(machine)
    old = vault.edit("role", tags=["mine"])
    file.rename(file.with_name("person.md"))
    bring(machine)
    (new,) = vault.list()
    assert (new.supersedes, new.tags, new.source) == ((old.id,), ("mine",), "claude:person.md")
    file.with_name("person.md").rename(file)
    bring(machine)
    bring(machine)
    assert vault.list() == [new]


def test_secrets_are_redacted_in_the_copy_and_reported(machine, vault):
    file = machine.note("ci.md", f"---\ndescription: uses {TOKEN}\n---\nToken {TOKEN} works.")
    assert bring(machine).redacted[0]["path"] == str(file)
    assert vault.show("ci").body == "Token (redacted GitHub token) works."
    assert TOKEN not in machine.git("log", "-p").stdout


def test_an_excluded_project_stays_out(machine, vault):
    machine.configure('exclude = ["local/work-*"]')
    machine.note("plan.md", "x", "-home-dev-work-api")
    assert bring(machine).skipped[0]["code"] == "excluded"
    assert not vault.list()


def test_like_notes_of_two_projects_are_followed_apart(machine, vault):
    for text in ("port 80", "port 90"):
        for project in ("-home-dev-one", "-home-dev-two"):
            machine.note("port.md", text, project)
            if text == "port 90":
                assert bring(machine).updated == 1
        bring(machine)
    assert [memory.body for memory in vault.list()] == ["port 90"] * 2
