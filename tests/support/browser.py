from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from support import installed

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def browser_page(**options):
    program = installed.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page = browser.new_context(**options).new_page()
        page.set_default_timeout(90_000)
        yield page
        browser.close()
