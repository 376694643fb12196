"""What the package asks for on each system. `.ci/installs` really installs it."""

import pytest
from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager
from packaging.requirements import Requirement

from tests.machines import PROJECT

pytestmark = pytest.mark.quick


def needed_by_all(**system):
    extras = ProjectMetadata(str(PROJECT), PluginManager()).core.optional_dependencies
    requirements = map(Requirement, extras["all"])
    return {each.name for each in requirements if not each.marker or each.marker.evaluate(system)}


@pytest.mark.parametrize(("python", "has_a_wheel"), [("3.13", True), ("3.14", False)])
def test_an_intel_mac_is_asked_for_onnxruntime_only_where_it_has_a_wheel(python, has_a_wheel):
    mac = {"sys_platform": "darwin", "platform_machine": "x86_64", "python_version": python}
    assert ("onnxruntime" in needed_by_all(**mac)) == has_a_wheel


def test_a_build_on_alpine_asks_for_nothing_that_lacks_a_wheel_there(monkeypatch):
    monkeypatch.setattr("packaging.tags.platform_tags", lambda: ["musllinux_1_2_x86_64"])
    needed = needed_by_all()
    assert "mcp" in needed
    assert not needed & {"onnxruntime", "ast-grep-py"}


def test_help_shows_no_type_after_a_flag(bare):
    assert "bool" not in bare.run("sync", "--help").stdout.lower()


def test_windows_on_arm_is_not_asked_to_build_the_parser():
    assert "ast-grep-py" not in needed_by_all(sys_platform="win32", platform_machine="ARM64")
    assert "ast-grep-py" in needed_by_all(sys_platform="win32", platform_machine="AMD64")
