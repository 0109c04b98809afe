"""Files as programs really write them give the words and the numbers that are seen on opening them."""

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from support.structured import printed, saved

from scanward.daemon.sources.charsets import text_in
from scanward.daemon.sources.structured.formats.html import parts_of_html
from scanward.daemon.sources.structured.formats.number_formats import shown_number
from scanward.daemon.sources.structured.formats.plain_text import parts_of_csv
from scanward.daemon.sources.structured.formats.rich_text import parts_of_rich_text
from scanward.daemon.sources.structured.parts import text_of, tidied

ROW = "<tr><td>Total</td><td>£42.00</td></tr>"
HEAD = ["Acme Ltd", "Invoice number: 2026-42"]


@pytest.mark.parametrize(
    "html",
    [
        f"<table><form>{ROW}</form></table>",
        f"<table><tr><table>{ROW}</table></tr></table>",
        f"<table><tbody><div>{ROW}</div></tbody></table>",
        f"<html><body></body></html><table>{ROW}</table>",
        "<head><title>x</title><section>Total £42.00",
        "Total £42<sup>00</sup>",
        '<div style="display:flex"><span>Total</span><span>£42.00</span></div>',
        '<p>Total<span style="float:right">£42.00</span>',
        '<div style="font-size:0"><font size=3>Total £42.00</font></div>',
        "<style>p{display:none}@media (min-width:600px){p{display:block}}</style><p>Total £42.00",
        "<style>@media screen{i{display:none}}</style><i>hidden</i>Total £42.00",
        '<style>i{display:none!important}</style><i style="display:block">hidden</i>Total £42.00',
        '<i style="font-size:0em">hidden</i>Total <input value="£42.00"><input type=hidden value=secret>',
        "<script>var secret</script>" + "<svg><path/><path/></svg>" * 600 + "Total £42.00",
    ],
    ids=range(14),
)
def test_a_page_gives_what_a_browser_shows(html):
    assert text_of(tidied(parts_of_html(html))).split() == ["Total", "£42.00"]


def test_a_banks_list_in_windows_1252_keeps_its_pounds():
    text = "Date,Description,Amount\n" + "22/03/2026,COSTA COFFEE,£53.51\n" * 50
    assert text_in(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("text", "second_row"),
    [
        ("Day,What,Sum\n1,Card | SHOP,2.50\n2,Card | INN,3.00\n3,Rent,9.00\n", ["1", "Card | SHOP", "2.50"]),
        ("Tag;Was;Betrag\n1;'Buch', 'Heft', danke;-12,50\n2;dm;-3,20\n", ["1", "'Buch', 'Heft', danke", "-12,50"]),
        ('Day, What, Sum\n1, "TESCO, LONDON", "1,212.50"\n', ["1", "TESCO, LONDON", "1,212.50"]),
    ],
)
def test_a_delimiter_within_the_cells_does_not_part_them(text, second_row):
    (table,) = parts_of_csv(text)
    assert [cell.text for cell in table.rows[1].values()] == second_row


@pytest.mark.parametrize("between", [" ", ""])
def test_a_price_that_is_struck_through_is_not_the_total(tmp_path, between):
    rich_text = r"{\rtf1 " + r"\par ".join([*HEAD, rf"Total: {{\strike \'a3420.00}}{between}\'a3265.00}}"])
    book = openpyxl.Workbook()
    for row in [*HEAD, "Total"]:
        book.active.append([row])
    book.active["B3"] = CellRichText(TextBlock(InlineFont(strike=True), "£420.00"), f"{between}£265.00")
    assert printed(tmp_path, "rtf", rich_text.encode()).fields.total == "265.00"
    assert printed(tmp_path, "xlsx", saved(book)).fields.total == "265.00"


def test_rich_text_keeps_a_merged_cells_neighbour_in_its_column_and_its_footnotes():
    rows = r"\trowd\cellx1\cellx2\cellx3\intbl Tea\cell 1\cell 2.00\cell\row"
    rows += r"\trowd\cellx2\cellx3\intbl Total\cell 2.00\cell\row"
    table, *rest = tidied(parts_of_rich_text(rf"{{\rtf1 {rows}\pard\par Fee{{\footnote It rises.}}}}".encode()))
    assert {column: cell.text for column, cell in table.rows[1].items()} == {0: "Total", 2: "2.00"}
    assert text_of(rest).split("\n") == ["Fee", "It rises."]


def test_word_keeps_a_header_with_a_page_number_a_symbol_and_a_raised_mark_apart(tmp_path):
    document = docx.Document()
    header = document.sections[0].header.paragraphs[0]
    header.text = "Invoice No. 2026-0042 Page "
    header._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    dose = document.add_paragraph("Dose 50 ")
    dose.add_run()._r.append(parse_xml(f'<w:sym {nsdecls("w")} w:font="Symbol" w:char="F06D"/>'))
    dose.add_run("g")
    document.add_paragraph("Total £120").add_run("1").font.superscript = True
    result = printed(tmp_path, "docx", saved(document))
    assert "2026-0042" in result.text and "50 µg" in result.text
    assert result.fields.total == "120"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [(1234.5, r"\F\r. #,##0.00", "Fr. 1,234.50"), (12, "#,##0.-", "12.-"), (100 / 3, "General", "33.33333333")],
)
def test_a_dot_that_is_no_decimal_point_and_a_long_fraction(value, code, shown):
    assert shown_number(value, code) == shown
