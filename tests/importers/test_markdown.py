import pytest

from vault_tool.memory.links import LinkTargets

pytestmark = pytest.mark.quick


GUIDE = "Intro.\n# Guide\n## Build\nRun make.\n```sh\n# not a heading\n```\n"
GUIDE += "## Test\n### Notes\na\n## Build\nb"


@pytest.fixture
def bring(machine):
    def bring(files, folder="notes", *options):
        for name, text in files.items():
            (machine.home / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (machine.home / folder / name).write_text(text, encoding="utf-8")
        report = machine.json("import", "markdown", folder, *options)
        assert not machine.vault.check()
        return report

    return bring


def test_folders_that_hold_the_same_name_give_two_memories(bring, vault):
    bring({"a/setup.md": "one", "b/setup.md": "two"}, "work/docs", "--scope", "global")
    bring({"a/setup.md": "three"}, "play/docs", "--scope", "global")
    assert sorted(memory.body for memory in vault.list()) == ["one", "three", "two"]
    assert bring({}, "play/docs", "--scope", "global")["unchanged"] == 1


def test_foreign_formats_lose_nothing_and_links_resolve(bring, vault):
    files = {
        "Templates/Book.md": '---\ncreated: {{date}}\ntype: ["[[Book]]"]\n---\n[[My note]]',
        "My note.md": "# Another title\ntext",
        "sync.md": "---\ntitle: Sync\ntype: note\npermalink: kb/sync\n---\n- [fact] x",
        ".cursor/rules/style.mdc": "---\ndescription: Style\nglobs: **/*\n---\nBe neat.",
        ".obsidian/app.md": "x",
        "photo.png": "x",
    }
    report = bring(files)
    assert (report["added"], len(report["ignored"])) == (4, 2)
    assert vault.show("book").extra == {"created": "{{date}}", "type": ["[[Book]]"]}
    assert (vault.show("style").extra, vault.show("style").type) == ({"globs": "**/*"}, "feedback")
    names = LinkTargets(vault.list())
    assert [names.resolve(n, "").title for n in ("My note", "kb/sync#x")] == [
        "Another title",
        "Sync",
    ]


def test_a_file_of_many_facts_is_split_and_followed_by_section(bring, vault):
    bring({"CLAUDE.md": GUIDE, "2026-03-04.md": "## Standup\nLate."})
    sections = {memory.source.partition("/")[2]: memory for memory in vault.list()}
    assert sections["CLAUDE.md#Notes"].title == "Test: Notes"
    assert str(sections.pop("2026-03-04.md#Standup").valid_from.date()) == "2026-03-04"
    lines = [line for memory in sections.values() for line in memory.body.split("\n")]
    assert (len(sections), sorted(lines)) == (4, sorted(GUIDE.split("\n")))
    report = bring({"CLAUDE.md": GUIDE.replace("make", "just").removesuffix("\n## Build\nb")})
    assert [report[key] for key in ("added", "updated", "retired")] == [0, 1, 1]


def test_loopkit_supersessions_and_invalidations_carry_over(bring, vault):
    def note(name, day, more=""):
        return f"---\nid: {name}\nvalid_from: 2026-01-0{day}\n{more}\n---\n# {name.title()}\n"

    bring(
        {
            "1-old.md": note("old", 1),
            "3-gone.md": note("gone", 1) + "> INVALIDATED 2026-02-01: wrong",
        }
    )
    rings = {"a.md": note("a", 1, "supersedes: b"), "b.md": note("b", 2, "supersedes: [a]")}
    bring(
        {
            "2-new.md": note("new", 5, "supersedes: old"),
            "c.md": note("c", 1, "supersedes: x"),
            **rings,
        }
    )
    assert vault.show("1-old").valid_until == vault.show("2-new").valid_from
    assert (vault.show("3-gone").reason, vault.show("c-").extra["supersedes"]) == ("wrong", "x")
    assert len(vault.list()) == 3
