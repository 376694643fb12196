"""Private. One file for each foreign format, and the path that they share."""
