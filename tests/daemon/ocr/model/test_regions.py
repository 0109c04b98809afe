import pytest
from support import paper

from scanward.daemon.ocr.model import formats

ROWS = [("Item", "Count", "Price"), ("Apples", "12", "4.80"), ("Pears", "7", "3.15"), ("Plums", "30", "9.60")]
ABOVE = ["Thank you for your order.", "It was packed this morning."]
HTML = "<table>" + "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in ROWS) + "</table>"
OTSL = "".join("".join(f"<fcel>{cell}" for cell in row) + "<nl>" for row in ROWS)
PLAIN = "\n".join(" ".join(row) for row in ROWS)


@pytest.mark.parametrize(
    ("model", "text_prompt", "table"),
    [("glm-ocr", "Text Recognition:", HTML), ("paddleocr-vl", "OCR:", OTSL), ("glm-ocr", "Text Recognition:", PLAIN)],
    ids=["html", "otsl", "plain"],
)
def test_each_kind_of_region_gets_its_makers_prompt(home, stand_in, model, text_prompt, table):
    answers = {text_prompt: "\n".join(ABOVE), "Table Recognition:": table}

    def strictly(body):
        [message] = body["messages"]
        image, prompt = message["content"]
        return answers.pop(prompt["text"]) if image["type"] == "image_url" else {"status": 400, "body": {}}

    server = stand_in(strictly)
    home.attach(server, model=model)
    [page] = home.read({"a.png": paper.scanned(paper.table(ROWS, above=ABOVE))})["a.png"]["pages"]
    assert (page["verdict"], len(server.requests)) == ("checked", 2)
    assert [block["rows"] for block in page["blocks"] if block["kind"] == "table"] == [list(map(list, ROWS))]


@pytest.mark.parametrize(
    "answer", [r"x^2 + \frac{a_1}{b_1}", r"$$x^2 + \frac{a_1}{b_1}$$", r"\[x^2 + \frac{a_1}{b_1}\]"]
)
def test_a_formula_may_come_bare(answer):
    [block] = formats.parse_formula(answer, "markdown")
    assert (block.kind, block.rows) == ("formula", [[r"x^2 + \frac{a_1}{b_1}"]])
