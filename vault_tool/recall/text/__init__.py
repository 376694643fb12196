"""Turns text into the terms that the index holds, in any script.

`terms` is for notes and for search, `prompt_words` weighs the words of a prompt, and `passages`
picks the part of a note to show.
"""
