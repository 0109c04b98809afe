from PIL import ExifTags, Image
from support import paper


def texts(document):
    return [page["text"] for page in document["pages"]]


def inbox(home, **keys):
    return home.configure(inbox=[{"path": "inbox", "settle_seconds": 0.1} | keys])


def test_two_passes_are_collated_across_a_restart_and_can_be_undone(home):
    home.separate()
    inbox(home, duplex=True).start().drop("fronts.pdf", paper.digital(["one"], ["three"]))
    home.when(1, lambda each: each["waiting_for"] == "its backs")
    home.kill()
    home.together().start().drop("backs.pdf", paper.digital(["four"], ["two"]))
    assert texts(home.finished(1)) == ["one", "two", "three", "four"]
    home.post("documents/1/undo")
    assert [texts(home.finished(id)) for id in (1, 2)] == [["one", "three"], ["four", "two"]]


def test_unequal_or_lone_passes_stay_with_a_note(home):
    inbox(home, duplex=True, duplex_seconds=4).start().post("pause")
    for id, pages in enumerate(([["a"], ["b"]], [["c"]], [["d"]]), 1):
        home.drop(f"{id}.pdf", paper.digital(*pages))
        home.when(id, bool)
    home.post("resume")
    notes = [home.finished(id)["shred_blockers"][0] for id in (1, 2, 3)]
    assert ["no file with its backs" in note for note in notes] == [False, False, True]
    home.post("documents/merge", ids=[2, 3], duplex=True)
    assert home.finished(2)["shred_blockers"] == []


def photo(word, time):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2026:03:12 10:00:{time}"
    return paper.encoded(paper.image([f"The {word} page"]), "JPEG", exif=exif)


def test_photos_are_joined_in_the_order_taken(home):
    inbox(home, join_seconds=3).start()
    home.drop("a.jpg", photo("second", 20))
    home.drop("b.jpg", photo("first", 10))
    assert texts(home.finished(1)) == ["The first page", "The second page"]
    (home.root / "c.jpg").write_bytes(photo("last", 40))
    (home.root / "d.jpg").write_bytes(photo("third", 30))
    home.run("add", "--join", "c.jpg", "d.jpg")
    assert texts(home.finished(3)) == ["The third page", "The last page"]


def test_splits_are_proposed_and_the_parts_link_to_each_other(home):
    home.start().add(
        "a.pdf", paper.digital(["Terms", "Page 1 of 2"], [*paper.BILL[:3], "Page 2 of 2"], paper.BILL, paper.LETTER)
    )
    assert home.json("split", 1) == {"before": [3]}
    home.run("split", 1, "--proposed")
    assert [each["page_count"] for each in home.api("documents/1/parts")["documents"]] == [2]
