"""Does what reaches from one vault into another.

`adding` adds a vault, `moving` takes memories to another of the owner's, and `sharing` gives a team
copies. `forgetting` and `purging` follow a memory's text to the other places that have it.
"""
