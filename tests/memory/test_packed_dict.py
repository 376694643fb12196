"""A packed dict behaves as a dict does, and unpacks little."""

import marshal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_tool.memory.packed_dict import PackedDict

KEYS = st.sampled_from([*(f"key {number}" for number in range(60)), "", "ü", "\udcff"])
CHANGES = st.lists(st.tuples(KEYS, st.none() | st.integers(0, 2)), max_size=80)


def changed(mapping, changes):
    mapping = mapping.copy()
    for key, value in changes:
        if value is None:
            mapping.pop(key, None)
        else:
            mapping[key] = value
    return mapping


def reloaded(packed_dict):
    return PackedDict(*packed_dict.packed())


@given(CHANGES, CHANGES, CHANGES)
def test_it_agrees_with_a_dict_across_packing_and_copying(first, ours, theirs):
    plain, packed = changed({}, first), reloaded(changed(PackedDict(), first))
    our_plain, our_packed = changed(plain, ours), changed(packed, ours)
    their_plain, their_packed = changed(plain, theirs), changed(packed, theirs)

    assert list(packed.items()) == sorted(plain.items())
    assert list(our_packed.items()) == sorted(our_plain.items())
    assert len(our_packed) == len(our_plain)
    differing = sorted({key for key, _ in our_plain.items() ^ their_plain.items()})
    for other in (their_packed, reloaded(their_packed)):
        assert our_packed.keys_differing_from(other) == differing
        assert (our_packed == other) == (our_plain == their_plain)


def test_a_missing_key_raises():
    packed = reloaded(changed(PackedDict(), [("here", 1)]))
    del packed["here"]
    for key in ("here", "never"):
        with pytest.raises(KeyError):
            packed[key]
        with pytest.raises(KeyError):
            del packed[key]


def test_to_change_one_key_and_compare_unpacks_one_part(monkeypatch):
    before = reloaded(changed(PackedDict(), [(str(number), number) for number in range(1000)]))
    loaded, loads = [], marshal.loads
    monkeypatch.setattr(marshal, "loads", lambda part: loaded.append(part) or loads(part))
    after = changed(before, [("7", 8)])
    assert (after.keys_differing_from(before), len(after), len(loaded)) == (["7"], 1000, 1)
