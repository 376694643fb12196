"""What a project's history proves, and what it does not."""

import shutil

import pytest

from tests.upkeep.projects import Project, lines_of, may
from vault_tool import Vault
from vault_tool.machine.state import StateFile

URL = "https://git.example.com/acme/shop.git"


@pytest.fixture
def project(machine):
    return Project(machine)


def test_files_are_followed_to_the_present_step_by_step_or_at_once(machine, project):
    files = ["chain.py", "doomed.py", "back.py", "again.py", "edited.py", "stays.py", "revived.py"]
    project.commit(1, add=[f"src/{name}" for name in files])
    project.note(2, " ".join(f"`src/{name}`" for name in [*files, "never.py", "later.py"]))
    assert project.fates() == {}

    moves = {f"src/{name}": f"lib/{name}" for name in files[:3]}
    project.commit(3, move=moves, remove=["src/again.py", "src/revived.py"], add=["src/later.py"])
    assert project.fates() == moves | {"src/again.py": None, "src/revived.py": None}
    project.note(4, "Written too late to know `src/chain.py`.")
    project.commit(5, add=["src/again.py", "src/revived.py"], remove=["src/later.py"])
    last = project.commit(
        6,
        move={
            "lib/chain.py": "app/link.py",
            "lib/back.py": "src/back.py",
            "src/edited.py": "app/edited.py",
            "src/revived.py": "app/revived.py",
        },
        write={"app/edited.py": lines_of("src/edited.py") + "one more line\n"},
        remove=["lib/doomed.py"],
    )
    (found,) = Vault(cwd=project.folder).stale().to_json()
    assert found["findings"] == [
        {"name": "src/chain.py", "fate": "moved", "to": "app/link.py", "commit": last},
        {"name": "src/doomed.py", "fate": "deleted", "to": None, "commit": last},
        {"name": "src/edited.py", "fate": "moved", "to": "app/edited.py", "commit": last},
        {"name": "src/revived.py", "fate": "moved", "to": "app/revived.py", "commit": last},
    ]
    for file in machine.state.glob("*.json"):
        file.write_text('{"version": 1, "lives": 3}')
    assert Vault(cwd=project.folder).stale().to_json() == [found]


def test_short_names_and_folders_count_where_they_are_unambiguous(project):
    files = ["web/src/cart.ts", "web/same.ts", "a/index.ts", "b/index.ts", "tmp/x.sh", "plan.md"]
    project.commit(1, add=[*files, "old/1.py", "old/sub/2.py", "old/3.py", "docs/Die Maße.md"])
    project.commit(1, add=["docs/the plan.md"], write={"empty.txt": ""})
    project.note(
        2,
        f"`src/cart.ts`, same.ts, `index.ts`, `old/`, old/sub, `tmp/`, {project.folder}/a/index.ts,"
        " `docs/Die Maße.md`, `docs/the plan.md`, `empty.txt`",
    )
    moves = {"web/src/cart.ts": "web/lib/basket.ts", "web/same.ts": "app/same.ts", "old": "mid"}
    project.commit(3, move=moves, remove=["a/index.ts", "tmp", "plan.md"])
    project.commit(
        4, move={"mid": "new", "docs/Die Maße.md": "docs/Größe.md", "empty.txt": ".keep"}
    )
    assert project.fates() == {
        "src/cart.ts": "web/lib/basket.ts",
        "old/": "new/",
        "old/sub": "new/sub",
        "tmp/": None,
        "a/index.ts": None,
        "docs/Die Maße.md": "docs/Größe.md",
        "empty.txt": None,
    }


def test_a_branch_counts_once_it_is_merged(project):
    project.commit(1, add=["src/a.py"])
    project.note(2, "`src/a.py`")
    project.git("switch", "-c", "feature")
    project.commit(3, add=["src/new.py", "src/draft.py"])
    project.note(4, "`src/new.py` and `src/draft.py`")
    project.commit(5, move={"src/a.py": "src/b.py", "src/draft.py": "src/final.py"})
    project.commit(6, write={"src/b.py": lines_of("nothing alike")})
    assert project.fates() == {}

    project.git("switch", "main")
    project.git("merge", "--no-ff", "feature", day=7)
    project.commit(8, move={"src/new.py": "lib/new.py"})
    expected = {"src/a.py": "src/b.py", "src/new.py": "lib/new.py", "src/draft.py": "src/final.py"}
    assert project.fates() == expected


def test_rebased_and_rewritten_history_is_read_again(project):
    start = project.commit(5, add=["src/a.py", "src/b.py"], authored=1)
    project.note(3, "`src/a.py` and `src/b.py`")
    project.commit(6, remove=["src/a.py"])
    assert project.fates() == {"src/a.py": None}
    project.git("reset", "--hard", start)
    project.commit(7, remove=["src/b.py"])
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "--prune=now")
    assert project.fates() == {"src/b.py": None}


def test_the_default_branch_is_the_remotes_unless_the_local_one_is_ahead(machine):
    project = Project(machine, url=URL, branch="release")
    start = project.commit(1, add=["src/a.py", "src/b.py"])
    project.git("branch", "main")
    project.note(2, "`src/a.py` and `src/b.py`")
    pushed = project.commit(3, remove=["src/a.py"])
    assert project.fates() == {}
    project.git("update-ref", "refs/remotes/origin/release", pushed)
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release")
    project.commit(4, remove=["src/b.py"])
    assert project.fates() == {"src/a.py": None, "src/b.py": None}
    project.git("reset", "--hard", start)
    project.git("worktree", "add", machine.home / "side", "main")
    assert project.fates(machine.home / "side") == {"src/a.py": None}


