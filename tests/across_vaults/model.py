"""Two people at random work, beside a model of where each note may go. A benchmark runs it too.

Each person has two machines, with a personal, a work and a team vault. Every title and every text
carries a marker of its own, which is looked for on the remotes and in all that agents are given.
"""

import json
import random
import re
from collections import Counter
from dataclasses import dataclass, field

from tests.across_vaults.helpers import EMPLOYER, EMPLOYER_APP, note_for
from tests.machines import Machine, collect_garbage, new_remote, objects_of
from vault_tool import Audience, Vault, VaultError
from vault_tool.clients.registry import read_event
from vault_tool.hook.request import Request
from vault_tool.hook.respond import respond
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config
from vault_tool.memory.scope import encode_path

PROJECTS = {
    "hobby": ("https://git.example.com/me/hobby", "default"),
    "sketch": (None, "default"),
    "job": (EMPLOYER_APP, "work"),
    "client": ("https://git.example.com/client/site", None),  # excluded, with no vault
}
HOW_OFTEN = {
    "write": 14,
    "write_a_note": 8,
    "add_to_a_note": 5,
    "copy_a_hidden_note": 2,
    "supersede": 8,
    "rename_a_folder": 3,
    "rename_a_remote": 2,
    "move": 6,
    "share": 7,
    "make_sensitive": 6,
    "make_private": 2,
    "forget": 3,
    "purge": 2,
    "purge_what_was_left": 2,
    "sync": 16,
    "look_as_an_agent": 14,
}


def markers_in(text):
    return set(re.findall(r"mk\d+q", text))


@dataclass(eq=False)
class Change:
    """What one machine did to a fact. The other learns of it once both have synced, in turn."""

    kind: str
    machine: Machine
    hides: set = field(default_factory=set)
    is_pushed: bool = False
    is_known_to_both: bool = False


@dataclass(eq=False)
class Fact:
    person: "Person"
    project: str
    vault: str | None
    title: str
    markers: set = field(default_factory=set)
    changes: list = field(default_factory=list)
    note: tuple | None = None
    """The machine and the file's name, if it is one of Claude Code's notes."""
    text: str = ""
    left: str | None = None
    """The vault that it was last moved out of."""
    is_gone: bool = False

    def unsettled(self):
        return [change for change in self.changes if not change.is_known_to_both]

    def had(self, *kinds):
        return any(change.kind in kinds for change in self.changes)


class Person:
    def __init__(self, folder, team_remote):
        self.remotes = {
            "default": new_remote(folder / "personal.git"),
            "work": new_remote(folder / "work.git"),
            "team": team_remote,
        }
        self.machines = [self._machine(folder / name) for name in ("laptop", "desktop")]

    def _machine(self, home):
        machine = Machine(home)
        machine.person = self
        machine.folders = {name: machine.checkout(name, url) for name, (url, _) in PROJECTS.items()}
        with machine.active():
            machine.init(self.remotes["default"])
            Vault().exclude(["git.example.com/client"])
            for name in ("work", "team"):
                remote, is_team = self.remotes[name], name == "team"
                Vault.add_vault(name, home / name, remote=remote, projects=EMPLOYER, team=is_team)
            Vault().sync()
        return machine


