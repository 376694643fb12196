"""How much the hook may say at each kind of event."""

from typing import NamedTuple

EXCERPT_CHARACTERS = 700


class Budget(NamedTuple):
    """How much a message may hold. All but ``lines`` count characters."""

    characters: int
    longest_whole_rule: int
    """A rule of up to this length arrives whole or as a line, and is never cut."""
    longest_whole_fact: int = EXCERPT_CHARACTERS
    excerpt_of_a_rule: int = EXCERPT_CHARACTERS
    lines: int = 3
    """How many memories may be named in one line each, without their text."""


FOR_A_COMMAND = Budget(characters=7500, longest_whole_rule=2000, excerpt_of_a_rule=1500, lines=10)
FOR_A_PROMPT = Budget(characters=2400, longest_whole_rule=1500)
FOR_A_FAILURE = Budget(characters=1400, longest_whole_rule=1000)
FOR_THE_GATE = Budget(characters=1800, longest_whole_rule=600)
BESIDE_A_CALL = Budget(characters=2400, longest_whole_rule=1500)
