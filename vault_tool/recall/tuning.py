"""The tuned numbers of recall, in groups. Each group names the benchmark that chose it.

A change to the first group changes the index: raise `index.storage.VERSION` with it.
`docs/recall.md` explains the floor and its signals.
"""

# BM25, from benchmarks.real_notes and benchmarks.longmemeval.

K1 = 1.4
"""The higher this is, the more each repeat of a word adds to a note's score."""
TYPICAL_LENGTH = 250
"""The length in terms at which a note is neither favoured nor held back for its size."""
SHORTEST_LENGTH = 50
"""A shorter note counts as about this long, or one shared word would make it a strong match."""
HEAD_WEIGHT = 1.5
"""What a word counts for in the title, description or tags, where one in the body counts 1."""
CUE_WEIGHT = 1.5
"""What a word counts for in a cue prompt."""

# The rarity of a word, from the same two benchmarks.

UNSEEN_DOCUMENTS = 30
"""Added to a lane's size, since a few notes say little about how rare a word is."""
RAREST = 0.001
"""The share of notes that the rarest word counts as being in.

This keeps the scale of scores the same in a vault of any size.
"""

# Matching by meaning, from the same two benchmarks.

NEIGHBOURS = 16
"""How many related words are kept for each word."""
NEIGHBOUR_COSINE = 0.35
"""How close in meaning two words must be to count as related."""
NEIGHBOUR_WORTH = 0.9
"""What a related word is worth at most, where the word itself is worth 1."""
WINDOW = 128
"""How many tokens of a paragraph are embedded together."""
WINDOW_OVERLAP = 16
"""How many tokens each window repeats from the window before it."""
WHOLE_NOTE_SHARE = 0.6
"""This part of a note's meaning score comes from the whole, and the rest from its best window."""
MEANING_WEIGHT = 0.8
"""The weight of the meaning score in a search, where the keyword score has 1."""
MEANING_ALONE = 0.35
"""The cosine at which a memory is a result although it has no word of the query."""

# Other languages, from benchmarks.languages. A share is a part of what a whole, rare word is worth.

EVERYDAY_SHARE = 0.25
"""For a word on the language's list of everyday words."""
COMMON_SHARE = 0.55
"""For a word on the language's list of the next most frequent words."""
PIECES_SHARE = 0.5
"""For all the four-letter pieces of a German or Russian word together."""
ENDING_SHARE = 0.4
"""For a lone character, a Thai pair, or what follows a Korean word's first two syllables."""
UNKNOWN_SHARE = 0.2
"""How much a word that no note has counts against a match. In English it counts in full."""
FLOOR_CUT_FOR_A_RARE_LANGUAGE = 0.8
"""Taken off the floor for a language that has few notes, and no neighbours to match by chance."""

# The hook's floor. benchmarks.floor fits and cross-validates these.

SIGNAL_WEIGHTS = {
    "score": 0.87,
    "strongest": -1.6,
    "coverage": 0.8,
    "sentence": 1.45,
    "crowding": -3.9,
    "agreement": 5.4,
    "cue": 6.8,
}
"""One for each field of `relevance.Signals`. Their weighted sum is compared with the floor."""
FLOOR = 2.1
"""The weighted sum of signals that a memory needs in order to arrive unasked."""
FLOOR_IN_A_PROJECT = 1.7
"""Lower, because other projects' own notes hardly compete there."""
FLOOR_RISE_FOR_ANOTHER_PROJECT = 1.5
"""Added for a memory that only applies to another project."""
FLOOR_RISE_FOR_OTHER_LANES = 1.0
"""Added outside the curated lane: recaps are many, and each lane is a new chance to be wrong."""
SHORTEST_PROMPT = 5
"""Added to the worth of a prompt's words. Without it, a word or two would match many notes well."""
RANK_OF_THE_RIVAL = 5
"""The signal `crowding` compares a note with the note at this rank."""
FEW_NOTES = 40
"""Around this size, a vault starts to have notes that match by chance."""

# In a smaller vault these three signals say little, so each is drawn towards its usual value.
USUAL_STRONGEST = 1.15
USUAL_CROWDING = 0.45
USUAL_AGREEMENT = 0.3

AGREEMENT_BEYOND_ITS_PROJECT = 0.5
"""How much the signal `agreement` counts for a memory that applies in other projects too."""
USUAL_CUES = 5
"""How many cue prompts a note usually has."""
CUE_BY_CHANCE = 0.37
"""The share of a note's best cue prompt that any prompt has by chance. It is taken off `cue`."""
MOST_OF_A_TITLE = 0.6
"""If a prompt has this share of a note's title, the signal `cue` is never negative."""

# Whether a memory gets a line or its text, from benchmarks.conversations. A margin is a distance
# above the floor.

RUNNER_UP = 4.0
"""How far below the floor a memory still gets a line, if another has cleared the floor."""
RUNNER_UP_IN_A_PROJECT = 2.0
"""The same distance, when the agent is working in a project."""
TEXT_MARGIN_FOR_A_RULE = 0.5
"""In a project, a rule needs this margin for its text to arrive."""
TEXT_MARGIN_FOR_A_FACT = 1.0
"""In a project, any other memory needs this margin for its text to arrive."""
TEXT_MARGIN_AFTER_AN_ERROR = 5.0
"""In a project, a match with a failed command's output needs this margin for its text to arrive."""
EXTRA_TEXT_MARGIN = 2.0
"""Added for a memory that has cue prompts to bring it later, or is only guessed to apply here."""
DOUBTFUL_MARGIN = 1.5
"""A line with a smaller margin than this is mostly wrong."""

# Limits on possible noise in one conversation, from the same benchmark. A *visitor* is another
# project's memory at a tool call, and a *crowd* is several visitors that are too long to fit.

DOUBTFUL_PROMPTS = 1
"""How many prompts may bring doubtful lines."""
LINES_FOR_FILES_READ = 1
"""How many facts are named because the agent has read a file that they govern."""
ROOM_FOR_VISITORS = 900
"""The characters that visitors may take at one tool call."""
LINES_FOR_CROWDS = 2
"""How many members of crowds are named while a command is held."""
LINES_FOR_OTHER_VISITORS = 1
"""How many visitors are named at other tool calls."""

# Look-alikes, from benchmarks.paraphrase for short texts and benchmarks.dedupe for long ones. A
# similarity runs from 0 to 1.

COSINE_SHARE = 0.7
"""With a model, this part of a similarity comes from meaning, and the rest from shared words."""
COSINE_SHARE_WHEN_LONG = 0.4
"""Lower, because two long notes on one topic are close in meaning whatever each says of it."""
TERMS_OF_ONE_FACT = 25
"""A text with more distinct terms than this is long."""
SAME_BY_WORDS = 0.85
"""The least similarity at which recall takes two memories for one fact."""
RELATED_BY_WORDS = 0.55
"""The least similarity of a short look-alike, without a model."""
RELATED_BY_MEANING = 0.65
"""The least similarity of a short look-alike, with a model."""
LONG_RELATED_BY_WORDS = 0.5
"""The share of their terms that makes long texts look alike, whatever a model says."""
LONG_RELATED_BY_MEANING = 0.62
"""With a model, long texts also look alike from this similarity."""

# These are not fitted, because the data has no case of either.

PROJECT_BOOST = 1.15
"""In a search, the keyword score of the current project's memories is multiplied by this."""
PROGRESS_COSINE = 0.65
"""How close in meaning two progress updates must be to be about the same work."""
