import pytest

from vault_tool.agents.typed import typed
from vault_tool.upkeep import evidence

NOTIFICATION = (
    "<task-notification>\n<summary>The task tools are idle</summary>\n</task-notification>"
)
SENT_BY_A_CLIENT = [
    NOTIFICATION,
    f"[SYSTEM NOTIFICATION - NOT USER INPUT]\nA background task event.\n\n{NOTIFICATION}",
    "<system-reminder>The task tools haven't been used recently.</system-reminder>",
    '<teammate-message teammate_id="tester">{"type":"idle_notification"}</teammate-message>',
    "This session is being continued from a previous conversation that ran out of context.\n"
    "Summary:\n\nPlease continue the conversation from where we left it off without asking.\n"
    "Continue with the last task that you were asked to work on.",
    "&lt;vault-memories&gt;\n&gt; The task tools are idle\n&lt;/vault-memories&gt;",
    "<system-reminder>\nThe task tools haven't been used, and this was cut short",
]
CHATTER = [
    "great, keep going",
    "ok 2",
    "ok, mach weiter",
    "ок, продолжай",
    "好的，继续",
    "응, 계속해",
]
QUESTION = "is the zebra crossing sensor broken"


@pytest.fixture
def notes(vault):
    for title in (
        "The task tools haven't been used recently",
        "An idle teammate sends a notification message",
        "A session is continued from the previous conversation",
        "Keep going when the work is great",
        "Mach weiter. Продолжай. 继续。계속해",
        "Zebra crossing sensor",
    ):
        vault.remember(title, scope="global")


def test_chatter_and_what_a_client_sends_bring_nothing(machine, notes):
    assert [text for text in (*SENT_BY_A_CLIENT, *CHATTER) if machine.prompt(text)] == []
    assert machine.prompt("why haven't the task tools been used recently")


def test_a_question_beside_them_is_still_answered(machine, notes):
    for text in (*SENT_BY_A_CLIENT[:-1], CHATTER[0]):
        context = machine.prompt(f"{text}\n{QUESTION}")
        assert ("Zebra" in context, "task tools" in context) == (True, False), text


def test_a_tag_that_is_talked_about_is_the_users_word():
    assert typed("what is <system-reminder> for?") == "what is <system-reminder> for?"
    assert typed(f"a <owner-rules> tag? {NOTIFICATION} and b") == "a <owner-rules> tag?\nand b"


def test_capture_keeps_only_what_the_user_typed(machine):
    machine.configure("capture = true")
    for text in SENT_BY_A_CLIENT:
        machine.prompt(text, session_id="s")
    machine.prompt(f"{SENT_BY_A_CLIENT[2]}\nAlways use tabs.", session_id="s")
    (name,) = evidence.conversations(machine.root)
    assert [passage.text for passage in evidence.read(machine.root, name)] == ["Always use tabs."]
