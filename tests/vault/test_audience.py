"""Every way out of `Vault` either refuses an audience, or keeps to what it may see."""

import inspect
import json
from functools import partial

import pytest

from tests.machines import PROJECT
from vault_tool import Audience, Vault, VaultError
from vault_tool.memory.audience import PRIVACY_LEVELS

pytestmark = pytest.mark.quick

NEED_NO_OPEN_VAULT = {
    *("init", "around", "callers", "claude_projects", "clients"),
    *("install_server_hook", "pairing_code", "uninstall"),
    *("vaults", "add_vault", "remove_vault"),
}
OPEN_TO_EVERY_AUDIENCE = {
    "conflicts": lambda vault, id: vault.conflicts(),
    "cues": lambda vault, id: vault.cues(id),
    "current_scope": lambda vault, id: vault.current_scope(),
    "export": lambda vault, id: vault.export(),
    "export_index": lambda vault, id: vault.export_index(scope="global"),
    "history": lambda vault, id: vault.history(id),
    "list": lambda vault, id: vault.list(all=True),
    "muted_in": lambda vault, id: vault.muted_in(id),
    "search": lambda vault, id: vault.search("harbour office door", all=True, explain=True),
    "show": lambda vault, id: vault.show(id),
    "stats": lambda vault, id: vault.stats(),
}
OPEN_TO_AGENTS_TOO = {
    "replace_passage": lambda vault, id: vault.replace_passage(id, "The code", "The code"),
    "grade": lambda vault, id: vault.grade(id, "worked"),
    "remember": lambda vault, id: vault.remember("The harbour office door", scope="global"),
    "invalidate": lambda vault, id: vault.invalidate(id, "no longer true"),
}
METHODS = {name for name, _ in inspect.getmembers(Vault, callable) if not name.startswith("_")}


def outcome(call, *arguments):
    """All that a caller gets to read, be it a result or an error."""
    try:
        return repr(call(*arguments))
    except VaultError as error:
        return f"{error.code} {error.message} {error.fix}"


@pytest.mark.parametrize(
    ("audience", "seen"),
    [
        (Audience.OWNER, {"public", "private", "sensitive"}),
        (Audience.AGENT, {"public", "private"}),
        (Audience.ONLOOKER, {"public", "private"}),
        (Audience.PUBLIC, {"public"}),
    ],
)
def test_an_audience_gets_the_levels_that_it_may_see_and_no_others(machine, audience, seen):
    ids = []
    for level in PRIVACY_LEVELS:
        written = machine.vault.remember(
            f"Harbour office door {level}mark",
            f"The code is {level}mark.",
            scope="global",
            privacy=level,
            commands=[f"open {level}mark"],
        )
        ids.append(written.memory.id)
    vault = Vault(machine.root, audience=audience)
    everything = ""
    calls = dict(OPEN_TO_EVERY_AUDIENCE)
    if audience in (Audience.OWNER, Audience.AGENT):
        calls |= OPEN_TO_AGENTS_TOO
    for name, call in calls.items():
        for asked_for in ("harbour", *ids):
            # An error may repeat the id that the caller gave.
            answer = outcome(call, vault, asked_for).replace(asked_for, "")
            assert "owner_only" not in answer, name
            for level in set(PRIVACY_LEVELS) - seen:
                assert f"{level}mark" not in answer, name
            everything += answer
    assert all(f"The code is {level}mark" in everything for level in seen)


def test_every_other_method_is_for_the_owner_alone(machine):
    """A new method fails here until it is listed above, or refuses."""
    vault = Vault(machine.root, audience=Audience.AGENT)
    before = machine.tree()
    for name in METHODS - NEED_NO_OPEN_VAULT - {*OPEN_TO_EVERY_AUDIENCE, *OPEN_TO_AGENTS_TOO}:
        method = getattr(vault, name)
        arguments = {}
        for parameter in inspect.signature(method).parameters.values():
            if parameter.default is parameter.empty:
                arguments[parameter.name] = [] if parameter.name == "memories" else "claude"
        assert outcome(partial(method, **arguments)).startswith("owner_only"), name
    assert machine.tree() == before


@pytest.mark.parametrize("audience", [Audience.ONLOOKER, Audience.PUBLIC])
def test_onlookers_and_the_public_only_read(machine, audience):
    fact = machine.vault.remember("Opening hours", privacy="public").memory
    vault = Vault(machine.root, audience=audience)
    for name, call in OPEN_TO_AGENTS_TOO.items():
        assert outcome(call, vault, fact.id).startswith("owner_only"), name


def test_an_agent_cannot_label_a_memory_as_the_owners(machine):
    vault = Vault(machine.root, audience=Audience.AGENT)
    assert outcome(lambda: vault.remember("Rule", origin="owner")).startswith("owner_only")


def test_a_visible_memory_does_not_name_a_hidden_one(machine):
    owner = machine.vault
    first = owner.remember("Harbour key", "Under the mat.").memory
    hidden = owner.remember("Hiddenmark", supersedes=[first.id], privacy="sensitive").memory
    last = owner.remember("Harbour door", supersedes=[hidden.id]).memory
    owner.edit(last.id, privacy="private")
    copy = owner.remember("Harbour office").memory
    owner.invalidate(copy.id, f"A duplicate of {hidden.id}")
    agent = Vault(machine.root, audience=Audience.AGENT)
    assert [version.id for version in agent.history(last.id)] == [last.id]
    assert agent.show(copy.id).reason == "A duplicate of (withheld)"
    for name, call in OPEN_TO_EVERY_AUDIENCE.items():
        for memory in (first, last, copy):
            assert "hiddenmark" not in outcome(call, agent, memory.id).lower(), name


def test_the_methods_without_an_audience_have_no_vault_to_read():
    for name in NEED_NO_OPEN_VAULT:
        assert isinstance(inspect.getattr_static(Vault, name), staticmethod | classmethod), name


def test_the_schema_has_the_same_levels_of_privacy():
    schema = json.loads((PROJECT / "schemas/memory.schema.json").read_text())
    assert set(schema["properties"]["privacy"]["enum"]) == set(PRIVACY_LEVELS)
