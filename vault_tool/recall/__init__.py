"""Private. Text analysis, the index and ranking."""