def test_a_checkout_without_a_whole_history_raises_no_alarm_and_says_why(machine):
    project, empty = Project(machine, url=URL), Project(machine, "empty")
    project.commit(1, add=["src/a.py"])
    project.note(2, "`src/a.py`")
    project.note(2, "`src/a.py`", scope="global")
    empty.note(2, "`src/a.py`")
    project.commit(3, move={"src/a.py": "src/b.py"})
    assert len(machine.vault.stale().notes) == 1

    project.git("config", "uploadpack.allowFilter", "true")
    for kind, option in (("shallow", "--depth=1"), ("partial", "--filter=blob:none")):
        clone = machine.home / kind
        project.git("clone", option, project.folder.as_uri(), clone)
        machine.git("remote", "set-url", "origin", URL, cwd=clone)
        found = Vault(cwd=clone).stale()
        assert found.notes == ()
        assert found.unchecked == {"git.example.com/acme/shop": f"{clone} is a {kind} clone"}
    assert len(machine.vault.stale().notes) == 1
    shutil.rmtree(project.folder)
    found = machine.vault.stale()
    assert (found.notes, machine.vault.status().stale) == ((), 0)
    assert "no default branch" in found.unchecked["local/empty"]


def test_the_users_settings_change_nothing_and_the_checkout_is_only_read(machine, project):
    many = [f"old/{number}.py" for number in range(5)]
    project.commit(1, add=[*many, "local.env", "ü.py"], write={"a.py": "load_config()\n"})
    project.note(2, "`old/3.py`, `local.env`, `ü.py` and `load_config`")
    project.git("rm", "--cached", "local.env")
    edited = {path.replace("old/", "new/x"): lines_of(path) + "more\n" for path in many}
    write = edited | {".gitignore": "*.env", "a.py": "pass\n"}
    project.commit(3, remove=["old", "ü.py"], write=write)
    alarm = f"touch {machine.home / 'ran'}"
    (machine.home / ".gitconfig").write_text(
        f"[diff]\nrenames = false\nrenameLimit = 1\nexternal = {alarm}\nnoprefix = true\n"
        f"[log]\nshowSignature = true\n[color]\nui = always\n[core]\nfsmonitor = {alarm}\n"
    )
    (project.folder / "a.py").touch()

    def files():
        return {path: path.stat().st_mtime_ns for path in project.folder.rglob("*")}

    before = files()
    assert project.fates() == {"old/3.py": "new/x3.py", "ü.py": None, "load_config": None}
    assert files() == before
    assert not (machine.home / "ran").exists()

    written = machine.local_state.all_paths(StateFile.CHECKED_NOTES)[0].stat().st_mtime_ns
    assert len(project.fates()) == 3
    assert machine.local_state.all_paths(StateFile.CHECKED_NOTES)[0].stat().st_mtime_ns == written


def test_an_identifier_must_have_been_in_the_code_and_be_gone_from_the_project(project):
    code = "load_config()\nCartView\nmoves_away\nin_the_readme\ncomes_back\n"
    project.commit(1, write={"a.py": code + "went_before\n", "notes.md": "only_in_prose"})
    project.commit(2, write={"a.py": code})
    project.note(
        3,
        "`load_config()`, `CartView`, `moves_away`, `in_the_readme`, `comes_back`, `went_before`, "
        "`only_in_prose`, `never_there`, `came_later`",
    )
    assert project.fates() == {}
    project.commit(4, write={"b.py": "moves_away\ncame_later\n"})
    left = {"a.py": "load_config_file()\n", "b.py": "moves_away", "README.md": "in_the_readme"}
    last = project.commit(5, write=left | {"CHANGELOG.md": "Drop CartView"}, remove=["notes.md"])
    assert project.fates() == {"load_config": None, "CartView": None, "comes_back": None}
    project.commit(6, write={"c.py": "comes_back"})
    (note,) = Vault(cwd=project.folder).stale().notes
    assert [each[:3] for each in note.findings] == [
        ("load_config", None, last),
        ("CartView", None, last),
    ]


def test_a_name_dates_from_when_it_was_written_into_the_note(project):
    project.commit(1, add=["src/first.py", "src/early.py", "src/told.py", "src/known.py"])
    note = project.note(2, "`src/first.py`\n\n`src/told.py` is being removed.")
    project.note(2, "Prefer `lib/known.py` to `src/known.py`.")
    project.commit(3, add=["src/late.py"], remove=["src/early.py", "src/told.py"])
    project.on(4).edit(note.id, body=f"{note.body}\n\n`src/early.py` and `src/late.py`")
    project.commit(5, remove=["src/first.py", "src/late.py"], move={"src/known.py": "lib/known.py"})
    assert project.fates() == {"src/first.py": None, "src/late.py": None}

    renamed = project.on(6).edit(note.id, title="Another title")
    assert renamed.valid_from == may(6)
    assert project.fates() == {"src/first.py": None, "src/late.py": None}
    project.note(7, "Look for `src/first.py` in the history.", supersedes=[renamed.id])
    assert project.fates() == {}


def test_notes_under_another_name_of_the_project_are_checked(machine):
    project, other = Project(machine, url=URL), Project(machine, "blog")
    for each in (project, other):
        each.commit(1, add=["src/a.py"])
        each.commit(3, remove=["src/a.py"])
    aliased = project.note(2, "`src/a.py`", scope="local/old-shop")
    elsewhere = other.note(2, "`src/a.py`")
    machine.vault.merge_projects("local/old-shop", "git.example.com/acme/shop")
    assert {note.id for note in machine.vault.stale().notes} == {aliased.id, elsewhere.id}
    assert [note.id for note in project.on(4).stale().notes] == [aliased.id]
    assert machine.vault.status().stale == 2
