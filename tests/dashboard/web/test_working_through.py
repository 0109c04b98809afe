"""Working through a pile in the web view: nothing moves under the hand, and nothing typed is lost."""

import re
import tomllib
import zipfile

from playwright.sync_api import expect
from support import paper
from support.browser import button, fits_a_phone


def open_with(page, home, path, *words):
    home.start()
    for id in [home.upload(f"{word}.pdf", paper.letter(word)) for word in words]:
        home.finished(id)
    page.goto(f"http://127.0.0.1:{home.port}{path}")


def test_dates_are_typed_in_peace_and_filters_outlive_a_search(page, home):
    open_with(page, home, "/?trash=1", "apples")
    page.keyboard.press("f")
    page.get_by_label("From").fill("1.3.2025")
    page.keyboard.press("Tab")
    page.keyboard.type("May 0026\n")
    expect(page.locator("label:has([name=until])")).to_contain_text("year 0026")
    page.locator("#filters [name=until]").fill("")
    page.keyboard.press("Enter")
    expect(page.locator("[data-problem]")).to_have_count(0)
    page.get_by_role("searchbox").fill("apples")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search?*")
    expect(page.locator("h1")).to_contain_text("0 documents in the trash")
    expect(page.locator(".chip")).to_have_text(["is:trash ✕", "since:1.3.2025 ✕"])


def test_a_selection_spans_ranges_and_pages_and_is_undone_in_one_step(page, home, monkeypatch):
    monkeypatch.setattr("scanward.dashboard.web.lists._DOCUMENTS_A_PAGE", 3)
    open_with(page, home, "/documents", "apples", "pears", "plums", "figs")
    place = page.locator("#document-4").bounding_box()["y"] + page.evaluate("() => scrollY")
    page.check('[data-select="4"]')
    assert page.locator("#document-4").bounding_box()["y"] + page.evaluate("() => scrollY") == place
    page.click('[data-select="2"]', modifiers=["Shift"])
    page.get_by_role("link", name="Next").click()
    page.check('[data-select="1"]')
    expect(page.locator("#selection strong")).to_have_text("4 selected")
    assert fits_a_phone(page)
    button(page, "Edit details").click()
    page.get_by_label("Add labels").fill("Tax")
    page.locator("#fields [name=date]").fill("1.3.0026")
    page.keyboard.press("Enter")
    expect(page.locator("#fields label:has([name=date])")).to_contain_text("year 0026")
    page.locator("#fields [name=date]").fill("1.3.2026")
    page.keyboard.press("Enter")
    expect(page.locator("#notices")).to_contain_text("Changed 4 documents.")
    expect(page.locator("select[name=label]")).to_contain_text("Tax (4)")
    page.keyboard.press("u")
    expect(page.locator("#notices")).to_contain_text("Undid the change of date, labels, for 4 documents.")
    assert {(each["date"], *each["labels"]) for each in home.documents()} == {(None,)}
    button(page, "Select none").click()
    page.keyboard.press("a")
    button(page, "Delete").click()
    expect(page.locator("h1")).to_contain_text("0 documents")
    page.keyboard.press("u")
    expect(page.locator("h1")).to_contain_text("4 documents")


def test_a_ticked_list_stays_in_place_and_says_that_it_is_not_current(page, home):
    open_with(page, home, "/documents", "apples")
    page.check('[data-select="1"]')
    home.api("documents/1", "PATCH", title="Renamed")
    home.add("b.pdf", paper.letter("pears"))
    expect(page.locator("#document-1")).to_contain_text("Renamed")
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator("#document-2")).to_have_count(0)
    button(page, "Update it").click()
    expect(page.locator("#document-2")).to_be_visible()
    expect(page.locator('[data-select="1"]')).to_be_checked()


def test_what_is_new_is_worked_down_to_nothing(page, home):
    open_with(page, home, "/documents/1", "apples", "pears")
    home.wait(lambda: home.api("documents?new=1")["count"] == 1)
    page.goto(f"http://127.0.0.1:{home.port}/?new=1")
    expect(page.locator("#document-2 .new")).to_be_visible()
    with page.expect_download() as download:
        page.keyboard.press("E")
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 2
    page.keyboard.press("a")
    button(page, "Seen").click()
    expect(page.locator("h1")).to_contain_text("0 documents")


def test_typing_survives_escape_and_a_click_on_the_scan(page, home):
    open_with(page, home, "/documents/1", "apples")
    page.keyboard.press("e")
    page.locator("textarea").fill("Mine ")
    page.locator(".scan").click(position={"x": 5, "y": 100})
    page.keyboard.type("rale")
    page.answers = [False]
    page.keyboard.press("Escape")
    expect(page.locator("textarea")).to_have_value("Mine rale")
    assert home.api("documents/1")["undo"] is None
    page.answers = [True]
    page.keyboard.press("Escape")
    page.locator("g[data-text='letter']").click()
    expect(page.locator("#word img")).to_be_in_viewport()
    expect(page.locator("#word img")).not_to_have_js_property("naturalWidth", 0)


