import json
from pathlib import Path

import pytest

from vault_tool.clients.registry import read_event

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("roots", "cwd", "file", "folder"),
    [
        (["/blog", "/shop"], "", "/shop/src/app.py", "/shop"),
        (["/blog", "/shop"], "", "/blog/../shop/app.py", "/shop"),
        (["/blog", "/shop"], "", "/shopping/list.txt", "/blog"),
        (["/blog", "/shop"], "", None, "/blog"),
        (["/blog", "/shop"], "/wiki", "/shop/app.py", "/wiki"),
        (["/code", "/code/shop"], "", "/code/shop/app.py", "/code/shop"),
        (["/c:/blog"], "", None, "c:/blog"),
        (["/c:/blog", "/c:/shop"], "", "c:/shop/app.py", "c:/shop"),
        ([], "/c:/shop", None, "c:/shop"),
        (None, "", None, "/"),
    ],
)
def test_an_event_belongs_to_the_root_that_holds_its_file(roots, cwd, file, folder):
    payload = {
        "hook_event_name": "preToolUse",
        "workspace_roots": roots,
        "cwd": cwd,
        "tool_input": {"file_path": file},
    }
    _, event = read_event(json.dumps(payload).encode())
    assert event.cwd == Path(folder)


def test_install_has_cursor_name_the_project_to_the_server(machine):
    machine.run("install", "cursor")
    server = json.loads((machine.home / ".cursor/mcp.json").read_text())["mcpServers"]["vault-tool"]
    assert server["args"][-2:] == ["mcp", "--project=${workspaceFolder}"]
    machine.spawn([server["command"], *server["args"][:-1], "--project="])
