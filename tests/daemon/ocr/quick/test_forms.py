import pymupdf
import pytest
from support import paper
from support.reading import view


def form():
    pdf = pymupdf.open()
    page = pdf.new_page(width=420, height=220)
    page.insert_text((24, 34), "Shopping trip: DOB 1980", fontsize=17, fontname="hebo")
    for x, y, label in ((24, 55, "Come by coach"), (24, 80, "Bring a guest"), (24, 105, "Yes"), (80, 105, "No")):
        page.draw_rect((x, y, x + 11, y + 11), width=0.8)
        page.insert_text((x + 17, y + 10), label, fontsize=12)
    page.draw_polyline([(26, 60), (29, 64), (38, 51)], width=1.2, closePath=False)
    page.draw_line((81, 106), (90, 115))
    page.draw_line((90, 106), (81, 115))
    page.insert_text((24, 164), "Vehicle", fontsize=12)
    for at, letter in enumerate("RD42XKE  "):
        page.draw_rect((90 + 19 * at, 150, 109 + 19 * at, 171), width=0.8)
        page.insert_text((95 + 19 * at, 165), letter, fontsize=13)
    return pdf.tobytes()


@pytest.mark.parametrize("is_scan", [True, False])
def test_tick_boxes_and_boxed_letters(tmp_path, is_scan):
    page = view(tmp_path, paper.scanned(form(), degrees=0.7) if is_scan else form())
    assert page.plain == "Shopping trip: DOB 1980 ☒ Come by coach ☐ Bring a guest ☐ Yes ☒ No Vehicle RD42XKE"


@pytest.mark.parametrize(("font", "dpi"), [("tibo", 110), ("cobo", 150), ("helv", 72)])
def test_no_letter_becomes_a_box(tmp_path, font, dpi):
    lines = ["a good deep pond and a bold dog", "odd dots dropped on a quad"]
    picture = paper.image(lines, dpi=dpi, font=font, size=(300, 80))
    assert view(tmp_path, paper.encoded(picture, dpi=(0, 0))).plain == " ".join(lines)
