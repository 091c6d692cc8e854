"""Headless Chromium, for the tests of the exported page."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from brain_cli.export.page import write_page

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(found, None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is not on PATH")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=program, args=QUIET, chromium_sandbox=not is_root
        )
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for all tests, since opening one costs more than most of them."""
    return browser.new_page(
        viewport={"width": 1200, "height": 800},
        locale="en-GB",
        timezone_id="UTC",
        reduced_motion="reduce",
        offline=True,
    )


@pytest.fixture
def complaints(tab):
    """Script errors and policy violations. A test fails if it leaves any."""
    heard = []

    def hear(complaint):
        # The tests themselves draw this advice by reading pixels.
        if "willReadFrequently" not in str(complaint):
            heard.append(str(complaint))

    tab.on("console", hear)
    tab.on("pageerror", hear)
    yield heard
    tab.remove_listener("console", hear)
    tab.remove_listener("pageerror", hear)
    assert heard == []


@pytest.fixture
def open_page(tab, complaints, tmp_path):
    def open_page(snapshot):
        path = tmp_path / "graph.html"
        write_page(snapshot, path)
        tab.goto(path.as_uri())
        return tab

    return open_page
