import pymupdf
import pytest
from support import paper
from support.reading import view

from scanward.daemon.sources import pdf_text


@pytest.fixture
def sheet():
    with pymupdf.open() as pdf:
        yield pdf.new_page(width=420, height=200)


def text_of(folder, sheet):
    return view(folder, sheet.parent.tobytes()).plain


def test_an_accent_drawn_apart_joins_its_letter(tmp_path, sheet):
    sheet.insert_text((24, 40), "Le caf\xb4", fontsize=13)
    sheet.insert_text((23 + pymupdf.get_text_length("Le caf", fontsize=13), 40), "e est a^2", fontsize=13)
    assert text_of(tmp_path, sheet) == "Le café est a^2"


def test_overprinted_bold_appears_once(tmp_path, sheet):
    for x in (24, 24.4):
        sheet.insert_text((x, 40), "Total 43.75", fontsize=13)
    sheet.insert_text((24, 60), "11 11 all all", fontsize=13)
    assert text_of(tmp_path, sheet) == "Total 43.75 11 11 all all"


def test_a_soft_hyphen_without_width_is_dropped(sheet):
    sheet.insert_text((24, 40), "Beitragsrechnung", fontsize=13)
    [raw] = pdf_text.raw_lines(sheet)
    chars = raw["spans"][0]["chars"]
    left, top, _, bottom = chars[8]["bbox"]
    chars.insert(8, {"c": "\xad", "bbox": (left, top, left, bottom)})
    assert [word.text for word in pdf_text.lines_of(sheet, [raw])[0].words] == ["Beitragsrechnung"]


def test_a_right_to_left_line_with_a_number_keeps_its_order(tmp_path, sheet):
    sheet.insert_htmlbox((20, 20, 400, 80), '<p dir="rtl">לקוח מספר 48213 רשום אצלנו</p>')
    assert text_of(tmp_path, sheet) == "לקוח מספר 48213 רשום אצלנו"


def test_the_icon_of_a_note_is_no_text(tmp_path, sheet):
    sheet.insert_text((24, 40), paper.LETTER[0], fontsize=13)
    sheet.add_text_annot((340, 60), "Ring them")
    assert text_of(tmp_path, sheet) == paper.LETTER[0]


def test_vertical_japanese_is_read_from_the_right(tmp_path, sheet):
    columns = ["水道料金のお知らせ", "検針日は三月十二日", "請求額は四千円です"]
    for at, column in enumerate(columns):
        sheet.insert_text((300 - 24 * at, 20), column, fontsize=16, fontname="japan", rotate=270)
    assert text_of(tmp_path, sheet).replace(" ", "") == "".join(columns)


def test_a_forms_tick_boxes_and_letter_boxes(tmp_path, sheet):
    for y, label, is_on in ((30, "Family membership", True), (55, "Locker rental", False)):
        box = pymupdf.Widget()
        box.field_type, box.field_name, box.field_value = pymupdf.PDF_WIDGET_TYPE_CHECKBOX, label, is_on
        box.rect, box.border_color, box.border_width = pymupdf.Rect(24, y, 36, y + 12), (0, 0, 0), 1
        sheet.add_widget(box)
        sheet.insert_text((44, y + 11), label, fontsize=13)
    comb = pymupdf.Widget()
    comb.field_type, comb.field_name, comb.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "Vehicle", "LT17KWH"
    comb.rect, comb.text_maxlen = pymupdf.Rect(24, 90, 224, 110), 8
    comb.field_flags = pymupdf.PDF_TX_FIELD_IS_COMB
    sheet.add_widget(comb)
    assert text_of(tmp_path, sheet) == "☒ Family membership ☐ Locker rental LT17KWH"


def test_a_form_value_that_is_not_drawn_is_kept_though_the_page_holds_its_digits(tmp_path, sheet):
    sheet.insert_text((24, 40), "Return for 2024", fontsize=13)
    field = pymupdf.Widget()
    field.field_type, field.field_name, field.rect = pymupdf.PDF_WIDGET_TYPE_TEXT, "Days", pymupdf.Rect(24, 90, 90, 110)
    sheet.parent.xref_set_key(sheet.add_widget(field).xref, "V", "(20)")
    assert text_of(tmp_path, sheet).split() == ["Return", "for", "2024", "20"]


def test_a_glyph_that_its_font_does_not_name_is_read_from_the_page(tmp_path, sheet):
    sheet.insert_text((24, 40), "Please call our office on any weekday before noon", fontsize=13)
    sheet.insert_text((24, 70), "Ask for the manaQer when you call us", fontsize=13)
    pdf = sheet.parent
    mapping = pdf.get_new_xref()
    pdf.update_object(mapping, "<<>>")
    pdf.update_stream(mapping, b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <51> <fffd> endbfchar")
    pdf.xref_set_key(sheet.get_fonts()[0][0], "ToUnicode", f"{mapping} 0 R")
    text = text_of(tmp_path, sheet)
    assert "\ufffd" not in text
    assert "Ask for the manaQer when you call us" in text
