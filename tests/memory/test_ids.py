import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_tool.memory.ids import derive_id, memory_path, project_folder

pytestmark = pytest.mark.quick


# Frozen: a change to any of these would orphan every vault.
VECTORS = [
    ("global", "npm is aliased to npq-hero", (), None, "npm-is-aliased-to-npq-hero-ikc6csghwgcm"),
    (
        "github.com/acme/app",
        "npm is aliased to npq-hero",
        (),
        None,
        "npm-is-aliased-to-npq-hero-bcumv335zu75",
    ),
    ("global", "C++ style", (), None, "c-style-zqeegadjvtwk"),
    ("global", "C# style", (), None, "c-style-36bkjk5rij4t"),
    ("global", "Café Größe", (), None, "cafe-grosse-2c7qkfh57764"),
    ("global", "База данных", (), None, "m-y5ctlvgxdrje"),
    ("global", "数据库迁移", (), None, "m-u4hrflny3z3c"),
    ("global", "배포 규칙", (), None, "m-mx73vxrlxizy"),
    ("global", "किताब", (), None, "m-oovv73nh3m6j"),
    ("global", "AUX", (), None, "aux-mzqcmntxk6gp"),
    ("global", "A", ("b-2", "a-1"), None, "a-zbf65x3pmfyc"),
    ("local/app", "any", (), "claude:sub/user_role.md", "user-role-welgqpczxhe7"),
    (
        "global",
        "any",
        (),
        "markdown:notes/CLAUDE.md#Build steps",
        "claude-build-steps-wxvczk62y4ii",
    ),
]


@pytest.mark.parametrize(("scope", "title", "supersedes", "source", "expected"), VECTORS)
def test_ids_match_the_frozen_vectors(scope, title, supersedes, source, expected):
    assert derive_id(scope, title, supersedes, source) == expected


def test_case_spacing_and_composition_do_not_change_an_id():
    assert derive_id("global", "Café  au lait") == derive_id(
        "global", unicodedata.normalize("NFD", " CAFÉ au LAIT")
    )


@given(st.text(min_size=1), st.text(min_size=1))
def test_a_path_is_short_lower_case_ascii_on_every_system(project, title):
    path = memory_path(f"host/{project}", derive_id("global", title))
    assert set(path) <= set("abcdefghijklmnopqrstuvwxyz0123456789-/.")
    assert len(path) <= 110


def test_a_folder_is_never_a_windows_device():
    assert project_folder("example.com/日本/aux") == "aux-project"
