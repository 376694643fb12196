"""Keeps the Whoosh index, which holds all that recall needs to know of each memory.

`storage.reading` opens the index, and gives back each memory as a `record.IndexedMemory`.
`keeper.IndexKeeper` keeps the index in step with the vault, and `documents` makes its entries.
"""
