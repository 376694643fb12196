"""Each project writes to its home, and reads that, the default vault and its teams' as one."""

import json
import shutil

import pytest

from tests.across_vaults.helpers import APP, BODY, EMPLOYER, EMPLOYER_APP, QUESTION, TITLE, note_for
from tests.machines import objects_of, titles
from vault_tool import Audience, Vault, VaultError
from vault_tool.mcp.tools import Tools

TEA = "Oolong tea steeps for three minutes in the porcelain kettle."
ABOUT_TEA = "how long does oolong tea steep in the porcelain kettle?"


@pytest.fixture
def both(personal, app, work):
    """One memory in the work vault, and one in the default one."""
    Vault(cwd=app).remember(TITLE, BODY)
    Vault().remember("Oolong tea", TEA, scope="global")


def test_all_that_is_written_in_a_project_goes_to_its_home(
    personal, app, hobby, work, remote, work_remote
):
    assert personal.json("remember", "--title", "Quokka one", cwd=app)["vault"] == "work"
    Vault(cwd=app).remember("Quokka two", scope="global")
    Vault(cwd=hobby).remember("Quokka three", scope=APP)
    Tools(None).remember("Quokka four", "", scope="global", project=str(app))
    note_for(personal, app)
    note_for(personal, hobby, TEA, "tea.md")
    (app / "NOTES.md").write_text("Quokka six")
    assert Vault().import_claude().added == 2
    Vault().import_markdown(app / "NOTES.md", scope="global")

    assert [report.vault for report in Vault().sync().others] == ["work"]
    assert (len(Vault("work").list()), len(Vault("default").list())) == (6, 1)
    assert "quokka" not in objects_of(remote).lower()
    assert "Oolong" not in objects_of(work_remote)


def test_a_project_reads_its_home_and_the_default_vault_and_no_other(personal, app, hobby, both):
    assert "zanzibar" in personal.prompt(QUESTION, cwd=str(app))
    assert "porcelain" in personal.prompt(ABOUT_TEA, cwd=str(app))
    assert "porcelain" in Tools(None).search("oolong", project=str(app))
    assert "zanzibar" in Tools(None).get("quokka", project=str(app))

    for folder in (hobby, personal.home):
        assert not personal.prompt(QUESTION, cwd=str(folder))
        agent = Vault(audience=Audience.AGENT, cwd=folder)
        assert not agent.search("zanzibar", scope=APP).hits
        assert not agent.list(scope=APP)
        with pytest.raises(VaultError):
            agent.show("quokka")
    assert Vault(cwd=hobby).show("quokka").vault == "work"  # the owner reaches any id


def test_a_note_scores_the_same_in_a_small_vault_as_in_a_large_one(personal, app, work):
    together = Vault.init(personal.home / "together")
    for number in range(60):
        text = f"Note {number} is on the ledger of shelf{number}."
        (personal.home / "notes").mkdir(exist_ok=True)
        (personal.home / f"notes/{number}.md").write_text(text)
    for vault in (together, Vault()):
        vault.import_markdown(personal.home / "notes", scope="global")
    for vault in (together, Vault("work")):
        vault.remember(TITLE, BODY, scope="global")

    def scores(vault):
        hits = vault.search("quokka ledger shelf7").hits
        return [(hit.memory.title, round(hit.score, 4)) for hit in hits]

    assert scores(Vault(cwd=app)) == scores(Vault(together.path, cwd=app))


def test_search_by_meaning_and_the_hooks_neighbours_cover_each_vault(
    personal, app, work, with_model
):
    Vault(cwd=app).remember("Physician visit", "The physician sees patients on Monday.")
    Vault().remember("Automobile", "The automobile needs new tyres.", scope="global")
    Vault().embed()
    assert titles(Vault(cwd=app).search("doctor"))[0] == "Physician visit"
    assert titles(Vault(cwd=app).search("car"))[0] == "Automobile"


def test_two_vaults_can_have_the_same_id(personal, app, work):
    Vault().remember("Editor", "At home, use the vim editor with tabs.", scope="global")
    Vault(cwd=app).remember("Editor", "The office pays for a jetbrains editor.", scope="global")
    answer = Tools(None).search("editor", project=str(app))
    assert "vim" in answer
    assert "jetbrains" in answer
    Vault(cwd=app).forget("editor")
    assert "vim" in Vault(cwd=app).show("editor").body


