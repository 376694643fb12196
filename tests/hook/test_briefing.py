import pytest

from vault_tool.hook.user_text import typed_by_user
from vault_tool.memory.scope import encode_path

TEXT = "The staging database is reset every night, so seed data never survives until the morning."


@pytest.fixture
def briefing(machine, shop):
    return lambda **fields: machine.context("SessionStart", cwd=str(shop), **fields)


@pytest.fixture
def native(machine, shop):
    def write(name, text):
        machine.note(name, text, encode_path(str(shop)))
        machine.run("import", "claude")

    return write


@pytest.mark.parametrize("rules", [6, 16])
def test_approved_rules_are_whole_or_left_for_later(machine, vault, briefing, rules):
    for number in range(rules):
        body = f"{f'Deploy service{number} from main. ' * 10}But never deploy it on a Friday."
        vault.remember(f"Rule {number}", body, type="feedback", scope="shop")
    machine.run("trust", "--project", "shop", "--yes")
    text = briefing()
    assert text.count("\n[rule-") == text.count("on a Friday.") >= 6
    assert ("more approved rules" in text) == (rules > 6)
    assert len(text) <= 4000


def test_no_plan_comes_for_being_new_and_no_rule_that_waits_for_a_command(vault, briefing):
    vault.remember("Phase 3 is half done", scope="shop")
    vault.remember("Never push without asking", type="feedback", scope="shop")
    vault.remember("Answer briefly", type="feedback", scope="blog")
    assert not briefing()


def test_among_many_unapproved_rules_only_those_that_insist_come(vault, briefing):
    for number in range(6):
        vault.remember(f"Habit {number}", "word " * 100, type="feedback", scope="shop")
    vault.remember("CRITICAL: ask before guessing", "Every time.", scope="shop")
    text = briefing()
    assert ("Every time." in text, "Habit" in text) == (True, False)


def test_what_was_briefed_is_not_injected_again(machine, vault, shop, briefing):
    vault.remember("Zebra crossing sensor", "It reports twice.", type="feedback", scope="shop")
    assert "twice" in briefing(session_id="s")
    assert not machine.prompt("is the zebra crossing sensor broken", cwd=str(shop), session_id="s")


def test_what_claude_codes_own_index_lists_is_left_to_it(native, briefing):
    native("tabs.md", "---\ntype: feedback\n---\nIndent with tabs.")
    native("brief.md", "---\ntype: feedback\n---\nAnswer briefly.")
    native("MEMORY.md", "- [Tabs](tabs.md) — indentation")
    text = briefing()
    assert ("Indent with tabs" in text, "Answer briefly" in text) == (False, True)
    assert "Indent with tabs" in briefing(transcript_path="/h/.codex/sessions/rollout-1.jsonl")


@pytest.mark.parametrize(
    ("body", "is_false"),
    [(TEXT, False), (f"{TEXT} So is the cache.", False), ("It is never reset now.", True)],
)
def test_a_superseded_note_is_called_false_only_if_the_fact_changed(
    vault, native, briefing, body, is_false
):
    native("reset.md", TEXT)
    moved = vault.remember("Nightly", body, scope="global", supersedes=["reset"]).memory
    assert ("no longer true" in briefing()) == is_false
    vault.invalidate(moved.id, "It was switched off.")
    assert "'reset.md' was retired" in briefing()
    assert typed_by_user(briefing()) == ""


def test_a_duplicate_is_not_called_false(machine, native, briefing):
    native("one.md", TEXT)
    native("two.md", TEXT)
    assert machine.json("dedupe", "--yes")["retired"]
    assert "no longer true" not in briefing()


def test_a_section_of_memory_md_is_left_to_claude_code_until_it_is_false(vault, native, briefing):
    native("MEMORY.md", "## Feedback\n- Indent with tabs.")
    assert "tabs" not in briefing()
    assert "tabs" in briefing(transcript_path="/h/.codex/sessions/rollout-1.jsonl")
    vault.invalidate("memory-feedback", "We use spaces.")
    assert "'MEMORY.md#Feedback' was retired" in briefing()
