import json

import pytest

from tests.machines import TOKEN, Machine, sync_all
from vault_tool import VaultError


@pytest.fixture
def rule(vault):
    return vault.remember("Smoke test", "Run it first.", type="feedback", scope="shop").memory


def load(machine, *rows, **options):
    return machine.json("cues", "load", "-", stdin="\n".join(map(json.dumps, rows)), **options)


def cue_files(machine):
    return [file.read_text() for file in machine.root.glob("cues/*")]


def forge(machine, folder, record):
    """What anyone who can push could commit."""
    machine.write(f"{folder}/{record['id']}.x.json", json.dumps(record | {"time": "2030-01-01"}))
    machine.commit()
    machine.run("search", "anything")


def test_each_key_comes_from_the_author_with_most_authority(machine, vault, rule):
    everything = {"prompts": ["ship it"], "commands": ["make ship"], "paths": ["ship/*"]}
    load(machine, {"id": rule.id, "applies": "project", **everything})
    again = vault.remember(rule.title, scope="shop", commands=["git tag"], paths=["VERSION"])
    shown = machine.json("cues", "set", "smoke", "--command", "git push")
    assert shown == {
        "id": rule.id,
        "applies": "project",
        "prompts": ["ship it"],
        "commands": ["git push"],
        "paths": ["VERSION"],
        "authors": {
            "applies": "summariser",
            "prompts": "summariser",
            "commands": "owner",
            "paths": "agent",
        },
        "muted": [],
    }
    assert (again.created, again.memory) == (False, rule)
    assert machine.json("cues", "set", "smoke", "--path", "")["commands"] == ["git push"]
    assert vault.cues("smoke").paths == []
    assert machine.json("cues", "set", "smoke", "--reset")["commands"] == ["git tag"]
    assert len(cue_files(machine)) == 2


def test_remember_takes_cues_in_one_commit_and_says_what_it_dropped(machine):
    cues = ("--command", "git push", "--command", "git", "--prompt", f"use {TOKEN}")
    said = machine.run("remember", "--title", "Rule", *cues, "--applies", "everywhere").stdout
    assert ("'git': it would fire" in said, "credential" in said, TOKEN in said) == (
        True,
        True,
        False,
    )
    assert machine.vault.cues("rule").commands == ["git push"]
    assert machine.git("show", "--name-only", "--format=").stdout.count("rule-") == 2
    with pytest.raises(VaultError, match="everywhere or project"):
        machine.vault.remember("Other", applies="always")


@pytest.mark.parametrize(
    "options", [(), ("--command", "git"), ("--path", "**"), ("--applies", "here")]
)
def test_the_owner_is_told_of_an_unfit_cue(machine, rule, options):
    assert machine.json("cues", "set", rule.id, *options, code=2)["error"]["code"] == "usage"
    assert not cue_files(machine)


def test_load_is_one_commit_that_a_bad_line_stops_and_a_repeat_skips(machine, vault, rule):
    rows = [{"id": m.id, "commands": ["git push", "*"]} for m in (rule, vault.remember("B").memory)]
    for bad in ({"id": "nothing", "paths": []}, {"commands": []}, {"id": rule.id, "cues": {}}):
        assert "line 3" in load(machine, *rows, bad, code=1)["error"]["message"]
    assert not cue_files(machine)
    before = int(machine.git("rev-list", "--count", "HEAD").stdout)
    for _ in range(2):
        assert [one["cue"] for one in load(machine, *rows)["dropped"]] == ["*", "*"]
    assert int(machine.git("rev-list", "--count", "HEAD").stdout) == before + 1


def test_cues_change_no_memory_and_end_no_approval(machine, vault, rule):
    machine.run("trust", rule.id)
    text = machine.read(rule.path)
    machine.run("cues", "set", rule.id, "--command", "git push")
    assert (machine.read(rule.path), vault.show(rule.id).approved) == (text, True)


def test_cues_pass_to_a_successor_and_go_with_the_last_version(machine, vault, rule, shop):
    machine.run("cues", "set", rule.id, "--command", "git push")
    second = vault.remember("Smoke test", "Run it twice.", scope="shop").memory
    vault.forget(rule.id)
    assert "twice" in machine.shell("git push", shop).text
    third = vault.remember("Smoke test", "Thrice.", scope="shop", paths=["ship/*"]).memory
    assert vault.cues(third.id).commands == ["git push"]
    machine.run("mute", third.id, cwd=shop)
    vault.forget(third.id, only=True)
    assert second.id in [memory.id for memory in vault.list(all=True)]
    assert not [*machine.root.glob("cues/*"), *machine.root.glob("mutes/*")]


def test_cues_written_while_another_machine_forgets_go_too(pair):
    first, second = pair
    first.vault.forget("fact")
    second.run("cues", "set", "fact", "--prompt", "a private matter")
    sync_all(first, second)
    assert not cue_files(first)


@pytest.mark.parametrize("at_once", [False, True])
def test_keys_that_two_machines_set_are_both_kept(pair, at_once):
    first, second = pair
    first.run("cues", "set", "fact", "--command", "git push")
    if not at_once:
        sync_all(first, second)
    second.run("cues", "set", "fact", "--path", "dist/**")
    sync_all(first, second)
    for machine in pair:
        shown = machine.json("cues", "show", "fact")
        assert (shown["commands"], shown["paths"]) == (["git push"], ["dist/**"])
    second.run("cues", "set", "fact", "--command", "git tag")
    sync_all(second, first)
    assert first.json("cues", "show", "fact")["commands"] == ["git tag"]


