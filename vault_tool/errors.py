"""The one error type."""


class VaultError(Exception):
    """A refusal or failure that the user can act on.

    ``code`` is stable and meant for programs, ``message`` says what is wrong, and ``fix`` names
    the next step.
    """

    def __init__(self, code: str, message: str, fix: str) -> None:
        super().__init__(code, message, fix)
        self.code = code
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return self.message
