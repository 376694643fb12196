"""Knows each agent client: how to connect it, how to read its events, and how to answer it.

`protocol.Client` says what a client has to provide, each client has a file of its own, and
`registry` lists them. `installing` edits their settings, and `probes` tests them for `doctor`. The
hook loads every client's file for every event, so those files import nothing slow.
"""
