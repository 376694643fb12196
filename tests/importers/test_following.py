"""A source that goes back, that loses its files, or whose record on this machine is damaged."""

import json
import os
import shutil

import pytest

from tests.importers.sources import by_source, counts, write
from tests.machines import sync_all
from vault_tool import VaultError
from vault_tool.cli.importing import import_reply
from vault_tool.health import vault_probes
from vault_tool.importers.catch_up import catch_up
from vault_tool.machine.background import recording_outcome, repeated_failure
from vault_tool.vault.for_agents import source_line

pytestmark = pytest.mark.quick


def says(machine, day):
    """Have the machine's note name a day, import it, and return the day that the vault names."""
    machine.note("day.md", f"Intro.\n\nWe ship on {day}")
    assert not machine.vault.import_claude(machine.home / ".claude/projects").conflicts
    return machine.vault.show("day").body.split()[-1]


def test_a_source_that_goes_back_is_followed_and_the_owners_edit_stays(machine, vault):
    assert [says(machine, day) for day in ("Tue", "Fri", "Tue")] == ["Tue", "Fri", "Tue"]
    vault.edit("day", body="My own intro.\n\nWe ship on Tue")
    assert says(machine, "Fri") == "Fri"
    assert vault.show("day").body.startswith("My own intro.")


def test_a_stale_or_lagging_copy_revives_nothing(pair):
    first, second = pair
    says(first, "Tue")
    sync_all(first, second)
    says(second, "Tue")
    says(first, "Fri")
    says(first, "Tue")
    sync_all(first, second)
    assert [says(second, day) for day in ("Tue", "Fri", "Fri", "Tue")] == ["Tue"] * 4
    assert says(second, "Fri") == "Fri", "it had caught up, so this is a change of its own"
    sync_all(second, first)
    assert says(first, "Tue") == "Fri"


def test_an_unchanged_source_does_not_redo_what_the_owner_took_back(machine, vault):
    says(machine, "Tue")
    earlier = vault.show("day").body
    machine.note("new.md", "Added by mistake.")
    says(machine, "Fri")
    vault.edit("day", body=earlier)
    vault.invalidate("new", "Undone.")
    assert counts(vault.import_claude()) == (0, 0, 2, 0)
    (machine.state / "imports.sqlite").unlink()
    assert counts(vault.import_claude()) == (0, 0, 2, 0)
    assert [memory.body for memory in vault.list()] == [earlier]


def test_a_damaged_record_is_rebuilt_by_doctor(machine, vault):
    for number in range(30):
        machine.note(f"{number}.md", f"Note {number}")
    says(machine, "Tue")
    record = machine.state / "imports.sqlite"
    whole = record.read_bytes()
    damaged = (
        whole[:4096].ljust(len(whole), b"\xa5"),
        whole.replace(b"/memory/", b"/\xff\xfe\xff\xfe\xff\xfe/"),
    )
    for data, day in zip(damaged, ("Fri", "Mon"), strict=True):
        record.write_bytes(data)
        with pytest.raises(VaultError, match="lost or damaged"):
            vault_probes.imports(machine.workspace())
        catch_up(machine.workspace())
        assert says(machine, day) == day


def test_an_emptied_folder_retires_nothing_until_the_user_confirms(machine, vault):
    files = {f"{number}.md": f"Note {number}" for number in range(6)}
    folder = write(machine.home / "notes", files)
    vault.import_markdown(folder)
    shutil.rmtree(folder)
    folder.mkdir()
    assert "--yes" in import_reply(vault.import_markdown(folder)).text
    assert f'import markdown "{folder}"' in vault.status().warnings[-1]
    with pytest.raises(VaultError, match="6 note"):
        vault_probes.imports(machine.workspace())

    write(folder, {f"new{number}.md": f"Another {number}" for number in range(7)})
    vault.import_markdown(folder)
    assert len(vault.import_markdown(folder).missing) == 6, "new notes do not outvote the loss"
    write(folder, files)
    (folder / "0.md").unlink()
    assert counts(vault.import_markdown(folder)) == (0, 0, 12, 1)
    assert not vault.status().warnings

    for file in folder.iterdir():
        file.unlink()
    assert machine.json("import", "markdown", folder, "--yes")["retired"] == 12
    assert not vault.status().warnings


@pytest.mark.skipif(os.name == "nt", reason="it needs a terminal")
def test_the_job_and_doctor_leave_a_loss_to_the_user_at_a_terminal(machine, vault):
    files = [machine.note(f"{name}.md", name) for name in ("one", "two")]
    for name in ("three", "four", "five"):
        machine.note(f"{name}.md", name, "-home-dev-other")
    vault.import_claude()
    for file in files:
        file.unlink()
    for _ in range(2):
        with pytest.raises(VaultError), recording_outcome(machine.local_state, "import"):
            catch_up(machine.workspace(), unattended=True)
    assert "2 note(s) have gone missing" in repeated_failure(machine.local_state).message
    with pytest.raises(VaultError, match="2 note"):
        vault_probes.imports(machine.workspace())
    assert "They stay live" in machine.at_a_terminal("import", "claude", typing="n\n")
    assert "2 retired" in machine.at_a_terminal("import", "claude", typing="y\n")
    assert not repeated_failure(machine.local_state)


def test_an_emptied_file_or_subfolder_is_a_loss_too(machine, vault):
    many = {f"{number}.md": f"Note {number}" for number in range(12)}
    sections = "## A\none\n## B\ntwo"
    drive = {"drive/a.md": "a", "drive/b.md": "b", "old/c.md": "c", "old/d.md": "d"}
    folder = write(machine.home / "notes", many | drive | {"CLAUDE.md": sections})
    vault.import_markdown(folder)
    write(folder, {"CLAUDE.md": "", "0.md": "\n"})
    shutil.rmtree(folder / "old")
    for file in folder.glob("drive/*"):
        file.unlink()
    report = vault.import_markdown(folder)
    assert (len(report.missing), report.retired) == (5, 2)
    assert vault.import_markdown(folder, retire_missing=True).retired == 5

    graph = machine.home / "memory.jsonl"
    graph.write_text("\n".join(json.dumps({"name": name}) for name in "abcde"))
    vault.import_mcp_memory(graph)
    for left, missing in ((json.dumps({"name": "a"}), 4), ("", 5)):
        graph.write_text(left)
        assert len(vault.import_mcp_memory(graph).missing) == missing


def test_a_memory_leads_back_to_its_file_on_this_machine(machine, vault):
    folder = write(machine.home / "notes", {"C# tips.md": "x", "CLAUDE.md": "## F# #1\ny"})
    vault.import_markdown(folder)
    memories = by_source(vault)
    assert source_line(vault, memories["C# tips.md"]).endswith(str(folder / "C# tips.md"))
    assert source_line(vault, memories["CLAUDE.md#F# #1"]).endswith(str(folder / "CLAUDE.md"))
    (folder / "CLAUDE.md").unlink()
    assert "does not have" in source_line(vault, memories["CLAUDE.md#F# #1"])
