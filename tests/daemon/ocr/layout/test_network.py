"""What Scanward relies on in PyMuPDF's layout network, which has no documented way in."""

import numpy as np
import psutil
from support import paper
from support.reading import laid_out

from scanward.daemon.ocr.layout import network
from scanward.daemon.ocr.layout.level_page import LevelPage

ADVICE = "PyMuPDF's layout network has changed. Adapt daemon/ocr/layout/network.py, or hold PyMuPDF's version."


def test_the_network_takes_our_words_and_gives_a_table(tmp_path):
    content = paper.table(
        [["Item", "Count", "Price"], *([f"Pears {at}", "12", "4.80"] for at in range(5))], is_ruled=True
    )
    page = LevelPage(laid_out(tmp_path, content).evidence, np.asarray(paper.picture_of(content).convert("L")))
    tables = [region for region in network.regions_of(page) if region.kind == "table"]
    assert len(tables) == 1, ADVICE


def test_a_network_that_is_loaded_beside_it_starts_no_threads():
    network._network()
    from pymupdf.layout import DocumentLayoutAnalyzer

    before = psutil.Process().num_threads()
    model = DocumentLayoutAnalyzer.get_model()
    assert model and psutil.Process().num_threads() <= before, ADVICE
