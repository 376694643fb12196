"""Who gets anything from the server, and what a page that was not started at a terminal lacks."""

import os
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.wiki.browser import last_commit
from vault_tool import Vault
from vault_tool.wiki.live.routes import FOR_ANY_READER, NOT_IN_PUBLIC

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX terminal")

HOSTILE = (
    "<script>document.title='owned'</script> {{ 7 * 7 }} [a](javascript:alert(1))"
    " [b](//example.com)"
    "\n![c](https://example.com/x.png) <img src=x onerror=\"document.title='owned'\"> </textarea>"
    '\n[[x"><script>alert(1)</script>|"><b>]] ![[">.png]]\n```"><script>\n</code><script>\n```'
)


def every_route(note):
    for route in (*FOR_ANY_READER, *NOT_IN_PUBLIC, "GET /static/live.js"):
        yield route.replace("{id}", note.id).split()


def pages_of(served, *notes):
    """The text of every page that can be asked for, and of a search."""
    paths = {path for note in notes for method, path in every_route(note) if method == "GET"}
    paths |= {"/search?q=clinic+guide&retired=yes", "/notes?type=retired", "/notes?tag=x"}
    answers = [served.get(path) for path in sorted(paths)]
    assert all(answer.status < 500 for answer in answers)
    return "\n".join(answer.text for answer in answers)


def test_a_request_without_the_token_or_from_elsewhere_gets_nothing(machine, vault, serve):
    note = vault.remember("Kiln", "It fires at 900.").memory
    served = serve(machine)
    own = {"Cookie": served.cookie, "Origin": served.origin}
    fields = {"title": "Planted", "reason": "x", "privacy": "public"}
    for method, path in every_route(note):
        for headers in (
            {"Origin": served.origin},
            own | {"Cookie": served.cookie[:-1]},
            own | {"Host": "rebound.example", "Origin": "http://rebound.example"},
            own | {"Origin": "http://127.0.0.1:1"},
            own | {"Origin": "null"},
            own | {"Sec_Fetch_Site": "same-site"},
        ):
            answer = served.send(method, path, fields, **headers)
            assert (answer.status, "Kiln" in answer.text) == (403, False), (path, headers)
    assert served.send("POST", "/new", fields, Cookie=served.cookie).status == 403
    assert served.send("POST", f"/new?token={served.token}", fields).status == 403
    assert served.send("GET", "/?token=wr%C3%B6ng").status == 403
    assert last_commit(machine) == f"Remember {note.id}"

    entered = served.send("GET", f"/?token={served.token}")
    assert entered.headers["Location"] == f"{served.origin}/"
    assert re.search("HttpOnly.*SameSite=strict", entered.headers["Set-Cookie"])
    headers = served.get("/").headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert headers["Cache-Control"] == "no-store"
    with pytest.raises(ConnectionRefusedError):  # this is loopback too, but not the one address
        socket.create_connection(("127.0.0.2", int(served.host.partition(":")[2])))


