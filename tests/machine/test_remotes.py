import shutil

import pytest

from tests.machines import REAL_ENVIRONMENT
from vault_tool.machine.remotes import scope_of_remote, scopes_of_address, scopes_of_all_remotes
from vault_tool.memory.scope import normalise_scope

pytestmark = pytest.mark.quick

APP = "git.example.com/employer/app"
URL = f"https://{APP}.git"
SHORTHAND = '[url "https://git.example.com/"]\n\tinsteadOf = work:'
SSH = shutil.which("ssh", path=REAL_ENVIRONMENT["PATH"])


@pytest.fixture
def git_dir(bare):
    return bare.checkout("app") / ".git"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def set_origin(git_dir, url):
    write(git_dir / "config", f'[remote "origin"]\n\turl = {url}\n')


def scope_by_git(machine, git_dir, *options, **env):
    url = machine.git("remote", "get-url", *options, "origin", cwd=git_dir.parent, **env).stdout
    return normalise_scope(url)


@pytest.mark.parametrize(
    "config",
    [
        f'[remote "origin"]\r\n\turl = {URL}\r\n',
        f'\ufeff[remote "origin"]\n\turl = {URL}',
        f'[Remote  "origin"] # mine\n\tURL={URL};old',
        f'[remote "origin"] url = {URL} # "old"',
        f'[core][remote "origin"]\n\turl = "{URL}"',
        f"[remote.Origin]\n\turl = {URL}",
        f'[remote "ori\\gin"]\n\turl = {URL}\n[remote "a"]\n\turl = https://x.org/a',
        f'[remote "origin"]\n#\turl = https://x.org/a\n; [core]\n\tprune\n\turl = {URL}',
        '[remote "origin"]\n\turl = https://git.example.com/"employer"/app',
        '[remote "origin"]\r\n\turl = https://git.example.com/\\\r\nemployer/app',
        '[remote "origin"]\n\turl = "https://me:a#b;c@git.example.com/employer/app"',
        f'[remote "origin"]\n\tnote = "a \\" \\\n[core]"\n\turl = {URL}',
        f'[remote "origin"]\n\turl = {URL}\n\turl = https://x.org/a',
    ],
)
def test_a_config_is_read_as_git_reads_it(bare, git_dir, config):
    write(git_dir / "config", config)
    assert scope_of_remote(git_dir) == scope_by_git(bare, git_dir) == APP


@pytest.mark.parametrize("file", [".gitconfig", ".config/git/config"])
def test_a_shorthand_is_found_in_either_global_config_without_a_last_newline(bare, git_dir, file):
    write(bare.home / ".gitconfig", "[user]\n\tname = me")
    write(bare.home / file, SHORTHAND)
    set_origin(git_dir, "work:employer/app")
    assert scope_of_remote(git_dir) == scope_by_git(bare, git_dir) == APP


def test_git_config_global_replaces_the_usual_files(bare, git_dir, monkeypatch):
    write(bare.home / ".gitconfig", SHORTHAND.replace("git.example.com", "x.org"))
    write(bare.home / "other", SHORTHAND)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(bare.home / "other"))
    set_origin(git_dir, "work:employer/app")
    by_git = scope_by_git(bare, git_dir, GIT_CONFIG_GLOBAL=str(bare.home / "other"))
    assert scope_of_remote(git_dir) == by_git == APP
    assert "x.org/employer/app" in scopes_of_all_remotes(git_dir)


@pytest.mark.parametrize(
    "config",
    [
        "Include none.conf work.conf",
        'Include "with space.conf" # none.conf',
        "Include=~/.ssh/w*.conf",
        'Host "other" "work" # mine\r\n  HostName "git.example.com" # the new one\r\n',
        "Host other # work\n  HostName x.org\nHost work\n  HostName=git.example.com",
        "Host work\n  Include other.conf\n  HostName git.example.com",
    ],
)
def test_an_ssh_config_is_read_as_ssh_reads_it(bare, git_dir, config):
    folder = bare.home / ".ssh"
    for name in ("work.conf", "with space.conf"):
        write(folder / name, "Host work\n  HostName git.example.com\n")
    write(folder / "other.conf", "Host other\n  HostName x.org\n")
    write(folder / "config", config)
    set_origin(git_dir, "work:employer/app")
    assert scope_of_remote(git_dir) == APP
    if SSH:  # with -G it prints its settings, and connects to nothing
        printed = bare.spawn([SSH, "-G", "-F", folder / "config", "work"]).stdout
        assert "hostname git.example.com" in printed.splitlines()


