"""Keeps the Whoosh index, which holds all that recall needs to know of each memory.

`storage.reading` opens it, and gives back each memory as a `record.IndexedMemory`.
`keeper.IndexKeeper` keeps it in step with the vault, through the `documents` that it makes.
"""