@pytest.mark.parametrize("harm", ["missing", "objects", "index", "offline"])
def test_a_work_vault_in_trouble_stops_no_other_and_sends_nothing_elsewhere(
    personal, app, hobby, work, both, remote, work_remote, harm
):
    if harm == "missing":
        shutil.rmtree(work)
    elif harm == "objects":
        shutil.rmtree(work / ".git/objects")
    elif harm == "index":
        for file in work.glob(".git/vault-tool/index-*/*.trm"):
            file.write_bytes(b"nonsense")
    else:
        shutil.rmtree(work_remote)

    assert "porcelain" in personal.prompt(ABOUT_TEA, cwd=str(app))
    assert titles(Vault(cwd=app).search("oolong")) == ["Oolong tea"]
    note_for(personal, app, name="other.md")
    note_for(personal, hobby, "Knitting needs wool.", "wool.md")
    personal.run("remember", "--title", "Quokka", "--scope", "global", cwd=app, code=None)
    personal.run("import", "claude")
    personal.run("sync", code=0 if harm == "index" else 1)
    assert "Knitting" in objects_of(remote)
    assert "quokka" not in objects_of(remote).lower()
    if harm != "index":
        assert "work" in personal.run("status").stdout.partition("vault:")[2]
        assert "FAIL  work: " in personal.run("doctor", code=1).stdout


def test_a_missing_vault_is_told_and_its_notes_wait(personal, app, work, both):
    shutil.rmtree(work)
    note_for(personal, app)
    assert "work is not at" in personal.event("SessionStart", cwd=str(app))["systemMessage"]
    assert "the vault work was not read" in Vault(cwd=app).search("tea").adapter
    assert [entry["code"] for entry in Vault().import_claude().skipped] == ["waiting"]
    assert Vault().status().waiting == 1


def test_a_missing_default_vault_does_not_stop_work(personal, app, hobby, both):
    shutil.rmtree(personal.root)
    assert "zanzibar" in personal.prompt(QUESTION, cwd=str(app))
    assert Vault(cwd=app).remember("More").memory.vault == "work"
    with pytest.raises(VaultError, match="no vault"):
        Vault(cwd=hobby).remember("Private")


def test_a_machine_without_the_work_vault_leaves_its_projects_out(second, work):
    Vault().sync()
    second.run("sync")
    app = second.checkout("app", EMPLOYER_APP)
    assert "vaults add" in second.run("remember", "--title", TITLE, cwd=app, code=1).text


def test_the_job_and_capture_cover_each_vault(personal, app, hobby, work, remote, work_remote):
    personal.configure("capture = true\nsummariser = []")
    personal.run("install", "claude")
    note_for(personal, app)
    note_for(personal, hobby, TEA, "tea.md")
    for name, fields in (
        ("UserPromptSubmit", {"prompt": "fix the wombat export of invoices"}),
        ("SessionEnd", {}),
    ):
        personal.event(name, cwd=str(app), session_id="s", **fields)
    personal.run("background")
    assert "zanzibar" in objects_of(work_remote)
    assert "wombat" in objects_of(work_remote)
    assert "porcelain" in objects_of(remote)
    assert "wombat" not in objects_of(remote)
    assert not list(personal.state.glob("evidence/*"))


def test_what_was_hidden_in_the_default_vault_is_hidden_in_a_new_home(personal, app, work_remote):
    note_for(personal, app)
    note_for(personal, app, TEA, "tea.md")
    note_for(personal, app, "Knitting needs wool.", "wool.md")
    Vault().import_claude()
    Vault().forget("ledger")
    Vault().edit("tea", privacy="sensitive")
    Vault.add_vault("work", personal.home / "work", projects=[EMPLOYER])
    Vault().import_claude()
    assert [memory.privacy for memory in Vault("work").list()] == ["sensitive", "private"]

    Vault(cwd=app).edit("wool", privacy="sensitive")  # both vaults have this one
    assert not Vault(audience=Audience.AGENT, cwd=app).list()


def test_adding_listing_and_removing(personal, app, remote, work_remote):
    Vault(cwd=app).remember(TITLE, BODY)
    pasted = "https://me:pw@git.example.com/employer"
    options = ["--remote", work_remote, "--projects", pasted, "--projects", "nobody"]
    said = personal.run("vaults", "add", "work", "work-vault", *options).stdout
    for part in ("will sync", "older version", f"move --project {APP}", "nobody matches no"):
        assert part in said
    assert "pw@" not in personal.read("vault.toml")
    assert [vault["name"] for vault in personal.json("vaults", "list")] == ["default", "work"]
    assert personal.json("status", "--vault", "work")["name"] == "work"

    for name, folder, url in (
        ("default", "x", None),
        ("work", "x", None),
        ("inner", "memory-vault/inner", None),
        ("again", "x", remote),
    ):
        with pytest.raises(VaultError) as refusal:
            Vault.add_vault(name, personal.home / folder, remote=url)
        assert refusal.value.code == "usage"
    assert not (personal.home / "x").exists()

    personal.run("vaults", "remove", "work")
    assert (personal.home / "work-vault/vault.toml").exists()
    with pytest.raises(VaultError, match="excluded"):
        Vault(cwd=app).remember("More")


