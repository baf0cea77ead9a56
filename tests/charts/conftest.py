"""Headless Chromium, with no network."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def open_page(browser):
    """Opens a file at a screen's width. It must ask for nothing else, and complain of nothing."""
    events, contexts = [], []

    def opened(path, width=1200, **options):
        screen = {"viewport": {"width": width, "height": 800}, "has_touch": width < 600}
        contexts.append(browser.new_context(offline=True, **screen, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("request", lambda asked: asked.url == path.as_uri() or events.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert events == []
