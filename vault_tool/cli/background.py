"""The private command that runs the background job."""

from vault_tool.cli.app import Call, command
from vault_tool.vault import for_cli


@command(None, "background", hidden=True)
def background(call: Call) -> None:
    """Run the background job. A write or a client event starts this command."""
    for_cli.run_background_job(call.given_vault)
