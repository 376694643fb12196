"""Answers the events of agent clients."""
