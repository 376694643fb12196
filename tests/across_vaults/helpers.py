"""What the tests of several vaults have in common."""

from vault_tool.memory.scope import encode_path

EMPLOYER = "git.example.com/employer/*"
EMPLOYER_APP = "https://git.example.com/employer/app.git"
APP = "git.example.com/employer/app"

TITLE = "Quokka ledger reconciliation"
BODY = "The quokka ledger reconciles zanzibar invoices every midnight."
QUESTION = "when does the quokka ledger reconcile zanzibar invoices?"
NOTE = f"---\nname: {TITLE}\n---\n{BODY}\n"


def note_for(machine, folder, text=NOTE, name="ledger.md"):
    """Write one of Claude Code's notes, as it would when working in ``folder``."""
    return machine.note(name, text, encode_path(str(folder)))


def rename_project(machine, folder, name):
    """Rename a checkout and its folder of notes, and return the checkout's new folder."""
    new = folder.rename(folder.with_name(name))
    notes = machine.home / ".claude/projects"
    (notes / encode_path(str(folder))).rename(notes / encode_path(str(new)))
    return new


def files_with(word, folder):
    """Return the files under a folder that have a word, without looking into git's objects."""
    files = [file for file in folder.rglob("*") if file.is_file()]
    return [file for file in files if word.encode() in file.read_bytes() or word in file.name]
