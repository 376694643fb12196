"""The quick ways to read and to validate a file accept nothing that the full ones refuse."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from vault_tool.memory import schema, strict_yaml
from vault_tool.shipped import shipped

pytestmark = pytest.mark.quick

VALUE = st.text(alphabet="ab1é_ -./:#,[]{}\"'\\&*!|>%@`?~\t\u2028", max_size=8)
LINE = st.one_of(
    st.builds("{}: {}".format, st.sampled_from(["id", "title", "no"]), VALUE),
    st.builds("title: a{}".format, VALUE),
    st.builds('reason: "{}"'.format, VALUE),
    st.builds("tags: [a{}]".format, VALUE),
    st.sampled_from(["extra:", "extra: ", "no:", "  no:", "  id: a", "  Id: [a]", "   id: a"]),
    st.builds("  title: a{}".format, VALUE),
    VALUE,
)
JSON = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(-1, 2), st.floats(-1, 2), VALUE),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(VALUE, inner, max_size=2),
    max_leaves=4,
)
TIME = "2026-01-01T00:00:00Z"
ID = "a-aaaaaaaaaaaa"
VALID = {
    "memory": {"id": ID, "title": "A", "type": "user", "scope": "global", "valid_from": TIME},
    "tombstone": {"id": ID, "supersedes": [], "time": TIME},
    "grade": {"id": ID, "grade": "worked", "by": "owner", "sequence": 1, "time": TIME},
    "cues": {"id": ID, "by": "agent", "text": "a" * 12, "sequence": 1, "time": TIME},
    "vault": {"format": 1},
}


@settings(max_examples=3000)
@given(st.lists(LINE, min_size=1, max_size=4))
def test_simple_frontmatter_is_read_as_pyyaml_reads_it(lines):
    block = "\n".join(["", *lines, ""])
    fields = strict_yaml.load_if_simple(block)
    assert fields is None or fields == strict_yaml.load_with_pyyaml(block)


def test_what_the_tool_usually_writes_is_simple():
    fields = {"title": "Port 80: why", "tags": ["a", "1b"], "valid_from": TIME, "scope": "a.b/c"}
    fields["extra"] = {"originSessionId": "1a-2b", "paths": ["src/a.py"]}
    assert strict_yaml.load_if_simple(strict_yaml.dump(fields)) == fields


@pytest.mark.parametrize("kind", VALID)
@given(data=st.data())
def test_the_quick_validator_accepts_only_what_jsonschema_accepts(kind, data):
    rules = json.loads(shipped(f"schemas/{kind}.schema.json").read_bytes())
    assert schema.is_certainly_valid(kind, VALID[kind])
    key = data.draw(st.sampled_from([*rules["properties"], "unknown"]))
    value = VALID[kind] | {key: data.draw(JSON)}
    if schema.is_certainly_valid(kind, value):
        assert Draft202012Validator(rules).is_valid(value)
