"""Which project a call is about, with the real MCP client over standard input and output."""

import asyncio
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import ErrorData, ListRootsResult, Root

from tests.machines import TOOL
from vault_tool import Vault, VaultError
from vault_tool.mcp.project import folder_of_option, folder_of_root, pick_folder
from vault_tool.mcp.tools import Tools

both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])
UNCLEAR = "not clear which project"


def connect(machine, *options, cwd=None, env=None, **client_options):
    server = StdioServerParameters(
        command=TOOL[0],
        args=[*TOOL[1:], "mcp", *options],
        env=machine.env | (env or {}),
        cwd=cwd or machine.home,
    )
    return Client(server, **client_options)


def answering_with(folders):
    async def list_roots(context):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in folders])

    return list_roots


async def call(client, name, **arguments):
    return (await client.call_tool(name, arguments)).content[0].text


async def remember(client, title, **arguments):
    return await call(client, "remember", title=title, body=f"About {title}.", **arguments)


def remember_once(connection):
    async def talk():
        async with connection as client:
            return await remember(client, "Port")

    return asyncio.run(talk())


def scopes(machine):
    return {memory.title: memory.scope for memory in machine.vault.list()}


@pytest.fixture
def employer(machine):
    """A checkout that is excluded, in a folder whose name needs escapes in a URI."""
    machine.configure('exclude = ["github.com/acme/*"]')
    return machine.checkout("día job #1 100%25", "https://github.com/acme/billing")


@both_protocols
def test_each_call_follows_the_clients_roots(machine, shop, blog, employer, mode):
    roots = [shop]

    async def talk():
        async with connect(machine, mode=mode, list_roots_callback=answering_with(roots)) as client:
            await asyncio.gather(remember(client, "First"), remember(client, "Parallel"))
            roots[:] = [employer]
            assert "is excluded" in await remember(client, "Payroll")
            await remember(client, "Named", project=str(blog))
            roots[:] = [shop, employer]
            assert UNCLEAR in await remember(client, "Either")
            roots[:] = [machine.home / "on-another-machine"]
            assert UNCLEAR in await remember(client, "Remote")
            roots[:] = []
            assert UNCLEAR in await remember(client, "Nowhere")

    asyncio.run(talk())
    assert scopes(machine) == {
        "First": "local/shop",
        "Parallel": "local/shop",
        "Named": "local/blog",
    }


def test_no_write_guesses_while_a_boundary_is_set(machine, shop, employer):
    machine.vault.remember("Fact", "It holds.", scope="global")
    before = machine.tree()

    async def talk():
        async with connect(machine, "--project=${workspaceFolder}") as client:
            for tool in (await client.list_tools()).tools:
                assert "project" in tool.input_schema["properties"]
            refusals = [
                await remember(client, "Port"),
                await remember(client, "Port", scope="Global", project=None),
                await call(client, "supersede", id="fact", body="It changed."),
                await call(client, "invalidate", id="fact", reason="gone"),
                await call(client, "feedback", id="fact", result="worked"),
            ]
            assert all(UNCLEAR in text and "`project`" in text for text in refusals)
            assert "not an absolute path" in await remember(client, "Port", project="shop")
            assert "no folder" in await remember(client, "Port", project=str(shop / "typo"))
            assert "is excluded" in await remember(client, "Port", project=str(employer))
            assert "It holds." in await call(client, "get", id="fact")
            assert machine.tree() == before
            await remember(client, "Scoped", scope="example.com/me/blog")
            await remember(client, "Named", project=str(shop))
            assert "1 of 1 in local/shop" in await call(client, "list", project=str(shop))
            machine.configure("")
            await remember(client, "Unbounded")

    asyncio.run(talk())
    assert scopes(machine) == {
        "Fact": "global",
        "Scoped": "example.com/me/blog",
        "Named": "local/shop",
        "Unbounded": "global",
    }


