"""Which files are read, where they are split, and which title and date each gets."""

import os
from datetime import UTC, datetime

import pytest

from tests.importers.sources import by_source, write
from vault_tool.importers.sections import split_sections
from vault_tool.memory.foreign_frontmatter import first_heading

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    "block",
    [
        "````md\n```sh\n# install first\n```\n````",
        "~~~\n```\n# install first\n~~~",
        "```\n```sh\n# install first\n```",
        "```\n    ```\n# install first\n```",
        "- ```sh\n  make\n  ```",
        "```inline``` code",
        "<!--\n# install first\n-->",
    ],
)
def test_a_section_is_cut_at_no_heading_inside_a_block(block):
    sections = split_sections(f"## Setup\n{block}\n## Next\nx")
    assert [section.name for section in sections] == ["Setup", "Next"]


def test_only_a_heading_of_the_whole_note_is_its_title(machine, vault):
    assert first_heading("# Kiln\n```sh\n# fire it\n```\n## Door") == "Kiln"
    assert first_heading("# Background\nx\n# Plan") is None
    vault.import_markdown(write(machine.home / "notes", {"Kiln repairs.md": "## Background\nx"}))
    assert vault.show("kiln").title == "Kiln repairs"


def test_what_git_ignores_stays_out_unless_it_is_personal_or_asked_for(machine, vault):
    checkout = machine.checkout("notes/app")
    names = ("a.md", "build/b.md", "docs/vendor/c.md", "d.gen.md", "kept.gen.md", "CLAUDE.local.md")
    write(checkout, {name: name for name in (*names, "later.md", ".claude/e.md")})
    rules = "build/\nvendor/\n*.gen.md\n!kept.gen.md\nCLAUDE.local.md\n.claude/\n"
    write(checkout, {".gitignore": rules})
    vault.import_markdown(checkout.parent)
    expected = {"a.md", "kept.gen.md", "CLAUDE.local.md", "later.md", ".claude/e.md"}
    assert {memory.body for memory in vault.list()} == expected
    write(checkout, {".gitignore": rules + "later.md"})
    assert len(vault.import_markdown(checkout.parent).missing) == 1, "it was not deleted"
    assert vault.import_markdown(checkout / "build").added == 1
    assert vault.import_markdown(checkout / "docs").added == 0


def test_a_note_gets_the_best_date_that_its_source_gives(machine, vault):
    checkout = machine.checkout("app")
    stated = {
        "updated.md": "---\ncreated: 2020-01-01\nUpdated: 2021-01-01T10:00\n---\nx",
        "future.md": "---\ndate: 2999-01-01\n---\ny",
        "2019-05-06-log.md": "z",
    }
    folder = write(checkout / "notes", stated | {"old name.md": "a", "é.md": "b", "dirty.md": "c"})
    for year, change in ((2022, ["add", "."]), (2023, ["mv", "old name.md", "moved.md"])):
        machine.git(*change, cwd=folder)
        machine.git("commit", "-m", "Notes", f"--date={year}-01-01T12:00Z", cwd=folder)
    write(folder, {"dirty.md": "changed", "untracked.md": "d"})
    for file in folder.iterdir():
        os.utime(file, (datetime(2024, 6, 1, tzinfo=UTC).timestamp(),) * 2)
    index = (checkout / ".git/index").read_bytes()
    vault.import_markdown(folder)
    assert {name: memory.valid_from.year for name, memory in by_source(vault).items()} == {
        "2019-05-06-log.md": 2019,
        "updated.md": 2021,
        **dict.fromkeys(("future.md", "moved.md", "é.md"), 2022),
        **dict.fromkeys(("dirty.md", "untracked.md"), 2024),
    }
    assert (checkout / ".git/index").read_bytes() == index


@pytest.mark.skipif(os.name == "nt", reason="it needs pipes and sparse files")
def test_a_huge_or_special_file_is_named_and_stops_nothing(machine, vault):
    folder = machine.note("fine.md", "x").parent
    os.mkfifo(folder / "MEMORY.md")
    (folder / "loop.md").symlink_to("loop.md")
    os.truncate(machine.note("huge.md", ""), 2**31)
    for report in (vault.import_claude(), vault.import_markdown(folder)):
        assert (len(vault.list()), len(report.failures())) == (1, 3)
