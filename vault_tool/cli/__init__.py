"""Offers the vault on the command line. Commands parse, ask and print; `Vault` does the work.

`main.run` is the entry point, and `app.command` registers a command. Each other file has one group
of commands, except for the helpers `demo`, `editor` and `progress`.
"""
