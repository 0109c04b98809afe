"""The archive is the owner's too."""

import shutil

import pymupdf
import pytest
from support import paper
from support.home import PATIENCE_SECONDS
from support.mounts import mounted

KINDS = ("pdf", "markdown", "json")


def move(home, document, stem, kinds=KINDS, how=shutil.move):
    (home.archive / stem).parent.mkdir(exist_ok=True)
    for path in (home.archive / document["files"][kind] for kind in kinds):
        how(path, home.archive / f"{stem}{path.suffix}")


@pytest.mark.parametrize("removed", ["scanward.db*", "scanward.db-wal"])
def test_the_daemon_stops_without_its_database_and_the_next_start_has_everything(home, removed):
    home.start().add("a.pdf", paper.letter("apples"))
    home.stop()
    home.separate().start().api("documents/1", "PATCH", title="Mine")
    before = home.finished(1)
    for path in home.state.glob(removed):
        path.unlink()
    assert home.process.wait(PATIENCE_SECONDS) == 1
    assert "was deleted or replaced while it was in use" in home.log.read_text()
    assert home.together().start().api("documents/1") == before
    assert "apples" in (home.archive / before["files"]["markdown"]).read_text()


def test_a_database_that_is_put_in_the_place_of_the_one_in_use_is_not_damaged(home):
    home.start().add("a.pdf", paper.letter("apples"))
    home.stop()
    older = shutil.copy(home.state / "scanward.db", home.root / "older.db")
    second = home.separate().start().add("b.pdf", paper.letter("pears"))
    older.rename(home.state / "scanward.db")
    assert home.process.wait(PATIENCE_SECONDS) == 1
    assert not (home.state / "scanward.db-wal").exists()
    assert home.together().start().api("documents/2") == second


def test_an_older_copy_of_the_database_undoes_nothing(home):
    home.start().add("a.pdf", paper.letter("apples"))
    home.stop()
    older = (home.state / "scanward.db").read_bytes()
    home.start().retype(1, "apples", "figs")
    before = home.finished(1)
    home.stop()
    (home.state / "scanward.db").write_bytes(older)
    assert home.start().api("documents/1") == before


def test_a_correction_outlives_the_database_before_it_is_filed(home):
    home.start().add("a.pdf", paper.letter("apples"))
    home.stop()
    home.separate().start().retype(1, "apples", "figs")
    home.kill()
    home.remove_database()
    assert "figs" in home.together().start().finished(1)["pages"][0]["text"]


def test_what_the_owner_wrote_into_the_files_is_kept_beside_the_new_ones(home):
    files = home.start().add("a.pdf", paper.letter("apples"))["files"]
    with (home.archive / files["markdown"]).open("a") as file:
        file.write("Paid in cash.")
    with pymupdf.open(home.archive / files["pdf"]) as pdf:
        pdf[0].add_text_annot((9, 9), "Ring them")
        pdf.saveIncr()
    annotated = (home.archive / files["pdf"]).read_bytes()
    home.api("documents/1", "PATCH", title="Mine")
    document = home.finished(1)
    assert (home.archive / "Undated/Mine (your copy).md").read_text().endswith("Paid in cash.")
    assert (home.archive / "Undated/Mine (your copy).pdf").read_bytes() == annotated
    assert ["Mine (your copy)" in warning for warning in document["warnings"]] == [True, True]
    assert document["shred_blockers"] == []


def test_a_copy_of_a_documents_files_stays_and_the_later_revision_wins(home):
    first = home.start().add("a.pdf", paper.letter("apples"))
    move(home, first, "Tax/a", how=shutil.copy)
    home.retype(1, "apples", "figs")
    corrected = home.finished(1)
    home.stop()
    (home.archive / "Tax/a.json").touch()
    home.remove_database()
    assert "Tax/a.json is a copy of document 1" in home.run("reindex").stdout
    assert home.start().api("documents/1") == corrected
    home.api("documents/1", "PATCH", title="Mine")
    home.finished(1)
    assert "apples" in (home.archive / "Tax/a.md").read_text()
    assert len(list(home.archive.glob("Tax/*"))) == 3


@pytest.mark.parametrize("kinds", [KINDS, ("pdf",)])
def test_files_that_are_moved_by_hand_are_followed(home, kinds):
    move(home, home.start().add("a.pdf", paper.letter("apples")), "Tax/Fruit", kinds)
    assert "Tax/Fruit.pdf" in home.json("verify")["moved"]
    assert home.request("GET", "/api/v1/documents/1/files/pdf").status == 200
    home.api("documents/1", "PATCH", title="Mine")
    assert home.finished(1)["files"]["json"] == "Tax/Fruit.json"
    assert home.json("verify")["stray"] == []


