"""Decides which commands and files a memory governs, as pure functions.

`shell` splits a command line, `commands` and `paths` match it against cues, `validation` drops the
cues that would fire everywhere, `guess` reads cues from a note's own text, and `authority` picks
among the authors.
"""
