"""Shows a vault as a static site.

`site.build` writes it from the `templates`, and `server.server_for` serves it to this machine.
"""