@pytest.mark.parametrize("reindexes", [True, False])
def test_files_that_are_moved_out_of_the_trash_are_undeleted(home, reindexes):
    home.start().add("a.pdf", paper.letter("apples"))
    home.api("documents/1", "DELETE")
    move(home, home.finished(1), "Kept/Fruit")
    home.stop()
    if reindexes:
        home.run("reindex")
    home.start().when(1, lambda each: not each["deleted"])
    assert home.finished(1)["files"]["pdf"] == "Kept/Fruit.pdf"


def test_a_year_folder_may_be_a_link_to_another_mount(home):
    with mounted("-t", "tmpfs", "other", home.root / "other") as folder:
        (home.start().archive / "2026").symlink_to(folder)
        (folder / "loop").symlink_to(home.archive)
        document = home.add("a.pdf", paper.digital(paper.BILL))
        home.stop()
        home.remove_database()
        home.run("reindex")
        assert home.json("show", 1) == document
        assert len(list(folder.glob("*.*"))) == 3


def test_nothing_is_filed_under_a_bare_mount_point_when_the_database_is_gone_too(home):
    first = home.start().add("a.pdf", paper.letter("apples"))
    home.stop()
    home.archive.rename(away := home.root / "away")
    home.archive.mkdir()
    home.remove_database()
    home.start().drop("b.pdf", paper.letter("pears"))
    home.wait(lambda: "is missing" in home.file_state("b.pdf")[1])
    assert not list(home.archive.iterdir())
    away.rename(home.archive)
    assert (home.finished(2)["name"], home.finished(1)) == ("b.pdf", first)


@pytest.mark.parametrize("gone", ["markdown", "pdf"])
def test_a_copy_is_not_taken_for_a_move_when_one_file_is_gone(home, gone):
    files = home.start().add("a.pdf", paper.letter("apples"))["files"]
    paths = [home.archive / files[kind] for kind in ("pdf", "markdown", "json")]
    copies = {home.archive / f"kept{path.suffix}": path.read_bytes() for path in paths}
    for path, content in copies.items():
        path.write_bytes(content)
    (home.archive / files[gone]).unlink()
    home.api("documents/1", "PATCH", title="Mine")
    home.when(1, lambda each: "Mine" in each["files"]["json"])
    assert {path: path.read_bytes() for path in copies} == copies


@pytest.mark.parametrize("loses_database", [True, False])
def test_moved_files_that_cannot_be_told_from_a_copy_are_both_left_alone(home, loses_database):
    document = home.start().add("a.pdf", paper.letter("apples"))
    home.stop()
    move(home, document, "Tax/copied", how=shutil.copy)
    move(home, document, "Tax/moved")
    kept = {path: path.read_bytes() for path in home.archive.glob("Tax/*")}
    if loses_database:
        home.remove_database()
    assert home.start().finished(1)["files"] == document["files"]
    home.retype(1, "apples", "figs")
    home.finished(1)
    assert {path: path.read_bytes() for path in home.archive.glob("Tax/*")} == kept


@pytest.mark.parametrize("moved", [1, 2])
def test_a_document_that_is_written_anew_leaves_its_old_name_to_the_one_that_has_it_now(home, moved):
    other = 3 - moved
    home.start().add("a.pdf", paper.letter("apples"))
    home.add("b.pdf", paper.letter("pears"))
    home.api(f"documents/{moved}", "PATCH", title="Fruit")
    document = home.finished(moved)
    earlier = {kind: (home.archive / document["files"][kind]).read_bytes() for kind in ("pdf", "markdown", "json")}
    home.api(f"documents/{moved}", "PATCH", title="Another name")
    later = home.finished(moved)
    home.api(f"documents/{other}", "PATCH", title="Fruit")
    holder = home.finished(other)
    assert holder["files"]["json"] == document["files"]["json"]
    home.stop()
    # As after a crash between following a move and writing the files: they still name their old place.
    for kind, content in earlier.items():
        (path := home.archive / later["files"][kind]).unlink()
        for stem in ("moved", "copied"):
            (home.archive / stem).with_suffix(path.suffix).write_bytes(content)
    home.remove_database()

    assert home.start().finished(moved)["files"]["json"] == "Undated/Fruit (2).json"
    assert home.finished(other) == holder
    assert home.json("verify")["changed"] == []


def test_a_renamed_folder_is_followed_at_the_start(home):
    home.start()
    for word in ("apples", "pears"):
        home.add(f"{word}.pdf", paper.letter(word))
    home.stop()
    (home.archive / "Undated").rename(home.archive / "Fruit")
    home.start()
    for id in (1, 2):
        home.when(id, lambda each: each["files"]["pdf"].startswith("Fruit/") and home.is_filed(each))
