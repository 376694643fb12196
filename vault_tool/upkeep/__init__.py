"""Keeps a vault small and true as it grows.

`dedupe` finds repeated facts, `dream` condenses old recaps, `curator` picks what the owner should
look at, and `cue_writer` has the summariser write cues.
"""
