import json
from datetime import UTC, datetime

import pytest

from tests.importers.sources import by_source, counts, write
from tests.machines import sync_all, titles
from tests.test_mixed_versions import old, released, released_source  # noqa: F401
from vault_tool import Audience, Memory, Vault
from vault_tool.importers.merging import merge_versions
from vault_tool.memory.display import no_progress
from vault_tool.memory.link_rewriting import with_links_by_id
from vault_tool.wiki.site import build

pytestmark = pytest.mark.quick

ID = "kiln-abcdefghijkl"


def saying(body):
    return Memory(title="T", scope="global", valid_from=datetime.now(UTC), body=body)


def rewritten(body):
    def find(target):
        return ID if target.startswith(("Kiln", ID)) else None

    return with_links_by_id(saying(body), find, find).body


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[Kiln]] [[Kiln|it]] [[Other]]", "[[ID|Kiln]] [[ID|it]] [[Other]]"),
        ("![[Kiln#Door]] [[Kiln#^a1|x]]", "![[ID#Door|Kiln#Door]] [[ID#^a1|x]]"),
        ("[it](Kiln%20x.md#The%20door) [it](<Kiln x.md>)", "[[ID#The door|it]] [[ID|it]]"),
        (
            "[[Kiln]]\n[[Kiln]] | b\n--|--\n[[Kiln\\|it]] | [[Kiln]]\n\n[[Kiln]]",
            "[[ID|Kiln]]\n[[ID\\|Kiln]] | b\n--|--\n[[ID\\|it]] | [[ID\\|Kiln]]\n\n[[ID|Kiln]]",
        ),
        ("- a\n\n    [[Kiln]] `x` [[Kiln]] `", "- a\n\n    [[ID|Kiln]] `x` [[ID|Kiln]] `"),
    ],
)
def test_a_link_keeps_its_label_and_heading(before, after):
    assert rewritten(before) == rewritten(rewritten(before)) == after.replace("ID", ID)


@pytest.mark.parametrize(
    "text",
    [
        "`[[Kiln]]` ``a ` [[Kiln]]`` `a\n[[Kiln]]` \\[[Kiln]]",
        "````\n```\n[[Kiln]]\n```\n````\n> ~~~\n> [[Kiln]]\n> ~~~",
        "Code:\n\n    [[Kiln]]",
        "[[#Door]] ![a](Kiln.md) [a](Kiln://b.md)",
    ],
)
def test_what_is_no_link_to_another_note_stays(text):
    assert rewritten(text) == text


def test_each_link_opens_the_file_that_it_meant_in_obsidian_and_in_the_wiki(machine, vault):
    links = {
        "[[work/setup]]": "work/setup.md",
        "[[home/setup]]": "home/setup.md",
        "[[setup]]": "work/setup.md",
        "[[../home/setup.md]]": "home/setup.md",
        "[x](../home/setup.md)": "home/setup.md",
        "[[kiln_Repairs]]": "Kiln repairs.md",
        "[[Oven]]": "Kiln repairs.md",
        "[[CLAUDE#Test]]": "CLAUDE.md#Test",
        "[[CLAUDE]]": "CLAUDE.md#Build",
    }
    files = {f"work/{number}.md": link for number, link in enumerate(links)} | {
        "work/setup.md": "Work.",
        "home/setup.md": "Home. [[shed/setup]] [[Elsewhere]]",
        "Kiln repairs.md": '---\naliases: [Oven]\nsee: ["[[home/setup]]"]\n---\nx',
        "Decoy.md": "# Kiln repairs",
        "CLAUDE.md": "## Build\na\n## Test\nb",
    }
    vault.remember("Elsewhere", scope="another")
    vault.import_markdown(write(machine.home / "notes", files))
    memories = by_source(vault)
    build(machine.root, Audience.ONLOOKER, machine.home / "site", no_progress)
    for number, target in enumerate(links.values()):
        linking, target_id = memories[f"work/{number}.md"], memories[target].id
        assert linking.body.startswith(f"[[{target_id}")
        page = (machine.home / f"site/m/{linking.id}.html").read_text("utf-8")
        assert f'<p><a href="../m/{target_id}.html' in page
    home = memories["home/setup.md"]
    assert home.body == files["home/setup.md"]
    assert memories["Kiln repairs.md"].extra == {"see": [f"[[{home.id}|home/setup]]"]}


