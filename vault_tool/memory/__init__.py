"""Private. The record, its file format, its rules and its merge, as pure functions."""
