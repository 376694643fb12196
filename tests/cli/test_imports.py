"""A frequent command loads only what it uses."""

import sys

import pytest

REPORTING = """
import sys
from vault_tool.__main__ import main
assert main() == 0
slow = {"jsonschema", "numpy", "pydantic", "rich", "tomlkit", "vault_tool.importers", "asyncio"}
print(*slow & sys.modules.keys(), end="", file=sys.stderr)
"""


@pytest.mark.parametrize("command", ["remember --title Port --body 80", "search port", "sync"])
def test_a_frequent_command_loads_nothing_slow(machine, command):
    assert machine.spawn([sys.executable, "-c", REPORTING, *command.split()]).stderr == ""
