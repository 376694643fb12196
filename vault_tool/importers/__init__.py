"""Brings in the notes of other tools, and exports the vault's memories.

Each format has one file, whose `find` returns `notes.Found`: `claude`, `markdown`, `skillmem` and
`mcp_memory`. `homes.import_to_homes` shares what was found out among the vaults, and `pipeline`
writes it into each. For that, `matching` finds a note's memory, `losses` tells deletions from
accidents, and `linking` rewrites links. `jsonl` and `pointer_index` are the two exports, and
`jsonl` also imports its own format.
"""
