"""What every client must do, each as a real program against a scripted model."""

import json
import re
import sys

import pytest

from tests.clients.real_clients import ASK_WHOSE_SHELL, REAL_CLIENTS, read, with_own_settings
from tests.machines import Machine

DECISION = "We decided to keep the job queue in SQLite."
PROMPT = f"{DECISION} Why does the zebra crossing sensor report twice?"
LAST_REPLY = "The queue stays in SQLite, since one writer is enough."
SUMMARISER = """
import json, sys
open(sys.argv[1], "w").write(sys.stdin.read())
print(json.dumps({"title": "The queue", "recap": "The job queue stays in SQLite.", "facts": []}))
"""


@pytest.fixture(params=REAL_CLIENTS, ids=lambda client: client.name)
def client(request):
    return request.param


@pytest.fixture
def connected(bare, client, remote):
    """A short-lived machine, with a note for each way in which one can arrive."""
    machine = with_own_settings(bare, client)
    vault = machine.init(remote).vault
    rule = vault.remember("Sign off every commit", type="feedback", scope="global").memory
    machine.run("trust", rule.id)
    for title, body, cues in (
        ("Zebra crossing sensor", "It reports twice because of a loose wire.", {}),
        ("Flags", "A flag wakes the night shift.", {"commands": ["touch flag"]}),
        ("Kiln probe timed out", "The kiln probe sleeps until it is pinged.", {}),
        ("Prices", "Amounts are whole cents.", {"paths": ["prices.py"]}),
    ):
        vault.remember(title, body, scope="local/shop", **cues)
    summariser = [sys.executable, "-c", SUMMARISER, str(machine.home / "task")]
    machine.configure(f"capture = true\nsummariser = {json.dumps(summariser)}")
    machine.run("setup", "--client", client.name, "--short-lived", "--no-embed")
    return machine


def converse(machine, client):
    """Have a conversation that gives each note its occasion."""
    shop = machine.checkout("shop")
    (shop / "probe.sh").write_text("echo 'kiln probe timed out' >&2; exit 3\n")
    replies = [
        client.shell("touch flag"),
        client.shell("sh probe.sh"),
        client.write(shop / "prices.py", "TAX = 1"),
        client.our_tool("remember", title="Port", body="It is 8080."),
        client.our_tool("search", query="port"),
        client.shell(ASK_WHOSE_SHELL),
        client.shell("touch flag again"),
        LAST_REPLY,
    ]
    run = client.converse(machine, PROMPT, replies, shop)
    assert len(run.requests) == len(replies), run.output
    return run


def first_with(run, text):
    return next((number for number, request in enumerate(run.requests) if text in request), None)


def what_arrived(run):
    return {
        "the briefing": first_with(run, "Sign off every commit"),
        "a prompt's recall": first_with(run, "loose wire"),
        "a held command": first_with(run, "night shift"),
        "a failure's recall": first_with(run, "until it is pinged"),
        "a file's note": first_with(run, "whole cents"),
    }


def test_memories_arrive_and_are_written_and_the_client_is_left_as_it_was(
    connected, client, remote
):
    machine = connected
    run = converse(machine, client)
    assert list(what_arrived(run).values()) == [0, 0, 1, 2, 3], (what_arrived(run), run.output)
    assert run.requests[-1].count("loose wire") == run.requests[-1].count("held this command") == 1
    assert re.search(r"[<\[]vault-memories[>\]].*\\n[>|] It reports twice", run.requests[0])
    assert (machine.home / "shop/flag").exists()
    assert (machine.home / "shop/again").exists()
    assert first_with(run, "marked: True") == 6

    written = machine.vault.show("port")
    assert written.scope == "local/shop"
    assert first_with(run, f"[{written.id}]") in (4, 5)
    assert Machine(machine.home.parent / "other").init(remote).vault.show("port") == written

    machine.run("capture")
    task = read(machine.home / "task")
    assert (DECISION in task, LAST_REPLY in task, "Sign off" in task) == (True, True, False)
    assert "The queue" in [memory.title for memory in machine.vault.list(all=True)]
    assert not (machine.state / "errors.log").exists()
    assert machine.json("doctor")["ok"]

    changed = machine.json("uninstall", client.name)["changed"]
    assert read(machine.home / client.settings) == client.own_settings
    assert not any("vault_tool" in read(machine.home / path) for path in changed)


def test_with_a_broken_hook_nothing_arrives_but_the_work_goes_on(connected, client):
    """This shows that the test above can fail, and that `doctor` finds and mends the fault."""
    machine = connected
    files = machine.json("uninstall", client.name, "--dry-run")["changed"]
    for file in (machine.home / path for path in files):
        hook_only = read(file).replace("vault_tool hook", "gone.vault_tool hook")
        file.write_text(hook_only.replace('"vault_tool", "hook"', '"gone.vault_tool", "hook"'))
    run = converse(machine, client)
    assert set(what_arrived(run).values()) == {None}
    assert (machine.home / "shop/flag").exists()
    assert not machine.json("doctor", code=1)["ok"]
    assert machine.json("doctor", "--fix")["ok"]
