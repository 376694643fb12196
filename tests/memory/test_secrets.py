import json
import random
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.machines import TOKEN
from tests.memory.secret_lines import dummies, harmless
from vault_tool.memory.file_rules import secret_faults
from vault_tool.memory.ids import derive_id, short_hash
from vault_tool.memory.layout import record_file, tombstone
from vault_tool.memory.markdown import render
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.memory.secrets import find_secrets, format_1, redact
from vault_tool.memory.signatures import approval_hash, signed
from vault_tool.memory.text_hash import text_hash

pytestmark = pytest.mark.quick


NOISE = "x7Kq2mV9" * 6


@pytest.mark.parametrize(
    "secret",
    [
        TOKEN,
        "AKIA" + "Q7" * 8,
        "github_pat_" + NOISE,
        "sk-ant-api03-" + NOISE,
        "sk-proj-" + NOISE,
        "AIza" + NOISE[:35],
        "hf_" + NOISE,
        "xoxb-" + NOISE,
        f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{NOISE}\n-----END RSA PRIVATE KEY-----",
        f"postgres://app:{NOISE[:10]}@db/app",
        f"DB_PASSWORD={NOISE[:14]}",
        f"The password is `{NOISE[:14]}`",
    ],
)
def test_a_credential_is_found_and_redacted(secret):
    cleaned = redact(f"before {secret} after")
    assert "(redacted " in cleaned
    assert cleaned.startswith("before ")
    assert cleaned.endswith(" after")
    assert not find_secrets(cleaned)
    assert NOISE[:10] not in cleaned


@pytest.mark.parametrize(
    "text",
    [
        "password: ask the owner",
        'commit "6c589ca7f32efdef7aec2a4f98ad20f223fea60c"',
        "token = ${GITHUB_TOKEN2}",
        "postgres://user:password@localhost/db",
        "api_key: os.environ['KEY_2']",
        "the task-sk-learn pipeline",
    ],
)
def test_talk_about_credentials_is_not_one(text):
    assert not find_secrets(text)


@pytest.mark.parametrize("gap", ["", "\n\n"])
def test_secrets_on_both_sides_of_the_frontmatters_end_are_redacted_in_place(gap):
    def note(value):
        return f"---\ntitle: Use {value}\n---\n{gap}Use {value} here.{gap}"

    assert redact(note(TOKEN)) == note("(redacted GitHub token)")


def test_a_private_key_that_starts_in_the_frontmatter_is_found():
    key = f"-----BEGIN RSA {'PRIVATE'} KEY-----\n---\n{NOISE}\n-----END RSA PRIVATE KEY-----"
    assert NOISE not in redact(f"---\ntitle: {key}")


def test_a_key_that_starts_inside_another_secret_is_redacted_to_its_end():
    marker = "PRIVATE KEY-----"
    text = f"secret={NOISE}:-----BEGIN {marker}\n{'MIIE' * 16}\n-----END {marker}\nThe rest."
    assert redact(text) == "secret=(redacted password or key)\nThe rest."


def values_in(text, find=find_secrets):
    return [text[secret.start : secret.end] for secret in find(text)]


def test_each_dummy_is_found_with_nothing_around_it():
    wrong = [dummy.line for dummy in dummies() if values_in(dummy.line) != [dummy.value]]
    assert wrong == []


def test_nearly_all_dummies_are_found_whatever_is_drawn():
    lines = [dummy.line for seed in range(1, 11) for dummy in dummies(seed)]
    missed = [line for line in lines if not find_secrets(line)]
    assert len(missed) <= 0.005 * len(lines), missed


def test_each_harmless_line_is_kept_whole():
    assert [line for line in harmless() if redact(line) != line] == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_note_of_all_the_lines_loses_its_dummies_and_nothing_else(newline):
    kept = "\n\n".join(harmless()).replace("\n", newline)
    leaky = "\n\n".join(dummy.line for dummy in dummies()).replace("\n", newline)
    cleaned = redact(f"İstanbul {leaky}{newline * 2}{kept}")
    assert cleaned.endswith(kept)
    assert [dummy for dummy in dummies() if dummy.value in cleaned] == []
    assert not find_secrets(cleaned)


def test_a_very_long_value_is_redacted_to_its_end():
    assert redact(f"token={NOISE * 100} next") == "token=(redacted password or key) next"


def test_a_fingerprint_is_the_hash_of_the_value():
    assert find_secrets("DB_PASS=hunter22")[0].fingerprint == short_hash(b"hunter22")


