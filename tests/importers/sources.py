"""Writes the sources that the tests import."""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def counts(report):
    return report.added, report.updated, report.unchanged, report.retired


def by_source(vault):
    """The live memories, by their file and section."""
    memories = [memory for memory in vault.list() if memory.source]
    return {each.source.partition(":")[2].removeprefix("notes/"): each for each in memories}
