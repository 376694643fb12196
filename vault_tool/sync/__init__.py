"""Keeps a vault the same on every machine."""
