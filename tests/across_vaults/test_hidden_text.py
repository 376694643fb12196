"""`sensitive` and `forget` hold for every version of a memory, on every way out."""

import pytest

from tests.across_vaults.helpers import BODY, QUESTION, TITLE, files_with, note_for
from tests.machines import objects_of
from vault_tool import Audience, Vault, VaultError
from vault_tool.capture.echoes import Echoes
from vault_tool.capture.evidence import AGENT, Passage
from vault_tool.mcp.tools import Tools

IN_AN_AGENTS_SHELL = {"CLAUDECODE": "1"}


@pytest.fixture
def memory(personal):
    return Vault().remember(TITLE, BODY, scope="global").memory


def is_hidden(machine):
    return not Vault(audience=Audience.AGENT).list(all=True) and not machine.prompt(QUESTION)


@pytest.mark.parametrize("how", ["edit", "remember", "hand", "forget"])
def test_earlier_versions_are_hidden_with_the_latest(personal, memory, how):
    privacy = "sensitive" if how == "remember" else None
    latest = Vault().remember(TITLE, "It is weekly now.", scope="global", privacy=privacy).memory
    if how == "edit":
        Vault().edit(latest.id, privacy="sensitive")
    elif how == "hand":
        personal.rewrite(latest, "scope: global", "scope: global\nprivacy: sensitive")
    elif how == "forget":
        Vault().forget(latest.id)

    with pytest.raises(VaultError):
        Tools(None).history(memory.id)
    assert "zanzibar invoices every" not in Tools(None).search(QUESTION, include_retired=True)
    personal.run("wiki", "build", "--out", "site")
    assert not files_with("zanzibar", personal.home / "site")


def test_forget_keeps_later_versions_and_with_only_earlier_ones(personal, memory):
    middle, last = (Vault().remember(TITLE, body, scope="global").memory for body in "23")
    answer = personal.json("forget", middle.id, "--only")
    assert (answer["versions"], answer["other_versions"]) == ([middle.id], [memory.id, last.id])
    assert personal.json("forget", last.id)["versions"] == [memory.id, last.id]


def test_a_retired_duplicate_does_not_name_its_sensitive_twin(personal):
    earlier = Vault().remember("Nightly job", BODY, scope="global").memory
    Vault().remember("Wombat takeover", BODY, scope="global", privacy="sensitive")
    personal.run("dedupe", "--yes")
    assert "wombat" not in Tools(None).get(earlier.id).lower()


def test_a_look_alike_made_sensitive_by_hand_is_not_listed(personal, memory):
    twin = Vault().remember("Wombat takeover", BODY, scope="global").memory
    personal.rewrite(twin, "scope: global", "scope: global\nprivacy: sensitive")
    assert "wombat" not in Tools(None).remember(TITLE, BODY, scope="global").lower()


def test_an_agents_shell_gets_what_an_agent_may_see_and_a_count(personal, memory):
    Vault().trust([memory])
    assert personal.prompt(QUESTION)
    Vault().edit(memory.id, privacy="sensitive")
    personal.rewrite(memory, "midnight", "noon")

    counting = ["search zanzibar", "list", "stats", "status", "show q", "history q", "sync --json"]
    for line in (*counting, "why", "review --json", "dedupe", "check", "doctor", "digest"):
        said = personal.run(*line.split(), code=None, **IN_AN_AGENTS_SHELL).text
        assert "quokka" not in said.lower(), line
        assert "1 note withheld" in said or line not in counting, line
    assert personal.json("search", "zanzibar", **IN_AN_AGENTS_SHELL)["withheld"] == 1
    assert "withheld" not in personal.run("search", "giraffe", **IN_AN_AGENTS_SHELL).text

    assert "zanzibar" in personal.run("export", **IN_AN_AGENTS_SHELL).stdout
    assert "zanzibar" in personal.run("search", "quokka").stdout


def test_an_agents_shell_keeps_the_released_commands_but_cannot_purge(personal, memory):
    for line in ("edit quokka --tags money", "invalidate quokka --reason x", "restore quokka"):
        assert memory.id in personal.run(*line.split(), **IN_AN_AGENTS_SHELL).stdout
    for line in ("purge quokka --yes", "share quokka", "project forget global --yes"):
        refusal = personal.json(*line.split(), code=1, **IN_AN_AGENTS_SHELL)
        assert refusal["error"]["code"] == "owner_only"
    assert personal.json("forget", "quokka", **IN_AN_AGENTS_SHELL)["id"] == memory.id


