"""A sheet gives its cells as they are shown, and none that are hidden."""

import csv
import datetime
import io
from decimal import Decimal
from random import Random

import openpyxl
import pytest
from support import files
from support.structured import printed, saved

from scanward.daemon.model.errors import BadFile
from scanward.daemon.sources.structured.formats.number_formats import shown_number, shown_text, shown_time

ACCOUNTING = '_-"£"* #,##0.00_-;\\-"£"* #,##0.00_-;_-"£"* "-"??_-;_-@_-'


def book(rows, **formats):
    made = openpyxl.Workbook()
    for row in rows:
        made.active.append(row)
    for cell, code in formats.items():
        made.active[cell].number_format = code
    return made


def bill(total, **formats):
    rows = [["Hazel Tutoring Ltd"], ["Invoice"], ["Invoice date", datetime.date(2026, 3, 4)], ["Total GBP", total]]
    return saved(book(rows, **formats))


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (121.975, "0.00", "121.98"),
        (417, "000000", "000417"),
        (0.2, "0%", "20%"),
        (0.1 + 0.2, "General", "0.3"),
        (1e21, "General", "1000000000000000000000"),
        (1234567.5, "#,##0.00 [$€-407]", "1,234,567.50 €"),
        (-5, "#,##0.00;(#,##0.00)", "(5.00)"),
        (-5, "0.00_ ;[Red]0.00", "-5.00"),
        (-0.001, "0.00", "0.00"),
        (-1240, ACCOUNTING, "-£ 1,240.00"),
        (0, ACCOUNTING, "£ -"),
        (1250000, '0.0,,"m"', "1.3m"),
        (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
        (0.5, "#.##", ".5"),
        (12.5, "# ?/?", "12.5"),
        (7, ";;;", ""),
        (-7, ";;;", ""),
    ],
)
def test_a_number_is_shown_as_its_format_says(value, code, shown):
    assert shown_number(value, code) == shown


def test_any_number_keeps_its_value_under_a_format_with_enough_places():
    chance = Random(1)
    for _ in range(500):
        value = chance.randrange(-(10**9), 10**9) / 100
        code = chance.choice(["0.00", "#,##0.00", "General", "#,##0.000", "0.0#", "#,##0.00;-#,##0.00", "000.00"])
        assert Decimal(shown_number(value, code).replace(",", "")) == Decimal(str(value))


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("mm-dd-yy", "2026-03-04"),
        ("dd/mm/yyyy;@", "04/03/2026"),
        ("[$-409]mmmm d, yyyy", "March 4, 2026"),
        ("d.m.yy hh:mm", "4.3.26 17:05"),
        ("h:mm AM/PM", "5:05 PM"),
    ],
)
def test_a_date_is_shown_as_its_format_says(code, shown):
    assert shown_time(datetime.datetime(2026, 3, 4, 17, 5), code) == shown


def test_a_format_can_hide_a_text():
    assert [shown_text("Secret", code) for code in (";;;", "0.00", "@")] == ["", "Secret", "Secret"]


def test_a_total_is_what_is_shown_and_three_decimals_are_no_thousands(tmp_path):
    assert printed(tmp_path, "xlsx", bill(121.975, B4="0.00")).fields.total == "121.98"
    general = printed(tmp_path, "xlsx", bill(121.975))
    assert "121.975" in general.text
    assert Decimal(general.fields.total or 0) < 122


@pytest.mark.parametrize("code", ["mm/dd/yyyy", "dd/mm/yyyy", "mm-dd-yy"])
def test_a_date_is_the_cells_own_in_whichever_order_it_is_shown(tmp_path, code):
    assert printed(tmp_path, "xlsx", bill(5, B3=code)).fields.date == "2026-03-04"


def test_hidden_rows_columns_and_sheets_are_in_neither_text_nor_pdf(tmp_path):
    made = book([["Hay", "Secret", "Secret", 20], ["Secret", "Secret", "Secret", 30], ["Total", None, None, 50]])
    made.active.row_dimensions[2].hidden = True
    made.active.column_dimensions.group("B", "C", hidden=True)
    made.create_sheet("Secret").append(["Secret"])
    made["Secret"].sheet_state = "hidden"
    result = printed(tmp_path, "xlsx", saved(made), with_libreoffice=True)
    assert result.tables == [[["Hay", "20"], ["Total", "50"]]]
    assert "Secret" not in result.text + result.pdf_text


def test_an_open_document_sheet_leaves_out_what_is_hidden_and_repeats_what_is_written_once(tmp_path):
    def cell(text, more=""):
        return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"

    empty = '<table:table-cell table:number-columns-repeated="16000"/>'
    twice = cell("5", 'table:number-columns-repeated="2"')
    rows = '<table:table-column/><table:table-column table:visibility="collapse"/>'
    rows += (
        f'<table:table-row table:number-rows-repeated="2">{cell("Hay")}{cell("Secret")}{twice}{empty}</table:table-row>'
    )
    rows += f'<table:table-row table:visibility="collapse">{cell("Secret")}</table:table-row>'
    rows += f'<table:table-row table:number-rows-repeated="1048000">{empty}</table:table-row>'
    hidden = f'<table:table table:style-name="h"><table:table-row>{cell("Secret")}</table:table-row></table:table>'
    style = '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>'
    content = files.open_document("spreadsheet", f'<table:table table:name="A">{rows}</table:table>{hidden}', style)
    assert printed(tmp_path, "ods", content).tables == [[["Hay", "5", "5"]] * 2]


def test_one_cell_in_the_last_corner_is_read(tmp_path):
    made = book([["First"]])
    made.active["XFD1048576"] = "Last"
    assert printed(tmp_path, "xlsx", saved(made)).tables == [[["First", ""], ["", "Last"]]]


def test_a_formula_without_a_result_is_named(tmp_path):
    assert "without a result" in printed(tmp_path, "xlsx", bill("=1+2")).notes[0]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_any_csv_is_one_table_with_the_same_cells(tmp_path, delimiter):
    chance = Random(delimiter)
    words = ["Miete", "Müller & Co", "12,50", "-3.10", "a|b", "*x*", 'say "no"', "long " * 40 + "end", "x" * 200]
    rows = [["Day", "Text", "Sum"]] + [[str(number), *chance.choices(words, k=2)] for number in range(150)]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    result = printed(tmp_path, "csv", text.getvalue())
    assert len(result.pages) > 2
    assert result.tables == [rows]


def test_a_title_above_a_csv_does_not_hide_its_delimiter(tmp_path):
    text = "Bank, Main Street\nAccount;12\n\nDay;Text;Sum\n1;Rent;-86,40\n2;Pay;4210,55\n"
    assert printed(tmp_path, "csv", text).tables[0][-1] == ["2", "Pay", "4210,55"]


def test_a_table_too_wide_and_a_damaged_file_are_refused_with_advice(tmp_path):
    with pytest.raises(BadFile, match="more than 500 columns"):
        printed(tmp_path, "csv", "a," * 600)
    with pytest.raises(BadFile, match="Save it again"):
        printed(tmp_path, "xlsx", files.zipped({"xl/workbook.xml": "<workbook"}))
