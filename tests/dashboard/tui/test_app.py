"""The TUI, driven by its keys against a real daemon."""

import asyncio

from support import paper, post
from support.disputes import HOSTILE_LINES, HOSTILE_NAME, add_dispute
from support.terminal import count_of_the_list, dashboard, screen_of, sees


async def test_it_reconnects_and_steers_the_queue(home, stand_in):
    home.attach(stand_in({"text": "Northfield Water\n", "hold": True}))
    async with dashboard(home) as pilot:
        await sees(pilot, "not running")
        home.start()
        await sees(pilot, "Nothing to do")
        await pilot.press("p")
        await sees(pilot, "Paused", "Resume")
        home.upload("first.png", paper.scan(paper.BILL))
        await sees(pilot, "first.png")
        await pilot.press("f", "p")
        await sees(pilot, "generic on llama.cpp", "ready", "not checked yet", "Northfield Water")
        await pilot.press("c")
        assert (await asyncio.to_thread(home.finished, 1))["pages"][0]["reason"] == "cancelled"
        await pilot.press("5")
        await sees(pilot, "took first.png as document 1")
        await pilot.press("ctrl+p", *"pause")
        await sees(pilot, "Key: p")
        await pilot.press("enter")
        await sees(pilot, "Paused")
        await asyncio.to_thread(home.stop)
        await sees(pilot, "Reconnecting")


async def test_a_dispute_is_found_shown_settled_and_undone(home, stand_in):
    add_dispute(home, stand_in)
    async with dashboard(home) as pilot:
        await sees(pilot, "Review (1)")
        await pilot.press("slash")
        await sees(pilot, "Part of a word")
        await pilot.press(*"10938")
        await sees(pilot, "1 hit", "4471093825")
        await pilot.press("enter")
        await sees(pilot, "⇄", "generic at temperature 0.2", "Safe to shred")
        await pilot.press("6")
        await sees(pilot, "█", "134.62", "184.62")
        other = home.api("review")["doubts"][0]["other"]
        await pilot.press("b")
        await sees(pilot, "Nothing is in doubt")
        assert home.api("documents/1")["pages"][0]["text"].endswith(other)
        await pilot.press("u")
        await sees(pilot, "█", "134.62")
        await pilot.press("e", *"154.62", "enter")
        await sees(pilot, "Nothing is in doubt")
        assert home.api("documents/1")["pages"][0]["text"].endswith(" 154.62")


async def test_markup_and_escapes_stay_text_and_documents_are_filtered(home):
    home.start().add("broken [b].pdf", b"%PDF-1.4\n%%EOF\n")
    home.add(HOSTILE_NAME, paper.scan(HOSTILE_LINES))
    home.api("documents/2", "PATCH", sender=None, title=None)
    home.api("documents/1", "PATCH", title="in[/x]a [red]b\x1b[2J")
    async with dashboard(home) as pilot:
        await sees(pilot, "1 failed", "in[/x]a [red]b[2J")
        await pilot.press("2")
        await sees(pilot, "<img src=x onerror", "in[/x]a [red]b[2J", count_of_the_list(2))
        await pilot.press("enter")
        await sees(pilot, "<script>alert(1)</script>", "[bold]in[/x]")
        assert "\x1b" not in screen_of(pilot.app)
        await pilot.press("escape", "s", *"fail", "enter")
        await sees(pilot, count_of_the_list(1))
        await pilot.press("r")
        await sees(pilot, "in the queue again")
        await pilot.press("3")
        await sees(pilot, "Part of a word")
        await pilot.press(*"hostile")
        await sees(pilot, "[bold]in[/x]")


async def test_documents_are_edited_merged_arranged_and_corrected(home, monkeypatch):
    monkeypatch.setenv("VISUAL", "sed -i s/pears/plums/")
    home.start().add("a.pdf", paper.digital(paper.BILL))
    home.add("b.pdf", paper.letter("pears"))
    home.api("documents/1", "PATCH", labels=["Household"])
    async with dashboard(home) as pilot:
        await sees(pilot, "Nothing to do")
        await pilot.press("2")
        await sees(pilot, count_of_the_list(2), "184.62")
        await pilot.press("question_mark")
        await sees(pilot, "Choose a sender", "Copy the PDF's path")
        await pilot.press("escape", "d")
        await sees(pilot, "Due date")
        await pilot.press("shift+tab", *"hou")
        await sees(pilot, "sehold")
        await pilot.press("right", "enter")
        await asyncio.to_thread(home.when, 2, lambda each: each["labels"] == ["Household"])
        await sees(pilot, count_of_the_list(2))
        await pilot.press("space", "space", "m")
        await sees(pilot, count_of_the_list(1))
        await pilot.press("enter")
        await sees(pilot, "about pears")
        await pilot.press("e")
        await sees(pilot, "about plums")
        await pilot.press("g")
        await sees(pilot, "Split here")
        await pilot.press("x", "w")
        await sees(pilot, "Page 1 of 1", "Northfield")


