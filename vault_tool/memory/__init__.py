"""Defines a memory, its file, its rules and its merge, as pure functions that touch no disk.

Start with `record.Memory`. `markdown` reads and writes its file, `file_rules` and `vault_rules`
validate it, `contents` knows what is live in a whole vault, and `merge` joins two versions.
`audience` has the levels of privacy, and decides who may see each.
"""
