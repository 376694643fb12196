"""Private. The vault as a static site."""
