import pytest

from tests.across_vaults.helpers import EMPLOYER, EMPLOYER_APP
from tests.machines import Machine, new_remote
from vault_tool import Vault


@pytest.fixture
def personal(bare, remote):
    """A machine whose default vault has a remote."""
    return bare.init(remote)


@pytest.fixture
def app(personal):
    """The employer's checkout."""
    return personal.checkout("code/app", EMPLOYER_APP)


@pytest.fixture
def hobby(personal):
    return personal.checkout("code/hobby", "https://git.example.com/me/hobby.git")


@pytest.fixture
def work_remote(tmp_path):
    return new_remote(tmp_path / "work.git")


@pytest.fixture
def team_remote(tmp_path):
    return new_remote(tmp_path / "team.git")


@pytest.fixture
def work(personal, app, work_remote):
    """The folder of a work vault for the employer's projects."""
    folder = personal.home / "work-vault"
    Vault.add_vault("work", folder, remote=work_remote, projects=[EMPLOYER])
    return folder


@pytest.fixture
def team(personal, app, team_remote):
    """The folder of a team vault for the employer's projects."""
    folder = personal.home / "team-vault"
    Vault.add_vault("team", folder, remote=team_remote, projects=[EMPLOYER], team=True)
    return folder


@pytest.fixture
def teammate(team, team_remote, tmp_path):
    """Another person's machine, with the same team vault and checkout."""
    machine = Machine(tmp_path / "teammate")
    (machine.home / ".gitconfig").write_text("[user]\nname = A Teammate\nemail = t@example.com\n")
    machine.app = machine.checkout("app", EMPLOYER_APP)
    machine.team = machine.home / "team-vault"
    with machine.active():
        machine.init()
        Vault.add_vault("team", machine.team, remote=team_remote, projects=[EMPLOYER], team=True)
    return machine


@pytest.fixture
def second(personal, remote, tmp_path):
    """The owner's other machine, which has only the default vault."""
    personal.vault.sync()
    machine = Machine(tmp_path / "second")
    with machine.active():
        return machine.init(remote)
