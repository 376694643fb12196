"""The tuned numbers of recall, each beside the benchmark that chose it.

A change to the first group changes the index: raise `index.storage.VERSION` with it.
"""

# BM25. benchmarks.real_notes and benchmarks.longmemeval.
K1 = 1.4
TYPICAL_LENGTH = 250
SHORTEST_LENGTH = 50
"""A shorter note counts as this long, or one shared word would make it a strong match."""
HEAD_WEIGHT = 1.5
CUE_WEIGHT = 1.5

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

# How much of a telling word the parts of other languages are. benchmarks.languages.
EVERYDAY_SHARE, COMMON_SHARE = 0.25, 0.55
PIECES_SHARE = 0.5
"""Of a German or Russian word: its pieces of four letters together."""
ENDING_SHARE = 0.4
"""A lone character, or all that follows the first two syllables of a Korean word."""
UNKNOWN_SHARE = 0.2
"""How much a word that no note has counts against a match. In English it counts in full."""
RARE_LANGUAGE = 0.8
"""Taken off the floor for a language that has few notes, and no neighbours to match by chance."""

# The hook's floor, on `relevance.Signals`. benchmarks.floor fits and cross-validates these.
SIGNAL_WEIGHTS = (0.87, -1.6, 0.8, 1.45, -3.9, 5.4, 6.8)
FLOOR = 2.1
FLOOR_IN_A_PROJECT = 1.7
"""Lower, because other projects' own notes hardly compete there."""
OTHER_PROJECT = 1.5
"""Added for a memory that only applies to another project."""
HIGHER_FLOOR = 1.0
"""Added outside the curated lane: recaps are many, and each lane is a new chance to be wrong."""
SHORTEST_PROMPT = 5
"""Added to what a prompt's words are worth, or a word or two would match many notes closely."""
RIVAL = 5
"""The rank of the note that the best has to stand out from."""
FEW_NOTES = 40
"""Around this size, a vault starts to have notes that match by chance."""
USUAL_STRONGEST, USUAL_CROWDING, USUAL_AGREEMENT = 1.15, 0.45, 0.3
TRAVELLING_AGREEMENT = 0.5
"""How much agreement counts for a memory that applies beyond its project."""
CUE_BY_CHANCE, USUAL_CUES = 0.37, 5
"""The share of the best of five cue prompts that makes a note as likely as one without cues."""
MOST_OF_A_TITLE = 0.6

# From the floor to a line or a text. benchmarks.conversations.
RUNNER_UP, RUNNER_UP_IN_A_PROJECT = 4.0, 2.0
"""How far below the floor a memory gets a line, if another has cleared it."""
SURE_OF_A_RULE, SURE_OF_A_FACT, SURE_OF_AN_ERROR = 0.5, 1.0, 5.0
"""How far above the floor a memory's text arrives, in a project."""
SURER = 2.0
"""Added for a memory that has cues to bring it later, or that is only guessed to apply here."""
DOUBTFUL = 1.5
"""A line that is less than this above the floor is mostly wrong."""

# What one conversation has patience for. The same benchmark.
DOUBTFUL_PROMPTS, NAMED_AT_A_READ = 1, 1
ROOM_FOR_VISITORS = 900
"""The characters that other projects' memories may take at a tool call: see `hook.tool_calls`."""
NAMED_OF_CROWDS, OTHER_VISITORS_NAMED = 2, 1

# Look-alikes: the similarity of a duplicate, and of a related fact. benchmarks.paraphrase.
COSINE_SHARE = 0.7
SIMILARITY_BY_WORDS = 0.85, 0.55
SIMILARITY_BY_MEANING = 0.8, 0.65
PROGRESS_COSINE = 0.65  # not fitted: the data has no progress updates
