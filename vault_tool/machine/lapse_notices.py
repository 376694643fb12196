"""Lapsed approvals that the owner has yet to be told of.

The hook tells the owner, but reads no vault files. So whoever updates the index leaves the list
here. The list maps each memory's id, or a description if the id must stay hidden, to what became of
that memory.
"""

from vault_tool.machine.state import LocalState, StateFile


def save_lapses(state: LocalState, lapses: dict[str, str]) -> None:
    """Replace the saved list of lapses."""
    if lapses == state.read(StateFile.LAPSED):
        return
    state.write(StateFile.LAPSED, lapses)
    # A lapse that has ended is dropped, so that the owner hears of it if it comes again.
    told = state.read(StateFile.LAPSES_TOLD)
    still_lapsed = {name: fate for name, fate in told.items() if lapses.get(name) == fate}
    state.write(StateFile.LAPSES_TOLD, still_lapsed)


def take_untold_lapses(state: LocalState) -> dict[str, str]:
    """Return the lapses that the owner has not been told of, and mark them as told."""
    lapses = state.read(StateFile.LAPSED)
    told = state.read(StateFile.LAPSES_TOLD)
    untold = {name: fate for name, fate in lapses.items() if told.get(name) != fate}
    if untold:
        state.write(StateFile.LAPSES_TOLD, lapses)
    return untold
