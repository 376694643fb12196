"""Private. Keeping a vault small and true."""
