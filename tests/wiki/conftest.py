from contextlib import ExitStack

import pytest

from tests.across_vaults.conftest import (  # noqa: F401
    app,
    personal,
    team,
    team_remote,
    work,
    work_remote,
)
from tests.wiki.browser import CHROMIUM, DESKTOP, launched
from tests.wiki.serving import serving


@pytest.fixture(scope="module")
def browser():
    """One for each file, since no other event loop can run in this thread while it is open."""
    if not CHROMIUM:
        pytest.skip("chromium is not installed")
    with launched() as running:
        yield running


@pytest.fixture
def serve():
    """Start a server, which is killed after the test."""
    with ExitStack() as servers:
        yield lambda *given, **options: servers.enter_context(serving(*given, **options))


@pytest.fixture
def tab(browser):
    """A page in which no script may fail, break the security policy, or call another site."""
    context = browser.new_context(viewport=DESKTOP)
    page = context.new_page()
    page.set_default_timeout(60_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda asked: "//example." in asked.url and faults.append(asked.url))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def open_page(serve, tab):
    """Start a machine's server, and open its address in the browser."""

    def open_it(machine, path="/", **options):
        tab.served = serve(machine, **options)
        tab.goto(f"{tab.served.origin}{path}?token={tab.served.token}")
        return tab

    return open_it
