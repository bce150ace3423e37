"""Headless Chromium."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest


@contextmanager
def loopback_page():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("install Chromium")

    def keep_local(route):
        address = urlsplit(route.request.url)
        # Label Studio's server fetches its tips from the internet.
        is_local = address.hostname in (None, "127.0.0.1") and "heidi-tips" not in address.path
        route.continue_() if is_local else route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(90_000)
        page.route("**/*", keep_local)
        yield page
        browser.close()
