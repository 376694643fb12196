"""What a release has promised. `public.json` and `format-1/` may be added to, and never changed."""

import inspect
import json
import shutil

import typer.main

import vault_tool
from tests.machines import PROJECT
from vault_tool import Memory, Vault
from vault_tool.cli.main import app, load_commands

PUBLIC = PROJECT / "tests/public.json"
SAMPLE = PROJECT / "tests/format-1"
KEYED_BY_DATA = ("extra.", "by_day.", "lapsed.", "files.", "ids.", "titles.", "vaults.")
CALLS = [
    "init",
    "import claude",
    "remember --title Port --body 80",
    "edit port --body 90",
    "show port",
    "list",
    "history port",
    "search port --explain",
    "trust port",
    "untrust port",
    "grade port worked",
    "stale",
    "confirm port",
    "cues set port --command kill",
    "cues show port",
    "cues load -",
    "cues write --no-background",
    "mute port",
    "why",
    "invalidate port --reason x",
    "restore port",
    "undo --dry-run",
    "forget port",
    "conflicts",
    "resolve staging --keep both",
    "project list",
    "project merge local/shop example.com/shop",
    "hooks install",
    "hooks accept",
    "install claude",
    "uninstall claude",
    "wiki build --out site",
    "export",
    "relink",
    *("check", "sync", "reindex", "status", "doctor", "stats"),
    *("review", "pair", "dedupe", "capture", "dream", "digest"),
    "show nothing",
    "remember --title Dock --scope global",
    "dedupe --dismiss dock npm-alias",
    "vaults add work work --projects employer",
    "vaults add team team --projects employer --team",
    "vaults list",
    "share dock --to team",
    "move dock --to work",
    "purge dock --yes",
    "project forget local/shop --yes",
    "vaults remove team",
]


def commands(group=None, prefix=""):
    """Each public command, with its flags."""
    found = {}
    load_commands()
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            found |= commands(command, f"{prefix}{name} ")
        elif name != "background":
            found[prefix + name] = command
    return found


def flags(command):
    return [flag for param in command.params for flag in param.opts if flag.startswith("-")]


def keys(value, path=""):
    """Tables that are keyed by data count as one key."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    if not isinstance(value, dict) or path.endswith(KEYED_BY_DATA):
        return set()
    return {
        found for key, item in value.items() for found in (path + key, *keys(item, f"{path}{key}."))
    }


def open_sample(machine):
    shutil.copytree(SAMPLE / "vault", machine.root)
    machine.configure("")
    shutil.copy(SAMPLE / "test.keys", machine.home / ".config/vault-tool/keys")
    machine.git("init", "-b", "main")
    machine.commit()
    return machine.init().vault


def surface(machine):
    open_sample(machine)
    methods = {
        n: m for n, m in inspect.getmembers(Vault, callable) if n[0] != "_" or n == "__init__"
    }
    return {
        "names": [*vault_tool.__all__, *(f"Memory.{name}" for name in Memory.__dataclass_fields__)],
        **{
            f"Vault.{name}": [*inspect.signature(method).parameters]
            for name, method in methods.items()
        },
        **{f"flags of {name}": flags(command) for name, command in commands().items()},
        **{
            f"JSON of {call}": sorted(keys(machine.json(*call.split(), code=None)))
            for call in CALLS
        },
    }


def test_every_released_command_flag_key_and_method_is_still_there(bare):
    now = surface(bare)
    for name, promised in json.loads(PUBLIC.read_text()).items():
        assert set(promised.split()) <= set(now[name]), name


def test_a_vault_of_format_1_opens_whole(bare):
    vault = open_sample(bare)
    assert not vault.check()
    expected = json.loads((SAMPLE / "memories.json").read_text())
    for promised, memory in zip(expected, vault.list(all=True), strict=True):
        assert promised.items() <= memory.to_json().items()
    assert [memory.title for memory in vault.list() if memory.approved] == [
        "npm is aliased to npq-hero"
    ]
    assert sorted(conflict.id[:7] for conflict in vault.conflicts()) == ["README.", "staging"]
    assert vault.search("npq-hero", explain=True).hits[0].explain["grades"] > 1
    assert vault.history(vault.show("gate-code").id)[0].memory is None
    assert bare.is_clean()
