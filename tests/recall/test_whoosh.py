"""What we use of Whoosh beyond its documentation. Read both fenced modules before an upgrade."""

import ast
import hashlib
import hmac
import sys
from importlib import import_module
from pathlib import Path

import pytest
import whoosh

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

WHOOSH_AS_THE_HOOK_LOADS_IT = """
import sys
from vault_tool.hook.stand_ins import import_whoosh_quickly
import_whoosh_quickly()
import vault_tool.recall.index.whoosh_internals
print(*[name for name in sys.modules if name.startswith("whoosh")])
"""

HASHES_WITHOUT_OPENSSL = """
import sys
from vault_tool.hook.stand_ins import import_hashlib_quickly
import_hashlib_quickly()
import hashlib
print(hashlib.sha1(b"a").hexdigest(), hashlib.sha256(b"a").hexdigest())
assert "_hashlib" not in sys.modules or "_sha1" not in sys.modules
import hmac
print(hmac.new(b"key", b"a", "sha256").hexdigest())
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


def test_the_stand_ins_have_all_that_whoosh_takes_from_their_modules(bare):
    """A function's own imports come later, and get the real module."""
    taken = {name: set() for name in UNUSED_BY_WHOOSH}
    for name in bare.spawn([sys.executable, "-c", WHOOSH_AS_THE_HOOK_LOADS_IT]).stdout.split():
        source = Path(import_module(name).__file__).read_text(encoding="utf-8")
        for statement in ast.parse(source).body:
            if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
                continue
            for node in ast.walk(statement):
                if isinstance(node, ast.ImportFrom) and node.module in taken:
                    taken[node.module] |= {alias.name for alias in node.names} - {"*"}
    taken["whoosh.matching.wrappers"].add("MultiMatcher")  # by way of `import *`
    assert taken == {name: set(functions) for name, functions in UNUSED_BY_WHOOSH.items()}


def test_the_hooks_hashes_are_the_same_without_openssl(bare):
    expected = [hashlib.sha1(b"a"), hashlib.sha256(b"a"), hmac.new(b"key", b"a", "sha256")]
    printed = bare.spawn([sys.executable, "-c", HASHES_WITHOUT_OPENSSL]).text
    assert printed.split() == [each.hexdigest() for each in expected]


def test_a_documents_stored_weights_are_those_of_its_postings(machine, vault):
    vault.remember("Zebra", "It has stripes, and more stripes.")
    vault.remember("Okapi", "Its stripes are on its legs. Sie hat Streifen, und das ist schön.")
    with reading(machine.local_state) as reader:
        numbers = reader.postings("curated", "stripe")
        assert len(numbers) == 2
        for number in numbers:
            weights = reader.weights(number)
            posted = {term: reader.postings("curated", term)[number] for term in weights}
            assert "stripe" in weights
            assert weights == pytest.approx(posted)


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
