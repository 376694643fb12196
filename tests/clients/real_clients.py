"""Fresh copies of real clients, with a throwaway home, a dummy key and no network but loopback."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.machines import PROJECT, REAL_ENVIRONMENT

CLIENTS = Path(REAL_ENVIRONMENT.get("VAULT_TOOL_TEST_CLIENTS", PROJECT / ".clients"))
ARE_REQUIRED = bool(REAL_ENVIRONMENT.get("VAULT_TOOL_REQUIRE_CLIENTS"))
API = "http://127.0.0.1:8099"
ASK_WHOSE_SHELL = (
    f"{sys.executable} -c 'from vault_tool.clients import registry;"
    """ print("marked:", registry.is_in_agents_shell())'"""
)


class Run:
    def __init__(self, result):
        self.output, self.code = result["output"], result["code"]
        self.requests = [json.dumps(request, ensure_ascii=False) for request in result["requests"]]


def cannot_run(why):
    (pytest.fail if ARE_REQUIRED else pytest.skip)(why)


def isolated(machine, client, arguments, replies, cwd, env, instead=None):
    program = CLIENTS / "node_modules/.bin" / client
    if not program.exists():
        cannot_run(f"there is no fresh {client} in {CLIENTS}; .ci/install-clients installs one")
    unshare = shutil.which("unshare", path=REAL_ENVIRONMENT["PATH"])
    wrapper = [unshare, "-n" if unshare and os.geteuid() == 0 else "-rn"]
    if not unshare or subprocess.run([*wrapper, "/bin/true"], capture_output=True).returncode:
        cannot_run("a network namespace cannot be made here")
    node = shutil.which("node", path=REAL_ENVIRONMENT["PATH"])
    if node and not (link := Path(machine.env["PATH"], "node")).exists():
        link.symlink_to(node)
    job = {
        "command": instead or [str(program), *map(str, arguments)],
        "env": machine.env | {"TMPDIR": str(machine.home)} | env,
        "cwd": str(cwd or machine.home),
        "replies": list(replies),
    }
    runner = [*wrapper, sys.executable, Path(__file__).with_name("mock_api.py")]
    return Run(json.loads(machine.spawn(runner, stdin=json.dumps(job)).stdout))


def claude(machine, *arguments, replies=(), cwd=None, instead=None, **env):
    """``instead`` is a command that starts the client by itself."""
    env = {
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": API,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    } | env
    return isolated(machine, "claude", arguments, replies, cwd, env, instead)


def claude_with_tools(machine, prompt, replies=(), cwd=None):
    tools = "Bash,Write,Agent,mcp__vault-tool"
    return claude(machine, "-p", prompt, "--allowedTools", tools, replies=replies, cwd=cwd)


def codex(machine, prompt, replies=(), cwd=None):
    provider = (
        f'{{name = "mock", base_url = "{API}/v1", env_key = "MOCK_KEY", wire_api = "responses"}}'
    )
    settings = ["model=mock", "model_provider=mock", f"model_providers.mock={provider}"]
    settings.append("sandbox_mode=workspace-write")
    if "vault-tool" in read(machine.home / ".codex/config.toml"):
        settings.append("mcp_servers.vault-tool.required=true")  # or the first turn may not wait
    options = [word for setting in settings for word in ("-c", setting)]
    # The flag is the documented way for automation to run hooks that it has vetted itself.
    arguments = ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", *options]
    return isolated(machine, "codex", [*arguments, prompt], replies, cwd, {"MOCK_KEY": "dummy"})


def gemini(machine, prompt, replies=(), cwd=None, *options):
    env = {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": API,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }
    arguments = ["--model", "gemini-2.5-pro", "--yolo", *options, "-p", prompt]
    return isolated(machine, "gemini", arguments, replies, cwd, env)


def copilot(machine, prompt, replies=(), cwd=None):
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{API}/v1",
        "COPILOT_MODEL": "mock",
        "COPILOT_CACHE_HOME": str(CLIENTS / "copilot-cache"),  # it unpacks 200 MB of itself there
    }
    return isolated(machine, "copilot", ["--allow-all", "-p", prompt], replies, cwd, env)


def opencode(machine, prompt, replies=(), cwd=None):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{API}/v1", "apiKey": "dummy"},
        "models": {"mock": {}},
    }
    settings = {"provider": {"mock": provider}, "model": "mock/mock", "snapshot": False}
    env = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_fetch_retries": "0",  # it tries to fetch the types for plugins
    }
    return isolated(machine, "opencode", ["run", *prompt.split(" ")], replies, cwd, env)


def with_own_settings(machine, client):
    settings = machine.home / client.settings
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(client.own_settings)
    return machine


def read(file):
    return file.read_text() if file.exists() else ""


def call(name, /, **arguments):
    """A reply in which the model calls a tool."""
    return {"name": name, "input": arguments}


class RealClient(NamedTuple):
    """How to have a conversation with a client, and how its model calls tools."""

    name: str
    converse: Callable
    shell: Callable
    write: Callable
    our_tool: Callable
    settings: str
    """A file that `install` edits, under the home folder."""
    own_settings: str
    """What a user may have in that file."""


def _codex_writes(path, text):
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
    return call("exec_command", cmd=f"apply_patch <<'END'\n{patch}\nEND\n")


REAL_CLIENTS = (
    RealClient(
        "claude",
        claude_with_tools,
        lambda command: call("Bash", command=command),
        lambda path, text: call("Write", file_path=str(path), content=text),
        lambda name, **given: call(f"mcp__vault-tool__{name}", **given),
        ".claude/settings.json",
        '{\n    "permissions": {"deny": ["Bash(rm *)"]}\n}\n',
    ),
    RealClient(
        "codex",
        codex,
        lambda command: call("exec_command", cmd=command),
        _codex_writes,
        lambda name, **given: call(name, **given) | {"namespace": "mcp__vault_tool"},
        ".codex/hooks.json",
        '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}',
    ),
    RealClient(
        "gemini",
        gemini,
        lambda command: call("run_shell_command", command=command),
        lambda path, text: call("write_file", file_path=str(path), content=text),
        lambda name, **given: call(f"mcp_vault-tool_{name}", **given),
        ".gemini/settings.json",
        '{\n  // mine\n  "security": { "auth": { "selectedType": "gemini-api-key" } } // too\n}\n',
    ),
    RealClient(
        "copilot",
        copilot,
        lambda command: call("bash", command=command, description="Run it"),
        lambda path, text: call("create", path=str(path), file_text=text),
        lambda name, **given: call(f"vault-tool-{name}", **given),
        ".copilot/mcp-config.json",
        "{}\n",
    ),
    RealClient(
        "opencode",
        opencode,
        lambda command: call("bash", command=command, description="Run it"),
        lambda path, text: call("write", filePath=str(path), content=text),
        lambda name, **given: call(f"vault-tool_{name}", **given),
        ".config/opencode/opencode.jsonc",
        '{\n  "$schema": "https://opencode.ai/config.json",\n'
        '  /* mine */\n  "mcp": {"a": {"enabled": false}},\n}\n',
    ),
)
BY_NAME = {client.name: client for client in REAL_CLIENTS}
