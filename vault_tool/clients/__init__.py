"""Connects agent clients."""
