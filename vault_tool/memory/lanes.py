"""The types of memory, the lanes they are recalled in, and the levels of privacy."""

CURATED = "curated"
LANES = (CURATED, "reflections", "observations")
LANE_OF = {
    "user": CURATED,
    "feedback": CURATED,
    "project": CURATED,
    "reference": CURATED,
    "observation": "observations",
    "recap": "observations",
    "reflection": "reflections",
}
RULE_TYPES = ("feedback", "user")
"""The types that say how to work, as opposed to what is so."""
PRIVACY = ("public", "private", "sensitive")


def strictest(*levels: str) -> str:
    return max(levels, key=PRIVACY.index)
