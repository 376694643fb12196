"""Turns conversations into short recaps and, rarely, lasting facts.

The hook appends what is said to `evidence`. Later, `pipeline.capture` has the `summariser` propose
a recap and facts, and keeps only the facts that pass the `filters`.
"""
