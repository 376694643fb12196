"""Records the owner's approval."""
