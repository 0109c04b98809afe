import random

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont
from rapidfuzz import fuzz
from support import installed, paper
from support.reading import view
from support.records import page_of

from scanward.daemon.basics.text import fold
from scanward.daemon.model.geometry import corners, line_text, spread_words
from scanward.daemon.model.page import Line
from scanward.daemon.ocr.quick.numbers import Rival, look_at_numbers
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.proofs import settle_numbers
from scanward.daemon.text.edits import settlement
from scanward.daemon.text.view import draft_of, view_of

RUSSIAN = ["Срок поверки вашего счётчика воды", "истекает в марте следующего года"]
GREEK = ["Ο λογαριασμός του νερού λήγει", "στην αρχή του επόμενου μήνα"]
PROSE = paper.image(paper.LETTER * 2, size=(420, 200))


def seen(folder, picture, **options):
    return view(folder, paper.encoded(picture), **options)


def test_a_clean_page_has_no_doubt_and_no_concern(tmp_path):
    page = seen(tmp_path, PROSE)
    assert (page.doubts, page.concerns, page.ink_checked) == ([], [], True)


def test_a_lone_line_on_a_whole_sheet_is_read(tmp_path):
    assert seen(tmp_path, paper.image([(300, 500, "Code 7305")], size=(595, 842))).plain == "Code 7305"


def test_dot_matrix_print_is_read(tmp_path):
    text = paper.image(["PARCEL 52817", "TOTAL 31.40"], dpi=62, size=(200, 80)).point(lambda level: 255 * (level > 150))
    dots = Image.new("L", (text.width * 4, text.height * 4), 255)
    for x, y in ((x, y) for x in range(text.width) for y in range(text.height) if not text.getpixel((x, y))):
        ImageDraw.Draw(dots).ellipse((4 * x, 4 * y, 4 * x + 2, 4 * y + 2), fill=40)
    assert seen(tmp_path, dots).plain == "PARCEL 52817 TOTAL 31.40"


def test_dots_too_fine_to_give_a_sheet_its_contrast_are_read(tmp_path):
    text = paper.image(["PARCEL 52817", "TOTAL 31.40"], dpi=50, size=(200, 80)).point(lambda level: 255 * (level > 150))
    sheet = Image.new("L", (1654, 2339), 255)
    for row, column in np.argwhere(np.asarray(text) == 0).tolist():
        x, y = 200 + 4 * column, 200 + 4 * row
        ImageDraw.Draw(sheet).rectangle((x, y, x + 1, y + 1), fill=110)
    image = PageImage(np.asarray(sheet), 595)
    assert image.with_dots_joined().contrast > image.contrast
    assert "31.40" in view(tmp_path, paper.encoded(sheet, dpi=(200, 200))).plain


@pytest.mark.parametrize("stated_dpi", [1800, 2400])
def test_letters_are_not_taken_for_dots_when_a_file_states_too_small_a_size(tmp_path, stated_dpi):
    picture = paper.image(paper.LETTER, dpi=300)
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=72 * picture.width / stated_dpi, height=72 * picture.height / stated_dpi)
        page.insert_image(page.rect, stream=paper.encoded(picture))
        assert view(tmp_path, pdf.tobytes()).plain.split() == " ".join(paper.LETTER).split()


def scribbled(picture, top):
    chance, picture = random.Random(1), picture.copy()
    for left in range(60, 400, 26):
        points = [(left + chance.randrange(18), top + chance.randrange(24)) for _ in range(7)]
        ImageDraw.Draw(picture).line(points, fill=0, width=2)
    return picture


def test_writing_that_cannot_be_read_is_a_doubt_that_the_owner_fills_in(home):
    document = home.start().add("a.png", paper.encoded(scribbled(paper.image(paper.LETTER), 250)))
    [doubt] = document["pages"][0]["unverified"]
    assert doubt["box"][1] == pytest.approx(0.75, abs=0.05)
    home.post("documents/1/pages/1/settle", start=doubt["start"], text="ring Tuesday")
    assert home.finished(1)["pages"][0]["text"].endswith("in all.\n\nring Tuesday")
    assert home.search("tuesday") == [(1, 1)]


def with_total_bar(fill, amount_shade, frame=None):
    """A letter with a dark bar, which says TOTAL in white and then a blurred amount."""
    bar, font = Image.new("L", (500, 56), fill), ImageFont.load_default(26)
    ImageDraw.Draw(bar).text((220, 12), "$ 318.40", font=font, fill=amount_shade)
    bar = bar.filter(ImageFilter.GaussianBlur(3))
    ImageDraw.Draw(bar).text((20, 12), "TOTAL", font=font, fill=250)
    ImageDraw.Draw(bar).rectangle((0, 0, 499, 55), outline=frame or fill, width=4)
    picture = paper.image(paper.LETTER)
    picture.paste(bar, (200, 230))
    return picture


@pytest.mark.parametrize(("fill", "amount_shade"), [(30, 5), (70, 35), (15, 40)])
def test_print_that_hardly_shows_on_a_dark_fill_is_a_doubt(tmp_path, fill, amount_shade):
    picture = with_total_bar(fill, amount_shade)
    [doubt] = seen(tmp_path, picture).doubts
    left, top, right, bottom = doubt.box
    assert left < 470 / picture.width < right
    assert top < 258 / picture.height < bottom


