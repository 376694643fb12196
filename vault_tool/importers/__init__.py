"""Brings in the notes of other tools, and exports our own.

Each format has one file, whose `find` returns `notes.Found`: `claude`, `markdown`, `skillmem` and
`mcp_memory`. `pipeline.import_notes` then does the same for all of them. `jsonl` and
`pointer_index` are the two exports.
"""
