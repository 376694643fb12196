"""What counts as a name in a note, and when the note itself says that the name is gone."""

import pytest

from vault_tool.upkeep.staleness.mentions import IDENTIFIER, mentions_in
from vault_tool.upkeep.staleness.removals import said_to_be_gone

pytestmark = pytest.mark.quick


def names(text, *, identifiers=False):
    mentions = mentions_in(text, ["/work/shop/"])
    return {each.name for each in mentions if (each.kind == IDENTIFIER) == identifiers}


@pytest.mark.parametrize(
    "text",
    [
        "See `src/a.ts`.",
        "See src/a.ts.",
        "(see src/a.ts), and **src/a.ts**; _src/a.ts_! src/a.ts's job",
        "[the cart](./src/a.ts#L3)",
        "`src/a.ts:12:4` and `src/a.ts::test_total`",
        "`/work/shop/src/a.ts`",
        "`src\\a.ts`",
        "@src/a.ts",
        "```sh\nnode --entry=src/a.ts\n```",
        "設定はsrc/a.tsにある。",
    ],
)
def test_a_path_is_found_however_it_is_written(text):
    assert "src/a.ts" in names(text)
    assert not names(text) & {"a.ts", "src/a.ts."}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("`app/(shop)/[id]/page.tsx`", "app/(shop)/[id]/page.tsx"),
        ("Read `docs/User Guide.md` first", "docs/User Guide.md"),
        ("Read docs/User Guide.md first", "docs/User Guide.md"),
        ("[guide](docs/User%20Guide.md)", "docs/User Guide.md"),
        ("`docs/設計.md`", "docs/設計.md"),
        ("The Dockerfile pins it", "Dockerfile"),
        ("`.env.example` and `.nvmrc`", ".nvmrc"),
        ("under `src/old/`.", "src/old/"),
    ],
)
def test_unusual_names_are_found(text, name):
    assert name in names(text)


def test_what_points_elsewhere_or_is_a_pattern_is_no_path():
    text = (
        "https://example.com/src/a.ts, `/etc/shop/a.conf`, `~/a.json`, `../blog/a.md`, "
        "`*.test.ts`, `<name>/a.md`, `res.json()`, `HEAD~1:a.py`, `build`, e.g"
    )
    assert names(text) <= {"e.g"}


def test_only_distinctive_words_in_code_spans_are_identifiers():
    text = (
        "`load_config()`, `Cart.addItem`, `MAX_RETRIES=3`, `tests/a_b.py::test_total`, "
        "`HTTPClient`; not plain_prose, `main`, `Cart`, `isOk`, `POST`, `__init__`, "
        "`user_notes.md`, `door_<n>`, `src/my_folder/`\n```\nin_a_block `quoted_there`\n```"
    )
    expected = {"load_config", "addItem", "MAX_RETRIES", "test_total", "HTTPClient"}
    assert names(text, identifiers=True) == expected


def is_said_to_be_gone(text):
    mentions = mentions_in(text, [])
    (mention,) = [each for each in mentions if each.name in ("src/a.py", "old_name")]
    return said_to_be_gone(text, mention, mentions)


@pytest.mark.parametrize(
    "text",
    [
        "`src/a.py` was removed.",
        "The `src/a.py` script has since been deleted, so do not look for it.",
        "`src/a.py` and `src/b.py` are gone.",
        "src/a.py no longer exists",
        "`src/a.py` (deleted in May) had the parser.",
        "`src/a.py` is being renamed.",
        "`src/a.py` is now `lib/a.py`",
        "`src/a.py` moved to the other package",
        "We removed `src/b.py`, `src/c.py` and `./src/a.py`.",
        "Deleted the old `src/a.py`.",
        "We removed the nightly importer (`src/a.py`).",
        "[The importer](src/a.py) was removed.",
        "`src/a.py` and its tests were deleted.",
        "Do not look for `src/a.py`: it's gone.",
        "`src/a.py` had the parser until it was removed.",
        "`src/a.py` had the parser; removed in May.",
        "Moved the parser from `src/a.py` to `lib/`.",
        "The parser (formerly `src/a.py`) is slow.",
        "The parser used to live in `src/a.py`.",
        "Do not import `src/a.py`. It was removed in May.",
        "Do not import `src/a.py`; we deleted it.",
        "`src/a.py` had the parser, but it is gone.",
        "The parser in `src/a.py`\nwas removed.",
        "Removed files:\n\n- `src/b.py`\n- `src/a.py`",
        "`Cart.old_name()` was renamed.",
        "`src/a.py` wurde gelöscht.",
        "`src/a.py` 已删除。",
    ],
)
def test_a_note_may_say_that_a_name_is_gone(text):
    assert is_said_to_be_gone(text)


@pytest.mark.parametrize(
    "text",
    [
        "`src/a.py` removes old rows.",
        "Deleted users are purged by `src/a.py`.",
        "We removed the retry from `src/a.py`.",
        "The retry was removed from `src/a.py`.",
        "The retry was folded into `src/a.py`.",
        "If `src/a.py` is deleted, the build fails.",
        "Use `src/a.py`, which will be removed next year.",
        "We removed the flag and updated `src/a.py`.",
        "`src/a.py` sorts new, changed and deleted rows.",
        "Never delete `src/a.py`.",
        "`src/a.py` must never be deleted.",
        "`src/a.py` deleted all rows once.",
        "`src/a.py` lists the removed users.",
        "`src/b.py` was removed; use `src/a.py`.",
        "`src/a.py` has the parser, and `src/b.py` was removed.",
        "`src/a.py` replaced `src/b.py`.",
        "The parser moved to `src/a.py`.",
        "Use `src/a.py`. The old flag was removed.",
        "Call `old_name` for rows that were deleted.",
        "Requests go `src/a.py` → `src/b.py` → `src/c.py`.",
        "`src/a.py` calls `src/removed.py`.",
    ],
)
def test_words_of_removal_about_something_else_hide_nothing(text):
    assert not is_said_to_be_gone(text)
