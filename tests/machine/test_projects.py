import pytest

from vault_tool import VaultError
from vault_tool.machine.claude_notes import projects_of_notes
from vault_tool.machine.config import load_config
from vault_tool.machine.projects import scope_of
from vault_tool.memory.scope import encode_path

pytestmark = pytest.mark.quick


def scope_of_claude_project(folder_name):
    return projects_of_notes(folder_name, known=[])[0].scope


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/Acme/App.git",
        "https://user:word@github.com/acme/app/",
        "git@github.com:acme/app.git",
        "ssh://git@ssh.github.com:443/acme/app.git",
        "git@github.com-personal:acme/app",
        "work:acme/app.git",
        "gh:acme/app",
    ],
)
def test_every_address_of_a_repository_gives_one_scope(bare, url):
    (bare.home / ".ssh").mkdir()
    (bare.home / ".ssh/config").write_text("Include more\n")
    (bare.home / ".ssh/more").write_text(
        "Host other\n HostName x.org\nHost work\n HostName github.com"
    )
    (bare.home / ".gitconfig").write_text('[url "git@github.com:"]\n\tinsteadOf = gh:\n')
    checkout = bare.checkout("my_app.v2", url)
    assert scope_of(checkout / "src") == "github.com/acme/app"
    assert scope_of_claude_project(encode_path(str(checkout))) == "github.com/acme/app"


@pytest.mark.parametrize(
    "name",
    [
        "-home-dev-book-tracker",
        "C--Users-sam-book-tracker",
        "-Users-x-book-tracker",
        "D--book-tracker",
    ],
)
def test_a_project_without_a_checkout_is_named_without_the_home_folder(name):
    assert scope_of_claude_project(name) == "local/book-tracker"


def test_a_worktree_belongs_to_its_main_checkout(bare):
    checkout = bare.checkout("app")
    bare.git("commit", "--allow-empty", "-m", "x", cwd=checkout)
    bare.git("worktree", "add", "../feature", cwd=checkout)
    assert scope_of(bare.home / "feature") == "local/app"
    assert scope_of_claude_project(encode_path(str(checkout))) == "local/app"


@pytest.mark.parametrize("text", ['exlude = ["a"]', 'exclude = "a"', "exclude = ["])
def test_a_mistake_in_the_config_is_refused_rather_than_ignored(bare, text):
    bare.configure(text)
    with pytest.raises(VaultError, match=r"config\.toml"):
        load_config()
