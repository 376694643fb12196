"""Knows this machine: its settings, its checkouts, its local state and its processes.

`config` reads the user's settings, `projects` says which project a folder is in, `routing` says
which vault that project has, and `state` names every local file and lock. Nothing here imports a
heavy library when it is loaded, because the hook uses this package for every event.
"""
