import pytest

from vault_tool.recall.similarity import Statement, relation

RULE = "Always run the linter before committing changes to the {} repository."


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
    ],
)
def test_a_number_name_or_negation_is_never_a_duplicate(one, two, cosine):
    assert relation(Statement(one, None, ""), Statement(two, None, ""), cosine) == "disagreement"


@pytest.fixture(params=["words", "meaning"])
def either(request):
    if request.param == "meaning":
        request.getfixturevalue("with_model")


def test_duplicates_and_progress_are_retired_only_when_confirmed(either, machine, vault):
    machine.with_examples()
    vault.remember("Lint first", RULE.format("main"))
    second = vault.remember("Linting", RULE.format("main").replace("committing", "you commit"))
    assert [alike.kind for alike in second.similar] == ["duplicate"]
    for title in (
        "The SDK repo is 80% ready",
        "The SDK repo is 95% ready",
        "The SDK repo is public",
    ):
        vault.remember(title)
    vault.remember("The billing rewrite is 50% done")
    report = machine.json("dedupe")
    assert sorted((g["kind"], len(g["retire"])) for g in report["groups"]) == [
        ("duplicate", 1),
        ("progress", 2),
    ]
    assert (report["retired"], len(vault.list())) == ([], 13)
    assert len(machine.json("dedupe", "--yes")["retired"]) == 3
    assert [m.title for m in vault.list() if "SDK" in m.title] == ["The SDK repo is public"]
    assert machine.json("dedupe")["groups"] == []


def test_inventories_that_disagree_are_shown_side_by_side(either, machine, vault):
    inventory = "Shell: zsh\nNode: {}\nPython: 3.11 through pyenv\nEditor: neovim\nDocker: rootless"
    vault.remember("Machine inventory", inventory.format(20))
    (alike,) = vault.remember("Installed tools", inventory.format(22)).similar
    lines = machine.run("dedupe", "--yes").stdout.splitlines()
    assert any("Node: 20" in line and "Node: 22" in line for line in lines)
    assert len(vault.list()) == 2
    machine.run(*alike.command.split()[1:])
    assert [memory.title for memory in vault.list()] == ["Installed tools"]