async def test_review_asks_for_one_field_after_another(home):
    home.start().add("a.pdf", paper.digital([*paper.BILL[:3], "About 184.62", "About 148.62"]))
    async with dashboard(home) as pilot:
        await sees(pilot, "Review (1)")
        await pilot.press("4")
        await sees(pilot, "Total?")
        await pilot.press("e", "ctrl+u", *"12.50", "enter")
        await sees(pilot, "12.50")
        await pilot.pause(0.4)  # a question cannot be answered before it has been seen
        await pilot.press("c")
        await sees(pilot, "Nothing needs you")
        assert home.api("documents/1")["total"] == "12.50"


async def test_a_pile_is_selected_changed_undone_exported_and_ruled(home):
    for word in ("apples", "pears", "plums"):
        (home if home.process else home.start()).add(f"{word}.pdf", paper.letter(word))
    async with dashboard(home) as pilot:
        await sees(pilot, "Nothing to do")
        await pilot.press("2")
        await sees(pilot, count_of_the_list(3), "• ")
        await pilot.press("shift+down")
        await sees(pilot, "2 selected")
        await pilot.press("a", "d")
        await sees(pilot, "Add labels")
        await pilot.press("tab", "tab", *"1.3.0026", "escape")
        await sees(pilot, "Throw away")
        await pilot.press("enter")
        await sees(pilot, "year 0026")
        await pilot.press("ctrl+u", *"1.3.2026", "enter")
        await sees(pilot, "Changed 3 documents", "2026-03-01")
        await pilot.press("u")
        await sees(pilot, "Undid the change of date")
        assert {each["date"] for each in home.documents()} == {None}
        await pilot.press("f", *"-pears", "enter")
        await sees(pilot, count_of_the_list(2))
        await pilot.press("E", "ctrl+u", *str(home.root / "o.zip"), "enter")
        await sees(pilot, "2 documents written")
        await pilot.press("M")
        await sees(pilot, "It matches 2 filed documents")
        await pilot.press(*"Tax", "enter", "7")
        await sees(pilot, "-pears gives Tax")
        await pilot.press("a")
        await asyncio.to_thread(home.when, 3, lambda each: each["labels"] == ["Tax"])


async def test_a_locked_pdf_is_opened_from_review(home):
    home.start().add("a.pdf", paper.locked(paper.letter("apples"), "sesame"))
    async with dashboard(home) as pilot:
        await sees(pilot, "Review (1)")
        await pilot.press("4")
        await sees(pilot, "U asks")
        await pilot.press("U", *"sesame", "enter")
        await asyncio.to_thread(home.when, 1, lambda each: each["state"] == "done")


async def test_a_bill_is_shown_as_due_commented_on_and_paid_and_a_user_is_added(home):
    home.start().add("a.pdf", post.pdf(post.bill(1001)))
    home.post("documents/1/confirm")
    async with dashboard(home) as pilot:
        await sees(pilot, "Nothing to do")
        await pilot.press("8")
        await sees(pilot, "in 9 days", "184.62 EUR")
        await pilot.press("C")
        await sees(pilot, "▄▄▄▄▄")
        await pilot.press("escape", "enter")
        await sees(pilot, "Page 1 of 1")
        await pilot.press("plus", *"[red]Ring", "enter")
        await sees(pilot, ": [red]Ring")
        await pilot.press("escape")
        await sees(pilot, "in 9 days")
        await pilot.press("dollar_sign")
        await sees(pilot, "Nothing is due")
        await pilot.press("9")
        await sees(pilot, "New user")
        await pilot.press("n", *"ann", "tab", *"opensesame", "enter")
        await sees(pilot, "The user ann")
        await pilot.press("t", *"ann", "enter")
        await sees(pilot, "is not shown again")
