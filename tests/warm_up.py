"""Does once what every command would do first. `forked` imports this before it forks any."""

import gc
from datetime import UTC, datetime
from functools import cache
from importlib import import_module

import typer.main

from vault_tool import Memory
from vault_tool.cli.app import app
from vault_tool.cli.main import load_commands
from vault_tool.memory.file_rules import check_memory
from vault_tool.memory.record import with_derived_id

load_commands()
typer.main.get_command = cache(typer.main.get_command)  # it builds the parser of every command
typer.main.get_command(app)
import_module("vault_tool.recall.index.whoosh_internals")
import_module("tomlkit")
# This compiles the schema, and the most used patterns of the secret check.
_NOTE = Memory(
    title="Token", scope="global", body="The token: is in the safe.", valid_from=datetime.now(UTC)
)
check_memory(with_derived_id(_NOTE))
gc.freeze()
