"""Three clones under random use, beside a model of what must survive. A benchmark runs it too."""

import re
import shutil
import tempfile
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from tests.machines import Machine, sync_all
from vault_tool import VaultError

clones = st.integers(0, 2)
picks = st.integers(0, 3)
names = st.sampled_from(["alpha", "beta", "gamma", "delta"])


def marks(text):
    return set(re.findall(r"text-\d+", text))


class ThreeClones(RuleBasedStateMachine):
    operations = 0

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.machines = [Machine(self.folder / name) for name in "abc"]
        remote = self.folder / "remote.git"
        self.machines[0].git("init", "--bare", "-b", "main", remote, cwd=self.folder)
        for machine in self.machines:
            machine.init(remote)
        self.written = {}
        """The id that each acknowledged text was written under."""
        self.given_up = set()
        """Texts that were edited away, or forgotten, on a clone that held them."""
        self.forgotten = set()

    def text(self):
        return f"text-{len(self.written)}"

    def pick(self, clone, number, *, all=False):
        ThreeClones.operations += 1
        memories = self.machines[clone].vault.list(all=all)
        return memories[number % len(memories)] if memories else None

    def store(self, clone, title, **options):
        mark = self.text()
        vault = self.machines[clone].vault
        self.written[mark] = vault.remember(
            title, f"{mark}\n\nend", scope="global", **options
        ).memory.id

    @rule(clone=clones, title=names)
    def remember(self, clone, title):
        ThreeClones.operations += 1
        self.store(clone, title)

    @rule(clone=clones, number=picks, title=names)
    def supersede(self, clone, number, title):
        if old := self.pick(clone, number):
            self.store(clone, title, supersedes=[old.id])

    @rule(clone=clones, number=picks, line=st.sampled_from([0, -1]))
    def edit(self, clone, number, line):
        if memory := self.pick(clone, number):
            lines, mark = memory.body.split("\n"), self.text()
            self.given_up |= marks(lines[line])
            lines[line] = mark
            self.written[mark] = (
                self.machines[clone].vault.edit(memory.id, body="\n".join(lines)).id
            )

    @rule(clone=clones, number=picks)
    def invalidate(self, clone, number):
        if memory := self.pick(clone, number):
            self.machines[clone].vault.invalidate(memory.id, "no longer so")

    @rule(clone=clones, number=picks)
    def forget(self, clone, number):
        if memory := self.pick(clone, number, all=True):
            vault = self.machines[clone].vault
            before = {each.id for each in vault.list(all=True)}
            vault.forget(memory.id, only=number % 2 == 0)
            self.forgotten |= before - {each.id for each in vault.list(all=True)}

    @rule(clone=clones, twice=st.booleans())
    def sync(self, clone, twice):
        for number in (clone, (clone + 1) % 3)[: 1 + twice]:
            ThreeClones.operations += 1
            self.machines[number].vault.sync()

    def teardown(self):
        try:
            self.check()
        except VaultError as error:
            raise AssertionError(error.message) from error
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)

    def check(self):
        sync_all(*self.machines)
        vault = self.machines[0].vault
        kept = [m.body for m in vault.list(all=True)] + [c.other for c in vault.conflicts()]
        owed = {mark for mark, memory_id in self.written.items() if memory_id not in self.forgotten}
        assert owed - self.given_up <= marks(" ".join(kept))
        assert not self.forgotten & {memory.id for memory in vault.list(all=True)}
        ancestors = [{version.id for version in vault.history(m.id)} for m in vault.list()]
        assert sum(map(len, ancestors)) == len(set().union(*ancestors)), (
            "a chain has two live heads"
        )
        assert all(machine.is_clean() for machine in self.machines)
