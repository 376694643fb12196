from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_tool.memory.file_rules import check_file
from vault_tool.memory.markdown import render
from vault_tool.memory.merge import merge_file
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.memory.threeway import merge_text
from vault_tool.memory.tidy import tidy_body

pytestmark = pytest.mark.quick


BASE = with_derived_id(
    Memory(title="T", scope="global", valid_from=datetime(2026, 1, 1, tzinfo=UTC))
)
bodies = st.lists(st.sampled_from(["a", "b", "c", "d", "e", ""]), max_size=7).map("\n".join)
versions = st.builds(
    lambda **fields: replace(BASE, **fields),
    body=bodies.map(tidy_body),
    tags=st.lists(st.sampled_from("xyz"), unique=True).map(tuple),
    privacy=st.sampled_from(["public", "private", "sensitive"]),
    valid_until=st.sampled_from([None, *(datetime(2026, m, 1, tzinfo=UTC) for m in (2, 3))]),
).map(render)


@given(st.none() | versions, versions, versions)
def test_the_merge_is_symmetric_and_valid(base, one, two):
    merged = merge_file(BASE.path, base, one, two)
    assert merged == merge_file(BASE.path, base, two, one)
    assert not any(check_file(path, data).faults for path, data in merged.items())


@given(bodies, bodies, bodies)
def test_a_clean_merge_keeps_every_new_line(base, one, two):
    merged, clean = merge_text(base, one, two)
    new = {*one.split(), *(two.split() if clean else ())} - {*base.split()}
    assert new <= {*merged.split()}


def test_additions_at_one_place_are_both_kept():
    assert merge_text("a", "a\nc", "a\nb") == ("a\nb\nc", True)


def test_policies_merge_key_by_key():
    one = b'format = 1\n[aliases]\n"local/a" = "x/a"\n'
    two = b'format = 1\n[aliases]\n"local/b" = "x/b"\n'
    (merged,) = merge_file("vault.toml", b"format = 1\n", one, two).values()
    assert b"local/a" in merged
    assert b"local/b" in merged