def test_a_credential_keeps_the_fingerprint_that_the_released_check_gave_it():
    for dummy in dummies():
        released = format_1.find_secrets(dummy.line)
        if released:
            assert find_secrets(dummy.line)[0].fingerprint == released[0].fingerprint, dummy


def test_an_allowed_value_stays_while_another_goes():
    text = f"The password is {NOISE[:12]}. DB_PASS=hunter22"
    allowed = [short_hash(f"{NOISE[:12]}.".encode())]
    assert redact(text, allowed) == text.replace("hunter22", "(redacted password or key)")


def test_the_released_check_is_frozen():
    text = f"The token is base64url-encoded. DB_PASS=hunter22 {TOKEN}"
    assert values_in(text, format_1.find_secrets) == ["base64url-encoded.", TOKEN]
    assert [secret.fingerprint for secret in format_1.find_secrets(text)] == [
        short_hash(b"base64url-encoded."),
        short_hash(TOKEN.encode()),
    ]


@pytest.mark.parametrize("tie", [":", " = ", '"*: ', "` is ", " IS ", " İs ", " \u0131\u017f "])
def test_the_released_check_finds_a_value_after_each_of_its_labels(tie):
    labels = ["password", "PASSWD", "Secret", "to\u212aen token", "api_key", "Access Key", "APIKEY"]
    for label in labels:
        assert values_in(f"{label}{tie}{NOISE[:12]}", format_1.find_secrets) == [NOISE[:12]], label


PIECES = [
    *("password", "token", "API key", "DB_PASS", "密码", " is ", "Bearer ", "curl -u a:", "://a:"),
    *(TOKEN, NOISE[:24], "Tiger42!", "hunter22", "(redacted GitHub token)", "|\n|-|-|\n|"),
    *":= \n\"'`@|()/.İ\ud800",
]


@settings(deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_redacted_text_passes_the_check(text):
    assert not find_secrets(redact(text))


@pytest.mark.parametrize(
    "piece",
    ["password=", "eyJ", "://a:", "curl -u ", "sk-", "a.", f"-----BEGIN {'PRIVATE'} KEY-----"],
)
def test_a_huge_repetition_is_searched_to_its_end(piece):
    text = piece * (64 * 1024 // len(piece))
    assert TOKEN in values_in(f"{text}\n\n{TOKEN}")[-1]


def seconds_to_search(text):
    times = []
    for _ in range(3):
        started = time.process_time()
        find_secrets(text)
        times.append(time.process_time() - started)
    return min(times)


@pytest.mark.parametrize(
    ("start", "piece"),
    [("", " "), ("-----BEGIN ", "PRIVATE KEY"), ("curl", " -a"), ("", "password is "), ("", "a@")],
)
def test_ten_times_the_text_takes_far_less_than_a_hundred_times_as_long(start, piece):
    short, long = (f"{start}{piece * count}!|\n{TOKEN}" for count in (2_000, 20_000))
    assert seconds_to_search(long) < 40 * seconds_to_search(short) + 0.05


def test_the_ids_and_hashes_that_the_tool_writes_are_never_secrets():
    chance = random.Random(0)
    titles = ["Password", "The API token is", "DB_PASS", "Auth key", "Secret rotation", "Day 5"]
    now = datetime(2026, 1, 1, tzinfo=UTC)
    for _ in range(1500):
        scope = f"local/{chance.random()}"
        ids = sorted(derive_id(scope, title) for title in chance.sample(titles, 3))
        hashes = [chance.randbytes(8).hex() for _ in range(2)]
        memory = Memory(
            title=chance.choice(titles),
            scope=scope,
            valid_from=now,
            valid_until=now,
            reason=f"A duplicate of {ids[0]}",
            supersedes=tuple(ids),
            source=f"claude:{chance.choice(['api_key', 'password', 'token'])}.md",
            source_digests=tuple(hashes),
        )
        memory = with_derived_id(memory)
        record = {"id": ids[0], "digest": approval_hash(memory), "text": text_hash(memory)}
        fingerprints = json.dumps([memory_id[-12:] for memory_id in ids])
        files = {
            memory.path: render(memory),
            "vault.toml": f"allowed_secrets = {fingerprints}".encode(),
        }
        files |= tombstone(memory, now) | record_file(
            "approvals", signed(chance.randbytes(32), record)
        )
        for path, data in files.items():
            assert not secret_faults(path, data), data.decode()


def test_a_secret_beside_the_tools_own_fields_is_still_found():
    for field in ("title", "description", "body"):
        values = {"title": "Database", field: "DB_PASS=" + "tk8Vq2" * 2}
        memory = with_derived_id(Memory(**values, scope="global", valid_from=datetime.now(UTC)))
        assert secret_faults(memory.path, render(memory))