def test_the_refusal_has_its_own_code(machine, employer):
    with pytest.raises(VaultError) as refusal:
        Tools(None).remember("Port", "It is 8080.")
    assert refusal.value.code == "no_project"


def test_the_option_comes_before_a_root(machine, shop, blog, employer):
    remember_once(
        connect(machine, "--project", str(shop), list_roots_callback=answering_with([blog]))
    )
    assert scopes(machine) == {"Port": "local/shop"}


def test_the_clients_variable_picks_among_several_roots(machine, shop, blog, employer):
    env = {"CLAUDE_PROJECT_DIR": str(shop)}
    roots = answering_with([blog, shop])
    remember_once(connect(machine, cwd=blog, env=env, list_roots_callback=roots))
    assert scopes(machine) == {"Port": "local/shop"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_the_working_folder_counts_even_if_its_name_is_not_text(machine, employer):
    folder = machine.checkout(os.fsdecode(b"caf\xe9"), "https://github.com/me/cafe")
    remember_once(connect(machine, cwd=str(folder)))
    assert scopes(machine) == {"Port": "github.com/me/cafe"}


def test_the_vault_option_is_still_followed(machine):
    other = Vault.init(machine.home / "other")
    remember_once(connect(machine, "--vault", str(other.path)))
    assert [memory.title for memory in other.list()] == ["Port"]


async def never_answer(context):
    await asyncio.Event().wait()


async def answer_with_an_error(context):
    return ErrorData(code=-32603, message="no roots today")


@pytest.mark.parametrize("callback", [never_answer, answer_with_an_error])
def test_a_call_goes_ahead_if_the_client_gives_no_roots(machine, shop, employer, callback):
    remember_once(connect(machine, cwd=shop, mode="legacy", list_roots_callback=callback))
    assert scopes(machine) == {"Port": "local/shop"}


def test_a_client_that_drops_the_question_is_not_asked_again(machine, shop, employer):
    async def talk():
        async with connect(machine, cwd=shop, list_roots_callback=answer_with_an_error) as client:
            with pytest.raises(MCPError):
                await remember(client, "Lost")
            await asyncio.sleep(3.1)
            await remember(client, "Port")

    asyncio.run(talk())
    assert scopes(machine) == {"Port": "local/shop"}


@pytest.mark.parametrize(
    ("given", "roots", "started_in", "picked"),
    [
        (None, [], None, None),
        (None, [], "shop", "shop"),
        (None, ["shop"], "blog", "shop"),
        (None, ["shop", "shop"], None, "shop"),
        (None, ["code"], "code/shop", "code/shop"),
        (None, ["blog", "shop"], "shop/src", "shop/src"),
        (None, ["blog", "shop"], "shopping", None),
        ("shop", ["shop"], "blog", "shop"),
        ("shop", ["blog", "wiki"], None, "shop"),
        ("shop", ["shop", "blog"], None, None),
    ],
)
def test_a_folder_is_picked_only_if_it_is_clear(home, given, roots, started_in, picked):
    def folder(name):
        return name and home / name

    roots = [folder(name) for name in roots]
    assert pick_folder(folder(given), roots, folder(started_in)) == folder(picked)


def test_an_option_that_names_no_project_is_ignored(home):
    for text in (None, "", "${workspaceFolder}", "~", str(home), home.anchor):
        assert folder_of_option(text) is None
    assert folder_of_option("~/shop") == folder_of_option("shop") == home / "shop"


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///home/me/my%20shop/", "/home/me/my shop"),
        ("file://localhost/srv/shop", "/srv/shop"),
        ("file:///c:/code/shop", "c:/code/shop"),
        ("file:///c%3A/code/shop", "c:/code/shop"),
        ("file://server/share/shop", "//server/share/shop"),
    ],
)
def test_a_root_is_read_as_a_path(uri, path):
    assert folder_of_root(uri) == Path(path)
