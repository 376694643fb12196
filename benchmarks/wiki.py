"""The wiki in headless Chromium: of the real notes, and at two sizes for its build time."""

import re

from benchmarks.harness import arguments, measure, throwaway, write_notes
from tests.machines import TOOL
from tests.wiki.browser import browse


def main() -> None:
    data = arguments(__doc__).parse_args().data
    for size in (None, 930, 9_300):
        with throwaway() as machine:
            write_notes(machine, data, size or 0)
            machine.init().run("import", "claude", *[data / "real-notes/projects"] * (not size))
            cost = measure([*TOOL, "wiki", "build", "--out", "site"], machine.env)
            site = machine.home / "site"
            page = browse(f"{site.as_uri()}/search.html?q=test+commit")
            took, found = re.search(r'data-ms="(\d+)">([^<]+)', page).groups()
            first = re.search(r'<li><a href="([^"]+)"', page)[1]
            assert "<article>" in browse(f"{site.as_uri()}/{first}")
            megabytes = (site / "static/notes.js").stat().st_size / 1e6
            print(f"built in {cost.seconds:.1f} s; {found} in {took} ms, from {megabytes:.1f} MB")


if __name__ == "__main__":
    main()