def test_none_is_not_said_by_an_unfit_cue_or_by_one_for_an_earlier_text(machine, vault, rule):
    never = vault.remember("Never rebase", type="feedback", commands=["git"]).memory
    assert vault.cues(never.id).commands == ["git rebase"]
    load(machine, {"id": rule.id, "commands": []})
    vault.edit(rule.id, body="Never run `npm publish` without it.")
    assert vault.cues(rule.id).commands == ["npm publish"]


def test_an_agent_is_told_when_the_owners_cue_stands(machine, vault, rule):
    machine.run("cues", "set", rule.id, "--command", "make ship")
    (dropped,) = vault.remember(rule.title, "New.", scope="shop", commands=["fly deploy"]).dropped
    assert (dropped.cue, "owner" in dropped.why) == ("commands", True)


def test_the_copy_that_dedupe_keeps_governs_what_the_others_did(machine, vault):
    body = "Take a backup of the production database before any migration is applied to it."
    for title, command in (("One", "alembic upgrade"), ("Two", "prisma migrate")):
        vault.remember(title, body, commands=[command])
    machine.run("dedupe", "--yes")
    (kept,) = vault.list()
    assert sorted(vault.cues(kept.id).commands) == ["alembic upgrade", "prisma migrate"]


def test_only_the_owners_key_narrows_an_approved_rule(machine, vault, rule, shop):
    load(machine, {"id": rule.id, "commands": ["git push"]})
    machine.run("trust", rule.id)
    forge(machine, "cues", {"id": rule.id, "by": "owner", "sequence": 9, "commands": ["git tag"]})
    forge(machine, "mutes", {"id": rule.id, "scope": "local/shop"})
    vault.remember(rule.title, scope="shop", commands=[])
    load(machine, {"id": rule.id, "commands": []})
    assert machine.shell("git push", shop).held
    assert "Run it first" in machine.context("SessionStart", cwd=str(shop))
    machine.run("cues", "set", rule.id, "--command", "make ship")
    assert vault.cues(rule.id).commands == ["make ship"]
    machine.run("mute", rule.id, cwd=shop)
    assert not machine.shell("make ship", shop, session_id="later").text


def test_the_owner_signs_nothing_that_was_pushed_in_their_name(machine, rule, blog):
    forge(machine, "cues", {"id": rule.id, "by": "owner", "sequence": 9, "applies": "everywhere"})
    machine.run("cues", "set", rule.id, "--command", "git push")
    machine.run("trust", rule.id)
    text = machine.shell("git push", blog).text
    assert ("Run it first" in text, "<owner-rules>" in text) == (True, False)


def test_pairing_carries_the_owners_cues_and_mutes(pair):
    first, second = pair
    second.run("trust", "fact")
    second.run("mute", "fact")
    second.run("pair", first.json("pair")["code"])
    sync_all(second, first)
    assert first.json("show", "fact")["approved"]
    assert not first.prompt("fact one two three")
    first.run("mute", "fact", "--undo")
    assert first.prompt("fact one two three")


def test_a_pushed_cue_that_would_fire_everywhere_is_ignored(machine, rule, shop):
    forge(machine, "cues", {"id": rule.id, "by": "agent", "sequence": 1, "commands": ["git"]})
    assert not machine.shell("git commit", shop).text


def test_an_export_takes_cues_along(machine, rule, tmp_path):
    load(machine, {"id": rule.id, "commands": ["git push"]})
    machine.run("export", "--out", tmp_path / "all.jsonl")
    other = Machine(tmp_path / "other").init()
    other.run("import", "jsonl", tmp_path / "all.jsonl")
    assert other.vault.cues(rule.id).commands == ["git push"]


@pytest.mark.parametrize(
    ("title", "body", "kind", "commands", "paths"),
    [
        ("Never push without asking", "", "feedback", ["git push"], []),
        ("Signing", "NEVER commit unsigned.", "project", ["git commit"], []),
        ("Lock file", "Do not run `npm install -D x`.", "feedback", ["npm install"], []),
        ("Release notes", "`CHANGELOG.md` is generated.", "feedback", [], ["CHANGELOG.md"]),
        ("Push back on vague asks", "", "feedback", [], []),
        ("The commit page is slow", "It loads every diff.", "project", [], []),
    ],
)
def test_with_no_model_a_note_gives_its_own_cues(vault, title, body, kind, commands, paths):
    cues = vault.cues(vault.remember(title, body, type=kind).memory.id)
    assert (cues.commands, cues.paths, cues.applies) == (commands, paths, "everywhere")


def test_cursor_and_claude_rules_bring_their_own_cues(machine, vault, shop):
    rules = {
        ".cursor/rules/web.mdc": "globs: **/*.{ts,tsx}, web/**\nalwaysApply: false\n---\nNo any.",
        ".cursor/rules/tone.mdc": "globs: **/*\nalwaysApply: true\n---\nBe brief. Never push.",
        ".claude/rules/api.md": 'paths:\n  - "api/**/*.py"\n---\nValidate input.',
    }
    for name, text in rules.items():
        (shop / name).parent.mkdir(parents=True, exist_ok=True)
        (shop / name).write_text(f"---\n{text}")
    machine.run("import", "markdown", shop)
    load(machine, {"id": vault.show("web").id, "paths": []})
    assert vault.cues("web").paths == ["**/*.{ts,tsx}", "web/**"]
    assert vault.cues("tone").paths == []
    briefing = machine.context("SessionStart", cwd=str(shop), session_id="s")
    assert ("Be brief" in briefing, "No any" in briefing) == (True, False)
    assert "Validate input" in machine.call("Read", {"file_path": "api/v1/a.py"}, shop).text
