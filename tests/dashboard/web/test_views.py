"""The web view, in headless Chromium against a real daemon."""

import re
import tomllib

import pytest
from playwright.sync_api import expect
from support import paper
from support.browser import fits_a_phone
from support.disputes import HOSTILE_LINES, HOSTILE_NAME, TWO_AMOUNTS, add_dispute, twice_smudged


def test_an_upload_appears_by_itself_and_its_html_stays_text(page, home):
    page.goto(f"http://127.0.0.1:{home.start().port}/")
    scan = paper.scan(HOSTILE_LINES)
    page.set_input_files("#upload", {"name": HOSTILE_NAME, "mimeType": "image/png", "buffer": scan})
    item = page.locator("#document-1")
    expect(item).to_contain_text("safe to shred")
    page.get_by_role("link", name="Documents").click()
    home.api("documents/1", "PATCH", sender=None, title=None)
    expect(item).to_contain_text("<img src=x onerror=alert(1)>")
    assert fits_a_phone(page)
    item.click()
    expect(page.locator(".text")).to_contain_text("<script>alert(1)</script>")
    assert page.locator(".text img, .text a, .text script").count() == 0
    assert fits_a_phone(page)
    page.get_by_text("More", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Original").click()
    assert download.value.path().read_bytes() == scan


def test_a_file_dropped_on_the_page_is_stored(page, home):
    page.goto(f"http://127.0.0.1:{home.start().port}/")
    make = (
        "(bytes) => { const t = new DataTransfer(); t.items.add(new File([new Uint8Array(bytes)], 'd.pdf')); return t }"
    )
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(make, list(paper.digital(paper.BILL)))})
    expect(page.locator("#document-1")).to_contain_text("Water bill")


def test_search_review_and_editing_by_keyboard(page, home, stand_in):
    add_dispute(home, stand_in)
    page.goto(f"http://127.0.0.1:{home.port}/documents")
    page.keyboard.press("/")
    page.keyboard.type("10938\n")
    page.locator("#documents a.hit").click()
    expect(page.locator(".tag[data-kind=disputed]")).to_be_visible()
    assert float(page.locator("rect.hit").get_attribute("y").rstrip("%")) == pytest.approx(57, abs=4)

    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="1 doubted word").click()
    expect(page.locator(".readings")).to_contain_text("134.62")
    expect(page.locator(".crop img")).not_to_have_js_property("naturalWidth", 0)
    assert fits_a_phone(page)
    page.wait_for_function("() => performance.now() > 1000")  # a doubt cannot be settled before it has been seen
    page.keyboard.press("2")
    expect(page.locator("#review")).to_contain_text("Nothing is in doubt")
    page.keyboard.press("u")
    expect(page.locator("#review")).to_contain_text("1 doubt")

    page.locator("#review a").first.click()
    page.wait_for_load_state()
    page.keyboard.press("e")
    page.fill("textarea", page.input_value("textarea").replace("Policy", "Quince"))
    page.locator("#editor .primary").click()
    expect(page.locator(".text")).to_contain_text("Quince")
    page.keyboard.press("a")
    expect(page.locator("#undo")).to_be_attached()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    expect(page.locator(".banner.good")).to_contain_text("Safe to shred.")
    assert home.search("quince") == [(1, 1)]
    page.get_by_label("Title").fill("Mine")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("Mine")
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("main .banner.warn")).to_contain_text("in the trash")


def test_a_word_is_corrected_by_a_click_and_a_stale_editor_keeps_its_text(page, home):
    home.start().add("a.pdf", paper.digital(paper.BILL))
    page.goto(f"http://127.0.0.1:{home.port}/documents/1?q=policy")
    expect(page.locator(".text mark")).to_have_text("Policy")
    page.locator("g[data-text='184.62']").click()
    page.keyboard.type("134.62\n")
    expect(page.locator("#undo")).to_contain_text("Undo the correction of page 1")
    page.keyboard.press("e")
    page.locator("textarea").fill("discarded")
    page.answers = [True]
    page.locator("#editor").get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Edit text").click()
    assert page.locator("textarea").input_value().endswith("134.62")
    page.locator("textarea").fill("Mine")
    home.api("documents/1/pages/1/text", "PUT", text="Theirs")
    page.locator("#editor").get_by_role("button", name="Save").click()
    expect(page.locator("#editor [data-problem]")).to_contain_text("has changed")
    expect(page.locator("textarea")).to_have_value("Mine")


def test_a_selection_is_labelled_and_pages_are_arranged_by_keyboard(page, home):
    home.start().add("a.pdf", paper.digital(["one"], ["two"], ["three"]))
    home.add("b.pdf", paper.letter("pears"))
    page.goto(f"http://127.0.0.1:{home.port}/documents")
    for box in page.locator("[data-select]").all():
        box.check()
    page.get_by_role("button", name="Edit details").click()
    page.get_by_label("Add labels").fill("Tax, Home")
    page.keyboard.press("Enter")
    expect(page.locator("#document-2")).to_contain_text("Tax, Home")
    page.goto(f"http://127.0.0.1:{home.port}/documents/1/arrange")
    expect(page.locator("li").first).to_be_focused()
    assert fits_a_phone(page)
    for key in (".", "ArrowRight", "s", "w"):
        page.keyboard.press(key)
    expect(page.locator("#document")).to_contain_text("Came together with")
    assert [[each["text"] for each in home.finished(id)["pages"]] for id in (1, 3)] == [["two", "one"], ["three"]]


