"""Gives the package its extras, which are listed in `pyproject.toml`.

No marker can tell musl, as on Alpine, from glibc. So a build on musl leaves out what has no wheel
there, and `[all]` still installs.
"""

from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement
from packaging.tags import platform_tags


class Extras(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        is_musl = any(tag.startswith("musllinux") for tag in platform_tags())
        left_out = self.config["not-on-musl"] if is_musl else []
        extras = {}
        for name, requirements in self.config["extras"].items():
            extras[name] = [each for each in requirements if Requirement(each).name not in left_out]
        metadata["optional-dependencies"] = extras
