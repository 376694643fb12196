"""Answers the events of agent clients, with the memories that each moment needs.

`main.run_hook` reads one event, and `respond.respond` passes it to `briefing`, `prompts` or
`tool_calls`. For speed the hook bypasses `Vault` and reads memories from the index. The rare steps
that write to the vault or its index are all in `slow_steps`.
"""
