"""A text document gives what is seen on opening it, with LibreOffice and without."""

import io

import docx
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor
from support import files, installed, paper
from support.structured import printed, saved

BY = 'w:id="1" w:author="A"'


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, data="", result=""):
    def mark(kind, inner=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'

    shown = mark("separate") + run(result) if result else ""
    return f"{mark('begin', data)}<w:r><w:instrText>{code}</w:instrText></w:r>{shown}{mark('end')}"


def add(document, inner):
    paragraph = document.add_paragraph()._p
    paragraph.getparent().replace(paragraph, parse_xml(f"<w:p {nsdecls('w')}>{inner}</w:p>"))


def clause(depth, text):
    return f'<w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="77"/></w:numPr></w:pPr>{run(text)}'


def agreement():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Wexcombe Lettings Ltd"
    document.sections[0].footer.paragraphs[0].text = "Registered in Aldmere"
    level = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
    levels = level.format(0, "decimal", "%1.") + level.format(1, "lowerLetter", "%1(%2)")
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="77">{levels}</w:abstractNum>'))
    numbering.append(parse_xml(f'<w:num {nsdecls("w")} w:numId="77"><w:abstractNumId w:val="77"/></w:num>'))
    add(document, run("Dated ") + field('DATE \\@ "d MMMM yyyy"', result="4 March 2026"))
    for depth, text in enumerate(["Rent", "Monthly"] * 2):
        add(document, clause(depth % 2, text))
    removed = f"<w:del {BY}><w:r><w:delText>420.00</w:delText></w:r></w:del>"
    add(document, f"{run('Fee £')}{removed}<w:ins {BY}>{run('265.00')}</w:ins>")
    for state, text in (("", " Pets"), ("<w:checked/>", " Bicycles")):
        add(document, field("FORMCHECKBOX", f"<w:ffData><w:checkBox>{state}</w:checkBox></w:ffData>") + run(text))
    entries = '<w:result w:val="1"/><w:listEntry w:val="never"/><w:listEntry w:val="yearly"/>'
    add(document, run("Review: ") + field("FORMDROPDOWN", f"<w:ffData><w:ddList>{entries}</w:ddList></w:ffData>"))
    document.styles.add_style("Unseen", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    last = document.add_paragraph("Signed")
    last.add_run(" Secret", "Unseen")
    document.add_comment(last.runs[0], "Secret")
    table = document.add_table(2, 3)
    for cell, text in zip(table.rows[0].cells, ("Room", "Weeks", "Sum"), strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(1, 1)).text = "Total"
    table.cell(1, 2).text = "£374.00"
    return saved(document)


@pytest.fixture(params=[False, True], ids=["plain", "libreoffice"])
def with_libreoffice(request):
    return request.param and bool(installed.program("soffice"))


def test_a_word_file_gives_what_is_seen_of_it(tmp_path, with_libreoffice):
    result = printed(tmp_path, "docx", agreement(), with_libreoffice)
    assert result.plain == (
        "Wexcombe Lettings Ltd Dated 4 March 2026 1. Rent 1(a) Monthly 2. Rent 2(a) Monthly Fee £265.00 "
        "☐ Pets ☒ Bicycles Review: yearly Signed Room Weeks Sum Total £374.00 Registered in Aldmere"
    )
    assert result.tables == [[["Room", "Weeks", "Sum"], ["Total", "", "£374.00"]]]
    assert "4 March 2026" in result.pdf_text
    assert not any(unseen in result.pdf_text for unseen in ("420", "Secret", "never"))
    assert bool(result.notes) != with_libreoffice


def test_a_long_table_stays_one_and_each_word_lies_on_its_page(tmp_path, with_libreoffice):
    document, rows = docx.Document(), [[f"Item {number} - blue", "7"] for number in range(70)]
    add(document, run("Stock"))
    document.sections[0].footer.paragraphs[0]._p.extend(
        parse_xml(f"<w:p {nsdecls('w')}>{run('Page ')}{field('PAGE', result='1')}</w:p>")
    )
    for row, texts in zip(document.add_table(len(rows), 2).rows, rows, strict=True):
        row.cells[0].text, row.cells[1].text = texts
    result = printed(tmp_path, "docx", saved(document), with_libreoffice)
    assert (result.tables, bool(result.notes)) == ([rows], not with_libreoffice)
    assert ["Item 69" in page.plain for page in (result.pages[0], result.pages[-1])] == [False, True]


def test_a_pasted_scan_is_read_in_its_place(tmp_path, with_libreoffice):
    document = docx.Document()
    document.add_paragraph("Before")
    scan = paper.picture_of(paper.digital(["New cylinder for the door", "Total 98.00"]))
    document.add_picture(io.BytesIO(paper.encoded(scan)), height=docx.shared.Cm(18))
    document.add_paragraph("After")
    result = printed(tmp_path, "docx", saved(document), with_libreoffice)
    assert result.plain == "Before New cylinder for the door Total 98.00 After"


def test_an_open_document_text_gives_what_is_seen_of_it(tmp_path, with_libreoffice):
    level = '<text:list-level-style-number text:level="{0}" style:num-format="1" text:display-levels="{0}"/>'
    styles = f'<text:list-style style:name="L">{level.format(1)}{level.format(2)}</text:list-style>'
    styles += (
        '<style:style style:name="h" style:family="text"><style:text-properties text:display="none"/></style:style>'
    )
    deletion = "<text:deletion><office:change-info/><text:p>420.00</text:p></text:deletion>"
    region = f'<text:changed-region text:id="c">{deletion}</text:changed-region>'
    body = f"<text:tracked-changes>{region}</text:tracked-changes>"
    body += '<text:p>Dated <text:date text:date-value="2026-03-04">4 March 2026</text:date>, at home</text:p>'
    inner = "<text:list><text:list-item><text:p>Monthly</text:p></text:list-item></text:list>"
    body += f'<text:list text:style-name="L"><text:list-item><text:p>Rent</text:p>{inner}</text:list-item></text:list>'
    body += (
        '<text:p>Fee <text:change text:change-id="c"/>265.00<text:span text:style-name="h">Secret</text:span></text:p>'
    )
    result = printed(tmp_path, "odt", files.open_document("text", body, styles), with_libreoffice)
    assert result.plain == "Dated 4 March 2026, at home 1 Rent 1.1 Monthly Fee 265.00"
    assert result.pdf_text.replace(" ", "") == result.plain.replace(" ", "")
    assert bool(result.notes) != with_libreoffice


RICH_TEXT = r"""{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}
{\header\pard M\'fcller Ltd\par}{\footer\pard Registered in Aldmere\par}
\pard Dated {\field{\*\fldinst DATE}{\fldrslt 4 March 2026}}\par
Fee {\deleted 420.00}{\revised 265.00}\v Secret\v0  only\par
{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres0}}}{\fldrslt}} Pets\par
\trowd\cellx3000\cellx6000\pard\intbl Room\par one\cell 54.00\cell\row
\trowd\cellx3000\cellx6000\pard\intbl Total\cell 374.00\cell\row
\pard Signed\par}"""


def test_rich_text_gives_what_is_seen_of_it(tmp_path, with_libreoffice):
    result = printed(tmp_path, "rtf", RICH_TEXT, with_libreoffice)
    assert result.plain == (
        "Müller Ltd Dated 4 March 2026 Fee 265.00 only ☐ Pets Room one 54.00 Total 374.00 Signed Registered in Aldmere"
    )
    assert result.tables == [[["Room one", "54.00"], ["Total", "374.00"]]]
    assert not any(unseen in result.pdf_text for unseen in ("420", "Secret"))
    assert bool(result.notes) != with_libreoffice


@pytest.mark.parametrize(("switch", "expected"), [("", "Dear Ann"), (r"\titlepg", "Draft for Bob Dear Ann")])
def test_a_first_pages_header_counts_only_if_it_is_turned_on(tmp_path, switch, expected):
    rich_text = rf"{{\rtf1{switch}{{\headerf\pard Draft for Bob\par}}\pard Dear Ann\par}}"
    assert printed(tmp_path, "rtf", rich_text).plain == expected


@pytest.mark.parametrize(("style", "expected"), [("Table Grid", "Rent 54.00"), ("Light List", "Rent 54.00 White")])
def test_white_text_in_a_table_counts_only_if_the_table_has_shading(tmp_path, with_libreoffice, style, expected):
    document = docx.Document()
    cells = document.add_table(1, 2, style).rows[0].cells
    cells[0].text, cells[1].text = "Rent", "54.00"
    cells[1].paragraphs[0].add_run(" White").font.color.rgb = RGBColor(255, 255, 255)
    result = printed(tmp_path, "docx", saved(document), with_libreoffice)
    assert result.plain == result.pdf_text == expected


def test_slides_come_in_the_order_in_which_they_are_shown(tmp_path):
    show = pptx.Presentation()
    for title in ("Second", "Secret", "First"):
        show.slides.add_slide(show.slide_layouts[5]).shapes.title.text = title
    show.slides[1].element.set("show", "0")
    show.slides[0].notes_slide.notes_text_frame.text = "Secret"
    show.slides[0].shapes.add_textbox(show.slide_width + 1000, 0, 2_000_000, 500_000).text_frame.text = "Secret"
    order = show.element.sldIdLst
    order.insert(0, order[2])
    assert [page.plain for page in printed(tmp_path, "pptx", saved(show)).pages] == ["First", "Second"]


def test_plain_text_keeps_all_its_characters(tmp_path):
    result = printed(tmp_path, "txt", "Mo\u0308ller paid 😀 today\0\nand went home. שלום עולם 你好")
    assert result.plain == "Möller paid 😀 today and went home. שלום עולם 你好"
    assert "Möller paid 😀 today and went home." in result.pdf_text


@pytest.mark.parametrize(
    "hidden",
    [
        '<div style="display: none !important">Secret</div>',
        '<style>td .first, .x {max-height: 0; overflow: hidden}</style><span class="x">Secret</span>',
        '<div style="font-size:0px">Secret<p style="font-size:0.1px">Secret</p></div>',
        "<p hidden>Secret</p><title>Secret</title><script>Secret</script><!-- Secret -->",
    ],
)
def test_html_leaves_out_what_is_hidden(tmp_path, hidden):
    result = printed(
        tmp_path, "html", f'{hidden}<div style="font-size:0"><p style="font-size:14px">Thank you</p></div>'
    )
    assert result.plain == result.pdf_text == "Thank you"


def test_html_keeps_a_table_of_data_and_not_one_that_arranges_the_page(tmp_path):
    data = "<table><tr><td rowspan=2>Seats<td>Stalls<td><s>9.00</s> 5.00<tr><td>Circle<td>7.00"
    data += "<tr><td colspan=2>Total<td>12.00</table>"
    result = printed(
        tmp_path, "html", f"<table><tr><td><h1>Cinema</h1><td>Thanks<tr><td>{data}</table><ol><li>Sit</ol>"
    )
    assert result.tables == [[["Seats", "Stalls", "9.00 5.00"], ["", "Circle", "7.00"], ["Total", "", "12.00"]]]
    assert result.text.startswith("# Cinema\n\nThanks")
    assert result.text.endswith("1. Sit")
    words = [word for line in result.pages[0].lines for word in line.words]
    assert [word.text for word in words if word.is_struck] == ["9.00"]
