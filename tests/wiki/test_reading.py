"""Finding and understanding notes on the served page."""

import base64
import os
import re
from datetime import UTC, datetime
from html import unescape

import pytest
from playwright.sync_api import expect

from tests.machines import sync_all
from tests.upkeep.projects import Project
from tests.wiki.browser import AXE, DESKTOP, PHONE, flaws_of, says
from vault_tool import Memory, Vault
from vault_tool.wiki.wording import title_of

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX terminal")

PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
RICH = """# Heading
| a | b |
|---|--:|
| one | https://example.com/a/very/long/address/that/is/wider/than/any/phone/could/ever/show |

```python
def total(cents):  # a comment on a line that is far too long for the width of a small phone
    return round(cents / 100, 2) or "none"
```
See `src/a.ts`, [[Fact]] and [[nothing]]."""


def listed(answer):
    return [
        unescape(title) for title in re.findall(r'<li>\s*<a href="/m/[^>]+>([^<]+)', answer.text)
    ]


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("feedback_no_force_push", "No force push"),
        ("session-2026-03-04-notes", "Session 2026-03-04 notes"),
        ("Use pre-commit", "Use pre-commit"),
        ("package.json", "package.json"),
        ("feedback_", "feedback_"),
    ],
)
def test_a_slug_is_shown_as_words(title, shown):
    memory = Memory(title=title, type="feedback", scope="global", valid_from=datetime.now(UTC))
    assert title_of(memory) == shown


def test_search_is_the_commands_with_its_filters(machine, vault, serve):
    machine.with_examples()
    Vault(clock=lambda: datetime(2024, 5, 1, tzinfo=UTC)).remember("Kiln", "It fires at 900.")
    vault.remember("Kiln", "It fires at 1200.", tags=["hot"])
    served = serve(machine)
    for query in ("npm tests failing", "node version", "firing"):
        hits = [title_of(hit.memory) for hit in vault.search(query, limit=20).hits]
        assert hits
        assert listed(served.get(f"/search?q={query.replace(' ', '+')}")) == hits
    assert "<mark>fires</mark> at 1200" in served.get("/search?q=firing").text
    assert "at 900" in served.get("/search?q=firing&date=2024-06-01").text
    assert listed(served.get("/search?q=firing&retired=yes")) == ["Kiln", "Kiln"]
    for narrower in ("type=user", "tag=cold", "project=local/blog"):
        assert "Nothing found" in served.get(f"/search?q=firing&{narrower}").text
    assert "is not a date" in served.get("/search?q=firing&date=May").text


def test_a_project_is_grouped_sorted_and_paged(machine, vault, serve):
    for number in range(45):
        kind = "feedback" if number >= 43 else "project"
        machine.note(f"{number}.md", f"---\nname: Note {number:02}\ntype: {kind}\n---\nText")
    vault.import_claude()
    vault.invalidate("7-", "Gone.")
    served = serve(machine)
    first = served.get("/notes?project=local/app&sort=title")
    assert listed(first)[:4] == ["Note 43", "Note 44", "Note 00", "Note 01"]
    second = served.get(unescape(re.search(r'rel="next" href="([^"]+)', first.text)[1]))
    assert listed(second) == ["Note 39", "Note 40", "Note 41", "Note 42"]
    assert listed(served.get("/notes?project=local/app&type=retired&page=99")) == ["Note 07"]


def test_links_lead_to_the_live_version_and_have_backlinks(machine, vault, serve):
    old = vault.remember("Node 20", "x", scope="global").memory
    body = f"[[Node 20#Why]], [by file](./{old.id}.md), [by name][1], `[[Node 20]]`"
    body += "\n\n[1]: Node%2020.md"
    guide = vault.remember("Guide", body, scope="global").memory
    vault.remember("Only code", "`[[Node 20]]`", scope="global")
    new = vault.remember("Runtime", "It is Node 24.", supersedes=[old.id]).memory
    served = serve(machine)
    article = re.search("(?s)<article.*</article>", served.get(f"/m/{guide.id}").text)[0]
    address = f"/m/{new.id}"
    assert re.findall('href="([^"]+)', article) == [f"{address}#section-why", address, address]
    assert listed(served.get(address)) == ["Node 20", "Guide"]  # its timeline, then its backlink


def test_images_show_and_code_is_highlighted_but_no_other_file_is_read(machine, vault, open_page):
    machine.write("attachments/wiring plan.gif", PIXEL)
    (machine.home / "outside.gif").write_bytes(PIXEL)
    (machine.root / "link.gif").symlink_to(machine.home / "outside.gif")
    body = (
        "![[wiring plan.gif|300]] ![plan](../../attachments/wiring%20plan.gif) "
        "![no](../../../outside.gif) ![no](link.gif) ![no](https://example.com/x.gif)\n"
        "```python\nreturn 1\n```"
    )
    page = open_page(machine, f"/m/{vault.remember('Wiring', body).memory.id}")
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [1, 1]
    expect(page.locator("pre .k")).to_have_text("return")


def test_an_open_page_follows_the_vault_and_back_keeps_the_query(machine, vault, open_page):
    note = vault.remember("Kiln", "It fires at 900.").memory
    page = open_page(machine)
    page.keyboard.press("/")
    page.keyboard.type("kiln\n")
    page.get_by_role("link", name="Kiln", exact=True).click()
    machine.rewrite(note, "900", "1200")
    expect(page.locator("article")).to_contain_text("1200")
    vault.forget(note.id)
    # A page that reloaded halfway through the change reloads again, and cannot go back meanwhile.
    expect(page.locator("body")).to_have_attribute("data-state", page.served.get("/state").text)
    says(page, "There is no such note")
    page.go_back()
    expect(page.get_by_label("Words or a question")).to_have_value("kiln")
    says(page, "Nothing found")


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed; .ci/run installs it")
@pytest.mark.parametrize(("size", "theme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_no_page_has_a_serious_flaw_or_scrolls_sideways(pair, open_page, size, theme):
    machine, other = pair
    machine.vault.edit("fact", body="It is left.")
    other.vault.edit("fact", body="It is right.")
    sync_all(machine, other)
    project = Project(machine)
    project.commit(1, add=["src/a.ts"])
    note = project.note(2, RICH, tags=["x"], commands=["git push"])
    project.note(2, RICH, "A copy")
    machine.vault.edit(note.id, description="Edited since.")
    project.commit(3, move={"src/a.ts": "src/b.ts"})
    machine.vault.stale()
    machine.shell("git push", project.folder)
    machine.write("memories/global/broken.md", "---\ntitle: [oops\n---\n")

    page = open_page(machine)
    page.set_viewport_size(size)
    page.emulate_media(color_scheme=theme)
    flaws = {}
    for path in (
        *("/", "/projects", "/tags", "/notes?project=local/shop", "/search?q=total", "/nowhere"),
        *(f"/m/{note.id}", f"/m/{note.id}/edit", "/health"),
        *(
            f"/inbox/{part}"
            for part in ("approvals", "conflicts", "lookalikes", "stale", "invalid")
        ),
        *("/activity", "/activity/plots", "/activity/writes"),
        "/activity/try?text=git+push&kind=command&project=shop",
    ):
        assert page.goto(page.served.origin + path).ok == (path != "/nowhere")
        expect(page.locator("[data-load] > .soft")).to_have_count(0)
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        flaws[path] = flaws_of(page)
    assert {path: found for path, found in flaws.items() if found} == {}
