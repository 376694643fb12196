"""Finds the labels that are in other languages than English."""

import re
from collections.abc import Iterator

from vault_tool.memory.secrets.label import Announces, Label
from vault_tool.memory.secrets.text import Text, positions
from vault_tool.memory.secrets.words import word_set

# These only count as whole words.
_WORDS = {
    Announces.PASSWORD: word_set("""
        mdp contrasena senha heslo passord passordet adgangskode adgangskoden parola sandi
        lozinka zugangscode salasana losenord
    """),
    Announces.SECRET: word_set("clave segredo secreto geheimnis"),
    Announces.ANY_KEY: word_set("chave chiave jeton sleutel"),
}
# These are stems. A compound may end in one, and up to three more letters may follow.
_ASCII_STEMS: dict[Announces, tuple[str, ...]] = {
    Announces.PASSWORD: (
        "passwort",
        "kennwort",
        "wachtwoord",
        "mot de passe",
        "palavra-passe",
        "p/w",
    )
}
_OTHER_STEMS = {
    Announces.PASSWORD: (
        *("contraseña", "lösenord", "hasło", "jelszó", "şifre", "mật khẩu"),
        *("парол", "κωδικός", "密码", "密碼", "口令", "パスワード", "暗証番号", "비밀번호", "암호"),
        *("패스워드", "비번", "סיסמה", "كلمة المرور", "كلمة السر", "पासवर्ड", "รหัสผ่าน"),
        *("رمز عبور", "лозинка", "合言葉"),
    ),
    Announces.SECRET: ("секрет", "密钥", "密鑰", "秘钥", "金鑰", "シークレット", "시크릿"),
    Announces.TOKEN: ("токен", "令牌", "トークン", "토큰"),
    Announces.ANY_KEY: ("schlüssel", "clé", "ключ", "キー", "鍵", "키"),
}
_OTHER_LETTER = re.compile("[\u00df-\u1fff\u3040-\ud7af]")
_REST_OF_WORD = re.compile(r"[a-zа-я]{0,3}(?![a-zа-я])")


def find_foreign_labels(text: Text) -> Iterator[Label]:
    for announces, names in _WORDS.items():
        for name in names & text.words:
            for match in re.finditer(f"(?<![a-z]){name}(?![a-z])", text.lower):
                yield _label(announces, text.lower, *match.span())
    yield from _with_stems(text.lower, _ASCII_STEMS)
    if not text.lower.isascii() and _OTHER_LETTER.search(text.lower):
        yield from _with_stems(text.lower, _OTHER_STEMS)


def _with_stems(lower: str, stems: dict[Announces, tuple[str, ...]]) -> Iterator[Label]:
    for announces in stems:
        for stem in stems[announces]:
            for start in positions(stem, lower):
                rest = _REST_OF_WORD.match(lower, start + len(stem))
                if rest:
                    yield _label(announces, lower, start, rest.end())


def _label(announces: Announces, lower: str, start: int, end: int) -> Label:
    """Return the label at this position. A key that has "API" beside it is a token."""
    if announces is Announces.ANY_KEY and "api" in lower[max(0, start - 5) : end + 8]:
        announces = Announces.TOKEN
    return Label(announces, end, is_english=False)
