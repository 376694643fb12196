"""Fresh copies of real clients, with a throwaway home, a dummy key and no network but loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.machines import PROJECT, REAL_ENVIRONMENT

CLIENTS = Path(REAL_ENVIRONMENT.get("VAULT_TOOL_TEST_CLIENTS", PROJECT / ".clients"))
API = "http://127.0.0.1:8099"
ASK_WHOSE_SHELL = (
    f"{sys.executable} -c 'from vault_tool.clients import registry;"
    """ print("marked:", registry.is_in_agents_shell())'"""
)


class Run:
    def __init__(self, result):
        self.output, self.code = result["output"], result["code"]
        self.requests = [json.dumps(request, ensure_ascii=False) for request in result["requests"]]


def isolated(machine, client, arguments, replies, cwd, env, instead=None):
    program = CLIENTS / "node_modules/.bin" / client
    if not program.exists():
        pytest.skip(f"there is no fresh {client} in {CLIENTS}; .ci/run installs one")
    unshare = shutil.which("unshare", path=REAL_ENVIRONMENT["PATH"])
    wrapper = [unshare, "-n" if unshare and os.geteuid() == 0 else "-rn"]
    if not unshare or subprocess.run([*wrapper, "/bin/true"], capture_output=True).returncode:
        pytest.skip("a network namespace cannot be made here")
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
    env |= {
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": API,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return isolated(machine, "claude", arguments, replies, cwd, env, instead)


def codex(machine, prompt, replies=()):
    provider = (
        f'{{name = "mock", base_url = "{API}/v1", env_key = "MOCK_KEY", wire_api = "responses"}}'
    )
    settings = ["model=mock", "model_provider=mock", f"model_providers.mock={provider}"]
    settings.append("mcp_servers.vault-tool.required=true")  # or the first turn may not wait for it
    options = [word for setting in settings for word in ("-c", setting)]
    node = shutil.which("node", path=REAL_ENVIRONMENT["PATH"])
    if node and not (link := Path(machine.env["PATH"], "node")).exists():
        link.symlink_to(node)
    # The flag is the documented way for automation to run hooks that it has vetted itself.
    arguments = [
        "exec",
        "--skip-git-repo-check",
        "--dangerously-bypass-hook-trust",
        *options,
        prompt,
    ]
    return isolated(machine, "codex", arguments, replies, None, {"MOCK_KEY": "dummy"})
