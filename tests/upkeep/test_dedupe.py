"""What `dedupe` reports, and what the owner can do about it."""

import os

import pytest

from tests.machines import sync_all
from vault_tool import Audience, Vault, VaultError
from vault_tool.recall.similarity import relation
from vault_tool.recall.statement import Statement

RULE = "Always run the linter before committing changes to the {} repository."
KILN = """The kiln in the back shed takes nine hours to reach cone six, and must cool overnight.

**Why:** a shelf cracked last spring when someone opened the door early, which ruined a whole order.

**How to apply:** book firings in the paper diary beside the wheel. Never leave the vent closed
during the first hour. Glazed pieces go on stilts, and bisque ware may be stacked."""
KILN_REWORDED = """* Reserve firings in the paper diary next to the wheel.
* The back shed's kiln needs nine hours to get to cone six, and has to cool overnight.
* Do not leave the vent shut in the first hour.
* Last spring a shelf cracked because somebody opened the door too soon, ruining an order."""
KILN_REPAIRS = """The kiln in the back shed got new elements in March, from the supplier in town.
Its thermocouple reads a little low, so glazed pieces on the bottom shelf come out underfired. Test
each firing with a cone, and write the result in the diary. The door seal is due for a change."""


def statement(text):
    return Statement(text, None, "")


@pytest.mark.parametrize("cosine", [None, 0.99])
@pytest.mark.parametrize(
    ("one", "two"),
    [
        ("The dev server listens on port 8080", "The dev server listens on port 9090"),
        (RULE.format("Atlas"), RULE.format("Borealis")),
        ("Install the project packages with npm", "Install the project packages with pnpm"),
        (
            "Run the migrations on the staging database",
            "Don't run the migrations on the staging database",
        ),
        (
            "Prefer tabs to spaces in every source file",
            "Prefer spaces to tabs in every source file",
        ),
        ("Back up the database before the migration", "Back up the database after the migration"),
        ("Test coverage must stay above 80%", "Test coverage must stay above 95%"),
        ("周五可以部署到生产环境", "周五不可以部署到生产环境"),
        (KILN, KILN.replace("nine", "ten")),
        (KILN, KILN.replace("Never leave", "Leave")),
    ],
)
def test_a_number_name_or_negation_is_never_a_duplicate(one, two, cosine):
    assert relation(statement(one), statement(two), cosine) == "disagreement"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("It is started by systemd, as the user billing.", "They live in the journal for a week."),
        ("It is planned around the nightly batch.", "They are merged into one file each hour."),
        ("Restart it when a deploy is in progress.", "Once the upload is done, they are deleted."),
    ],
)
def test_words_of_progress_in_another_sense_make_no_update(earlier, later):
    worker = Statement("Billing worker", None, earlier)
    assert relation(worker, Statement("Billing worker logs", None, later)) is None


def test_two_projects_may_each_have_their_own_number():
    one, two = (statement(f"The dev server listens on port {port}") for port in (8080, 9090))
    assert relation(one, two, apart=True) is None
    assert relation(one, one, apart=True) == "duplicate"


@pytest.fixture(params=["words", "meaning"])
def either(request):
    if request.param == "meaning":
        request.getfixturevalue("with_model")


def test_rewordings_and_progress_are_reported_and_never_retired(either, machine, vault):
    vault.remember("Lint first", RULE.format("main"))
    second = vault.remember("Linting", RULE.format("main").replace("committing", "you commit"))
    assert [alike.kind for alike in second.similar] == ["duplicate"]
    vault.remember("Firing", KILN, scope="pottery")
    assert not vault.remember("Kiln repairs", KILN_REPAIRS, scope="pottery").similar
    (alike,) = vault.remember("Using the kiln", KILN_REWORDED, scope="studio").similar
    assert alike.command.endswith("--scope global")
    for stage in ("80% ready", "95% ready", "public"):
        vault.remember(f"The SDK repo is {stage}")
    vault.remember("The billing rewrite is 50% done")
    vault.remember("Billing worker", "It is started by systemd, as the user billing.")
    vault.remember("Billing worker logs", "They live in the journal for a week.")

    report = machine.json("dedupe", "--yes")
    found = [(group["kind"], len(group["memories"]), group["retire"]) for group in report["groups"]]
    assert sorted(found) == [("duplicate", 2, []), ("duplicate", 2, []), ("progress", 3, [])]
    assert (report["retired"], len(vault.list())) == ([], 11)
    assert vault.stats()["duplicates"] == 4


