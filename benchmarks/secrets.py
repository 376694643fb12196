"""The secret check on dummy credentials and harmless lines, beside the released check and the
scanners that are installed. With the data folder, also on the real notes."""

import importlib.util
import json
import runpy
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.harness import arguments, real_notes, throwaway
from tests.memory.secret_lines import dummies, harmless
from vault_tool.memory.secrets import Secret, find_secrets, format_1, redact

Finder = Callable[[str], list[Secret]]
Scanner = Callable[[list[str]], int]  # counts the texts in which it finds anything
SEEDS = range(100, 105)  # the tests use others


@contextmanager
def as_files(texts: list[str]) -> Iterator[Path]:
    """A temporary folder with one markdown file for each text."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number}.md").write_text(text + "\n", encoding="utf-8")
        yield Path(folder)


def count_ours(find: Finder, texts: list[str]) -> int:
    return sum(bool(find(text)) for text in texts)


def count_detect_secrets(texts: list[str]) -> int:
    """Its default settings leave out the filter that verifies over the network."""
    from detect_secrets.core.scan import scan_file
    from detect_secrets.settings import default_settings

    with as_files(texts) as folder, default_settings():
        return sum(bool(list(scan_file(str(file)))) for file in folder.iterdir())


def count_gitleaks(program: str, texts: list[str]) -> int:
    with as_files(texts) as folder:
        command = [program, "dir", folder, "--exit-code=0", "-f", "json", "-r", "-"]
        report = subprocess.run(command, capture_output=True, check=True).stdout
    return len({finding["File"] for finding in json.loads(report)})


def count_kingfisher(texts: list[str]) -> int:
    import kingfisher_sdk

    scanner = kingfisher_sdk.Scanner()
    count = 0
    for text in texts:
        scanner.reset_dedup()
        count += any(finding.visible for finding in scanner.scan(text + "\n"))
    return count


def installed_scanners() -> dict[str, Scanner]:
    scanners: dict[str, Scanner] = {
        "vault-tool": partial(count_ours, find_secrets),
        "format 1": partial(count_ours, format_1.find_secrets),
    }
    if importlib.util.find_spec("detect_secrets"):
        scanners["detect-secrets"] = count_detect_secrets
    gitleaks = shutil.which("gitleaks")
    if gitleaks:
        scanners["gitleaks"] = partial(count_gitleaks, gitleaks)
    if importlib.util.find_spec("kingfisher_sdk"):
        scanners["Kingfisher"] = count_kingfisher
    return scanners


def read_lines(file: Path | None) -> tuple[list[tuple[str, str]], list[str]]:
    """The dummies and the harmless lines of a file, or else those of the tests."""
    if file:
        names = runpy.run_path(str(file))
        return names["DUMMIES"], names["HARMLESS"]
    pairs: list[tuple[str, str]] = []
    for seed in SEEDS:
        pairs += dummies(seed)
    return pairs, harmless(SEEDS[0])


def is_removed(line: str, value: str) -> bool:
    """Whether redacting a line leaves no eight characters in a row of its secret."""
    cleaned, rest = redact(line), line.replace(value, "")
    for start in range(max(1, len(value) - 7)):
        part = value[start : start + 8]
        if part in cleaned and part not in rest:
            return False
    return cleaned != line


def share(count: int, total: int) -> str:
    return f"{count / total:.3f} ({count} of {total})"


def milliseconds_each(find: Finder, notes: list[str]) -> float:
    """The best of fifteen rounds."""
    times = []
    for _ in range(15):
        started = time.process_time()
        count_ours(find, notes)
        times.append(time.process_time() - started)
    return min(times) / len(notes) * 1000


def main() -> None:
    parser = arguments(__doc__, data=False)
    parser.add_argument("data", nargs="?", type=Path, help="the data folder")
    parser.add_argument(
        "--lines", type=Path, help="a Python file with DUMMIES, as (line, secret), and HARMLESS"
    )
    options = parser.parse_args()
    notes = []
    if options.data:
        notes = [file.read_text(encoding="utf-8") for file in real_notes(options.data)]
    pairs, harmless_lines = read_lines(options.lines)
    secret_lines = [line for line, _ in pairs]
    scanners = installed_scanners()
    with throwaway():
        for name, count in scanners.items():
            row = f"{name:15} caught {share(count(secret_lines), len(secret_lines)):22}"
            row += f" false alarms {share(count(harmless_lines), len(harmless_lines)):20}"
            if notes:
                row += f" real notes {count(notes)} of {len(notes)}"
            print(row, flush=True)
    removed = sum(is_removed(line, value) for line, value in pairs)
    print(f"vault-tool removes the whole secret in {share(removed, len(pairs))}")
    if notes:
        print(f"vault-tool takes {milliseconds_each(find_secrets, notes):.2f} ms a note")
        print(f"format 1 takes {milliseconds_each(format_1.find_secrets, notes):.2f} ms a note")


if __name__ == "__main__":
    main()
