"""Works out which commands and files a memory governs.

`shell` splits a command line, and `commands` and `paths` match it against cues. `guess` reads cues
from a note's own text, `validation` drops those that would fire everywhere, and `authority` picks
among the authors. `records` and `editing` store cues in a vault; the rest are pure functions.
"""
