"""Offers all that the tool can do, as the methods of `Vault`, which is in `whole`.

Each file has one group of methods, and the file of the same name in `cli/` has their commands.
`base` says who is asking, and of which vaults, and `showing` keeps to what they may see. The
`for_…` modules are private additions for one front end. `results` names the types returned.

This file imports nothing, so that a frequent command can load only the group that it calls.
"""
