"""What the web view shows is what is saved, exported and answered."""

import re
import zipfile

from playwright.sync_api import expect
from support import paper, post
from support.browser import button, fits_a_phone


def go(page, home, path):
    page.goto(f"http://127.0.0.1:{home.port}{path}")


def from_the_menu(page, menu, name):
    page.get_by_text(menu, exact=True).click()
    page.locator(".menu[open] .items").get_by_text(name).click()


def exported(page):
    with page.expect_download() as download:
        from_the_menu(page, "This list", "PDFs")
    return len(zipfile.ZipFile(download.value.path()).namelist()) - 1


def test_the_filters_are_chips_of_one_query_that_is_saved_exported_and_made_a_rule_of(page, home):
    home.start()
    for number, sender in enumerate(("Nordlicht", "Nordlicht", "Nordlicht", "Nordlicht Energie"), 1):
        home.add("a.pdf", post.pdf(post.bill(1000 + number, f"{number}0.00")))
        home.api(f"documents/{number}", "PATCH", sender=sender, paid=number == 3)
    go(page, home, "/documents")
    assert page.locator("#document-4").bounding_box()["y"] < 300
    page.keyboard.press("f")
    page.locator("#filters [name=sender]").select_option("Nordlicht")
    expect(page.locator("h1")).to_contain_text("3 documents")
    page.locator("#filter summary").click()
    page.get_by_label("Unpaid").click()
    expect(page.locator(".chip")).to_have_text(['sender:="Nordlicht" ✕', "is:unpaid ✕"])
    assert fits_a_phone(page) and exported(page) == 2
    page.check('[data-select="2"]')
    assert exported(page) == 1
    from_the_menu(page, "This list", "Save this search")
    page.keyboard.type("Mine\n")
    page.locator("#searches").get_by_text("Mine").click()
    expect(page.locator("h1")).to_contain_text("2 documents")
    from_the_menu(page, "This list", "Make a rule")
    expect(page.locator("#matches")).to_contain_text("2 filed documents")
    page.go_back()
    page.locator(".chip").first.click()
    expect(page.locator("h1")).to_contain_text("3 documents")


def test_a_misspelt_word_gives_the_list_of_the_right_one_with_its_pages_and_its_export(page, home, monkeypatch):
    monkeypatch.setattr("scanward.dashboard.web.lists._HITS_A_PAGE", 2)
    home.start()
    for word in ("apples", "pears", "plums"):
        home.add("a.pdf", paper.digital([f"The electricity for the {word}"]))
    go(page, home, "/documents?q=electrcity")
    expect(page.locator("h1")).to_contain_text("3 hits in 3 documents")
    expect(page.locator("#documents")).to_contain_text("Nothing has “electrcity”")
    assert exported(page) == 3
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".item")).to_have_count(1)


def test_a_rule_is_changed_shows_its_effect_first_and_is_removed_only_after_a_question(page, home):
    home.start().add("a.pdf", paper.digital(paper.BILL))
    home.api("rules", "POST", 201, query="water", labels=["Home"])
    go(page, home, "/rules")
    page.get_by_role("link", name="Change").click()
    page.get_by_label("and this title").fill("Water {year}")
    button(page, "Show what it would change").click()
    expect(page.locator("#matches")).to_contain_text("title Water 2026; labels Home")
    button(page, "Save the rule").click()
    expect(page.locator("#rules .card")).to_contain_text(["gives Home, title Water {year}"])
    page.answers = [False, True]
    button(page, "Remove").click()
    assert len(home.api("rules")["rules"]) == 1
    button(page, "Remove").click()
    expect(page.locator("#rules .card")).to_have_count(0)