def test_a_merge_shows_its_originals_and_a_double_click_undoes_one_step(page, home):
    open_with(page, home, "/documents", "apples", "pears", "plums")
    home.api("documents/1", "PATCH", title="Mine")
    home.post("documents/merge", ids=[1, 2, 3])
    home.api("documents/1/order", "PUT", pages=[1, 3])
    page.goto(f"http://127.0.0.1:{home.port}/documents/1?page=2")
    page.get_by_text("More", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Original: pears.pdf").click()
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == (
        "pears.pdf",
        paper.letter("pears"),
    )
    page.get_by_text("1 page set aside").click()
    expect(page.locator("#set-aside img")).not_to_have_js_property("naturalWidth", 0)
    home.post("documents/1/undo")
    expect(page.locator(".pages a")).to_have_count(3)
    page.get_by_text("More", exact=True).click()
    page.locator("#undo").dblclick(delay=150)
    expect(page.locator("#undo")).to_contain_text("the change of title")
    document = home.finished(1)
    assert (document["title"], document["deleted"], document["page_count"]) == ("Mine", None, 1)


def test_a_rule_is_made_from_a_document_and_shows_what_it_matches(page, home):
    home.start().add("a.pdf", paper.digital(paper.BILL))
    page.goto(f"http://127.0.0.1:{home.port}/documents/1")
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="Always for this sender").click()
    expect(page.locator("#matches")).to_contain_text("1 filed document")
    page.get_by_label("gets these labels").fill("Home")
    page.get_by_label("Also for what is filed").check()
    button(page, "Save the rule").click()
    expect(page.locator("#notices")).to_contain_text("It changed 1 document.")
    expect(page.locator("#rules")).to_contain_text("gives Home")
    assert fits_a_phone(page)


def test_a_label_with_a_comma_stays_one_in_a_documents_form_and_in_a_rule(page, home):
    labels = ["Tax, 2026", '"Old" house']
    home.start().add("a.pdf", paper.digital(paper.BILL))
    home.api("documents/1", "PATCH", labels=labels)
    page.goto(f"http://127.0.0.1:{home.port}/documents/1")
    box = page.locator("#field-labels")
    box.fill(f"{box.input_value()}, Water")
    box.press("Enter")
    assert sorted(home.when(1, lambda each: "Water" in each["labels"])["labels"]) == sorted([*labels, "Water"])
    expect(box).to_have_attribute("value", re.compile("Water"))  # the page has been drawn anew
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="Always for this sender").click()
    button(page, "Save the rule").click()
    [rule] = home.wait(lambda: home.api("rules")["rules"])
    assert sorted(rule["labels"]) == sorted([*labels, "Water"])


def test_a_locked_pdf_asks_for_its_password_and_refusals_are_listed(page, home):
    page.goto(f"http://127.0.0.1:{home.start().port}/")
    files = {"a.pdf": paper.locked(paper.letter("apples"), "sesame"), "b.mp3": b"ID3\0", "c.mp3": b"ID3\0\0"}
    page.set_input_files("#upload", [{"name": name, "mimeType": "a/b", "buffer": data} for name, data in files.items()])
    expect(page.locator("#stuck")).to_contain_text("2 files not taken")
    expect(page.locator("#documents")).to_contain_text("password")
    assert "`" not in page.inner_text("body")
    small = "e => e.offsetParent && e.type != 'file' && e.getBoundingClientRect().height < 44"
    assert page.locator("button, .button, select, .tick").evaluate_all(f"all => all.filter({small}).length") == 0
    page.goto(f"http://127.0.0.1:{home.port}/documents/1")
    page.get_by_label("Its password").fill("guess")
    page.keyboard.press("Enter")
    expect(page.locator("[data-problem]")).to_contain_text("does not open")
    page.get_by_label("Its password").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator(".text")).to_contain_text("apples")


def test_a_link_to_a_file_leads_through_the_sign_in_and_signing_out_twice_is_harmless(page, home):
    home.start().add("a.pdf", paper.letter("apples"))
    home.stop()
    home.configure(web=tomllib.loads(home.run("password", input="open sesame\n").stdout)).start()
    page.goto(f"http://127.0.0.1:{home.port}/api/v1/documents/1/files/original")
    page.get_by_label("Password").fill("open sesame")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == "a.pdf"
    for method in ("POST", "POST", "GET"):
        answer = page.request.fetch(f"http://127.0.0.1:{home.port}/logout", method=method)
        assert (answer.status, answer.url) == (200, f"http://127.0.0.1:{home.port}/login")


def test_a_document_that_leaves_the_list_leaves_the_selection_and_an_undo_names_its_action(page, home):
    home.start()
    for word in ("apples", "bees"):
        home.api(f"documents/{home.add('a.pdf', paper.letter(word))['id']}", "PATCH", labels=["Tax"])
    page.goto(f"http://127.0.0.1:{home.port}/documents?label=Tax")
    page.check("[data-select='1']")
    home.api("documents/1", "PATCH", labels=[])
    page.reload()
    page.check("[data-select='2']")
    expect(page.locator("#selection strong")).to_have_text("1 selected")
    page.locator("#selection").get_by_text("Delete").click()
    expect(page.locator("#notices")).to_contain_text("Deleted 1 document")
    home.api("documents/1", "PATCH", title="Later")
    page.keyboard.press("u")
    expect(page.locator("#notices")).to_contain_text("Undid the deletion")
    assert [(each["title"] == "Later", each["deleted"]) for each in home.documents()] == [(False, None), (True, None)]
