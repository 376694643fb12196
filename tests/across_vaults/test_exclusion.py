"""An excluded project's notes stay off the remote, however they are written or named."""

import shutil

import pytest

from tests.across_vaults.helpers import (
    APP,
    BODY,
    EMPLOYER,
    EMPLOYER_APP,
    QUESTION,
    TITLE,
    note_for,
    rename_project,
)
from tests.machines import objects_of
from vault_tool import Vault, VaultError
from vault_tool.machine.patterns import matches


@pytest.fixture
def excluding(personal):
    personal.configure(f'exclude = ["{EMPLOYER}"]')
    return personal


def codes(report):
    return [entry["code"] for entry in report.skipped]


def stays_out(remote):
    Vault().import_claude()
    Vault().sync()
    return "quokka" not in objects_of(remote).lower()


@pytest.mark.parametrize("change", ["folder", "folder and notes", "deleted", "remote", "no remote"])
def test_a_checkout_that_changes_stays_excluded(excluding, app, remote, change):
    note_for(excluding, app)
    assert codes(Vault().import_claude()) == ["excluded"]
    if change == "folder":
        app.rename(app.with_name("renamed"))
    elif change == "folder and notes":
        rename_project(excluding, app, "renamed")
    elif change == "deleted":
        shutil.rmtree(app)
    elif change == "remote":
        excluding.git("remote", "set-url", "origin", "https://example.org/new/app", cwd=app)
    else:
        excluding.git("remote", "remove", "origin", cwd=app)
    assert stays_out(remote)


@pytest.mark.parametrize("place", ["subfolder", "worktree", "nested", "fork", "clone", "link"])
def test_every_place_of_an_excluded_project_is_excluded(excluding, app, remote, place):
    folder = excluding.home / "elsewhere"
    if place == "subfolder":
        folder = app / "api"
        folder.mkdir()
    elif place == "worktree":
        excluding.git("commit", "--allow-empty", "-m", "First", cwd=app)
        excluding.git("worktree", "add", folder, cwd=app)
    elif place == "nested":
        folder = excluding.checkout("code/app/vendor/lib", "https://example.org/other/lib")
    elif place == "fork":
        excluding.checkout("elsewhere", "https://git.example.com/me/app")
        excluding.git("remote", "add", "upstream", EMPLOYER_APP, cwd=folder)
    elif place == "clone":
        excluding.git("clone", app, folder)
    else:
        (app / "api").mkdir()
        folder.symlink_to(app / "api")
    note_for(excluding, folder)
    assert stays_out(remote)
    with pytest.raises(VaultError, match="excluded"):
        Vault(cwd=folder).remember(TITLE, BODY)


@pytest.mark.parametrize("scope", ["global", "local/notes", "git.example.com/me/hobby"])
def test_no_scope_takes_a_note_out_of_an_excluded_checkout(excluding, app, scope):
    refusal = excluding.run("remember", "--title", TITLE, "--scope", scope, cwd=app, code=1)
    assert "is excluded" in refusal.text
    (app / "NOTES.md").write_text(BODY)
    assert codes(Vault().import_markdown(app, scope=scope)) == ["excluded"]
    assert not Vault().list()


def test_an_excluded_project_puts_no_words_into_other_memories(excluding, app, remote):
    fact = Vault().remember("Editor", "Vim.", scope="global").memory
    with pytest.raises(VaultError, match="takes no text"):
        Vault(cwd=app).remember("Editor", BODY, supersedes=[fact.id])
    assert Vault(cwd=app).mute(fact.id)
    assert "Vim" not in excluding.prompt("which editor, vim?", cwd=str(app))
    assert not Vault(cwd=app).invalidate(fact.id, BODY).live
    assert stays_out(remote)
    assert APP not in objects_of(remote)


@pytest.mark.parametrize(
    "pattern",
    [
        "https://git.example.com/employer/*",
        "git@git.example.com:employer/*",
        "ssh://git@git.example.com:2222/employer/app.git",
        "https://git.example.com/employer/app/tree/main/src",
        "git.example.com/employer",
        "git.example.com/Employer/",
        "git.example.com",
        "employer",
        "employer/app",
        "~/code/app",
        "~/code/*",
        "$HOME/code/",
    ],
)
def test_a_pattern_matches_as_it_was_pasted(pattern, home):
    assert matches(pattern, [APP, str(home / "code/app")])


@pytest.mark.parametrize(
    "pattern", ["git.example.com/employ", "employer/ap", "~/cod", "example.com"]
)
def test_a_pattern_matches_only_whole_parts(pattern, home):
    assert not matches(pattern, [APP, str(home / "code/app")])


