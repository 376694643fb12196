"""Sections with one heading keep their memories, wherever they stand in the file."""

import pytest

from tests.importers.sources import write
from tests.machines import Machine

pytestmark = pytest.mark.quick

IBEX, LEMUR, GNU = "- The ibex is fed first.", "- The lemur contract pays well.", "- A gnu is new."


def file_of(*facts):
    return "".join(f"## Notes\n{fact}\n\n" for fact in facts)


@pytest.fixture(params=["MEMORY.md", "AGENTS.md"])
def import_facts(request, machine):
    def run(*facts):
        if request.param == "MEMORY.md":
            machine.note("MEMORY.md", file_of(*facts))
            return machine.vault.import_claude()
        folder = write(machine.home / "notes", {"AGENTS.md": file_of(*facts)})
        return machine.vault.import_markdown(folder)

    return run


def holder_of(vault, word):
    [memory] = [memory for memory in vault.list() if word in memory.body]
    return memory


@pytest.mark.parametrize("lemur", [LEMUR, f"{LEMUR}\n- It ends in May."])
def test_a_new_section_neither_revives_a_forgotten_one_nor_displaces_another(
    vault, import_facts, lemur
):
    import_facts(IBEX, LEMUR)
    ibex = holder_of(vault, "ibex")
    vault.forget(holder_of(vault, "lemur").id)
    for _ in range(2):
        import_facts(GNU, IBEX, lemur)
        assert holder_of(vault, "ibex").id == ibex.id
        assert holder_of(vault, "gnu")
        assert not [memory for memory in vault.list(all=True) if "lemur" in memory.body]


def test_a_sensitive_section_stays_so_when_the_one_before_it_goes(vault, import_facts):
    import_facts(IBEX, LEMUR)
    lemur = vault.edit(holder_of(vault, "lemur").id, privacy="sensitive")
    import_facts(LEMUR)
    assert [(memory.id, memory.privacy) for memory in vault.list()] == [(lemur.id, "sensitive")]


def test_a_section_that_is_rewritten_where_it_stands_keeps_its_memory(vault, import_facts):
    import_facts(IBEX, LEMUR)
    lemur = holder_of(vault, "lemur")
    import_facts(IBEX, GNU)
    assert holder_of(vault, "gnu").id == lemur.id


def test_a_machine_that_has_the_sections_in_another_order_changes_nothing(bare, remote, tmp_path):
    bare.init(remote).note("MEMORY.md", file_of(IBEX, LEMUR))
    bare.vault.import_claude()
    bare.vault.sync()
    second = Machine(tmp_path / "second").init(remote)
    second.note("MEMORY.md", file_of(LEMUR, IBEX))
    assert second.json("import", "claude")["unchanged"] == 2
