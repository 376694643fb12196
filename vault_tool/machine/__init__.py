"""Private. This machine: its settings, files, checkouts and processes. Light enough for hooks."""
