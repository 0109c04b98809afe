import pytest
from playwright.sync_api import expect
from support.browser import chromium
from support.home import PATIENCE_SECONDS

expect.set_options(timeout=1000 * PATIENCE_SECONDS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails on a script error, a broken content policy, a request to another host, or a dialog without an answer.

    `page.answers` holds what the owner will say to the next questions.
    """
    with browser.new_context(viewport={"width": 390, "height": 800}) as context:
        context.set_default_timeout(1000 * PATIENCE_SECONDS)
        page, faults = context.new_page(), []
        page.answers = []

        def answer(dialog):
            faults.extend([] if page.answers else [dialog.message])
            dialog.accept() if page.answers and page.answers.pop(0) else dialog.dismiss()

        page.on("dialog", answer)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield page
        assert faults == page.answers == []
