"""Tells deleted notes from an accident, such as a drive that is not mounted."""

import os
from collections import Counter
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from vault_tool.importers.notes import Found
from vault_tool.importers.sources import places_of
from vault_tool.machine.last_imported import ImportedSource, LastImported
from vault_tool.machine.state import LocalState

_FEWEST_THAT_ARE_MOST = 3
_FEWEST_THAT_ARE_ALL = 2


def suspicious_losses(
    found: Found,
    expected: list[ImportedSource],
    vanished: Collection[str],
    suspected_before: Collection[str],
) -> set[str]:
    """Return the keys of the vanished sources that only the user can declare deleted.

    A loss that was suspected before stays so, however many notes are added beside it, until some of
    what was lost returns.
    """
    lost = [source for source in expected if source.key in vanished]
    if not lost:
        return set()
    doubtful_places = _places_that_lost_most(found.root, expected, lost) | set(found.passed_over)
    recovered_folders = set()
    for source in expected:
        if source.key in suspected_before and source.key not in vanished:
            recovered_folders.add(source.folder)

    suspicious = set()
    for source in lost:
        is_still_suspected = (
            source.key in suspected_before and source.folder not in recovered_folders
        )
        if is_still_suspected or not doubtful_places.isdisjoint(places_of(source.key)):
            suspicious.add(source.key)
    return suspicious


def unconfirmed_losses(state: LocalState) -> list[tuple[str, str, int]]:
    """Return the importer, the root and the count of notes of each loss that waits for the user."""
    with closing(LastImported(state)) as last:
        keys = last.missing()
        sources = last.sources() if keys else {}
    counts: Counter[tuple[str, str]] = Counter()
    for key in keys & sources.keys():
        if os.path.exists(sources[key].folder):
            counts[sources[key].importer, sources[key].root] += 1
    return [(importer, root, count) for (importer, root), count in sorted(counts.items())]


def loss_to_confirm(importer: str, root: str, count: int) -> tuple[str, str]:
    """Return the message for a loss, and its fix."""
    message = (
        f"{count} note(s) have gone missing from {root}. "
        "It may be an accident, so their memories are still live."
    )
    return message, f'put them back, or confirm it: vault-tool import {importer} "{root}" --yes'


def _places_that_lost_most(
    root: Path, expected: list[ImportedSource], lost: list[ImportedSource]
) -> set[str]:
    """Return the files and folders that are still there, but have lost most of their notes."""
    had: Counter[str] = Counter()
    for source in expected:
        had.update(set(places_of(source.key)))
    has_lost: Counter[str] = Counter()
    for source in lost:
        has_lost.update(set(places_of(source.key)))

    places = set()
    for place, count in has_lost.items():
        is_most = count >= _FEWEST_THAT_ARE_MOST and count > had[place] / 2
        is_all = count >= _FEWEST_THAT_ARE_ALL and count == had[place]
        if (is_most or is_all) and Path(place).is_relative_to(root) and os.path.exists(place):
            places.add(place)
    return places