def test_setup_offers_a_work_vault_for_projects_of_several_owners(bare, remote, work_remote):
    note_for(bare, bare.checkout("app", EMPLOYER_APP))
    note_for(bare, bare.checkout("hobby", "https://git.example.com/me/hobby"), TEA, "tea.md")
    answers = f"git.example.com/employer\n\n\n{work_remote}\n" + "n\n" * 5
    said = bare.at_a_terminal("setup", "--remote", str(remote), typing=answers)
    assert "several owners" in said
    assert "zanzibar" in objects_of(work_remote)
    assert "porcelain" in objects_of(remote)
    assert "zanzibar" not in objects_of(remote)


def test_an_export_is_of_one_vault_and_goes_back_to_that_one(personal, both):
    lines = Vault("work").export()
    (personal.home / "work.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert Vault().import_jsonl("work.jsonl").added == 0
    assert Vault("work").import_jsonl("work.jsonl").unchanged == 1
    assert "zanzibar" not in json.dumps(Vault().export())


def test_notes_of_no_project_go_to_the_home_of_the_one_that_imports_them(personal, app, work):
    (personal.home / "notes").mkdir()
    (personal.home / "notes/ledger.md").write_text(BODY)
    said = personal.run("import", "markdown", personal.home / "notes", "--scope", "global", cwd=app)
    assert "1 in work" in said.stdout


def test_a_mistake_in_the_default_vaults_policy_stops_only_that_vault(personal, app, hobby, work):
    personal.policy("this is not TOML")
    assert Vault(cwd=app).remember(TITLE, BODY).memory.vault == "work"
    with pytest.raises(VaultError, match="cannot be read"):
        Vault(cwd=hobby).remember("Private")


def test_an_agent_with_no_project_cannot_guess_a_scope(personal, app, work):
    with pytest.raises(VaultError, match="which project"):
        Tools(None).remember(TITLE, BODY, scope="employer/app")
    assert Tools(None).remember(TITLE, BODY, scope=APP)


def test_nothing_an_agent_does_joins_a_hobby_to_work(personal, app, hobby, work):
    Vault(cwd=app).remember(TITLE, BODY)
    with pytest.raises(VaultError, match="refuses"):
        Tools(None, app, started_in=app).remember("More", BODY, project=str(hobby))
    with pytest.raises(VaultError, match="different vaults"):
        Vault().merge_projects(APP, "git.example.com/me/hobby")
    for line in (f"project merge local/diary {APP}", "vaults remove work"):
        assert personal.json(*line.split(), code=1, CLAUDECODE="1")["error"]["code"] == "owner_only"


def test_a_vault_that_was_listed_by_hand_keeps_its_projects_out_once_removed(personal, app):
    Vault.init(personal.home / "work")
    personal.configure("")
    listing = f'[work]\npath = "~/work"\nprojects = ["{EMPLOYER}"]'
    (personal.home / ".config/vault-tool/vaults.toml").write_text(listing)
    assert Vault(cwd=app).remember(TITLE, BODY).memory.vault == "work"
    assert "would not leave out" in " ".join(Vault().status().warnings)
    Vault.remove_vault("work")
    with pytest.raises(VaultError, match="excluded"):
        Vault(cwd=app).remember(TITLE, BODY)


@pytest.mark.parametrize("change", ["folder", "remote"])
def test_a_clone_of_a_work_checkout_is_work_even_after_a_rename(personal, app, work, change):
    Vault(cwd=app).remember("Seen")
    personal.git("clone", app, personal.home / "clone")
    if change == "folder":
        app.rename(app.with_name("renamed"))
    else:
        personal.git("remote", "set-url", "origin", "https://example.org/new/app", cwd=app)
    assert Vault(cwd=personal.home / "clone").remember(TITLE).memory.vault == "work"


def test_a_pattern_for_everything_stays_on_its_machine(personal, hobby):
    Vault.add_vault("work", personal.home / "work", projects=["*,employer"])
    assert Vault(cwd=hobby).remember(TITLE).memory.vault == "work"
    assert 'exclude = ["employer"]' in personal.read("vault.toml")
