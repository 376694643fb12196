"""Headless Chromium with a profile of its own. It can reach nothing but loopback."""

import shutil
import tempfile
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.machines import PROJECT, REAL_ENVIRONMENT

CHROMIUM = shutil.which("chromium", path=REAL_ENVIRONMENT["PATH"])
AXE = PROJECT / ".clients/node_modules/axe-core/axe.min.js"
DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 360, "height": 740}
_OPTIONS = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

expect.set_options(timeout=60_000)


@contextmanager
def launched():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, sync_playwright() as tool:
        env = {"PATH": REAL_ENVIRONMENT["PATH"], "HOME": home}
        browser = tool.chromium.launch(executable_path=CHROMIUM, args=_OPTIONS, env=env)
        yield browser
        browser.close()


def flaws_of(page):
    """What axe finds serious, and whether the page is wider than its window."""
    page.evaluate(AXE.read_text("utf-8") + ";0")
    flaws = []
    for violation in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]:
        if violation["impact"] in ("serious", "critical"):
            flaws.append(f"{violation['id']}: {violation['nodes'][0]['html'][:200]}")
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        flaws.append("it scrolls sideways")
    return flaws


def press(page, name):
    button = page.get_by_role("button", name=name, exact=True).first
    button.wait_for()
    page.wait_for_load_state()  # until the script has run, every form leads to another page
    button.click()


def open_by_key(page, key):
    """Press a key that leads to another page. Wait for the script of this page and of that."""
    page.wait_for_load_state()
    with page.expect_navigation():
        page.keyboard.press(key)


def says(page, text):
    expect(page.locator("main")).to_contain_text(text)
    page.wait_for_load_state()  # keys do nothing until the script has run


def last_commit(machine, root=None):
    return machine.git("log", "-1", "--format=%s", cwd=root).stdout.strip()
