"""Private. Agent clients: their events, and their settings."""
