"""The types of memory, and the lane that each is ranked in.

Lanes are ranked separately, so that thousands of recaps cannot crowd out one fact.
"""

CURATED = "curated"
REFLECTIONS = "reflections"
OBSERVATIONS = "observations"
LANES = (CURATED, REFLECTIONS, OBSERVATIONS)
LANE_OF = {
    "user": CURATED,
    "feedback": CURATED,
    "project": CURATED,
    "reference": CURATED,
    "observation": OBSERVATIONS,
    "recap": OBSERVATIONS,
    "reflection": REFLECTIONS,
}
RULE_TYPES = ("feedback", "user")
"""The types that say how to work, as opposed to stating a fact."""
