"""The tuned numbers of recall, each beside the benchmark that chose it.

A change to the first group changes the index: raise the number in ``index.FOLDER`` with it.
"""

# BM25. benchmarks.real_notes and benchmarks.longmemeval.
K1 = 1.4
TYPICAL_LENGTH = 250
SHORTEST_LENGTH = 50
"""A shorter note counts as this long, or one shared word would make it a strong match."""
HEAD_WEIGHT = 1.5

UNSEEN_DOCUMENTS = 30
"""Added to a lane's size, since a few notes say little about how rare a word is."""
RAREST = 0.001
"""No word counts as rarer than this, so that scores keep their scale in a vault of any size."""
PROJECT_BOOST = 1.15  # not fitted: no prompt in the data is sent from its own project

# Word neighbours. The same two benchmarks.
NEIGHBOURS = 16
NEIGHBOUR_COSINE = 0.35
NEIGHBOUR_WORTH = 0.9

# Sentence embeddings. The same two benchmarks.
WINDOW, WINDOW_OVERLAP = 128, 16
WHOLE_NOTE_SHARE = 0.6
MEANING_WEIGHT = 0.8
MEANING_ALONE = 0.35
"""The cosine at which a memory is a result although it has no word of the query."""

# The hook's floor, on `unasked.Signals`. benchmarks.floor fits and cross-validates these.
SIGNAL_WEIGHTS = (0.8, 0.85, -3.15)
FLOOR = 2.75
HIGHER_FLOOR = 1.0
"""Added outside the curated lane: recaps are many, and each lane is a new chance to be wrong."""
RIVAL = 5
"""The rank of the note that the best has to stand out from."""
USUAL_CROWDING = 0.45
FEW_NOTES = 40
"""Around this size, a lane starts to have enough notes to judge crowding by."""
RUNNER_UP = 0.5
"""The share of the best note's score at which another is injected with it."""

# Look-alikes: the similarity of a duplicate, and of a related fact. benchmarks.paraphrase.
COSINE_SHARE = 0.7
LIKENESS_BY_WORDS = 0.85, 0.55
LIKENESS_BY_MEANING = 0.8, 0.65
PROGRESS_COSINE = 0.65  # not fitted: the data has no progress updates
