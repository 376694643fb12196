"""Keeps a vault the same on every machine, through a git remote.

`init.init` creates or joins a vault, and `exchange.sync` fetches, merges and pushes. `merge` joins
two states of a vault, `conflicts` settles what it had to keep aside, and `remote` is the only code
that talks to a server. `publishing` pushes as the server wants it, and `purge` rewrites history.
"""