class World:
    def __init__(self, folder, seed):
        self.chance = random.Random(seed)
        team_remote = new_remote(folder / "team.git")
        self.people = [Person(folder / name, team_remote) for name in ("owner", "colleague")]
        self.facts = []
        self.allowed = {}
        """The remotes that each marker may be on."""
        self.acknowledged = {}
        """The markers that must not be lost, with their facts."""
        self.shared = set()
        self.done = Counter()

    def run(self, operations):
        """An operation that finds nothing to work on does not count."""
        while self.done.total() < operations:
            (name,) = self.chance.choices(list(HOW_OFTEN), list(HOW_OFTEN.values()))
            machine = self.chance.choice(self.chance.choice(self.people).machines)
            with machine.active():
                if getattr(self, name)(machine) is not False:
                    self.done[name] += 1
        self.check_that_nothing_is_lost()
        return self.done

    # The operations.

    def write(self, machine):
        fact = self._new_fact(machine)
        scope = self.chance.choice([None, None, "global"])
        text, vault = self._sentence(fact), Vault(cwd=machine.folders[fact.project])
        try:
            memory = vault.remember(fact.title, text, scope=scope).memory
        except VaultError as error:
            refusal = error.code
        else:
            refusal = None
            assert memory.vault == fact.vault
            self._acknowledge(fact, machine, text)
        assert refusal == (None if fact.vault else "excluded")

    def write_a_note(self, machine):
        fact = self._new_fact(machine)
        fact.note = machine, f"{min(fact.markers)}.md"
        fact.text = f"---\nname: {fact.title}\n---\n"
        self._extend_and_import(fact)

    def add_to_a_note(self, machine):
        facts = [fact for fact in self.facts if fact.note and fact.note[0] is machine]
        facts = [fact for fact in facts if not fact.had("move")]
        return bool(facts) and self._extend_and_import(self.chance.choice(facts))

    def copy_a_hidden_note(self, machine):
        """The other machine has the note too, perhaps with one more line and another remote."""
        facts = [fact for fact in self._facts_of(machine) if fact.note and not fact.unsettled()]
        facts = [fact for fact in facts if fact.is_gone and fact.note[0] is not machine]
        if not facts:
            return False
        fact = self.chance.choice(facts)
        extra = "" if fact.had("purge") else "One more line.\n"
        note_for(machine, machine.folders[fact.project], fact.text + extra, fact.note[1])
        return Vault().import_claude()

    def supersede(self, machine):
        fact, memory = self._pick(machine, "supersede", lambda fact: not fact.note)
        if not memory:
            return False
        text = self._sentence(fact)
        Vault(fact.vault).remember(fact.title, text, supersedes=[memory.id])
        return self._acknowledge(fact, machine, text)

    def rename_a_folder(self, machine):
        project = self.chance.choice(list(PROJECTS))
        old = machine.folders[project]
        new = machine.folders[project] = old.rename(old.with_name(f"{project}{self._number()}"))
        notes = machine.home / ".claude/projects"
        if (notes / encode_path(str(old))).exists() and self.chance.random() < 0.7:
            (notes / encode_path(str(old))).rename(notes / encode_path(str(new)))
        else:  # its notes stay where they were, so no later line is added to them
            for fact in self._facts_of(machine):
                if fact.project == project and fact.note and fact.note[0] is machine:
                    fact.note = None, fact.note[1]
        Vault().import_claude()

    def rename_a_remote(self, machine):
        project = self.chance.choice(["hobby", "job", "client"])
        Vault(cwd=machine.folders[project]).current_scope()  # the machine has seen it before
        owner = "employer" if project == "job" else f"owner{self._number()}"
        url = f"git@git.example.com:{owner}/{project}{self._number()}.git"
        machine.git("remote", "set-url", "origin", url, cwd=machine.folders[project])
        Vault().import_claude()

    def move(self, machine):
        fact, memory = self._pick(machine, "move", lambda fact: not fact.note)
        if not memory:
            return False
        target = "work" if fact.vault == "default" else "default"
        if target == "default" and memory.scope.startswith("git.example.com/employer"):
            return self._is_refused(lambda: Vault().move([memory.id], to=target))
        Vault(fact.vault).move([memory.id], to=target)
        for marker in fact.markers:
            self.allowed[marker].add(fact.person.remotes[target])
        fact.left, fact.vault = fact.vault, target
        return fact.changes.append(Change("move", machine))

    def share(self, machine):
        fact, memory = self._pick(machine, "share")
        if not memory:
            return False
        if memory.privacy == "sensitive":
            return self._is_refused(lambda: Vault(fact.vault).share([memory.id], to="team"))
        for marker in markers_in(memory.title + memory.body):
            self.allowed[marker].add(fact.person.remotes["team"])
            self.shared.add(marker)
        Vault(fact.vault).share([memory.id], to="team")
        return self.check_the_remotes(fact.person)

    def make_sensitive(self, machine):
        fact, memory = self._pick(machine, "hide")
        if not memory:
            return False
        hides = self._texts_of(fact, memory)
        Vault(fact.vault).edit(memory.id, privacy="sensitive")
        return fact.changes.append(Change("hide", machine, hides))

    def make_private(self, machine):
        fact, memory = self._pick(machine, "open", lambda fact: fact.had("hide"))
        if not memory:
            return False
        Vault(fact.vault).edit(memory.id, privacy="private")
        for change in fact.changes:  # the earlier versions stay sensitive
            change.hides -= markers_in(memory.body)
        return fact.changes.append(Change("open", machine))

    def forget(self, machine):
        fact, memory = self._pick(machine, "forget")
        if not memory:
            return False
        fact.changes.append(Change("forget", machine, self._texts_of(fact, memory)))
        fact.is_gone = True
        return Vault(fact.vault).forget(memory.id)

    def purge(self, machine):
        fact, memory = self._pick(machine, "purge")
        if not memory:
            return False
        self._purge(machine, fact, fact.vault, memory.id)
        fact.changes.append(Change("purge", machine, set(fact.markers)))
        fact.is_gone = True
        return None

    def purge_what_was_left(self, machine):
        fact, memory = self._pick(machine, "move", lambda fact: fact.left)
        if not memory:
            return False
        self._purge(machine, fact, fact.left, memory.id.rpartition("-")[0])
        fact.left = None
        return fact.changes.append(Change("move", machine))

    def sync(self, machine):
        Vault().sync(accept_purge=True)
        for fact in self._facts_of(machine):
            for change in fact.unsettled():
                if change.machine is machine:
                    change.is_pushed = True
                elif change.is_pushed:
                    change.is_known_to_both = True
        self.check_the_remotes(machine.person)

    def look_as_an_agent(self, machine):
        project = self.chance.choice(list(PROJECTS))
        folder = machine.folders[project]
        wanted = self.chance.choice(self.facts).markers if self.facts else ()
        query = " ".join(sorted(wanted))
        agent = Vault(audience=Audience.AGENT, cwd=folder)
        memories = [*agent.list(all=True), *(hit.memory for hit in agent.search(query).hits)]
        own = " ".join(str(memory.to_json()) for memory in memories if memory.vault != "team")
        of_the_team = " ".join(memory.body for memory in memories if memory.vault == "team")

        forbidden = self._forbidden(machine, project)
        assert not markers_in(own) & forbidden
        from_the_team = self.shared if project == "job" else set()
        assert markers_in(of_the_team) <= from_the_team
        assert not markers_in(self._hook(folder, query)) & forbidden - from_the_team

    # The checks.

    def check_the_remotes(self, person):
        for remote in person.remotes.values():
            for marker in markers_in(objects_of(remote)):
                assert remote in self.allowed[marker], f"{marker} has reached {remote}"

    def check_that_nothing_is_lost(self):
        machines = [machine for person in self.people for machine in person.machines]
        for machine in machines * 2:
            with machine.active():
                self.sync(machine)
        for machine in machines:
            with machine.active():
                own = [*Vault("default").export(), *Vault("work").export()]
                of_the_team = Vault("team").export()
                assert not [*Vault("default").check(), *Vault("work").check()]
            wanted = set()
            for marker, fact in self.acknowledged.items():
                if fact.person is machine.person and not fact.is_gone:
                    wanted.add(marker)
            assert not wanted - markers_in(json.dumps(own))
            assert self.shared == markers_in(json.dumps(of_the_team))

    # The model's own bookkeeping.

    def _forbidden(self, machine, project):
        """Return the markers that no vault of the person's own may give an agent in a project."""
        readable = {machine.person.remotes["default"]}
        if project == "job":
            readable.add(machine.person.remotes["work"])
        forbidden = set()
        for fact in self.facts:
            is_elsewhere = fact.person.remotes.get(fact.vault) not in readable
            may_still_be_here = (
                fact.person is machine.person and fact.had("move") and fact.unsettled()
            )
            if is_elsewhere and not may_still_be_here:
                forbidden |= fact.markers
            for change in fact.changes:
                if change.machine is machine or change.is_known_to_both:
                    forbidden |= change.hides
        return forbidden

    def _pick(self, machine, kind, fits=lambda fact: True):
        """Pick a fact, and its live memory on this machine, which may not have heard the latest.

        What a move or a loosening means beside another machine's change is not for a model to say,
        so those wait until both machines agree.
        """
        facts = []
        for fact in self._facts_of(machine):
            news = {each.kind for each in fact.unsettled() if each.machine is not machine}
            must_wait = news and {kind, *news} & {"move", "open"}
            if fact.vault and fits(fact) and not must_wait and not (fact.is_gone and not news):
                facts.append(fact)
        if not facts:
            return None, None
        fact = self.chance.choice(facts)
        live = [memory for memory in Vault(fact.vault).list() if memory.title == fact.title]
        return fact, live[0] if live else None

    def _facts_of(self, machine):
        return [fact for fact in self.facts if fact.person is machine.person]

    def _texts_of(self, fact, memory):
        versions = [version.memory for version in Vault(fact.vault).history(memory.id)]
        return markers_in(" ".join(version.body for version in versions if version))

    def _new_fact(self, machine):
        project = self.chance.choice(list(PROJECTS))
        fact = Fact(machine.person, project, PROJECTS[project][1], title="")
        fact.title = f"Fact {self._marker(fact)}"
        self.facts.append(fact)
        return fact

    def _marker(self, fact):
        marker = f"mk{len(self.allowed)}q"
        fact.markers.add(marker)
        self.allowed[marker] = set()
        if fact.vault and not fact.had("purge"):
            self.allowed[marker].add(fact.person.remotes[fact.vault])
        return marker

    def _sentence(self, fact):
        words = ["".join(self.chance.choices("bdfgklmnprstvz", k=7)) for _ in range(5)]
        return f"{self._marker(fact)} {' '.join(words)}."

    def _number(self):
        return self.chance.randrange(10**6)

    def _acknowledge(self, fact, machine, text):
        self.acknowledged |= dict.fromkeys(markers_in(text), fact)
        fact.changes.append(Change("write", machine))

    def _extend_and_import(self, fact):
        machine, name = fact.note
        text = self._sentence(fact)
        fact.text += f"{text}\n"
        note_for(machine, machine.folders[fact.project], fact.text, name)
        Vault().import_claude()
        if fact.vault:
            self._acknowledge(fact, machine, text)

    def _purge(self, machine, fact, vault, prefix):
        remote = fact.person.remotes[vault]
        self.sync(machine)  # it may have to follow an earlier purge first
        try:
            Vault(vault).purge([prefix])
        except VaultError as error:  # the other machine has purged it already
            if error.code != "not_found":
                raise
        collect_garbage(remote)
        for marker in fact.markers:
            self.allowed[marker].discard(remote)
        self.check_the_remotes(fact.person)

    def _is_refused(self, operation):
        try:
            operation()
        except VaultError:
            return True
        raise AssertionError("it was not refused")

    def _hook(self, folder, prompt):
        said = []
        for name in ("SessionStart", "UserPromptSubmit"):
            payload = {"hook_event_name": name, "cwd": str(folder), "prompt": prompt}
            client, event = read_event(json.dumps(payload).encode())
            said.append(respond(Request(None, load_config(), client, event, system_clock())).output)
        return json.dumps(said)
