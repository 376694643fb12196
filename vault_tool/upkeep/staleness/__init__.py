"""Finds the memories that name a file or an identifier which their project has moved or deleted.

`check.check` is the entry point. It takes the names out of each note (`mentions`, `removals`),
dates them (`claims`), and asks the project's git history about them (`repository`, `history`,
`paths`, `identifiers`). `project` keeps that work from being done twice. `mending` has
`stale --fix` and `confirm`. The hook reads the result through `machine/findings.py`.
"""