@pytest.mark.parametrize("frame", [None, 5])
def test_a_dark_fill_whose_print_is_all_read_is_no_doubt_and_is_read_once(tmp_path, frame):
    page = seen(tmp_path, with_total_bar(60, 60, frame))
    assert (page.plain, page.doubts) == (" ".join([*paper.LETTER, "TOTAL"]), [])


def test_a_logo_is_a_figure_and_a_page_of_it_alone_is_not_safe(tmp_path):
    def with_logo(picture):
        ImageDraw.Draw(picture).regular_polygon((700, 240, 45), 5, fill=30)
        return picture

    page = seen(tmp_path, with_logo(paper.image(paper.LETTER)))
    assert ([block.kind for block in page.blocks][-1], page.doubts) == ("figure", [])
    assert seen(tmp_path, with_logo(paper.image([]))).concerns == ["no_text"]


@pytest.mark.parametrize(("language", "lines"), [("rus", RUSSIAN), ("ell", GREEK)])
def test_another_script_is_doubted_or_with_its_recogniser_read(tmp_path, language, lines):
    installed.tesseract_with(language)
    picture = paper.image([paper.BILL[0], *lines], font="cyrillic")
    assert seen(tmp_path, picture).doubts
    assert fold(seen(tmp_path, picture, languages=(language,)).plain) == fold(" ".join([paper.BILL[0], *lines]))


def test_a_line_that_tesseract_is_unsure_of_beats_one_with_half_its_letters(tmp_path):
    installed.tesseract_with("ell")
    line = "Παρακαλούμε πληρώστε εγκαίρως το ποσό"
    page = seen(tmp_path, paper.image([line], font="cyrillic"), languages=("ell",))
    assert fuzz.ratio(fold(page.plain), fold(line)) > 90


def test_doctor_says_what_to_install(home):
    home.configure(ocr={"languages": ["kor_vert"]})
    assert "apt install tesseract-ocr-kor-vert" in home.run("doctor", status=1).stdout


def test_a_better_text_layer_is_kept(tmp_path):
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=420, height=160)
        page.insert_image(page.rect, stream=paper.scan(RUSSIAN, font="cyrillic"))
        page.insert_font("cyrillic", fontbuffer=pymupdf.Font("helv").buffer)
        for row, line in enumerate(RUSSIAN):
            page.insert_text((24, 32 + 24 * row), line, fontsize=13, fontname="cyrillic", render_mode=3)
        assert view(tmp_path, pdf.tobytes()).plain == " ".join(RUSSIAN)


def faded(picture):
    picture, part = picture.copy(), (300, 80, 800, 200)
    pale = picture.crop(part).filter(ImageFilter.GaussianBlur(3)).point(lambda level: 255 - (255 - level) * 0.4)
    picture.paste(pale, part)
    return picture


def folded(picture):
    picture = picture.copy()
    ImageDraw.Draw(picture).polygon([(0, 0), (150, 0), (0, 150)], fill=50)
    ImageDraw.Draw(picture).polygon([(150, 0), (0, 150), (150, 150)], fill=235)
    return picture


def streaked(picture):
    picture = ImageChops.multiply(picture, Image.new("L", picture.size, 245))
    ImageDraw.Draw(picture).rectangle((330, 0, 346, picture.height), fill=255)
    return picture


@pytest.mark.parametrize(
    ("spoil", "concern"),
    [
        (lambda picture: picture.crop((0, 0, 430, 416)), "cut_right"),
        (faded, "faded"),
        (folded, "folded"),
        (streaked, "streak"),
        (lambda picture: picture.filter(ImageFilter.GaussianBlur(4.7)), "blurred"),
    ],
    ids=["cut", "faded", "folded", "streaked", "blurred"],
)
def test_damage_is_a_concern(tmp_path, spoil, concern):
    assert concern in seen(tmp_path, spoil(PROSE)).concerns


@pytest.mark.parametrize(("blur", "strength"), [(4, 0.7), (5, 0.4), (6, 0.25)])
def test_lines_that_run_into_a_pale_blur_on_a_clean_letter_are_damage(tmp_path, blur, strength):
    picture, part = paper.image([*paper.BILL, "", *paper.LETTER * 2], size=(595, 842)), (330, 430, 900, 600)
    pale = picture.crop(part).filter(ImageFilter.GaussianBlur(blur)).point(lambda level: 255 - (255 - level) * strength)
    picture.paste(pale, part)
    assert seen(tmp_path, picture).concerns in (["faded"], ["blurred"], ["illegible"])


def test_a_thin_white_streak_through_an_amount_is_damage(tmp_path):
    picture = ImageChops.multiply(page := paper.image(paper.BILL, size=(595, 842)), Image.new("L", page.size, 248))
    ImageDraw.Draw(picture).rectangle((288, 0, 293, picture.height), fill=255)
    assert seen(tmp_path, picture).concerns == ["streak"]


