import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_tool.clients.json_text import loads_with_comments, with_value

pytestmark = pytest.mark.quick

words = st.sampled_from(["a", "b", "//", "/* x */", 'q"\\', ",]", "é"])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
)
tables = st.dictionaries(words, values, max_size=3)


@given(old=tables, new=tables, indent=st.sampled_from([None, 2, "\t"]), comments=st.booleans())
def test_the_changed_text_says_the_new_value(old, new, indent, comments):
    text = json.dumps(old, indent=indent)
    if comments:
        text = "/* top */" + text.replace("\n", ' // it\'s "}",\n')
    assert loads_with_comments(text) == old
    changed = with_value(text, new)
    if comments:
        emptied = {key: {} for key in loads_with_comments(changed).keys() - new.keys()}
        assert loads_with_comments(changed) == emptied | new
        assert "/* top */" in changed
    else:
        assert json.loads(changed) == new


@pytest.mark.parametrize(
    "text",
    [
        '{"hooks": {"Stop": [1, 2]}, "url": "https://example.com"}',
        '{\n\t"hooks": {\n\t\t"Stop": [\n\t\t\t1 // one\n\t\t]\n\t}\n}\n',
        '// top\n{\n  /* first */ "a": [1,  2], // second\n  "b": 1.50,\n}\n// end',
        "{\n  // nothing yet\n}\n",
        "{}\n",
    ],
)
def test_adding_and_removing_again_leaves_the_very_text(text):
    old = loads_with_comments(text)
    hooks = old.get("hooks", {})
    new = old | {"hooks": hooks | {"Stop": [*hooks.get("Stop", []), {"a": [1]}]}, "mcp": {"a": 1}}
    changed = with_value(text, new)
    assert loads_with_comments(changed) == new
    assert with_value(changed, old) == text


def test_a_section_with_only_comments_stays():
    text = '{\n  "mcp": {\n    // "mine": {}\n  }\n}\n'
    assert with_value(with_value(text, {"mcp": {"ours": 1}}), {}) == text
    assert "// mine" in with_value('{"a": [{\n// mine\n}]}', {})
    assert with_value("// only this", {"a": 1}) == '// only this\n{\n  "a": 1\n}\n'


def test_an_error_names_the_line_that_the_user_sees():
    with pytest.raises(ValueError, match="line 4"):
        loads_with_comments('{\n/* one\ntwo */\n"a" 1}')
