"""The front page, and what the owner adds to a document, in a real browser."""

import json

from PIL import ImageFilter
from playwright.sync_api import expect
from support import paper, post
from support.browser import button, fits_a_phone
from support.household import PASSWORD, User


def test_one_key_pays_the_first_bill_and_an_odd_account_waits_in_review(page, home):
    home.start().add("a.pdf", post.pdf(post.bill(1001, dated=-35)))
    home.add("b.pdf", post.pdf(post.bill(1002, "190.10", iban=post.POWER)))
    home.post("documents/1/confirm")
    page.goto(f"http://127.0.0.1:{home.port}/")
    expect(page.locator("#documents")).to_contain_text("374.72 EUR")
    expect(page.locator("#due")).to_contain_text("21 days late")
    assert fits_a_phone(page)
    page.wait_for_function("() => performance.now() > 1000")  # nothing is paid before it has been seen
    page.keyboard.press("p")
    expect(page.locator(".due")).to_have_count(1)
    assert home.api("documents/1")["paid"]
    page.keyboard.press("r")
    expect(page.locator(".question")).to_contain_text("none of this sender's earlier bills")
    page.wait_for_function("() => performance.now() > 1000")
    button(page, "That is all right").click()
    expect(page.locator(".question")).to_have_count(0)
    page.goto(f"http://127.0.0.1:{home.port}/documents/1")
    expect(page.locator("#similar")).to_contain_text("190.10")
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="All from this sender").click()
    expect(page.locator(".plot rect")).to_have_count(2)


def test_a_user_signs_in_and_adds_a_field_a_comment_a_link_and_a_search(page, home):
    ann = User(home.start(), "ann")
    ann.add("a.pdf", paper.letter("kettles"))
    page.goto(f"http://127.0.0.1:{home.port}/settings")
    page.get_by_label("Name").fill("Ann")
    page.get_by_label("Password").fill(f"{PASSWORD}")
    page.keyboard.press("Enter")
    page.get_by_label("The field's name").fill("Warranty")
    page.get_by_label("Its type").select_option("date")
    button(page, "Save the field").click()
    expect(page.locator("form:has([value=Warranty])")).to_contain_text("date")
    assert fits_a_phone(page)
    page.goto(f"http://127.0.0.1:{home.port}/documents/1")
    page.get_by_text("More fields").click()
    page.get_by_label("Warranty").fill("1 March 2031")
    page.get_by_label("Only for").fill("ann")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Warranty")).to_have_value("2031-03-01")
    page.get_by_label("A comment").fill("<b>It leaks</b>")
    page.keyboard.press("Enter")
    expect(page.locator(".own").last).to_contain_text("<b>It leaks</b>")
    page.locator("#sharing summary").click()
    button(page, "Make the link").click()
    link = page.get_by_label("Copy this").input_value()
    assert home.request("GET", link[link.index("/share/") :]).data.startswith(b"%PDF")
    button(page, "Close").click()
    button(page, "Revoke").click()
    home.wait(lambda: home.request("GET", link[link.index("/share/") :]).status == 404)
    page.goto(f"http://127.0.0.1:{home.port}/search?q=kettels")
    expect(page.locator("#documents")).to_contain_text("this is the list for “kettles”")
    page.get_by_text("This list", exact=True).click()
    button(page, "Save this search").click()
    page.get_by_label("A name for").fill("Kitchen")
    page.keyboard.press("Enter")
    expect(page.locator("#searches")).to_have_text("Kitchen")


def test_each_photo_is_judged_at_once_and_they_become_one_document(page, home):
    def photo(picture):
        return {"name": "image.png", "mimeType": "image/png", "buffer": paper.encoded(picture)}

    page.goto(f"http://127.0.0.1:{home.start().port}/")
    page.set_input_files("#camera", photo(paper.image(paper.BILL)))
    expect(page.locator("#photos")).to_contain_text("This photo is good")
    page.set_input_files("#camera", photo(paper.image(paper.LETTER).filter(ImageFilter.GaussianBlur(5))))
    with page.expect_file_chooser() as chooser:
        button(page, "Take it again").click()
    chooser.value.set_files(photo(paper.image(paper.LETTER)))
    expect(page.locator("#photos .good")).to_have_count(2)
    button(page, "These are all its pages").click()
    expect(page.locator("nav.pages a")).to_have_count(2)
    assert [(each["page_count"], home.finished(1)["paper"]) for each in home.documents()] == [(2, "shred")]


def test_it_can_be_installed_and_is_a_share_target(page, home):
    page.goto(f"http://127.0.0.1:{home.start().port}/")
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
    target = json.loads(manifest["data"])["share_target"]
    assert manifest["errors"] == []
    form = b"".join(
        b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.png"\r\n\r\n%s\r\n' % paper.scan(lines)
        for lines in (paper.BILL, paper.LETTER)
    )
    headers = {"Content-Type": f"{target['enctype']}; boundary=x", "Origin": "null", "Sec-Fetch-Site": "none"}
    assert home.request("POST", target["action"], form + b"--x--\r\n", headers).getheader("Location") == "/documents/1"
    home.when(1, lambda each: each["page_count"] == 2)


def test_the_empty_front_page_asks_for_the_households_names(page, home):
    page.goto(f"http://127.0.0.1:{home.start().port}/")
    page.get_by_label("Who gets post here?").fill("Ann Orr, Bob Orr")
    button(page, "Save the names").click()
    expect(page.locator("#household")).to_have_count(0)
    assert home.api("household")["names"] == ["Ann Orr", "Bob Orr"]
    assert home.add("a.pdf", post.pdf(post.bill(1, more=["For Bob Orr"])))["addressee"] == "Bob Orr"
