import io
import zipfile

import pytest
from support import paper


def bill(sender, date, total, *more):
    return paper.digital([f"{sender} Ltd", "Invoice", f"Date: {date}", f"Total {total}"], *more)


def test_filters_sums_sorting_and_exports(home):
    home.start().add("a.pdf", bill("Northfield Water", "2 May 2025", "$10.10", ["The meter was changed."]))
    home.add("b.pdf", bill("Northfield Water", "2 June 2025", "$30.20"))
    home.add("c.pdf", bill("Northfield Water", "2 May 2026", "$20.00"))
    home.add("d.pdf", bill("Aldmere Gas", "3 May 2025", "£5.00", ["The meter is fine."]))
    home.add("broken statement.pdf", b"%PDF-1.4\n%%EOF")
    wanted = "sender=water&since=2025&until=2025"
    assert (found := home.api(f"documents?{wanted}"))["count"] == 2
    assert found["sums"] == {"USD": "40.30"}
    orders = {
        sort: [each["id"] for each in home.json("list", "--kind", "invoice", "--sort", sort)["documents"]]
        for sort in ("total", "date", "sender")
    }
    assert orders == {"total": [2, 3, 1, 4], "date": [3, 2, 4, 1], "sender": [4, 3, 2, 1]}
    assert home.search("northfield meter") == [(1, 2)]
    assert home.search("broken") == [(5, 1)]
    assert home.api("search?since=2026-05&until=2026-05")["count"] == 1
    assert "label:" in home.api("search?q=lable:tax")["hint"]
    assert len(home.request("GET", f"/api/v1/documents.csv?{wanted}").data.splitlines()) == 3
    archive = zipfile.ZipFile(io.BytesIO(home.request("GET", f"/api/v1/documents.zip?{wanted}").data))
    assert [archive.read(name)[:4] for name in archive.namelist() if name != "index.csv"] == [b"%PDF"] * 2


@pytest.fixture(scope="module")
def pile(shared_daemon):
    papers = [
        ("British Gas Ltd", "Invoice", "£100.00", ["Tax", "Home"]),
        ("British Gas Ltd", "Payment reminder", "£100.00", ["Tax"]),
        ("British Gas Ltd", "Quote", "£900.00", ["Home"]),
        ("British Gas Ltd", "Credit note", "£20.00", []),
        ("British Gas Ltd Insurance Company", "Invoice", "7.00", []),
    ]
    for sender, heading, total, labels in papers:
        id = shared_daemon.add("a.pdf", paper.digital([sender, heading, f"Total {total}"]))["id"]
        shared_daemon.api(f"documents/{id}", "PATCH", sender=sender, labels=labels)
    return shared_daemon


def test_a_sum_counts_each_debt_once_and_says_what_it_left_out(pile):
    found = pile.api("documents?sender_is=British+Gas")
    assert (found["count"], found["sums"], found["uncounted"]) == (4, {"GBP": "80.00"}, 2)
    assert pile.api("documents?kind=quote")["sums"] == {"GBP": "900.00"}
    assert "80.00 GBP · 7.00 with no currency · 2 not counted" in pile.request("GET", "/documents").data.decode()


def test_a_sender_chosen_from_the_list_is_exact_in_the_list_and_its_exports(pile):
    page = pile.request("GET", "/?sender=British+Gas+Ltd").data.decode()
    assert "4 documents" in page
    assert "documents.zip?q=sender%3A%3D%22British+Gas+Ltd%22" in page
    assert pile.api("documents?sender=british+gas")["count"] == 5


def test_repeated_filters_all_apply(pile):
    for query in ("label=Tax&label=Home", "q=label:Tax+label:Home", "label=Tax&q=label:Home", "q=invoice&q=100.00"):
        assert [each["id"] for each in pile.api(f"documents?{query}")["documents"]] == [1]
    assert [each["id"] for each in pile.json("list", "--label", "Tax", "--label", "Home")["documents"]] == [1]


@pytest.mark.parametrize(
    "path",
    [
        "/api/v1/documents.zip?tag=Tax",
        "/api/v1/documents.csv?labels=Tax",
        "/api/v1/documents?keep=yes",
        "/api/v1/documents?sort=date&sort=total",
        "/api/v1/search?query=gas",
        "/api/v1/review?label=Tax",
        "/api/v1/senders?q=gas",
        "/?tag=Tax",
    ],
)
def test_what_is_not_understood_is_refused(pile, path):
    assert pile.request("GET", path).status == 400


@pytest.mark.parametrize("words", ["%2B%2B%2B", "gas+" * 40 + "nowhere"])
def test_words_that_cannot_be_looked_up_find_nothing(pile, words):
    found = pile.api(f"documents?q={words}")
    assert found["count"] == 0
    assert found["hint"].startswith("A search")
