import pytest

from tests.machines import TOKEN
from vault_tool.memory.secrets import find_secrets, redact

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


def test_a_key_that_starts_inside_another_secret_is_redacted_to_its_end():
    marker = "PRIVATE KEY-----"
    text = f"secret=v1:-----BEGIN {marker}\n{'MIIE' * 16}\n-----END {marker}\nThe rest."
    assert redact(text) == "secret=(redacted password or key)\nThe rest."