def test_a_foreign_page_in_the_owners_browser_reads_and_changes_nothing(machine, vault, open_page):
    note = vault.remember("Kiln", "It fires at 900.").memory
    page = open_page(machine)
    served = page.served
    address = f"{served.origin}/m/{note.id}"
    foreign_page = f"""<iframe src="{address}"></iframe><a href="{served.entrance}">token</a>
        <form method="post" action="{address}/forget"><button>Win</button></form>"""

    class Foreign(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(foreign_page.encode())

    with HTTPServer(("127.0.0.1", 0), Foreign) as foreign:
        threading.Thread(target=foreign.serve_forever, daemon=True).start()
        other = page.context.new_page()
        other.goto(f"http://127.0.0.1:{foreign.server_port}/")
        read = "(to) => fetch(to, {credentials: 'include'}).then((got) => got.text(), () => 'no')"
        assert other.evaluate(read, address) == "no"
        assert "Kiln" not in other.frames[1].content()
        with other.expect_navigation(url=f"{address}/forget") as refused:
            other.get_by_role("button").click()
        assert refused.value.status == 403
        assert vault.show(note.id).live

        other.go_back()  # the real address still works as a link, as in a terminal on a web page
        other.get_by_role("link").click()
        other.get_by_role("link", name="Kiln").wait_for()
        other.close()
        foreign.shutdown()


def test_a_notes_text_stays_text_on_every_page(machine, vault, open_page):
    title = '<b>Zebra</b> "{{ 1 }}"'
    fields = {"description": HOSTILE, "tags": ["<i>"], "scope": 'local/"><u>'}
    note = vault.remember(title, "Before.", **fields).memory
    vault.edit(note.id, body=HOSTILE)
    page = open_page(machine)
    for path in ("/", "/tags", "/search?q=zebra+<u>", "/inbox", "/activity/writes", "/new"):
        page.goto(page.served.origin + path)
        assert page.locator("main :is(script, img, i, u), main a b:text-is('Zebra')").count() == 0
    for action in ("/edit", ""):
        page.goto(f"{page.served.origin}/m/{note.id}{action}")
        assert "{{ 7 * 7 }} [a](javascript:alert(1))" in page.locator("main").inner_text()
        assert page.locator("main :is(script, img, i, u, [href^=java], [href^='//'])").count() == 0
    assert page.title() == f"{title} · Memory vault"


@pytest.mark.parametrize("how", [{"at_a_terminal": False}, {"CLAUDECODE": "1"}])
def test_without_a_terminal_nothing_sensitive_shows_and_nothing_is_approved(
    machine, vault, serve, shop, how
):
    secret = vault.remember("Clinic visit", "A murmur was heard.", tags=["cardio"]).memory
    machine.prompt("clinic visit murmur", cwd=str(shop))
    body = f"See [[Clinic visit]] and [my murmur]({secret.id}.md).\n\nOpen.\n\n{secret.id}"
    guide = vault.remember("Guide", body, tags=["x"]).memory
    rule = vault.remember("Rule", "Push nothing.").memory
    digest = serve(machine).get(f"/inbox/approvals?id={rule.id}").value_of("digest")
    vault.trust([rule])
    vault.untrust(rule.id)
    withdrawal = machine.git("rev-parse", "HEAD").stdout.strip()
    served = serve(machine, **how)
    assert "murmur" in served.get(f"/m/{secret.id}").text
    vault.edit(secret.id, privacy="sensitive")
    hiding = machine.git("rev-parse", "HEAD").stdout.strip()
    machine.write("memories/global/broken.md", "---\nprivacy: [sensitive\n---\nA murmur.")

    assert not re.search("(?i)clinic.visit|murmur|cardio", pages_of(served, guide, secret))
    for path, fields in (
        ("/inbox/approvals", {"digest": digest}),
        ("/health/code", {}),
        ("/health/pair", {"code": Vault.pairing_code()}),
        ("/undo", {"commit": withdrawal}),
        ("/undo", {"commit": hiding}),
        (f"/m/{secret.id}/privacy", {"privacy": "private"}),
    ):
        answer = served.post(path, **fields)
        assert answer.status in (403, 404, 422), path
        assert not re.search(
            "(?i)clinic.visit|vt1-[a-z2-7]{9}", answer.text.replace(fields.get("code", "\0"), "")
        )
    assert machine.git("rev-parse", "HEAD").stdout.strip() == hiding

    # What was withheld from the form is still in the note after a save.
    base = served.get(f"/m/{guide.id}/edit").value_of("base")
    shown = "See (withheld) and (withheld).\n\n{}\n\n(withheld)"
    form = {"base": base, "title": "Guide", "tags": "x"}
    assert served.post(f"/m/{guide.id}/edit", body="All new.", **form).status == 422
    served.post(f"/m/{guide.id}/edit", body=shown.format("Closed."), **form)
    assert vault.show(guide.id).body == body.replace("Open.", "Closed.")


def test_a_page_that_an_agent_started_keeps_to_its_project_and_to_what_agents_may_do(
    personal, app, work, serve
):
    Vault(cwd=app).remember("Badge", "It is orange.")
    note = personal.vault.remember("Rule", "Push nothing.", scope="global").memory
    assert "orange" in serve(personal, at_a_terminal=False).get("/search?q=badge").text
    served = serve(personal, CLAUDECODE="1")
    assert "orange" not in pages_of(served, note) + served.get("/search?q=badge").text
    fields = {"project": "shop", "to": "work", "commands": "git push"}
    for action in ("mute", "cues", "move", "confirm", "untrust"):
        assert "agent&#39;s shell" in served.post(f"/m/{note.id}/{action}", **fields).text
    assert last_commit(personal) == f"Remember {note.id}"


def test_a_public_page_only_reads_and_has_no_text_from_before_an_edit(machine, vault, serve):
    hidden = vault.remember("Clinic visit", "A murmur.").memory
    guide = vault.remember("Guide", "A murmur, see [[Clinic visit]].").memory
    vault.edit(guide.id, body="See [[Clinic visit]].", privacy="public")
    served = serve(machine, "--public")
    everything = pages_of(served, guide, hidden)
    assert "Guide" in everything
    assert not re.search("(?i)clinic.visit|murmur", everything)
    assert served.post(f"/m/{guide.id}/forget").status == 404
    assert vault.show(guide.id).live


def test_a_killed_server_leaves_no_copy_and_a_port_in_use_is_named(machine, vault, serve):
    note = vault.remember("Kiln", "It fires at 900.").memory
    temporary = machine.home / "tmp"
    temporary.mkdir()
    served = serve(machine, TMPDIR=str(temporary))
    assert "900" in served.get(f"/m/{note.id}").text
    port = served.host.partition(":")[2]
    assert machine.json("wiki", "serve", "--port", port, code=1)["error"]["code"] == "port"
    served.process.kill()
    served.process.wait()
    assert list(temporary.iterdir()) == []