def test_a_streak_beside_the_print_of_many_pages_earns_one_note(home):
    def scan(number):
        picture = paper.image([f"Letter number {number}"])
        ImageDraw.Draw(picture).line((700, 0, 700, picture.height), fill=200, width=2)
        return paper.encoded(picture)

    home.start()
    for number in range(4):
        assert home.api("status")["notes"] == []
        assert home.add(f"{number}.png", scan(number))["shred_blockers"] == []
    [note] = home.api("status")["notes"]
    assert "Clean the scanner's glass" in note


def test_a_missing_page_blocks_until_it_is_merged_in_and_the_keep_list_shows_it(home):
    home.start().add("safe.png", paper.scan(paper.BILL))
    first = home.add("a.png", paper.scan([*paper.LETTER, "Page 1 of 2"]))
    assert first["shred_blockers"] == [
        "It says that it has 2 pages, but page 2 is missing. Scan it, and merge the two."
    ]
    assert [each["id"] for each in home.json("list", "--keep", "--arrived", "today")["documents"]] == [2]
    home.add("b.png", paper.scan(["Yours faithfully", "Page 2 of 2"]))
    home.post("documents/merge", ids=[2, 3])
    assert home.finished(2)["shred_blockers"] == []


def test_where_an_eight_fades_into_a_three_there_is_a_dispute(tmp_path):
    eight, three = (paper.image([f"Total amount due 1{digit}4.62"], size=(240, 60)) for digit in "83")
    pages = (seen(tmp_path, Image.blend(eight, three, share / 100)) for share in range(66, 80))
    dispute = next(dispute for page in pages for dispute in page.disputes)
    assert {dispute.text, dispute.other} == {"184.62", "134.62"}


@pytest.mark.parametrize(
    ("printed", "first_look", "expected"),
    [("14/03/2026 09:41", "14/03/202609:41", "14/03/2026 09:41"), ("4 7 1 0 9", "47109", "47109")],
)
def test_a_second_look_parts_two_numbers_but_not_spaced_digits(printed, first_look, expected):
    image = PageImage(np.asarray(paper.image([(6, 16, printed)], size=(120, 22))), 120)
    quad = corners((0, 0, 1, 1))
    [line], _ = look_at_numbers(image, [Line(quad, spread_words(quad, first_look, 0, 1))])
    assert line_text(line) == expected


def test_unread_ink_is_a_doubt_without_text_that_can_be_filled_in():
    read, unread = corners((0.1, 0.1, 0.9, 0.2)), corners((0.1, 0.5, 0.9, 0.6))
    page = page_of([Line(read, spread_words(read, "Dear Sir", 0, 1)), Line(unread, [], 0, is_unread=True)])
    [doubt] = (draft := draft_of(page)).doubts
    assert (doubt.text, doubt.box) == ("", (0.1, 0.5, 0.9, 0.6))
    page.edits.append(settlement(draft, doubt, "ring Tuesday", 0))
    assert (view_of(page).text, view_of(page).doubts) == ("Dear Sir\n\nring Tuesday", [])


def settled(texts, rivals):
    quads = [corners((0.1, at / 10, 0.9, at / 10 + 0.05)) for at in range(len(texts))]
    lines = [Line(quad, spread_words(quad, text, 0, 1)) for quad, text in zip(quads, texts, strict=True)]
    close_calls = [place for place, (_, margin) in rivals.items() if margin <= 1]
    found = settle_numbers(lines, {place: Rival(*rival) for place, rival in rivals.items()}, close_calls)
    return [" ".join(word.text + "?" * bool(word.doubt) for word in line.words) for line in found]


@pytest.mark.parametrize(
    ("texts", "rivals", "expected"),
    [
        (["10.00", "2.50", "12.50"], {(1, 0): ("2.60", 0.1)}, ["10.00", "2.50", "12.50"]),
        (["4111 1111 1111 1117"], {(0, 3): ("1111", 5)}, ["4111 1111 1111 1117"]),
        (["10.00", "2.60", "12.50"], {(1, 0): ("2.50", 1)}, ["10.00", "2.50", "12.50"]),
        (["10.00", "38.00", "40.00"], {(1, 0): ("30.00", 5)}, ["10.00", "38.00?", "40.00"]),
        (["10.00", "2.60", "14.00"], {(1, 0): ("2.50", 1)}, ["10.00", "2.60?", "14.00"]),
        (["No. 48213", "Ref 43213"], {(1, 1): ("48213", 1)}, ["No. 48213", "Ref 48213"]),
        (["4111 1111 1111 1117"], {(0, 3): ("1111", 1)}, ["4111 1111 1111 1111"]),
        (["DE89 3704 0044 0582 0130 00"], {(0, 3): ("0532", 1)}, ["DE89 3704 0044 0532 0130 00"]),
        (["DE89 3704 0044 0582 0130 00"], {(0, 3): ("0532", 4)}, ["DE89? 3704? 0044? 0582? 0130? 00?"]),
        (["IBAN DE89370400440582013000"], {}, ["IBAN DE89370400440582013000?"]),
    ],
)
def test_what_the_page_proves(texts, rivals, expected):
    assert settled(texts, rivals) == expected
