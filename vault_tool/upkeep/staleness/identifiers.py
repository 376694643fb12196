"""Proves that an identifier was in a project's code at some time, and is no longer in the project.

The word has to be absent from the tip. If the commits since that time have then taken out more of
it than they put in, it was there.
"""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from vault_tool.memory.findings import Finding
from vault_tool.upkeep.staleness.repository import FIND_RENAMES, Repository

Question = tuple[str, int]
"""An identifier, and when a note named it."""

_RECORD_OF_THE_PAST = re.compile(
    r"(?i)(^|/)((change-?log|changes|history|news|release[-_]?notes|upgrading)"
    r"([-_.][\w.-]*)?\.(md|mdx|rst|txt|adoc)|changelog|changes|history|news)$"
    r"|(^|/)(\.changesets?|changelog\.d|changelogs?|newsfragments|release[-_]?notes)/.*\.(md|rst)$"
)
_NOT_CODE = ("*.md", "*.mdx", "*.rst", "*.adoc", "*.txt", "*.lock", "*-lock.*", "*.min.js", "*.map")
_PATCH = ("-r", "-p", "-U0", "--no-ext-diff", "--no-textconv", *FIND_RENAMES)
_LARGEST_FILE = 20_000_000  # bytes; a larger one is data
_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_SPACES_BETWEEN_WORDS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))


def deleted_identifiers(
    repository: Repository, questions: Iterable[Question]
) -> dict[Question, Finding]:
    """Return a finding for each identifier that was there at its time, and has since gone."""
    questions = set(questions)
    absent = _absent_from_the_tip(repository, {name.encode() for name, _ in questions})
    questions = {(name, time) for name, time in questions if name.encode() in absent}
    if not questions:
        return {}
    losses = _losses(repository, absent, since=min(time for _, time in questions))
    findings = {}
    for name, written in questions:
        later = [loss for loss in losses[name.encode()] if loss[1] >= written]
        # A commit of the same second that added it came before the note.
        later = [(commit, time, lost) for commit, time, lost in later if lost > 0 or time > written]
        if sum(lost for _, _, lost in later) > 0:
            commit, time, _ = next(loss for loss in later if loss[2] > 0)
            findings[name, written] = Finding(name, None, commit, time)
    return findings


def changed_since(repository: Repository, commit: str, names: Iterable[str]) -> set[str]:
    """Return those of these identifiers that are on a line which has changed since a commit."""
    wanted = {name.encode() for name in names}
    if not wanted:
        return set()
    found: set[bytes] = set()
    with repository.stream("diff-tree", *_PATCH, commit, repository.tip, "--") as lines:
        for line in lines:
            found |= wanted.intersection(_words(line))
    return {word.decode() for word in found}


def _absent_from_the_tip(repository: Repository, words: set[bytes]) -> set[bytes]:
    """Return the words that are in no file and in no file's name. A changelog does not count."""
    if not words:
        return set()
    absent = set(words)
    object_ids = set()
    for entry in repository.run("ls-tree", "-r", "-z", "-l", repository.tip).split("\0")[:-1]:
        details, _, path = entry.partition("\t")
        _mode, kind, object_id, size = details.split()
        absent.difference_update(_words(path.encode()))
        is_small_file = kind == "blob" and size.isdigit() and int(size) <= _LARGEST_FILE
        if is_small_file and not _RECORD_OF_THE_PAST.search(path):
            object_ids.add(object_id)
    for content in _contents(repository, object_ids):
        if b"\0" not in content[:8000]:  # this is how git tells text
            absent.difference_update(_words(content))
        if not absent:
            break
    return absent


def _contents(repository: Repository, object_ids: Iterable[str]) -> Iterator[bytes]:
    listed = "".join(f"{object_id}\n" for object_id in object_ids)
    with repository.stream("cat-file", "--batch", "--buffer", stdin=listed) as output:
        for header in output:  # "<id> blob <size>", then the content and a newline
            yield output.read(int(header.split()[2]) + 1)


def _losses(
    repository: Repository, words: set[bytes], since: int
) -> dict[bytes, list[tuple[str, int, int]]]:
    """For each word, list the commits that changed how often the code has it, newest first.

    Each is given with its time, and with how many it took out. That is negative if it added some.
    """
    times, pairs = {}, []
    listing = ("rev-list", "--first-parent", "--timestamp", "--parents", repository.tip, "--")
    for row in repository.run(*listing).splitlines():
        time, commit, *parents = row.split()
        if int(time) >= since:
            times[commit] = int(time)
            pairs.append(" ".join([commit, *parents[:1]]) + "\n")

    only_code = [f":(exclude){glob}" for glob in _NOT_CODE]
    command = ("diff-tree", "--stdin", "--root", *_PATCH, "--", *only_code)
    with repository.stream(*command, stdin="".join(pairs)) as patches:
        lost = _count_lost(patches, words)
    losses = defaultdict(list)
    for (commit, word), count in lost.items():
        if count:
            losses[word].append((commit, times[commit], count))
    return losses


def _count_lost(patches: Iterable[bytes], words: set[bytes]) -> Counter[tuple[str, bytes]]:
    lost: Counter[tuple[str, bytes]] = Counter()
    commit, is_in_a_hunk = "", False
    for line in patches:
        sign = line[:1]
        if is_in_a_hunk and sign in b"+-":
            for word in filter(words.__contains__, _words(line)):
                lost[commit, word] += 1 if sign == b"-" else -1
        elif sign == b"@":
            is_in_a_hunk = True
        elif sign != b"\\":  # that starts "\ No newline at end of file"
            is_in_a_hunk = False
            if b" " not in line and sign.isalnum():
                commit = line.decode().strip()
    return lost


def _words(text: bytes) -> list[bytes]:
    return text.translate(_SPACES_BETWEEN_WORDS).split()
