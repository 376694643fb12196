import shlex

import pytest

from vault_tool import VaultError

pytestmark = pytest.mark.quick

SAVED = """\
# Style
Answer briefly.

## Gemini Added Memories
- The staging database runs Postgres 16.
- My editor is Helix,
  with vim keys.
"""


def put(machine, path, text):
    file = machine.home / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def project_note(machine, checkout, name, text):
    put(machine, f".gemini/tmp/{checkout.name}/.project_root", str(checkout))
    return put(machine, f".gemini/tmp/{checkout.name}/memory/{name}", text)


def live(vault):
    return {memory.title: memory.scope for memory in vault.list()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_fact_that_gemini_saved_is_a_memory_that_keeps_its_id(machine, vault, encoding):
    file = put(machine, ".gemini/GEMINI.md", SAVED.replace("\n", "\r\n").encode(encoding))
    assert vault.import_client("gemini").added == 3
    titles = ["Style", "The staging database runs Postgres 16.", "My editor is Helix,"]
    assert live(vault) == dict.fromkeys(titles, "global")
    assert "vim keys" in vault.search("Helix").hits[0].memory.body

    file.write_text(SAVED.replace("- The staging database runs Postgres 16.", "- I am in Oslo."))
    report = vault.import_client("gemini")
    assert (report.added, report.updated, report.unchanged, report.retired) == (1, 0, 2, 1)


def test_geminis_notes_of_a_project_go_to_it_and_its_drafts_stay_out(machine, vault, shop):
    project_note(machine, shop, "MEMORY.md", "- [Kiln](kiln.md)\n\n## Port\nIt is 8080.")
    project_note(machine, shop, "kiln.md", "# Kiln\nIt fires at cone six.")
    project_note(machine, shop, "GEMINI.md", "## Gemini Added Memories\n- Tests are slow.")
    project_note(machine, shop, "skills/draft/SKILL.md", "# Draft")
    vault.import_client("gemini")
    assert live(vault) == dict.fromkeys(["Port", "Kiln", "Tests are slow."], "local/shop")


def test_with_an_exclusion_a_personal_file_waits_until_its_owner_says_whose_it_is(machine, shop):
    work = machine.checkout("app", "git@example.com:employer/app.git")
    machine.configure('exclude = ["example.com/employer"]')
    put(machine, ".gemini/GEMINI.md", "- The launch is in May.")
    project_note(machine, work, "launch.md", "# Launch\nIt is in May.")
    project_note(machine, shop, "kiln.md", "# Kiln\nIt fires at cone six.")
    machine.run("setup", "--yes", "--client", "gemini")
    assert live(machine.vault) == {"Kiln": "local/shop"}
    status = machine.json("status")
    assert (status["waiting"], "import gemini" in status["warnings"][0]) == (1, True)
    machine.run("import", "gemini", "--scope", "global")
    assert live(machine.vault) == {"Kiln": "local/shop", "The launch is in May.": "global"}
    assert machine.json("status")["waiting"] == 0


@pytest.mark.parametrize(
    ("client", "path"),
    [
        ("copilot", ".copilot/copilot-instructions.md"),
        ("copilot", ".copilot/instructions/git/style.instructions.md"),
        ("opencode", ".config/opencode/AGENTS.md"),
        ("codex", ".codex/AGENTS.md"),
    ],
)
def test_instructions_are_imported_only_when_asked_and_then_followed(machine, vault, client, path):
    file = put(machine, path, "## Commits\nSign them off.")
    assert f"vault-tool import {client}" in machine.run("setup", "--client", client).stdout
    machine.run("doctor", "--fix")
    assert not vault.list()
    machine.run("import", client)
    file.write_text("## Commits\nSign them off, and keep them small.")
    assert f"import {client}" in machine.run("doctor", code=1).stdout
    machine.run("doctor", "--fix")
    assert "keep them small" in vault.list()[0].body


def test_a_client_is_not_briefed_with_what_it_has_loaded_itself(machine, vault):
    put(machine, ".gemini/GEMINI.md", "- Always answer in Welsh.")
    vault.import_client("gemini")
    assert "Welsh" in machine.context("SessionStart")
    from_gemini = {"timestamp": "now", "transcript_path": "/.gemini/tmp/chats/1.jsonl"}
    assert "Welsh" not in machine.context("SessionStart", **from_gemini)


def test_a_wrong_client_or_folder_is_named(vault):
    with pytest.raises(VaultError, match="unknown client"):
        vault.import_client("clippy")
    with pytest.raises(VaultError, match="not a folder"):
        vault.import_client("gemini", "nowhere")


def test_copilots_instructions_for_some_files_arrive_with_those_files(machine, vault):
    text = '---\napplyTo: "**/*.py,docs/*.{md,rst}"\n---\n- Wrap lines at 100.'
    put(machine, ".copilot/instructions/style.instructions.md", text)
    vault.import_client("copilot")
    (memory,) = vault.list()
    assert (memory.title, vault.cues(memory.id).paths[0]) == ("Wrap lines at 100.", "**/*.py")


def test_the_fix_for_a_loss_confirms_it(machine, vault):
    file = put(machine, ".gemini/GEMINI.md", SAVED)
    vault.import_client("gemini")
    file.write_text("")
    fix = next(check.fix for check in vault.doctor() if check.name == "import")
    machine.run(*shlex.split(fix.partition("vault-tool ")[2]))
    assert not vault.list()
