import re

import pytest

from tests.machines import sync_all
from tests.wiki.browser import says

pytestmark = pytest.mark.quick


HOSTILE = (
    "<script>document.title='owned'</script> {{ 7 * 7 }} {% raw %} [a](javascript:alert(1))\n"
    "![b](https://example.com/x.png) <img src=x onerror=\"document.title='owned'\">"
)


def site(machine, *options):
    machine.run("wiki", "build", "--out", "site", *options)
    files = (file for file in (machine.home / "site").rglob("*") if file.is_file())
    return {
        file.relative_to(machine.home / "site").as_posix(): file.read_text("utf-8")
        for file in files
    }


def test_links_backlinks_timelines_approval_and_conflicts(pair):
    first, second = pair
    first.vault.edit("fact", body="left", tags=["x"])
    second.vault.edit("fact", body="right")
    sync_all(first, second)
    vault = first.with_examples().vault
    npm, old = vault.show("npm"), vault.show("node-version")
    new = vault.remember("The shop needs Node 24", supersedes=[old.id]).memory
    first.run("trust", npm.id)
    first.prompt("why did npm test fail")
    pages = site(first)
    assert f'href="../m/{new.id}.html">node_version' in pages[f"m/{npm.id}.html"]
    assert 'good">approved' in pages[f"m/{npm.id}.html"]
    assert re.search(
        f"(?s)No longer true.*Timeline.*{new.id}.*Linked from.*{npm.id}", pages[f"m/{old.id}.html"]
    )
    assert re.search('<ins class="added">(left|right)', pages["conflicts.html"])
    assert '<rect class="injected"' in pages["health.html"]
    for name, text in pages.items():
        if name.endswith("html"):
            for target in re.findall(r'(?:href|src|action)="(?!data:)([^"#]+)', text):
                assert (first.home / "site" / name).parent.joinpath(target).exists()


def test_a_public_site_leaks_no_other_title_even_from_an_earlier_build(machine, vault):
    vault.remember("Diagnosis", "murmur", privacy="sensitive", tags=["clinic"])
    hidden = vault.remember(
        "Acquisition plan", "[[Guide]]", scope="stealth", tags=["merger"]
    ).memory
    body = f"See [[Acquisition plan]], [[diagnosis|my diagnosis]] and {hidden.id}."
    body += " `[[acquisition-plan]]`"
    vault.remember("Guide", body, privacy="public")
    assert not re.search("(?i)diagnosis|murmur|clinic", str(site(machine)))
    everything = str(site(machine, "--public"))
    assert "Guide" in everything
    assert not re.search("(?i)diagnosis|acquisition|stealth|merger", everything)


def test_no_site_names_a_forgotten_memory(machine, vault):
    forgotten = vault.forget(vault.remember("Diagnosis", privacy="sensitive").memory.id)
    vault.remember("Guide", f"See {forgotten.id}.", privacy="public")
    for options in ([], ["--public"]):
        assert "diagnosis" not in str(site(machine, *options))


def test_a_folder_of_other_things_is_not_built_into(machine):
    assert machine.json("wiki", "build", "--out", ".", code=1)["error"]["code"] == "not_empty"


def test_code_that_looks_like_a_link_is_published_unchanged(machine, vault):
    code = "if [[ -f x ]]; then echo [a](b.md); fi"
    note = vault.remember("Guide", f"```\n{code}\n```\n`{code}`\n\n    {code}", privacy="public")
    assert site(machine, "--public")[f"m/{note.memory.id}.html"].count(code) == 3


def test_no_version_is_published_of_a_note_that_a_successor_made_private(machine, vault):
    for body, privacy in (("murmur one", "public"), ("murmur two", "public"), ("x", "private")):
        vault.remember("Diagnosis", body, privacy=privacy)
    assert not re.search("(?i)diagnosis|murmur", str(site(machine, "--public")))


@pytest.mark.parametrize(
    "link",
    [
        "[my diagnosis](diagnosis.md)",
        "[`diagnosis.md`](<./diagnosis.md#Heart> 'a diagnosis')",
        "[my diagnosis](Diagnosis)",
        "[my\ndiagnosis](../global/{id}.md)",
        "[my diagnosis][1]\n\n[1]: diagnosis.md",
        "![[Diagnosis]]",
        "[an old diagnosis](forgotten-diagnosis.md)",
    ],
)
def test_a_link_to_a_hidden_notes_file_is_withheld_in_every_form(machine, vault, link):
    hidden = vault.remember("Diagnosis", "murmur", privacy="sensitive").memory
    vault.remember("Guide", f"See {link.format(id=hidden.id)}", privacy="public")
    everything = str(site(machine, "--public"))
    assert "See (withheld)" in everything
    assert "diagnosis" not in everything.lower()


@pytest.mark.parametrize("is_from_an_earlier_release", [False, True])
def test_private_notes_are_not_built_over_a_public_site(machine, vault, is_from_an_earlier_release):
    vault.remember("Diagnosis", "murmur")
    site(machine, "--public")
    if is_from_an_earlier_release:
        (machine.home / "site/.vault-tool-wiki").write_text("")
    assert "add --public" in machine.run("wiki", "build", "--out", "site", code=1).stderr
    assert "murmur" not in str(site(machine, "--public"))


def test_in_a_browser_search_works_and_hostile_text_stays_text(machine, vault, tab):
    memory = machine.with_examples().vault.remember("<b>Zebra</b> {{ 1 }}", HOSTILE).memory
    site(machine)
    tab.goto(f"{(machine.home / 'site').as_uri()}/search.html?q=zebra")
    says(tab, "1 of 8 memories")
    tab.get_by_role("link", name=memory.title).click()
    says(tab, "{{ 7 * 7 }} {% raw %} [a](javascript:alert(1))")
    assert not re.search(r'<script|<img|href="javascript|<title>owned', tab.content())
