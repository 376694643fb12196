import http.client
import re
import subprocess

import pytest

from tests.machines import TOOL, sync_all
from tests.wiki.browser import CHROMIUM, browse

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
    assert f'href="{old.id}.html">node_version' in pages[f"m/{npm.id}.html"]
    assert 'good">approved' in pages[f"m/{npm.id}.html"]
    assert re.search(
        f"(?s)No longer true.*Timeline.*{new.id}.*Linked from.*{npm.id}", pages[f"m/{old.id}.html"]
    )
    assert "+left" in pages["conflicts.html"]
    assert '<rect class="injected"' in pages["health.html"]
    for name, text in pages.items():
        for target in (
            re.findall(r'(?:href|src|action)="([^"]+)"', text) if name.endswith("html") else ()
        ):
            assert (
                target == "data:," or (first.home / "site" / name).parent.joinpath(target).exists()
            )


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


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
def test_in_a_browser_search_works_and_hostile_text_stays_text(machine, vault):
    memory = machine.with_examples().vault.remember("<b>Zebra</b> {{ 1 }}", HOSTILE).memory
    site(machine)
    address = (machine.home / "site").as_uri()
    found = browse(f"{address}/search.html?q=zebra")
    assert "1 of 8 memories" in found
    assert "&lt;b&gt;Zebra" in found
    page = browse(f"{address}/m/{memory.id}.html")
    assert "{{ 7 * 7 }} {% raw %} [a](javascript:alert(1))" in page
    assert not re.search(r'<script|<img|href="javascript|<title>owned', page)


def test_serve_answers_on_loopback_and_only_under_its_own_name(machine):
    command = [*TOOL, "wiki", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=machine.env) as server:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
            for host, status in ((address, 200), ("rebound.example", 403)):
                connection = http.client.HTTPConnection(address)
                connection.request("GET", "/", headers={"Host": host})
                assert connection.getresponse().status == status
        finally:
            server.terminate()
