import pytest

LANGUAGES = {
    "en": (
        "Back up the database before a migration",
        "do I need a backup for the database migration",
        "make the button blue",
    ),
    "de": (
        "Vor jeder Migration die Datenbank sichern",
        "muss ich die Datenbanken vor der Migration sichern",
        "mach bitte den Knopf blau",
    ),
    "ru": (
        "Перед миграцией делай копию базы данных",
        "нужна ли копия базы перед этой миграцией",
        "сделай эту кнопку синей",
    ),
    "zh": ("数据库迁移之前必须先备份", "迁移数据库要不要备份", "把这个按钮改成蓝色"),
    "ja": (
        "データベースの移行前に必ずバックアップを取る",
        "データベースを移行する前にバックアップは必要ですか",
        "このボタンを青にしてください",
    ),
    "ko": (
        "데이터베이스 마이그레이션 전에 백업한다",
        "데이터베이스 마이그레이션을 하기 전에 백업이 필요해요?",
        "이 버튼을 파란색으로 바꿔 주세요",
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_floor_holds_for_three_notes_in_every_language(machine, vault, language):
    note, related, unrelated = LANGUAGES[language]
    for title in (note, "Keep commits small", "The roof sensor reads high"):
        vault.remember(title)
    assert note in machine.prompt(related)
    assert not machine.prompt(unrelated)


def test_a_pasted_log_finds_its_note_and_another_stays_silent(machine):
    machine.with_examples()
    log = "".join(
        f"  at Module.load (node:internal/loader:{n}:14) chunk {n}\n" for n in range(3000)
    )
    error = "> npm test\nsh: npq-hero: command not found\nwhy does it fail?"
    assert "aliased to npq-hero" in machine.prompt(log + error)
    assert not machine.prompt(log + "what is this?")


def test_copies_of_one_fact_take_one_slot(machine, vault):
    body = "The zebra crossing sensor reports every car twice when it is wet."
    for project in "abcdefgh":
        vault.remember("Zebra crossing sensor", body, scope=project)
    vault.remember("Zebra crossing sensor wiring", "The sensor is on the blue cable.")
    context = machine.prompt("is the zebra crossing sensor broken")
    assert (context.count(body), context.count("blue cable")) == (1, 1)