def test_a_link_follows_its_target_and_is_no_edit_to_merge(machine, vault):
    text = '---\nnext: "[[Kiln]]"\n---\nFire [[Kiln]] on Tuesdays.\n[[Kiln|It]] is old.'
    folder = write(machine.home / "notes", {"plan.md": text, "Shed.md": "Dry."})
    vault.import_markdown(folder)
    assert counts(vault.import_markdown(write(folder, {"Kiln.md": "Hot."}))) == (1, 0, 2, 0)
    kiln, shed = vault.show("kiln").id, vault.show("shed").id
    assert vault.show("plan").body.count(kiln) == 2

    text = text.replace("Tues", "Fri").replace("Kiln|", "Shed|").replace('"[[Kiln', '"[[Shed')
    assert not vault.import_markdown(write(folder, {"plan.md": text})).conflicts
    plan = vault.show("plan")
    assert plan.body == f"Fire [[{kiln}|Kiln]] on Fridays.\n[[{shed}|It]] is old."
    assert plan.extra == {"next": f"[[{shed}|Shed]]"}
    assert titles(vault.search(kiln[-12:])) == []

    (folder / "Kiln.md").rename(folder / "Oven.md")
    vault.import_markdown(folder)
    assert f"[[{vault.show('oven').id}|Kiln]]" in vault.show("plan").body


def test_relink_spares_approved_text_and_names_no_sensitive_memory(machine, vault):
    kiln = vault.remember("Kiln", scope="global").memory
    vault.remember("Diagnosis", scope="global", privacy="sensitive")
    note = vault.remember("Plan", "[[Kiln]] [[Diagnosis]]", scope="shop", privacy="public").memory
    rule = vault.remember("Rule", "Mind the [[Kiln]].", scope="shop").memory
    vault.trust([rule])
    tree = machine.tree()
    expected = {"changed": [note.id], "approved": [rule.id]}
    assert (machine.json("relink", "--dry-run"), machine.tree()) == (expected, tree)
    assert vault.relink().to_json() == expected
    assert vault.show(note.id).body == f"[[{kiln.id}|Kiln]] [[Diagnosis]]"
    assert vault.show(rule.id).approved
    assert not vault.relink().changed

    build(machine.root, Audience.PUBLIC, machine.home / "site", no_progress)
    pages = [file.read_text("utf-8") for file in machine.home.glob("site/*/*")]
    assert "kiln" not in json.dumps(pages).lower()


def test_a_line_that_another_machine_has_imported_and_linked_is_not_added_twice():
    current, source = f"Start.\nSee [[{ID}|Kiln]].", "Start.\nSee [[Kiln]].\nEnd."
    merged, is_clean = merge_versions(saying("Start."), saying(current), saying(source))
    assert (merged.body, is_clean) == (f"{current}\nEnd.", True)


def test_the_released_version_finds_nothing_to_change(old, bare, remote):  # noqa: F811
    new = bare.init(remote)
    for machine in (old, new):
        machine.note("kiln.md", "Hot.")
        machine.note("plan.md", "See [[kiln]].")
        machine.note("MEMORY.md", "## Database\n- Port 5433, as [[plan]] says.")
    old.run("import", "claude")
    old.run("sync")
    new.vault.sync()
    assert counts(new.vault.import_claude()) == (1, 0, 2, 0)
    assert len(new.vault.relink().changed) == 1
    new.vault.sync()
    assert old.json("sync")["invalid"] == []
    assert old.json("import", "claude")["unchanged"] == 2
    assert old.tree() == new.tree()
    assert counts(new.vault.import_claude()) == (0, 0, 3, 0)

    old.note("kiln.md", "Cold.")
    old.run("import", "claude")
    old.note("kiln.md", "Hot.")
    old.tool = new.tool  # an upgrade, after which the source's step back is followed
    assert old.json("import", "claude")["updated"] == 1


def test_two_machines_that_link_one_note_differently_have_no_conflict(pair):
    first, second = pair
    first.note("kiln.md", "Hot.")
    for machine in pair:
        machine.note("plan.md", "See [[kiln]].")
        machine.vault.import_claude(machine.home / ".claude/projects")
    sync_all(first, second)
    assert not first.vault.conflicts()
    assert first.vault.show("kiln").id in first.vault.show("plan").body


def test_no_link_gives_a_hidden_memory_away_and_a_purge_names_the_label(machine, vault):
    machine.note("diagnosis.md", "Mild.")
    machine.note("plan.md", '---\nsee: "[[diagnosis|that]]"\n---\nSee [[diagnosis|that]].')
    vault.import_claude()
    hidden = vault.edit("diagnosis", privacy="sensitive")
    plan = Vault(audience=Audience.AGENT).show("plan")
    assert "diagnosis" not in json.dumps(plan.to_json())
    assert plan.id in " ".join(Vault().purge([hidden.id]).cannot_reach)
    assert "diagnosis" not in machine.git("log", "-p").stdout


def test_a_file_name_comes_before_a_title_and_may_have_parentheses(machine, vault):
    files = {"Kiln (old).md": "x", "other.md": "# Kiln (old)\n[the kiln](Kiln%20(old).md)"}
    vault.import_markdown(write(machine.home / "notes", files))
    vault.remember("Hand", "See [[Kiln (old)]]", scope="local/notes")
    vault.relink()
    kiln = by_source(vault)["Kiln (old).md"]
    assert vault.show("hand").body == f"See [[{kiln.id}|Kiln (old)]]"
    assert f"[[{kiln.id}|the kiln]]" in vault.show("other").body
