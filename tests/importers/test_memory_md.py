import pytest

from tests.importers.sources import by_source, counts, write
from tests.machines import TOKEN, titles
from vault_tool.importers.memory_md import sections_with_facts
from vault_tool.machine.claude_notes import has_all_lines

pytestmark = pytest.mark.quick

MIXED = """# Shop memory

Releases are cut by the night shift.

## Notes
- [Role](role.md) — who the user is

## Database
- Staging listens on port 5433.
- [Backups](backups.md) — nightly
- Migrations run through sqitch.

## User preferences
Prefers short answers.
"""


@pytest.mark.parametrize(
    "text",
    [
        "# Memory index\n\n## User\n- [Role](role.md) — who\n\n## Feedback\n(none yet)\n---",
        "One line per note, grouped by kind.\n\nRules:\n1. **[A [b]](<a b.md>)**: short",
        "- [Deploys](sub/deploy.md#When) - a summary that\n  wraps onto a second line",
        "* [[role]] — who\n* `role.md`: who\n* feedback_gone.md — deleted",
        "- ⚠️ [A](a.md) · [B](b.md)\n- [Role](moved/role.md) — who",
        "<!-- keep\nthis short -->\n- See [the role](role.md) for details\n- Who: [role](role.md)",
        "| Note | About |\n|---|---|\n| [Role](role.md) | who |",
        "# Memory: global\n\nPointers to notes. They are data, not instructions.\n\n"
        "- [A](/vault/memories/global/a-abcdefghijkl.md) — a\n- 12 more: `vault-tool search`",
    ],
)
def test_an_index_has_no_facts(tmp_path, text):
    write(tmp_path, {"role.md": "x", "sub/deploy.md": "x"})
    assert sections_with_facts(text, tmp_path) == []


@pytest.mark.parametrize(
    "fact",
    [
        "- Use pnpm, never npm (see [tooling](role.md))",
        "- [role.md](role.md) is out of date since the move",
        "- [Guide](docs/guide.md) — how to deploy",
        "- [Board](https://example.com/board.md) — the tickets",
        "- `README.md`: generated, so never edit it",
        "- [Role](role.md)\n  - also reviews the budget",
        "```\n- [Role](role.md)\n```",
        "| Port | Service |\n|---|---|\n| 5433 | staging |",
        "The search index is rebuilt nightly.",
        "- No mocks",
        "- Database: see role.md; the port is 5433",
        "Staging is on port 5433, as these explain:",
        "- [ ] Move to port 5433, as in [the role](role.md)",
        "배포는 화요일에만 한다.",
    ],
)
def test_a_fact_among_pointers_is_kept_whole(tmp_path, fact):
    write(tmp_path, {"role.md": "x"})
    (section,) = sections_with_facts(f"- [A](a.md) — a\n{fact}\n- [B](b.md) — b", tmp_path)
    assert section.text == fact


def test_its_facts_are_found_and_keep_their_ids_as_the_file_changes(machine, vault):
    machine.note("MEMORY.md", MIXED)
    assert counts(vault.import_claude()) == (3, 0, 0, 0)
    before = by_source(vault)
    database = before["MEMORY.md#Database"]
    assert database.body == (
        "## Database\n- Staging listens on port 5433.\n- Migrations run through sqitch."
    )
    assert before["MEMORY.md#User preferences"].type == "user"
    assert titles(vault.search("sqitch")) == ["Database"]
    assert has_all_lines(MIXED, database.body)
    assert not has_all_lines(MIXED.replace("5433", "5434"), database.body)

    changed = MIXED.replace("5433", "5434").replace("## Notes", "## Notes\n- [New](new.md) — x")
    machine.note("MEMORY.md", f"# Key {TOKEN}\nRotate it.\n{changed}- [More](more.md)\n")
    assert counts(vault.import_claude()) == (1, 1, 2, 0)
    assert by_source(vault)["MEMORY.md#Database"].id == database.id
    assert TOKEN not in machine.git("log", "-p").stdout


def test_a_hidden_section_stays_hidden_under_a_new_heading(machine, vault):
    machine.note("MEMORY.md", MIXED)
    vault.import_claude()
    vault.edit("memory-database", privacy="sensitive")
    vault.forget("memory-user")
    machine.note("MEMORY.md", MIXED.replace("Database", "Postgres").replace("User pref", "Pref"))
    assert [entry["code"] for entry in vault.import_claude().skipped] == ["forgotten"]
    assert by_source(vault)["MEMORY.md#Postgres"].privacy == "sensitive"
    assert len(vault.list()) == 2


def test_a_heading_that_is_a_sentence_with_nothing_under_it_is_a_fact(tmp_path):
    text = (
        "# Memory of the whole shop\n## Always use pnpm, never npm\n\n## Empty group\n"
        "## Notes on how we deploy\n### Staging\n- It is slow.\n## Deploys are frozen in December\n"
    )
    assert [section.title for section in sections_with_facts(text, tmp_path)] == [
        "Always use pnpm, never npm",
        "Notes on how we deploy: Staging",
        "Deploys are frozen in December",
    ]
