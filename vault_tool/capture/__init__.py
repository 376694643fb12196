"""Turns conversations into recaps and facts."""