def test_files_that_include_themselves_are_read_to_an_end(bare, git_dir):
    write(bare.home / ".ssh/config", "Include config\n")
    write(bare.home / ".gitconfig", "[include]\n\tpath = .gitconfig\n")
    set_origin(git_dir, "git@git.example.com:employer/app")
    assert scopes_of_all_remotes(git_dir) == [APP]


def test_every_address_of_every_remote_is_listed_once_with_the_projects_own_first(bare, git_dir):
    for arguments in (
        ("add", "backup", "/mnt/backup/app.git"),
        ("add", "upstream", URL),
        ("add", "origin", "git@x.org:me/app.git"),
        ("add", "encrypted", "gcrypt::https://x.org/me/hidden"),
        ("set-url", "--add", "origin", "https://x.org/me/app"),
        ("set-url", "--add", "origin", "https://x.org/me/second"),
        ("set-url", "--push", "upstream", "https://x.org/me/pushed"),
    ):
        bare.git("remote", *arguments, cwd=git_dir.parent)
    first, *others = scopes_of_all_remotes(git_dir)
    assert first == scope_of_remote(git_dir) == "x.org/me/app"
    assert sorted(others) == [APP, "x.org/me/hidden", "x.org/me/pushed", "x.org/me/second"]


@pytest.mark.parametrize("key", ["insteadOf", "pushInsteadOf"])
def test_a_mirror_is_listed_but_does_not_rename_the_project(bare, git_dir, key):
    bare.git("config", "--global", f"url.https://x.org/.{key}", "https://git.example.com/", cwd="/")
    set_origin(git_dir, URL)
    expected = [APP, scope_by_git(bare, git_dir, "--push")]
    assert scopes_of_all_remotes(git_dir) == scopes_of_address(f" {URL}\n") == expected


@pytest.mark.parametrize("heading", ["include", 'includeIf "gitdir:~/app/"'])
def test_a_rule_in_an_included_file_counts(bare, git_dir, heading):
    write(bare.home / ".gitconfig", f"[{heading}]\n\tpath = work.inc\n")
    write(bare.home / "work.inc", SHORTHAND)
    set_origin(git_dir, "work:employer/app")
    assert scope_by_git(bare, git_dir) == APP
    assert APP in scopes_of_all_remotes(git_dir)
    assert APP in scopes_of_address("work:employer/app")


def test_an_address_is_listed_before_and_after_its_shorthand_and_its_alias(bare, git_dir):
    write(bare.home / ".gitconfig", '[url "git@office:employer/"]\n\tinsteadOf = work:\n')
    write(bare.home / ".ssh/config", "Host office\n  HostName git.example.com\n")
    set_origin(git_dir, "work:app")
    expected = [APP, "work/app", "office/employer/app"]
    assert scopes_of_all_remotes(git_dir) == scopes_of_address("work:app") == expected


@pytest.mark.parametrize(
    "heading", ["Host *.example.com", "Match host x.org,git.example.com", "Match all", ""]
)
def test_a_host_that_does_not_name_the_project_is_still_listed(bare, heading):
    write(bare.home / ".ssh/config", f"{heading}\n  HostName 192.0.2.1\nHost b\n  HostName b.org")
    assert scopes_of_address("git@git.example.com:employer/app") == [APP, "192.0.2.1/employer/app"]


def test_a_folder_has_no_scopes(bare, git_dir):
    assert scopes_of_all_remotes(git_dir) == scopes_of_all_remotes(bare.home / "nothing") == []
    assert scopes_of_address("/mnt/backup/app.git") == scopes_of_address("") == []
