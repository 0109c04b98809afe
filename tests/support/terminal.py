"""Driving the TUI at 80 by 24 against a real daemon."""

import asyncio
import re
from contextlib import asynccontextmanager

from support.home import PATIENCE_SECONDS

from scanward.dashboard.client import Client
from scanward.dashboard.tui.app import Dashboard


def screen_of(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def count_of_the_list(count):
    """The count of a list of documents, and not the headline's "1 document to file"."""
    return re.compile(rf"\b{count} documents?\b(?! to )")


async def sees(pilot, *texts):
    """Wait until the screen shows all these texts or patterns."""
    patterns = [re.escape(text) if isinstance(text, str) else text for text in texts]
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not all(re.search(pattern, screen_of(pilot.app)) for pattern in patterns):
                await pilot.pause(0.05)
    except TimeoutError:
        raise AssertionError(f"{texts} not in\n{screen_of(pilot.app)}") from None
    await pilot.pause()


@asynccontextmanager
async def dashboard(home):
    app = Dashboard(Client(home.state))
    app.animation_level = "none"
    async with app.run_test(size=(80, 24), notifications=True) as pilot:
        yield pilot
        # Quitting stops the workers first. The pilot would take the widgets away from under them.
        await app.action_quit()
        while app.is_running:
            await asyncio.sleep(0.01)