def test_inventories_that_disagree_are_shown_side_by_side(machine, vault):
    inventory = "Shell: zsh\nNode: {}\nPython: 3.11 through pyenv\nEditor: neovim\nDocker: rootless"
    vault.remember("Machine inventory", inventory.format(20))
    (alike,) = vault.remember("Installed tools", inventory.format(22)).similar
    lines = machine.run("dedupe", "--yes").stdout.splitlines()
    assert any("Node: 20" in line and "Node: 22" in line for line in lines)
    assert len(vault.list()) == 2
    machine.run(*alike.command.split()[1:])
    assert [memory.title for memory in vault.list()] == ["Installed tools"]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_at_a_terminal_the_owner_decides_pair_by_pair(machine, vault):
    for title in ("Lint first", "Lint first, again"):
        vault.remember(title, RULE.format("main"))
    for stage in ("20% done", "60% done", "90% done", "finished"):
        vault.remember(f"The tax export is {stage}")
    vault.remember("Firing", KILN, scope="pottery")
    vault.remember("Using the kiln", KILN_REWORDED, scope="studio")
    machine.at_a_terminal("dedupe", "--dry-run", typing="y\n")
    assert len(vault.list()) == 8

    # Retire the copy; retire, keep for good and skip the updates; think better of the kiln.
    said = machine.at_a_terminal("dedupe", typing="y\nwhat\nl\nb\n\nl\nn\n")
    assert "The other is only for " in said
    retired = sorted(memory.reason[:12] for memory in vault.list(all=True) if not memory.live)
    assert retired == ["A duplicate ", "Overtaken by"]
    left = {memory.title for group in vault.dedupe() for memory in group.earlier}
    assert {"The tax export is 90% done"} == {title for title in left if "tax" in title}


def test_a_dismissal_holds_on_all_machines_and_for_later_versions(pair):
    first, second = pair
    one = first.vault.remember("Staging database", RULE.format("main"), scope="shop").memory
    two = first.vault.remember("Wombat takeover", RULE.format("main"), scope="shop").memory
    assert first.json("dedupe", "--dismiss", "staging", "wombat")["dismissed"] == [one.id, two.id]
    before = first.tree()
    first.vault.dismiss([two.id, one.id])
    assert first.tree() == before
    sync_all(first, second)

    assert not second.vault.dedupe()
    assert not second.vault.remember(one.title, RULE.format("shop"), scope="shop").similar
    second.vault.edit(two.id, title="Production database")
    assert not second.vault.dedupe()
    (record,) = (second.root / "dismissals").glob("staging*")
    assert "wombat" not in record.read_text()
    assert second.vault.remember("Third", RULE.format("main"), scope="shop").similar


def test_only_the_owner_dismisses_and_only_two_or_more(machine, vault):
    for title in ("Ant", "Bee"):
        vault.remember(title)
    for ids, code in (([], "usage"), (["ant", "ant"], "usage"), (["ant", "cow"], "not_found")):
        with pytest.raises(VaultError) as error:
            vault.dismiss(ids)
        assert error.value.code == code
    with pytest.raises(VaultError, match="for the owner"):
        Vault(audience=Audience.AGENT).dismiss(["ant", "bee"])
    assert machine.json("dedupe", "ant", "bee", code=None)["error"]["code"] == "usage"
    assert not (machine.root / "dismissals").exists()


def test_setup_ends_with_a_count_and_says_that_no_client_was_connected(machine, vault):
    for title in ("Ant", "Bee", "Cow"):
        vault.remember(title, RULE.format("main"))
    del machine.env["CLAUDE_CONFIG_DIR"]  # it would count as a sign of Claude Code
    *_, count, clients = machine.run("setup", "--yes", code=None).stdout.splitlines()
    assert count.startswith("Found 2 pairs of memories that look alike.")
    assert clients.startswith("No client was connected")


def test_two_things_with_their_own_numbers_do_not_disagree(vault):
    vault.remember("Redis port", "Redis listens on port 6380 in development.")
    vault.remember("Mailhog port", "Mailhog listens on port 8025 in development.")
    assert not vault.dedupe()
    vault.remember("Port of Redis", "Redis listens on port 6381 in development.")
    assert "disagreement" in [group.kind for group in vault.dedupe()]
