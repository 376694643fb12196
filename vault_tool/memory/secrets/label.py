"""A word that announces a credential, such as `DB_PASS`, "API key" or "Пароль"."""

from enum import Enum, auto
from typing import NamedTuple


class Announces(Enum):
    PASSWORD = auto()  # people choose these, so one can be a word
    SECRET = auto()  # a password, a key, or the name of either
    TOKEN = auto()  # machines generate these
    ANY_KEY = auto()  # a token, or the key of a cache or a table


class Label(NamedTuple):
    announces: Announces
    end: int
    is_english: bool
    is_identifier: bool = False  # part of a name in code or settings, such as DB_PASS
    is_flag: bool = False  # an option of a command, such as --password

    @property
    def may_be_a_password(self) -> bool:
        return self.announces in (Announces.PASSWORD, Announces.SECRET)
