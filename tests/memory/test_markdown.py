from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from vault_tool.memory import strict_yaml
from vault_tool.memory.foreign_frontmatter import read_note
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.memory.tidy import tidy_body

pytestmark = pytest.mark.quick


TRICKY = ["no", "1.10", "12:30", "a: b", "PR #5", "C:\\new\\t", "plan A:\nb", "2026-02-30", "~"]
text = st.one_of(st.text(min_size=1), st.sampled_from(TRICKY))
values = st.recursive(
    text, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3)
)


@given(text, text, st.lists(text, max_size=3), st.dictionaries(text, values, max_size=3), st.text())
def test_a_memory_survives_a_round_trip(title, description, tags, extra, body):
    memory = Memory(
        title=title,
        description=description,
        scope="global",
        tags=tuple(tags),
        extra=extra,
        valid_from=datetime(2026, 1, 2, tzinfo=UTC),
        body=tidy_body(body.replace("\0", "")),
    )
    assert parse(render(with_derived_id(memory))) == with_derived_id(memory)


@given(text)
def test_other_yaml_readers_see_the_same_text(value):
    assert yaml.safe_load(strict_yaml.dump({"title": value, "tags": [value]})) == {
        "title": value,
        "tags": [value],
    }


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("description: npm: it fails", {"description": "npm: it fails"}),
        ("description: PR #50 broke it", {"description": "PR #50 broke it"}),
        ('name: "Done" means tested', {"name": '"Done" means tested'}),
        ("name: `make` first\n  then test", {"name": "`make` first then test"}),
        ('path: "C:\\new\\table"', {"path": "C:\\new\\table"}),
        ("globs: **/*", {"globs": "**/*"}),
        ("metadata: \n  type: user\n  why: a: b", {"metadata": {"type": "user", "why": "a: b"}}),
        ("on: no\ncontent: 1.10", {"on": "no", "content": "1.10"}),
        ("a: 1\na: 2", {"a": "1", "a (1)": "2"}),
        ("tags:\n- x: y: z\n- b", {"tags": ["x: y: z", "b"]}),
    ],
)
def test_foreign_frontmatter_loses_nothing(block, expected):
    assert read_note(f"---\n{block}\n---\nbody") == (expected, "\nbody")


@pytest.mark.parametrize("note", ["---\nJust a rule above.\n---\nmore", "---\nname: open\n\nbody"])
def test_what_only_looks_like_frontmatter_stays_in_the_body(note):
    assert read_note(note) == ({}, note)
