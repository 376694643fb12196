"""The three clones again, whose owner also uses undo, plain git, Obsidian and a file manager."""

from contextlib import contextmanager
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import rule

from tests.sync.model import ThreeClones, clones, marks, picks
from vault_tool import Vault, VaultError


def plain_git(machine, *arguments, **options):
    """Run git without the vault's hooks, which is quicker and the harder case."""
    return machine.git("-c", "core.hooksPath=/dev/null", *arguments, **options)


@contextmanager
def refusable(*codes):
    try:
        yield
    except VaultError as error:
        if error.code not in codes:
            raise


class ThreeClonesWithHabits(ThreeClones):
    def __init__(self):
        super().__init__()
        self.images = {}
        """Whether each pasted image is still wanted, by its name."""

    @rule(clone=clones)
    def undo(self, clone):
        ThreeClones.operations += 1
        machine = self.machines[clone]
        before = self.marks_on(machine)
        with refusable("cannot_undo", "not_found", "duplicate"):
            self.give_up_own_texts(machine, before, machine.vault.undo().commit)

    @rule(clone=clones, number=picks)
    def revert(self, clone, number):
        ThreeClones.operations += 1
        machine = self.machines[clone]
        commits = machine.git("rev-list", "--no-merges", "--min-parents=1", "HEAD").stdout.split()
        if commits:
            commit, before = commits[number % len(commits)], self.marks_on(machine)
            if plain_git(machine, "revert", "--no-edit", commit, code=None).returncode:
                plain_git(machine, "reset", "--hard")
            self.give_up_own_texts(machine, before, commit)
            machine.vault.sync()

    @rule(clone=clones, number=picks, is_pushed=st.booleans())
    def amend(self, clone, number, is_pushed):
        if memory := self.pick(clone, number):
            machine = self.machines[clone]
            machine.rewrite(memory, memory.body, f"{memory.body}\nA slip, typed by hand.")
            plain_git(machine, "commit", "-am", "By hand")
            if is_pushed:
                machine.vault.sync()
            if "A slip" in machine.git("show", "--format=", "--cc").stdout:
                self.correct_by_hand(machine, memory, "--amend", "--no-edit")

    @rule(clone=clones, number=picks)
    def reset_what_was_pushed(self, clone, number):
        ThreeClones.operations += 1
        machine = self.machines[clone]
        machine.vault.sync()
        plain_git(machine, "reset", "--hard", f"HEAD~{number}", code=None)
        machine.vault.sync()

    @rule(clone=clones, in_a_worktree=st.booleans())
    def write_on_a_branch(self, clone, in_a_worktree):
        ThreeClones.operations += 1
        machine, mark = self.machines[clone], self.text()
        folder = machine.home / "draft" if in_a_worktree else machine.root
        if in_a_worktree:
            plain_git(machine, "worktree", "add", "-b", "draft", folder)
        else:
            plain_git(machine, "switch", "-c", "draft")
        note = folder / "memories" / f"Draft {len(self.written)}.md"
        note.parent.mkdir(exist_ok=True)
        note.write_text(f"{mark}\n\nend")
        (repair,) = Vault(machine.root, cwd=folder).autofix()
        self.written[mark] = Path(repair.action.removeprefix("is now ")).stem
        plain_git(machine, "add", "-A", cwd=folder)
        plain_git(machine, "commit", "-m", "A draft", cwd=folder)
        if in_a_worktree:
            plain_git(machine, "worktree", "remove", folder)
        else:
            plain_git(machine, "switch", "main")
        plain_git(machine, "merge", "draft")
        plain_git(machine, "branch", "-d", "draft")

    @rule(clone=clones, number=picks, folder=st.sampled_from(["global", "local-shop", "nowhere"]))
    def rename_or_move(self, clone, number, folder):
        if memory := self.pick(clone, number):
            machine = self.machines[clone]
            machine.write(f"memories/{folder}/A nicer name.md", machine.read(memory.path))
            (machine.root / memory.path).unlink()
            notices = machine.vault.sync().notices
            # If that sync has pulled the memory's tombstone, the notice is erased with its name.
            assert notices or list(machine.root.glob(f"forgotten/{memory.id}.*"))

    @rule(clone=clones, number=picks, scope=st.sampled_from(["global", "local/shop"]))
    def change_project(self, clone, number, scope):
        if memory := self.pick(clone, number):
            with refusable("duplicate"):
                self.machines[clone].vault.edit(memory.id, scope=scope)

    @rule(clone=clones, number=picks)
    def use_obsidian(self, clone, number):
        """Add a property, paste an image, and start a note in the root folder."""
        if memory := self.pick(clone, number):
            machine, image = self.machines[clone], f"Pasted {len(self.images)}.png"
            text = machine.read(memory.path).replace("\ntype:", f"\ncolour: {clone}\ntype:", 1)
            machine.write(memory.path, text.replace(memory.body, f"![[{image}]]\n{memory.body}"))
            machine.write(image, b"\0" + image.encode())
            note = machine.write("Untitled.md", "An idea")
            assert machine.vault.sync().left_out == ["Untitled.md"]
            note.unlink()
            self.images[image] = True

    def correct_by_hand(self, machine, memory, *options):
        file = machine.root / memory.path
        if file.exists() and "A slip" in machine.read(memory.path):
            mark = self.text()
            machine.rewrite(memory, "A slip, typed by hand.", mark)
            plain_git(machine, "commit", "-a", *options)
            self.written[mark] = memory.id

    def marks_on(self, machine):
        return marks(machine.git("grep", "-h", "text-", "HEAD", code=None).stdout)

    def give_up_own_texts(self, machine, before, commit):
        """To take a commit back may remove the texts that it wrote, and no others."""
        own = machine.git("show", "--format=", "--unified=0", "--text", commit).stdout
        gone = before - self.marks_on(machine)
        assert gone <= marks(own)
        self.given_up |= gone
        for image in self.images:
            if f"{image}\t" in own or f"{image}\n" in own:
                self.images[image] = False

    def check(self):
        super().check()
        for image, is_wanted in self.images.items():
            assert not is_wanted or (self.machines[0].root / image).exists()