def test_review_shows_every_field_turns_pages_and_answers_nothing_unseen(page, home):
    home.start().add(
        "a.pdf",
        paper.digital(["Notes", *["Some words"] * 40, "17.00"], ["Sum 99.00", "Postage 12.50"], size=(420, 1400)),
    )
    page.set_viewport_size({"width": 1200, "height": 700})
    go(page, home, "/review?document=1&field=total&page=1")
    expect(page.locator("#field-period_end")).to_be_in_viewport()
    expect(page.locator(".current")).to_be_in_viewport()
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**page=2")
    page.locator("g[data-value='12.50']").click()
    expect(page.locator("#notices")).to_contain_text("Saved")
    assert home.finished(1)["total"] == "12.50"
    go(page, home, "/review?document=1&field=kind")
    page.locator(".current select").select_option("ticket")
    expect(page.locator("#field-kind")).to_have_value("ticket")
    page.keyboard.press("w")
    page.keyboard.type("1 May 2026\n")
    expect(page.locator("#field-due_date")).to_have_value("2026-05-01")
    page.set_viewport_size({"width": 390, "height": 500})
    go(page, home, "/review?document=1&field=total")
    page.locator("#field-labels").scroll_into_view_if_needed()
    page.keyboard.press("0")
    expect(page.get_by_text("It has none")).to_be_in_viewport()
    assert home.finished(1)["total"] == "12.50"


def test_what_is_typed_outlives_another_change_and_no_key_acts_while_that_is_saved(page, home):
    home.start().add("a.pdf", post.pdf(post.bill(1001)))
    go(page, home, "/documents/1")
    page.get_by_label("A comment").fill("Half a thou")
    page.get_by_label("Title").fill("Mi")
    held = []
    page.route("**/api/v1/documents/1", lambda route: held.append(route))
    page.click("#mark-as-paid")
    page.keyboard.type("real")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator("#needs")).to_contain_text("It is paid")
    expect(page.get_by_label("A comment")).to_have_value("Half a thou")
    expect(page.get_by_label("Title")).to_have_value("Mi")
    assert len(home.api("documents/1/history")["history"]) == 1
    page.get_by_text("Share", exact=True).click()
    page.locator("[name=days]").fill("soon")
    page.keyboard.press("Enter")
    expect(page.locator("[data-problem]")).to_contain_text(re.compile("should be a (whole )?number"))


def test_a_cut_on_a_page_that_is_removed_falls_before_the_next(page, home):
    home.configure(filing={"find_documents": False}).start().add("a.pdf", paper.digital(["one"], ["two"], ["three"]))
    go(page, home, "/documents/1/arrange")
    for action in ("split", "remove"):
        page.click(f'[data-page="2"] [data-does={action}]')
    page.click("#save")
    expect(page.locator("#document")).to_contain_text("Came together with")
    assert [home.finished(each["id"])["pages"][0]["text"] for each in home.documents()[::-1]] == ["one", "three"]


def test_photos_are_at_the_top_of_a_phone_outlive_a_reload_and_can_be_removed(page, home):
    home.start().add("a.pdf", post.pdf(post.bill(1001)))
    go(page, home, "/")
    assert page.get_by_text("Take a photo").bounding_box()["y"] < 200
    page.set_input_files("#camera", {"name": "a.png", "mimeType": "image/png", "buffer": paper.scan(paper.BILL)})
    expect(page.locator("#photos")).to_contain_text("This photo is good")
    page.reload()
    page.locator("#photos").get_by_text("Remove").click()
    expect(page.locator("#photos")).to_be_hidden()
    assert [each["id"] for each in home.documents()] == [1]


def test_giving_a_document_away_ends_on_the_list_and_says_so(page, home):
    for name in ("ann", "bob"):
        added = home.run("user", "add", name, "--password-stdin", input="open sesame\n")
    assert "Administrators: ann." in added.stdout
    (home.root / "a.pdf").write_bytes(paper.letter("apples"))
    home.start().run("add", "a.pdf")
    home.wait(lambda: home.json("status")["documents"]["done"])
    go(page, home, "/documents/1")
    page.get_by_label("Name").fill("ann")
    page.get_by_label("Password").fill("open sesame")
    page.keyboard.press("Enter")
    page.get_by_text("More fields").click()
    page.get_by_label("Only for").fill("bob")
    page.keyboard.press("Enter")
    expect(page.locator("#notices")).to_contain_text("It is now only for bob.")
    expect(page.locator("h1")).to_contain_text("0 documents")
