"""Files as people save them give what a clean file gives, or a message that names the cause."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_tool import VaultError
from vault_tool.importers.foreign_note import ForeignNote
from vault_tool.importers.sections import split_sections
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import config_file, load_config
from vault_tool.memory.encoding import decode
from vault_tool.memory.file_rules import check_file
from vault_tool.memory.handwritten import read_handwritten

pytestmark = pytest.mark.quick


CLEAN = (
    "---\ntitle: 2026-01-02\ndescription: In C:\\new\\table\ntags: [a, b]\ncontent: 1.10\non: no\n"
    "valid_from: 2026-01-02\n---\nThe café’s größe is 5 €.\n"
)
SAVED = {
    "clean": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big end": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16, no BOM": lambda text: text.encode("utf-16-le"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "blank lines first": lambda text: f"\n \n{text}".encode(),
    "key case": lambda text: text.replace("title", "Title").replace("vault", "Vault").encode(),
    "tags as a string": lambda text: text.replace("[a, b]", "a, b").encode(),
}


@pytest.mark.parametrize("variant", SAVED)
def test_every_reader_sees_the_clean_file(machine, vault, variant):
    data = SAVED[variant](CLEAN)
    machine.write("memories/global/note.md", data)
    vault.sync()
    machine.note("imported.md", data)
    machine.run("import", "claude")
    for memory in (vault.show("2026"), vault.show("imported")):
        assert (memory.title, memory.description) == ("2026-01-02", "In C:\\new\\table")
        assert (memory.tags, memory.extra) == (("a", "b"), {"content": "1.10", "on": "no"})
        assert memory.body == "The café’s größe is 5 €."
    machine.configure("")
    config_file().write_bytes(SAVED[variant]("vault = 'C:\\café'\n"))
    assert load_config().vault == "C:\\café"


def test_a_file_option_takes_utf16(machine):
    (machine.home / "body.txt").write_bytes("café\r\n".encode("utf-16"))
    assert machine.json("remember", "--title", "T", "--file", "body.txt")["body"] == "café"


@pytest.mark.parametrize(
    "data",
    [
        "База данных".encode("cp1251"),
        "データベースの移行".encode("cp932"),
        "数据库迁移".encode("gbk"),
        "hasło było złe".encode("cp1250"),
        "café — ".encode() + "café".encode("cp1252"),
    ],
)
def test_an_unclear_code_page_is_named_rather_than_guessed(data):
    with pytest.raises(ValueError, match="code page is unclear"):
        decode(data)


def test_a_windows_path_in_double_quotes_is_named_as_the_cause(bare):
    with pytest.raises(ValueError, match="Windows path"):
        read_handwritten(b'---\ndescription: "C:\\new"\n---\n')
    bare.configure('vault = "C:\\new"')
    with pytest.raises(VaultError, match="backslashes"):
        load_config()


def test_deep_nesting_is_refused_and_imported_as_text():
    text = f"---\nextra: {'[' * 50_000}\n---\n"
    assert (
        "nested more than 20" in check_file("memories/global/x.md", text.encode()).faults[0].message
    )
    assert ForeignNote(text).rest == {"extra": "[" * 50_000}


PIECES = [
    "---\n",
    "\n",
    ": ",
    "- ",
    "  ",
    "#",
    "title",
    "tags",
    "extra",
    "[",
    "{",
    '"',
    "'",
    "|",
    "\\",
    "&",
    "é",
]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join)


def survives(text):
    """What a long fuzzing run checks too: no parser fails but by its own error, or loses a body."""
    data = text.encode(errors="replace")
    for path in ("memories/global/x.md", "forgotten/x.json", "approvals/x.json", "vault.toml"):
        assert all(fault.fix for fault in check_file(path, data).faults)
    try:
        text = decode(data)
        read_handwritten(data)
    except ValueError:
        text = text.replace("\r", "")
    memory = ForeignNote(text).to_memory("name", system_clock(), system_clock())
    assert memory.title
    assert memory.body.strip() in text
    assert "\n".join(section.text for section in split_sections(text)) == text


@given(noise, noise)
def test_no_parser_crashes_on_noise(head, body):
    survives(f"---\n{head}\n---\n{body}")
