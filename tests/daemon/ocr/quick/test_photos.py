"""Flattening photos, and leaving scans alone."""

import io
import random

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from support import paper, photos

from scanward.daemon.model.geometry import height_of
from scanward.daemon.model.moving import in_photo, on_sheet
from scanward.daemon.model.page import Original, Source
from scanward.daemon.ocr.quick.photos.flattening import flattening_of
from scanward.daemon.ocr.steps import read_page
from scanward.daemon.sources import sheets
from scanward.daemon.sources.flattened import flattened
from scanward.daemon.text.view import view_of

PAGE = paper.image(photos.LINES, size=photos.SIZE)
WORDS = " ".join(photos.LINES).split()


def read(tmp_path, content):
    (path := tmp_path / "photo.jpg").write_bytes(content)
    page = read_page(Original(path), Source("", 0))
    return page, np.asarray(sheets.upright(Original(path), page.source).convert("L"))


def steepest(page):
    return max(abs(line.quad[1][1] - line.quad[0][1]) for line in page.lines)


@pytest.mark.parametrize(
    "picture", [PAGE, photos.curled(PAGE, 30), PAGE.rotate(90, expand=True)], ids=["flat", "curled", "turned"]
)
def test_a_photo_becomes_a_level_white_sheet(tmp_path, picture):
    page, pixels = read(tmp_path, photos.photo(picture, has_exif=False))
    assert view_of(page).text.split() == WORDS
    assert (page.evidence.concerns, steepest(page) < 0.01) == ([], True)
    assert np.percentile(pixels, 15) > 215


def test_a_curled_page_that_fills_the_photo_is_straightened_by_its_lines(tmp_path):
    corners = (0, 0), (1200, 0), (1200, 1200), (0, 1200)
    page, _ = read(tmp_path, photos.photo(photos.curled(PAGE, 40), corners))
    assert view_of(page).text.split() == WORDS
    assert max(height_of(word.box) for line in page.lines for word in line.words) < 0.06


def test_writing_beside_the_sheet_is_not_cropped_away(tmp_path):
    (tmp_path / "a.jpg").write_bytes(photos.photo(corners=((200, 60), (1000, 60), (1060, 900), (140, 900))))
    scene = Image.open(tmp_path / "a.jpg")
    scene.paste(paper.image(["Paid 4821"], size=(130, 40)), (100, 1050))
    page, _ = read(tmp_path, paper.encoded(scene, "JPEG", exif=scene.getexif()))
    assert "4821" in view_of(page).text


@pytest.mark.parametrize("kind", ["skewed", "black lid", "dark picture"])
def test_a_scan_is_not_touched_though_its_file_does_not_say_that_it_is_one(kind):
    scan = PAGE.rotate(4, Image.Resampling.BICUBIC, expand=True, fillcolor=20 if kind == "black lid" else 255)
    if kind == "dark picture":
        scan = ImageOps.expand(PAGE, (0, 0, 0, 500), 255)
        ImageDraw.Draw(scan).rectangle((50, 880, 820, 1300), fill=40)
    assert flattening_of(np.asarray(scan), is_from_a_camera=False) is None


@pytest.mark.parametrize("seed", range(6))
def test_any_cut_of_a_photo_is_left_alone_or_gives_a_sheet(seed):
    chance, scene = random.Random(seed), Image.open(io.BytesIO(photos.photo()))
    left, top = chance.randrange(700), chance.randrange(700)
    part = scene.crop((left, top, left + chance.choice([1, 320, 500]), top + chance.choice([2, 320, 500])))
    flattening = flattening_of(np.asarray(part), is_from_a_camera=True)
    assert flattening is None or np.median(flattened(part, flattening, 10**6)) > 200


@pytest.mark.parametrize("seed", range(3))
def test_a_cut_that_leaves_the_whole_sheet_gives_it(seed):
    chance, scene = random.Random(seed), Image.open(io.BytesIO(photos.photo()))
    left, top, right, bottom = (chance.randrange(40) for _ in range(4))
    part = scene.crop((left, top, scene.width - right, scene.height - bottom))
    flattening = flattening_of(np.asarray(part), is_from_a_camera=True)
    assert flattening is not None and np.median(flattened(part, flattening, 10**6)) > 200


def test_a_photo_that_is_blurred_past_reading_is_not_blank(tmp_path):
    corners = (0, 0), (1200, 0), (1200, 1200), (0, 1200)
    page, _ = read(tmp_path, photos.photo(PAGE.filter(ImageFilter.GaussianBlur(9)), corners))
    assert (page.evidence.kind, page.evidence.concerns) == ("scan", ["blurred"])


def test_a_point_of_the_sheet_is_found_again_in_the_photo(tmp_path):
    flattening, chance = read(tmp_path, photos.photo(photos.curled(PAGE, 30)))[0].source.flattening, random.Random(1)
    assert flattening
    for point in [(chance.random(), chance.random()) for _ in range(200)]:
        assert on_sheet(in_photo(point, flattening), flattening) == pytest.approx(point, abs=1e-3)


def test_the_pdf_is_flat_and_one_action_returns_to_the_plain_photo_with_its_corrections(home):
    content = photos.photo()
    document = home.start().add("photo.jpg", content)
    id = document["id"]
    with pymupdf.open(home.archive / document["files"]["pdf"]) as pdf:
        hit = pdf[0].search_for("Line")[-1]
        assert hit.x0 / pdf[0].rect.width == pytest.approx(24 / 420, abs=0.015)
        assert min(pdf[0].get_pixmap(clip=hit, dpi=150).samples) < 100
    home.retype(id, "needs 59", "needs 60")

    home.run("photo", id)
    document = home.when(id, lambda each: "flattening" not in each["pages"][0]["source"] and each["state"] == "done")
    page = home.finished(id)["pages"][0]
    assert ("needs 60 bricks" in page["text"], "59" in page["text"], page["unverified"]) == (True, False, [])
    assert content in (home.archive / document["files"]["pdf"]).read_bytes()

    assert "plain and flat" in home.post(f"documents/{id}/undo")["undone"]
    page = home.when(id, lambda each: "flattening" in each["pages"][0]["source"] and each["state"] == "done")["pages"][
        0
    ]
    assert page["text"].split() == ["60" if word == "59" else word for word in WORDS]
