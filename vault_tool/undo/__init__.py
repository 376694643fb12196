"""Takes back a write by going forward, in a new commit that syncs like any other.

`writes` finds the write in git's history. `taking_back.take_back` plans the commit, and leaves the
memories to `memories`.
"""
