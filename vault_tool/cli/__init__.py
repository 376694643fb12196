"""Private. The command line: one file for each group of commands."""
