"""Brings in the notes of other tools, and exports the vault's memories.

Each format has one file, whose `find` returns `notes.Found`: `claude`, `markdown`, `skillmem` and
`mcp_memory`. `pipeline.import_notes` then writes what was found into the vault. `jsonl` and
`pointer_index` are the two exports, and `jsonl` also imports its own format.
"""