def test_a_pattern_that_matches_nothing_is_reported(personal, app):
    personal.configure('exclude = ["git@git.example.com:employer/*", "git.example.com/emplyer"]')
    note_for(personal, app)
    said = personal.run("import", "claude").stdout
    assert "is excluded" in said
    assert [line for line in said.split("\n") if "matches no project" in line] == [
        "The pattern git.example.com/emplyer matches no project on this machine."
    ]
    assert "emplyer matches no project" in personal.run("status").stdout


def test_notes_that_cannot_be_traced_wait_until_the_owner_says_whose_they_are(excluding, remote):
    folder = note_for(excluding, excluding.home / "long-gone").parent
    assert codes(Vault().import_claude()) == ["untraced"]
    assert stays_out(remote)
    assert Vault().status().waiting == 1
    assert "wait to be imported" in excluding.run("status").stdout

    excluding.run("import", "claude", folder, "--scope", "example.org/me/old")
    assert [memory.scope for memory in Vault().list()] == ["example.org/me/old"]
    assert (Vault().import_claude().unchanged, Vault().status().waiting) == (1, 0)


def test_an_exclusion_in_the_vault_holds_on_a_second_machine(personal, second, remote):
    personal.policy(f'exclude = ["{EMPLOYER}"]')
    Vault().sync()
    note_for(second, second.checkout("app", EMPLOYER_APP))
    with second.active():
        assert Vault().import_claude().added == 1  # it has not heard of the exclusion yet
        Vault().remember("Kept", scope="global")
        report = Vault().sync()
        assert (len(report.kept_back), report.pushed) == (1, 1)
        assert "kept off the remote" in " ".join(Vault().status().warnings)
        assert codes(Vault().import_claude()) == ["excluded"]
        Vault().forget("ledger")
        assert stays_out(remote)
    assert "ledger" not in objects_of(remote)


def test_a_note_written_by_hand_for_an_excluded_project_is_kept_back(excluding, remote):
    excluding.write("memories/new.md", f"---\ntitle: {TITLE}\nscope: {APP}\n---\n{BODY}\n")
    for _ in range(2):
        assert stays_out(remote)
    assert [memory.title for memory in Vault().list()] == [TITLE]


def test_an_export_does_not_carry_an_excluded_project_in(personal, remote):
    other = Vault.init(personal.home / "other")
    other.remember(TITLE, BODY, scope=APP, prompts=[QUESTION])
    personal.run("export", "--vault", other.path, "--out", "all.jsonl")
    personal.configure(f'exclude = ["{EMPLOYER}"]')
    assert codes(Vault().import_jsonl("all.jsonl")) == ["excluded"]
    assert stays_out(remote)


@pytest.mark.parametrize("how", ["option", "variable"])
def test_a_vault_that_was_only_named_imports_nothing_unasked(personal, hobby, team_remote, how):
    note_for(personal, hobby)
    personal.run("init", "team", "--remote", team_remote)
    named = str(personal.home / "team")
    event = '{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "hello there",'
    event += ' "transcript_path": "/home/dev/.claude/projects/p/s.jsonl"}'
    if how == "option":
        personal.run("hook", "--vault", "team", stdin=event)
    else:
        personal.run("hook", stdin=event, VAULT_TOOL_VAULT=named)
    personal.run("background", "--vault", named)
    personal.run("doctor", "--fix", "--vault", named, code=None)
    assert "vault.toml" in objects_of(team_remote)
    assert "quokka" not in objects_of(team_remote)


@pytest.mark.parametrize(
    ("file", "text"), [("config.toml", "backgrund = false"), ("vaults.toml", "[work]\npth = 1")]
)
def test_a_typo_in_the_settings_is_told_and_recall_goes_on(personal, file, text):
    Vault().remember(TITLE, BODY, scope="global")
    personal.configure("")
    (personal.home / ".config/vault-tool" / file).write_text(text)

    assert file in personal.event("SessionStart", session_id="one")["systemMessage"]
    answer = personal.event("UserPromptSubmit", prompt=QUESTION, session_id="one")
    assert BODY in answer["hookSpecificOutput"]["additionalContext"]
    assert "systemMessage" not in answer  # it is told once
    assert file in personal.event("UserPromptSubmit", prompt="hi")["systemMessage"]
    assert file in (personal.state / "hook.log").read_text()


def test_a_global_note_from_before_the_exclusion_arrived_is_kept_back(personal, second, remote):
    Vault().exclude([EMPLOYER])
    Vault().sync()
    app = second.checkout("app", EMPLOYER_APP)
    with second.active():
        Vault(cwd=app).remember(TITLE, BODY, scope="global")
        assert stays_out(remote)
        Vault().forget("quokka")
        assert stays_out(remote)
