"""The secret check on dummy credentials and harmless lines, beside the released check and the
scanners that are installed. With the data folder, also on the real notes."""

import importlib.util
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import arguments, real_notes, throwaway
from tests.memory.secret_lines import dummies, harmless
from vault_tool.memory.secrets import find_secrets, format_1

Check = Callable[[str], bool]
SEEDS = range(100, 105)  # the tests use others


def detect_secrets() -> Check:
    """Its default settings, which leave out the filter that verifies over the network."""
    from detect_secrets.core.scan import scan_file
    from detect_secrets.settings import default_settings, get_settings

    def check(text: str) -> bool:
        with tempfile.TemporaryDirectory() as folder, default_settings():
            assert not any("verification" in name for name in get_settings().filters)
            file = Path(folder, "note.md")
            file.write_text(text + "\n", encoding="utf-8")
            return any(True for _ in scan_file(str(file)))

    return check


def kingfisher() -> Check:
    from kingfisher_sdk import Scanner

    scanner = Scanner()

    def check(text: str) -> bool:
        scanner.reset_dedup()
        return any(finding.visible for finding in scanner.scan(text + "\n"))

    return check


def betterleaks() -> Check:
    from betterleaks import scan_string

    return lambda text: bool(scan_string(text + "\n"))


def checks() -> dict[str, Check]:
    found: dict[str, Check] = {
        "vault-tool": lambda text: bool(find_secrets(text)),
        "the released check": lambda text: bool(format_1.find_secrets(text)),
    }
    scanners = {
        "detect_secrets": detect_secrets,
        "kingfisher_sdk": kingfisher,
        "betterleaks": betterleaks,
    }
    for module, start in scanners.items():
        if importlib.util.find_spec(module):
            found[module] = start()
        else:
            print(f"{module} is not installed")
    return found


def rate(check: Check, texts: list[str]) -> str:
    hits = sum(map(check, texts))
    return f"{hits / len(texts):.3f} ({hits} of {len(texts)})"


def on_notes(check: Check, notes: list[str]) -> str:
    times = []
    for _ in range(3):
        started = time.perf_counter()
        hits = sum(map(check, notes))
        times.append(time.perf_counter() - started)
    return f"{hits} of {len(notes)} notes, {min(times) / len(notes) * 1000:.2f} ms each"


def main() -> None:
    parser = arguments(__doc__, data=False)
    parser.add_argument("data", nargs="?", type=Path, help="the data folder")
    data = parser.parse_args().data
    files = real_notes(data) if data else []
    notes = [file.read_text(encoding="utf-8") for file in files]
    secret_lines = [dummy.line for seed in SEEDS for dummy in dummies(seed)]
    harmless_lines = harmless(SEEDS[0])
    with throwaway():
        for name, check in checks().items():
            row = f"{name:20} caught {rate(check, secret_lines):22}"
            row += f" false alarms {rate(check, harmless_lines):20}"
            if notes:
                row += f" {on_notes(check, notes)}"
            print(row, flush=True)
    for file, note in zip(files, notes, strict=True):
        for secret in find_secrets(note):
            line = note.count("\n", 0, secret.start) + 1
            print(f"{file}:{line}: {secret.kind}")


if __name__ == "__main__":
    main()
