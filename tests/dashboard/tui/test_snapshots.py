"""The main screens at 80 by 24, held against what `snapshots/` has. `UPDATE_DOCS=1` renews those."""

import asyncio
import os
import re
from pathlib import Path

from support import paper
from support.home import PATIENCE_SECONDS
from support.terminal import dashboard, screen_of, sees

SNAPSHOTS = Path(__file__).with_name("snapshots")
# What differs from one machine or minute to the next, up to the frame after it.
CHANGING = re.compile(r"[\d.]+ [GM]B free *|(?<=ready) · \d+ tokens/s *|[▁-█]")


def steady_screen(app):
    masked = CHANGING.sub(lambda found: " " * len(found[0]), screen_of(app))
    return "".join(f"{line.rstrip()}\n" for line in masked.split("\n"))


async def looks_as_in(pilot, name, *once_there_is):
    await sees(pilot, *once_there_is)
    path = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_DOCS"):
        await pilot.pause(1)
        path.write_text(steady_screen(pilot.app), encoding="utf-8")
    deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
    while steady_screen(pilot.app) != path.read_text(encoding="utf-8") and asyncio.get_running_loop().time() < deadline:
        await pilot.pause(0.05)
    assert steady_screen(pilot.app) == path.read_text(encoding="utf-8")


async def test_the_monitor_with_a_retry_a_failure_and_a_filed_document(home, stand_in):
    text = "Northfield Water Ltd\nWater bill, March 2026\n"
    home.attach(stand_in("the same again " * 400, {"text": text, "hold": True})).start()
    home.add("water.pdf", paper.digital(paper.BILL))
    home.add("payslip from the locked drawer.pdf", paper.locked(paper.letter("pears"), "sesame"))
    home.upload("scan 2026-03-14 0007.png", paper.scan(paper.BILL))
    async with dashboard(home) as pilot:
        await looks_as_in(pilot, "monitor", "loop at 0.2, trying 0.5", "Water bill, March 2026", "1 failed")
        await pilot.press("L")
        await sees(pilot, "Model server", "took water.pdf")


async def test_the_documents_and_the_search(home):
    home.start().add("water.pdf", paper.digital(paper.BILL))
    async with dashboard(home) as pilot:
        await pilot.press("2")
        await looks_as_in(pilot, "documents", "Northfield Water Ltd - Water bill")
        await pilot.press("slash")
        await sees(pilot, "Part of a word")
        await pilot.press(*"northf")
        await looks_as_in(pilot, "search", "1 hit")


async def test_each_empty_screen_says_how_to_fill_it(home):
    home.start()
    async with dashboard(home) as pilot:
        await sees(pilot, "Nothing waits. Drop scans into", "models pull")
        await pilot.press("2")
        await looks_as_in(pilot, "no documents", "No documents yet")
        await pilot.press("4")
        await looks_as_in(pilot, "nothing to review", "Nothing")


async def test_what_has_no_tab_is_in_the_palette_and_keeps_its_key(home):
    home.start()
    async with dashboard(home) as pilot:
        await sees(pilot, "Nothing to do")
        assert "Rules" not in screen_of(pilot.app)
        await pilot.press("ctrl+p", *"rules")
        await sees(pilot, "Key: 7")
        await pilot.press("enter")
        await sees(pilot, "7 Rules")
        await pilot.press("8")
        await sees(pilot, "8 Due")
        assert "7 Rules" not in screen_of(pilot.app)
