import inspect
import os
import re
import sys
from pathlib import Path

import pytest

from tests.machines import PROJECT, Machine
from tests.test_promises import commands, flags
from vault_tool import Vault
from vault_tool.machine.config import Config

PAGES = [*sorted(PROJECT.glob("*.md")), *sorted((PROJECT / "docs").glob("*.md"))]


def page(name):
    return (PROJECT / name).read_text(encoding="utf-8")


def test_every_command_flag_and_setting_is_documented():
    reference = page("docs/commands.md")
    for name, command in commands().items():
        rows = "".join(row for row in reference.split("\n") if re.search(f"`{name}[ `]", row))
        assert rows, name
        assert f"Example: `vault-tool {name.replace('recall', 'search')}" in command.help
        for flag in set(flags(command)) - {"--json", "--vault", "-y"}:
            assert flag in rows, (name, flag)
    assert all(f"`{name}`" in page("docs/configuration.md") for name in Config._fields)


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links_lead_somewhere(file):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", file.read_text("utf-8")):
        target = file.parent / (path or file.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text("utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
def test_the_readme_takes_two_empty_machines_to_shared_recall(bare, remote, tmp_path):
    lines = "\n".join(re.findall(r"(?m)^vault-tool .+", page("README.md")))
    script = "set -e\n" + re.sub(r"git@\S+", str(remote), lines)
    path = f"{bare.env['PATH']}{os.pathsep}{Path(sys.executable).parent}"
    assert "Production is still on 14" in bare.spawn(script, PATH=path).stdout
    second = Machine(tmp_path / "second")
    second.spawn("\n".join(script.split("\n")[:2]), PATH=path)
    assert "still on 14" in second.prompt("which postgres does staging run")


def test_the_readme_quotes_the_demo_truly(bare):
    (excerpt,) = re.findall(r"(?s)```text\n(.*?)```", page("README.md"))
    assert set(excerpt.splitlines()) <= set(bare.run("demo").stdout.splitlines())


def test_the_api_example_runs(bare):
    (example,) = re.findall(r"(?s)```python\n(.*?)```", page("docs/api.md"))
    assert "not_found" in bare.spawn([sys.executable, "-c", example]).stdout


def test_every_method_of_vault_is_documented_with_its_arguments():
    documented = dict(re.findall(r"`(?:Vault\.)?(\w+)\((.*?)\)`", page("docs/api.md")))
    for name, method in inspect.getmembers(Vault, callable):
        if not name.startswith("_"):
            arguments = [word for word in inspect.signature(method).parameters if word != "self"]
            without_defaults = re.sub(r"=[^,]*", "", documented[name])
            assert re.findall(r"\w+", without_defaults) == arguments, name


@pytest.mark.parametrize("name", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_source_files_that_a_page_names_exist(name):
    files = [*PROJECT.glob("vault_tool/**/*.py"), *PROJECT.glob("tests/**/*.py")]
    for named in re.findall(r"`([a-z_/]+\.py)`", page(name)):
        assert any(file.match(named) for file in files), named
