"""What `dedupe` retires with nobody looking, and what becomes of it later."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.machines import sync_all
from tests.test_mixed_versions import old, released, released_source  # noqa: F401
from vault_tool import Memory, Vault
from vault_tool.mcp.tools import Tools
from vault_tool.memory.record import with_derived_id
from vault_tool.memory.scope import encode_path
from vault_tool.upkeep.certain_copies import CertainCopies
from vault_tool.vault import for_cli

BODY = "The database is reset every night at 3, so run `seed -d` before a demo. See [[seeding]]."
NOTE = Memory(
    title="Nightly reset",
    scope="local/shop",
    body=BODY,
    valid_from=datetime(2020, 1, 1, tzinfo=UTC),
)
NEXT_CENTURY = datetime(2120, 1, 1, tzinfo=UTC)

# How the copy, and then the kept memory, differ from NOTE.
COPIES = [
    ({"title": "The nightly reset (copy)"}, {}),
    ({"title": "Database reset"}, {"title": "Note 2"}),
    ({"title": "feedback_nightly_reset", "aliases": ("a",), "source": "claude:a.md"}, {}),
    ({"body": BODY.replace("every night", "**every night**").replace(", so", ",\nso")}, {}),
    ({"body": BODY.replace("[[", "[[seeding-abcdefghijkl|")}, {}),
    ({"extra": {"metadata": {"originSessionId": "1"}}}, {"tags": ("db",), "description": "Why"}),
    ({}, {"scope": "global", "type": "feedback"}),
]
NO_COPIES = [
    ({"title": "Staging"}, {"title": "Production"}),
    ({"title": "Demo database"}, {"title": "Production database"}),
    ({"title": "Server one"}, {"title": "Server two"}),
    ({"title": "Server"}, {"title": "Server 2"}),
    ({"title": "Plan A"}, {"title": "Plan B"}),
    ({"title": "Seed before reset"}, {"title": "Reset before seed"}),
    ({"title": "nightly_reset"}, {"title": "no_nightly_reset"}),
    ({"title": "Only the nightly reset"}, {}),
    (
        {"title": "Use tabs", "body": "Always."},
        {"title": "Use tabs in Makefiles", "body": "Always."},
    ),
    ({"title": "Run git branch -d", "body": ""}, {"title": "Run git branch -D", "body": ""}),
    ({"description": "Not on the demo host"}, {}),
    ({"body": BODY.replace("3", "4")}, {}),
    ({"body": BODY.replace("-d", "-D")}, {}),
    ({"body": BODY.replace("is reset", "may be reset")}, {}),
    ({"body": f"{BODY} Except in December."}, {}),
    ({}, {"body": f"{BODY} Except in December."}),
    ({"body": f"{BODY}\na:\n  b: 1"}, {"body": f"{BODY}\na:\nb: 1"}),
    ({"body": BODY.replace("[[", "[[work|")}, {"body": BODY.replace("[[", "[[home|")}),
    ({"tags": ("urgent",)}, {}),
    ({"aliases": ("wipe",)}, {}),
    ({"extra": {"supplier": "Quokka"}}, {}),
    ({"type": "feedback"}, {}),
    ({}, {"scope": "local/blog"}),
    ({"scope": "global"}, {}),
    ({}, {"privacy": "sensitive"}),
    ({"privacy": "sensitive"}, {}),
    ({}, {"valid_until": NEXT_CENTURY}),
    ({"valid_until": NEXT_CENTURY}, {}),
]


def retire_copies(vault):
    return vault.retire_outdated(vault.dedupe())


def twins(vault, **options):
    titles = ("Nightly reset", "Nightly reset, again")
    return [vault.remember(title, BODY, **options).memory for title in titles]


def test_a_memory_that_has_anything_of_its_own_is_no_copy(machine):
    cases = [*COPIES, *NO_COPIES]
    pairs = []
    with machine.workspace().writing() as transaction:
        for number, (own, other) in enumerate(cases):
            copy = replace(NOTE, **{"source": f"jsonl:copy{number}"} | own)
            kept = replace(NOTE, source=f"jsonl:kept{number}", **other)
            pairs.append([transaction.put(with_derived_id(memory)) for memory in (copy, kept)])
    certain = CertainCopies(machine.workspace().snapshot())
    found = [case for case, pair in zip(cases, pairs, strict=True) if not certain.doubt(*pair)]
    assert found == COPIES


def test_each_project_keeps_its_copy_until_a_global_one_reaches_it(machine, vault, shop):
    for scope in ("local/shop", "local/blog"):
        vault.remember("Nightly reset", BODY, scope=scope)
    assert [group.outdated for group in vault.dedupe()] == [()]
    everywhere = vault.remember("Nightly reset", BODY, scope="global").memory
    Vault(cwd=shop).mute(everywhere.id)
    retire_copies(vault)
    assert {"local/shop", "global"} <= {memory.scope for memory in vault.list()}
    Vault(cwd=shop).unmute(everywhere.id)
    retire_copies(vault)
    assert vault.list() == [everywhere]


def test_the_approved_copy_stays_on_a_machine_that_cannot_verify_it_too(pair):
    first, second = pair
    with first.active():
        approved, other = twins(first.vault, type="feedback", scope="shop")
        first.vault.trust([approved])
    sync_all(first, second)
    for machine in pair:
        with machine.active():
            assert retire_copies(machine.vault) == [other.id]
    sync_all(first, second)
    assert first.vault.show(approved.id).approved
    assert first.vault.show(approved.id).live


@pytest.mark.parametrize(
    "cues", [{"prompts": ["the demo has no data"]}, {"applies": "everywhere"}, {"paths": ["db/*"]}]
)
def test_the_copy_with_a_cue_of_the_owners_stays(vault, cues):
    with_cue, other = twins(vault, scope="shop")
    vault.set_cues(with_cue.id, **cues)
    assert retire_copies(vault) == [other.id]


def test_nothing_is_retired_on_a_stale_report(vault, shop):
    changes = [
        lambda copy, kept: vault.edit(copy.id, body=f"{BODY} Except in December."),
        lambda copy, kept: vault.edit(kept.id, privacy="sensitive"),
        lambda copy, kept: vault.invalidate(kept.id, "It is wrong."),
        lambda copy, kept: vault.trust([copy]),
        lambda copy, kept: Vault(cwd=shop).mute(kept.id),
        lambda copy, kept: vault.dismiss([copy.id, kept.id]),
    ]
    for number in range(len(changes)):
        twins(vault, scope=f"project{number}")
    groups = [group for group in vault.dedupe() if group.outdated]
    for change, group in zip(changes, groups, strict=True):
        change(group.earlier[0], group.final)
    assert vault.retire_outdated(groups) == []


def test_two_machines_that_each_keep_another_copy_lose_neither(pair):
    first, second = pair
    one, two = twins(first.vault, scope="shop")
    sync_all(first, second)
    for_cli.retire_as_chosen(first.vault, one, two, "duplicate")
    for_cli.retire_as_chosen(second.vault, two, one, "duplicate")
    sync_all(first, second)
    assert len(first.vault.list(scope="shop")) == 2


def test_the_released_version_carries_dismissals_and_cannot_retire_the_last_copy(
    old,  # noqa: F811
    bare,
    remote,
):
    vault = bare.init(remote).vault
    one, _ = twins(vault, scope="shop")
    vault.dismiss([one.id, vault.remember("Unrelated").memory.id])
    vault.sync()
    assert old.json("sync")["invalid"] == []
    (retired_id,) = old.json("dedupe", "--yes")["retired"]
    old.run("sync")
    vault.trust([vault.show(retired_id)])
    assert retire_copies(vault)
    vault.sync()
    assert vault.show(retired_id).live
    assert list((bare.root / "dismissals").iterdir())


@pytest.fixture
def files(machine, vault, shop):
    """The sources of a retired copy and of the memory that was kept."""
    text = f"---\nname: Nightly reset\n---\n{BODY}"
    by_source = {}
    for name in ("one.md", "two.md"):
        by_source[f"claude:{name}"] = machine.note(name, text, encode_path(str(shop)))
    machine.note("other.md", "Something else.", encode_path(str(shop)))
    vault.import_claude()
    (copy_id,) = retire_copies(vault)
    return by_source.pop(vault.show(copy_id).source), *by_source.values()


def live_files(vault):
    vault.import_claude()
    return {memory.source.removeprefix("claude:") for memory in vault.list()} - {"other.md"}


def test_a_copy_returns_when_the_source_of_the_kept_one_is_deleted(vault, files):
    copy, kept = files
    assert live_files(vault) == {kept.name}
    kept.unlink()
    assert live_files(vault) == {copy.name}


def test_a_copy_whose_own_source_went_first_does_not_return(vault, files):
    for file in files:
        file.unlink()
        vault.import_claude()
    assert live_files(vault) == set()


def test_a_copy_does_not_return_once_the_fact_has_changed(vault, files):
    _, kept = files
    kept.write_text(kept.read_text().replace("at 3", "at 4"))
    vault.import_claude()
    kept.unlink()
    assert live_files(vault) == set()


def test_a_copy_returns_when_its_source_says_something_of_its_own(vault, files):
    copy, kept = files
    copy.write_text(f"{copy.read_text()}\n\nExcept in December.")
    assert live_files(vault) == {copy.name, kept.name}
    assert "December" in vault.show(copy.stem).body
    assert not vault.conflicts()


def test_a_copy_is_called_false_only_with_the_one_that_was_kept(machine, vault, shop, files):
    copy, kept = files
    assert "no longer true" not in machine.context("SessionStart", cwd=str(shop))
    assert "No longer true" not in Tools(None).get(copy.stem)
    vault.invalidate(kept.stem, "It was switched off.")
    assert f"'{copy.name}' was retired" in machine.context("SessionStart", cwd=str(shop))


def test_a_note_that_moves_with_its_links_rewritten_is_not_called_false(machine, vault, shop):
    machine.note("reset.md", BODY, encode_path(str(shop)))
    vault.import_claude()
    body = BODY.replace("[[", "[[seeding-2abcdefghijk|") + " Ask first, or tell the team."
    vault.remember("Nightly reset", body, scope="global", supersedes=["reset"])
    assert "no longer true" not in machine.context("SessionStart", cwd=str(shop))


@pytest.mark.parametrize(
    ("rewritten", "returns"),
    [("Mail goes through Postmark.", True), (BODY.replace("3", "4"), False)],
)
def test_a_copy_returns_if_the_kept_file_gets_another_fact_but_not_a_correction(
    machine, vault, rewritten, returns
):
    for name in ("a.md", "b.md"):
        machine.note(name, f"---\nname: Reset\n---\n{BODY}")
    vault.import_claude()
    [copy_id] = vault.retire_outdated(vault.dedupe())
    [kept] = vault.list()
    machine.note(kept.source.removeprefix("claude:"), f"---\nname: Reset\n---\n{rewritten}")
    vault.import_claude()
    assert vault.show(copy_id).live == returns


def test_the_title_that_does_not_say_copy_stays(vault):
    for title in ("Nightly reset", "Nightly reset (copy)"):
        vault.remember(title, BODY)
    vault.retire_outdated(vault.dedupe())
    assert [memory.title for memory in vault.list()] == ["Nightly reset"]
