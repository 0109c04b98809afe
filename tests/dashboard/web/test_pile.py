"""From the front page to the shredder."""

from playwright.sync_api import expect
from support import paper
from support.browser import button, fits_a_phone


def test_a_batch_is_looked_at_by_key_and_then_closed(page, home):
    home.configure(shredding={"own_backup": False}).start()
    for left in (300, 500, 700):
        home.add(f"{left}.png", paper.ink_without_text(left))
    home.add("bill.png", paper.scan(paper.BILL))
    page.goto(f"http://127.0.0.1:{home.port}/")
    button(page, "I back it up by other means").click()
    expect(page.get_by_text("the only copy")).to_have_count(0)
    page.keyboard.press("l")
    for left, key in ((3, "y"), (2, "n"), (1, "y")):
        expect(page.locator(".look")).to_have_count(left)
        assert fits_a_phone(page)
        # A key that comes too soon after a new question is ignored, so it is pressed until it counts.
        home.wait(lambda key=key, left=left: page.locator(".look").count() < left or page.keyboard.press(key))
    expect(page.locator("h1")).to_have_text("Pull 1 of 4 sheets. The rest can go.")
    assert [home.finished(id)["paper"] for id in (1, 2, 3, 4)] == ["shred", "rescan", "shred", "shred"]
    button(page, "I have sorted these").click()
    expect(page.locator("h1")).to_have_text("No paper has come since the last batch.")