def test_an_editors_old_buffer_does_not_undo_sensitive(personal, second, memory):
    buffer = personal.read(memory.path)
    Vault().edit(memory.id, privacy="sensitive")
    personal.write(memory.path, buffer + "One more line.\n")
    assert is_hidden(personal)

    assert Vault().sync().kept_hidden == [memory.path]
    second.run("sync")
    there = second.json("show", memory.id)
    assert (there["privacy"], there["body"]) == ("sensitive", f"{BODY}\nOne more line.")
    assert Vault().edit(memory.id, privacy="private").privacy == "private"
    assert personal.prompt(QUESTION)


@pytest.mark.parametrize("hiding", ["sensitive", "forget"])
@pytest.mark.parametrize("habit", ["revert", "reset", "checkout", "old file"])
def test_no_git_habit_brings_hidden_text_back(personal, remote, memory, hiding, habit):
    Vault().sync()
    if hiding == "forget":
        Vault().forget(memory.id)
    else:
        Vault().edit(memory.id, privacy="sensitive")
    Vault().sync()

    commands = {
        "revert": ["revert", "--no-edit", "HEAD"],
        "reset": ["reset", "--hard", "HEAD~1"],
        "checkout": ["checkout", "HEAD~1"],
        "old file": ["checkout", "HEAD~1", "--", memory.path],
    }
    personal.git(*commands[habit], code=None)
    assert is_hidden(personal)
    Vault().reindex(embed=False)
    assert is_hidden(personal)
    if habit != "checkout":
        Vault().sync()
        assert is_hidden(personal)
        assert "conflicts" not in objects_of(remote).replace("merge conflicts", "")


@pytest.mark.parametrize("where", ["here", "on the other machine"])
def test_no_cache_keeps_forgotten_text(personal, second, with_model, shop, where):
    note_for(personal, shop)
    note_for(personal, shop, "Orders are packed on Fridays.", "orders.md")
    Vault().import_claude()
    Vault().set_cues("ledger", prompts=[QUESTION])
    Vault().embed()
    assert personal.prompt(QUESTION)
    assert files_with("zanzibar", personal.state)

    if where == "here":
        Vault().forget("ledger")
    else:
        Vault().sync()
        for line in ("sync", "forget ledger", "sync"):
            second.run(*line.split())
        Vault().sync()
    assert not files_with("zanzibar", personal.state) + files_with("quokka", personal.state)
    assert Vault().import_claude().added == 0
    assert "Fridays" in personal.prompt("when are orders packed?")


@pytest.mark.parametrize("hiding", ["sensitive", "forget"])
def test_recaps_do_not_repeat_hidden_text(personal, memory, hiding):
    for title, text in (("Monday", f"We learnt this. {BODY}"), ("Tuesday", "We painted a shed.")):
        fields = f"title: {title}\ntype: recap\nscope: global\norigin: capture"
        personal.write(f"memories/{title}.md", f"---\n{fields}\n---\n{text}\n")
    Vault().sync()
    if hiding == "forget":
        Vault().forget(memory.id)
    else:
        Vault().edit(memory.id, privacy="sensitive")
    assert [recap.title for recap in Vault(audience=Audience.AGENT).list()] == ["Tuesday"]

    echoes = Echoes([personal.workspace().snapshot()], [], Audience.AGENT)
    said = Passage(0, AGENT, "global", "", f"{BODY} The build passes.")
    assert echoes.removed_from(said).text == "The build passes."


def test_withdrawing_an_approval_in_one_vault_leaves_it_in_another(personal):
    vaults = [Vault(), Vault.init(personal.home / "other")]
    for vault in vaults:
        vault.trust([vault.remember(TITLE, BODY, scope="global").memory])
    vaults[1].untrust("quokka")
    assert [vault.show("quokka").approved for vault in vaults] == [True, False]


def test_a_revert_on_the_host_does_not_undo_sensitive_but_an_edit_does(
    personal, second, remote, memory
):
    Vault().edit(memory.id, privacy="sensitive")
    Vault().sync()
    plain = personal.home / "plain"
    personal.git("clone", remote, plain)
    personal.git("revert", "--no-edit", "HEAD", cwd=plain)
    personal.git("push", cwd=plain)
    assert Vault().sync().kept_hidden
    assert is_hidden(personal)

    for line in ("sync", "edit quokka --privacy private", "sync"):
        second.run(*line.split())
    Vault().sync()
    assert personal.prompt(QUESTION)


def test_a_note_that_mentions_a_hidden_id_does_not_give_it_away(personal, app, team, team_remote):
    hidden = Vault().remember("Wombat takeover", scope="global", privacy="sensitive").memory
    mention = f"See {hidden.id}."
    Vault(cwd=app).remember(TITLE, f"{BODY} {mention}", description=mention)
    Vault().share(["quokka"])
    searched = Vault(audience=Audience.AGENT).search("zanzibar").to_json()
    for given in (
        personal.prompt(QUESTION),
        Tools(None).get("q"),
        searched,
        objects_of(team_remote),
    ):
        assert "(withheld)" in str(given)
        assert "wombat" not in str(given)