def test_a_double_tap_settles_one_doubt_and_a_skip_settles_none(page, home, stand_in):
    home.attach(stand_in("\n\n".join(TWO_AMOUNTS))).start().add("a.png", paper.encoded(twice_smudged()))
    page.goto(f"http://127.0.0.1:{home.port}/review/words")
    first = page.locator(".current .doubt").get_attribute("data-doubt")
    page.keyboard.press("s")
    expect(page.locator(".current .doubt")).not_to_have_attribute("data-doubt", first)
    page.go_back()
    page.keyboard.press("3")
    page.keyboard.type(" \n")
    page.keyboard.press("Escape")
    expect(page.locator(".current input")).not_to_be_focused()
    page.wait_for_function("() => performance.now() > 1000")  # a doubt cannot be settled before it has been seen
    page.locator(".current .readings > button").first.dblclick()
    expect(page.locator("#review h1")).to_have_text("1 doubted word")
    assert home.api("review")["count"] == 1


def test_signing_in_leads_to_the_address_asked_for_and_signing_out_ends_it(page, home):
    hashed = tomllib.loads(home.run("password", input="open sesame\n").stdout)
    page.goto(f"http://127.0.0.1:{home.configure(web=hashed).start().port}/review?offset=0")
    page.locator("[type=password]").fill("open sesame")
    page.keyboard.press("Enter")
    expect(page.locator("#review")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("[type=password]")).to_be_visible()
    assert page.request.get(f"http://127.0.0.1:{home.port}/api/v1/status").status == 401


def test_with_the_archive_absent_nothing_is_safe_and_a_download_says_why(page, home):
    home.start().add("a.pdf", paper.digital(paper.BILL))
    home.archive.rename(home.root / "unmounted")
    for path in ("", "documents/1"):
        page.goto(f"http://127.0.0.1:{home.port}/{path}")
        expect(page.locator("main")).to_contain_text(re.compile("keep (the paper|for now)", re.IGNORECASE))
        expect(page.locator("main")).not_to_contain_text("safe to shred", ignore_case=True)
    page.get_by_role("link", name="PDF").click()
    expect(page.locator("main")).to_contain_text("archive")
    home.stop()
    assert "Keep the paper" in home.run("show", 1).stdout
    assert "Shred nothing" in home.run("list", "--keep", status=1).stderr


def test_signing_out_clears_a_second_window(page, home):
    home.start().add("a.pdf", paper.letter("apples"))
    home.stop()
    home.configure(web=tomllib.loads(home.run("password", input="open sesame\n").stdout)).start()
    page.goto(f"http://127.0.0.1:{home.port}/documents")
    page.get_by_label("Password").fill("open sesame")
    page.keyboard.press("Enter")
    expect(page.locator("#document-1")).to_be_visible()
    other = page.context.new_page()
    other.goto(f"http://127.0.0.1:{home.port}/documents/1")
    expect(other.locator("main")).to_contain_text("apples")
    page.get_by_role("button", name="Sign out").click()
    expect(other.get_by_label("Password")).to_be_visible()


def test_a_merge_follows_the_ticking_and_an_earlier_arrange_screen_is_refused(page, home):
    home.start().add("1.pdf", paper.digital(["First"], ["Second"]))
    for word in ("third", "fourth"):
        home.add(f"{word}.pdf", paper.letter(word))
    earlier = page.context.new_page()
    earlier.goto(f"http://127.0.0.1:{home.port}/documents/1/arrange")
    page.goto(f"http://127.0.0.1:{home.port}/documents")
    for id in (1, 3, 2):
        page.check(f'[data-select="{id}"]')
    page.get_by_role("button", name="Merge").click()
    page.wait_for_url("**/documents/1")
    earlier.click("#save")
    expect(earlier.locator("#notices")).to_contain_text("has changed")
    assert [each["text"].split()[-1] for each in home.finished(1)["pages"]] == ["First", "Second", "fourth.", "third."]


def test_review_goes_through_documents_and_a_click_on_the_page_takes_a_value(page, home):
    lines = [*paper.BILL[:3], "About 184.62", "About 148.62", "or 12.50"]
    home.start().add("a.pdf", paper.digital(lines, size=(420, 200)))
    home.add_poor("b.png", paper.encoded(paper.image(paper.LETTER * 2).crop((0, 0, 430, 333))))
    page.goto(f"http://127.0.0.1:{home.port}/review")
    expect(page.locator("#review h1")).to_have_text("2 documents to review")
    expect(page.locator(".current")).to_contain_text("total")
    assert fits_a_phone(page)
    page.locator("g[data-value='12.50']").click()
    expect(page.locator("#field-total")).to_have_value("12.50")
    page.wait_for_timeout(400)  # a question cannot be answered before it has been seen
    page.keyboard.press("c")
    expect(page.locator("#review")).to_contain_text("runs off the right edge")
    expect(page.locator("rect.doubted").first).to_be_attached()
    assert home.finished(1)["to_check"] == []
    page.get_by_role("link", name="The pile").click()
    expect(page.locator("#pile h1")).to_contain_text("Pull 1 of 1")
