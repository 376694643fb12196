"""Private. The vault as a git repository: transactions, git hooks and sync."""
