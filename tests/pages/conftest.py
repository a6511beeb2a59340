"""The app in a real browser. `make test-pages` runs these, and `make test` does not."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.conftest import server  # noqa: F401
from tests.serving import PATIENCE

expect.set_options(timeout=1000 * PATIENCE)

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 360, "height": 740}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.fixture(scope="session")
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium, server):  # noqa: F811
    """Opens a page in a browser of its own. A script's error or a request elsewhere is a fault."""
    contexts, faults = [], []

    def opened(path, *, lecturer=True, viewport=LAPTOP):
        contexts.append(context := chromium.new_context(viewport=viewport, base_url=server.address))
        context.set_default_timeout(1000 * PATIENCE)
        if lecturer:
            context.request.get(server.lecturers_address, max_redirects=0)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda own: (
                server.address in own.url or own.url.startswith("data:") or faults.append(own.url)
            ),
        )
        page.goto(path)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
