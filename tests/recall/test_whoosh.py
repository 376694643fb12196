"""What we use of Whoosh beyond its documentation. Read both fenced modules before an upgrade."""

import ast
import inspect
import sys

import pytest
import whoosh
import whoosh.analysis.morph
import whoosh.compat
import whoosh.fields
import whoosh.filedb.compound

from vault_tool.hook.stand_ins import UNUSED_BY_WHOOSH
from vault_tool.recall.index import writing
from vault_tool.recall.index.storage import IndexDamagedError, index_folder, reading

pytestmark = pytest.mark.quick


QUICK_IMPORT = """
import sys
from vault_tool.hook.stand_ins import UNUSED_BY_WHOOSH, import_whoosh_quickly
import_whoosh_quickly()
import vault_tool.recall.index.whoosh_internals
assert sys.modules.keys().isdisjoint(UNUSED_BY_WHOOSH), "one of them was imported after all"
import html
print(html.escape("<"))
"""


def test_whoosh_is_the_version_whose_internals_we_read():
    assert whoosh.versionstring() == "2.7.4"


def test_our_postings_are_those_that_whoosh_itself_reads(machine, vault):
    """There are enough for several blocks, in two segments, with one document deleted."""
    for number in range(1100):
        machine.note(f"{number}.md", "zebra " * (number % 7 + 1))
    machine.run("import", "claude")
    vault.invalidate(vault.list()[500].id, "It is deleted from its segment.")
    vault.remember("Zebra")
    with reading(machine.local_state) as reader:
        expected = {}
        for segment in reader.segments:
            matcher = segment.reader.postings("curated", b"zebra")
            while matcher.is_active():
                expected[segment.first_number + matcher.id()] = matcher.weight()
                matcher.next()
        assert (len(reader.segments), len(expected)) == (2, 1100)
        assert reader.postings("curated", "zebra") == expected


def test_the_stand_ins_have_all_that_whoosh_takes_from_their_modules():
    taken = {name: [] for name in UNUSED_BY_WHOOSH}
    modules = (whoosh.compat, whoosh.fields, whoosh.analysis.morph, whoosh.filedb.compound)
    for node in ast.walk(ast.parse("\n".join(map(inspect.getsource, modules)))):
        if isinstance(node, ast.ImportFrom) and node.module in taken:
            taken[node.module] += [alias.name for alias in node.names]
    assert taken == UNUSED_BY_WHOOSH


def test_the_stand_ins_spare_their_imports_and_are_then_gone(bare):
    assert bare.spawn([sys.executable, "-c", QUICK_IMPORT]).stdout.strip() == "&lt;"


def index_files(machine):
    return sorted(index_folder(machine.local_state).iterdir())


@pytest.mark.parametrize("mistake", [{"tag": 5}, {"limit": 2.5}])
def test_a_callers_mistake_does_not_rebuild_the_index(machine, vault, mistake):
    vault.remember("Zebra", "It has stripes.")
    before = index_files(machine)
    with pytest.raises((TypeError, AttributeError)):
        vault.search("zebra", **mistake)
    assert index_files(machine) == before


def test_a_bug_in_making_a_document_is_not_taken_for_damage(machine, vault):
    vault.remember("Zebra", "It has stripes.")
    with pytest.raises(ZeroDivisionError):
        writing.update_index(machine.local_state, {b"some version": lambda: 1 / 0})
    vault.remember("Okapi", "It has some too.")
    assert len(vault.search("stripes okapi").hits) == 2


def test_a_missing_index_is_damage(machine):
    writing.remove_index(machine.local_state)
    with pytest.raises(IndexDamagedError), reading(machine.local_state):
        pass
